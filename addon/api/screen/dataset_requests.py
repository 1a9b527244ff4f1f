"""What a run of `dataset` is asked for: which things, which images, and from which state of the scene."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import bpy
from bpy.types import Object, Scene, ViewLayer

from ...blender.scene.cameras import find_camera, require_camera
from ...blender.scene.importing.dependencies import external_files
from ...blender.scene.members import has_geometry
from ...blender.scene.notes import absence_notes
from ...blender.screen.dataset.labelling import Cast
from ...blender.screen.dataset.things import with_parts_joined
from ...blender.screen.groups import category
from ...core.screen.labels.split import held_out
from ...errors import OctaviewError, nearest_hint
from ...files.names import safe_name
from ...files.ownership import fingerprint
from ...formats.models.digests import digest
from ...formats.screen.dataset.records import Slot
from ...formats.screen_settings import ProjectSettings
from ...settings.dataset import DatasetSettings
from .choosing import Pick, choose


class Take(NamedTuple):
    """One image to make."""

    camera: Object | None  # None follows the timeline markers
    frame: int
    slot: Slot


def plan_takes(
    scene: Scene, cameras: Iterable[Object | str] | None, frames: range, settings: DatasetSettings
) -> list[Take]:
    """Camera after camera. A frame's images are on one side of the split, unless it is the only frame."""
    has_cuts = any(marker.camera for marker in scene.timeline_markers)
    if cameras is None:
        chosen = [None if has_cuts else require_camera(scene, scene.camera)]
    else:
        named = [cameras] if isinstance(cameras, str) else cameras
        chosen = list(dict.fromkeys(require_camera(scene, find_camera(scene, each)) for each in named))
    if not chosen:
        raise OctaviewError("No camera is chosen. Choose one, or use the active camera.")
    stems = [safe_name(camera.name) if camera else "cuts" for camera in chosen]
    folded = [stem.casefold() for stem in stems]
    if clash := next((stem for stem in stems if folded.count(stem.casefold()) > 1), None):
        raise OctaviewError(f"The images of two cameras would both be named '{clash}'. Rename one of them.")
    units: Sequence[object] = frames if len(frames) > 1 else sorted(stems)
    held = {units[n] for n in held_out(len(units), settings.validation, settings.stretch, settings.seed)}
    return [
        Take(camera, frame, Slot(f"{stem}_{frame:06}", "val" if frame in held or stem in held else "train"))
        for stem, camera in sorted(zip(stems, chosen, strict=True), key=lambda pair: pair[0])
        for frame in frames
    ]


def choose_cast(
    scene: Scene, layer: ViewLayer, objects: Iterable[Pick] | None, settings: DatasetSettings
) -> Cast:
    choice = choose(scene, layer, objects, ProjectSettings(), labels=True, everything=True)
    if not any(has_geometry(obj) for group in choice.groups for obj in group.members):
        subject = "The scene has" if choice.is_everything else "The objects have"
        raise OctaviewError(
            " ".join([f"{subject} no rendered geometry to label.", *absence_notes(scene, layer)])
        )
    known = (
        {category(block) for block in (*bpy.data.objects, *bpy.data.collections)} if settings.classes else ()
    )
    for name in settings.classes:
        if name not in known:
            raise OctaviewError(f"Nothing has the class '{name}'. {nearest_hint(name, known)}")
    return Cast(with_parts_joined(choice.groups), _left_out(settings.exclude), settings)


def _left_out(names: Iterable[str]) -> set[Object]:
    """From the whole file, since what is instanced may be in no scene."""
    found: set[Object] = set()
    for name in names:
        if obj := bpy.data.objects.get(name):
            found.update([obj, *obj.children_recursive])
        elif collection := bpy.data.collections.get(name):
            found.update(collection.all_objects)
        else:
            hint = nearest_hint(name, [*bpy.data.objects.keys(), *bpy.data.collections.keys()])
            raise OctaviewError(f"There is no object or collection '{name}' to leave out. {hint}")
    return found


def file_stamp(*, run_scripts: bool) -> str:
    """Of the open file as it was saved, with its textures, libraries and caches, wherever they lie."""
    file = Path(bpy.data.filepath)
    return stamp(digest(file), sorted(filter(None, map(digest, external_files(file)))), run_scripts)


def stamp(*values: object) -> str:
    return fingerprint(ascii(values).encode())
