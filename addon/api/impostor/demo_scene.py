"""A generated tree in a small scene."""

from collections.abc import Callable

import bmesh
import bpy
import numpy as np
from bpy.types import (
    Camera,
    Light,
    Material,
    Mesh,
    Node,
    Object,
    ShaderNodeMath,
    ShaderNodeTexImage,
    SunLight,
    World,
)
from mathutils import Vector

from ...blender import compat
from ...blender.arrays import write_array, write_pixels
from ...blender.typed import current_scene, expect, present, untyped
from ...core.octahedral import frame_basis

_SIDES = 7
_CARD = np.array([(-0.5, 0), (0.5, 0), (0.5, 1), (-0.5, 1)])


def build_scene() -> tuple[Object, list[Object]]:
    """Replace the open file. Gives the tree, and the objects worth labelling."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    scene = current_scene()
    tree = grow_tree()
    tree.location.x = -4.2
    rock = _shape("Rock", bmesh.ops.create_icosphere, (0.3, 0.3, 0.32), subdivisions=2, radius=0.7)
    rock.location, rock.scale = (-1.2, -10.5, 0.2), (1.3, 1, 0.8)
    crate = _shape("Crate", bmesh.ops.create_cube, (0.5, 0.25, 0.08), size=1)
    crate.location, crate.rotation_euler = (-8.2, -7.5, 0.5), (0, 0, 0.5)
    _shape("Ground", bmesh.ops.create_circle, (0.2, 0.27, 0.1), cap_ends=True, segments=96, radius=28)

    sun = _add("Sun", bpy.data.lights.new("Sun", "SUN"))
    expect(sun.data, SunLight).energy, sun.rotation_euler = 3.5, (0.8, 0.3, 0.6)
    scene.world = bpy.data.worlds.new("Sky")
    compat.set_uses_nodes(scene.world)
    _set_input(_node(scene.world, "BACKGROUND"), "Color", (0.45, 0.6, 0.85, 1))
    scene.camera = _add("Camera", bpy.data.cameras.new("Camera"))
    # A long lens, so that the tree and its impostor show the same side.
    scene.camera.location, lens = (-0.3, -110, 14), expect(scene.camera.data, Camera)
    lens.lens, lens.clip_end = 185, 500
    scene.camera.rotation_euler = (
        (Vector((-0.3, 0, 2.1)) - scene.camera.location).to_track_quat("-Z", "Y").to_euler()
    )
    scene.render.resolution_x, scene.render.resolution_y = 960, 540
    untyped(scene.render).engine, untyped(scene.view_settings).view_transform = "CYCLES", "Standard"
    cycles = untyped(scene).cycles
    cycles.samples, cycles.use_denoising = 20, False
    cycles.adaptive_threshold, cycles.adaptive_min_samples = 0.03, 4
    cycles.max_bounces, cycles.transparent_max_bounces = 2, 64
    return tree, [tree, rock, crate]


def grow_tree(seed: int = 4) -> Object:
    random = np.random.default_rng(seed)
    limbs, twigs = [], []

    def grow(start: np.ndarray, direction: np.ndarray, length: float, radius: float, depth: int) -> None:
        end = start + length * direction
        limbs.append(_limb(start, end, radius, 0.66 * radius))
        if depth >= 3:
            twigs.extend([end] * 4)
        turn = random.random()
        for child in range(3 if depth < 4 else 0):
            right, up = frame_basis(direction)
            angle = 2 * np.pi * (turn + child / 3)
            lean = (np.cos(angle) * right + np.sin(angle) * up) * random.uniform(0.45, 1.0)
            grow(
                end,
                _unit(direction + lean + (0, 0, 0.15)),
                length * random.uniform(0.6, 0.8),
                0.6 * radius,
                depth + 1,
            )

    grow(np.zeros(3), _unit(np.array([0.06, 0, 1])), 1.9, 0.26, 0)
    along = _unit(random.normal(size=(len(twigs), 3)) + np.array([0, 0, 0.3]))
    across = _unit(np.cross(along, random.normal(size=along.shape)))
    cards = np.array(twigs)[:, None] + 0.75 * (_CARD[:, :1] * across[:, None] + _CARD[:, 1:] * along[:, None])

    bark = np.concatenate(limbs)
    quads = np.concatenate([bark, cards])
    mesh = bpy.data.meshes.new("Tree")
    mesh.from_pydata(quads.reshape(-1, 3).tolist(), [], np.arange(4 * len(quads)).reshape(-1, 4).tolist())
    uvs = np.tile(_CARD + np.array([0.5, 0]), (len(quads), 1))
    write_array(present(mesh.uv_layers.new()).uv, "vector", uvs)
    mesh.materials.append(_paint("Bark", (0.16, 0.09, 0.05)))
    mesh.materials.append(_foliage())
    write_array(
        mesh.polygons, "material_index", np.repeat(np.array([0, 1], np.int32), [len(bark), len(cards)])
    )
    return _add("Tree", mesh)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _limb(start: np.ndarray, end: np.ndarray, start_radius: float, end_radius: float) -> np.ndarray:
    """Quads (sides, 4, 3) of a tapering tube."""
    right, up = frame_basis(_unit(end - start))
    angles = np.linspace(0, 2 * np.pi, _SIDES + 1)[:, None]
    circle = np.cos(angles) * right + np.sin(angles) * up
    low, high = start + start_radius * circle, end + 0.05 * (end - start) + end_radius * circle
    return np.stack([low[:-1], low[1:], high[1:], high[:-1]], axis=1)


def _foliage() -> Material:
    """A sprig of seven leaves, cut out by its alpha."""
    size = 256
    y, x = np.indices((size, size)) / size
    pixels = np.tile(np.array([0.3, 0.5, 0.15, 0], np.float32), (size, size, 1))
    for index, (height, angle) in enumerate(
        [(0.6, 0), *((h, a) for h in (0.08, 0.3, 0.5) for a in (-0.95, 0.95))]
    ):
        along = ((x - 0.5) * np.sin(angle) + (y - height) * np.cos(angle)) / 0.39
        across = (x - 0.5) * np.cos(angle) - (y - height) * np.sin(angle)
        leaf = np.abs(across) < 0.34 * along * (1 - along)
        shade = (0.75 + 0.35 * along[leaf] + 0.8 * across[leaf])[:, None]
        pixels[leaf] = np.hstack([shade * (0.3 + 0.025 * index, 0.56, 0.14), np.ones_like(shade)])
    image = bpy.data.images.new("Sprig", size, size, alpha=True)
    write_pixels(image, pixels)
    image.pack()

    material = _paint("Leaves", (0.1, 0.3, 0.03))
    tree, shader = present(material.node_tree), _node(material, "BSDF_PRINCIPLED")
    texture, clip = present(tree.nodes.new("ShaderNodeTexImage")), present(tree.nodes.new("ShaderNodeMath"))
    expect(texture, ShaderNodeTexImage).image = image
    expect(clip, ShaderNodeMath).operation = "GREATER_THAN"
    tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    tree.links.new(texture.outputs["Alpha"], clip.inputs[0])
    tree.links.new(clip.outputs[0], shader.inputs["Alpha"])
    return material


def _paint(name: str, colour: tuple[float, float, float]) -> Material:
    material = bpy.data.materials.new(name)
    compat.set_uses_nodes(material)
    shader = _node(material, "BSDF_PRINCIPLED")
    untyped(material).diffuse_color = (*colour, 1)
    _set_input(shader, "Base Color", (*colour, 1))
    _set_input(shader, "Roughness", 0.8)
    return material


def _set_input(node: Node, name: str, value: float | tuple[float, ...]) -> None:
    untyped(node.inputs[name]).default_value = value


def _node(owner: Material | World, kind: str) -> Node:
    return next(node for node in present(owner.node_tree).nodes if node.type == kind)


def _shape(
    name: str, create: Callable[..., object], colour: tuple[float, float, float], **arguments: float
) -> Object:
    mesh, shape = bpy.data.meshes.new(name), bmesh.new()
    create(shape, **arguments)
    shape.to_mesh(mesh)
    shape.free()
    mesh.materials.append(_paint(name, colour))
    return _add(name, mesh)


def _add(name: str, data: Mesh | Light | Camera) -> Object:
    obj = bpy.data.objects.new(name, data)
    current_scene().collection.objects.link(obj)
    return obj
