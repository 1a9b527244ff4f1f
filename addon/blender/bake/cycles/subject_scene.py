"""A Cycles scene that holds a subject and renders orthographic views of it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby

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
# Going through this many takes Cycles a small part of the time of a view.
_INSTANCES_PER_VIEW = 4000
_MOST_VIEWS_AT_ONCE, _PIXELS_AT_ONCE = 64, 1 << 21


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
        self._views_at_once = min(1 + subject.instance_count // _INSTANCES_PER_VIEW, _MOST_VIEWS_AT_ONCE)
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

    def batches(self, views: Sequence[View]) -> Iterator[Sequence[View]]:
        """Runs of views that one render can take. They have one depth range."""
        largest = max((math.prod(view.size) for view in views), default=1)
        most = max(min(self._views_at_once, _PIXELS_AT_ONCE // largest), 1)
        for _, group in groupby(views, lambda view: np.float32(view.far)):
            alike = list(group)
            yield from (alike[first : first + most] for first in range(0, len(alike), most))

    def render(self, batch: Sequence[View]) -> Iterator[dict[str, np.ndarray]]:
        width, height = common_size(batch)
        for camera, view in zip(self._cameras, batch, strict=False):
            whole = view.cropped(view.rect._replace(width=width, height=height))
            set_camera(camera, self.scene, replace(whole, eye=tuple(view.eye + self._offset)))
            camera.location *= self.scale
            for name in ("ortho_scale", "clip_start", "clip_end"):
                setattr(camera.data, name, getattr(camera.data, name) * self.scale)
        is_multiview = len(batch) > 1  # only some versions give a lone view a suffix
        if self.scene.render.use_multiview != is_multiview:
            self.scene.render.use_multiview = is_multiview
        suffixes = [""]
        if is_multiview:
            suffixes = [_suffix(index) for index in range(len(batch))]
            for each in self.scene.render.views:
                each.use = each.camera_suffix in suffixes
        for view, channels in zip(
            batch, self.replica.renders.views_passes(self.scene, suffixes), strict=True
        ):
            yield {name: values[: view.size[1], : view.size[0]] for name, values in channels.items()}

    @cached_property
    def _cameras(self) -> list[Object]:
        """Cycles goes through every instance anew for each render, but not for each view of a stereo one."""
        scene = self.scene
        cameras = [present(scene.camera)]
        for _ in range(self._views_at_once - 1):
            cameras.append(
                self._scratch.own(bpy.data.objects.new("", self._scratch.copy(present(cameras[0].data))))
            )
            scene.collection.objects.link(cameras[-1])
        if cameras[1:]:
            scene.render.views_format = "MULTIVIEW"
            stem = f".Octaview {cameras[0].session_uid}"
            for index, camera in enumerate(cameras):
                camera.name = stem + _suffix(index)  # by which a view finds it
                present(scene.render.views.new(str(index))).camera_suffix = _suffix(index)
        return cameras

    def _move_to_origin(self, origin: np.ndarray) -> None:
        collection = self.replica.collections["seen"]
        collection.instance_offset, self._offset = origin.tolist(), np.zeros(3)
        holder = self._scratch.own(bpy.data.objects.new(".Octaview", None))
        holder.instance_type, holder.instance_collection = "COLLECTION", collection
        holder.scale = (self.scale,) * 3
        self.scene.collection.children.unlink(collection)
        self.scene.collection.objects.link(holder)


def common_size(views: Sequence[View]) -> tuple[int, int]:
    """The width and height at which a batch is rendered."""
    return max(view.size[0] for view in views), max(view.size[1] for view in views)


def _suffix(index: int) -> str:
    return f"_{index:03}"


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
