"""The impostor object: a convex shell around the model, whose material shows what lies behind it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.hull import Hull, box_corners
from ...core.proxies import section, shell_planes
from ...errors import OctaviewError
from ...formats import shader
from ...formats.sidecar import Sidecar
from ..arrays import read_pixels
from .material import FLOOR_ATTRIBUTE, build_material

# A ray spends two on each impostor that it passes, and Cycles' default of 8 turns a forest black.
ENOUGH_TRANSPARENT_BOUNCES = 256
# Of the radius: how far above the ground the floor lies, and how thin a sliver of the shell is dropped.
_FLOOR_HEIGHT, _WELD = 0.01, 1e-6


def build_mesh(name: str, folder: Path, sidecar: Sidecar, quality: str) -> Any:
    """A mesh in bake space, with its material and packed images."""
    images = {
        kind: load_map(folder / file, kind) for kind, file in sidecar.maps.items() if kind in shader.LOOKUPS
    }
    for image in images.values():
        image.pack()
        image.packed_files[0].filepath = image.filepath_raw = f"//{Path(image.filepath_raw).name}"
    planes = _planes(sidecar)
    faces = [section(planes, plane) for plane in planes]
    # Ground inside the shell meets none of its faces from outside. A floor casts the shadow there.
    bottom = min(face[:, 2].min() for face in faces if len(face))
    ground = -sidecar.center[2] if bottom < -sidecar.center[2] < bottom / 2 else bottom + 3 * sidecar.texel
    faces.append(section(planes, np.array([0, 0, -1, -ground - _FLOOR_HEIGHT * sidecar.radius])))

    corners = np.concatenate(faces)
    vertex_of = (np.abs(corners[:, None] - corners).max(-1) <= _WELD * sidecar.radius).argmax(1)
    kept, vertex_of = np.unique(vertex_of, return_inverse=True)
    loops = [
        list(dict.fromkeys(loop.tolist()))
        for loop in np.split(vertex_of, np.cumsum([len(f) for f in faces])[:-1])
    ]
    is_floor = [float(loop is loops[-1]) for loop in loops if len(loop) > 2]
    mesh: Any = bpy.data.meshes.new(name)
    mesh.from_pydata((corners[kept] + sidecar.center).tolist(), [], [loop for loop in loops if len(loop) > 2])
    mesh.attributes.new(FLOOR_ATTRIBUTE, "FLOAT", "FACE").data.foreach_set("value", is_floor)
    mesh.materials.append(build_material(name, sidecar, images, quality))
    return mesh


def replace_mesh(old: Any, new: Any) -> None:
    """Point every user at the new mesh, and remove what only the old one needed."""
    needed = [material for material in old.materials if material]
    for block in needed:
        nodes = getattr(getattr(block, "node_tree", block), "nodes", ())
        used = {getattr(node, name, None) for node in nodes for name in ("node_tree", "image")}
        needed.extend(used - {None, *needed})
    name = old.name
    old.user_remap(new)
    bpy.data.meshes.remove(old)
    new.name = name
    while unused := [block for block in needed if not block.users]:
        needed = [block for block in needed if block.users]
        bpy.data.batch_remove(unused)


def _planes(sidecar: Sidecar) -> np.ndarray:
    if sidecar.shell:
        planes = np.array(sidecar.shell, float)
        return planes / np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
    radius = sidecar.radius
    return shell_planes(Hull(box_corners(-radius, radius), np.zeros(3), np.zeros(3), radius), 0.0)


def load_map(path: Path, kind: str) -> Any:
    try:
        image: Any = bpy.data.images.load(str(path))
    except RuntimeError as error:
        raise OctaviewError(f"The map '{path}' is missing. Bake again.") from error
    image.colorspace_settings.name = "sRGB" if kind in shader.COLOUR_MAPS else "Non-Color"
    image.alpha_mode = "CHANNEL_PACKED"
    if not image.size[0]:
        bpy.data.images.remove(image)
        raise OctaviewError(f"The map '{path}' is damaged. Bake again.")
    return image


def read_map(path: Path) -> np.ndarray:
    """(height, width, 4) of uint8 as stored, top row first."""
    with temporary_blocks():
        pixels = read_pixels(load_map(path, "data"))
    return np.rint(np.multiply(pixels, 255, out=pixels), out=pixels)[::-1].astype(np.uint8)


@contextmanager
def temporary_blocks(*, only_on_error: bool = False) -> Iterator[None]:
    """Remove the kinds of data-block that make up an impostor, as far as they were added in the block."""

    def blocks() -> set[Any]:
        data = bpy.data
        kinds = (
            data.scenes,
            data.collections,
            data.objects,
            data.meshes,
            data.materials,
            data.node_groups,
            data.images,
        )
        return {block for kind in kinds for block in kind}

    before = blocks()
    try:
        yield
        before = blocks() if only_on_error else before
    finally:
        bpy.data.batch_remove(list(blocks() - before))


def write_blend(path: Path, name: str, folder: Path, sidecar: Sidecar, quality: str) -> None:
    """A file with one scene, in which the impostor stands where its source stood."""
    with temporary_blocks():
        obj = bpy.data.objects.new(
            f"{name} impostor", build_mesh(f"{name} impostor", folder, sidecar, quality)
        )
        obj.location = sidecar.pivot
        obj.asset_mark()
        scene: Any = bpy.data.scenes.new(name)
        scene.collection.objects.link(obj)
        scene.cycles.transparent_max_bounces = ENOUGH_TRANSPARENT_BOUNCES
        scene.view_layers[0].update()
        try:
            bpy.data.libraries.write(str(path), {scene}, path_remap="NONE")
        except OSError as error:
            raise OctaviewError(f"Cannot write '{path.name}': {error}. Check the free space.") from error
