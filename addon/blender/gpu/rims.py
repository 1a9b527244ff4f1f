"""The rim of one texel around each image in the pool, which does its wrapping."""

from itertools import product
from typing import Literal

import numpy as np

from ...core.colour import to_bytes
from .lookups import Extension, Lookup
from .texels import Shape, mip_levels, spot_samples

_PADDING: dict[Extension, Literal["wrap", "edge", "constant"]] = {
    "REPEAT": "wrap",
    "EXTEND": "edge",
    "MIRROR": "edge",
    "CLIP": "constant",
}
# Along an axis: a part of a level with its rim, and the part of the whole image that it shows.
_FIRST, _MIDDLE, _LAST = (np.s_[:1], np.s_[:1]), (np.s_[1:-1], np.s_[:]), (np.s_[-1:], np.s_[-1:])
_SIDES = [side for side in product((_FIRST, _MIDDLE, _LAST), repeat=2) if side != (_MIDDLE, _MIDDLE)]


def with_rim(lookup: Lookup, level: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """As bytes. `level` is `pixels` at any size."""
    if lookup.channel is not None and lookup.alpha == "ignored":
        return _padded(lookup, np.full(level.shape, 255, np.uint8))
    texels = _padded(lookup, level if level.dtype == np.uint8 else to_bytes(level))
    # What extends is the outermost texels alone, which a small level has mixed with those further in.
    if lookup.extension == "EXTEND" and lookup.mask is None and level.shape != pixels.shape:
        for (rows, whole_rows), (columns, whole_columns) in _SIDES:
            side = texels[rows, columns]
            side[:] = to_bytes(_resized(lookup, pixels[whole_rows, whole_columns], side.shape[:2]))
    return texels


def _padded(lookup: Lookup, texels: np.ndarray) -> np.ndarray:
    return np.pad(texels, ((1, 1), (1, 1), (0, 0)), _PADDING[lookup.extension])


def _resized(lookup: Lookup, pixels: np.ndarray, shape: Shape) -> np.ndarray:
    if lookup.exact:
        return spot_samples(lookup, pixels, shape)
    return mip_levels(lookup, pixels, [shape], pixels.shape[:2], None)[0]
