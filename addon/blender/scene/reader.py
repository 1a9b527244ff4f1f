"""Evaluate the user's own scene as a render does, frame after frame, and leave it as it was.

The context's depsgraph has viewport levels and visibility. Only a render engine is handed a render's, and can
step it through frames, so the scene has an engine of ours for a moment. That engine is asked to bake a
triangle, not to render: a render needs a camera and a valid size, starts the compositor, sets off other
add-ons' handlers, and replaces the user's Render Result.
"""

import time
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple, TypeVar

import bpy

from ...errors import OctaviewError
from ..evaluation import Scratch, assigned, quiet
from . import members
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

    `needed` are evaluated too, though they may be hidden. With `narrow`, objects that have no bearing on
    either are not evaluated. `camera` takes the place of the active one and of the timeline markers'.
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
    ) -> None:
        self.scene, self.view_layer, self._camera = scene, view_layer, camera
        # As the user has them: while a frame is read, the scene has others.
        self.engine, self.own_frame = scene.render.engine, scene.frame_current
        self._own_subframe, self._is_still = scene.frame_subframe, is_still
        self.roles = members.roles(scene, view_layer) if roles is None else roles
        layers = (view_layer, *members.background_layers(scene))
        present = {obj for layer in layers for obj in members.layer_objects(layer)}
        shown = members.with_companions(self.roles, members.roles(scene, view_layer))
        self._absent = [obj for obj in shown if obj not in present]
        needed = [*needed, *filter(None, [camera])]
        always = {obj for obj in (*present, *shown) if not (obj.hide_render or obj.animation_data)}
        self._hidden = [obj for obj in needed if obj not in always]
        self.force_fields = [obj for obj in present if obj.type == "EMPTY" and _acts_on_others(obj)]
        self._bearing: set[Any] | None = None
        if narrow:
            ambient = (obj for obj in present if _acts_on_others(obj))
            self._bearing = members.dependencies([*shown, *needed, *ambient])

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
        self, frames: Sequence[int], read: Callable[[EvaluatedFrame], T], seconds: float, first: int = 0
    ) -> list[T]:
        """As many frames from the `first` as take some seconds, and one at least. An engine cannot yield."""
        scene, started = self.scene, time.monotonic()
        home = scene.frame_current, scene.frame_subframe

        def step(engine: Any, depsgraph: Any) -> list[T]:
            # Each run builds the depsgraph anew, which should stay a small share of the time.
            deadline = time.monotonic() + max(seconds, 10 * (time.monotonic() - started))
            results: list[T] = []
            try:
                for frame in frames[first:]:
                    settled = self._go_to(engine, frame, self.subframe(frame))
                    camera = scene.camera and scene.camera.evaluated_get(depsgraph)
                    results.append(read(EvaluatedFrame(frame, depsgraph, camera, settled and bool(results))))
                    if time.monotonic() > deadline:
                        break
            finally:
                # Frame handlers have changed the user's own data, which this has them change back.
                if (scene.frame_current, scene.frame_subframe) != home:
                    engine.frame_set(*home)
            return results

        with Scratch() as scratch:
            self._set_cameras(scratch)
            return _run_engine(scene, self.view_layer, self._add_helpers(scratch), step)

    def _go_to(self, engine: Any, frame: int, subframe: float) -> bool:
        """False if that took two evaluations, so that the depsgraph lists only some of its changes."""
        before = self.scene.camera
        engine.frame_set(frame, subframe)
        if self.scene.camera == before:
            return True
        # Markers switch cameras after this evaluation, but before a render's. Geometry may depend on that.
        engine.frame_set(frame, subframe)
        return False

    def _set_cameras(self, scratch: Scratch) -> None:
        scene = self.scene
        scratch.enter_context(assigned(scene, "camera", scene.camera))  # markers will switch it
        for marker in scene.timeline_markers if self._camera else ():
            scratch.enter_context(assigned(marker, "camera", None))
        if self._camera:  # a change of a marker switches cameras
            scratch.enter_context(assigned(scene, "camera", self._camera))

    def _hide_others(self, scratch: Scratch) -> None:
        """Set in bulk, which tells no depsgraph: the viewport keeps its geometry and its caches."""
        objects = self.scene.objects
        others = {obj for obj in objects if not obj.hide_render}.difference(self._bearing or ())

        def switch(hidden: bool) -> None:
            # foreach_set passes over linked objects without using up a value, so theirs go last.
            ordered = sorted(objects, key=lambda obj: obj.is_property_readonly("hide_render"))
            objects.foreach_set("hide_render", [hidden if o in others else o.hide_render for o in ordered])

        scratch.callback(switch, False)
        switch(True)

    def _add_helpers(self, scratch: Scratch) -> Any:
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
        for obj in (*helpers, *self._absent):
            collection.objects.link(obj)
        scratch.callback(self._unlink, collection)
        # View layers take up their objects' switches when the collection comes, and again when it goes.
        if self._bearing is not None:
            self._hide_others(scratch)
        self.scene.collection.children.link(collection)
        return helpers[0]

    def _unlink(self, collection: Any) -> None:
        self.scene.collection.children.unlink(collection)
        # Removing an object that a layer still lists counts as an edit, and outdates the rigid body cache.
        for layer in self.scene.view_layers:
            members.top_collection(layer)


def _acts_on_others(obj: Any) -> bool:
    """Force fields, colliders and cameras need no reference to do so."""
    has_field = obj.field and obj.field.type != "NONE"
    is_obstacle = any(modifier.type in ("COLLISION", "FLUID", "DYNAMIC_PAINT") for modifier in obj.modifiers)
    return has_field or is_obstacle or obj.type == "CAMERA"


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
