"""From the square cells of a plain atlas to the slots of a packed one, and back."""

from collections.abc import Iterator

import numpy as np

from ...atlas.layout import AtlasLayout
from ...atlas.maps import COVERAGE
from ...atlas.packed import COVERAGE_GAIN, PackedLayout
from .cropping import extents
from .directions import cell_directions


def to_slots(plain: np.ndarray, name: str, layout: AtlasLayout, packed: PackedLayout) -> np.ndarray:
    """A map (size, size, channels) as (cells, channels, height, width)."""
    width, height = packed.slot_in(name)
    slots = np.empty((layout.cell_count, plain.shape[2], height, width), plain.dtype)
    for cell, (middle, half) in enumerate(_crops(layout, packed)):
        rows, columns = (middle[axis] + half[axis] * _centres(n) for axis, n in ((1, height), (0, width)))
        slots[cell] = _resampled(plain[layout.window(cell)], rows, columns).transpose(2, 0, 1) + 0.5
    return slots


def laid_out(slots: np.ndarray, name: str, packed: PackedLayout) -> np.ndarray:
    """Slots (cells, channels, height, width) as a map. The rest repeats their rims, for mip levels."""
    width, height = packed.sizes[name]
    image = np.zeros((height, width, slots.shape[1]), slots.dtype)
    rows = -(-len(slots) // packed.columns)
    for cell in range(rows * packed.columns):
        slot = slots[cell] if cell < len(slots) else slots[-1][:, :1, :1]
        image[packed.window(cell, name)] = slot.transpose(1, 2, 0)
    bottom, right = (span.stop for span in packed.window(rows * packed.columns - 1, name))
    image[:, right:] = image[:, right - 1 : right]
    image[bottom:] = image[bottom - 1]
    top, left = (span.start for span in packed.window(0, name))
    image[:, :left] = image[:, left : left + 1]
    image[:top] = image[top]
    return image


def slots_of(image: np.ndarray, name: str, cells: int, packed: PackedLayout) -> np.ndarray:
    return np.stack([image[packed.window(cell, name)].transpose(2, 0, 1) for cell in range(cells)])


def unpacked(image: np.ndarray, name: str, layout: AtlasLayout, packed: PackedLayout) -> np.ndarray:
    """A packed map of uint8 as a plain one, for what cannot read the packed layout. It is a little softer."""
    plain = np.zeros((layout.size, layout.size, image.shape[2]), np.uint8)
    for cell, (middle, half) in enumerate(_crops(layout, packed)):
        columns, rows = (_centres(round(layout.cell_texels)) - middle[:, None]) / half[:, None]
        values = _resampled(image[packed.window(cell, name)], rows, columns)
        if name == COVERAGE.map:
            coverage = (values[..., COVERAGE.index] - 127.5) * COVERAGE_GAIN + 127.5
            values[..., COVERAGE.index] = coverage * np.outer(np.abs(rows) <= 1, np.abs(columns) <= 1)
        plain[layout.window(cell)] = np.clip(values + 0.5, 0, 255)
    return plain


def _crops(layout: AtlasLayout, packed: PackedLayout) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    return zip(*extents(packed.crop, cell_directions(layout)), strict=True)


def _centres(count: int) -> np.ndarray:
    """Of that many texels, from -1 to 1."""
    return (2 * np.arange(count) + 1) / count - 1


def _resampled(image: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Bilinear, at places from -1 to 1 across an image (height, width, channels)."""
    for axis, places in enumerate((rows, columns)):
        last = image.shape[axis] - 1
        at = np.clip((places + 1) / 2 * (last + 1) - 0.5, 0, last)
        low = np.minimum(at.astype(np.intp), last - 1)
        share = (at - low).astype(np.float32).reshape(-1, *[1] * (2 - axis))
        image = image.take(low, axis) * (1 - share) + image.take(low + 1, axis) * share
    return image
