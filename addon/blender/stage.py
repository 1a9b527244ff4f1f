"""Step through frames as a render sees them, in a copy of the scene that shares its objects."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import bpy

from ..errors import OctaviewError, nearest_hint
from .evaluation import Scratch, rendered_objects, set_frame

T = TypeVar("T")

_CONSTRAINTS_PER_ANCHOR = 32  # adding one takes time in proportion to those already there


def find_objects(scene: Any, objects: Iterable[Any]) -> list[Any]:
    """Objects of the scene, each once, from objects or their names."""
    by_name = {obj.name: obj for obj in scene.objects}
    members = set(scene.objects)
    found: dict[Any, None] = {}
    for wanted in objects:
        obj = by_name.get(wanted) if isinstance(wanted, str) else wanted
        if obj not in members:
            name = getattr(wanted, "name", wanted)
            raise OctaviewError(f"Scene '{scene.name}' has no object '{name}'. {nearest_hint(name, by_name)}")
        found[obj] = None
    return list(found)


class Cameras:
    """The camera of each frame: a chosen one, or else the one that timeline markers switch to."""

    def __init__(self, scene: Any, chosen: Any = None) -> None:
        markers = [m for m in scene.timeline_markers if m.camera and not m.camera.hide_render]
        # Of markers on one frame the first counts, and the earliest also covers the frames before it.
        self._cuts = sorted(((m.frame, m.camera) for m in reversed(markers)), key=lambda cut: cut[0])
        if isinstance(chosen, str):
            cameras = {obj.name: obj for obj in scene.objects if obj.type == "CAMERA"}
            if chosen not in cameras:
                raise OctaviewError(
                    f"Scene '{scene.name}' has no camera '{chosen}'. {nearest_hint(chosen, cameras)}"
                )
            chosen = cameras[chosen]
        if chosen or not self._cuts:
            self._cuts = [(0, chosen or scene.camera)]
        self.all = list(dict.fromkeys(camera for _, camera in self._cuts))
        for camera in self.all:
            if camera is None:
                raise OctaviewError(
                    f"Scene '{scene.name}' has no active camera. Add one, or make one active."
                )
            if camera.type != "CAMERA":
                raise OctaviewError(f"'{camera.name}' is not a camera. Make a camera the active one.")

    def used(self, frames: range) -> list[Any]:
        cuts = [start for start, _ in self._cuts if frames[0] < start <= frames[-1]]
        return list(dict.fromkeys(map(self.at, [frames[0], *cuts])))

    def at(self, frame: int) -> Any:
        frame = max(frame, self._cuts[0][0])
        return next(camera for start, camera in reversed(self._cuts) if start <= frame)


def copy_scene(scratch: Scratch, scene: Any, view_layer: Any) -> Any:
    """A copy to evaluate or render. It has one view layer, with all that any of the scene's render."""
    copy = scratch.own(scene.copy())
    layers = [layer for layer in scene.view_layers if layer.use and not scene.render.use_single_layer]
    main = view_layer if view_layer in layers or not layers else layers[0]
    for layer in copy.view_layers:
        layer.use = layer.name == main.name
    elsewhere = {obj for layer in layers if layer != main for obj in rendered_objects(layer)}
    if elsewhere:
        extra = scratch.own(bpy.data.collections.new(".Octaview"))
        copy.collection.children.link(extra)
        for obj in sorted(elsewhere.difference(rendered_objects(main)), key=lambda obj: obj.name):
            extra.objects.link(obj)
    copy.timeline_markers.clear()
    render = copy.render
    render.use_single_layer = render.use_multiview = render.use_persistent_data = False
    render.use_compositing = render.use_sequencer = False  # their output nodes would write files
    return copy


def empty_out(copy: Any) -> None:
    """Take every object out of a scene's copy."""
    copy.background_set = None
    for members in (copy.collection.children, copy.collection.objects):
        for member in list(members):
            members.unlink(member)


def go_to(copy: Any, frame: int, camera: Any) -> None:
    copy.camera, copy.frame_subframe = camera, 0.0
    set_frame(copy, frame)


class Moment(NamedTuple):
    """An evaluated frame. Nothing in it outlives the call that it is passed to."""

    frame: int
    camera: Any
    depsgraph: Any
    continues: bool  # the depsgraph is the one of the call before


class Stage:
    """Evaluates a scene with render levels and visibility. The scene itself never changes frame."""

    def __init__(
        self,
        scratch: Scratch,
        scene: Any,
        view_layer: Any,
        cameras: Cameras,
        needed: Iterable[Any],
        *,
        cameras_only: bool = False,
    ) -> None:
        self._scratch, self._cameras = scratch, cameras
        self._copy = copy_scene(scratch, scene, view_layer)
        self._copy.render.use_border = self._copy.render.use_freestyle = False
        self._copy.render.resolution_x = self._copy.render.resolution_y = 4
        self._copy.render.resolution_percentage = 100
        layer = next(layer for layer in self._copy.view_layers if layer.use)
        if cameras_only:  # then only what the cameras depend on is evaluated
            empty_out(self._copy)
        always = {obj for obj in rendered_objects(layer) if obj.animation_data is None}
        self._keep_evaluated([obj for obj in (*cameras.all, *needed) if obj not in always])

    def _keep_evaluated(self, objects: list[Any]) -> None:
        """A render skips hidden objects unless a visible one depends on them, so make one that does."""
        for start in range(0, len(objects), _CONSTRAINTS_PER_ANCHOR):
            mesh = self._scratch.own(bpy.data.meshes.new(".Octaview"))
            anchor = self._scratch.own(bpy.data.objects.new(".Octaview", mesh))
            for obj in objects[start : start + _CONSTRAINTS_PER_ANCHOR]:
                anchor.constraints.new("COPY_LOCATION").target = obj
                if obj.type == "ARMATURE":
                    modifier = anchor.modifiers.new("Pose", "ARMATURE")
                    modifier.object, modifier.use_bone_envelopes = obj, True
            self._copy.collection.objects.link(anchor)

    def each_frame(
        self, frames: Sequence[int], read: Callable[[Moment], T], *, bulky: bool = False
    ) -> Iterator[T]:
        """Yield `read(moment)` for each frame. Few results wait at a time if they are `bulky`."""
        done = 0
        while done < len(frames):
            results = self._run(frames[done:], read, 5.0 if bpy.app.background and not bulky else 0.3)
            done += len(results)
            yield from results

    def _run(self, frames: Sequence[int], read: Callable[[Moment], T], seconds: float) -> list[T]:
        """Only a render engine can step a render's depsgraph, and it cannot yield: so do a few frames."""
        started = time.monotonic()

        def step(depsgraph: Any, engine: Any) -> list[T]:
            # Each run builds the depsgraph anew, which should stay a small share of the time.
            deadline = time.monotonic() + max(seconds, 10 * (time.monotonic() - started))
            results: list[T] = []
            for frame in frames:
                if results:
                    engine.frame_set(frame, 0.0)
                camera = self._cameras.at(frame).evaluated_get(depsgraph)
                results.append(read(Moment(frame, camera, depsgraph, continues=bool(results))))
                if time.monotonic() > deadline:
                    break
            return results

        go_to(self._copy, frames[0], self._cameras.at(frames[0]))
        return self._scratch.read_render_depsgraph(self._copy, step)
