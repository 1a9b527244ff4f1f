"""Lay views out side by side, so that one clear and one read-back serve many."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ....core.camera.view import View
from ....core.camera.viewports import Rect
from ....core.impostor.framing import pixel_matrix
from ....core.impostor.lattice import Lattice
from .shaders import PATCHES_PER_GROUP

_SMALLEST_PAGE, _LARGEST_PAGE = 2048, 4096
_MOST_PATCHES = 8 * PATCHES_PER_GROUP


class Patch(NamedTuple):
    """A view, or a piece of one that is too large for a page."""

    view_index: int
    texels: Rect  # which of the view's
    matrix: np.ndarray  # (3, 4) from the subject's space to the patch's own pixels, and height
    origin: np.ndarray  # the pixel of its first texel
    size: np.ndarray  # in pixels
    corner: tuple[int, int] = (0, 0)  # in the page


def paginate(views: Sequence[View], lattice: Lattice, *, whole_groups: bool) -> tuple[list[list[Patch]], int]:
    """The pages in the views' order, and their side in pixels. Whole groups keep the scanline shader busy."""
    longest = _LARGEST_PAGE // int(np.abs(lattice.shear).sum(1).max()) - 1
    patches = [patch for index, view in enumerate(views) for patch in _patches(index, view, lattice, longest)]
    width, height = np.max([patch.size for patch in patches], axis=0).tolist()
    typical = np.sqrt(np.mean([patch.size.prod() for patch in patches]))
    side = max(int(np.clip(typical * 5, _SMALLEST_PAGE, _LARGEST_PAGE)), width, height)
    side = min(side, max(width, height) * math.ceil(math.sqrt(min(len(patches), _MOST_PATCHES))))
    pages = []
    while patches:
        # The subject runs over the edges of a piece, and scanlines are not clipped: it gets a page to itself.
        page = _fill(patches[: 1 if _is_piece(patches[0], views) else _MOST_PATCHES], views, side)
        if whole_groups and PATCHES_PER_GROUP < len(page) < len(patches):
            page = page[: 1 << len(page).bit_length() - 1]
        pages.append(page)
        patches = patches[len(page) :]
    # llvmpipe would compile every shader again for a page whose side is a power of two.
    return pages, side | 1


def _is_piece(patch: Patch, views: Sequence[View]) -> bool:
    return patch.texels[2:] != views[patch.view_index].size


def _patches(index: int, view: View, lattice: Lattice, longest: int) -> list[Patch]:
    patches = []
    columns, rows = (np.linspace(0, n, -(-n // longest) + 1).astype(int).tolist() for n in view.size)
    for top, bottom in pairwise(rows):
        for left, right in pairwise(columns):
            origin, size = lattice.placement((right - left, bottom - top))
            to_texels = pixel_matrix(view)
            to_texels[:2, 3] -= (left, top)
            texels = Rect(left, top, right - left, bottom - top)
            patches.append(Patch(index, texels, lattice.to_pixels(to_texels, origin), origin, size))
    return patches


def _fill(patches: list[Patch], views: Sequence[View], side: int) -> list[Patch]:
    """As many as fit, on shelves."""
    page: list[Patch] = []
    x = y = next_y = 0
    for patch in patches:
        width, height = patch.size.tolist()
        if x + width > side:
            x, y = 0, next_y
        if y + height > side or (page and _is_piece(patch, views)):
            break
        page.append(patch._replace(corner=(x, y)))
        x, next_y = x + width, max(next_y, y + height)
    return page
