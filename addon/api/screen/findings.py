"""What to tell the user about a result: why it is empty, and what in it may mislead."""

from collections.abc import Sequence

import numpy as np

from ...blender.scene.notes import absence_notes, displacement_notes
from ...blender.screen.pins import PIN_ADVICE
from ...core.camera.panorama import Panorama
from ...core.screen.positions import Positions
from ...errors import OctaviewError, listed
from ...formats.screen_settings import (
    KINDS_WITH_BOXES,
)
from .measuring import Measurement

_NOTHING_FOUND = {
    "bones": "None of the objects is an armature with bones. Choose one.",
    "instances": "None of the objects has rendered instances. Choose an object that makes some.",
    "pins": PIN_ADVICE,
}


def require_points(measurement: Measurement, frames: Sequence[Positions]) -> None:
    if any(len(positions.xy) for positions in frames):
        return
    subject = "The scene has no" if measurement.choice.is_everything else "The objects have no"
    fallback = f"{subject} rendered geometry. Add some, or choose objects and project their origins."
    causes = [
        _NOTHING_FOUND.get(measurement.settings.points, fallback),
        *absence_notes(measurement.scene, measurement.layer),
    ]
    if measurement.is_labelling:
        causes.append("Fog, shadow catchers, holdouts and what is fully transparent get no label.")
    raise OctaviewError(" ".join(causes))


def result_notes(measurement: Measurement, frames: Sequence[Positions]) -> list[str]:
    choice, settings, engine = measurement.choice, measurement.settings, measurement.scene.render.engine
    notes = []
    roots = (group.root for group in choice.groups if group.root)
    hidden = [obj.name for obj in roots if obj.hide_render and obj.type == "MESH"]
    lacks_geometry = settings.points != "pins" and (measurement.with_boxes or settings.points != "origins")
    if hidden and lacks_geometry and not choice.is_everything:
        notes.append(f"Disabled in renders, and so without geometry: {listed(hidden)}.")
    if measurement.with_boxes and settings.points in KINDS_WITH_BOXES and not settings.visibility:
        notes += displacement_notes((obj for group in choice.groups for obj in group.members), engine)
    if measurement.with_boxes:
        notes += _no_box_notes(frames, labels=measurement.is_labelling)
    if engine != "CYCLES" and any(isinstance(positions.shot.view, Panorama) for positions in frames):
        notes.append("Only Cycles renders panoramic cameras. These are the pixels that it would give.")
    return notes


def _no_box_notes(frames: Sequence[Positions], *, labels: bool) -> list[str]:
    """Why no frame has a label, or else a box, if none has."""
    causes: dict[str, str] = {}
    for positions in frames:
        seen, names = positions.visibility if labels else None, positions.points.names
        boxes = seen.box if seen else positions.box
        if (boxes[:, 2:] > boxes[:, :2]).all(axis=1).any() or not positions.points.categories:
            return []
        solid = set(positions.points.row_of.tolist())
        for row, name in enumerate(names):
            if row not in solid:
                cause = "Without geometry that renders"
            elif np.isnan(positions.box[row, 0]):
                cause = "Outside the camera's picture"
            else:
                cause = "Hidden by other things" if seen and seen.share[row] == 0 else "Covering no pixel"
            causes[name] = cause
    # An empty on its own has a position and no box, as its user expects.
    if not labels and set(causes.values()) <= {"Without geometry that renders"}:
        return []
    kinds = dict.fromkeys(causes.values())
    why = ". ".join(f"{kind}: {listed([repr(n) for n in causes if causes[n] == kind])}" for kind in kinds)
    return [f"Nothing {'is labelled' if labels else 'has a box'}. {why}."]
