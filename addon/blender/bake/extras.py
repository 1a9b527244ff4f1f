"""What stands beside a model in its file and is no part of how it looks."""

import re
from collections.abc import Callable, Collection

import numpy as np
from bpy.types import ID, Object

from ...errors import listed
from ...settings.bake import ExtraKind
from ..arrays import read_positions
from ..scene.instances import Drawable, Instances
from ..scene.members import ancestors, base_name
from ..typed import original

Extras = dict[Drawable, ExtraKind | None]  # None where it was left out by name
ExtrasFinder = Callable[[Instances], Extras]

# Unreal's prefixes, Godot's suffixes for meshes that it does not draw, and what people call them elsewhere.
_COLLIDER = re.compile(
    r"^(UCX|UBX|USP|UCP|MCDCX)_|[-_$](colonly|convcolonly|occonly|navmesh|noimp)[\d_.]*$"
    r"|((^|[-_. ])|(?-i:(?<=[a-z])(?=C)))(collider|collision)s?(_?(mesh|shape|hull|box))?[\d_.]*$",
    re.I,
)
_LOD = re.compile(r"(?:^|[-_. ]|(?-i:(?<=[a-z\d])(?=LOD)))LOD[-_ ]?(\d{1,2})(?![a-z\d])", re.I)
# A ground is this many times as wide as what stands on it, and flatter than this share of its width.
_GROUND_WIDTH, _GROUND_HEIGHT = 5.0, 0.05
_MAIN_SHARE = 0.6  # of the faces: those of the model itself
_DESCRIPTIONS: dict[ExtraKind, str] = {
    "colliders": "collision meshes",
    "lods": "lower levels of detail",
    "ground": "ground, on which the model would be a speck",
}


def find_extras(instances: Instances, keep: Collection[ExtraKind], asked_for: Collection[Object]) -> Extras:
    """Never all of it. The objects in `asked_for` are not extras, though what they instance may be."""
    found: Extras = {}
    finders: dict[ExtraKind, Callable[[Instances], list[Drawable]]] = {
        "colliders": _colliders,
        "lods": _lower_levels,
        "ground": _ground,
    }
    for kind, find in finders.items():
        rest = instances.without(set(found))
        extras = [] if kind in keep else [d for d in find(rest) if original(d.source) not in asked_for]
        if len(extras) < len(rest.rows):
            found.update(dict.fromkeys(extras, kind))
    return found


def named_extras(instances: Instances, names: Collection[str]) -> Extras:
    """Those that an earlier bake left out."""
    return {drawable: None for drawable in instances.rows if drawable.name in names}


def extras_notes(extras: Extras) -> list[str]:
    return [
        f"Left out as {description}: {listed(names)}. "
        f"To bake that too, name it or keep '{kind}' (--keep {kind})."
        for kind, description in _DESCRIPTIONS.items()
        if (names := [f"'{drawable.name}'" for drawable in extras if extras[drawable] == kind])
    ]


def outlier_notes(instances: Instances) -> list[str]:
    """A sky, a studio wall or a stray object dwarfs a model too, but may as well be part of it."""
    boxes = _boxes(instances)
    if len(boxes) < 2:
        return []
    corners = np.array(list(boxes.values()))
    faces = np.array([len(drawable.mesh.polygons) * len(instances.rows[drawable]) for drawable in boxes])
    reach = np.linalg.norm(np.abs(corners - corners[faces.argmax()].mean(0)).max(1), axis=1)
    order = np.argsort(reach)
    main = reach[order][np.searchsorted(np.cumsum(faces[order]), _MAIN_SHARE * faces.sum())]
    names = [
        f"'{drawable.name}'"
        for drawable, own in zip(boxes, reach, strict=True)
        if own > _GROUND_WIDTH * main > 0
    ]
    if not names:
        return []
    return [
        f"Most of the model is a speck, as the impostor is {reach.max() / main:.0f} times its size "
        f"to take in {listed(names)}. If that is a backdrop or a stray, disable it in renders or name the "
        "objects to bake (--objects)."
    ]


def is_collider(block: ID) -> bool:
    return bool(_COLLIDER.search(block.name))


def level_of_detail(name: str) -> tuple[str, int | None]:
    """The name without its level, and that level if it has one."""
    name = base_name(name)
    match = _LOD.search(name)
    return (_LOD.sub("", name) if match else name).casefold(), match and int(match[1])


def _colliders(instances: Instances) -> list[Drawable]:
    def collides(obj: Object) -> bool:
        return is_collider(obj) or any(
            above.type == "EMPTY" and is_collider(above) for above in ancestors(obj)
        )

    return [drawable for drawable in instances.rows if collides(original(drawable.source))]


def _lower_levels(instances: Instances) -> list[Drawable]:
    """A level is lower where the same name has a finer one, or where a finer one stands in its place."""
    levels = {drawable: _level(drawable) for drawable in instances.rows}
    if not any(level for _, level in levels.values()):
        return []
    finest: dict[str, int] = {}
    for stem, level in levels.values():
        finest[stem] = min(level or 0, finest.get(stem, level or 0))
    boxes = _boxes(instances)

    def is_lower(drawable: Drawable) -> bool:
        stem, level = levels[drawable]
        if not level or level > finest[stem]:
            return bool(level)
        finer = (d for d, (_, other) in levels.items() if other is not None and other < level and d in boxes)
        return drawable in boxes and any(_shares_a_place(boxes[drawable], boxes[other]) for other in finer)

    return list(filter(is_lower, levels))


def _level(drawable: Drawable) -> tuple[str, int | None]:
    """By its own name, or else that of a parent, an instancer or a collection."""
    source = original(drawable.source)
    own = level_of_detail(source.name)
    holders = (*ancestors(source), drawable.owner, *source.users_collection) if own[1] is None else ()
    return next(
        (found for found in map(level_of_detail, (h.name for h in holders)) if found[1] is not None), own
    )


def _shares_a_place(a: np.ndarray, b: np.ndarray) -> bool:
    """Whether the middle of either box lies in the other, give or take a tenth of its size."""
    return any(
        (np.abs(inner.mean(0) - outer.mean(0)) <= np.ptp(outer, axis=0) / 2 + _size(outer) / 10).all()
        for inner, outer in ((a, b), (b, a))
    )


def _ground(instances: Instances) -> list[Drawable]:
    boxes = _boxes(instances)
    single = (d for d in boxes if len(instances.rows[d]) == 1)
    flat = [
        d for d in single if np.ptp(boxes[d][:, 2]) <= _GROUND_HEIGHT * np.ptp(boxes[d][:, :2], axis=0).min()
    ]
    others = [box for drawable, box in boxes.items() if drawable not in flat]
    if not (flat and others):
        return []
    return [d for d in flat if _size(boxes[d]) >= _GROUND_WIDTH * _size(_around(others))]


def _boxes(instances: Instances) -> dict[Drawable, np.ndarray]:
    """The lowest and the highest corner (2, 3) in the world, around all the instances of each mesh."""
    boxes, corners = {}, {}
    for drawable, rows in instances.rows.items():
        if drawable.kind == "mesh" and drawable.mesh.polygons:
            if drawable.key not in corners:
                columns = np.ascontiguousarray(read_positions(drawable.mesh).T)
                corners[drawable.key] = columns.min(1), columns.max(1)
            boxes[drawable] = _placed_box(*corners[drawable.key], instances.matrices[rows, :3])
    return boxes


def _placed_box(low: np.ndarray, high: np.ndarray, matrices: np.ndarray) -> np.ndarray:
    middles = np.einsum("nij,j->in", matrices, np.append((low + high) / 2, np.float64(1)))
    reaches = np.einsum("nij,j->in", np.abs(matrices[..., :3]), (high - low) / 2)
    return np.array([(middles - reaches).min(1), (middles + reaches).max(1)])


def _around(boxes: list[np.ndarray]) -> np.ndarray:
    corners = np.concatenate(boxes)
    return np.array([corners.min(0), corners.max(0)])


def _size(box: np.ndarray) -> float:
    return float(np.linalg.norm(box[1] - box[0]))
