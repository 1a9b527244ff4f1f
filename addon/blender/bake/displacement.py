"""Find where displacement puts a subject's surface. Only Cycles knows that, so Cycles renders it."""

import numpy as np

from ...atlas.layout import AtlasLayout
from ...atlas.maps import REQUIRED_MAPS
from ...core.geometry import box_corners
from ...core.impostor.directions import sphere_directions
from ...core.impostor.framing import Framing
from ...core.impostor.hull import Hull
from ...steps import Steps
from .rendering import Renderer, depth_pictures, with_renderer
from .subject import Subject

_ONE_PICTURE = AtlasLayout("ring", grid=1, size=256)
_DIRECTIONS = 24
_SAMPLES = 4


def include_displacement(subject: Subject) -> Steps[None]:
    """Widen the subject's hull to hold the displaced surface."""
    if not any(material.moves_geometry for material in subject.materials):
        return

    def measure(renderer: Renderer) -> Steps[None]:
        center, reach = subject.hull.center, subject.hull.radius
        while True:
            reach *= 2
            room = Framing(
                Hull(center + box_corners(-reach, reach), np.zeros(3), center, reach), _ONE_PICTURE
            )
            views = room.views_from(sphere_directions(_DIRECTIONS))
            pictures = yield from depth_pictures("Measuring displacement", renderer, views)
            points = np.concatenate([picture.surface_points() for picture in pictures])
            if not len(points):
                return
            if np.linalg.norm(points - center, axis=1).max() < 0.9 * reach:
                seen, margin = Hull.around(points), 2 * room.texel
                subject.hull = Hull(seen.points, seen.slack + margin, seen.center, seen.radius + margin)
                return

    yield from with_renderer(subject, [], REQUIRED_MAPS, _SAMPLES, "cycles", measure)
