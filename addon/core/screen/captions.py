"""Place labels beside their points so that none covers another."""

from collections.abc import Sequence

from ..camera.viewports import Rect

_CELL = 4  # pixels: space is booked in a grid, one integer of bits for each row
_RINGS = 3


class LabelSpace:
    """The free space of a picture."""

    def __init__(self, area: Rect) -> None:
        self._area = area
        self._rows = [0] * (int(area.height) // _CELL + 2)

    def book(self, x: float, y: float, width: float, height: float) -> None:
        rows, bits = self._cells(x, y, width, height)
        self._rows[rows] = [row | bits for row in self._rows[rows]]

    def place(self, anchor: Sequence[float], width: float, height: float, gap: float) -> Rect | None:
        """Book the nearest free place for a label, at least `gap` from its anchor, if there is one."""
        left, top, right, bottom = self._area.corners
        if width > right - left or height > bottom - top:
            return None
        for ring in range(_RINGS):
            rise = gap + ring * (height + _CELL)
            for y in (anchor[1] - rise - height, anchor[1] + rise):
                y = min(max(y, top), bottom - height)
                for x in (anchor[0] + gap, anchor[0] - gap - width):
                    x = min(max(x, left), right - width)
                    rows, bits = self._cells(x, y, width, height)
                    if not any(map(bits.__and__, self._rows[rows])):
                        self.book(x, y, width, height)
                        return Rect(x, y, width, height)
        return None

    def _cells(self, x: float, y: float, width: float, height: float) -> tuple[slice, int]:
        x, y = max(x - self._area.x, 0), max(y - self._area.y, 0)
        bits = (2 << int(x + width) // _CELL) - (1 << int(x) // _CELL)
        return slice(int(y) // _CELL, int(y + height) // _CELL + 1), bits
