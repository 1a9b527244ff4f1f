"""The corner pins of chosen objects: each flat mesh is one, and so are four empties."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, Mesh, Object

from ...core.geometry import Floats, transform_points
from ...core.screen.pins import CORNERS, upright_order
from ...core.screen.positions import NamedPoints
from ...core.screen.quads import Quad, find_quad
from ...errors import OctaviewError, listed
from ..arrays import read_array, read_positions
from ..scene.members import has_geometry
from ..typed import evaluated, present
from .groups import ObjectGroup

PIN_ADVICE = "For a corner pin, choose a flat, four-sided mesh, or four empties."
_SURFACE_TYPES = ("MESH", "CURVE", "SURFACE")
_EDGES = np.array([(0, 1), (1, 2), (2, 3), (3, 0)])


class _Pin(NamedTuple):
    name: str
    objects: Sequence[Object]  # one surface, or four empties
    owners: Sequence[int]  # of each corner


class _Surface(NamedTuple):
    quad: Quad
    vertex_count: int
    winding: int  # as in NamedPoints.pin_windings


def may_pin(obj: Object) -> bool:
    return obj.type in _SURFACE_TYPES or _is_marker(obj)


class PinReader:
    """Corners come in the object's own order: that of a mesh's UV map, or that of the empties."""

    def __init__(self, groups: Sequence[ObjectGroup]) -> None:
        self._pins = _pins_of(groups)
        self._surfaces: dict[Object, _Surface] = {}

    def read(self, depsgraph: Depsgraph) -> NamedPoints:
        if depsgraph.mode == "VIEWPORT":  # where the mesh may have been edited
            self._surfaces.clear()
        corners: list[Floats] = [np.empty((0, 3))]
        windings = []
        for pin in self._pins:
            if len(pin.objects) == 1:
                corners.append(self._surface_corners(pin.objects[0], depsgraph))
                windings.append(self._surfaces[pin.objects[0]].winding)
            else:
                corners.append(
                    np.array([evaluated(obj, depsgraph).matrix_world for obj in pin.objects])[:, :3, 3]
                )
                windings.append(0)
        return NamedPoints(
            [f"{pin.name}/{corner}" for pin in self._pins for corner in CORNERS],
            np.concatenate(corners),
            np.array([pin.owners for pin in self._pins], np.intp).ravel(),
            links=(4 * np.arange(len(self._pins))[:, None, None] + _EDGES).reshape(-1, 2),
            pin_windings=windings,
        )

    def _surface_corners(self, obj: Object, depsgraph: Depsgraph) -> Floats:
        shown = evaluated(obj, depsgraph)
        matrix, mesh = np.array(shown.matrix_world), present(shown.to_mesh())
        try:
            positions = read_positions(mesh)
            if obj not in self._surfaces:
                self._surfaces[obj] = _surface(obj.name, mesh, positions, matrix)
        finally:
            shown.to_mesh_clear()
        if len(positions) != self._surfaces[obj].vertex_count:
            raise OctaviewError(
                f"'{obj.name}' gains or loses vertices over time, so its corners cannot be followed. "
                "Choose four empties on them."
            )
        return transform_points(self._surfaces[obj].quad.corners(positions), matrix)


def _is_marker(obj: Object) -> bool:
    return obj.type == "EMPTY" and not has_geometry(obj)


def _pins_of(groups: Sequence[ObjectGroup]) -> list[_Pin]:
    """A parent or collection that holds four empties stands for them."""
    pins = []
    loose: dict[Object, int] = {}
    for number, group in enumerate(groups):
        inside = [obj for obj in group.members if obj != group.root and _is_marker(obj)]
        if len(inside) == 4:
            pins.append(_Pin(group.name, sorted(inside, key=lambda obj: obj.name), [number] * 4))
        elif surfaces := [obj for obj in group.members if obj.type in _SURFACE_TYPES]:
            pins += [_Pin(obj.name, [obj], [number] * 4) for obj in surfaces]
        else:
            loose |= {obj: number for obj in group.members if _is_marker(obj)}
    if len(loose) == 4:
        pins.append(_Pin("Pin", list(loose), list(loose.values())))
    elif loose:
        raise OctaviewError(
            f"A corner pin takes four empties, not {len(loose)}: {listed(repr(obj.name) for obj in loose)}. "
            "For several pins, put each four in a collection, and name those."
        )
    return pins


def _surface(name: str, mesh: Mesh, positions: Floats, matrix: Floats) -> _Surface:
    quad = find_quad(positions)
    if quad is None:
        raise OctaviewError(
            f"'{name}' is not flat and four-sided, so it makes no corner pin. "
            "Separate the face to pin (Mesh > Separate), or choose four empties on its corners."
        )
    if layer := next((layer for layer in mesh.uv_layers if layer.active_render), None):
        uvs = np.zeros((len(positions), 2))
        uvs[read_array(mesh.loops, "vertex_index", 1, np.int32)[:, 0]] = read_array(layer.uv, "vector", 2)
        quad = quad._replace(weights=quad.weights[upright_order(quad.corners(uvs) * (1, -1))])
    first, second, third, fourth = quad.corners(positions)
    front = read_array(mesh.polygon_normals, "vector", 3).sum(axis=0)
    winding = np.cross(fourth - second, third - first) @ front * np.linalg.det(matrix[:3, :3])
    return _Surface(quad, len(positions), int(np.sign(winding)))
