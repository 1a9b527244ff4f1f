"""Find the collection instances and the particles that show a model, and give them substitutes."""

from collections.abc import Sequence

from bpy.types import Object, Scene

from ...scene.members import instanced_collection
from ...scene.swaps import is_replaced, is_substitute
from ..dependents import Dependents
from .nesting import can_open
from .particles import read_particles, systems_showing
from .plan import SwapPlan
from .substitutes import originals, replace_empties, replace_particles, why_irreplaceable


def add_substitutes(plans: Sequence[SwapPlan], scene: Scene, chosen: set[Object]) -> set[Object]:
    """Gives the substitutes of what is chosen. A chosen collection instance brings along its like."""
    dependents, objects = Dependents(), list(scene.objects)
    collections = set(filter(None, map(instanced_collection, chosen)))
    chosen = chosen | {obj for obj in objects if instanced_collection(obj) in collections}
    for plan in plans:
        wanted = [obj for obj in objects if plan.is_chosen(chosen) or obj in chosen]
        _replace_empties(plan, [obj for obj in wanted if obj.type == "EMPTY"], scene, dependents)
        _replace_particles(plan, [obj for obj in wanted if obj.particle_systems], scene, dependents)
    return {obj for obj in scene.objects if is_substitute(obj) and not chosen.isdisjoint(originals(obj))}


def _replace_empties(plan: SwapPlan, empties: list[Object], scene: Scene, dependents: Dependents) -> None:
    empties = [obj for obj in empties if obj.instance_type == "COLLECTION" and not is_replaced(obj)]
    holding, reaching = set(), set()
    for whole in plan.wholes if empties else ():
        holding |= set.intersection(*(dependents.holders(obj) for obj in whole))
        reaching |= set.intersection(*(dependents.holders(obj, can_open) for obj in whole))
    free = []
    for empty in filter(holding.__contains__, empties):
        why = (
            why_irreplaceable(empty, dependents) if empty in reaching else "its collection has hidden objects"
        )
        if why:
            plan.left_alone[empty] = why
        else:
            free.append(empty)
    replace_empties(free, scene)


def _replace_particles(plan: SwapPlan, emitters: list[Object], scene: Scene, dependents: Dependents) -> None:
    for emitter in emitters:
        if modifiers := systems_showing(emitter, plan.wholes):
            why = why_irreplaceable(emitter, dependents)
            if particles := None if why else read_particles(emitter, modifiers, scene):
                replace_particles(emitter, particles)
            else:
                plan.left_alone[emitter] = why or "its particles move, appear or die"
