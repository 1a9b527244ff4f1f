"""Encode rendered frames, dilate them and pack them into the maps."""

from collections.abc import Mapping

import numpy as np

from ..colour import to_bytes, to_srgb_bytes
from .dilation import distance_alpha, nearest_covered
from .framing import Tile

# What a renderer makes of one view: float32 (height, width, 4) by name, top row first. Each value is the
# mean over all samples of a texel, empty ones counting as zero. Colours are scene-linear.
#   albedo: colour, coverage      normal: vector, 1 - depth / far      orm: occlusion, roughness, metallic
#   emission, translucency, lit: colour. For lit, the fourth value is its own coverage.
Layers = Mapping[str, np.ndarray]

_FAINTEST_COVERAGE = 0.5 / 255
_FAINTEST_EMISSION = 1e-4
_BRIGHTEST_EMISSION = 65504.0
# A smaller mip has frames too coarse to show a shape, and mixes neighbouring frames.
_SMALLEST_MIP_FRAME = 8


class Atlas:
    """The maps of one impostor, filled in frame by frame. `to_rec709` converts from scene-linear."""

    def __init__(self, size: int, to_rec709: np.ndarray | None = None) -> None:
        self._size = size
        self._to_rec709 = None if to_rec709 is None else to_rec709.T.astype(np.float32)
        # Four channels each, so that a texel moves as one word.
        self._maps = {name: np.zeros((size, size, 4), np.uint8) for name in ("albedo", "normal", "orm")}
        self.height = np.full((size, size), 0x8000, np.uint16)

    @property
    def coverage(self) -> np.ndarray:
        return self._maps["albedo"][..., 3]

    @property
    def normals(self) -> np.ndarray:
        return self._maps["normal"][..., :3]

    def add(self, tile: Tile, layers: Layers) -> None:
        coverage = layers["albedo"][..., 3]
        covered = coverage >= _FAINTEST_COVERAGE
        if not covered.any():
            self._maps["normal"][tile.cell] = to_bytes(0.5 - np.append(tile.view.forward, 0) / 2)
            self._maps["orm"][tile.cell] = (255, 255, 0, 0)
            return
        source = _dilation(tile, covered)
        for name, values in _covered_means(layers, coverage, covered).items():
            if name == "normal":
                height = np.clip(values[:, 3] * 0xFFFF + 0.5, 0, 0xFFFF).astype(np.uint16)
                self.height[tile.cell] = height.take(source)
            self._store(name, tile, self._encode(name, values, tile), source)
        self.coverage[tile.cell] = 0
        self.coverage[tile.crop] = to_bytes(coverage)

    def add_lit(self, tile: Tile, lit: np.ndarray) -> None:
        covered = lit[..., 3] >= _FAINTEST_COVERAGE
        if covered.any():
            values = _covered_means({"lit": lit}, lit[..., 3], covered)["lit"]
            self._store("lit", tile, self._encode("lit", values, tile), _dilation(tile, covered))

    def darken(self, tile: Tile, occlusion: np.ndarray) -> None:
        """Multiply the frame's occlusion by one value for each covered texel, row by row."""
        channel = self._maps["orm"][..., 0]
        covered = self.coverage[tile.crop] > 0
        darker = to_bytes(channel[tile.crop][covered] / 255 * occlusion)
        channel[tile.cell] = darker.take(_dilation(tile, covered))

    def finish(self, tiles: list[Tile], *, distance_field: bool) -> tuple[dict[str, np.ndarray], float]:
        """The images by map name, and the emission strength. The atlas is spent afterwards."""
        images: dict[str, np.ndarray] = {name: pixels[..., :3] for name, pixels in self._maps.items()}
        images.update(albedo=self._maps["albedo"], normal=self._maps["normal"], depth=self.height[..., None])
        if distance_field:
            for tile in tiles:
                self.coverage[tile.cell] = to_bytes(
                    distance_alpha(self.coverage[tile.cell] / np.float32(255))
                )
        strength = 0.0
        if "emission" in images:
            # Positive half floats sort as their bits do, and numpy is far quicker with those.
            light = self._maps.pop("emission").view(np.uint16)
            brightest = float(light.max().view(np.float16))
            del images["emission"]
            if brightest > _FAINTEST_EMISSION:
                strength = max(brightest, 1.0)
                halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float32)
                images["emission"] = to_srgb_bytes(halves / strength)[light[..., :3]]
        return images, strength

    def _encode(self, name: str, values: np.ndarray, tile: Tile) -> np.ndarray:
        if name == "orm":
            return to_bytes(values)
        if name == "normal":
            # Opposite normals in one texel can cancel. The nudge then leaves it facing the viewer.
            vectors = values[:, :3] - np.float32(1e-6) * np.array(tile.view.forward, np.float32)
            values[:, :3] = vectors * (0.5 / np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))[:, None] + 0.5
            return to_bytes(values)
        if self._to_rec709 is not None:
            values[:, :3] = values[:, :3] @ self._to_rec709
        if name == "emission":
            values[:, 3] = 0
            return np.abs(np.clip(values, 0, _BRIGHTEST_EMISSION)).astype(np.float16)
        return to_srgb_bytes(values)

    def _store(self, name: str, tile: Tile, texels: np.ndarray, source: np.ndarray) -> None:
        if name not in self._maps:
            self._maps[name] = np.zeros((self._size, self._size, 4), texels.dtype)
        word = f"u{4 * texels.itemsize}"
        self._maps[name].view(word)[(*tile.cell, 0)] = texels.view(word).take(source)


def _covered_means(layers: Layers, coverage: np.ndarray, covered: np.ndarray) -> dict[str, np.ndarray]:
    texels = np.flatnonzero(covered)
    weight = (1 / coverage.take(texels))[:, None]
    means = {name: layer.reshape(-1, 4).take(texels, axis=0) * weight for name, layer in layers.items()}
    return {name: v if np.isfinite(v.sum()) else np.nan_to_num(v, posinf=1e9) for name, v in means.items()}


def _dilation(tile: Tile, covered: np.ndarray) -> np.ndarray:
    """For each texel of the frame, the covered texel whose value it takes."""
    source = nearest_covered(covered)[0]
    for axis, (cell, crop) in enumerate(zip(tile.cell, tile.crop, strict=True)):
        source = source.take(np.arange(cell.start, cell.stop) - crop.start, axis=axis, mode="clip")
    return source


def mip_levels(size: int, grid: int) -> int:
    """How many mip levels, the full size included, are safe to sample."""
    return max(size // grid // _SMALLEST_MIP_FRAME, 1).bit_length()


def alpha_cutoffs(alpha: np.ndarray, covered_share: float, levels: int) -> list[float]:
    """For each mip level of a uint8 image, the alpha test that keeps that share of its texels.

    Averaging pulls thin shapes under a fixed cutoff, so foliage would go bald in the distance.
    """
    cutoffs, opaque = [], 255
    for _ in range(levels):
        counts = sum(np.bincount(band.ravel(), minlength=opaque + 1) for band in np.array_split(alpha, 16))
        kept = np.cumsum(np.asarray(counts)[::-1])[::-1] / alpha.size
        error = np.abs(kept[1:] - covered_share)
        best = np.flatnonzero(error == error.min())
        cutoffs.append(round((float(np.median(best)) + 0.5) / opaque, 4))
        # Sums, not rounded means: a distance field keeps its detail in a narrow range.
        even = alpha[: len(alpha) // 2 * 2, : len(alpha) // 2 * 2]
        rows = even[::2].astype(np.uint16) + even[1::2]
        alpha, opaque = rows[:, ::2] + rows[:, 1::2], 4 * opaque
        if opaque > 0x3FFF:
            alpha, opaque = alpha >> 2, opaque >> 2
    return cutoffs
