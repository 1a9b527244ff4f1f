"""What an impostor is baked from, and the record of that in its sidecar's `source`."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from ...files.names import SIDECAR_SUFFIX
from ...files.ownership import is_intact
from ...files.places import place_record
from ...files.version import version
from ...settings.bake import BakeSettings, Target
from ...settings.declaration import Settings
from ..models.digests import digest
from .sidecar import Index, Sidecar

# "objects" stands for some that were named.
AssetKind = Literal["file", "collection", "object", "objects"]


@dataclass(frozen=True)
class Asset:
    """A file, or a part of one, that becomes one impostor."""

    file: str  # absolute
    name: str  # for its folder, unless another source has that
    kind: AssetKind = "file"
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


def source_record(
    asset: Asset,
    directory: Path,
    settings: Settings,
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


def _recipe(settings: Settings) -> dict[str, Any]:
    return {"settings": json.loads(json.dumps(asdict(settings))), "version": version()}


def is_current(sidecar: Sidecar, folder: Path, asset: Asset, settings: BakeSettings) -> bool:
    """Whether baking the asset again would give its impostor in `folder` again."""
    return (
        is_record_of(sidecar.source or {}, asset, settings)
        and _is_fitted_alike(sidecar, folder, settings)
        and is_exported(sidecar, folder, settings)
    )


def is_record_of(record: dict[str, Any], asset: Asset, settings: Settings) -> bool:
    """Whether a `source_record` is of the asset as it is now, with these settings."""
    return (
        _for_maps(record) == _for_maps(_recipe(settings))
        and record.get("kind", "file") == asset.kind
        and (asset.kind != "objects" or record.get("objects") == list(asset.objects))
        and has_same_files(record, Path(asset.file))
    )


def has_same_files(record: dict[str, Any], file: Path) -> bool:
    """Whether that file, and those that it uses, are as a `source_record` has them."""
    references, beside = record.get("references"), file.resolve().parent
    return (
        has_content(record, Asset(str(file), ""))
        and isinstance(references, dict)
        and all(digest(beside / name) == recorded for name, recorded in references.items())
    )


def is_exported(index: Index, folder: Path, settings: BakeSettings) -> bool:
    """Whether the folder is whole, and has the settings' targets at their quality."""
    is_alike = all((index.qualities or {}).get(target) == settings.quality for target in settings.target)
    return is_alike and _is_whole(index, folder, [*settings.target, *index.present_targets(folder)])


def _for_maps(recipe: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Targets, their quality and the fit are compared on their own."""
    settings = recipe["settings"] if isinstance(recipe.get("settings"), dict) else {}
    return recipe.get("version"), {**settings, "target": None, "quality": None, "fit": None}


def _is_fitted_alike(sidecar: Sidecar, folder: Path, settings: BakeSettings) -> bool:
    wanted = continued(settings, sidecar, folder)
    return sidecar.fitted_to == (wanted.quality if wanted.fits else None)


def continued(settings: BakeSettings, earlier: Sidecar | None, folder: Path) -> BakeSettings:
    """A bake that names no target still updates those in the folder, so what is fitted stays so."""
    fitted_to = earlier.fitted_to if earlier and earlier.present_targets(folder) else None
    if not fitted_to or settings.fits or settings.fit == "off" or settings.why_unfitted:
        return settings
    return replace(settings, fit="on", quality=settings.quality if settings.target else fitted_to)


def _is_whole(sidecar: Index, folder: Path, targets: list[Target]) -> bool:
    """What the user has changed counts as there, as long as a picture is still one."""
    files = [file for target in targets for file in (sidecar.targets or {}).get(target, ())]
    return all(is_intact(folder / file) for file in {*sidecar.baked_files(), *files})


def has_content(record: dict[str, Any], asset: Asset) -> bool:
    return bool(record.get("sha256")) and record["sha256"] == digest(Path(asset.file))
