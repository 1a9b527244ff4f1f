"""How closely pictures of an impostor match pictures of its source."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..colour import srgb_to_linear, to_bytes, to_srgb_bytes

_COLOUR_TOLERANCE = 0.1


@dataclass(frozen=True, eq=False)
class Picture:
    """Unlit. `colour` is (h, w, 4) of uint8: sRGB, then coverage. `normal` is (h, w, 3), of any length."""

    colour: np.ndarray
    normal: np.ndarray
    sunlight: np.ndarray | None = None  # see lighting.py

    @classmethod
    def from_layers(cls, albedo: np.ndarray, normal: np.ndarray) -> "Picture":
        colour = to_srgb_bytes(albedo / np.maximum(albedo[..., 3:], 1e-6))
        colour[..., 3] = to_bytes(albedo[..., 3])
        return cls(colour, normal[..., :3].astype(np.float16))

    @property
    def covered(self) -> np.ndarray:
        return self.colour[..., 3] >= 128

    def tested(self, cutoff: float) -> "Picture":
        """After an alpha test."""
        colour = self.colour.copy()
        colour[..., 3] = 255 * (colour[..., 3] >= 255 * cutoff)
        return Picture(colour, self.normal)

    def placed(self, corner: np.ndarray, size: Sequence[int]) -> "Picture":
        """In an empty picture of that width and height, from the x and y of `corner`."""
        (left, top), (width, height) = np.maximum(corner, 0), size

        def pasted(values: np.ndarray) -> np.ndarray:
            whole = np.zeros((height, width, values.shape[2]), values.dtype)
            room = whole[top:, left:]
            part = values[top - corner[1] :, left - corner[0] :][: len(room), : room.shape[1]]
            room[: len(part), : part.shape[1]] = part
            return whole

        sunlight = None if self.sunlight is None else pasted(self.sunlight)
        return Picture(pasted(self.colour), pasted(self.normal), sunlight)

    def shrunk(self, times: int) -> "Picture":
        """Each pixel is the mean of a square of that many. It is empty beyond its last rows and columns."""
        values = self.colour / np.float32(255)
        coverage = values[..., 3:]
        layers = np.dstack([srgb_to_linear(values[..., :3]) * coverage, coverage, self.normal])
        layers = np.pad(layers, ((0, -len(layers) % times), (0, -layers.shape[1] % times), (0, 0)))
        means = layers.reshape(len(layers) // times, times, -1, times, layers.shape[2]).mean((1, 3))
        return Picture.from_layers(means[..., :4], means[..., 4:])

    def on_black(self) -> np.ndarray:
        """Coverage stays as a fourth channel, so that a black object still has an outline."""
        values = self.colour / np.float32(255)
        values[..., :3] *= values[..., 3:]
        return values


def wrong_mask(source: Picture, impostor: Picture) -> np.ndarray:
    difference = np.abs(source.colour[..., :3].astype(np.int16) - impostor.colour[..., :3]).max(-1)
    return (source.covered ^ impostor.covered) | (source.covered & (difference > 255 * _COLOUR_TOLERANCE))


@dataclass(frozen=True)
class Score:
    wrong_pixels: float  # among those that either covers, the share where coverage or colour disagrees
    iou: float  # of the silhouettes
    normal_error: float  # the mean, in degrees

    @classmethod
    def of(cls, sources: Sequence[Picture], impostors: Sequence[Picture]) -> "Score":
        wrong = either = both = 0
        degrees = 0.0
        for source, impostor in zip(sources, impostors, strict=True):
            shared = source.covered & impostor.covered
            a, b = source.normal[shared].astype(np.float32), impostor.normal[shared].astype(np.float32)
            degrees += float(
                np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=1), (a * b).sum(1))).sum()
            )
            wrong += int(wrong_mask(source, impostor).sum())
            either += int((source.covered | impostor.covered).sum())
            both += int(shared.sum())
        return cls(wrong / max(either, 1), both / either if either else 1.0, degrees / max(both, 1))


def jumps(pictures: Sequence[Picture]) -> np.ndarray:
    """How much each step of an orbit changes the picture: the mean over pixels of the largest channel."""
    changes, previous = [], pictures[0].on_black()
    for picture in pictures[1:]:
        current = picture.on_black()
        changes.append(np.abs(current - previous).max(-1).mean())
        previous = current
    return np.array(changes)


def popping(sources: Sequence[Picture], impostors: Sequence[Picture]) -> float:
    """The impostor's largest jump beyond the source's own in that step, for each pixel that is covered."""
    # Without the same hard edges, the source would not flicker where any alpha test has to.
    sources, impostors = ([each.tested(0.5) for each in pictures] for pictures in (sources, impostors))
    covered = np.mean([source.colour[..., 3].mean() / 255 for source in sources])
    return max(float((jumps(impostors) - jumps(sources)).max() / max(covered, 1e-9)), 0.0)
