"""Pack sprites into a sheet, and lay them out for a preview."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .cells import FLAT_NORMAL, Sprite

PADDING = 1  # around each sprite, so two between neighbours
_BLOCK = 4  # GPU compression wants sides that are multiples of this
_PREVIEW_COLUMNS, _PREVIEW_GREY = 8, 112
_THUMBNAIL = 256  # pixels across, at most


class Packed(NamedTuple):
    colours: np.ndarray
    normals: np.ndarray | None
    places: list[tuple[int, int]]  # of each sprite's top-left


def shelve(sizes: np.ndarray) -> tuple[np.ndarray, tuple[int, int]]:
    """The places (n, 2) of rectangles (n, 2) in rows, the tallest first, and the size of the whole."""
    padded = sizes + 2 * PADDING
    width = _whole_blocks(max(math.sqrt(1.08 * padded.prod(1).sum()), padded[:, 0].max()))
    places, x, top, bottom = np.zeros_like(sizes), 0, 0, 0
    for index in np.argsort(-padded[:, 1], kind="stable"):
        if x + padded[index, 0] > width:
            x, top = 0, bottom
        places[index] = x + PADDING, top + PADDING
        x, bottom = x + padded[index, 0], max(bottom, top + padded[index, 1])
    return places, (_whole_blocks((places + sizes)[:, 0].max() + PADDING), _whole_blocks(bottom))


def pack(sprites: Sequence[Sprite], *, with_normals: bool) -> Packed:
    """Sprites that look the same share a place."""
    numbers: dict[object, int] = {}
    keys = ((s.size, s.colours.tobytes(), s.normals is not None and s.normals.tobytes()) for s in sprites)
    firsts = [numbers.setdefault(key, number) for number, key in enumerate(keys)]
    places, (width, height) = shelve(np.array([sprites[number].size for number in numbers.values()]))
    place_of = {number: (x, y) for number, (x, y) in zip(numbers.values(), places.tolist(), strict=True)}
    colours = np.zeros((height, width, 4), np.uint8)
    normals = np.full((height, width, 3), FLAT_NORMAL, np.uint8) if with_normals else None
    for number, (x, y) in place_of.items():
        sprite = sprites[number]
        _paste_padded(colours[..., :3], sprite.colours[..., :3], x, y)
        colours[y : y + sprite.size[1], x : x + sprite.size[0], 3] = sprite.colours[..., 3]
        if normals is not None and sprite.normals is not None:
            _paste_padded(normals, sprite.normals, x, y)
    return Packed(colours, normals, [place_of[first] for first in firsts])


def preview(sprites: Sequence[Sprite], size: tuple[int, int], anchors: np.ndarray) -> np.ndarray:
    """The views of one pose side by side, on grey."""
    columns = min(len(sprites), _PREVIEW_COLUMNS)
    picture = np.full((-(-len(sprites) // columns) * size[1], columns * size[0], 3), _PREVIEW_GREY, np.uint8)
    for index, sprite in enumerate(sprites):
        x, y = anchors[index] + sprite.corner + np.multiply(divmod(index, columns)[::-1], size)
        alpha = sprite.colours[..., 3:] / np.float32(255)
        mixed = sprite.colours[..., :3] * alpha + _PREVIEW_GREY * (1 - alpha) + 0.5
        picture[y : y + sprite.size[1], x : x + sprite.size[0]] = mixed
    return picture


def thumbnail(poses: Sequence[Sequence[Sprite]], *, is_hard: bool) -> np.ndarray:
    """The first pose that shows, from about half-way between the front and the side."""
    sprites = [views[(len(views) + 4) // 8] for views in poses]
    colours = next((each for each in sprites if each.colours[..., 3].any()), sprites[0]).colours
    side = max(colours.shape[:2])
    step, times = -(-side // _THUMBNAIL), max(_THUMBNAIL // side, 1) if is_hard else 1
    return colours[::step, ::step].repeat(times, 0).repeat(times, 1)  # a browser would blur hard edges


def _paste_padded(sheet: np.ndarray, pixels: np.ndarray, x: int, y: int) -> None:
    padded = np.pad(pixels, ((PADDING, PADDING), (PADDING, PADDING), (0, 0)), "edge")
    sheet[y - PADDING :, x - PADDING :][: len(padded), : padded.shape[1]] = padded


def _whole_blocks(length: float) -> int:
    return math.ceil(length / _BLOCK) * _BLOCK
