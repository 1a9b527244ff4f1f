"""The swaps of a scene: their settings, which act at once, and what they do."""

import bpy
from bpy.types import Camera, Scene

from ...blender.impostor.swapping.census import count_all, count_switched, dials_of
from ...blender.impostor.swapping.dial import Dial
from ...blender.impostor.swapping.modifiers import modifiers_of
from ...blender.typed import current_scene


class Swap(Dial):
    """Of one impostor. `distance` and `cycles` can be set."""

    @property
    def switched(self) -> int:
        """How many the viewport shows as impostors now, with those that are fading."""
        return count_switched(current_scene())[self]

    @property
    def total(self) -> int:
        """How many can switch."""
        return count_all(current_scene())[self]

    def key_distance(self, frame: float, distance: float) -> None:
        self.distance = distance
        self.distance_socket.keyframe_insert("default_value", frame=frame)


def swaps() -> list[Swap]:
    """Those of the scene, by name."""
    return [Swap(dial.tree) for dial in dials_of(modifiers_of(current_scene().objects))]


def switched_counts(scene: Scene) -> dict[str, int]:
    """By the name of each swap's tree, which unlike the tree may be kept."""
    return {dial.tree.name: count for dial, count in count_switched(scene).items()}


def swap_summaries(scene: Scene) -> list[str]:
    totals, switched = count_all(scene), count_switched(scene)
    return [
        f"{each.name}: {switched[each]:,} of {totals[each]:,} are impostors now, "
        f"beyond {length(each.distance, scene)}."
        for each in swaps()
    ]


def clip_warning(swap: Swap, scene: Scene) -> str | None:
    camera = scene.camera.data if scene.camera else None
    if not isinstance(camera, Camera) or swap.distance < camera.clip_end:
        return None
    return (
        f"'{swap.name}' switches beyond the camera's Clip End of {length(camera.clip_end, scene)}. "
        "Raise that, or lower the distance."
    )


def length(value: float, scene: Scene) -> str:
    """In the scene's units."""
    units = scene.unit_settings
    if units.system == "NONE":
        return f"{value:.4g}"
    return bpy.utils.units.to_string(units.system, "LENGTH", value * units.scale_length, precision=3)
