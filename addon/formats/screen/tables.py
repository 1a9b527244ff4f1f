"""Screen positions as a table, JSON or CSV."""

from __future__ import annotations

import csv
import io
import json
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...core.screen.positions import Coords, Positions, caption

_CORNERS = ("min_x", "min_y", "max_x", "max_y")
# Values of several numbers, which CSV spreads over a column each.
_SPREAD = {"box": _CORNERS, "visible_box": _CORNERS, "indicator": ("x", "y", "angle")}
_FORMULA_STARTS = ("=", "+", "-", "@")


def _listed(values: np.ndarray, digits: int) -> list[Any]:
    """Rounded numbers, or lists of them, with None for what is missing."""
    listed = (np.round(values, digits) + 0.0).tolist()
    for row in np.flatnonzero(~np.isfinite(values).all(axis=tuple(range(1, values.ndim)))).tolist():
        listed[row] = None
    return listed


def columns(positions: Positions, coords: Coords) -> dict[str, list[Any]]:
    """The fields of a frame's rows, by their names in JSON."""
    digits = 8 if coords == "ndc" else 4
    seen, edge = positions.visibility, positions.indicators
    fields: dict[str, list[Any]] = {
        "name": list(positions.points.names),
        "x": _listed(positions.xy[:, 0], digits),
        "y": _listed(positions.xy[:, 1], digits),
        "depth": _listed(positions.depth, 6),
        "in_front": positions.in_front.tolist(),
        "on_screen": positions.on_screen.tolist(),
        "box": _listed(positions.box, digits),
        "visible": _listed(seen.share, 6) if seen else [None] * len(positions.xy),
    }
    if seen:
        fields["visible_box"] = _listed(seen.box, digits)
        fields["hidden"] = np.where(positions.on_screen, seen.hidden, np.array(None)).tolist()
    if edge:
        arrows = np.column_stack([edge.xy, edge.angle])
        fields["indicator"] = _listed(np.where(edge.at_edge[:, None], arrows, np.nan), digits)
    return fields


def as_rows(positions: Positions, coords: Coords) -> list[dict[str, Any]]:
    fields = columns(positions, coords)
    return [dict(zip(fields, values, strict=True)) for values in zip(*fields.values(), strict=True)]


def as_json(frames: Sequence[Positions], coords: Coords) -> str:
    """One line for each point, so that the file can be read and compared."""
    blocks = []
    for positions in frames:
        rows, (width, height) = as_rows(positions, coords), positions.shot.size
        frame = {"frame": positions.frame, "camera": positions.shot.camera, "width": width, "height": height}
        # A quote inside a name is escaped, so this matches only the start of a row.
        block = json.dumps({**frame, "objects": rows}, ensure_ascii=False).replace(
            '{"name": ', '\n    {"name": '
        )
        blocks.append("\n  " + block.replace(", \n", ",\n"))
    return f'{{"format": 1, "coords": "{coords}", "frames": [{",".join(blocks)}]}}\n'


def _as_text(name: str) -> str:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    return f"'{name}" if name.lstrip().startswith(_FORMULA_STARTS) or name.startswith(("\t", "\r")) else name


def as_csv(frames: Sequence[Positions], coords: Coords) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    for positions in frames:
        spread: dict[str, Any] = {}
        for key, values in columns(positions, coords).items():
            if key in _SPREAD:
                for index, suffix in enumerate(_SPREAD[key]):
                    spread[f"{key}_{suffix}"] = [value and value[index] for value in values]
            elif key in ("in_front", "on_screen", "hidden"):
                spread[key] = map({True: "true", False: "false"}.get, values)
            else:
                spread[key] = map(_as_text, values) if key == "name" else values
        if not text.tell():
            writer.writerow(["frame", "camera", "width", "height", *spread])
        lead = (positions.frame, _as_text(positions.shot.camera), *positions.shot.size)
        writer.writerows(lead + row for row in zip(*spread.values(), strict=True))
    return text.getvalue()


def _cell(value: str | float | list[float] | None, digits: int) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return value if value.isprintable() else repr(value)[1:-1]
    if isinstance(value, list):
        return " ".join(f"{number:z.{digits}f}" for number in value)
    return f"{value:z.{digits}f}"


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _table_lines(positions: Positions, coords: Coords) -> Iterator[str]:
    width, height = positions.shot.size
    camera = _cell(positions.shot.camera, 0)
    yield f"Frame {positions.frame}, camera {camera}, {width} x {height}, {coords} coordinates"
    aligned = []
    for key, values in columns(positions, coords).items():
        if key == "visible" and not positions.visibility:
            continue
        digits = 3 if key in ("depth", "visible") else 4 if coords == "ndc" else 2
        cells = [key, *(_cell(value, digits) for value in values)]
        widths = list(map(_width, cells))
        widest = max(widths)
        gaps = [" " * (widest - used) for used in widths]
        aligned.append(
            map(str.__add__, *((cells, gaps) if key == "name" or key in _SPREAD else (gaps, cells)))
        )
    for row in zip(*aligned, strict=True):
        yield "  ".join(row).rstrip()


def as_table(frames: Sequence[Positions], coords: Coords) -> str:
    return "\n".join("\n".join(_table_lines(positions, coords)) + "\n" for positions in frames)


def summary(positions: Positions, coords: Coords, most: int) -> tuple[str, list[tuple[str, ...]]]:
    """A heading and the first rows, short enough for a side panel."""
    rows, seen = [], positions.visibility
    for row in range(min(most, len(positions.xy))):
        cells = caption(
            positions.points.names[row], positions.xy[row].tolist(), coords, names=True, numbers=True
        )
        if seen and np.isfinite(seen.share[row]):
            cells.append(f"{seen.share[row]:.0%}")
        elif positions.in_front[row] and not positions.on_screen[row]:
            cells.append("(off)")
        elif seen and seen.hidden[row]:
            cells.append("(hidden)")
        rows.append(tuple(cells))
    return "Frame {}, {} x {}".format(positions.frame, *positions.shot.size), rows
