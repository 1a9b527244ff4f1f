"""A page that shows every impostor of a folder. It has no script."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..errors import OctaviewError
from ..files.ownership import BLANK_SEAL
from ..formats.impostor.sidecar import Sidecar, read_sidecar


def contact_sheet(directory: Path, entries: Sequence[dict[str, Any]]) -> str:
    """`entries` are those of the summary."""
    cards, failures = [], []
    for entry in entries:
        if entry["status"] == "failed":
            failures.append(_failure(entry, entry["message"]))
            continue
        try:
            cards.append(_card(entry, read_sidecar(directory / entry["sidecar"])))
        except OctaviewError as error:
            failures.append(_failure(entry, str(error)))
    title = "1 impostor" if len(cards) == 1 else f"{len(cards)} impostors"
    if failures:
        title += f", {len(failures)} failed"
    style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    lines = [
        '<!DOCTYPE html><html lang="en"><meta charset="utf-8">',
        f'<meta name="generator" content="{BLANK_SEAL}">',
        '<meta name="viewport" content="width=device-width">',
        f"<title>{escape(directory.name)}: {title}</title><style>\n{style}</style>",
        f"<h1>{escape(directory.name)} <small>{title}</small></h1>",
        *(["<table>", *failures, "</table>"] if failures else []),
        *("<main>", *cards, "</main></html>\n"),
    ]
    return "\n".join(lines)


def _source(entry: dict[str, Any]) -> str:
    return escape(Path(entry["file"]).name + (entry["part"] and f" ({entry['part']})"))


def _failure(entry: dict[str, Any], cause: str) -> str:
    return f'<tr><th title="{escape(entry["file"])}">{_source(entry)}</th><td>{escape(cause)}</td></tr>'


def _card(entry: dict[str, Any], sidecar: Sidecar) -> str:
    folder = Path(entry["sidecar"]).parent.name
    links = {kind: quote(f"{folder}/{name}") for kind, name in sidecar.maps.items()}
    layout = sidecar.atlas_layout
    picture = quote(f"{folder}/{sidecar.picture}")
    grid, (row, column) = (
        (1, (0, 0))
        if sidecar.packed or sidecar.preview
        else (layout.grid, layout.row_and_column(layout.front_cell))
    )
    size = f"fitted, {sidecar.mebibytes:.3g} MiB" if sidecar.packed else f"{sidecar.size} px"
    size += f" of {escape(sidecar.shared)}" if sidecar.shared else ""
    cells = layout.cells_in_words("&times;")
    maps = " ".join(f'<a href="{link}">{escape(kind)}</a>' for kind, link in links.items())
    return (
        f'<figure><a class="frame" href="{picture}">'
        f'<img src="{picture}" alt="" loading="lazy" '
        f'style="--grid:{grid};--column:{column};--row:{row}"></a>'
        f"<figcaption><b>{escape(entry['name'])}</b>"
        f'<span title="{escape(entry["file"])}">{_source(entry)}</span>'
        f'<span title="{escape(entry["message"])}">{sidecar.layout}, {cells}, {size}</span>'
        f"<span>{maps}</span></figcaption></figure>"
    )
