"""How a material's alpha is drawn: not at all, blended, or tested so that it covers as much from afar."""

from typing import NamedTuple

import numpy as np

from ....core.colour import srgb_to_linear, to_bytes
from ....formats.impostor.glb import AlphaMode, Wrap
from .skin import Skin, Spots

_TESTS = np.arange(0.05, 0.91, 0.01)
_CLOSE_ENOUGH = 0.02  # of the covered area


class Samples(NamedTuple):
    """Points spread evenly over the surface."""

    uvs: np.ndarray  # (n, 2)
    wrap: Wrap
    footprints: np.ndarray  # (n,) the width in UV of a pixel at the switch

    @classmethod
    def on(cls, skin: Skin, spots: Spots, uvs: np.ndarray, wrap: Wrap, pixel: float) -> "Samples":
        densities = np.sqrt(skin.areas_in(uvs)[spots.triangles] / skin.areas[spots.triangles])
        # A slanted triangle reads a coarser level. This is how slants are spread in a picture.
        slants = np.sqrt((np.arange(len(densities)) * 0.618034 + 0.5) % 1).clip(0.05)
        return cls(skin.at(spots, uvs), wrap, pixel * densities / slants)


def mode_of(alphas: np.ndarray) -> tuple[AlphaMode, float]:
    """For an alpha that the source blends, from its values at the samples. Also a mask's cutoff.

    Foliage has holes beside its soft edges, and a game cannot afford to sort it.
    """
    holes, partial = np.mean(alphas < 0.05), np.mean((alphas >= 0.05) & (alphas < 0.95))
    if partial > 0.02 + 4 * holes or alphas.max() < 0.5:
        return "BLEND", 0.5
    return "MASK", _test_that_covers(alphas, float(alphas.mean()), 0.5)


def kept_from_afar(alpha: np.ndarray, cutoff: float, samples: Samples) -> tuple[np.ndarray, float]:
    """Texels and a cutoff with the same outline, which cover as much in the mip levels at the switch."""
    covered = float(np.mean(looked_up(alpha, samples.uvs, samples.wrap) > cutoff * 255))
    moved, test = alpha, cutoff
    for _ in range(3):
        better = _test_that_covers(from_afar(moved, samples) / 255, covered, test)
        if better == test:
            break
        test, gain = better, max(better / cutoff, (1 - better) / max(1 - cutoff, 0.01))
        moved = to_bytes(test + (np.arange(256) / 255 - cutoff) * gain).take(alpha)
    return moved, test


def mip_gain(texels: np.ndarray, cutoff: float, samples: Samples) -> list[float]:
    """Of each colour: its mean where it shows, over that at the switch in mip levels averaged in sRGB."""
    means = []
    for values in (looked_up(texels, samples.uvs, samples.wrap) / 255, from_afar(texels, samples) / 255):
        shows = values[:, 3:].min(1, initial=1) >= cutoff
        means.append((shows @ srgb_to_linear(values[:, :3]) + 1) / (shows.sum() + 1))
    return np.broadcast_to(means[0] / means[1], 3).clip(0.7, 1.5).tolist()


def looked_up(texels: np.ndarray, uvs: np.ndarray, wrap: Wrap) -> np.ndarray:
    """Bilinear, from (h, w) or (h, w, c)."""
    sizes = np.array(texels.shape[1::-1])
    lower, between = np.divmod(uvs * sizes - 0.5, 1)
    total = np.zeros((len(uvs), *texels.shape[2:]))
    for step in np.ndindex(2, 2):
        place = (lower + step).astype(np.int64)
        if wrap == "MIRROR":
            place = np.minimum(place % (2 * sizes), (-1 - place) % (2 * sizes))
        x, y = (place % sizes if wrap == "REPEAT" else place.clip(0, sizes - 1)).T
        total += (texels[y, x].T * np.where(step, between, 1 - between).prod(1)).T
    return total


def with_colours_spread(colours: np.ndarray, shows: np.ndarray) -> np.ndarray:
    """What is cut away takes the mean colour nearby, since an engine's filters blend it in."""
    if shows.all() or not shows.any():
        return colours
    weighted = np.dstack([colours * shows[..., None], shows]).astype(np.uint8)
    levels = [_halved(weighted)]
    while not levels[-1][..., 3].all():
        levels.append(_halved(levels[-1]))
    means = levels[-1][..., :3] / levels[-1][..., 3:]
    for level in levels[-2::-1]:
        means = _doubled(means, level.shape)
        np.divide(level[..., :3], level[..., 3:], out=means, where=level[..., 3:] > 0)
    return np.where(shows[..., None], colours, _doubled((means + 0.5).astype(np.uint8), shows.shape))


def _test_that_covers(alphas: np.ndarray, share: float, usual: float) -> float:
    tests = np.array([usual, *_TESTS])
    errors = np.abs(1 - np.searchsorted(np.sort(alphas), tests) / len(alphas) - share)
    good = tests[errors <= max(errors.min(), _CLOSE_ENOUGH * share)]
    return float(good[np.abs(good - usual).argmin()])


def from_afar(texels: np.ndarray, samples: Samples) -> np.ndarray:
    """As trilinear filtering gives it."""
    size = texels.shape[:2]
    last = max(size).bit_length() - 1
    levels = np.log2(np.maximum(samples.footprints * np.sqrt(np.prod(size)), 1)).clip(max=last)
    total = np.zeros((len(levels), *texels.shape[2:]))
    for level in range(last + 1):
        weights = 1 - np.abs(levels - level)
        near = weights > 0
        total[near] += (weights[near] * looked_up(texels, samples.uvs[near], samples.wrap).T).T
        texels = _halved(texels)
    return total


def _halved(texels: np.ndarray) -> np.ndarray:
    if len(texels) % 2 or texels.shape[1] % 2:
        texels = np.pad(
            texels, [(0, side % 2) for side in texels.shape[:2]] + [(0, 0)] * (texels.ndim - 2), "edge"
        )
    rows = texels[::2].astype(np.float32) + texels[1::2]
    return (rows[:, ::2] + rows[:, 1::2]) / 4


def _doubled(texels: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return texels.repeat(2, axis=1).repeat(2, axis=0)[: shape[0], : shape[1]]
