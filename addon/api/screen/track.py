"""The result of `project`, and the files that it is saved as."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from ...core.screen.positions import Coords, Positions
from ...files.ledger import Writer
from ...files.locks import lock
from ...files.ownership import sealed
from ...files.staging import lock_path, staging_in, writing
from ...formats.screen import datasets, tables
from ...formats.screen.classes_file import CLASSES_FILE, ClassesFile
from ...formats.screen.compositing.plate import Plate
from ...formats.screen_settings import COMPOSITING_FORMATS, PositionFormat
from .compositing import Composite

_WRITERS = {"table": tables.as_table, "json": tables.as_json, "csv": tables.as_csv}


class ShortTable(NamedTuple):
    """The first rows of one frame, for a side panel."""

    heading: str
    rows: list[tuple[str, ...]]
    points: int  # in the whole frame


@dataclass(eq=False)
class Track:
    pixels: list[Positions]
    """Each frame in `unreal` coordinates."""
    coords: Coords
    format: PositionFormat
    image_names: Sequence[str]
    notes: list[str] = field(default_factory=list)
    written: list[Path] = field(default_factory=list)
    plate: Plate = field(init=False)

    @cached_property
    def composite(self) -> Composite:
        return Composite(self.pixels, self.plate)

    @cached_property
    def frames(self) -> list[Positions]:
        """Each frame in the coordinates that were asked for, as arrays."""
        return [frame.converted(self.coords) for frame in self.pixels]

    def rows(self, index: int = 0) -> list[dict[str, Any]]:
        """The `objects` that JSON has for one of the frames."""
        return tables.as_rows(self.frames[index], self.coords)

    def short_table(self, frame: int, most_rows: int) -> ShortTable:
        """Of the frame that is nearest to this one."""
        nearest = min(self.pixels, key=lambda each: abs(each.frame - frame))
        heading, rows = tables.summary(nearest.converted(self.coords), self.coords, most_rows)
        return ShortTable(heading, rows, len(nearest.xy))

    def text(self, format: PositionFormat | None = None, *, is_file: bool = False) -> str:
        format = format or self.format
        if format in COMPOSITING_FORMATS:
            return self.composite.text(format, is_file=is_file)
        if format in _WRITERS:
            return _WRITERS[format](self.frames, self.coords)
        classes = datasets.class_names(self.pixels)
        if format == "coco":
            return datasets.as_coco(self.pixels, classes, self.image_names)
        datasets.require_single_frame(len(self.pixels))
        return datasets.as_yolo(self.pixels[0], classes)

    def save(self, writer: Writer, paths: Sequence[Path], pictures: Mapping[Path, Path]) -> None:
        """Write the results to `paths`. `pictures` maps each annotation's path to where it was drawn."""
        drawn = ((path, sealed(picture.read_bytes())) for path, picture in pictures.items())
        if self.format != "yolo" or not paths:
            writer.write(chain(drawn, ((path, self.text(is_file=True).encode()) for path in paths)))
            self.written += [*pictures, *paths]
            return
        folder = paths[0].parent
        # The tasks of a farm number their classes one after another.
        with writing(folder), staging_in(folder), lock(lock_path(folder, CLASSES_FILE)):
            known = ClassesFile.read(folder)
            classes = datasets.class_names(self.pixels, known.names)
            labels = (datasets.as_yolo(frame, classes).encode() for frame in self.pixels)
            files = chain(drawn, [(known.path, known.with_classes(classes))], zip(paths, labels, strict=True))
            writer.write(files, amended=[known.path])
        self.written += [*pictures, known.path, *paths]
