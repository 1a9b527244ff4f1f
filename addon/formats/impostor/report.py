"""The result of a quality check, as JSON and as one self-contained page."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import numpy as np

from ...atlas.clips import in_words
from ...atlas.quality import DEFAULT_QUALITY, QUALITIES, Quality
from ...core.impostor.inspection import SMALLER
from ...core.impostor.lighting import LitScore, lit_pictures
from ...core.impostor.scores import Picture, Score, popping, wrong_mask
from ...files.destinations import require_suffix
from ...files.json_file import encode_object
from ...files.ledger import Writer
from ...files.ownership import BLANK_SEAL, sealed
from ...files.png import encode_png
from .sidecar import Sidecar

_MARK = "Octaview quality report"
_WORST_SHOWN = 6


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
        return next((each for each in QUALITIES if each == (self.sidecar.fit or {}).get("quality")), None)

    @property
    def quality(self) -> Quality:
        """The level that ships: its first target's, or else the one that it was made for."""
        return next(iter((self.sidecar.qualities or {}).values()), self.fitted_to or DEFAULT_QUALITY)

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
            "report": _MARK,
            "format": 1,
            "seal": BLANK_SEAL,
            "name": self.name,
            "pixels": len(self.source.between[0].colour),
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
        sidecar = self.sidecar
        cells = sidecar.atlas_layout.cells_in_words(" x ", " frames")
        facts = [
            f"{sidecar.layout}, {cells} of {sidecar.atlas_layout.cell_texels:.0f} pixels",
            f"{sidecar.mebibytes:.3g} MiB in an engine, {'compressed' if sidecar.packed else 'uncompressed'}",
            f"the card saves {self.overdraw_saved:.0%} of overdraw",
        ]
        if sidecar.clips and self.poses:
            facts.append(
                f"{escape(in_words(sidecar.clips))}, of which {len(set(self.poses))} poses are compared"
            )
        if sidecar.switch_distance and sidecar.screen_size:
            facts.append(
                f"switch beyond {sidecar.switch_distance:g} units, at screen size {sidecar.screen_size:g}"
            )
        turning = [("source", self.source), *self.shots.items()]
        page = Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8")).substitute(
            mark=f"{_MARK}. {BLANK_SEAL}",
            name=escape(self.name),
            facts="; ".join(facts),
            count=len(self.directions),
            pixels=len(self.source.between[0].colour),
            rows="".join(map(self._row, self.shots)),
            notes="".join(f'<p class="note">{escape(note)}</p>' for note in self.notes),
            steps=len(self.source.turntable),
            turntables="".join(
                _figure(f'<div class="turntable">{_image(_strip(shots.turntable))}</div>', name)
                for name, shots in turning
            ),
            lit=self._lit_pictures(),
            spheres="".join(_figure(self._error_map(quality), quality) for quality in self.shots),
            worst_error=f"{self._worst_error:.0%}",
            comparisons="".join(
                map(
                    self._comparison,
                    np.argsort(self.wrong_by_direction(self.quality))[::-1][:_WORST_SHOWN],
                )
            ),
        )
        return sealed(page.encode(errors="replace"))

    def _row(self, quality: Quality) -> str:
        figures = self.levels[quality]
        marks = ["ships"] * (quality == self.quality) + ["fitted to"] * (quality == self.fitted_to)
        wrong = [figures.get(f"wrong_pixels{size}") for size in ("", *(f"_{size}" for size in SMALLER))]
        wrong += [figures.get("lit_wrong_pixels"), figures.get("brightness_error")]
        cells = [
            *("&ndash;" if share is None else f"{share:.1%}" for share in wrong),
            f"{figures['iou']:.3f}",
            f"{figures['normal_error']:.1f}&deg;",
            f"{figures['popping']:.3f}",
            f"{figures['texture_reads']}",
        ]
        return f"<tr><th><small>{', '.join(marks)}</small> {quality}<td>{'<td>'.join(cells)}</tr>"

    def _lit_pictures(self) -> str:
        """From the lowest lit view."""
        has_sun = [index for index, each in enumerate(self.source.between) if each.sunlight is not None]
        if self.reason or not has_sun:
            return ""
        index = min(has_sun, key=lambda index: abs(self.directions[index, 2]))
        rows = (
            "".join(_figure(_image(each.colour), name) for each in lit_pictures(shots.between[index]))
            for name, shots in (("source", self.source), (self.quality, self.shots[self.quality]))
        )
        return "<h2>Under four suns</h2>" + "".join(f'<div class="row">{row}</div>' for row in rows)

    @cached_property
    def _worst_error(self) -> float:
        return max(0.01, *(max(self.wrong_by_direction(quality)) for quality in self.shots))

    def _error_map(self, quality: Quality) -> str:
        """The view sphere from above, with equal areas."""
        full = self.sidecar.atlas_layout.is_whole_sphere or self.directions[:, 2].min() < 0
        scale = 100 / (2 if full else 2**0.5)
        marks = [f'<circle r="{scale * 2**0.5:.1f}" class="horizon"/>']
        for (x, y, z), wrong in zip(self.directions, self.wrong_by_direction(quality), strict=True):
            reach = scale * (2 / max(1 + z, 1e-9)) ** 0.5
            heat, size = wrong / self._worst_error, min(70 / len(self.directions) ** 0.5, 13)
            marks.append(
                f'<circle cx="{x * reach:.1f}" cy="{-y * reach:.1f}" r="{size:.1f}" '
                f'fill="hsl({55 - 55 * heat:.0f} 90% {92 - 52 * heat:.0f}%)">'
                f"<title>{wrong:.1%} wrong, from {_bearing(x, y, z)}</title></circle>"
            )
        return f'<svg viewBox="-115 -115 230 230">{"".join(marks)}</svg>'

    def _comparison(self, index: int) -> str:
        source = self.source.between[index]
        figures = [_figure(_image(source.colour), f"source, {_bearing(*self.directions[index])}")]
        figures += [
            _figure(_image(shots.between[index].colour), quality) for quality, shots in self.shots.items()
        ]
        marked = source.colour // np.array([1, 1, 1, 4], np.uint8)
        marked[wrong_mask(source, self.shots[self.quality].between[index])] = (255, 40, 40, 255)
        figures.append(_figure(_image(marked), f"wrong in {self.quality}"))
        return f'<div class="row">{"".join(figures)}</div>'


def _bearing(x: float, y: float, z: float) -> str:
    return f"{np.degrees(np.arctan2(x, -y)) % 360:.0f}&deg; round, {np.degrees(np.arcsin(z)):.0f}&deg; up"


def _strip(pictures: Sequence[Picture]) -> np.ndarray:
    return np.concatenate([picture.colour for picture in pictures])


def _image(pixels: np.ndarray) -> str:
    return f'<img alt="" src="data:image/png;base64,{b64encode(encode_png(pixels)).decode()}">'


def _figure(content: str, caption: str) -> str:
    return f"<figure>{content}<figcaption>{caption}</figcaption></figure>"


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
