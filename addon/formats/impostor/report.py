"""The result of a quality check, and its JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...atlas.quality import Quality
from ...core.impostor.lighting import LitScore
from ...core.impostor.scores import Picture, Score, popping
from ...files.destinations import require_suffix
from ...files.json_file import encode_object
from ...files.ledger import Writer
from ...files.ownership import BLANK_SEAL, sealed
from .report_frame import MARK
from .report_page import report_page
from .sidecar import Sidecar
from .verdict import Verdict


class Shots(NamedTuple):
    """The pictures of a source, or of an impostor at one quality level."""

    between: list[Picture]  # from directions between the cells
    turntable: list[Picture]
    orbits: list[list[Picture]]
    smaller: Mapping[str, list[Picture]]  # as `between`, by the names in SMALLER


@dataclass(frozen=True, eq=False)
class Report:
    name: str
    sidecar: Sidecar
    verdict: Verdict
    overdraw_saved: float
    directions: np.ndarray
    source: Shots
    shots: Mapping[Quality, Shots]
    reason: str = ""  # why Cycles drew the impostor in place of the engines' shader
    poses: Sequence[int] | None = None  # of an animated one: that which each direction shows

    @cached_property
    def levels(self) -> dict[str, dict[str, float]]:
        """The figures by quality level. Where Cycles drew, none is lit or of a smaller size."""
        levels: dict[str, dict[str, float]] = {}
        for quality, shots in self.shots.items():
            jump = max(map(popping, self.source.orbits, shots.orbits))
            figures = {**asdict(Score.of(self.source.between, shots.between)), "popping": jump}
            if lit := LitScore.of(self.source.between, shots.between):
                figures |= lit._asdict()
            for size, pictures in shots.smaller.items():
                figures[f"wrong_pixels_{size}"] = Score.of(self.source.smaller[size], pictures).wrong_pixels
            figures["texture_reads"] = self.sidecar.reads(quality)
            levels[quality] = {name: round(value, 4) for name, value in figures.items()}
        return levels

    @property
    def fitted_to(self) -> Quality | None:
        return self.sidecar.fitted_to

    @property
    def quality(self) -> Quality:
        return self.sidecar.shipped_quality

    @property
    def pixels(self) -> int:
        """Across each picture."""
        return len(self.source.between[0].colour)

    @property
    def notes(self) -> tuple[str, ...]:
        if not self.reason:
            return ()
        return (
            f"Cycles drew the impostor with its Blender material, because {self.reason}. That leaves out the "
            "engines' mip levels, their alpha test and their one sample for each pixel, so the figures "
            "differ from a game's, and there are none under light or for smaller sizes.",
        )

    def wrong_by_direction(self, quality: Quality) -> list[float]:
        pairs = zip(self.source.between, self.shots[quality].between, strict=True)
        return [round(Score.of([source], [impostor]).wrong_pixels, 4) for source, impostor in pairs]

    def json(self) -> bytes:
        content: dict[str, Any] = {
            "report": MARK,
            "format": 1,
            "seal": BLANK_SEAL,
            "name": self.name,
            "verdict": {"text": self.verdict.text, **asdict(self.verdict)},
            "pixels": self.pixels,
            **self.levels,
            "quality": self.quality,
            "fitted_to": self.fitted_to,
            "mebibytes": round(self.sidecar.mebibytes, 3),
            "compressed": self.sidecar.packed is not None,
            "drawn_with": "cycles" if self.reason else "shader",
            "notes": self.notes,
            "overdraw_saved": round(self.overdraw_saved, 4),
            "directions": self.directions.round(4).tolist(),
            **({"poses": self.poses} if self.poses else {}),
            "wrong_pixels_by_direction": {
                quality: self.wrong_by_direction(quality) for quality in self.shots
            },
        }
        return sealed(encode_object(content))

    def html(self) -> bytes:
        return report_page(self)


def report_paths(output: Path, name: str) -> tuple[Path, Path]:
    """The JSON file and the page, for either one's path or for a folder. Neither may replace another file."""
    suffixes = (".html", ".htm", ".json")
    if not output.is_dir():
        require_suffix(output, "a page, with JSON beside it", *suffixes)
    if output.is_dir() or output.suffix.lower() not in suffixes:
        output = output / f"{name}_report.html"
    paths = (
        output.with_suffix(".json"),
        output.with_suffix(".html") if output.suffix.lower() == ".json" else output,
    )
    Writer().require(paths)
    return paths


def write_report(report: Report, json_path: Path, html_path: Path) -> None:
    Writer().write([(json_path, report.json()), (html_path, report.html())])
