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
    areas, whole_boxes = np.zeros(len(boxes), np.intp), np.zeros_like(windows)

    def take_in(number: int, alone: np.ndarray, owner: int) -> None:
        so_far = depths[places[number]]
        nearer = alone < so_far
        np.copyto(so_far, alone, where=nearer)
        np.copyto(owners[places[number]], owner, where=nearer, casting="unsafe")

    def note_whole(number: int, alone: np.ndarray) -> None:
        present = alone < np.inf
        areas[number] = np.count_nonzero(present)
        columns, rows = present.any(axis=0).tobytes(), present.any(axis=1).tobytes()
        whole_boxes[number] = columns.find(1), rows.find(1), columns.rfind(1) + 1, rows.rfind(1) + 1

    for page in pictures.each_alone(windows, solid):
        for number, alone in page:
            take_in(number, alone, number + 1)
            note_whole(number, alone)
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
            note_whole(number, alone)
        yield
    return Masks(Runs.joined(runs), areas, whole_boxes + np.tile(windows[:, :2], 2), depths, owners)
