"""A sprite sheet's description, and its file: TexturePacker's JSON hash."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from ...atlas.clips import Clip
from ...files.version import version

FORMAT = 1
Pair = tuple[int, int]


class Cell(NamedTuple):
    place: Pair  # in the sheet
    size: Pair
    corner: Pair  # its top-left, from the pivot


class Action(NamedTuple):
    clip: Clip
    cells: Sequence[Sequence[Cell]]  # for each view, each pose


@dataclass(frozen=True)
class Sheet:
    name: str
    size: Pair
    cell_size: Pair
    anchors: Sequence[Pair]  # the pivot's place in each view's cells
    pixels_per_unit: float
    actions: Sequence[Action]
    has_normals: bool
    is_pixel_art: bool

    @property
    def image(self) -> str:
        return f"{self.name}.png"

    @property
    def normal_image(self) -> str:
        return f"{self.name}_n.png"

    def animations(self) -> Iterator[tuple[str, Action, int]]:
        """The name, action and view of each."""
        for action in self.actions:
            yield from ((f"{action.clip.name}_{view}", action, view) for view in range(len(self.anchors)))


def sheet_path(directory: Path, name: str) -> Path:
    return directory / name / f"{name}.json"


def encode_sheet(sheet: Sheet) -> bytes:
    frames, animations = {}, {}
    for name, action, view in sheet.animations():
        # PixiJS keeps the frames of all sheets in one cache.
        keys = animations[name] = [
            f"{sheet.name}/{name}/{pose:03}" for pose in range(len(action.clip.frames))
        ]
        for key, cell in zip(keys, action.cells[view], strict=True):
            frames[key] = _frame(sheet, cell, sheet.anchors[view], action)
    ours = {
        "format": FORMAT,
        "pixels_per_unit": sheet.pixels_per_unit,
        "pixel_art": sheet.is_pixel_art,
        "actions": {clip.pop("name"): clip for clip in (asdict(action.clip) for action in sheet.actions)},
    }
    meta = {
        "octaview": ours,
        "app": "Octaview",
        "version": version(),
        "image": sheet.image,
        **({"normalMap": sheet.normal_image} if sheet.has_normals else {}),
        "format": "RGBA8888",
        "size": _named("wh", sheet.size),
        "scale": "1",
    }
    parts: dict[str, Mapping[str, object]] = {"meta": meta, "animations": animations, "frames": frames}
    text = ",\n".join(f'"{key}": {_on_lines(part)}' for key, part in parts.items())
    return f"{{\n{text}\n}}\n".encode(errors="backslashreplace")


def _frame(sheet: Sheet, cell: Cell, anchor: Pair, action: Action) -> dict[str, object]:
    offset = anchor[0] + cell.corner[0], anchor[1] + cell.corner[1]
    return {
        "frame": _named("xywh", (*cell.place, *cell.size)),
        "rotated": False,
        "trimmed": True,
        "spriteSourceSize": _named("xywh", (*offset, *cell.size)),
        "sourceSize": _named("wh", sheet.cell_size),
        "anchor": _named(
            "xy", [round(at / side, 7) for at, side in zip(anchor, sheet.cell_size, strict=True)]
        ),
        "duration": round(1000 / action.clip.fps),
    }


def _named(keys: str, values: Sequence[float]) -> dict[str, float]:
    return dict(zip(keys, values, strict=True))


def _on_lines(content: Mapping[str, object]) -> str:
    lines = (json.dumps({key: value}, ensure_ascii=False)[1:-1] for key, value in content.items())
    return "{\n  " + ",\n  ".join(lines) + "\n}"
