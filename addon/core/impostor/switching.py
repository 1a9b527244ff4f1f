"""When an impostor can take over from its source: once a texel of a cell is no larger than a pixel."""

from ..camera.lod import distance_for_screen_size
from ..camera.view import View

# Unreal's default camera at 1920 x 1080.
USUAL_VIEW = View.from_unreal(fov=90, viewport=(0, 0, 1920, 1080))


def switch_screen_size(cell_texels: float, view: View = USUAL_VIEW) -> float:
    """As Unreal's LOD system counts it."""
    return cell_texels / min(view.size)


def switch_distance(radius: float, cell_texels: float, view: View = USUAL_VIEW) -> float:
    """From the camera to the impostor's centre, in the radius's unit. Never within two radii."""
    return max(
        float(distance_for_screen_size(view, radius, switch_screen_size(cell_texels, view))), 2 * radius
    )
