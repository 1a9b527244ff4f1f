"""Where the swatches of some triangles lie. `glsl/swatches.glsl` reads them in this order.

A triangle is half of a parallelogram, which a grid divides into swatches. There is a grid for each of its
copies, one after the other: for each instance that needs its own, the front and perhaps the back.
"""

from typing import NamedTuple

import numpy as np

from .....core.geometry import unit_vectors

_QUARTERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)], np.float32)


class Spots(NamedTuple):
    """Points to trace. Several may have one swatch, which then holds their mean."""

    swatches: np.ndarray  # (n,) in ascending order
    points: np.ndarray  # (n, 3) in the subject's space
    outwards: np.ndarray  # (n, 3)


class Grids:
    """`corners` (T, 3, 3) are placed by each of the `matrices`.

    Under `stretch` (3, 3), a swatch is about `width` across. It has a spot in each quarter, or else one.
    """

    def __init__(
        self,
        corners: np.ndarray,
        stretch: np.ndarray,
        matrices: np.ndarray,
        sides: int,
        width: float,
        *,
        is_quartered: bool,
    ) -> None:
        self._corners, self._matrices, self._sides = corners, matrices, sides
        opposite = (np.roll(corners, 1, axis=1) - np.roll(corners, -1, axis=1)) @ stretch.T
        lengths = np.sqrt(np.einsum("ijk,ijk->ij", opposite, opposite)) / width
        # The grid starts from the widest angle, so that its swatches are as nearly square as can be.
        self._order = (lengths.argmax(1)[:, None] + np.arange(3)) % 3
        along = np.take_along_axis(lengths, self._order[:, :0:-1], axis=1)
        self.counts = np.maximum(along.round(), 1).astype(np.int64)  # (T, 2)
        self._parts = 1 + ((along > 0.7) & is_quartered)
        self.sizes = self.counts.prod(1) * len(matrices) * sides  # of each triangle, in swatches
        self._ends = np.cumsum(self.sizes)

    @property
    def firsts(self) -> np.ndarray:
        return self._ends - self.sizes

    @property
    def swatch_count(self) -> int:
        return int(self._ends[-1])

    @property
    def spot_count(self) -> float:
        """Roughly."""
        each = self.sizes / self.counts.prod(1)
        return float(((self.sizes * self._parts.prod(1) + each) / 2).sum())

    def corner_places(self) -> np.ndarray:
        """(T, 3, 2): where each corner is in its grid, in swatches."""
        places = np.zeros((len(self._order), 3, 2), np.float32)
        for axis in range(2):
            places[np.arange(len(places)), self._order[:, 1 + axis], axis] = self.counts[:, axis]
        return places

    def spots(self, swatches: np.ndarray) -> Spots:
        """Those that lie on the triangles. Each swatch that touches its triangle has one at least."""
        triangles = np.searchsorted(self._ends, swatches, side="right")
        across, down = self.counts[triangles].T
        rows, column = np.divmod(swatches - self.firsts[triangles], across)
        copies, row = np.divmod(rows, down)
        touches = column * down + row * across < across * down
        swatches, triangles, copies = swatches[touches], triangles[touches], copies[touches]
        start = np.stack([column[touches], row[touches]], axis=1, dtype=np.float32)
        which, shares = self._shares(triangles, start, seed=int(swatches[:1].sum()))
        origins, edges, outwards = self._placed(triangles, copies)
        points = origins[which] + shares[:, :1] * edges[which, 0] + shares[:, 1:] * edges[which, 1]
        return Spots(swatches[which], points, outwards[which])

    def _shares(self, triangles: np.ndarray, start: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """For each spot, the index of its swatch and its share of the two edges. Jitter prevents moiré."""
        parts, counts = self._parts[triangles], self.counts[triangles].astype(np.float32)
        which, quarter = np.nonzero((_QUARTERS[:, 0] < parts[:, :1]) & (_QUARTERS[:, 1] < parts[:, 1:]))
        jitter = np.random.default_rng(seed).random((len(which), 2), np.float32)
        steps = (_QUARTERS[quarter] + jitter) / (counts * parts.astype(np.float32))[which]
        start = (start / counts)[which]
        room, taken = 1 - start[:, 0] - start[:, 1], steps[:, 0] + steps[:, 1]
        is_inside = taken < room
        # A first spot that is outside moves in.
        steps *= np.where(is_inside, 1, room * (0.3 + 0.7 * jitter[:, 0]) / np.maximum(taken, 1e-9))[:, None]
        kept = is_inside | (quarter == 0)
        return which[kept], (start + steps)[kept].clip(1e-5)

    def _placed(self, triangles: np.ndarray, copies: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each swatch's first corner (n, 3), the two edges from there (n, 2, 3), and its side's normal."""
        is_new = (np.diff(triangles, prepend=-1) != 0) | (np.diff(copies, prepend=-1) != 0)
        grid, triangles = np.cumsum(is_new) - 1, triangles[is_new]
        instances, side = np.divmod(copies[is_new], self._sides)
        matrices = self._matrices[instances].astype(float)
        corners = self._corners[triangles[:, None], self._order[triangles]] @ matrices[..., :3].swapaxes(1, 2)
        edges = corners[:, 1:] - corners[:, :1]
        signs = np.sign(np.linalg.det(matrices[..., :3])) * (1 - 2 * side)
        outwards = unit_vectors(np.cross(edges[:, 0], edges[:, 1]) * signs[:, None])
        origins = corners[:, 0] + matrices[..., 3]
        return (
            origins.astype(np.float32)[grid],
            edges.astype(np.float32)[grid],
            outwards.astype(np.float32)[grid],
        )
