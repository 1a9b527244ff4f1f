"""The result of checking a whole set: the verdict on each asset, with a link to its own report."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...files.json_file import encode_object
from ...files.ledger import Writer
from ...files.ownership import BLANK_SEAL, sealed
from .report_frame import page, verdict_box
from .verdict import Verdict


@dataclass(frozen=True)
class SetReport:
    name: str
    mebibytes: float
    assets: Mapping[str, dict[str, Any]]  # what each one's own JSON holds
    verdicts: Mapping[str, Verdict]
    failed: Mapping[str, str]  # why the others could not be checked

    @property
    def worst_first(self) -> list[tuple[str, Verdict]]:
        return sorted(self.verdicts.items(), key=lambda item: item[1].rank)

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
        good = sum(verdict.grade == "good" for verdict in self.verdicts.values())
        lines = [
            f"<p>Good enough: {good} of {len(self.verdicts) + len(self.failed)}. The worst come first. "
            f"The set takes {self.mebibytes:.3g} MiB in an engine.</p>"
        ]
        for name, why in self.failed.items():
            lines.append(f'<h2>{escape(name)}</h2><p class="note">{escape(why)}</p>')
        for name, verdict in self.worst_first:
            lines.append(
                f'<h2><a href="{quote(pages[name].name)}">{escape(name)}</a></h2>{verdict_box(verdict)}'
            )
        return page(self.name, "\n".join(lines))

    def write(self, json_path: Path, html_path: Path, pages: Mapping[str, Path]) -> None:
        Writer().write([(json_path, self.json()), (html_path, self.html(pages))])
