"""The record that the first release did not keep, worked out from what it would have written.

Most text files are known by their templates' fingerprints. Those that hold little but a bake's values (JSON,
and the Godot scenes that the editor saves in its own way) are written again and compared.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..atlas.quality import QUALITIES, Quality
from ..files.first_release import is_untouched_blend, is_untouched_png
from ..files.names import SIDECAR_SUFFIX, safe_name
from ..files.ownership import fingerprint, holds
from ..formats.impostor.sidecar import Sidecar
from ..settings.bake import Target
from . import write_target
from .godot.released import write_resources
from .package import Asset, Package
from .released_templates import is_released_template

_BINARY = {".png": is_untouched_png, ".blend": is_untouched_blend}
_RELEASED_DEFAULT: Quality = "best"
_CHANGED = "changed"  # in place of a fingerprint
# The binding of a bake's script in a Godot Imposter scene.
_ADDED_SINCE = re.compile(rb'(?m)^.*"bake".\n')
# What shows that a file holds one bake's values, where today's holds none, or lacks what today's others call.
_BAKED_IN = re.compile(
    rb"#define OV_RADIUS|custom_aabb|/imposterFrames|const float Radius|\[NoScaleOffset\] _Ov"
    rb"|export function samplingFor"
)
# Such a script cannot read today's impostor.json, whichever release wrote it.
_UNREAL_SCRIPT, _BUILDS_OWN_MASTER = "unreal/import_impostor.py", b"IMPOSTOR['name']"


@dataclass
class Record:
    """What we wrote into an impostor's folder, as a sidecar of today records it."""

    written: dict[str, str] = field(default_factory=dict)
    qualities: dict[Target, Quality] = field(default_factory=dict)
    outdated: set[str] = field(default_factory=set)  # would show new maps with the old bake's values


def recovered_record(path: Path, sidecar: Sidecar) -> Record:
    """The sidecar's own record, and one for each file that it lists without."""
    folder, record = path.parent, Record(dict(sidecar.written or {}), dict(sidecar.qualities or {}))
    unrecorded = [file for file in sidecar.files() if file not in record.written]
    for file in unrecorded:
        data = (folder / file).read_bytes() if (folder / file).is_file() else b""
        is_untouched = _BINARY.get(Path(file).suffix)
        record.written[file] = fingerprint(data) if is_untouched and is_untouched(data) else _CHANGED
        if _BAKED_IN.search(data):
            record.outdated.add(file)
    script = folder / _UNREAL_SCRIPT
    if script.is_file() and _BUILDS_OWN_MASTER in script.read_bytes():
        record.outdated.add(_UNREAL_SCRIPT)
    for target in sidecar.present_targets(folder):
        files = [file for file in unrecorded if file.startswith(f"{target}/")]
        if files:
            texts = [folder / file for file in files if Path(file).suffix not in _BINARY]
            record.qualities[target], untouched = _best_match(
                path, sidecar, target, list(filter(Path.is_file, texts))
            )
            for text in untouched:
                record.written[text.relative_to(folder).as_posix()] = fingerprint(text.read_bytes(), text)
    return record


def _best_match(
    path: Path, sidecar: Sidecar, target: Target, texts: list[Path]
) -> tuple[Quality, list[Path]]:
    """The quality that the target was exported with, and the files that are as that export left them."""
    settings = (sidecar.source or {}).get("settings")
    named = settings.get("quality") if isinstance(settings, dict) else None
    likely = next((quality for quality in QUALITIES if quality == named), _RELEASED_DEFAULT)
    matches: dict[Quality, list[Path]] = {}
    # Godot's is in the material alone, where another one may well be the user's choice.
    for quality in [likely] if target.startswith("godot") else dict.fromkeys([likely, *QUALITIES]):
        matches[quality] = list(_untouched(path, sidecar, target, quality, texts)) if texts else []
        if matches[quality] == texts:
            break
    return max(matches.items(), key=lambda match: len(match[1]))


def _untouched(
    path: Path, sidecar: Sidecar, target: Target, quality: Quality, texts: list[Path]
) -> Iterator[Path]:
    def blank(kind: str) -> np.ndarray:
        width, height = sidecar.map_size(kind)
        return np.zeros((height, width, 4), np.uint8)

    with TemporaryDirectory(prefix="octaview-") as temporary:
        maps = Path(temporary)
        for file in sidecar.maps.values():
            # A map may be lost by now, and the viewer page was made from the same content as its copy.
            sources = filter(Path.is_file, (path.parent / target / file, path.parent / file))
            (maps / file).parent.mkdir(parents=True, exist_ok=True)
            (maps / file).write_bytes(next(map(Path.read_bytes, sources), b""))
        name = safe_name(path.name.removesuffix(SIDECAR_SUFFIX))
        package = Package(
            name, [Asset(name, sidecar.shipped())], quality, maps, maps / target, blank, path.parent / target
        )
        if target == "godot":
            write_resources(package)
        else:
            list(write_target(target, package))
        for text in texts:
            again = package.folder / text.name
            data = again.read_bytes() if again.is_file() else b""
            is_same = holds(text, fingerprint(_ADDED_SINCE.sub(b"", data), text))
            if is_same or is_released_template(text, package):
                yield text
