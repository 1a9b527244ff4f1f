"""A page that shows every asset of a folder, the worst first. It has no script."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote

from ..atlas.maps import alpha_gain
from ..files.ownership import BLANK_SEAL
from ..formats.sprites.folder import SHEETS
from .cards import Card
from .entries import Entry

_SECTIONS = {
    "failed": "Failed",
    "gone": "Source is gone",
    "out_of_date": "Out of date",
    "poor": "Not good enough",
    "far": "Good enough only from far away",
    "unjudged": "No verdict yet",
    "good": "Good enough",
    "sprites": "Sprite sheets",
}
_HINTS = {
    "gone": "These stay until you delete their folders, or bake their set again.",
    "unjudged": "The next run over the library judges these, unless Verdicts is off.",
}
_GAIN = alpha_gain("distance")
_DISTANCE_FILTER = (
    '<svg aria-hidden="true"><filter id="distance"><feComponentTransfer>'
    f'<feFuncA type="linear" slope="{_GAIN}" intercept="{(1 - _GAIN) / 2}"/>'
    "</feComponentTransfer></filter></svg>"
)


def contact_sheet(name: str, entries: Sequence[Entry]) -> str:
    sections: dict[str, list[Entry]] = {key: [] for key in _SECTIONS}
    for entry in sorted(entries, key=_worst_first):
        sections[_section_of(entry)].append(entry)
    sections = {key: each for key, each in sections.items() if each}
    style, totals = Path(__file__).with_suffix(".css").read_text(encoding="utf-8"), _totals(entries)
    lines = [
        '<!DOCTYPE html><html lang="en"><meta charset="utf-8">',
        f'<meta name="generator" content="{BLANK_SEAL}">',
        '<meta name="viewport" content="width=device-width">',
        f"<title>{escape(name)}: {totals}</title><style>\n{style}</style>",
        _DISTANCE_FILTER,  # before the pictures, which may be painted while the rest is still being read
        f"<h1>{escape(name)} <small>{totals}</small></h1><nav>",
        *(f'<a class="{key}" href="#{key}">{_heading(key, each)}</a>' for key, each in sections.items()),
        "</nav>",
    ]
    if any(entry.card and not entry.viewer and entry.product != SHEETS.name for entry in entries):
        lines.append(
            "<p>An impostor gets a viewer with the target three.js. Its Details say how to add one.</p>"
        )
    for key, each in sections.items():
        lines.append(f'<section id="{key}" class="{key}"><h2>{_heading(key, each)}</h2>')
        lines += [f"<p>{_HINTS[key]}</p>"] if key in _HINTS else []
        if key == "failed":
            lines += ["<dl>", *map(_failure, each), "</dl></section>"]
        else:
            lines += ["<div>", *(_figure(e, e.card) for e in each if e.card), "</div></section>"]
    return "\n".join([*lines, "</html>\n"])


def _section_of(entry: Entry) -> str:
    if entry.status == "failed":
        return "failed"
    if entry.gone:
        return "gone"
    if entry.product == SHEETS.name:
        return "sprites"
    return entry.verdict.grade if entry.verdict else "unjudged"


def _worst_first(entry: Entry) -> tuple[tuple[int, float], float]:
    return entry.verdict.rank if entry.verdict else (0, 0), -(entry.mebibytes or 0)


def _heading(key: str, entries: Sequence[Entry]) -> str:
    return f"{_SECTIONS[key]} <b>{len(entries):,}</b>"


def _totals(entries: Sequence[Entry]) -> str:
    made = [entry for entry in entries if entry.card]
    sheets = sum(entry.product == SHEETS.name for entry in made)
    counts = {"impostor": len(made) - sheets, "sprite sheet": sheets}
    words = " and ".join(f"{count:,} {noun}{'s' * (count > 1)}" for noun, count in counts.items() if count)
    parts = [f"{words} in {_memory(sum(entry.mebibytes or 0 for entry in made))}"] if made else []
    parts += [f"{len(entries) - len(made):,} failed"] if len(entries) > len(made) else []
    return ", ".join(parts) or "empty"


def _memory(mebibytes: float) -> str:
    return f"{mebibytes / 1024:,.1f} GiB" if mebibytes >= 999.5 else f"{mebibytes:.3g} MiB"


def _source(entry: Entry) -> str:
    file = os.path.basename(entry.file) or "An unsaved file"  # noqa: PTH119  (far quicker than a Path)
    return escape(file + (entry.part and f" ({entry.part})"))


def _failure(entry: Entry) -> str:
    return f"<dt>{_source(entry)} <small>{escape(entry.file)}</small></dt><dd>{escape(entry.message)}</dd>"


def _figure(entry: Entry, card: Card) -> str:
    folder = quote(entry.folder, errors="surrogateescape")

    def link(file: str) -> str:
        return f"{folder}/{quote(file, errors='surrogateescape')}"

    maps = " ".join(f'<a href="{link(file)}">{escape(label)}</a>' for label, file in card.links.items())
    details = [escape(card.about), _source(entry), maps]
    if entry.viewer and card.viewer:
        target = link(card.viewer) + (f"#{quote(card.name)}" if entry.share else "")
        viewer = f'<a href="{target}">{"Play" if entry.product == SHEETS.name else "Viewer"}</a>'
    else:
        target, viewer = link(next(iter(card.links.values()))), ""
    if not viewer and entry.product != SHEETS.name:
        command = f"octaview export {shlex.quote(f'./{entry.sidecar}')} --target threejs"
        viewer = "<span>No viewer</span>"
        details.append(f"For a viewer, run this in the sheet's folder: <code>{escape(command)}</code>")
    in_set, notes = f" <small>in {escape(entry.folder)}</small>" if entry.share else "", []
    if entry.gone:
        cause = f"'{entry.part}' is no longer in" if entry.gone == "part" else "There is no file"
        notes.append(f"<strong>{escape(f'{cause} {entry.file!r}')}</strong>")
    if verdict := entry.verdict:
        shares = {"wrong": verdict.wrong_pixels, "lit": verdict.lit_wrong_pixels}
        wrong = ", ".join(f"{share:.1%} {word}" for word, share in shares.items() if share is not None)
        notes.append(
            f'<strong class="{verdict.grade}">{escape(verdict.headline)}</strong><br><small>{wrong}</small>'
        )
        details.insert(0, escape(f"{verdict.detail} {verdict.advice}".strip()))
    elif entry.product == SHEETS.name:
        notes.append(details.pop(0))
    return (
        f'<figure><a href="{target}"><img src="{link(card.picture)}" alt="{escape(card.name)}" '
        f'loading="lazy"{_crop(card)}></a><figcaption><h3>{escape(card.name)}{in_set}</h3>'
        f"<p><span>{_memory(card.mebibytes)}</span> {viewer}{_paragraphs(notes)}"
        f"<details><summary>Details</summary>{_paragraphs(details)}</details></figcaption></figure>"
    )


def _paragraphs(texts: Sequence[str]) -> str:
    return "".join(f"<p>{text}" for text in texts)


def _crop(card: Card) -> str:
    """Attributes that show one cell of a whole atlas."""
    if not card.cell:
        return ""
    style = "--grid:{};--row:{};--column:{}".format(*card.cell)
    return f' class="atlas{" distance" * card.has_distance_alpha}" style="{style}"'
