"""How many instances have switched."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import ExitStack

import bpy
from bpy.types import NodesModifier, Scene

from ...properties import assigned
from ...typed import present, untyped
from .dial import Dial, dial_in
from .modifiers import modifiers_of, owner_of, shown_by


def dials_of(modifiers: Iterable[NodesModifier]) -> dict[Dial, list[NodesModifier]]:
    """Each dial, with those of the modifiers that follow it."""
    found = defaultdict(list)
    for modifier in modifiers:
        if dial := dial_in(present(modifier.node_group)):
            found[dial].append(modifier)
    return dict(sorted(found.items(), key=lambda item: item[0].tree.name))


def count_switched(scene: Scene) -> Counter[Dial]:
    """In the viewport, with those that are fading."""
    dials = {
        (owner_of(modifier), shown): dial
        for dial, modifiers in dials_of(modifiers_of(scene.objects)).items()
        for modifier in modifiers
        for shown in shown_by(present(modifier.node_group))
    }
    instances = untyped(bpy.context.evaluated_depsgraph_get()).object_instances if dials else ()
    shown = Counter((each.parent, each.instance_object) for each in instances if each.is_instance)
    counts: Counter[Dial] = Counter()
    for (owner, obj), count in shown.items():
        if dial := dials.get((owner.original, obj.original)):
            counts[dial] += count
    return counts


def count_all(scene: Scene) -> Counter[Dial]:
    """Those that would switch if they were far enough."""
    with ExitStack() as undo:
        for dial in dials_of(modifiers_of(scene.objects)):
            undo.enter_context(assigned(dial.nearer_socket, "default_value", 0.0))
        return count_switched(scene)
