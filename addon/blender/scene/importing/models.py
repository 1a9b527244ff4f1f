"""Import a model into the open file, with the importer that File > Import has for it."""

import io
import re
from contextlib import redirect_stderr
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy

from ....errors import OctaviewError
from ....formats.models.finding import USD_SUFFIXES, Finder
from ....formats.models.gltf import mended_gltf
from ....formats.models.obj import mended_obj
from ... import compat
from ...silence import quiet
from ..image_files import LOST_LIBRARIES
from .finishing import connect_alpha, show_vertex_colours
from .old_fbx import NEWER_IMPORTER, mended_fbx
from .relinking import relink
from .usd import import_usd

_DECODERS = {"draco": "Draco", "meshopt": "meshopt"}


def import_model(path: Path, finder: Finder) -> None:
    suffix = path.suffix.lower()
    load = {".gltf": _gltf, ".glb": _gltf, ".fbx": _fbx, ".obj": _obj}.get(suffix, import_usd)
    with TemporaryDirectory(prefix="octaview-") as folder:
        try:
            with quiet(), redirect_stderr(io.StringIO()):  # an importer prints its own traceback
                load(path, finder, Path(folder).resolve())
        except RuntimeError as error:
            raise _refusal(path, blenders_cause(error).replace(folder, str(path.parent))) from error
    relink(finder)
    if suffix in (".fbx", ".obj"):
        connect_alpha(of_base_colour=suffix == ".fbx")
        # Beside a material, an FBX's vertex colours are mostly masks for a game's shader.
        show_vertex_colours(under_grey=suffix == ".obj")
    elif suffix in USD_SUFFIXES:
        show_vertex_colours(named="displayColor")


def blenders_cause(error: Exception) -> str:
    lines = [line for line in str(error).strip().splitlines() if not line.startswith("Location: ")]
    return re.sub(r'^Error: (Loading ".*" failed: )?(Failed to read blend file .*: )?', "", lines[-1]).rstrip(
        "."
    )


def _refusal(path: Path, cause: str) -> OctaviewError:
    blender = f"Blender {bpy.app.version_string}"
    if extension := re.match(r"Extension (\S+) is not available", cause):
        return OctaviewError(
            f"'{path}' needs the glTF extension {extension[1]}, which {blender} cannot read. "
            "Export it without that, or try a newer Blender."
        )
    for word, name in _DECODERS.items():
        # The importer names the library that it lacks, or trips over the path that it has not got.
        if re.search(rf"(?i)(extern_|intern_){word}|{word} decoder library|.*'resolve'", cause) and (
            word.encode() in path.read_bytes()
        ):
            return OctaviewError(
                f"'{path}' is compressed with {name}, and this build of {blender} has no decoder for that. "
                "Use a build from blender.org ($BLENDER chooses one), or export it without compression."
            )
    if path.suffix.lower() == ".fbx" and not compat.HAS_FBX_IMPORT:
        return OctaviewError(f"The FBX importer of {blender} fails on '{path}': {cause}. {NEWER_IMPORTER}.")
    return OctaviewError(
        f"Blender cannot read '{path}': {cause}. It may be damaged or cut short: export it again."
    )


def _run(operator: str, path: Path, **options: bool) -> None:
    attrgetter(operator)(bpy.ops)(filepath=str(path.resolve()), **options)


def _gltf(path: Path, finder: Finder, folder: Path) -> None:
    _run("import_scene.gltf", mended_gltf(path, finder, folder), import_pack_images=False)


def _fbx(path: Path, finder: Finder, folder: Path) -> None:
    if compat.HAS_FBX_IMPORT:
        _run("wm.fbx_import", path)
    else:  # its own search for images has no bounds, and takes the first that it meets
        _run("import_scene.fbx", mended_fbx(path, finder, folder), use_image_search=False)
    _forget_placeholders()


def _obj(path: Path, finder: Finder, folder: Path) -> None:
    mended = mended_obj(path, finder, folder)
    _run("wm.obj_import", mended.path)
    for image in bpy.data.images:  # a missing one has the library's folder before its path
        if image.filepath.startswith(str(folder)):
            image.filepath = image.filepath[len(str(folder)) + 1 :]
    _forget_placeholders()
    for material in bpy.data.materials:
        if material.name in mended.undefined:
            material[LOST_LIBRARIES] = ", ".join(mended.lost_libraries)


def _forget_placeholders() -> None:
    """An image that was not found may keep a black picture in memory."""
    for image in bpy.data.images:
        if not image.packed_file and not Path(image.filepath).is_file():
            image.buffers_free()
