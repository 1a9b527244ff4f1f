"""Which maps a packed atlas needs, and how large each is. Constant and empty ones are dropped."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ...atlas.maps import ALBEDO, COVERAGE, EMISSION, MAPS, NORMAL, ORM, TRANSLUCENCY
from ...atlas.packed import PackedLayout
from ..colour import LINEAR_OF_BYTE, srgb_to_linear, to_bytes

_ALIKE = 6  # in 255ths: a map whose covered texels all lie this close together is a constant
_BANDS = 32


def pack_channels(
    plain: Mapping[str, np.ndarray], packed: PackedLayout
) -> tuple[dict[str, np.ndarray], PackedLayout]:
    """The plain maps that are left, and the layout with their sizes and with what replaces the others.

    A layout in shared maps comes with all its sizes. A map that has none there gives way to its mean.
    """
    is_shared = NORMAL.name in packed.sizes
    images, constants, tint = dict(plain), {}, None
    covered = images[COVERAGE.map][..., COVERAGE.index] > 0
    if (passing := images.pop(TRANSLUCENCY.name, None)) is not None and passing.any():
        tint, share = _as_share_of_albedo(passing, images[ALBEDO.name], covered)
        images[ORM.name] = np.dstack([images[ORM.name], share])
    for name in {ORM.name, EMISSION.name} & images.keys():
        if (is_shared and name not in packed.sizes) or _is_constant(images[name], covered):
            constant = np.array(
                [values.mean() / 255 for values in _covered_values(images.pop(name), covered)]
            )
            linear = srgb_to_linear(constant) if MAPS[name].is_srgb else constant
            constants[name] = [*linear.round(4).tolist(), 1.0][:4]
    constants = dict(sorted(constants.items()))
    sizes = {name: packed.sizes[name] for name in images} if is_shared else _sizes(images, packed)
    return images, replace(packed, sizes=sizes, constants=constants, translucency=tint)


def _is_constant(image: np.ndarray, covered: np.ndarray) -> bool:
    return all(np.ptp(values) <= _ALIKE for values in _covered_values(image, covered))


def _covered_values(image: np.ndarray, covered: np.ndarray) -> Iterator[np.ndarray]:
    return (channel[covered] for channel in np.moveaxis(image, -1, 0))


def _as_share_of_albedo(
    passing: np.ndarray, albedo: np.ndarray, covered: np.ndarray
) -> tuple[list[float], np.ndarray]:
    """One tint, and for each texel the share of its tinted albedo that passes."""
    sample = np.nonzero(covered & passing.any(-1))
    sample = tuple(axis[:: len(axis) // 100_000 + 1] for axis in sample)
    tint = LINEAR_OF_BYTE[passing[sample]].sum(0) / np.maximum(
        LINEAR_OF_BYTE[albedo[sample][:, :3]].sum(0), 1e-6
    )
    tint /= max(tint.max(), 1e-6)
    bands = zip(np.array_split(passing, _BANDS), np.array_split(albedo, _BANDS), strict=True)
    shares = [
        to_bytes(LINEAR_OF_BYTE[some].sum(-1) / (LINEAR_OF_BYTE[whole[..., :3]] @ tint + 1e-6))
        for some, whole in bands
    ]
    return tint.astype(float).round(4).tolist(), np.concatenate(shares)


def _sizes(images: Mapping[str, np.ndarray], packed: PackedLayout) -> dict[str, list[int]]:
    """The other maps that the shader reads share as many texels as the albedo has. The normal gets half."""
    width, height = packed.sizes[ALBEDO.name]
    half = [width // 2, height] if packed.slot[0] > packed.slot[1] else [width, height // 2]
    extras = [name for name in (ORM.name, EMISSION.name) if name in images]
    smaller = dict.fromkeys(extras, half if len(extras) == 1 else [width // 2, height // 2])
    if extras:
        smaller[NORMAL.name] = half
    return {name: smaller.get(name, [width, height]) for name in images}
