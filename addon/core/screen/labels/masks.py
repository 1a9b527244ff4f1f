"""Masks from depth pictures: a pixel belongs to the silhouette that is nearest at its centre."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from ...camera.viewports import Rect
from ...geometry import Floats, Indices
from ..visibility import SAME_DEPTH, DepthPictures
from ..windows import pixel_windows
from .runs import Runs

_LEEWAY = np.float32(1 + SAME_DEPTH)


@dataclass(frozen=True, eq=False)
class Masks:
    runs: Runs
    whole_areas: Indices
    """(N,) the pixels that each silhouette would cover if nothing hid it."""
    whole_boxes: Indices
    """(N, 4) around those."""
    depths: np.ndarray
    """The picture's (height, width), with inf where nothing is."""
    owners: np.ndarray
    """The picture's (height, width): the silhouette at that depth plus one, or else 0."""


def measure_masks(
    picture: Rect, boxes: Floats, glassy: Indices, pictures: DepthPictures
) -> Generator[None, None, Masks]:
    """Yields between pictures. `glassy` silhouettes show without hiding, so masks may overlap."""
    windows, drawn = pixel_windows(boxes, picture)
    solid, glassy = np.setdiff1d(drawn, glassy), np.intersect1d(drawn, glassy)
    local = (windows - np.tile(np.array(picture[:2], np.intp), 2)).tolist()
    places = [(slice(top, bottom), slice(left, right)) for left, top, right, bottom in local]
    depths = pictures.others()
    depths *= _LEEWAY  # it may have the silhouettes too
    owners = np.zeros(depths.shape, np.min_scalar_type(len(boxes)))
    wholes = [(0, 0, 0, 0, 0)] * len(boxes)

    def take_in(number: int, alone: np.ndarray, owner: int) -> None:
        so_far = depths[places[number]]
        owners[places[number]][alone < so_far] = owner
        np.minimum(so_far, alone, out=so_far)

    for page in pictures.each_alone(windows, solid):
        for number, alone in page:
            take_in(number, alone, number + 1)
            wholes[number] = _box_and_area(alone)
        yield
    for page in pictures.each_alone(windows, glassy, hiding=True):
        for number, alone in page:
            take_in(number, alone, 0)
        yield
    runs = [Runs.of(owners, picture[:2])]
    for page in pictures.each_alone(windows, glassy):
        for number, alone in page:
            nearest = depths[places[number]]
            shown = alone < nearest * _LEEWAY
            runs.append(Runs.of(shown * (number + 1), windows[number, :2].tolist()))
            owners[places[number]][shown & (alone * _LEEWAY**2 >= nearest)] = number + 1
            wholes[number] = _box_and_area(alone)
        yield
    found = np.array(wholes, np.intp).reshape(-1, 5)
    return Masks(Runs.joined(runs), found[:, 4], found[:, :4] + np.tile(windows[:, :2], 2), depths, owners)


def _box_and_area(depths: np.ndarray) -> tuple[int, int, int, int, int]:
    """Searches bytes, which for thousands of small windows is far quicker than calls to numpy."""
    present, width = np.isfinite(depths), depths.shape[1]
    pixels, columns = present.tobytes(), np.logical_or.reduce(present).tobytes()
    top, bottom = pixels.find(1) // width, pixels.rfind(1) // width + 1
    return columns.find(1), top, columns.rfind(1) + 1, bottom, int(np.count_nonzero(present))
