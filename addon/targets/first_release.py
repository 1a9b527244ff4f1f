"""The record that the first release did not keep, worked out from what it would have written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..atlas.quality import DEFAULT_QUALITY, QUALITIES, Quality
from ..files.first_release import is_untouched_blend, is_untouched_png
from ..files.names import SIDECAR_SUFFIX, safe_name
from ..files.ownership import as_text, fingerprint, holds
from ..formats.impostor.sidecar import Sidecar
from ..settings.bake import Target
from ..shader.constants import defines
from ..shader.source import lookup_functions
from . import godot, unity, write_target
from .package import Package

_BINARY = {".png": is_untouched_png, ".blend": is_untouched_blend}
_CHANGED = "changed"  # in place of a fingerprint
# Of the templates that have changed since, with all that a bake filled in taken out.
_TEMPLATES = {
    "dc10307029273370",  # <name>.gdshader
    "565d3e66eb65e8a9",  # <name>.tres
    "3d4bb182c8eafbf3",  # <name>_lod.tscn
    "32a2c179952ca68e",  # Impostor.shader
    "b50c89a5f8c60c90",  # ImpostorBuilder.cs
}
# The binding of a bake's script in Godot, and the emission's factor in Unity's lookup.
_ADDED_SINCE = re.compile(rb'(?m)^.*"bake".\n|(?<=uv\.y\), lod\)) \* \([^)]*\)')
# What shows that a file holds one bake's values, where today's holds none.
_BAKED_IN = re.compile(
    rb"#define OV_RADIUS|custom_aabb|/imposterFrames|const float Radius|\[NoScaleOffset\] _Ov"
)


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
    likely = next((quality for quality in QUALITIES if quality == named), DEFAULT_QUALITY)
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
    with TemporaryDirectory(prefix="octaview-") as temporary:
        maps, blank = Path(temporary), np.zeros((sidecar.size, sidecar.size, 4), np.uint8)
        for file in sidecar.maps.values():
            # A map may be lost by now, and the viewer page was made from the same content as its copy.
            sources = filter(Path.is_file, (path.parent / target / file, path.parent / file))
            (maps / file).parent.mkdir(parents=True, exist_ok=True)
            (maps / file).write_bytes(next(map(Path.read_bytes, sources), b""))
        name = safe_name(path.name.removesuffix(SIDECAR_SUFFIX))
        package = Package(
            name, sidecar.shipped(), quality, maps, maps / target, lambda kind: blank, path.parent / target
        )
        write_target(target, package)
        for text in texts:
            again = package.folder / text.name
            data = again.read_bytes() if again.is_file() else b""
            is_same = holds(text, fingerprint(_ADDED_SINCE.sub(b"", data), text))
            if is_same or _template_of(text, package) in _TEMPLATES:
                yield text


def _template_of(path: Path, package: Package) -> str:
    text = as_text(path.read_bytes()).decode(errors="replace")
    for value in _FILLED_IN.get(package.folder.name, lambda _: ())(package):
        text = text.replace(value, "\0")
    return fingerprint(text.encode())


def _in_godot(package: Package) -> list[str]:
    sidecar, maps = package.sidecar, package.sampled_maps
    return [
        godot.samplers(maps).replace("hint_default_black, ", "") + defines(godot.constants(package)),
        lookup_functions(godot.read_map, maps),
        godot.texture_resources(maps),
        godot.texture_parameters(maps),
        f"/quality = {package.quality_number}\n",
        f"/emission_strength = {float(sidecar.emission_strength or 0)}\n",
        f'path="./{package.name}.',
        f'name="{godot.node_name(package.name)}" type="Node3D"]',
        f"begin = {sidecar.switch_distance}\n",
    ]


def _in_unity(package: Package) -> list[str]:
    values = unity.template_values(package)
    forms = (
        'Name = {name};\n        const string Menu = "Tools/Octaview/" + {menu_name};',
        "AtlasSize = {size};\n        const float Radius = {radius};\n"
        "        const float ScreenSize = {screen_size};",
        *("Center = new Vector3({center});", "Corners = {{ {corners} }}", "{maps}", "{identity}"),
        "Float) = {quality}\n",
    )
    return [
        *(form.format(**values) for form in forms),
        unity.map_properties(package.sampled_maps),
        f"Float) = {package.sidecar.emission_strength or 0:f}\n",
        f'"{unity.quality_keyword(package.quality)}"',
    ]


_FILLED_IN = {"godot": _in_godot, "unity": _in_unity}
