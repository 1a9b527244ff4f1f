"""Paint a drawing into the region of a window that is being redrawn."""

import blf
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...core.screen import drawing
from ..typed import untyped

_FONT = 0


def text_width(text: str, scale: float) -> float:
    """In pixels. `scale` is that of the interface."""
    blf.size(_FONT, drawing.TEXT_SIZE * scale)
    return blf.dimensions(_FONT, text)[0]


def paint(figure: drawing.Drawing, height: int, scale: float) -> None:
    """`figure` is in pixels from the top-left of a region that is `height` pixels high."""
    blf.size(_FONT, drawing.TEXT_SIZE * scale)
    gpu.state.blend_set("ALPHA")
    _draw_lines(figure, height, scale)
    _draw_labels(figure.labels, height, scale)
    gpu.state.blend_set("NONE")


def _vertices(points: np.ndarray, height: int) -> np.ndarray:
    """Pixels from the top-left as the region's own positions (N, 3)."""
    x, y = points.reshape(-1, 2).T
    return np.column_stack([x, height - y, np.zeros(len(x))]).astype(np.float32)


def _draw_lines(figure: drawing.Drawing, height: int, scale: float) -> None:
    if not len(figure.segments):
        return
    shader = gpu.shader.from_builtin("POLYLINE_FLAT_COLOR")
    positions = _vertices(figure.segments, height)
    for width, brightness in ((drawing.OUTLINE_WIDTH, 0), (drawing.LINE_WIDTH, 1)):
        colours = np.ones((len(positions), 4), np.float32)
        colours[:, :3] = np.repeat(figure.colours * brightness, 2, axis=0)
        batch = batch_for_shader(shader, "LINES", untyped({"pos": positions, "color": colours}))
        shader.bind()
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        shader.uniform_float("lineWidth", width * scale)
        batch.draw(shader)


def _draw_labels(labels: list[drawing.Label], height: int, scale: float) -> None:
    if not labels:
        return
    corners = np.array([label.rect.corners for label in labels])[
        :, [(0, 1), (2, 1), (2, 3), (0, 1), (2, 3), (0, 3)]
    ]
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    batch = batch_for_shader(shader, "TRIS", untyped({"pos": _vertices(corners, height)}))
    shader.bind()
    shader.uniform_float("color", (0, 0, 0, drawing.PLATE_OPACITY))
    batch.draw(shader)
    for lines, rect, colour in labels:
        for number, line in enumerate(lines):
            baseline = (
                rect.y + (drawing.PADDING / 2 + (number + drawing.BASELINE) * drawing.LINE_HEIGHT) * scale
            )
            red, green, blue = (1, 1, 1) if number else colour
            blf.color(_FONT, red, green, blue, 1)
            blf.position(_FONT, round(rect.x + drawing.PADDING * scale), round(height - baseline), 0)
            blf.draw(_FONT, line)
