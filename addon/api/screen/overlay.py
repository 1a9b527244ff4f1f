"""Screen positions drawn live in a 3D viewport."""

from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from bpy.types import Area, Context, Depsgraph, Region, SpaceView3D

from ...blender.scene.cameras import unit_scale
from ...blender.screen.live import LivePoints, live_drawing, region_view
from ...blender.screen.points import file_points
from ...blender.screen.region_painting import paint, text_width
from ...blender.screen.shots import camera_shot
from ...blender.typed import evaluated, expect, present
from ...core.camera.viewports import Rect
from ...core.screen import drawing
from ...core.screen.pins import upright_points
from ...core.screen.positions import NamedPoints
from ...errors import OctaviewError
from ...formats.screen_settings import AnnotationSettings, ProjectSettings, UnrealViewport
from ..path_fields import field_path

_VIEWPORT_COLOUR = (1.0, 1.0, 1.0)


class OverlayRequest(NamedTuple):
    settings: ProjectSettings
    annotation: AnnotationSettings
    viewport: UnrealViewport | None
    points_file: str | None  # as its field holds it. None shows the selection.


class Overlay:
    """Keeps the selection's geometry from one redraw to the next."""

    def __init__(self) -> None:
        self._selection = LivePoints()

    def notice(self, depsgraph: Depsgraph) -> None:
        """Call this after every update of the scene, or else `forget`."""
        self._selection.notice(depsgraph)

    def forget(self) -> None:
        self._selection.forget()

    def draw(self, context: Context, request: OverlayRequest, *, draft: bool) -> None:
        """From a viewport's draw handler. A `draft` simplifies a heavy selection."""
        scale = present(context.preferences).system.ui_scale
        paint(self._figure(context, request, scale, draft), present(context.region).height, scale)

    def _figure(
        self, context: Context, request: OverlayRequest, scale: float, draft: bool
    ) -> drawing.Drawing:
        """In the region's pixels from the top-left."""
        scene, region, region_3d = (
            present(context.scene),
            present(context.region),
            present(context.region_data),
        )
        space, depsgraph = expect(context.space_data, SpaceView3D), context.evaluated_depsgraph_get()
        camera = (space.camera if space.use_local_camera else None) or scene.camera
        shot = camera_shot(camera and evaluated(camera, depsgraph), scene, request.viewport)
        view = region_view(region, region_3d, shot)
        if request.points_file is None:
            selected = present(context.view_layer).objects.selected
            points = self._selection.get(depsgraph, selected, request.settings.points, draft=draft)
            if points.pin_windings and request.settings.pin_order == "upright":
                points = upright_points(points, shot)
        else:
            points = _points_in(request.points_file, request.settings, unit_scale(scene))
        figure = live_drawing(
            view,
            _uncovered(present(context.area), region),
            shot,
            points,
            request.annotation,
            request.settings.coords,
            scale,
            partial(text_width, scale=scale),
        )
        shows_unreal_viewport = shot.in_unreal and region_3d.view_perspective == "CAMERA"
        return _outlined(figure, view.rect) if shows_unreal_viewport else figure


def _outlined(figure: drawing.Drawing, rect: Rect) -> drawing.Drawing:
    return figure._replace(
        segments=np.concatenate([drawing.outline(rect), figure.segments]),
        colours=np.concatenate([[_VIEWPORT_COLOUR] * 4, figure.colours]),
    )


def _uncovered(area: Area, region: Region) -> Rect:
    """The region without the toolbar, side panel and headers that lie over it."""
    left, top, right, bottom = 0, 0, region.width, region.height
    for other in area.regions:
        if min(other.width, other.height) <= 1:
            continue
        if other.alignment == "LEFT":
            left = max(left, other.x + other.width - region.x)
        elif other.alignment == "RIGHT":
            right = min(right, other.x - region.x)
        elif other.alignment == "TOP":
            top = max(top, region.y + region.height - other.y)
    return Rect(left, top, max(right - left, 1), max(bottom - top, 1))


def _points_in(field: str, settings: ProjectSettings, scale: float) -> NamedPoints:
    path = field_path(field)
    if path is None:
        raise OctaviewError("No points file is chosen.")
    found = _file_points(path, path.exists() and path.stat().st_mtime_ns, settings, scale)
    if isinstance(found, str):
        raise OctaviewError(found)
    return found


@lru_cache(maxsize=1)
def _file_points(path: Path, _changed: int, settings: ProjectSettings, scale: float) -> NamedPoints | str:
    """A failure is kept too, or a large, broken file would be read at every redraw."""
    try:
        return file_points(path, settings, scale)
    except (OctaviewError, OSError) as error:
        return str(error)
