"""Sample positions within a texel, for supersampling with a plain pixel grid.

Drawing through a shear turns that grid into a rank-1 lattice, in which samples share no column. A square
4 x 4 grid would give an upright edge only four levels of coverage, and miss a thin mast altogether.
"""

import math
from dataclasses import dataclass

import numpy as np

GROUP_SIZE = 4


@dataclass(frozen=True, eq=False)
class Lattice:
    """Sample k of texel t is pixel `shear @ t + offsets[k]`, and lies at `t + positions[k]`.

    Samples are listed in groups of up to four neighbours, each led by the one nearest its middle.
    """

    shear: np.ndarray
    offsets: np.ndarray
    positions: np.ndarray
    group_sizes: tuple[int, ...]

    @classmethod
    def of(cls, samples: int) -> "Lattice":
        def merit(stride: int) -> float:
            shortest = min(v @ v for v in _reduced_basis(samples, stride))
            return shortest / math.sqrt(math.gcd(stride, samples))

        stride = max(range(samples // 2 + 1), key=merit)
        (a, c), (b, d) = _reduced_basis(samples, stride)
        shear = np.array([[d, -b], [-c, a]])
        row_height, middle = math.gcd(stride, samples), samples // 2
        # An odd number lie in opposite pairs around one in the middle.
        lift = ((samples - row_height) // 2 - middle * stride) % samples if samples % 2 else 0
        steps = np.column_stack([np.arange(samples), (np.arange(samples) * stride + lift) % samples - lift])
        groups = _neighbourhoods(steps)
        steps = np.concatenate(groups)
        positions = (steps + np.array([0.5, lift + 0.5 * row_height])) / samples
        return cls(shear, steps @ shear.T // samples, positions, tuple(map(len, groups)))

    @classmethod
    def within(cls, samples: int) -> "Lattice":
        """An even number can split in halves, which leaves open on which side of an edge the texel lies.

        One fewer has a sample in the middle, and so draws a far cleaner outline.
        """
        return cls.of(samples - 1 if samples % 2 == 0 and samples > GROUP_SIZE else samples)

    @property
    def strides(self) -> np.ndarray:
        """Four steps that each visit every column."""
        samples = len(self.offsets)
        steps = np.flatnonzero(np.gcd(np.arange(samples // 2 + 1), samples) == 1)
        return steps[np.arange(4) * len(steps) // 4]

    @property
    def widest_footprint(self) -> float:
        """The most samples that one read of a mip level stands for. A whole texel's worth would blur it."""
        return min(GROUP_SIZE, 0.6 * len(self.offsets))

    def placement(self, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        """For a picture of (width, height) texels: the pixel of texel (0, 0), and the pixels needed."""
        spans = self.shear * (np.array(size) - 1)
        low = np.minimum(spans, 0).sum(1) + self.offsets.min(0)
        high = np.maximum(spans, 0).sum(1) + self.offsets.max(0)
        return -low, high - low + 1

    def to_pixels(self, to_texels: np.ndarray, origin: np.ndarray) -> np.ndarray:
        """A matrix (3, 4) that gives texel x, y and a height, changed to give pixel x, y and that height."""
        matrix = to_texels.copy()
        matrix[:2] = self.shear @ to_texels[:2]
        matrix[:2, 3] += origin + self.offsets[0] + 0.5 - self.shear @ self.positions[0]
        return matrix


def _reduced_basis(samples: int, stride: int) -> tuple[np.ndarray, np.ndarray]:
    """The lattice's two shortest vectors, by Gauss's reduction: one mostly along +x, one mostly along +y."""
    u, v = np.array([1, stride]), np.array([0, samples])
    while True:
        u, v = sorted((u, v), key=lambda w: int(w @ w))
        times = round(float(u @ v) / float(u @ u))
        if times == 0:
            break
        v = v - times * u
    if abs(u[0] * v[1]) < abs(u[1] * v[0]):
        u, v = v, u
    return u * np.sign(u[0]), v * np.sign(v[1])


def _neighbourhoods(points: np.ndarray) -> list[np.ndarray]:
    if len(points) <= GROUP_SIZE:
        return [points[np.argsort(((points - points.mean(0)) ** 2).sum(1), kind="stable")]]
    ordered = points[np.argsort(points[:, np.ptp(points, axis=0).argmax()], kind="stable")]
    half = GROUP_SIZE * math.ceil(len(points) / (2 * GROUP_SIZE))
    return _neighbourhoods(ordered[:half]) + _neighbourhoods(ordered[half:])
