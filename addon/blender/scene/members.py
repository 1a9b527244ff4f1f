"""Which objects a render of a scene takes in."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from bpy.types import Collection, LayerCollection, Object, Scene, ViewLayer

from ...errors import OctaviewError, nearest_hint
from .swaps import is_replaced, is_substitute

# What a view layer makes of an object. A holdout only hides others, and an indirect one only lights them.
Role = Literal["seen", "holdout", "indirect"]
GEOMETRY_TYPES = (
    *("MESH", "CURVE", "SURFACE", "META", "FONT", "CURVES", "POINTCLOUD"),
    *("VOLUME", "GPENCIL", "GREASEPENCIL"),
)


def rendered_layers(scene: Scene, active: ViewLayer) -> list[ViewLayer]:
    """The view layers that a render has, the active one first."""
    layers = [layer for layer in scene.view_layers if layer.use and not scene.render.use_single_layer]
    return sorted(layers, key=lambda layer: layer != active) or [active]


def roles(scene: Scene, active: ViewLayer) -> dict[Object, Role]:
    """Of all that the rendered view layers and the background scenes hold.

    An object's own switches can be keyed, so they count only once a frame is evaluated.
    """
    found: dict[Object, Role] = {}
    for layer in (*rendered_layers(scene, active), *background_layers(scene)):
        for obj in layer_objects(layer):
            if found.get(obj) != "seen":
                found[obj] = _role(obj, layer)
    return found


def seen_objects(scene: Scene, active: ViewLayer) -> list[Object]:
    """Those that the camera sees, whatever their own switches say."""
    return [obj for obj, role in roles(scene, active).items() if role == "seen"]


def rendered_objects(scene: Scene, active: ViewLayer) -> list[Object]:
    """Those that the camera sees, going by their switches as they stand."""
    return [obj for obj in seen_objects(scene, active) if not obj.hide_render]


def background_layers(scene: Scene) -> Iterator[ViewLayer]:
    while scene.background_set:
        scene = scene.background_set
        yield next((layer for layer in scene.view_layers if layer.use), scene.view_layers[0])


def layer_collections(layer: ViewLayer) -> Iterator[Collection]:
    """The collections that render in a view layer."""
    pending = [top_collection(layer)]
    for each in pending:
        if not each.collection.hide_render:
            pending.extend(each.children)
            if not each.exclude:
                yield each.collection


def top_collection(layer: ViewLayer) -> LayerCollection:
    _ = layer.objects.active  # reading this brings the layer up to date, and evaluates nothing
    return layer.layer_collection


def layer_objects(layer: ViewLayer) -> list[Object]:
    return list(dict.fromkeys(obj for collection in layer_collections(layer) for obj in collection.objects))


def _role(obj: Object, layer: ViewLayer) -> Role:
    if obj.holdout_get(view_layer=layer) and not obj.is_holdout:
        return "holdout"
    return "indirect" if obj.indirect_only_get(view_layer=layer) else "seen"


def has_geometry(obj: Object) -> bool:
    is_shown = obj.type in GEOMETRY_TYPES or obj.instance_type != "NONE" or is_replaced(obj)
    return is_shown and not is_substitute(obj)


def instanced_collection(obj: Object) -> Collection | None:
    """Also while a swap shows it in the object's place."""
    return obj.instance_collection if obj.instance_type == "COLLECTION" or is_replaced(obj) else None


def is_matte(obj: Object) -> bool:
    """Whether it hides what is behind it, and does not show itself."""
    return obj.is_holdout or obj.is_shadow_catcher


def scene_objects(scene: Scene) -> list[Object]:
    """With those of its background scenes."""
    behind = (obj for layer in background_layers(scene) for obj in layer.objects)
    return list(dict.fromkeys([*scene.objects, *behind]))


def find_objects(scene: Scene, objects: Iterable[Object | str]) -> list[Object]:
    """Objects of the scene, each once, from objects or their names."""
    return list(dict.fromkeys(map(object_finder(scene), objects)))


def object_finder(scene: Scene) -> Callable[[Object | str], Object]:
    known = set(scene_objects(scene))
    # Of namesakes, the file's own comes before a library's.
    by_name = {obj.name: obj for obj in sorted(known, key=lambda obj: (not obj.library, obj.name_full))}

    def find(wanted: Object | str) -> Object:
        obj = by_name.get(wanted) if isinstance(wanted, str) else wanted
        if obj is None or obj not in known:
            name = str(getattr(wanted, "name", wanted))
            raise OctaviewError(f"Scene '{scene.name}' has no object '{name}'. {nearest_hint(name, by_name)}")
        return obj

    return find


def with_companions(objects: Iterable[Object], among: Iterable[Object]) -> list[Object]:
    """With the objects that shape them by sharing their scene: instanced children and other metaballs."""
    found = dict.fromkeys(objects)
    families = {_family(obj) for obj in found if obj.type == "META"}
    instancers = {obj for obj in found if obj.instance_type in ("VERTS", "FACES")}
    for obj in among if families or instancers else ():
        if (obj.type == "META" and _family(obj) in families) or not instancers.isdisjoint(ancestors(obj)):
            found[obj] = None
    return list(found)


def _family(metaball: Object) -> str:
    return base_name(metaball.name)


def base_name(name: str) -> str:
    """Without the ".001" that Blender adds to a namesake."""
    stem, _, number = name.rpartition(".")
    return stem if stem and number.isdigit() else name


def ancestors(obj: Object) -> Iterator[Object]:
    while parent := obj.parent:
        yield parent
        obj = parent
