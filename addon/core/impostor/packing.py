"""Encode rendered cells, dilate them and pack them into the maps."""

from collections.abc import Sequence

import numpy as np

from ...atlas.maps import (
    AMBIENT_OCCLUSION,
    COVERAGE,
    DEPTH,
    EMISSION,
    HEIGHT,
    LIT,
    MAPS,
    NORMAL,
    REQUIRED_MAPS,
    Alpha,
    Channel,
    channel_of,
)
from ..colour import to_bytes, to_srgb_bytes
from .dilation import distance_alpha, nearest_covered
from .encoding import MIDDLE_HEIGHT, as_half_floats, encode_emission, encode_heights, encode_normals
from .framing import Cell
from .layers import Layers, coverage_in, covered_means

_FAINTEST_COVERAGE = 0.5 / 255
# What a cell that shows nothing holds, besides a normal towards the viewer and zeros.
_EMPTY_CELL = {HEIGHT: 128, AMBIENT_OCCLUSION: 255, channel_of("roughness"): 255}


class Atlas:
    """The maps of one impostor, filled in cell by cell. `to_rec709` converts from scene-linear."""

    def __init__(self, size: int, to_rec709: np.ndarray | None = None) -> None:
        self._size = size
        self._to_rec709 = None if to_rec709 is None else to_rec709.T.astype(np.float32)
        # Four channels each, so that a texel moves as one word.
        self._maps: dict[str, np.ndarray] = {
            name: np.zeros((size, size, 4), np.uint8) for name in REQUIRED_MAPS
        }
        self.height = np.full((size, size), MIDDLE_HEIGHT, np.uint16)
        self._normal_lengths = self._normal_count = 1e-6

    @property
    def flatness(self) -> float:
        """The mean length of the texels' mean normals, which are stored at unit length."""
        return round(min(max(self._normal_lengths / self._normal_count, 0.01), 1.0), 2)

    @property
    def coverage(self) -> np.ndarray:
        return self._channel(COVERAGE)

    @property
    def normals(self) -> np.ndarray:
        return self._maps[NORMAL.name][..., :3]

    def fill(self, name: str, values: Sequence[float]) -> None:
        """Give a linear map of three channels one value, in place of a layer for each cell."""
        self._maps[name].view("u4")[:] = to_bytes(np.array([*values, 0])).view("u4")

    def add(self, cell: Cell, layers: Layers) -> None:
        coverage = coverage_in(layers)
        covered = coverage >= _FAINTEST_COVERAGE
        if not covered.any():
            self.normals[cell.window] = encode_normals(-np.array(cell.view.forward))
            for channel, value in _EMPTY_CELL.items():
                self._channel(channel)[cell.window] = value
            return
        some = np.nan_to_num(layers[NORMAL.name][::4, ::4, :3], posinf=0, neginf=0)
        self._normal_lengths += float(np.linalg.norm(some, axis=-1).sum())
        self._normal_count += float(coverage[::4, ::4].sum())
        source = _dilation(cell, covered)
        for name, values in covered_means(layers, coverage, covered).items():
            if name == HEIGHT.map:
                self.height[cell.window] = encode_heights(values[:, HEIGHT.index]).take(source)
            self._store(name, cell, self._encode(name, values, cell), source)
        self.coverage[cell.window] = 0
        self.coverage[cell.crop] = to_bytes(coverage)

    def add_lit(self, cell: Cell, lit: np.ndarray) -> None:
        """`lit` is a layer whose fourth channel is its own coverage."""
        covered = lit[..., 3] >= _FAINTEST_COVERAGE
        if covered.any():
            values = covered_means({LIT.name: lit}, lit[..., 3], covered)[LIT.name]
            self._store(LIT.name, cell, self._encode(LIT.name, values, cell), _dilation(cell, covered))
            self._channel(channel_of("outline"))[cell.window] = self.coverage[cell.window]

    def darken(self, cell: Cell, occlusion: np.ndarray) -> None:
        """Multiply the cell's occlusion by one value for each covered texel, row by row."""
        channel = self._channel(AMBIENT_OCCLUSION)
        covered = self.coverage[cell.crop] > 0
        darker = to_bytes(channel[cell.crop][covered] / 255 * occlusion)
        channel[cell.window] = darker.take(_dilation(cell, covered))

    def finish(self, cells: Sequence[Cell], alpha: Alpha) -> tuple[dict[str, np.ndarray], float]:
        """The images by map name, and the emission strength. The atlas cannot be used afterwards."""
        if alpha == "distance":
            for cell in cells:
                coverage = self.coverage[cell.window] / np.float32(255)
                self.coverage[cell.window] = to_bytes(distance_alpha(coverage))
        light = self._maps.pop(EMISSION.name, None)
        images = {name: pixels[..., : len(MAPS[name].channels)] for name, pixels in self._maps.items()}
        images[DEPTH.name] = self.height[..., None]
        strength = 0.0
        if light is not None and (emission := encode_emission(light)):
            images[EMISSION.name], strength = emission
        return images, strength

    def _channel(self, channel: Channel) -> np.ndarray:
        return self._maps[channel.map][..., channel.index]

    def _encode(self, name: str, values: np.ndarray, cell: Cell) -> np.ndarray:
        """The texels (n, 4) of that map, from values (n, 4), which are overwritten."""
        if name == NORMAL.name:
            # Opposite normals in one texel can cancel. The nudge then leaves it facing the viewer.
            vectors = values[:, :3] - np.float32(1e-6) * np.array(cell.view.forward, np.float32)
            values[:, :3] = vectors * (0.5 / np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))[:, None] + 0.5
        if not MAPS[name].is_srgb:
            return to_bytes(values)
        if self._to_rec709 is not None:
            values[:, :3] = values[:, :3] @ self._to_rec709
        if name == EMISSION.name:
            values[:, 3] = 0
            return as_half_floats(values)
        return to_srgb_bytes(values)

    def _store(self, name: str, cell: Cell, texels: np.ndarray, source: np.ndarray) -> None:
        if name not in self._maps:
            self._maps[name] = np.zeros((self._size, self._size, 4), texels.dtype)
        word = f"u{4 * texels.itemsize}"
        self._maps[name].view(word)[(*cell.window, 0)] = texels.view(word).take(source)


def _dilation(cell: Cell, covered: np.ndarray) -> np.ndarray:
    """For each texel of the cell, the covered texel whose value it takes."""
    source = nearest_covered(covered)[0]
    for axis, (whole, crop) in enumerate(zip(cell.window, cell.crop, strict=True)):
        source = source.take(np.arange(whole.start, whole.stop) - crop.start, axis=axis, mode="clip")
    return source
