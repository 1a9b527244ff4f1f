"""A list of 3D points from a CSV file, as people type it or a spreadsheet saves it."""

from __future__ import annotations

import csv
import io
import math
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...errors import OctaviewError
from ..screen_settings import DecimalMark

LARGEST_FILE = 100 << 20

_DELIMITERS = ",;\t|"
_SEARCHED_ROWS = 50  # for the header, below any titles
_AXIS_HEADING = re.compile(
    r"(?:(?:world|location|loc|position|pos)[ ._-]*)?([xyz])\s*(?:[(\[]\s*(\w+)\s*[)\]])?"
)
_NAME_HEADINGS = ("name", "label", "point", "object", "id")
_TOTALS = ("total", "totals", "sum", "grand total")
_METRES = {"m": 1.0, "cm": 0.01, "uu": 0.01, "mm": 0.001, "km": 1000.0, "in": 0.0254, "ft": 0.3048}
_MARKS = {"point": ".", "comma": ","}
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other}' \xa0\u202f]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d+)?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_TO_PYTHON = {
    mark: str.maketrans({mark: ".", **dict.fromkeys(f"{other}' \xa0\u202f")}) for mark, other in (".,", ",.")
}

Row = tuple[int, list[str]]  # its line, and its cells


class _Layout(NamedTuple):
    delimiter: str
    header: Row | None
    axes: list[int]
    name: int | None


class _Unreadable(Exception):
    """A line's number, and what is wrong with it."""


def read_points(
    path: Path, *, metres_per_unit: float = 1.0, decimal: DecimalMark = "auto"
) -> tuple[list[str], np.ndarray]:
    """Names and coordinates (N, 3). `metres_per_unit` is checked against units in the header."""
    if not path.is_file():
        raise OctaviewError(f"There is no file '{path}'. Check the path.")
    if path.stat().st_size > LARGEST_FILE:
        raise OctaviewError(f"'{path}' is larger than {LARGEST_FILE >> 20} MB. Split it.")
    try:
        return _parse(path.read_bytes().decode("utf-8-sig"), metres_per_unit, decimal)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise OctaviewError(
            f"'{path}', line {line}: this is not UTF-8 text. Save it as 'CSV UTF-8'."
        ) from error
    except _Unreadable as error:
        raise OctaviewError(f"'{path}', line {error.args[0]}: {error.args[1]}") from error


def _parse(text: str, metres_per_unit: float, decimal: DecimalMark) -> tuple[list[str], np.ndarray]:
    layout = _layout(text)
    rows = _rows(text, layout.delimiter)
    width = len(rows[0][1])
    if layout.header:
        line, headings = layout.header
        _check_units(layout, metres_per_unit)
        rows, width = [row for row in rows if row[0] > line and row[1] != headings], len(headings)
        if not rows:
            raise _Unreadable(line, "no points follow the header. Add a row for each point.")
    for line, cells in rows:
        if len(cells) > width:
            raise _Unreadable(
                line,
                f"it has {len(cells)} values, where {width} are expected. "
                f"Put quotes around a name or number that holds a '{layout.delimiter}'.",
            )
        cells += [""] * (width - len(cells))

    numbers = [
        (line, cells[axis].replace("\N{MINUS SIGN}", "-")) for line, cells in rows for axis in layout.axes
    ]
    mark = _MARKS.get(decimal) or _decimal_mark(numbers, layout.delimiter)
    values = np.array([_number(line, cell, mark) for line, cell in numbers]).reshape(-1, 3)
    names = ["" if layout.name is None else cells[layout.name] for _, cells in rows]
    is_total = names[-1].casefold().rstrip(":") in _TOTALS and np.allclose(
        values[-1], values[:-1].sum(axis=0)
    )
    if is_total and len(names) > 2:
        raise _Unreadable(rows[-1][0], "this row sums up the others, and is no point. Remove it.")
    return [name or f"Point {number}" for number, name in enumerate(names, 1)], values


def _rows(text: str, delimiter: str, most: float = math.inf) -> list[Row]:
    """Rows that hold something and are no comment, without trailing empty cells."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows: list[Row] = []
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not (cells[0].startswith("#") and len(cells) < 3):
                rows.append((reader.line_num, cells))
            if len(rows) >= most:
                break
    except csv.Error as error:
        raise _Unreadable(reader.line_num, f"{error}. Check that every quote is closed.") from error
    return rows


def _layout(text: str) -> _Layout:
    if "\0" in text:
        raise _Unreadable(
            text.count("\n", 0, text.index("\0")) + 1, "this is not UTF-8 text. Save it as 'CSV UTF-8'."
        )
    starts = {delimiter: _rows(text, delimiter, _SEARCHED_ROWS) for delimiter in _DELIMITERS}
    for delimiter, rows in starts.items():
        for line, cells in rows:
            headings = [cell.casefold().lstrip("# ") for cell in cells]
            letters = [match[1] if (match := _AXIS_HEADING.fullmatch(h)) else None for h in headings]
            if not {"x", "y", "z"} <= set(letters):
                continue
            if sum(map(bool, letters)) > 3:
                raise _Unreadable(line, "more than one column is called x, y or z. Keep one of each.")
            named = [headings.index(heading) for heading in _NAME_HEADINGS if heading in headings]
            others = [index for index, letter in enumerate(letters) if not letter and headings[index]]
            name = next(iter(named + others), None)
            return _Layout(delimiter, (line, cells), [letters.index(axis) for axis in "xyz"], name)
    # With no header, the delimiter that also occurs inside numbers is tried last.
    for delimiter in reversed(_DELIMITERS):
        cells = starts[delimiter][0][1] if starts[delimiter] else []
        numeric = [any(pattern.fullmatch(cell) for pattern in _NUMBER.values()) for cell in cells]
        if numeric == [True] * 3:
            return _Layout(delimiter, None, [0, 1, 2], None)
        if numeric == [False, True, True, True]:
            return _Layout(delimiter, None, [1, 2, 3], 0)
    line = starts[","][0][0] if starts[","] else 1
    raise _Unreadable(line, "there are no columns x, y and z. Start the file with the header name,x,y,z.")


def _check_units(layout: _Layout, metres_per_unit: float) -> None:
    assert layout.header
    line, cells = layout.header
    for axis in layout.axes:
        match = _AXIS_HEADING.fullmatch(cells[axis].casefold().lstrip("# "))
        if (
            match
            and match[2] in _METRES
            and not math.isclose(_METRES[match[2]], metres_per_unit, rel_tol=1e-4)
        ):
            raise _Unreadable(
                line,
                f"'{cells[axis]}' is not in the unit that is read, {metres_per_unit:g} m. "
                "Convert the values, or choose the other space (--points-space).",
            )


def _decimal_mark(numbers: list[tuple[int, str]], delimiter: str) -> str:
    """The mark that some number proves. 1,234 proves nothing: it may be a thousand and more."""
    doubtful = None
    for line, cell in numbers:
        if "." in cell or "," in cell:
            marks = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)]
            if len(marks) == 1:
                return marks[0]
            # Where the comma is the decimal mark, spreadsheets do not separate values by it.
            if marks and not doubtful and ("," in cell or delimiter != ","):
                doubtful = line, cell
    if doubtful:
        raise _Unreadable(
            doubtful[0],
            f"'{doubtful[1]}' may hold a decimal mark or a thousands separator. "
            "Say which the decimal mark is (--decimal point or comma).",
        )
    return "."


def _number(line: int, cell: str, mark: str) -> float:
    if not cell:
        raise _Unreadable(line, "a coordinate is missing. Give x, y and z, or remove the row.")
    if _NUMBER[mark].fullmatch(cell) and math.isfinite(value := float(cell.translate(_TO_PYTHON[mark]))):
        return value
    raise _Unreadable(line, f"'{cell[:40]}' is not a number. Write it like -12{mark}5, as in the other rows.")
