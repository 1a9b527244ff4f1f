"""Reach the verdict on an impostor, from a few views."""

from collections.abc import Sequence

from bpy.types import Object

from ...formats.impostor.verdict import Verdict
from ...steps import Steps
from .checking import score_steps
from .handle import Impostor

_MOST_WRONG = 0.15


def verdict_steps(impostor: Impostor, objects: Sequence[Object] | None) -> Steps[Verdict]:
    """Against objects, or else against all that the current scene renders."""
    sidecar = impostor.sidecar.completed()
    wrong = (yield from score_steps(impostor, objects, impostor.quality)).unlit.wrong_pixels
    detail = f"{wrong:.1%} of its pixels are wrong. It takes {sidecar.mebibytes:.3g} MiB."
    if wrong > _MOST_WRONG:
        return Verdict("poor", "Not good enough", detail, "", sidecar.mebibytes, wrong)
    return Verdict("good", "Good enough", detail, "", sidecar.mebibytes, wrong)
