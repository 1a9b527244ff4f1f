"""The little that changes from one view of a bake to the next."""

from typing import Any

from bpy.types import Scene
from bpy.utils import escape_identifier

from ...properties import plain_properties
from ...typed import numbers, untyped

_CUSTOM = "custom"

# By the path from the scene, such as "camera.location".
ViewValues = dict[str, Any]


def read_view(scene: Scene) -> ViewValues:
    values: ViewValues = {f"{_CUSTOM}.{name}": value for name, value in plain_properties(scene).items()}
    cameras, owners = ["camera"], ["render", *(["world.mist_settings"] if scene.world else [])]
    if scene.render.use_multiview:
        cameras = [f'objects["{escape_identifier(o.name)}"]' for o in scene.objects if o.type == "CAMERA"]
        values |= {f"render.views[{index}].use": view.use for index, view in enumerate(scene.render.views)}
    for camera in cameras:
        for name in ("location", "rotation_euler", "scale"):
            values[f"{camera}.{name}"] = numbers(scene.path_resolve(f"{camera}.{name}"))
    for path in (*(f"{camera}.data" for camera in cameras), *owners):
        owner = untyped(scene.path_resolve(path))
        for name in (each.identifier for each in owner.bl_rna.properties if not each.is_readonly):
            if isinstance(value := getattr(owner, name), int | float | str):
                values[f"{path}.{name}"] = value
    return values


def write_view(scene: Scene, values: ViewValues) -> None:
    for path, value in values.items():
        if path.startswith(f"{_CUSTOM}."):
            scene[path.partition(".")[2]] = value
        else:
            owner, _, name = path.rpartition(".")
            setattr(scene.path_resolve(owner), name, value)
