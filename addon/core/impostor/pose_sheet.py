"""The maps of an animated impostor: a region for each pose, all laid out alike."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...atlas.layout import AtlasLayout
from ...atlas.maps import ALBEDO, COVERAGE, EMISSION, HEIGHT, NORMAL, ORM
from ...atlas.packed import COVERAGE_GAIN, PackedLayout
from ...atlas.sheet import PoseSheet
from ..colour import LINEAR_OF_BYTE, to_bytes, to_srgb_bytes
from .channel_packing import pack_channels
from .repacking import laid_out, to_slots

_STORED_COVERAGE = to_bytes((np.arange(256) / 255 - 0.5) / COVERAGE_GAIN + 0.5)
_SIXTEENTHS_SHARPER, _ROWS_AT_ONCE = 3, 16


class PoseMaps:
    """`packed` is the layout of one region. Every map is as large as the albedo until `finish`."""

    def __init__(self, sheet: PoseSheet, layout: AtlasLayout, packed: PackedLayout) -> None:
        self._sheet, self._layout, self._packed = sheet, layout, packed
        self._images: dict[str, np.ndarray] = {}
        self._strengths: dict[int, float] = {}

    def add(self, pose: int, plain: Mapping[str, np.ndarray], emission_strength: float) -> None:
        """From the maps of a plain atlas. A pose that is never added is empty."""
        width, height = self._sheet.sheet.sizes[ALBEDO.name]
        for name, image in plain.items():
            if name not in self._images:
                self._images[name] = np.zeros((height, width, image.shape[2]), np.uint8)
            slots = to_slots(image, ALBEDO.name, self._layout, self._packed)
            self._images[name][self._sheet.region(pose).window((1, 1))] = laid_out(
                slots, ALBEDO.name, self._packed
            )
        if emission_strength:
            self._strengths[pose] = emission_strength

    @property
    def covered_share(self) -> float:
        return float(self._images[COVERAGE.map][..., COVERAGE.index].mean()) / 255

    def finish(self) -> tuple[dict[str, np.ndarray], PackedLayout, float]:
        """The maps, their layout, and the strength of their emission."""
        strength = max(self._strengths.values(), default=0.0)
        for pose, own in self._strengths.items():
            light = self._images[EMISSION.name][self._sheet.region(pose).window((1, 1))]
            light[:] = to_srgb_bytes(LINEAR_OF_BYTE * own / strength)[light]
        alone = replace(self._packed, sizes={ALBEDO.name: self._sheet.sheet.sizes[ALBEDO.name]})
        images, packed = pack_channels(self._images, alone)
        sizes = self._sheet.sizes_with({ORM.name, EMISSION.name} & images.keys())
        alpha = images[COVERAGE.map][..., COVERAGE.index]
        alpha[:] = _STORED_COVERAGE[alpha]
        for name in {NORMAL.name, ORM.name, EMISSION.name} & images.keys():
            images[name] = _shrunk(images[name], sizes[name])
        _sharpen(images[ALBEDO.name])
        _sharpen(images[NORMAL.name], but=HEIGHT.index)
        step = self._sheet.region(0)
        return (
            images,
            replace(packed, sizes=sizes, poses=[self._sheet.columns, step.width, step.height]),
            strength,
        )


def _sharpen(image: np.ndarray, but: int | None = None) -> None:
    """By about as much as resampling and filtering blur it, as a fit would. One channel may stay."""
    amounts = np.array([_SIXTEENTHS_SHARPER * (channel != but) for channel in range(4)], np.int16)
    amounts = np.tile(amounts, (image.shape[1], 1))
    padded = np.pad(image, ((1, 1), (1, 1), (0, 0)), "edge")
    for top in range(0, len(image), _ROWS_AT_ONCE):
        band = padded[top : top + _ROWS_AT_ONCE + 2].astype(np.int16)
        middle = band[1:-1, 1:-1]
        detail = 4 * middle - band[:-2, 1:-1] - band[2:, 1:-1] - band[1:-1, :-2] - band[1:-1, 2:]
        image[top : top + _ROWS_AT_ONCE] = np.clip(middle + (detail * amounts + 8 >> 4), 0, 255)


def _shrunk(image: np.ndarray, size: list[int]) -> np.ndarray:
    across, down = image.shape[1] // size[0], len(image) // size[1]
    total = np.full((size[1], size[0], image.shape[2]), across * down // 2, np.uint16)
    for row, column in np.ndindex(down, across):
        total += image[row::down, column::across]
    return (total // (across * down)).astype(np.uint8)
