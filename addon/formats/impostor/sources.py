"""What an impostor is baked from, and the record of that in its sidecar's `source`."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from ...files.names import SIDECAR_SUFFIX
from ...files.ownership import is_intact
from ...files.places import place_record, relative_path
from ...settings.bake import BakeSettings, Target
from ..models.finding import ANYWHERE, namesakes
from .sidecar import Sidecar

# What point caches, oceans, fluids and Geometry Nodes write into their folders.
_CACHES = (
    "*.bphys",
    "*_[0-9][0-9][0-9][0-9].exr",
    *(f"{kind}/*_[0-9]*" for kind in ("data", "mesh", "noise", "particles")),
    *(depth + files for depth in ("", "*/", "*/*/") for files in ("meta/*.json", "blobs/*.blob")),
)


@dataclass(frozen=True)
class Asset:
    """A file, or a part of one, that becomes one impostor."""

    file: str  # absolute
    name: str  # for its folder, unless another source has that
    kind: str = "file"  # or "collection", "object", or "objects" for some that were named
    part: str = ""  # the name of that collection or object, or of the first of those objects
    objects: tuple[str, ...] = ()  # for the kind "objects"

    @property
    def label(self) -> str:
        return f"{self.file} ({self.part})" if self.part else self.file

    @property
    def short_label(self) -> str:
        return self.part or Path(self.file).name


def sidecar_path(directory: Path, name: str) -> Path:
    return directory / name / (name + SIDECAR_SUFFIX)


@cache
def version() -> str:
    package = Path(__file__).parents[2]
    # Inside the package in the zip, beside it in a checkout, and absent after pip.
    for manifest in (package / "blender_manifest.toml", package.parent / "blender_manifest.toml"):
        if manifest.is_file():
            return re.findall(r'(?m)^version = "(.+)"', manifest.read_text(encoding="utf-8"))[0]
    from importlib import metadata

    return next(iter(metadata.distributions(name="octaview", path=[str(package.parent)]))).version


def digest(path: Path) -> str | None:
    """Of a file's content, the caches in a folder, or what a search finds. None where there is nothing."""
    try:
        if path.parent.name == ANYWHERE:
            return _joint_digest(path.parents[1], namesakes(path.parents[1], path.name))
        if path.is_dir():
            return _joint_digest(path, [file for pattern in _CACHES for file in path.glob(pattern)])
        status = path.stat()
        return (
            _digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns) if path.is_file() else None
        )
    except (OSError, ValueError):
        return None


def _joint_digest(folder: Path, files: list[Path]) -> str | None:
    listing = sorted((relative_path(file, folder), digest(file)) for file in files if file.is_file())
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest() if listing else None


@lru_cache(maxsize=1024)  # a library's assets share textures
def _digest(path: Path, *_stamp: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def reference_digests(file: Path, references: Iterable[Path]) -> dict[str, str | None]:
    return {relative_path(path, file.resolve().parent): digest(path) for path in sorted(references)}


def source_record(
    asset: Asset,
    directory: Path,
    settings: BakeSettings,
    sha256: str | None,
    references: dict[str, str | None],
    objects: list[str] | None,
) -> dict[str, Any]:
    """`sha256` is None for unsaved work, which is never up to date."""
    part = {"kind": asset.kind, "part": asset.part, "objects": objects} if objects else {}
    return {
        **place_record(asset.file, directory),
        **part,
        "sha256": sha256,
        "references": references,
        **_recipe(settings),
    }


def _recipe(settings: BakeSettings) -> dict[str, Any]:
    return {"settings": json.loads(json.dumps(asdict(settings))), "version": version()}


def is_current(sidecar: Sidecar, folder: Path, asset: Asset, settings: BakeSettings) -> bool:
    """Whether baking the asset again would give its impostor in `folder` again."""
    record, beside = sidecar.source or {}, Path(asset.file).resolve().parent
    references = record.get("references")
    return (
        _for_maps(record) == _for_maps(_recipe(settings))
        and record.get("kind", "file") == asset.kind
        and (asset.kind != "objects" or record.get("objects") == list(asset.objects))
        and has_content(record, asset)
        and isinstance(references, dict)
        and all(digest(beside / name) == recorded for name, recorded in references.items())
        and all((sidecar.qualities or {}).get(target) == settings.quality for target in settings.target)
        and _is_whole(sidecar, folder, [*settings.target, *sidecar.present_targets(folder)])
    )


def _for_maps(recipe: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Targets and their quality do not change the maps, and are compared on their own."""
    settings = recipe["settings"] if isinstance(recipe.get("settings"), dict) else {}
    return recipe.get("version"), {**settings, "target": None, "quality": None}


def _is_whole(sidecar: Sidecar, folder: Path, targets: list[Target]) -> bool:
    """What the user has changed counts as there, as long as a picture is still one."""
    files = [file for target in targets for file in (sidecar.targets or {}).get(target, ())]
    return all(is_intact(folder / file) for file in {*sidecar.maps.values(), *files})


def has_content(record: dict[str, Any], asset: Asset) -> bool:
    return bool(record.get("sha256")) and record["sha256"] == digest(Path(asset.file))
