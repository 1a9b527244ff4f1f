"""The result of `project`, and the files that it is saved as."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ..core.positions import Positions
from ..formats import datasets, positions
from ..formats.destinations import numbered
from ..formats.output import write_file

_WRITERS = {"table": positions.as_table, "json": positions.as_json, "csv": positions.as_csv}


@dataclass(eq=False)
class Track:
    pixels: list[Positions]
    """Each frame in `unreal` coordinates."""
    coords: str
    format: str
    image_names: Sequence[str]
    notes: list[str] = field(default_factory=list)
    written: list[Path] = field(default_factory=list)

    @cached_property
    def frames(self) -> list[Positions]:
        """Each frame in the coordinates that were asked for, as arrays."""
        return [frame.converted(self.coords) for frame in self.pixels]

    def rows(self, index: int = 0) -> list[dict[str, Any]]:
        """The `objects` that JSON has for one of the frames."""
        return positions.as_rows(self.frames[index], self.coords)

    def text(self, format: str | None = None) -> str:
        format = format or self.format
        if format in _WRITERS:
            return _WRITERS[format](self.frames, self.coords)
        classes = datasets.class_names(self.pixels)
        if format == "coco":
            return datasets.as_coco(self.pixels, classes, self.image_names)
        datasets.require_single_frame(len(self.pixels))
        return datasets.as_yolo(self.pixels[0], classes)

    def files(self, paths: Sequence[Path]) -> dict[Path, bytes]:
        """The contents of the files that `output_paths` named."""
        if self.format != "yolo":
            return {paths[0]: self.text().encode()}
        folder = paths[0].parent
        classes = datasets.class_names(self.pixels, datasets.read_classes(folder))
        labels = (datasets.as_yolo(frame, classes).encode() for frame in self.pixels)
        return {
            folder / datasets.CLASSES_FILE: datasets.classes_text(classes).encode(),
            **dict(zip(paths, labels, strict=True)),
        }

    def write(self, path: Path, data: bytes) -> None:
        write_file(path, data)
        self.written.append(path)


def output_paths(output: Path, format: str, frames: range, image_names: Sequence[str]) -> list[Path]:
    """One file, but for YOLO one for each frame. In a folder, those are named after the images."""
    if format != "yolo":
        return [output]
    if output.is_dir() or not output.suffix:
        return [output / Path(name).with_suffix(".txt") for name in image_names]
    return numbered(output, frames)
