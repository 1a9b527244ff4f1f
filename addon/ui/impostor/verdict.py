"""The verdict on the last bake, as the panel shows it."""

from typing import Literal

from bpy.types import UILayout

from ...api.impostor.last_bake import last_verdict
from ..layout import paragraph
from .state import OctaviewLastBake

_ICONS: dict[str, Literal["CHECKMARK", "INFO", "ERROR", "FILE_REFRESH"]] = {
    "good": "CHECKMARK",
    "far": "INFO",
    "poor": "ERROR",
    "out_of_date": "FILE_REFRESH",
}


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
