"""Import a USD stage. Blender's importer goes on past what is lost, and says so only on the console."""

import re
from contextlib import chdir
from pathlib import Path

import bpy

from ....errors import OctaviewError
from ....formats.models.causes import require_content
from ....formats.models.finding import Finder, is_file
from ... import compat
from ...silence import overheard
from ...typed import untyped
from ..image_files import IS_UNREAD, LOST_TEXTURES

_LOST_LAYER = re.compile(r"Could not (?:load sublayer|open asset) @(.*?)@ (?:of|for) ")
_LOST_TEXTURE = re.compile(r"Couldn't open image file '(.*)' for ")
_CAUSE = re.compile(r"Runtime Error: .*? -- (.*)")


def import_usd(path: Path, finder: Finder, folder: Path) -> None:
    if not compat.HAS_USD:
        raise OctaviewError(f"This Blender cannot read '{path}': it was built without USD. Use another.")
    try:
        with overheard() as heard:
            _run_importer(path.resolve(), finder, folder)
    except RuntimeError as error:  # which only says to see the console
        if cause := _CAUSE.search(heard.getvalue()):
            raise RuntimeError(cause[1]) from error
        raise
    console = heard.getvalue()
    _require_layers(_LOST_LAYER.findall(console), finder)
    lost = _named(_LOST_TEXTURE.findall(console), finder)
    for material in bpy.data.materials:
        material[LOST_TEXTURES] = lost
        material[IS_UNREAD] = not (material.node_tree and material.node_tree.nodes)


def _run_importer(path: Path, finder: Finder, folder: Path) -> None:
    metres = 1.0
    with chdir(folder):  # or a file of the same name in the working folder stands in for a lost one
        if compat.has_usd_library():
            from .usd_stages import mended_usd

            path, metres = mended_usd(path, finder, folder)
        untyped(bpy.ops.wm).usd_import(filepath=str(path), scale=1.0 if compat.CONVERTS_USD_UNITS else metres)


def _require_layers(names: list[str], finder: Finder) -> None:
    for path in filter(is_file, map(Path, names)):
        require_content(path)
    if names:
        raise OctaviewError(
            f"Layers are missing or unreadable: {_named(names, finder)}. Restore them, or export it again."
        )


def _named(names: list[str], finder: Finder) -> str:
    doubts = {path.name: f" ({remark})" for path, remark in finder.remarks.items() if not is_file(path)}
    return ", ".join(f"'{name}'{doubts.get(Path(name).name, '')}" for name in sorted(set(names)))
