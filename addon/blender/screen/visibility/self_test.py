"""Draw the known scene's depths through both kinds of camera, and compare them with what numpy traces."""

from contextlib import closing

import numpy as np

from ....core.camera.view import View
from ....core.camera.viewports import Rect
from ...gpu.known_scene import known_cards, pixel_corners, trace
from ...gpu.self_tests import SelfTest, differs
from ...scratch import Scratch
from .occluders import Occluder, Opacity
from .raster import RasterDepths

_SIZE = (96, 80)
_AREA = Rect(5, 3, 88, 70)  # a part, as visibility reads it
_ABOVE = np.array([[1, 0, 0, 0.1], [0, 1, 0, 0], [0, 0, 1, 4], [0, 0, 0, 1]], float)
_TOLERANCE = 0.005
_NOTHING = 100.0  # stands for an infinite depth


def _wrong_share() -> float:
    views = [View.from_blender(_ABOVE, _SIZE), View.from_blender(_ABOVE, _SIZE, ortho_scale=2.8)]
    left, top, right, bottom = map(int, _AREA.corners)
    shares = []
    with Scratch() as scratch, closing(RasterDepths()) as raster:
        cards = known_cards(scratch)[:-1]  # the veil is too thin to hide anything
        # Each card is one silhouette.
        numbers = np.arange(len(cards))
        occluders = [
            Occluder(
                card.mesh(),
                [Opacity(card.material, card.material)],
                np.full(len(card.places), number),
                np.array(card.places),
            )
            for number, card in enumerate(cards)
        ]
        for view in views:
            raster.load(occluders, view, numbers, numbers)
            centres = pixel_corners(view)[top:bottom, left:right] + 0.5
            for group, shown in ((None, cards), (numbers[1:], cards[1:])):
                known = trace(shown, view, centres).depth
                shares.append(_share_unlike(raster.depths(group, _AREA), known))
            # In a window each, which for all but the first is elsewhere on the canvas.
            for page in raster.each_alone(np.tile((left, top, right, bottom), (len(cards), 1)), numbers):
                for number, drawn in page:
                    shares.append(_share_unlike(drawn, trace([cards[number]], view, centres).depth))
    return max(shares)


def _share_unlike(drawn: np.ndarray, known: np.ndarray) -> float:
    drawn, known = np.minimum([drawn, known], _NOTHING)[..., None]
    return float(differs(drawn, known, _TOLERANCE).mean())


DEPTHS = SelfTest("Visibility", _wrong_share, 0.01)
