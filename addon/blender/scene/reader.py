"""Evaluate the user's own scene as a render does, frame after frame, and leave it as it was."""

import math
import time
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

import bpy
from bpy.types import ID, Depsgraph, Object, RenderEngine, Scene, ViewLayer

from ..properties import assigned
from ..scratch import Scratch
from ..typed import evaluated
from . import members
from .dependence import camera_dependents, driven_by_time_unawares, needs_its_scene
from .members import Role
from .render_depsgraph import with_render_depsgraph
from .swaps import paused_substitutes

T = TypeVar("T")

# How long one run keeps the scene, with no window and with one.
_SECONDS_IN_BACKGROUND, _SECONDS_IN_A_WINDOW = 5.0, 0.3


class EvaluatedFrame(NamedTuple):
    """Nothing evaluated outlives the call that this is passed to."""

    frame: int
    moment: float  # as it was asked for, which may be between two frames
    depsgraph: Depsgraph
    camera: Object | None  # evaluated
    continues: bool  # the depsgraph is the one of the call before, and lists what has changed since


class SceneReader:
    """Reads some objects of a scene, or all that it renders.

    roles: the objects to read, and what their view layers make of them.
    needed: objects to evaluate too, though they may be hidden. Their geometry is sure to be `with_shapes`.
    camera: takes the place of the active one, and of the timeline markers'.
    narrow: objects that take nothing from their scene but the time are evaluated away from it, which spares
        evaluating the rest.
    is_still: one frame is wanted, and not an animation.
    with_camera: the camera is wanted.
    """

    def __init__(
        self,
        scene: Scene,
        view_layer: ViewLayer,
        roles: Mapping[Object, Role] | None = None,
        *,
        needed: Iterable[Object] = (),
        with_shapes: bool = False,
        camera: Object | None = None,
        narrow: bool = False,
        is_still: bool = True,
        with_camera: bool = True,
    ) -> None:
        self.scene, self.view_layer, self._camera = scene, view_layer, camera
        # As the user has them: while a frame is read, the scene has others.
        self.engine: str = scene.render.engine
        self.own_frame, self._own_subframe, self.is_still = (
            scene.frame_current,
            scene.frame_subframe,
            is_still,
        )
        rendered = members.roles(scene, view_layer)
        self.roles = rendered if roles is None else roles
        shown, needed = members.with_companions(self.roles, rendered), list(needed)
        if with_camera and (first_camera := camera or scene.camera):
            needed.append(first_camera)
        markers = scene.timeline_markers if with_camera and not camera else ()
        self._cuts = [(marker.frame, marker.camera) for marker in markers if marker.camera]
        cut_to = list(dict.fromkeys(camera for _, camera in self._cuts))
        self.is_away = narrow and not needs_its_scene(scene, [*shown, *needed, *cut_to])
        if self.is_away:
            needed += cut_to

        layers = [] if self.is_away else [view_layer, *members.background_layers(scene)]
        present = {obj for layer in layers for obj in members.layer_objects(layer)}
        always_evaluated = {obj for obj in (*shown, *present) if not (obj.hide_render or obj.animation_data)}
        self._absent = [obj for obj in shown if obj not in present]
        self._hidden = [obj for obj in needed if obj not in always_evaluated]
        self._with_shapes = with_shapes
        self._untimed = [] if self.is_away else driven_by_time_unawares()

    @cached_property
    def camera_dependents(self) -> set[ID]:
        return camera_dependents()

    def subframe(self, frame: float) -> float:
        """A still is rendered between two frames if the scene stands there, and an animation never is."""
        return self._own_subframe if self.is_still and frame == self.own_frame else frame % 1

    def at(self, frame: float, read: Callable[[EvaluatedFrame], T]) -> T:
        return self.some_frames([frame], read, 0.0)[0]

    def each_frame(
        self, frames: Sequence[float], read: Callable[[EvaluatedFrame], T]
    ) -> Generator[T, None, None]:
        """Yield `read` of each frame. Between two results, the scene is the user's own."""
        done, seconds = 0, _SECONDS_IN_BACKGROUND if bpy.app.background else _SECONDS_IN_A_WINDOW
        while done < len(frames):
            results = self.some_frames(frames[done:], read, seconds)
            done += len(results)
            yield from results

    def some_frames(
        self, frames: Sequence[float], read: Callable[[EvaluatedFrame], T], seconds: float
    ) -> list[T]:
        """`read` of as many frames as take some seconds, and of one at least. An engine cannot yield."""
        results, next_camera = self._run(frames, read, seconds, None)
        return results or self._run(frames, read, seconds, next_camera)[0]

    def _run(
        self,
        frames: Sequence[float],
        read: Callable[[EvaluatedFrame], T],
        seconds: float,
        camera: Object | None,
    ) -> tuple[list[T], Object | None]:
        """Also gives the camera of the frame where it stopped. `camera` is the first frame's, if known."""
        scene, started = self.scene, time.monotonic()
        home = scene.frame_current, scene.frame_subframe

        def step(engine: RenderEngine, depsgraph: Depsgraph) -> tuple[list[T], Object | None]:
            # Each run builds the depsgraph anew, which should stay a small share of the time.
            deadline = time.monotonic() + max(seconds, 10 * (time.monotonic() - started))
            results: list[T] = []
            try:
                for frame in frames:
                    is_cut = self._go_to(engine, frame, director)
                    if is_cut and self.camera_dependents and (results or not camera):
                        break  # Blender 4 does not tell their nodes of a cut, so they need a new depsgraph
                    if is_cut:
                        self._go_to(engine, frame, director)
                    active = self._camera or director.camera
                    seen_by = evaluated(active, depsgraph) if active else None
                    continues = bool(results) and not is_cut
                    results.append(
                        read(EvaluatedFrame(math.floor(frame), frame, depsgraph, seen_by, continues))
                    )
                    if time.monotonic() > deadline:
                        break
                return results, director.camera
            finally:
                # Frame handlers have changed the user's own data, which this has them change back.
                if (scene.frame_current, scene.frame_subframe) != home:
                    engine.frame_set(*home)

        with Scratch() as scratch:
            scratch.enter_context(paused_substitutes())
            director = scene  # whose camera is the active one
            if self.is_away:
                host = scratch.scene(scene)
                layer = host.view_layers[0]
                if self._cuts:
                    director, host.camera = host, camera or scene.camera
                    for start, cut_to in self._cuts:
                        host.timeline_markers.new("", frame=start).camera = cut_to
            else:
                host, layer = scene, self.view_layer
                self._set_cameras(scratch, camera)
            return with_render_depsgraph(
                host, layer, step, added=self._absent, hidden=self._hidden, with_shapes=self._with_shapes
            )

    def _go_to(self, engine: RenderEngine, frame: float, director: Scene) -> bool:
        """Whether a marker switched cameras, which happens after this evaluation but before a render's."""
        before = director.camera
        for block in self._untimed:
            block.update_tag()
        engine.frame_set(math.floor(frame), self.subframe(frame))
        return director.camera != before

    def _set_cameras(self, scratch: Scratch, first: Object | None) -> None:
        scene = self.scene
        scratch.enter_context(assigned(scene, "camera", first or scene.camera))  # markers will switch it
        if self._camera:
            for marker in scene.timeline_markers:
                scratch.enter_context(assigned(marker, "camera", None))
            scratch.enter_context(assigned(scene, "camera", self._camera))  # last: that switched cameras too
