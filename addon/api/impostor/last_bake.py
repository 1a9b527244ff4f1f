"""The scene's last bake: where its files are now, and which objects it was made from."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path, PureWindowsPath
from typing import Literal, Protocol

import bpy
from bpy.types import Object, Scene

from ...blender.impostor.moved_projects import baked_from, follow
from ...blender.impostor.record import kind
from ...errors import OctaviewError, nearest_hint
from ...formats.impostor.sidecar import read_sidecar
from ...formats.impostor.verdict import Verdict
from ...settings.bake import BakeSettings
from ..provenance import session_mark
from .handle import Impostor

Placement = Literal["NONE", "BESIDE", "IN_PLACE"]  # where in the scene an impostor is added


class LastBake(Protocol):
    """What a scene stores of it."""

    sidecar: str
    albedo: str
    blend: str  # where the open file was then, for following a moved project
    recipe: str  # JSON: the settings, the placement, and what identifies the objects
    verdict: str  # JSON, or empty
    radius: float
    frame_texels: float  # across one cell


def sidecar_of(last: LastBake) -> Path:
    """To read. After Save As it is still the other project's, until the next bake."""
    moved = follow(last.sidecar, last.blend)
    return moved if moved.exists() and not _is_anothers(moved, last) else Path(last.sidecar)


def albedo_of(last: LastBake) -> Path:
    return sidecar_of(last).parent / PureWindowsPath(last.albedo).name


def keep_verdict(last: LastBake, verdict: Verdict | None) -> None:
    last.verdict = json.dumps(asdict(verdict)) if verdict else ""


def last_verdict(last: LastBake) -> Verdict | None:
    return Verdict(**json.loads(last.verdict)) if last.verdict else None


def rebake_place(last: LastBake) -> tuple[Path, str | None]:
    """The directory and the name to bake to. There is no name where another file's impostor has taken it."""
    moved = follow(last.sidecar, last.blend)
    return moved.parent.parent, None if _is_anothers(moved, last) else moved.parent.name


def _is_anothers(sidecar: Path, last: LastBake) -> bool:
    """Save As can put a file into a project that has an impostor of the same name."""
    owner = Path(baked_from(sidecar))
    if sidecar == Path(last.sidecar) or not owner.is_file() or owner == Path(bpy.data.filepath):
        return False
    ours = Path(last.blend or baked_from(Path(last.sidecar)))
    is_copy = owner.name == ours.name and abs(read_sidecar(sidecar).radius / last.radius - 1) < 1e-6
    return not (is_copy or owner.parent == ours.parent)


def remember(
    last: LastBake,
    impostor: Impostor,
    objects: Sequence[Object],
    settings: BakeSettings,
    placement: Placement,
) -> None:
    """`objects` has the root first."""
    sidecar = impostor.sidecar
    last.sidecar, last.albedo = str(impostor.path), str(impostor.path.parent / sidecar.picture)
    last.blend = bpy.data.filepath
    last.recipe = json.dumps({"settings": asdict(settings), "place": placement, **_describe(objects)})
    last.radius, last.frame_texels = sidecar.radius, sidecar.atlas_layout.cell_texels


def recipe_of(last: LastBake) -> tuple[BakeSettings, Placement]:
    recipe = json.loads(last.recipe)
    return BakeSettings.from_values(recipe["settings"]), recipe["place"]


def _describe(objects: Sequence[Object]) -> dict[str, object]:
    """For the recipe. Not pointers, which would keep a deleted object in the file."""
    return {
        "objects": [obj.name for obj in objects],
        "traits": [[session_mark(obj), kind(obj), obj.data and obj.data.name] for obj in objects],
    }


def objects_of(scene: Scene, last: LastBake) -> list[Object]:
    """The root first."""
    recipe = json.loads(last.recipe)
    present = sorted(scene.objects, key=lambda obj: bool(obj.library))
    by_uid = {session_mark(obj): obj for obj in present}
    by_name = {(obj.name, sort): obj for obj in present[::-1] for sort in (kind(obj), None)}
    # The first release stored only names.
    names, found = recipe["objects"], []
    for name, (uid, sort, data) in zip(names, recipe.get("traits") or [[None] * 3] * len(names), strict=True):
        obj = by_uid.get(uid) or by_name.get((name, sort))
        if obj is None:
            heirs = [o for o in present if o.data and (o.data.name, kind(o)) == (data, sort)]
            obj = heirs[0] if len(heirs) == 1 else by_name.get((name, None))
        if obj is None:
            hint = nearest_hint(name, [obj.name for obj in present])
            raise OctaviewError(f"Scene '{scene.name}' has no object '{name}'. {hint}")
        found.append(obj)
    return list(dict.fromkeys(found))


def note_names(scene: Scene, last: LastBake) -> None:
    """Before saving, for the names that have changed; after loading, for those that will."""
    if last.recipe and not scene.library:
        try:
            objects = objects_of(scene, last)
        except OctaviewError:
            return  # Rebake says what is missing
        last.recipe = json.dumps({**json.loads(last.recipe), **_describe(objects)})
