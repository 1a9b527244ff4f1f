"""What a run of `project` takes from the scene, and what to say when that gives nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...blender.scene.members import has_geometry, rendered_objects, roles
from ...blender.screen.groups import Grouping, ObjectGroup, all_groups, find_heads, named_groups
from ...core.screen.positions import Positions
from ...errors import OctaviewError, listed
from ...formats.screen_settings import ProjectSettings


@dataclass(frozen=True)
class Choice:
    groups: Sequence[ObjectGroup] = ()
    is_everything: bool = False
    remark: str = ""  # where the user may not know what was taken


def choose(
    scene: Any,
    layer: Any,
    objects: Iterable[Any] | None,
    settings: ProjectSettings,
    *,
    labels: bool,
    everything: bool,
) -> Choice:
    """Without `objects`, the selection; but all that renders for labels, or if no geometry is selected."""
    automatic: Grouping = "labels" if labels and settings.points != "instances" else "none"
    grouping = automatic if settings.group == "auto" else settings.group
    if objects is not None:
        heads = find_heads(scene, [objects] if isinstance(objects, str) else objects)
        if not heads:
            raise OctaviewError("Nothing is selected. Select the objects to project.")
        return Choice(named_groups(scene, heads, grouping))
    selected = sorted(() if labels or everything else layer.objects.selected, key=lambda obj: obj.name)
    groups = named_groups(scene, selected, grouping) if selected else []
    members = {obj for group in groups for obj in group.members}
    if settings.points == "bones":
        is_useful = any(obj.type == "ARMATURE" for obj in members)
    else:
        is_useful = any(
            map(has_geometry, members.intersection(rendered_objects(scene, layer) if members else ()))
        )
    if is_useful:
        names = listed([f"'{obj.name}'" for obj in selected])
        return Choice(groups, remark=f"Took the saved selection: {names}. --objects names others.")
    seen = [obj for obj, role in roles(scene, layer).items() if role == "seen"]
    return Choice(all_groups(scene, seen, grouping), is_everything=True)


def no_box_notes(frames: Sequence[Positions], *, labels: bool) -> list[str]:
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
