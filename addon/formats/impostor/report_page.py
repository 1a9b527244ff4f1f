"""An impostor's report as one self-contained page, which leads with the verdict."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from ...atlas.clips import in_words
from ...atlas.quality import QUALITIES, Quality
from ...core.impostor.lighting import lit_pictures
from ...core.impostor.scores import wrong_mask
from ...files.png import encode_png
from .findings import MOST_WRONG, MOST_WRONG_LIT
from .report_frame import page, page_part, verdict_box

if TYPE_CHECKING:
    from .report import Report

_HARDEST_SHOWN = 6
_WRONG_COLOUR = (255, 40, 40)
# The maps have one scale in every report, from none wrong to twice what is good enough.
_SCALE = np.array([(36, 104, 178), (244, 240, 200), (214, 40, 40)])
# By their key in a level's figures: a name, a format, and what it means.
_FIGURES = {
    "wrong_pixels": (
        "Wrong pixels",
        "{:.1%}",
        f"Outline or colour is visibly off, unlit. Up to {MOST_WRONG:.0%} is good enough.",
    ),
    "lit_wrong_pixels": (
        "In sunlight",
        "{:.1%}",
        f"The same with shading and its own shadows. Up to {MOST_WRONG_LIT:.0%} is good enough.",
    ),
    "wrong_pixels_half": ("At half the size", "{:.1%}", "Wrong pixels from twice as far away."),
    "wrong_pixels_quarter": (
        "At a quarter",
        "{:.1%}",
        "From four times as far. The share often rises, as more of it is outline.",
    ),
    "brightness_error": (
        "Brightness out by",
        "{:.1%}",
        "How much lighter or darker it is than the source, in the worst view and sun.",
    ),
    "iou": ("Outline match", "{:.1%}", "Of the area that either covers, how much both do. More is better."),
    "normal_error": ("Normal error", "{:.1f}&deg;", "How far its surfaces face the wrong way, on average."),
    "popping": (
        "Popping",
        "{:.3f}",
        "Its largest jump as the camera turns by a degree, beyond the source's own. 0 is none.",
    ),
    "texture_reads": ("Texture reads", "{}", "What one pixel costs the graphics card. Fewer are faster."),
}
_DIALOG = "<dialog><header><span></span><button>Close</button></header><img><nav></nav></dialog>"


def report_page(report: Report) -> bytes:
    parts = [verdict_box(report.verdict), _facts(report), _turntables(report)]
    if not report.verdict.is_out_of_date:  # or else they would measure the change, and not the impostor
        parts += [_table(report), _error_maps(report), _lit(report)]
    parts += [_hardest(report), _DIALOG, f"<script>\n{page_part('.js')}</script>"]
    return page(report.name, "\n".join(parts))


def _facts(report: Report) -> str:
    sidecar, layout = report.sidecar, report.sidecar.atlas_layout
    kind = f"fitted to {sidecar.fitted_to}" if sidecar.fitted_to else "not fitted"
    facts = [
        f"Its {sidecar.layout} layout has {layout.cells_in_words(' x ', ' frames')}, "
        f"{layout.cell_texels:.0f} pixels each, {kind}, and {'' if sidecar.packed else 'un'}compressed.",
        f"Its card draws {report.overdraw_saved:.0%} fewer pixels than a square one.",
    ]
    if sidecar.switch_distance and sidecar.screen_size:
        facts.append(
            f"It takes over at {sidecar.switch_distance:g} units, or screen size {sidecar.screen_size:g}."
        )
    if sidecar.clips and report.poses:
        facts.append(
            f"It plays {in_words(sidecar.clips)}, of which {len(set(report.poses))} poses are compared."
        )
    notes = "".join(f'<p class="note">{escape(note)}</p>' for note in report.notes)
    return f"<p>{escape(' '.join(facts))}</p>{notes}"


def _levels(report: Report) -> list[Quality]:
    """That are worth showing."""
    return [report.quality] if report.verdict.is_out_of_date else list(report.shots)


def _turntables(report: Report) -> str:
    turning = [("source", report.source), *((level, report.shots[level]) for level in _levels(report))]
    figures = ""
    for name, shots in turning:
        strip = _image(np.concatenate([picture.colour for picture in shots.turntable]), name)
        figures += _figure(f'<div class="turntable">{strip}</div>', _marked(report, name))
    return (
        "<h2>Turntable</h2><p>Unlit, and enlarged. An impostor's outline is hard, as a game's is.</p>"
        f'<div class="row" id="turntables">{figures}</div>'
        '<div class="controls"><button id="pause">Pause</button><input id="angle" type="range" '
        f'aria-label="Angle" value="0" max="{len(report.source.turntable) - 1}"></div>'
    )


def _table(report: Report) -> str:
    levels = _levels(report)
    columns = "".join('<col class="shipped">' if level == report.quality else "<col>" for level in levels)
    heads = "".join(f"<th>{_marked(report, level, '<br>')}" for level in levels)
    rows = "".join(
        f"<tr><th>{name}<small>{meaning}</small>"
        + "".join(f"<td>{form.format(report.levels[level][key])}" for level in levels)
        for key, (name, form, meaning) in _FIGURES.items()
        if key in report.levels[report.quality]
    )
    meanings = " ".join(f"<b>{level}</b>: {QUALITIES[level].help}." for level in levels)
    return (
        f"<h2>The figures</h2><p>From {len(report.directions)} directions between frames, "
        f"{report.pixels} pixels across. The verdict has views of its own, so its figures can differ.</p>"
        f"<table><col>{columns}<thead><tr><th>Quality level{heads}<tbody>{rows}</table><p>{meanings}</p>"
    )


def _error_maps(report: Report) -> str:
    stops = ", ".join(map(_css_colour, _SCALE))
    below = ", and those outside it look from below" if _reaches_below(report) else ""
    maps = "".join(_figure(_error_map(report, level), _marked(report, level)) for level in _levels(report))
    return (
        "<h2>Wrong pixels by direction</h2><p>Each dot is a camera, on a map seen from above. The middle one "
        f"looks straight down, those on the dashed circle look level{below}.</p>"
        f'<div class="legend"><div style="background: linear-gradient(90deg, {stops})"></div>'
        f"<div><span>none wrong</span><span>{MOST_WRONG:.0%}: the limit</span>"
        f'<span>{2 * MOST_WRONG:.0%} or more</span></div></div><div class="row">{maps}</div>'
    )


def _reaches_below(report: Report) -> bool:
    return report.sidecar.atlas_layout.is_whole_sphere or report.directions[:, 2].min() < 0


def _error_map(report: Report, quality: Quality) -> str:
    """The view sphere from above, with equal areas."""
    scale = 100 / (2 if _reaches_below(report) else 2**0.5)
    size = min(70 / len(report.directions) ** 0.5, 13)
    marks = [f'<circle r="{scale * 2**0.5:.1f}" class="horizon"/>']
    marks += ['<text y="-117">back</text><text y="125">front</text>']
    for (x, y, z), wrong in zip(report.directions, report.wrong_by_direction(quality), strict=True):
        reach = scale * (2 / max(1 + z, 1e-9)) ** 0.5
        colour = _css_colour(np.interp(wrong / MOST_WRONG, (0, 1, 2), channel) for channel in _SCALE.T)
        marks.append(
            f'<circle cx="{x * reach:.1f}" cy="{-y * reach:.1f}" r="{size:.1f}" fill="{colour}">'
            f"<title>{wrong:.1%} wrong, from {_bearing(x, y, z)}</title></circle>"
        )
    return f'<svg viewBox="-130 -130 260 260">{"".join(marks)}</svg>'


def _lit(report: Report) -> str:
    """From the lowest lit view."""
    has_sun = [index for index, each in enumerate(report.source.between) if each.sunlight is not None]
    if report.reason or not has_sun:
        return ""
    index = min(has_sun, key=lambda index: abs(report.directions[index, 2]))
    sources, pictures = (
        lit_pictures(each.between[index]) for each in (report.source, report.shots[report.quality])
    )
    pairs = "".join(
        f"<div><h3>Sun {number}</h3>"
        f"{_enlargeable(report, {'source': source.colour, report.quality: picture.colour}, 'pair')}</div>"
        for number, (source, picture) in enumerate(zip(sources, pictures, strict=True), 1)
    )
    heading = "<h2>Under four suns</h2><p>Both are matt, and shadow themselves.</p>"
    return f'{heading}<div class="row pairs">{pairs}</div>'


def _hardest(report: Report) -> str:
    wrong, rows = report.wrong_by_direction(report.quality), ""
    for index in np.argsort(wrong)[::-1][:_HARDEST_SHOWN]:
        source, title = report.source.between[index], f"From {_bearing(*report.directions[index])}"
        pictures = {"source": source.colour}
        pictures |= {level: report.shots[level].between[index].colour for level in _levels(report)}
        marked = source.colour // np.array([1, 1, 1, 4], np.uint8)
        marked[wrong_mask(source, report.shots[report.quality].between[index])] = (*_WRONG_COLOUR, 255)
        title += "" if report.verdict.is_out_of_date else f": {wrong[index]:.1%} wrong"
        rows += f"<h3>{title}</h3>{_enlargeable(report, pictures | {'difference': marked}, 'compared')}"
    heading = "Where they differ most" if report.verdict.is_out_of_date else "The hardest views"
    return (
        f"<h2>{heading}</h2><p>Press a picture to enlarge it. "
        f'<span class="swatch" style="background: {_css_colour(_WRONG_COLOUR)}"></span> '
        f"Red marks where <b>{report.quality}</b> differs from the source.</p>{rows}"
    )


def _enlargeable(report: Report, pictures: dict[str, np.ndarray], kind: str) -> str:
    figures = (
        _figure(f'<button title="Enlarge">{_image(pixels, name)}</button>', _marked(report, name))
        for name, pixels in pictures.items()
    )
    return f'<div class="row {kind}">{"".join(figures)}</div>'


def _marked(report: Report, name: str, gap: str = " ") -> str:
    return f'{name}{gap}<span class="ships">ships</span>' if name == report.quality else name


def _bearing(x: float, y: float, z: float) -> str:
    around, up = round(np.degrees(np.arctan2(x, -y))) % 360, np.degrees(np.arcsin(z))
    return f"{around}&deg; round, {abs(up):.0f}&deg; {'up' if up >= 0 else 'down'}"


def _css_colour(channels: Iterable[float]) -> str:
    return "rgb({:.0f} {:.0f} {:.0f})".format(*channels)


def _image(pixels: np.ndarray, name: str) -> str:
    return f'<img alt="{name}" src="data:image/png;base64,{b64encode(encode_png(pixels)).decode()}">'


def _figure(content: str, caption: str) -> str:
    return f"<figure>{content}<figcaption>{caption}</figcaption></figure>"
