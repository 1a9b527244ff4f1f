"""Evaluate the user's own scene as a render does, frame after frame, and leave it as it was.

The context's depsgraph has viewport levels and visibility. Only a render engine is handed a render's, and can
step it through frames, so the scene has an engine of ours for a moment. That engine is asked to bake a
triangle, not to render: a render needs a camera and a valid size, starts the compositor, sets off other
add-ons' handlers, and replaces the user's Render Result.
"""

import time
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import bpy

from ...errors import OctaviewError
from ..properties import assigned
from ..scratch import Scratch
from ..silence import quiet
from . import members
from .dependence import camera_dependents, driven_by_time_unawares, needs_its_scene
from .members import Role

T = TypeVar("T")

_CONSTRAINTS_PER_ANCHOR = 32  # adding one takes time in proportion to those already there


class EvaluatedFrame(NamedTuple):
    """Nothing evaluated outlives the call that this is passed to."""

    frame: int
    depsgraph: Any
    camera: Any  # evaluated; None if the scene has none
    continues: bool  # the depsgraph is the one of the call before


class SceneReader:
    """`roles` are the objects to read, by default all that the scene renders.

    `needed` are evaluated too, though they may be hidden. `camera` takes the place of the active one, and of
    the timeline markers'. With `narrow`, objects that take nothing from their scene but the time are
    evaluated away from it, which spares evaluating the rest.
    """

    def __init__(
        self,
        scene: Any,
        view_layer: Any,
        roles: Mapping[Any, Role] | None = None,
        *,
        needed: Iterable[Any] = (),
        camera: Any = None,
        narrow: bool = False,
        is_still: bool = True,
        with_camera: bool = True,
    ) -> None:
        self.scene, self.view_layer, self._camera = scene, view_layer, camera
        # As the user has them: while a frame is read, the scene has others.
        self.engine, self.own_frame = scene.render.engine, scene.frame_current
        self._own_subframe, self._is_still = scene.frame_subframe, is_still
        self.roles = members.roles(scene, view_layer) if roles is None else roles
        own, behind = members.layer_objects(view_layer), members.background_layers(scene)
        shown = members.with_companions(self.roles, members.roles(scene, view_layer))
        self.force_fields = [
            obj for obj in own if obj.type == "EMPTY" and obj.field and obj.field.type != "NONE"
        ]
        needed = [*needed, *filter(None, [camera])]
        has_cuts = not camera and any(marker.camera for marker in scene.timeline_markers)
        anywhere = [*needed, *filter(None, [camera or scene.camera] * with_camera)]
        self.is_away = narrow and not (
            (with_camera and has_cuts) or needs_its_scene(scene, [*shown, *anywhere])
        )
        present = (
            set() if self.is_away else {*own, *(o for layer in behind for o in members.layer_objects(layer))}
        )
        self._absent = [obj for obj in shown if obj not in present]
        always = {obj for obj in (*shown, *present) if not (obj.hide_render or obj.animation_data)}
        self._hidden = [obj for obj in (anywhere if self.is_away else needed) if obj not in always]
        self._untimed = [] if self.is_away else driven_by_time_unawares()

    @cached_property
    def camera_dependents(self) -> set[Any]:
        return camera_dependents()

    def subframe(self, frame: int) -> float:
        """A still is rendered between two frames if the scene stands there, and an animation never is."""
        return self._own_subframe if self._is_still and frame == self.own_frame else 0.0

    def at(self, frame: int, read: Callable[[EvaluatedFrame], T]) -> T:
        return self.some_frames([frame], read, 0.0)[0]

    def each_frame(
        self, frames: Sequence[int], read: Callable[[EvaluatedFrame], T]
    ) -> Generator[T, None, None]:
        """Yield `read` of each frame. Between two results, the scene is the user's own."""
        done = 0
        while done < len(frames):
            results = self.some_frames(frames, read, 5.0 if bpy.app.background else 0.3, done)
            done += len(results)
            yield from results

    def some_frames(
        self,
        frames: Sequence[int],
        read: Callable[[EvaluatedFrame], T],
        seconds: float,
        first: int = 0,
        camera: Any = None,
    ) -> list[T]:
        """As many frames from the `first` as take some seconds, and one at least. An engine cannot yield.

        `camera` is the one that the first frame has turned out to have.
        """
        cuts: list[Any] = []
        scene, started = self.scene, time.monotonic()
        home = scene.frame_current, scene.frame_subframe

        def step(engine: Any, depsgraph: Any) -> list[T]:
            # Each run builds the depsgraph anew, which should stay a small share of the time.
            deadline = time.monotonic() + max(seconds, 10 * (time.monotonic() - started))
            results: list[T] = []
            try:
                for frame in frames[first:]:
                    stayed = self._go_to(engine, frame)
                    if not stayed and self.camera_dependents and (results or not camera):
                        cuts.append(scene.camera)  # Blender 4 does not tell their nodes, so start afresh
                        break
                    if not stayed:
                        self._go_to(engine, frame)
                    seen_by = self._camera or scene.camera
                    seen_by = seen_by and seen_by.evaluated_get(depsgraph)
                    results.append(read(EvaluatedFrame(frame, depsgraph, seen_by, stayed and bool(results))))
                    if time.monotonic() > deadline:
                        break
            finally:
                # Frame handlers have changed the user's own data, which this has them change back.
                if (scene.frame_current, scene.frame_subframe) != home:
                    engine.frame_set(*home)
            return results

        with Scratch() as scratch:
            if self.is_away:
                host = scratch.scene(scene)
                layer = host.view_layers[0]
            else:
                host, layer = scene, self.view_layer
                self._set_cameras(scratch, camera)
            results = _run_engine(host, layer, self._add_helpers(scratch, host), step)
        return results or self.some_frames(frames, read, seconds, first, cuts[0])

    def _go_to(self, engine: Any, frame: int) -> bool:
        """Whether the camera stayed. Markers switch it after this evaluation, but before a render's."""
        before = self.scene.camera
        for block in self._untimed:
            block.update_tag()
        engine.frame_set(frame, self.subframe(frame))
        return self.scene.camera == before

    def _set_cameras(self, scratch: Scratch, first: Any) -> None:
        scene = self.scene
        scratch.enter_context(assigned(scene, "camera", first or scene.camera))  # markers will switch it
        for marker in scene.timeline_markers if self._camera else ():
            scratch.enter_context(assigned(marker, "camera", None))
        if self._camera:  # a change of a marker switches cameras
            scratch.enter_context(assigned(scene, "camera", self._camera))

    def _add_helpers(self, scratch: Scratch, host: Any) -> Any:
        """A collection that only renders have, with what the view layer lacks. Gives the triangle to bake."""
        collection = scratch.own(bpy.data.collections.new(".Octaview"))
        collection.hide_viewport = True
        mesh = scratch.own(bpy.data.meshes.new(".Octaview"))
        mesh.from_pydata([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [], [(0, 1, 2)])
        mesh.color_attributes.active_color = mesh.color_attributes.new("Unused", "FLOAT_COLOR", "POINT")
        helpers = [scratch.own(bpy.data.objects.new(".Octaview", mesh))]
        # A render skips a hidden object unless a visible one depends on it.
        for start in range(0, len(self._hidden), _CONSTRAINTS_PER_ANCHOR):
            anchor = scratch.own(bpy.data.objects.new(".Octaview", mesh))
            helpers.append(anchor)
            for obj in self._hidden[start : start + _CONSTRAINTS_PER_ANCHOR]:
                anchor.constraints.new("COPY_LOCATION").target = obj
                if obj.type == "ARMATURE":
                    modifier = anchor.modifiers.new("Pose", "ARMATURE")
                    modifier.object, modifier.use_bone_envelopes = obj, True
        for obj in dict.fromkeys([*helpers, *self._absent]):
            collection.objects.link(obj)
        host.collection.children.link(collection)
        scratch.callback(_unlink, host, collection)
        return helpers[0]


def _unlink(scene: Any, collection: Any) -> None:
    scene.collection.children.unlink(collection)
    # Removing an object that a layer still lists counts as an edit, and outdates the rigid body cache.
    for layer in scene.view_layers:
        members.top_collection(layer)


def _run_engine(scene: Any, view_layer: Any, triangle: Any, step: Callable[[Any, Any], T]) -> T:
    if bpy.app.is_job_running("RENDER") or bpy.app.is_job_running("OBJECT_BAKE"):
        raise OctaviewError("Blender is busy with a render. Try again when that has finished.")
    results: list[T] = []
    failures: list[BaseException] = []

    class Reader(bpy.types.RenderEngine):
        bl_idname = "OCTAVIEW_READER"
        bl_label = "Octaview"

        def bake(self, depsgraph: Any, _1: Any, _2: Any, _3: Any, _4: Any, _5: Any) -> None:
            try:
                results.append(step(self, depsgraph))
            except BaseException as error:  # Blender would print it and carry on
                failures.append(error)

    with ExitStack() as undo:
        bpy.utils.register_class(Reader)
        undo.callback(bpy.utils.unregister_class, Reader)
        undo.enter_context(assigned(scene.render, "engine", Reader.bl_idname))
        chosen = {"object": triangle, "active_object": triangle, "selected_objects": [triangle]}
        with bpy.context.temp_override(scene=scene, view_layer=view_layer, **chosen), quiet():
            try:
                bpy.ops.object.bake(type="EMIT", target="VERTEX_COLORS", use_selected_to_active=False)
            except RuntimeError as error:
                # Errors of the scene's own, such as a modifier's, are reported but stop nothing.
                if not (results or failures):
                    raise OctaviewError(f"Blender cannot evaluate the scene: {str(error).strip()}") from error
    if failures:
        raise failures[0]
    return results[0]
