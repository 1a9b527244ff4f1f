"""Anti-aliased lines and outlines on numpy images, for machines with no graphics."""

from types import EllipsisType

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..geometry import Floats, Indices

Coverage = NDArray[np.float32]

_STEPS_PER_PASS = 1 << 17
_SUBSAMPLES = 4


def blend(
    image: Coverage, where: EllipsisType | tuple[Indices, ...], colour: ArrayLike, coverage: ArrayLike
) -> None:
    """Lay a colour over `image[where]`, which is RGBA with straight alpha."""
    under = image[where]
    over = np.asarray(coverage, np.float32)[..., None]
    showing = under[..., 3:] * (1 - over)
    alpha = over + showing
    rgb = (np.asarray(colour, np.float32) * over + under[..., :3] * showing) / np.maximum(alpha, 1e-6)
    image[where] = np.concatenate([rgb, alpha], axis=-1)


def paint_lines(image: Coverage, segments: Floats, colours: Floats, width: float) -> None:
    """Draw segments (S, 2, 2), given in pixels, with round ends, in colours (S, 3)."""
    rows, columns = image.shape[:2]
    strongest = np.zeros(rows * columns, np.float32)
    source = np.zeros(rows * columns, np.int32)
    reach = width / 2 + 0.5
    # Walk along each segment's longer axis, and look at a few pixels across it at every step.
    steep = np.abs(segments[:, 1] - segments[:, 0]).argmax(axis=1) == 1
    turned = np.where(steep[:, None, None], segments[..., ::-1], segments)
    length = np.where(steep, rows, columns)
    first = np.clip(turned[..., 0].min(axis=1) - reach, 0, length).astype(np.intp)
    counts = np.clip(turned[..., 0].max(axis=1) + reach + 1, 0, length).astype(np.intp) - first
    band = int(np.ceil(reach * np.sqrt(2)))
    ends = np.cumsum(counts)
    for done in range(0, int(counts.sum()), _STEPS_PER_PASS):
        steps = np.arange(done, min(done + _STEPS_PER_PASS, ends[-1]))
        line = np.searchsorted(ends, steps, side="right")
        along = (first[line] + steps - (ends - counts)[line])[:, None]
        a, b = turned[line, 0, :1], turned[line, 0, 1:]
        da, db = turned[line, 1, :1] - a, turned[line, 1, 1:] - b
        u = along + 0.5 - a
        middle = b + db * np.clip(u / np.where(da == 0, 1, da), 0, 1)
        across = np.floor(middle).astype(np.intp) + np.arange(-band, band + 1)
        v = across + 0.5 - b
        t = np.clip((u * da + v * db) / np.maximum(da * da + db * db, 1e-12), 0, 1)
        coverage = np.minimum(reach - np.hypot(u - t * da, v - t * db), 1).astype(np.float32)
        x, y = np.where(steep[line, None], across, along), np.where(steep[line, None], along, across)
        step, side = np.nonzero((coverage > 0) & (x >= 0) & (x < columns) & (y >= 0) & (y < rows))
        pixel, coverage = y[step, side] * columns + x[step, side], coverage[step, side]
        order = np.argsort((coverage * 255).astype(np.uint8), kind="stable")  # the strongest is written last
        order = order[coverage[order] >= strongest[pixel[order]]]
        strongest[pixel[order]], source[pixel[order]] = coverage[order], line[step[order]]
    touched = np.flatnonzero(strongest)
    blend(image, np.divmod(touched, columns), colours[source[touched]], strongest[touched])


def fill_outline(edges: Floats, width: int, height: int) -> Coverage:
    """Coverage (height, width) inside closed contours of edges (E, 2, 2), by the non-zero rule."""
    (x0, y0), (x1, y1) = (edges * _SUBSAMPLES).transpose(1, 2, 0)
    lines = np.arange(height * _SUBSAMPLES)[:, None] + 0.5
    line, edge = np.nonzero((y0 <= lines) != (y1 <= lines))
    x = x0[edge] + (line + 0.5 - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]
    winding = np.zeros((height * _SUBSAMPLES, width * _SUBSAMPLES + 1))
    np.add.at(
        winding, (line, np.clip(np.rint(x).astype(np.intp), 0, width * _SUBSAMPLES)), np.sign(y1 - y0)[edge]
    )
    inside = np.cumsum(winding, axis=1)[:, :-1] != 0
    return inside.reshape(height, _SUBSAMPLES, width, _SUBSAMPLES).mean(axis=(1, 3), dtype=np.float32)
