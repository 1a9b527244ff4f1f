"""Draw screen positions on a picture."""

from dataclasses import replace

import numpy as np

from ...core.camera.panorama import Panorama
from ...core.camera.view import View
from ...core.camera.viewports import Rect
from ...core.screen import drawing
from ...core.screen.painting import Coverage, blend, paint_lines
from ...core.screen.positions import Coords, Positions, caption
from ...formats.screen_settings import AnnotationSettings
from ..scratch import Scratch
from .lettering import Lettering

_MOST_LABELS = 1000
_PLAIN_SIZE = 720  # pictures with more rows than this get larger text and lines


class Annotator:
    def __init__(self, scratch: Scratch, settings: AnnotationSettings, coords: Coords) -> None:
        self._scratch, self._settings, self._coords = scratch, settings, coords
        self._letterings: dict[float, Lettering] = {}

    def annotate(self, picture: Coverage, positions: Positions) -> np.ndarray:
        """RGBA bytes. The picture may be larger or smaller than the shot, and is drawn on in place."""
        height, width = picture.shape[:2]
        scale = max(1.0, min(width, height) / _PLAIN_SIZE)
        if scale not in self._letterings:
            self._letterings[scale] = Lettering(
                self._scratch, drawing.TEXT_SIZE * scale, drawing.LINE_HEIGHT * scale
            )
        lettering = self._letterings[scale]
        figure = self._figure(positions, Rect(0, 0, width, height), scale, lettering)
        return paint_drawing(picture, figure, lettering, scale)

    def _figure(
        self, positions: Positions, area: Rect, scale: float, lettering: Lettering
    ) -> drawing.Drawing:
        settings, shot, points = self._settings, positions.shot, positions.points
        zoom = np.tile(np.divide(area[2:], shot.size), 2)
        shown = shot.converted(positions.xy, self._coords)
        boxes = positions.visibility.box if positions.visibility else positions.box
        return drawing.draw(
            _zoomed(shot.view, zoom),
            area,
            drawing.Style(scale, lettering.measure, _MOST_LABELS, settings.arrows),
            points,
            boxes * zoom if settings.boxes else np.full_like(boxes, np.nan),
            lambda row: caption(
                points.names[row], shown[row], self._coords, names=settings.names, numbers=settings.numbers
            ),
        )


def paint_drawing(
    picture: Coverage, figure: drawing.Drawing, lettering: Lettering, scale: float
) -> np.ndarray:
    """RGBA bytes. The picture is drawn on in place."""
    paint_lines(picture, figure.segments, np.zeros_like(figure.colours), drawing.OUTLINE_WIDTH * scale)
    paint_lines(picture, figure.segments, figure.colours, drawing.LINE_WIDTH * scale)
    for lines, rect, colour in figure.labels:
        left, top, right, bottom = map(round, rect.corners)
        plate = picture[top:bottom, left:right]
        blend(plate, ..., (0, 0, 0), drawing.PLATE_OPACITY)
        for number, line in enumerate(lines):
            y = round((drawing.PADDING / 2 + number * drawing.LINE_HEIGHT) * scale)
            room = plate[y:, round(drawing.PADDING * scale) :]
            ink = lettering.coverage(line)[: room.shape[0], : room.shape[1]]
            # The root stands in for blending in linear light, without which thin strokes fade.
            blend(room[: ink.shape[0], : ink.shape[1]], ..., (1, 1, 1) if number else colour, np.sqrt(ink))
    return (picture.clip(0, 1) * 255 + 0.5).astype(np.uint8)


def _zoomed(view: View | Panorama, zoom: np.ndarray) -> View | Panorama:
    if isinstance(view, Panorama):
        view = replace(view, lens_rect=Rect(*zoom * view.lens_rect))
    return replace(view, rect=Rect(*zoom * view.rect))
