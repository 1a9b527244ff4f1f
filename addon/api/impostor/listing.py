"""Keep a library's reports current when the open file is baked into its folder."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from bpy.types import Object

from ...batch.summary import list_output
from ...errors import OctaviewError
from ...formats.impostor.folder_names import IMPOSTORS
from ...steps import Steps
from .handle import Impostor
from .judging import verdict_steps


def list_impostor(impostor: Impostor, objects: Sequence[Object] | None) -> Steps[Impostor]:
    """Gives it with any further notes. Its files are written, so it is listed even if this is cancelled."""
    verdict = None
    try:
        with suppress(OctaviewError):  # it is of use without one
            verdict = yield from verdict_steps(impostor, objects)
    finally:
        notes = list_output(IMPOSTORS.name, impostor.path, impostor.summary, verdict)
    return replace(impostor, notes=(*impostor.notes, *notes))
