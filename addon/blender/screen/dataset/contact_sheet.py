"""A few of a data set's images side by side, with the labels as its files have them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ....core.camera.viewports import Rect
from ....core.screen import drawing
from ....core.screen.captions import LabelSpace
from ....core.screen.labels.keypoints import HIDDEN, VISIBLE, Skeleton
from ....core.screen.painting import Coverage
from ....formats.screen.dataset import rle
from ...scratch import Scratch
from ..annotation import paint_drawing
from ..lettering import Lettering

MOST_TILES = 9
_TILE, _GAP = 512, 6  # pixels
_BACKGROUND, _TINT = 0.15, 0.4
_MOST_NAMES, _MOST_BOXES = 12, 100  # the largest get them
# A diamond for a keypoint that shows, and a cross for one that is hidden.
_MARKS = {
    VISIBLE: np.array([[(-2, 0), (0, 2)], [(0, 2), (2, 0)], [(2, 0), (0, -2)], [(0, -2), (-2, 0)]]),
    HIDDEN: np.array([[(-3, -3), (3, 3)], [(-3, 3), (3, -3)]]),
}
_MARK_COLOURS = {VISIBLE: (1.0, 1.0, 1.0), HIDDEN: (1.0, 0.3, 0.3)}

Annotation = dict[str, Any]


class ContactSheet:
    def __init__(self, scratch: Scratch, classes: Sequence[str], skeleton: Skeleton) -> None:
        self._classes, self._links = classes, np.array(skeleton.links, np.intp).reshape(-1, 2)
        self._lettering = Lettering(scratch, drawing.TEXT_SIZE, drawing.LINE_HEIGHT)
        self._tiles: list[np.ndarray] = []
        self._colours: dict[str, np.ndarray] = {}  # by name, so the same in every image

    def add(self, entry: dict[str, Any], annotations: list[Annotation], image: Coverage | None) -> None:
        """`entry` is COCO's for the image."""
        zoom = _TILE / max(entry["width"], entry["height"])
        width, height = (max(round(entry[side] * zoom), 1) for side in ("width", "height"))
        tile = np.full((height, width, 4), (*[2 * _BACKGROUND] * 3, 1), np.float32)
        if image is not None:
            fine = image[_samples(2 * height, len(image))][:, _samples(2 * width, image.shape[1])]
            shown = fine[..., :3] * fine[..., 3:] + 2 * _BACKGROUND * (1 - fine[..., 3:])
            tile[..., :3] = sum(shown[y::2, x::2] for y in (0, 1) for x in (0, 1)) / 4
        annotations = sorted(annotations, key=lambda each: -each["area"])
        for each in annotations:
            self._colours.setdefault(each["name"], drawing.PALETTE[len(self._colours) % len(drawing.PALETTE)])
        if annotations:
            _tint(tile, entry, annotations, np.array([self._colours[each["name"]] for each in annotations]))
        figure = self._drawing(Rect(0, 0, width, height), zoom, entry["file_name"], annotations)
        self._tiles.append(paint_drawing(tile, figure, self._lettering, 1.0)[..., :3])

    def pixels(self) -> np.ndarray:
        columns = math.ceil(math.sqrt(len(self._tiles)))
        down, across = np.max([tile.shape[:2] for tile in self._tiles], axis=0) + _GAP
        size = math.ceil(len(self._tiles) / columns) * down + _GAP, columns * across + _GAP, 3
        sheet = np.full(size, round(255 * _BACKGROUND), np.uint8)
        for number, tile in enumerate(self._tiles):
            top, left = number // columns * down + _GAP, number % columns * across + _GAP
            sheet[top : top + len(tile), left : left + tile.shape[1]] = tile
        return sheet

    def _drawing(self, area: Rect, zoom: float, title: str, annotations: list[Annotation]) -> drawing.Drawing:
        space, labels = LabelSpace(area), []
        parts: list[tuple[np.ndarray, Any]] = [(np.empty((0, 2, 2)), np.ones(3))]

        def write(text: str, spot: tuple[float, float], colour: np.ndarray) -> None:
            width, height = (
                self._lettering.measure(text) + 2 * drawing.PADDING,
                drawing.LINE_HEIGHT + drawing.PADDING,
            )
            if rect := space.place(spot, width, height, 0):
                labels.append(drawing.Label([text], rect, colour))

        write(title.removeprefix("images/"), (0, area.height), np.ones(3))
        for rank, each in enumerate(annotations[:_MOST_BOXES]):
            box, colour = Rect(*(zoom * value for value in each["bbox"])), self._colours[each["name"]]
            keypoints = np.reshape(each.get("keypoints", ()), (-1, 3))
            xy, states = keypoints[:, :2] * zoom, keypoints[:, 2]
            parts += [
                (drawing.outline(box), colour),
                (xy[self._links[states[self._links].all(axis=1)]], colour),
            ]
            for state, mark in _MARKS.items():
                parts.append(
                    ((xy[states == state, None, None] + mark).reshape(-1, 2, 2), _MARK_COLOURS[state])
                )
            if rank < _MOST_NAMES:
                write(f"{self._classes[each['category_id'] - 1][:30]} {each['visible']:.0%}", box[:2], colour)
        colours = [np.broadcast_to(colour, (len(lines), 3)) for lines, colour in parts]
        return drawing.Drawing(np.vstack([lines for lines, _ in parts]), np.vstack(colours), labels)


def _tint(tile: Coverage, entry: dict[str, Any], annotations: list[Annotation], colours: np.ndarray) -> None:
    owners, starts, ends = rle.decode([each["segmentation"]["counts"] for each in annotations])
    order = np.argsort(starts)
    pixels = _samples(tile.shape[1], entry["width"])[:, None] * entry["height"] + _samples(
        len(tile), entry["height"]
    )
    run = order[np.searchsorted(starts[order], pixels, side="right") - 1]
    inside = ((starts[run] <= pixels) & (pixels < ends[run])).T[..., None]
    tile[..., :3] += (colours[owners[run.T]] - tile[..., :3]) * (inside * np.float32(_TINT))


def _samples(count: int, pixels: int) -> np.ndarray:
    return ((np.arange(count) + 0.5) * pixels / count).astype(np.intp)
