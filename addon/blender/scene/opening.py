"""Open input files. Scripts inside them are not run unless asked for."""

from pathlib import Path

import bpy
from bpy.types import NodeTree

from ...errors import OctaviewError
from ...files.places import require_file
from ...formats.models.causes import blend_origin, require_content
from ...formats.models.finding import ASSET_SUFFIXES, Finder
from ..nodes import links_of
from ..typed import untyped
from .importing.dependencies import external_files
from .importing.models import blenders_cause, import_model
from .importing.relinking import relink


def open_blend(path: Path, *, run_scripts: bool = False) -> None:
    """Replace the open file, and find what it has lost."""
    if path.suffix.lower() in ASSET_SUFFIXES and path.suffix.lower() != ".blend":
        raise OctaviewError(
            f"'{path}' is no .blend file. Import it into a scene with a camera, and save that."
        )
    _open_blend(path, Finder(path), run_scripts=run_scripts)
    _require_known_nodes(path, "GeometryNodeTree")


def open_asset(path: Path, original: Path | None = None) -> set[Path]:
    """Replace the open file with a .blend, or with an empty one that the model is imported into.

    Gives what else it depends on, for `reference_digests`. `original` is the file that it is a copy of.
    """
    finder, suffix = Finder(original or path), path.suffix.lower()
    if suffix == ".blend":
        _open_blend(path, finder)
        _require_near_version(path)
        _require_known_nodes(path, "GeometryNodeTree", "ShaderNodeTree")
    else:
        require_file(path)
        if suffix not in ASSET_SUFFIXES:
            raise OctaviewError(f"'{path}' is of no known format. Use one of {', '.join(ASSET_SUFFIXES)}.")
        require_content(path)
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
        import_model(path, finder)
    return (finder.references | external_files(finder.model)) - {finder.model}


def _open_blend(path: Path, finder: Finder, *, run_scripts: bool = False) -> None:
    require_file(path)
    require_content(path)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), load_ui=False, use_scripts=run_scripts)
    except RuntimeError as error:
        raise _unreadable(path, blenders_cause(error)) from error
    relink(finder)


def _unreadable(path: Path, cause: str) -> OctaviewError:
    origin = blend_origin(path)
    is_newer = origin and int(origin.partition(".")[0]) > bpy.app.version[0]
    if is_newer or "saved by a newer version" in cause:
        return _too_new(path, f" ({origin})" if is_newer else "", "cannot open it")
    if "endian" in cause.lower():
        return OctaviewError(f"Blender cannot read '{path}': {cause}. Open and save it in Blender 4.5.")
    doubt = ", or from a newer Blender" if "newer version" in cause or "not supported" in cause else ""
    return OctaviewError(f"Blender cannot read '{path}': {cause}. It may be damaged or cut short{doubt}.")


def _saved_by() -> tuple[int, int]:
    version = untyped(bpy.data.version)
    return version[0], version[1]


def _require_near_version(path: Path) -> None:
    """Blender keeps files readable within a series, and by the last release of the series before."""
    major, minor = bpy.app.version[:2]
    if _saved_by()[0] > major + (minor >= 5):
        raise _too_new(path, " ({}.{})".format(*_saved_by()), "may lose parts of it")


def _require_known_nodes(path: Path, *kinds: str) -> None:
    """A newer file serves unless it uses nodes that this Blender has not got."""
    if _saved_by() <= bpy.app.version[:2]:
        return
    for owner in (*bpy.data.node_groups, *bpy.data.materials):
        tree = owner if isinstance(owner, NodeTree) else owner.node_tree
        if tree and tree.bl_idname in kinds and owner.users > owner.use_fake_user:
            for node in (link.from_node for link in links_of(tree)):
                if node.bl_idname == "NodeUndefined":
                    lack = f"has not got the node '{node.name}' in '{owner.name}'"
                    raise _too_new(path, " ({}.{})".format(*_saved_by()), lack)


def _too_new(path: Path, version: str, lack: str) -> OctaviewError:
    return OctaviewError(
        f"'{path}' is from a newer Blender{version}, and this one, {bpy.app.version_string}, {lack}. "
        "Use that Blender ($BLENDER chooses one), or export it as glTF."
    )
