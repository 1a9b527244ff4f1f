"""Many masks at once, as runs of pixels down the image's columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...geometry import Indices


@dataclass(frozen=True, eq=False)
class Runs:
    """Run i of the mask `owner[i]` is in column `x[i]`, from `top[i]` to before `bottom[i]`.

    They are sorted by owner, column and row.
    """

    owner: Indices
    x: Indices
    top: Indices
    bottom: Indices

    @classmethod
    def of(cls, owners: np.ndarray, corner: Sequence[float]) -> Runs:
        """From each pixel's owner plus one, or 0 for none. `corner` is their place in the image."""
        height, width = owners.shape
        changes = np.empty((height + 1, width), bool)
        changes[0], changes[-1] = owners[0], owners[-1]
        np.not_equal(owners[1:], owners[:-1], out=changes[1:-1])
        y, x = np.divmod(np.flatnonzero(changes), width)
        x, y = np.divmod(np.sort(x * (height + 1) + y), height + 1)
        below = owners[y.clip(max=height - 1), x]
        starts = np.flatnonzero((below != 0) & (y < height))
        starts = starts[np.argsort(below[starts], kind="stable")]
        left, top = int(corner[0]), int(corner[1])
        return cls(below[starts].astype(np.intp) - 1, x[starts] + left, y[starts] + top, y[starts + 1] + top)

    @classmethod
    def joined(cls, parts: Sequence[Runs]) -> Runs:
        """No two of them have an owner in common."""
        if len(parts) == 1:
            return parts[0]
        runs = cls(*np.hstack([(part.owner, part.x, part.top, part.bottom) for part in parts]))
        return runs._taken(np.argsort(runs.owner, kind="stable"))

    def of_owners(self, owners: Indices) -> Runs:
        return self._taken(np.isin(self.owner, owners))

    @cached_property
    def firsts(self) -> Indices:
        """Each mask's first run. Whatever is given for each mask is in this order."""
        return np.flatnonzero(np.diff(self.owner, prepend=-1))

    @property
    def areas(self) -> Indices:
        return np.add.reduceat(self.bottom - self.top, self.firsts)

    @property
    def boxes(self) -> Indices:
        """(masks, 4) of left, top, right and bottom."""
        low = (np.minimum.reduceat(values, self.firsts) for values in (self.x, self.top))
        high = (np.maximum.reduceat(values, self.firsts) for values in (self.x + 1, self.bottom))
        return np.stack([*low, *high], axis=1)

    def _taken(self, chosen: np.ndarray) -> Runs:
        return Runs(self.owner[chosen], self.x[chosen], self.top[chosen], self.bottom[chosen])
