"""Draw an impostor of a ball at each quality level. Its atlas and its pictures both follow from a formula."""

import numpy as np

from ...atlas.maps import ALBEDO, NORMAL
from ...atlas.quality import CHEAPEST_QUALITY, QUALITIES
from ...core.camera.view import View
from ...core.colour import to_bytes, to_srgb_bytes
from ...core.impostor.directions import cell_directions
from ...core.impostor.encoding import encode_normals
from ...core.impostor.inspection import between_cells, square_views
from ...formats.impostor.sidecar import Sidecar
from ..gpu.known_scene import pixel_corners
from ..gpu.self_tests import SelfTest, differs
from .shader_pictures import ShaderRenderer

_GRID, _CELL, _PIXELS = 12, 32, 23  # so that two mip levels are blended
_BALL, _BALL_RADIUS = np.array([0.2, -0.1, 0.15]), 0.6
_TOLERANCE = 0.1
_RIM = 0.3  # of the ball's radius: how near its outline an impostor is only an approximation


def _wrong_share() -> float:
    origin = np.zeros(3)
    sidecar = Sidecar("hemi", _GRID, _GRID * _CELL, [0, 0, 0], [0, 0, 0], 1.0, {}, alpha_cutoffs=[0.5, 0.5])
    layout, directions = sidecar.atlas_layout, cell_directions(sidecar.atlas_layout)
    images = {name: np.zeros((layout.size, layout.size, 4), np.uint8) for name in (ALBEDO.name, NORMAL.name)}
    for cell, view in enumerate(square_views(origin, 1.0, _CELL, directions)):
        albedo, normal, _ = _ball(view)
        window = layout.window(cell)
        images[ALBEDO.name][window] = np.dstack([to_srgb_bytes(albedo[..., :3]), to_bytes(albedo[..., 3])])
        images[NORMAL.name][window] = np.dstack([encode_normals(normal[..., :3]), to_bytes(normal[..., 3])])
    renderer, shares = ShaderRenderer(sidecar, images, origin), []
    for quality in QUALITIES:
        seen_from = directions[[27, 100]] if quality == CHEAPEST_QUALITY else between_cells(layout, 3)
        views = square_views(origin, 1.0, _PIXELS, seen_from)
        for view, layers in zip(views, renderer.render(views, quality), strict=True):
            albedo, normal, is_rim = _ball(view)
            drawn = np.dstack([layers[ALBEDO.name], layers[NORMAL.name]])
            wrong = differs(drawn, np.dstack([albedo, normal]) * albedo[..., 3:], _TOLERANCE)
            shares.append(float(wrong[~is_rim].mean()))
    return max(shares)


def _ball(view: View) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Colour and coverage, normal and height, and the rim. Beyond the outline the values carry on."""
    towards = -np.array(view.forward)
    offsets = (view.unproject(pixel_corners(view) + 0.5, 0.0) - _BALL) / _BALL_RADIUS
    across = offsets - (offsets @ towards)[..., None] * towards
    reach = np.linalg.norm(across, axis=-1, keepdims=True)
    normals = across / np.maximum(reach, 1) + np.sqrt(np.maximum(1 - reach**2, 0)) * towards
    heights = (_BALL + _BALL_RADIUS * normals) @ towards / 2 + 0.5
    albedo = np.dstack([0.5 + 0.4 * normals[..., ::-1], reach < 1])
    return albedo, np.dstack([normals, heights]), np.abs(reach[..., 0] - 1) < _RIM


IMPOSTOR_SHADER = SelfTest("Impostor shader", _wrong_share, 0.01)
