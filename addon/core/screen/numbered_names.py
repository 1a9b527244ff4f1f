"""Names for a million vertices, of which the overlay shows few."""

from collections.abc import Iterator, Sequence
from typing import overload

import numpy as np


class NumberedNames(Sequence[str]):
    """Cube/0, Cube/1 and so on, made when asked for. `counts` says how many each of the `names` has."""

    def __init__(self, names: Sequence[str], counts: Sequence[int]) -> None:
        self._names, self._counts, self._starts = names, counts, np.cumsum([0, *counts])

    def __len__(self) -> int:
        return int(self._starts[-1])

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        row = range(len(self))[index]
        owner = int(np.searchsorted(self._starts, row, side="right")) - 1
        return f"{self._names[owner]}/{row - self._starts[owner]}"

    def __iter__(self) -> Iterator[str]:
        for name, count in zip(self._names, self._counts, strict=True):
            yield from (f"{name}/{number}" for number in range(count))
