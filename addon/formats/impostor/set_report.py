"""The result of checking a whole set: the main figures of each asset, with a link to its own report."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...files.json_file import encode_object
from ...files.ledger import Writer
from ...files.ownership import BLANK_SEAL, sealed

_STYLE = "body { font: 15px/1.5 system-ui, sans-serif; margin: 2em } th, td { padding: .3em 1.2em }"


@dataclass(frozen=True)
class SetReport:
    name: str
    mebibytes: float
    assets: Mapping[str, dict[str, Any]]  # what each one's own JSON holds
    failed: Mapping[str, str]  # why the others could not be checked

    def json(self) -> bytes:
        content = {
            "format": 1,
            "seal": BLANK_SEAL,
            "set": self.name,
            "mebibytes": round(self.mebibytes, 3),
            "assets": self.assets,
            "failed": self.failed,
        }
        return sealed(encode_object(content))

    def html(self, pages: Mapping[str, Path]) -> bytes:
        """`pages` are those of the assets, in the same folder."""
        lines = [
            f'<!doctype html><meta name="generator" content="{BLANK_SEAL}"><meta charset="utf-8">',
            f"<title>{escape(self.name)}: impostor quality</title><style>{_STYLE}</style>",
            f"<h1>{escape(self.name)}</h1><p>{self.mebibytes:.3g} MiB in an engine.</p>",
            "<table><tr><th>Asset<th>MiB<th>Quality<th>Wrong pixels<th>Lit",
            *(_row(name, report, pages[name]) for name, report in self.assets.items()),
            *(f'<tr><th>{escape(name)}<td colspan="4">{escape(why)}' for name, why in self.failed.items()),
            "</table>\n",
        ]
        return sealed("\n".join(lines).encode(errors="replace"))

    def write(self, json_path: Path, html_path: Path, pages: Mapping[str, Path]) -> None:
        Writer().write([(json_path, self.json()), (html_path, self.html(pages))])


def _row(name: str, report: dict[str, Any], page: Path) -> str:
    figures = report[report["quality"]]
    shares = (f"{figures[key]:.1%}" if key in figures else "" for key in ("wrong_pixels", "lit_wrong_pixels"))
    cells = "<td>".join([f"{report['mebibytes']:.3g}", report["quality"], *shares])
    return f'<tr><th><a href="{quote(page.name)}">{escape(name)}</a><td>{cells}'
