"""The values that a fit adjusts, and their way to and from the maps."""

from dataclasses import dataclass

import numpy as np

from ....atlas.maps import ALBEDO, NORMAL
from ....atlas.packed import COVERAGE_GAIN, PackedLayout
from ...colour import srgb_to_linear, to_bytes, to_srgb_bytes
from ..compression import bc3
from ..repacking import laid_out, slots_of

# Colours are fitted as square roots, in which all steps show about alike. This keeps black's slope finite.
_TOE = np.float32(0.004)
_OVERSHOOT = (COVERAGE_GAIN - 1) / 2


def to_root(linear: np.ndarray) -> np.ndarray:
    return np.sqrt(linear * (1 - _TOE) + _TOE)


def from_root(root: np.ndarray) -> np.ndarray:
    return (root * root - _TOE) / (1 - _TOE)


# The least and the greatest of each channel.
LIMITS = {
    ALBEDO.name: np.array([[_TOE**0.5] * 3 + [-_OVERSHOOT], [1] * 3 + [1 + _OVERSHOOT]], np.float32),
    NORMAL.name: np.array([[-1] * 3 + [0], [1] * 4], np.float32),
}
_ROOTS = to_root(srgb_to_linear(np.arange(256) / 255)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Slots:
    """Float32 (4, cells, height, width) for the albedo and the normal, within LIMITS."""

    values: dict[str, np.ndarray]
    packed: PackedLayout

    @classmethod
    def of_pictures(cls, slots: dict[str, np.ndarray], packed: PackedLayout) -> "Slots":
        """From bytes (cells, 4, height, width) that mean what they do in a plain atlas."""
        return cls({name: _decoded(slots[name], name, 1.0) for name in LIMITS}, packed)

    @classmethod
    def of_maps(cls, images: dict[str, np.ndarray], cells: int, packed: PackedLayout) -> "Slots":
        slots = {name: slots_of(images[name], name, cells, packed) for name in LIMITS}
        return cls({name: _decoded(each, name, COVERAGE_GAIN) for name, each in slots.items()}, packed)

    def images(self) -> dict[str, np.ndarray]:
        return {name: self._image(name) for name in self.values}

    def compressed(self) -> "Slots":
        return Slots.of_maps(compressed(self.images()), self.values[ALBEDO.name].shape[1], self.packed)

    def _image(self, name: str) -> np.ndarray:
        values = self.values[name].swapaxes(0, 1)
        slots = np.empty(values.shape, np.uint8)
        for slot, each in zip(slots, values, strict=True):
            if name == ALBEDO.name:
                slot[:3] = to_srgb_bytes(from_root(each[:3]))
                slot[3] = to_bytes((each[3] + _OVERSHOOT) / COVERAGE_GAIN)
            else:
                slot[:3], slot[3] = to_bytes(each[:3] / 2 + 0.5), to_bytes(each[3])
        return laid_out(slots, name, self.packed)


def compressed(images: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """As they come out of BC3, so that an engine's encoder has little left to lose."""
    return {name: bc3.decode(bc3.encode(image)) for name, image in images.items()}


def _decoded(slots: np.ndarray, name: str, coverage_gain: float) -> np.ndarray:
    shares = np.arange(256, dtype=np.float32) / 255
    colour, alpha = (
        (_ROOTS, (shares - 0.5) * coverage_gain + 0.5) if name == ALBEDO.name else (2 * shares - 1, shares)
    )
    return np.stack(
        [table[slots[:, channel]] for channel, table in enumerate((colour, colour, colour, alpha))]
    )
