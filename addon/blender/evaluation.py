"""Render and evaluate in scenes of our own, so that the user's scene stays as it is."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import bpy
import numpy as np

from ..errors import OctaviewError
from ..formats.exr import read_exr
from . import compat

T = TypeVar("T")
# The custom property that marks the node tree of a modifier that swaps an object for its impostor.
SWAP_MARK = "octaview_swap"


class Scratch:
    """Owns temporary data-blocks and files, and removes them when its `with` block ends."""

    def __enter__(self) -> "Scratch":
        self._blocks: list[bpy.types.ID] = []
        self._paused_swaps: list[Any] = []
        self._had_render_result = bool(_render_results())
        self._folder = TemporaryDirectory(prefix="octaview-")
        self._idle_scene = self.own(bpy.data.scenes.new(".Octaview idle"))
        return self

    def __exit__(self, *_: object) -> None:
        for modifier in self._paused_swaps:
            modifier.show_render = True
        for block in self._blocks:
            # Persistent data would outlive its scene, and crash Blender at some later edit.
            if isinstance(block, bpy.types.Scene) and block.render.use_persistent_data:
                block.render.use_persistent_data = False
        bpy.data.batch_remove(self._blocks + ([] if self._had_render_result else _render_results()))
        self._folder.cleanup()

    def own(self, block: Any) -> Any:
        self._blocks.append(block)
        return block

    def scene(self, like: Any, objects: Iterable[Any] = ()) -> Any:
        """A scene with a camera and default settings, in which objects evaluate as they do in `like`."""
        scene = self.own(bpy.data.scenes.new(".Octaview"))
        set_frame(scene, like.frame_current)
        for name in ("fps", "fps_base", "use_simplify", "simplify_subdivision_render"):
            setattr(scene.render, name, getattr(like.render, name))
        scene.render.simplify_child_particles_render = like.render.simplify_child_particles_render
        for name, value in like.items():  # drivers and Attribute nodes read these
            if isinstance(value, int | float) or hasattr(value, "to_list"):
                scene[name] = value
        # Our camera would set them off, and an impostor would be baked in place of its source.
        for modifier in (m for obj in bpy.data.objects for m in swap_modifiers(obj) if m.show_render):
            self._paused_swaps.append(modifier)
            modifier.show_render = False
        scene.render.resolution_x = scene.render.resolution_y = 4
        scene.render.use_compositing = scene.render.use_sequencer = False
        scene.camera = self.own(
            bpy.data.objects.new(".Octaview", self.own(bpy.data.cameras.new(".Octaview")))
        )
        for obj in (scene.camera, *objects):
            scene.collection.objects.link(obj)
        return scene

    def render(self, scene: Any, *, write: bool = False) -> None:
        # After a render Blender re-evaluates the context's scene, which would discard unkeyed changes.
        idle = self._idle_scene
        set_frame(idle, scene.frame_current)  # the operator takes the frame from the context
        with bpy.context.temp_override(scene=idle, view_layer=idle.view_layers[0]), quiet(), _no_handlers():
            try:
                bpy.ops.render.render(scene=scene.name, write_still=write)
            except RuntimeError as error:
                raise OctaviewError(f"Blender could not render: {str(error).strip()}") from error

    def render_passes(self, scene: Any) -> dict[str, np.ndarray]:
        """Render a scratch scene. Gives linear channels such as "Combined.A", top row first."""
        path = Path(self._folder.name) / "passes.exr"
        if scene.render.filepath != str(path):
            compat.set_file_format(scene.render.image_settings, "OPEN_EXR_MULTILAYER")
            scene.render.image_settings.color_depth = "32"
            scene.render.image_settings.exr_codec = "NONE"
            scene.render.filepath = str(path)
        self.render(scene, write=True)
        channels = read_exr(path)
        path.unlink()
        return {name.split(".", 1)[1]: values for name, values in channels.items()}

    def read_render_depsgraph(self, scene: Any, read: Callable[[Any, Any], T]) -> T:
        """Call `read(depsgraph, engine)` for a scratch scene. Nothing evaluated may outlive the call.

        Only a render engine is handed a render's depsgraph, and can step it through frames. The context's
        has viewport levels and visibility.
        """
        results: list[T] = []
        failures: list[BaseException] = []

        class Reader(bpy.types.RenderEngine):
            bl_idname = "OCTAVIEW_READER"
            bl_label = "Octaview"

            def render(self, depsgraph: Any) -> None:  # type: ignore[override]
                try:
                    results.append(read(depsgraph, self))
                except BaseException as error:  # Blender would print it and carry on
                    failures.append(error)

        engine = scene.render.engine
        bpy.utils.register_class(Reader)
        try:
            scene.render.engine = Reader.bl_idname
            self.render(scene)
        finally:
            scene.render.engine = engine
            bpy.utils.unregister_class(Reader)
        if failures:
            raise failures[0]
        if not results:
            raise OctaviewError("Blender is busy with another render. Try again when that has finished.")
        return results[0]


def set_frame(scene: Any, frame: int) -> None:
    """For scratch scenes. Blender stops at frame 0 unless the preferences allow less."""
    preferences: Any = bpy.context.preferences
    if frame >= 0 or preferences.edit.use_negative_frames:
        scene.frame_current = frame
        return
    was_dirty, preferences.edit.use_negative_frames = preferences.is_dirty, True
    scene.frame_current = frame
    preferences.edit.use_negative_frames, preferences.is_dirty = False, was_dirty


@contextmanager
def quiet() -> Iterator[None]:
    """Drop what Blender prints on standard output: some forty lines for each render."""
    sys.stdout.flush()
    saved, null = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
        os.close(null)


@contextmanager
def _no_handlers() -> Iterator[None]:
    """Add-ons that save the picture or shut the machine down after a render do not mean ours."""
    lists = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers) if name.startswith("render_")]
    saved = [list(handlers) for handlers in lists]
    for handlers in lists:
        handlers.clear()
    try:
        yield
    finally:
        for handlers, earlier in zip(lists, saved, strict=True):
            handlers[:0] = earlier


def swap_modifiers(obj: Any) -> list[Any]:
    return [m for m in obj.modifiers if m.type == "NODES" and m.node_group and SWAP_MARK in m.node_group]


def rendered_objects(view_layer: Any) -> list[Any]:
    """The objects that a render of the view layer includes."""
    found: dict[Any, None] = {}
    layers = [view_layer.layer_collection]
    for layer in layers:
        if not layer.collection.hide_render:
            layers.extend(layer.children)
            if not (layer.exclude or layer.holdout or layer.indirect_only):
                found.update(dict.fromkeys(obj for obj in layer.collection.objects if not obj.hide_render))
    return list(found)


def _render_results() -> list[Any]:
    return [image for image in bpy.data.images if image.type == "RENDER_RESULT"]
