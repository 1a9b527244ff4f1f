"""Tell an impostor's material in EEVEE which light to shade itself from.

Nodes cannot ask for a light, but they can read the scene's properties. Drivers keep one at the light,
so that it follows an animation, also without the add-on.
"""

from collections.abc import Iterator

from bpy.types import Collection, LayerCollection, Light, NodeSocket, Object, Scene

from ..scene.members import top_collection
from ..typed import expect, untyped
from .drivers import drive, drivers_of, remove_drivers
from .shading import Shading
from .spaces import scene_value, unit_space
from .wiring import Wiring

# The direction to a sun and then 0, or the place of another lamp and then 1.
_PROPERTY = "octaview_light"
_PATH = f'["{_PROPERTY}"]'
# Where the add-on has never seen the scene, a sun is found by its name. The last counts most.
_USUAL_NAMES = ("Light", "sun", "Sun")


def main_light(wire: Wiring, shading: Shading) -> None:
    """The direction to it in unit space, or zero; and how strongly it casts shadows."""
    (shadow,) = wire.take(shadow="Float")
    known, is_near = (scene_value(wire, _PROPERTY, output) for output in ("Vector", "Alpha"))
    kept = wire.vector("SUBTRACT", known, wire.vector("SCALE", wire.geometry("Position"), is_near))
    is_kept = wire.math("GREATER_THAN", wire.vector("LENGTH", kept), 0.0)
    light = wire.out("ShaderNodeMix", is_kept, _named_sun(wire), kept, data_type="VECTOR")
    wire.give(
        light=shading.call(wire, unit_space, None, light, None).outputs["direction"],
        shadow=wire.math("MULTIPLY", shadow, scene_value(wire, "eevee.use_shadows")),
    )


def _named_sun(wire: Wiring) -> NodeSocket:
    angles: NodeSocket | None = None
    found: NodeSocket | float = 0.0
    for name in _USUAL_NAMES:
        # Only a sun has cascades, and at least one.
        is_sun = scene_value(wire, f'objects["{name}"].data.shadow_cascade_count')
        turn = scene_value(wire, f'objects["{name}"].rotation_euler', "Vector")
        angles = wire.out("ShaderNodeMix", is_sun, angles, turn, data_type="VECTOR") if angles else turn
        found = wire.math("ADD", found, is_sun)
    upwards = wire.out("ShaderNodeCombineXYZ", 0.0, 0.0, found)
    return wire.out("ShaderNodeVectorRotate", upwards, inputs={"Rotation": angles}, rotation_type="EULER_XYZ")


def follow_main_light(scene: Scene, *, has_impostors: bool) -> None:
    """Nothing changes while the same light is the strongest."""
    light = max(_shadowing_lights(scene), key=_rank, default=None) if has_impostors else None
    column = 2 if light and _is_sun(light) else 3
    wanted = [(light, f"matrix_world[{column}][{row}]") for row in range(3)] if light else []
    is_stored = scene.get(_PROPERTY) is not None
    if scene.library or (drivers_of(scene, _PATH) == wanted and is_stored == bool(light)):
        return
    remove_drivers(scene, _PATH)
    if light:
        scene[_PROPERTY] = [row[column] for row in untyped(light.matrix_world)]
        for index, target in enumerate(wanted):
            drive(scene, _PATH, index, *target)
    elif is_stored:
        del scene[_PROPERTY]
    scene.update_tag()


def _shadowing_lights(scene: Scene) -> Iterator[Object]:
    """A view layer's own list of objects would lack those that a script has just added."""
    off = [set(_switched_off(top_collection(layer))) for layer in scene.view_layers]
    for obj in scene.objects:
        is_on = obj.type == "LIGHT" and not obj.hide_render and untyped(obj.data).use_shadow
        if is_on and _rank(obj)[1] > 0 and not all(each.issuperset(obj.users_collection) for each in off):
            yield obj


def _switched_off(branch: LayerCollection) -> Iterator[Collection]:
    if branch.exclude or branch.collection.hide_render:
        yield from (branch.collection, *branch.collection.children_recursive)
    else:
        for child in branch.children:
            yield from _switched_off(child)


def _rank(light: Object) -> tuple[bool, float]:
    """Any sun comes before a lamp, whose light does not reach across a landscape."""
    return _is_sun(light), untyped(light.data).energy * max(untyped(light.data).color)


def _is_sun(light: Object) -> bool:
    return expect(light.data, Light).type == "SUN"
