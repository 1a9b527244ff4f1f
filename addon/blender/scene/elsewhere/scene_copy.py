"""Carry a scene to another Blender, with what a .blend file does not hold."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypedDict, TypeVar

import bpy
import numpy as np
from bpy.types import ID, Image, Material, Object, Scene, ShaderNodeTree, World

from ....errors import OctaviewError
from ... import compat
from ...arrays import read_pixels, write_pixels
from ...scratch import Scratch
from ..dependence import used_by
from ..image_files import file_of
from ..members import top_collection

Block = TypeVar("Block", bound=ID)
Key = Sequence[str]  # a data-block's name, and its library's file


class SceneCopy(TypedDict):
    path: str
    scene: str
    linked: list[Key]  # objects and worlds
    unsaved_images: list[tuple[Key, str, bool]]  # with the file of its pixels, and whether they are floats
    local_copies: dict[str, list[tuple[Key, Key]]]  # by collection of bpy.data: a linked block, and its copy


def key_of(block: ID) -> Key:
    return block.name, str(file_of(block.library)) if block.library else ""


def by_keys(blocks: Iterable[Block], keys: Iterable[Key]) -> list[Block | None]:
    known = {tuple(key_of(block)): block for block in blocks}
    return [known.get(tuple(key)) for key in keys]


def write_copy(scene: Scene, folder: Path, *, with_linked_edits: bool) -> SceneCopy:
    """`with_linked_edits` keeps what was done to linked materials, which are otherwise read afresh."""
    used = used_by(scene)
    unsaved = [block for block in used if isinstance(block, Image) and block.is_dirty]
    path = folder / "scene.blend"
    with Scratch() as scratch:
        linked = [block for block in used.difference(unsaved) if block.library and with_linked_edits]
        copies = {
            name: {block: scratch.copy(block) for block in linked if isinstance(block, kind)}
            for name, kind in (("materials", Material), ("node_groups", ShaderNodeTree), ("images", Image))
        }
        # Blender crashes on writing a view layer that is out of date.
        for layer in (layer for each in bpy.data.scenes for layer in each.view_layers):
            top_collection(layer)
        blocks: set[ID] = {scene, *(copy for kind in copies.values() for copy in kind.values())}
        # A parent that is in no scene has no users, and 4.2 leaves such a block out unless it is named.
        blocks |= {block for block in used if not (block.users or block.library)}
        try:
            compat.write_blocks(str(path), blocks)
            images = [(key_of(image), _pixel_file(image, folder), image.is_float) for image in unsaved]
        except OSError as error:
            raise OctaviewError(f"Cannot copy the scene to '{folder}': {error}") from error
        pairs = {name: [(key_of(a), key_of(b)) for a, b in kind.items()] for name, kind in copies.items()}
    needed = [key_of(b) for b in used if isinstance(b, Object | World) and b.library and not b.is_missing]
    return SceneCopy(
        path=str(path), scene=scene.name, linked=needed, unsaved_images=images, local_copies=pairs
    )


def open_copy(copy: SceneCopy) -> Scene:
    bpy.ops.wm.open_mainfile(filepath=copy["path"], load_ui=False, use_scripts=False)
    scene = bpy.data.scenes[copy["scene"]]
    found = {tuple(key_of(b)) for b in (*bpy.data.objects, *bpy.data.worlds) if not b.is_missing}
    for name, library in copy["linked"]:
        if (name, library) not in found:
            raise OctaviewError(f"'{name}' is no longer in '{library}'. Reload that library.")
    for key, file, is_float in copy["unsaved_images"]:
        for image in filter(None, by_keys(bpy.data.images, [key])):
            _fill(image, np.load(file), is_float)
    replaced = [
        by_keys(getattr(bpy.data, name), pair)
        for name, pairs in copy["local_copies"].items()
        for pair in pairs
    ]
    if replaced:
        # What is linked cannot be given other materials. Objects that nothing uses join the context's scene.
        aside = bpy.data.scenes.new("Aside")
        with bpy.context.temp_override(scene=aside, view_layer=aside.view_layers[0]):
            bpy.ops.object.make_local(type="ALL")
    for linked, local in replaced:
        if linked and local:
            linked.user_remap(local)
    return scene


def _pixel_file(image: Image, folder: Path) -> str:
    """Written once for a job."""
    if image.source == "TILED":
        raise OctaviewError(f"The image '{image.name}' has unsaved changes. Save it first.")
    path = folder / f"{image.session_uid}.npy"
    if not path.exists():
        np.save(path, read_pixels(image))
    return str(path)


def _fill(image: Image, pixels: np.ndarray, is_float: bool) -> None:
    image.source, image.use_generated_float = "GENERATED", is_float
    image.generated_height, image.generated_width = pixels.shape[:2]
    write_pixels(image, pixels)
