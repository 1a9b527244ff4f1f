"""The self-tests' scene: a few cards as meshes for the GPU, and the same cards traced by numpy."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Image, ShaderNodeTexImage
from mathutils import Euler

from ...core.camera.view import View
from ...core.colour import linear_to_srgb, srgb_to_linear
from .. import colour_space
from ..arrays import write_pixels
from ..materials.graph import Link, Op, math
from ..materials.surface import ReducedMaterial, Surface
from ..scene.meshes import NORMAL, PlacedMesh
from ..scratch import Scratch
from ..typed import expect, present

# Of the two images, bottom row first. Neither is symmetric.
_COLOURS = np.array([[(0.8, 0.1, 0.1), (0.2, 0.7, 0.1)], [(0.1, 0.2, 0.9), (0.6, 0.6, 0.3)]])
_ALPHAS = np.array([[1, 1, 0, 1], [1, 0, 0, 1], [1, 1, 1, 0], [0, 1, 1, 1]], float)[..., None]
_BENT = np.array([0.36, -0.48, 0.8])  # the wall's normal, in tangent space
_PLAIN = Surface(albedo=(0.1, 0.9, 0.5), roughness=0.9, metallic=1.0, emission=(1.5, 0.25, 0.0))
_LEAF = Surface(albedo=(0.9, 0.8, 0.1), roughness=0.2, translucency=(0.3, 0.6, 0.1))


@dataclass(frozen=True, eq=False)
class Card:
    """The square from (0, 0, 0) to (1, 1, 0), whose positions are also its UVs, in some places."""

    material: ReducedMaterial
    cuts: int  # squares along each side
    places: list[np.ndarray]  # (4, 4) to the world
    # At UVs (..., 2), in place of the surface's nodes.
    albedo: Callable[[np.ndarray], np.ndarray] | None = None
    is_there: Callable[[np.ndarray], np.ndarray] | None = None
    normal: tuple[float, ...] = (0.0, 0.0, 1.0)

    def mesh(self) -> PlacedMesh:
        side = self.cuts + 1
        uvs = (np.indices((side, side)).T.reshape(-1, 2) / self.cuts).astype(np.float32)
        firsts = np.arange(side * side, dtype=np.int32).reshape(side, side)[:-1, :-1].reshape(-1, 1)
        triangles = (firsts + np.array([0, 1, side + 1, 0, side + 1, side], np.int32)).reshape(-1, 3)
        mesh = PlacedMesh(
            "Card",
            np.pad(uvs, ((0, 0), (0, 1))),
            triangles,
            triangles,
            np.zeros(len(triangles), np.int32),
            [self.material],
            {("uv", ""): uvs, NORMAL: np.tile(np.array([0, 0, 1], np.float32), (len(uvs), 1))},
        )
        mesh.matrices = np.array(self.places, np.float32)[:, :3]
        mesh.details = np.ones((len(self.places), 6), np.float32)
        return mesh


@dataclass(frozen=True, eq=False)
class Hits:
    """What rays meet first. Arrays have the shape of the pixels that were asked for."""

    depth: np.ndarray  # inf where nothing is met
    card: np.ndarray  # its number, or -1
    uv: np.ndarray
    normal: np.ndarray


def known_cards(scratch: Scratch) -> list[Card]:
    """Within 1.5 of the origin, facing up. The last is a veil, and from above nothing lies under it."""
    to_working = colour_space.from_rec709()
    to_working = np.eye(3) if to_working is None else to_working
    colours = bpy.data.images.new(".Octaview", 2, 2, float_buffer=True)
    alphas = bpy.data.images.new(".Octaview", 4, 4, alpha=True, is_data=True)
    colour = _image_node(scratch, colours, np.dstack([_COLOURS @ to_working.T, np.ones((2, 2))]))
    alpha = _image_node(scratch, alphas, _ALPHAS.repeat(4, axis=2))
    settings: dict[str, str | bool] = {"space": "TANGENT", "uv_map": ""}
    bending = Op("NormalMap", {"Color": tuple((_BENT / 2 + 0.5).tolist()), "Strength": 1.0}, settings)
    wall = Surface(albedo=Link(colour, "Color", "RGBA"), normal=Link(bending, "Normal", "VECTOR"))
    leaf = replace(_LEAF, alpha=math("GREATER_THAN", Link(alpha, "Alpha", "VALUE"), 0.6))
    return [
        # Two that cross, one of them mirrored, with more triangles than two batches hold.
        Card(
            ReducedMaterial(None, wall),
            48,
            [_place((-0.3, 0.3, 0), (0.1, 0.4, 0.1), 1.2), _place((0.1, 0.2, 0), (0, -0.5, -0.2), 1.2, -1)],
            albedo=lambda uv: srgb_to_linear(_filtered(linear_to_srgb(_COLOURS), uv)) @ to_working.T,
            normal=tuple(_BENT),
        ),
        # One before the walls, and one behind them that is seen from its back.
        Card(
            ReducedMaterial(None, leaf),
            8,
            [_place((-0.3, 0.1, 0.6), (0.2, 0, 0.5), 0.9), _place((0.5, 0.6, -0.6), (3, 0.1, 0.3), 0.8)],
            is_there=lambda uv: _filtered(_ALPHAS, uv)[..., 0] > 0.6,
        ),
        # The first shows its back, and is culled. The second is mirrored, and is not.
        Card(
            ReducedMaterial(None, _PLAIN, culls=True),
            8,
            [_place((0.5, 0.1, 0.7), (3.1, 0, 0.2), 0.5), _place((-0.6, -0.7, 0.2), (0, 0.3, 0.1), 0.55, -1)],
        ),
        Card(ReducedMaterial(None, Surface(alpha=0.4)), 1, [_place((0.5, -0.85, 0), (0, 0, 0.1), 0.55)]),
    ]


def trace(cards: list[Card], view: View, pixels: np.ndarray) -> Hits:
    """Rays through the pixel positions (..., 2). A veil stops them as if it were opaque."""
    starts = view.unproject(pixels, 1.0)
    steps = view.unproject(pixels, 2.0) - starts
    hits = Hits(np.full(pixels.shape[:-1], np.inf), np.full(pixels.shape[:-1], -1), 0 * pixels, 0 * starts)
    for number, card in enumerate(cards):
        for place in card.places:
            inverse = np.linalg.inv(place)
            start, step = starts @ inverse[:3, :3].T + inverse[:3, 3], steps @ inverse[:3, :3].T
            along = -start[..., 2] / step[..., 2]
            uv, is_front = (start + along[..., None] * step)[..., :2], step[..., 2] < 0
            met = ((uv >= 0) & (uv <= 1)).all(axis=-1) & (along + 1 < hits.depth)
            if card.material.culls:
                met &= is_front
            if card.is_there:
                met &= card.is_there(uv)
            normal = card.normal @ inverse[:3, :3]
            hits.depth[met], hits.card[met], hits.uv[met] = along[met] + 1, number, uv[met]
            hits.normal[met] = np.where(is_front[met, None], normal, -normal) / np.linalg.norm(normal)
    return hits


def pixel_corners(view: View) -> np.ndarray:
    """(height, width, 2): the top-left of each pixel."""
    return np.indices(view.size, float).T


def _image_node(scratch: Scratch, image: Image, pixels: np.ndarray) -> Op:
    write_pixels(scratch.own(image), pixels.astype(np.float32))
    tree = scratch.own(present(bpy.data.node_groups.new(".Octaview", "ShaderNodeTree")))
    node = expect(tree.nodes.new("ShaderNodeTexImage"), ShaderNodeTexImage)
    node.image, node.extension = image, "EXTEND"
    return Op("TexImage", node=node)


def _place(middle: tuple[float, ...], turn: tuple[float, ...], size: float, mirror: int = 1) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, :3] = np.array(Euler(turn).to_matrix()) * size * (mirror, 1, 1)
    matrix[:3, 3] = middle - matrix[:3, :3] @ (0.5, 0.5, 0)
    return matrix


def _filtered(texels: np.ndarray, uv: np.ndarray) -> np.ndarray:
    """Linear interpolation in a square image, whose edges extend."""
    side = len(texels)
    place = np.clip(uv * side - 0.5, 0, side - 1)
    weights = np.maximum(1 - np.abs(place[..., None] - np.arange(side)), 0)
    return np.einsum("...x,...y,yxc->...c", weights[..., 0, :], weights[..., 1, :], texels)
