"""What a run of `project` takes from the scene."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bpy.types import Collection, Object, Scene, ViewLayer

from ...blender.scene.members import has_geometry, rendered_objects, seen_objects
from ...blender.screen.groups import Grouping, ObjectGroup, all_groups, find_heads, named_groups
from ...blender.screen.pins import PIN_ADVICE, may_pin
from ...errors import OctaviewError, listed
from ...formats.screen_settings import ProjectSettings

Pick = Object | Collection | str  # a text is the name of either


@dataclass(frozen=True)
class Choice:
    groups: Sequence[ObjectGroup] = ()
    is_everything: bool = False
    remark: str = ""  # where the user may not know what was taken


def choose(
    scene: Scene,
    layer: ViewLayer,
    objects: Iterable[Pick] | None,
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
    elif settings.points == "pins":
        if not (is_useful := any(map(may_pin, members))):
            raise OctaviewError(f"Nothing to pin is selected or named. {PIN_ADVICE}")
    else:
        is_useful = any(
            map(has_geometry, members.intersection(rendered_objects(scene, layer) if members else ()))
        )
    if is_useful:
        names = listed([f"'{obj.name}'" for obj in selected])
        return Choice(groups, remark=f"Took the saved selection: {names}. --objects names others.")
    return Choice(all_groups(scene, seen_objects(scene, layer), grouping), is_everything=True)
