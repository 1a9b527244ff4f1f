"""Every difference between the Blender versions that we support."""

from collections.abc import Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Literal

import bpy
import imbuf
import numpy as np
from bpy.types import (
    ID,
    Action,
    AnimData,
    FCurve,
    ImageFormatSettings,
    Material,
    NlaStrip,
    NodesModifier,
    Scene,
    World,
)

from .typed import untyped

if TYPE_CHECKING:
    from bpy.types import GreasePencilDrawing
    from gpu.types import GPUShaderCreateInfo

FileFormat = Literal["PNG", "OPEN_EXR", "OPEN_EXR_MULTILAYER"]


def set_file_format(image_settings: ImageFormatSettings, file_format: FileFormat) -> None:
    if bpy.app.version >= (5, 0):
        image_settings.media_type = "MULTI_LAYER_IMAGE" if file_format == "OPEN_EXR_MULTILAYER" else "IMAGE"
    image_settings.file_format = file_format


def uses_nodes(owner: Material | World) -> bool:
    """Whether a material or a world is described by its node tree."""
    return owner.node_tree is not None and (bpy.app.version >= (5, 0) or owner.use_nodes)


def set_uses_nodes(owner: Material | World, value: bool = True) -> None:
    if bpy.app.version < (5, 0):
        owner.use_nodes = value


def has_compositor(scene: Scene) -> bool:
    return bool(scene.compositing_node_group if bpy.app.version >= (5, 0) else scene.use_nodes)


def declare_depth_write(shader_info: "GPUShaderCreateInfo") -> None:
    """Say that a fragment shader sets gl_FragDepth, or a driver may test the depth before it has run."""
    if hasattr(shader_info, "depth_write"):
        shader_info.depth_write("ANY")
    else:  # Blender declares it `layout(depth_unchanged)`, after our macros
        shader_info.define("depth_unchanged", "depth_any")


def decoded_bytes(data: bytes) -> np.ndarray | None:
    """An 8-bit file as (height, width, 4), bottom row first. None before 5.2, which has only floats."""
    if not hasattr(imbuf.types.ImBuf, "with_buffer"):
        return None
    try:
        decoded = untyped(imbuf).load_from_buffer(data)
    except ValueError:
        return None
    width, height = decoded.size
    with decoded.with_buffer() as pixels:
        return np.array(pixels).reshape(height, width, 4)


def path_options() -> Any:
    """The options with which a path property takes paths that start with //."""
    return {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


EEVEE = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"

# Of a pixel. Before 4.5, Cycles measures a bump across all of it and to one side, which shifts the bump.
BUMP_WIDTH = 1.0 if bpy.app.version >= (4, 5) else 0.1

# Before that, Python cannot read the strokes that a render has.
HAS_DRAWINGS = bpy.app.version >= (4, 3)

# The importer that reads text and old versions, from 4.5.
HAS_FBX_IMPORT = "fbx_import" in dir(bpy.ops.wm)
HAS_USD: bool = untyped(bpy.app.build_options).usd
# From 4.4. Before, a stage in centimetres comes in a hundred times too large.
CONVERTS_USD_UNITS = bpy.app.version >= (4, 4)


def has_usd_library() -> bool:
    """Whether Blender's own `pxr` can be imported. Some distributions leave it out."""
    if hasattr(bpy.utils, "expose_bundled_modules"):
        bpy.utils.expose_bundled_modules()
    elif not bpy.app.binary_path:
        return False  # the bpy module before 4.4 has none, and the one from PyPI crashes beside it
    return HAS_USD and find_spec("pxr") is not None


def modifier_inputs(modifier: NodesModifier) -> list[object]:
    """The values that a Geometry Nodes modifier passes to its tree."""
    if not hasattr(modifier, "properties"):
        return list(modifier.values())
    inputs = untyped(modifier).properties.inputs
    sockets = (getattr(inputs, socket.identifier) for socket in inputs.bl_rna.properties)
    return [getattr(socket, "value", None) for socket in sockets]


def set_modifier_input(modifier: NodesModifier, identifier: str, value: object) -> None:
    if hasattr(modifier, "properties"):
        getattr(untyped(modifier).properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value


def stroke_styles(
    drawing: "GreasePencilDrawing", materials: Iterable[Material | None]
) -> list[tuple[bool, bool]]:
    """For each stroke of a Grease Pencil drawing, whether it has a line and whether it has a fill."""

    def column(name: str) -> list[int]:
        attribute = drawing.attributes.get(name)
        return [item.value for item in untyped(attribute).data] if attribute else [0] * len(drawing.strokes)

    styles = [material.grease_pencil if material else None for material in materials] or [None]
    worn = [styles[min(index, len(styles) - 1)] for index in column("material_index")]
    if bpy.app.version >= (5, 1):
        parts = [
            (not hidden, bool(fill))
            for hidden, fill in zip(column("hide_stroke"), column("fill_id"), strict=True)
        ]
    else:
        parts = [(style.show_stroke, style.show_fill) if style else (True, False) for style in worn]
    return [(False, False) if style and style.hide else part for style, part in zip(worn, parts, strict=True)]


def action_slots(action: Action) -> list[Any]:
    """Before 4.4 an action has none, for which one None stands."""
    return list(action.slots) if bpy.app.version >= (4, 4) else [None]


def slot_of(user: AnimData | NlaStrip) -> Any:
    return getattr(user, "action_slot", None)


def action_curves(action: Action, slot: Any) -> list[FCurve]:
    if bpy.app.version < (4, 4):
        return list(untyped(action).fcurves)
    strips = (untyped(strip) for layer in action.layers for strip in layer.strips) if slot else ()
    return [curve for strip in strips if (bag := strip.channelbag(slot)) for curve in bag.fcurves]


def set_action(data: AnimData, action: Action | None, slot: Any) -> None:
    data.action = action
    if action and bpy.app.version >= (4, 4):
        data.action_slot = slot


# What assigning an action changes besides.
SLOT_MEMORY = ("last_slot_identifier",) if bpy.app.version >= (4, 4) else ()


def unused(blocks: list[ID]) -> set[ID]:
    """Those that nothing uses. In 4.2, a material's copy counts twice as a user of its images and groups."""
    if bpy.app.version >= (4, 3):
        return {block for block in blocks if not block.users}
    users = bpy.data.user_map(subset=blocks)
    return {block for block in blocks if not (users[block] or block.use_fake_user)}


def write_blocks(path: str, blocks: set[ID]) -> None:
    """Write a .blend file of these and all that they use, with absolute paths."""
    if (4, 3) <= bpy.app.version < (4, 5) and bpy.data.libraries:
        _link_something_again()
    bpy.data.libraries.write(path, blocks, path_remap="ABSOLUTE")


def _link_something_again() -> None:
    """That clears a table of taken names, by which a write would refer to a linked "Oak" as "Oak.001"."""
    for kind in ("objects", "collections", "meshes", "materials", "node_groups", "images", "worlds"):
        for block in getattr(bpy.data, kind):
            if block.library and not (block.is_library_indirect or block.is_missing):
                path = bpy.path.abspath(block.library.filepath)
                with untyped(bpy.data.libraries).load(path, link=True) as (_, to):
                    setattr(to, kind, [block.name])
                return
