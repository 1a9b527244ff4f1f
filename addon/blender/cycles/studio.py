"""A Cycles scene that holds a subject and renders orthographic views of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...core import View
from ...errors import OctaviewError
from ..camera import set_camera
from ..evaluation import Scratch
from ..subject import Subject

# Beyond this many times its own size from the origin, floats are too coarse to trace a subject in place.
_FAR = 1000


class Studio:
    def __init__(
        self, scratch: Scratch, like: Any, subject: Subject, samples: int, lights: Sequence[Any] = ()
    ) -> None:
        if not hasattr(like, "cycles"):
            raise OctaviewError("This bake needs Cycles. Enable it under Preferences > Add-ons.")
        self._scratch = scratch
        objects, self._offset = [*subject.objects, *lights], subject.origin
        if _is_far(subject) and not _shades_by_world_position(subject):
            objects, self._offset = [self._instance_at_origin(objects, subject.origin)], np.zeros(3)
        self.scene = scratch.scene(like, objects)
        render, cycles = self.scene.render, self.scene.cycles
        render.engine = "CYCLES"
        render.use_persistent_data = render.film_transparent = True
        cycles.samples, cycles.pixel_filter_type = samples, "BOX"
        cycles.use_denoising = cycles.use_adaptive_sampling = False
        cycles.transparent_max_bounces = cycles.min_transparent_bounces = 1024
        cycles.shading_system = like.cycles.shading_system
        self.scene.cycles_curves.shape = like.cycles_curves.shape

    def render(self, view: View) -> dict[str, np.ndarray]:
        set_camera(self.scene.camera, self.scene, replace(view, eye=tuple(view.eye + self._offset)))
        return self._scratch.render_passes(self.scene)

    def _instance_at_origin(self, objects: Sequence[Any], origin: np.ndarray) -> Any:
        collection = self._scratch.own(bpy.data.collections.new(".Octaview"))
        collection.instance_offset = origin
        for obj in objects:
            collection.objects.link(obj)
        holder = self._scratch.own(bpy.data.objects.new(".Octaview", None))
        holder.instance_type, holder.instance_collection = "COLLECTION", collection
        return holder


def colour_pass(channels: dict[str, np.ndarray], name: str, axes: str = "RGB") -> np.ndarray:
    """(height, width, 4): three channels of a pass, then the coverage."""
    return np.stack([*(channels[f"{name}.{axis}"] for axis in axes), channels["Combined.A"]], axis=-1)


def _is_far(subject: Subject) -> bool:
    return bool(np.abs(subject.origin).max() > _FAR * subject.hull.radius)


def _shades_by_world_position(subject: Subject) -> bool:
    links = (link for material in subject.materials for link in material.links())
    return any(link.output in ("Position", "Location") or link.op.setting("object") for link in links)
