"""The verdict on the last bake, as the scene keeps it and the panel shows it."""

import json
from dataclasses import asdict
from typing import Literal

from bpy.types import UILayout

from ...formats.impostor.verdict import Grade, Verdict
from ..layout import paragraph
from .state import OctaviewLastBake

_ICONS: dict[Grade, Literal["CHECKMARK", "INFO", "ERROR", "FILE_REFRESH"]] = {
    "good": "CHECKMARK",
    "far": "INFO",
    "poor": "ERROR",
    "out_of_date": "FILE_REFRESH",
}


def keep_verdict(last: OctaviewLastBake, verdict: Verdict | None) -> None:
    last.verdict = json.dumps(asdict(verdict)) if verdict else ""


def last_verdict(last: OctaviewLastBake) -> Verdict | None:
    return Verdict(**json.loads(last.verdict)) if last.verdict else None


def draw_verdict(layout: UILayout, last: OctaviewLastBake) -> None:
    if not (verdict := last_verdict(last)):
        return
    box = layout.box()
    row = box.row()
    row.alert = verdict.grade in ("poor", "out_of_date")
    row.label(icon=_ICONS[verdict.grade])
    paragraph(row, f"{verdict.headline}.", indent=6)
    for text in (verdict.detail, verdict.advice):
        paragraph(box, text, indent=2)
