"""What the pages of an impostor's report and of a set's have in common."""

import re
from html import escape
from pathlib import Path
from string import Template

from ...files.ownership import BLANK_SEAL, sealed
from .verdict import Verdict

MARK = "Octaview quality report"


def page(name: str, body: str) -> bytes:
    template = Template(page_part(".html"))
    text = template.substitute(
        mark=f"{MARK}. {BLANK_SEAL}", name=escape(name), style=page_part(".css"), body=body
    )
    return sealed(text.encode(errors="replace"))


def page_part(suffix: str) -> str:
    return Path(__file__).with_name("report" + suffix).read_text(encoding="utf-8")


def verdict_box(verdict: Verdict) -> str:
    advice = re.sub(r"\(--[^)]*\)", r"<code>\g<0></code>", escape(verdict.advice))  # which stays on one line
    return (
        f'<section class="verdict {verdict.grade}"><strong>{verdict.headline}.</strong>\n'
        f"<p>{escape(verdict.detail)}</p>\n<p>{advice}</p></section>\n"
    )
