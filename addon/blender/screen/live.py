"""The selection's points as the viewport has them, kept from one redraw to the next."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from bpy.types import Depsgraph, Object, Region, RegionView3D, bpy_prop_collection

from ...core.camera.panorama import Panorama
from ...core.camera.view import View
from ...core.camera.viewports import Rect
from ...core.screen import drawing
from ...core.screen.positions import Coords, NamedPoints, Shot, caption
from ...core.screen.shapes import ShapeSet
from ...formats.screen_settings import AnnotationSettings, PointKind
from ..arrays import read_array, read_matrices
from ..typed import present
from .changes import Changes
from .groups import ObjectGroup
from .points import PointReader

_MOST_LABELS = 40
_MOST_VERTICES_IN_MOTION = 100_000


class LivePoints:
    """Geometry is read again only when it changes. Objects that merely move carry their old arrays along."""

    def __init__(self) -> None:
        self._key: tuple[int, PointKind, bytes] | None = None

    def forget(self) -> None:
        vars(self).clear()
        self._key = None

    def notice(self, depsgraph: Depsgraph) -> None:
        """Call this after every update of a viewport's depsgraph."""
        if self._key and self._key[0] == depsgraph.as_pointer():
            self._changes.add(depsgraph, moves=bool(self._instancers))

    def get(
        self,
        depsgraph: Depsgraph,
        selected: bpy_prop_collection[Object],
        kind: PointKind,
        *,
        draft: bool = False,
    ) -> NamedPoints:
        """With `draft`, a heavy selection has simplified shapes, whose boxes may be a little small."""
        uids = read_array(selected, "session_uid", 1, np.int32)
        matrices = read_matrices(selected, len(uids))
        key = (depsgraph.as_pointer(), kind, uids.tobytes())
        if key != self._key:
            objects = list(selected)
            self._reader = PointReader([ObjectGroup.of(obj) for obj in objects], kind)
            self._instancers = {obj.session_uid for obj in objects if obj.is_instancer}
            self._cameras = {
                obj.session_uid for obj in present(depsgraph.scene).objects if obj.type == "CAMERA"
            }
            self._read(depsgraph, None, matrices)
            self._key = key
        elif self._is_stale(matrices):
            self._read(depsgraph, self._changes, matrices)
        points = self._draft if draft else self._points
        moved = (matrices != self._matrices).any(axis=(1, 2))
        if not moved.any():
            return points
        return points.moved(np.where(moved[:, None, None], matrices @ self._inverses, np.eye(4)))

    def _is_stale(self, matrices: np.ndarray) -> bool:
        # What moved may be inside an instanced collection, whose instancer is not told.
        inside = self._changes.moved - self._instancers - self._cameras
        unflattened = (matrices[self._flat] != self._matrices[self._flat]).any()
        return bool(self._changes.reshaped or inside or unflattened)

    def _read(self, depsgraph: Depsgraph, changes: Changes | None, matrices: np.ndarray) -> None:
        self._points = self._draft = self._reader.read(depsgraph, changes)
        self._changes = Changes()
        if placed := self._points.placed:
            for shape in placed.shapes.shapes:
                _ = shape.triangles  # now, while the evaluated mesh is sure to exist
            sizes = np.array([len(shape.vertices) for shape in placed.shapes.shapes])
            if sizes[placed.shape_of].sum() > _MOST_VERTICES_IN_MOTION:
                drafts = ShapeSet([shape.draft for shape in placed.shapes.shapes])
                self._draft = replace(self._points, placed=replace(placed, shapes=drafts))
        self._matrices, self._flat = matrices, np.abs(np.linalg.det(matrices)) < 1e-20
        self._inverses = np.linalg.inv(np.where(self._flat[:, None, None], np.eye(4), matrices))


def region_view(region: Region, region_3d: RegionView3D, shot: Shot) -> View:
    """The viewport's own view, in its pixels from the top-left. In camera view, cropped to the shot."""
    to_clip = np.array(region_3d.window_matrix) @ np.array(region_3d.view_matrix)
    view = View.from_matrix(to_clip, (0, 0, region.width, region.height))
    if region_3d.view_perspective != "CAMERA" or isinstance(shot.view, Panorama):
        return view
    # Far ahead, where the viewport's single-precision eye makes no difference.
    corners = shot.view.unproject(np.reshape(shot.view.rect.corners, (2, 2)), min(shot.view.far, 1e4))
    (left, top), (right, bottom) = np.sort(view.project(corners).xy, axis=0).tolist()
    return (
        view.cropped(Rect(left, top, right - left, bottom - top)) if right > left and bottom > top else view
    )


def live_drawing(
    view: View,
    area: Rect,
    shot: Shot,
    points: NamedPoints,
    settings: AnnotationSettings,
    coords: Coords,
    scale: float,
    measure: Callable[[str], float],
) -> drawing.Drawing:
    """Drawn through the viewport's `view`, and labelled with the pixels of the `shot`."""
    shown = shot.converted(shot.view.project(points.xyz).xy, coords)
    return drawing.draw(
        view,
        area,
        drawing.Style(scale, measure, _MOST_LABELS, settings.arrows),
        points,
        points.boxes(view) if settings.boxes else np.full((len(shown), 4), np.nan),
        lambda row: caption(
            points.names[row], shown[row].tolist(), coords, names=settings.names, numbers=settings.numbers
        ),
    )
