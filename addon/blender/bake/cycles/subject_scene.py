"""A Cycles scene that holds a subject and renders orthographic views of it."""

import math
from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Object

from ....core.camera.view import View
from ....errors import OctaviewError
from ...scene.cameras import set_camera
from ...scene.replica import Replica
from ...scratch import Scratch
from ...typed import present, untyped
from ..subject import Subject

# Beyond this many times its own size from the origin, floats are too coarse to trace a subject in place.
_FAR = 1000
# Beyond this many units, they are too coarse for the step with which a ray gets past a culled face.
_FAR_FOR_CULLING = 30


class SubjectScene:
    """`lights` are objects to show beside the subject. Its data-blocks belong to `scratch`."""

    def __init__(
        self, scratch: Scratch, subject: Subject, samples: int, lights: Sequence[Object] = ()
    ) -> None:
        if not hasattr(subject.reader.scene, "cycles"):
            raise OctaviewError("This bake needs Cycles. Enable it under Preferences > Add-ons.")
        self._scratch, self.replica = scratch, Replica(scratch, subject.reader)
        self.scene, self._offset = self.replica.scene, subject.origin
        self.replica.rehearse(subject.frame, subject.objects)
        # What depends on the camera needs a stand-in, since ours moves from view to view.
        unfit = {block for block in subject.reader.camera_dependents if isinstance(block, Object)}
        objects = subject.reader.at(
            subject.frame, lambda evaluated: self.replica.adopt(subject.instances(evaluated.depsgraph), unfit)
        )
        self.replica.show([*objects, *lights])
        self.scale = 1.0  # of the scene's units to the subject's
        reach = float(np.abs(subject.origin).max()) + 2 * subject.hull.radius
        is_coarse = reach > _FAR_FOR_CULLING and any(material.culls for material in subject.materials)
        if (is_coarse or reach > _FAR * subject.hull.radius) and not _shades_by_place(subject):
            if is_coarse and not (lights or _shades_by_size(subject)):
                self.scale = 2.0 ** -max(math.ceil(math.log2(2 * subject.hull.radius / _FAR_FOR_CULLING)), 0)
            self._move_to_origin(subject.origin)
        render, cycles = self.scene.render, untyped(self.scene).cycles
        untyped(render).engine = "CYCLES"
        render.use_persistent_data = render.film_transparent = True
        cycles.samples, cycles.pixel_filter_type = samples, "BOX"
        cycles.use_denoising = cycles.use_adaptive_sampling = False
        cycles.transparent_max_bounces = cycles.min_transparent_bounces = 1024

    def placed(self, points: np.ndarray) -> np.ndarray:
        """From the subject's space to the scene's."""
        return (points + self._offset) * self.scale

    def render(self, view: View) -> dict[str, np.ndarray]:
        camera = present(self.scene.camera)
        set_camera(camera, self.scene, replace(view, eye=tuple(view.eye + self._offset)))
        camera.location *= self.scale
        for name in ("ortho_scale", "clip_start", "clip_end"):
            setattr(camera.data, name, getattr(camera.data, name) * self.scale)
        return self.replica.renders.passes(self.scene)

    def _move_to_origin(self, origin: np.ndarray) -> None:
        collection = self.replica.collections["seen"]
        collection.instance_offset, self._offset = origin.tolist(), np.zeros(3)
        holder = self._scratch.own(bpy.data.objects.new(".Octaview", None))
        holder.instance_type, holder.instance_collection = "COLLECTION", collection
        holder.scale = (self.scale,) * 3
        self.scene.collection.children.unlink(collection)
        self.scene.collection.objects.link(holder)


def colour_pass(channels: dict[str, np.ndarray], name: str, axes: str = "RGB") -> np.ndarray:
    """(height, width, 4): three channels of a pass, then the coverage."""
    return np.stack([*(channels[f"{name}.{axis}"] for axis in axes), channels["Combined.A"]], axis=-1)


def _shades_by_size(subject: Subject) -> bool:
    kinds = {link.op.kind for material in subject.materials for link in material.links()}
    return not kinds.isdisjoint(("Bump", "Bevel", "AmbientOcclusion", "Displacement", "Wireframe"))


def _shades_by_place(subject: Subject) -> bool:
    """Whether it would look different as an instance elsewhere."""
    links = (link for material in subject.materials for link in material.links())
    return any(
        link.output == "Position" or link.op.kind == "ObjectInfo" or link.op.setting("object")
        for link in links
    )
