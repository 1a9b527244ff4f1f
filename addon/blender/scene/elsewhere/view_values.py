"""The little that changes from one view of a bake to the next."""

from operator import attrgetter
from typing import Any

from bpy.types import Scene

from ...properties import plain_properties
from ...typed import numbers, present

_OWNERS = ("camera.data", "render", "world.mist_settings")
_CUSTOM = "custom"

# By the path from the scene, such as "camera.location".
ViewValues = dict[str, Any]


def read_view(scene: Scene) -> ViewValues:
    camera = present(scene.camera)
    values: ViewValues = {f"{_CUSTOM}.{name}": value for name, value in plain_properties(scene).items()}
    for name in ("location", "rotation_euler", "scale"):
        values[f"camera.{name}"] = numbers(getattr(camera, name))
    for path in _OWNERS if scene.world else _OWNERS[:-1]:
        owner = attrgetter(path)(scene)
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
            setattr(attrgetter(owner)(scene), name, value)
