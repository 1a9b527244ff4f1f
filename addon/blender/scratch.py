"""Temporary data-blocks, and renders of scenes of our own."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np

from ..errors import OctaviewError
from ..files.exr import read_exr
from . import compat
from .paint import is_at_risk, paint_kept
from .properties import assigned, plain_properties
from .silence import muted_handlers, quiet

# Of a scene and of its render settings: what has a bearing on how objects evaluate.
_SCENE_SETTINGS = ("frame_start", "frame_end", "use_gravity", "gravity")
_RENDER_SETTINGS = (
    *("fps", "fps_base", "frame_map_old", "frame_map_new", "hair_type", "hair_subdiv"),
    *("use_simplify", "simplify_subdivision_render", "simplify_child_particles_render"),
)


class Scratch(ExitStack):
    """Owns temporary data-blocks and files, and removes them when its `with` block ends."""

    def __init__(self) -> None:
        super().__init__()
        self._blocks: list[bpy.types.ID] = []
        self.callback(self.clear)

    def own(self, block: Any) -> Any:
        self._blocks.append(block)
        return block

    def clear(self) -> None:
        """Remove the data-blocks now."""
        blocks, self._blocks = self._blocks, []
        for block in blocks:
            # Persistent data would outlive its scene, and crash Blender at some later edit.
            if isinstance(block, bpy.types.Scene) and block.render.use_persistent_data:
                block.render.use_persistent_data = False
        if blocks:
            bpy.data.batch_remove(blocks)

    def scene(self, like: Any, objects: Iterable[Any] = ()) -> Any:
        """A scene with a camera and default settings, which keeps time as `like` does."""
        scene = self.own(bpy.data.scenes.new(".Octaview"))
        for name in _SCENE_SETTINGS:
            setattr(scene, name, getattr(like, name))
        for name in _RENDER_SETTINGS:
            setattr(scene.render, name, getattr(like.render, name))
        set_frame(scene, like.frame_current)
        for name, value in plain_properties(like).items():
            scene[name] = value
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
        set_frame(idle, scene.frame_current, scene.frame_subframe)  # the operator takes it from the context
        for image in filter(is_at_risk, bpy.data.images):
            self.enter_context(paint_kept(image))
        with (
            bpy.context.temp_override(scene=idle, view_layer=idle.view_layers[0]),
            quiet(),
            muted_handlers(),
            self._own_viewer(),
        ):
            try:
                bpy.ops.render.render(scene=scene.name, write_still=write)
            except RuntimeError as error:
                raise OctaviewError(f"Blender could not render: {str(error).strip()}") from error

    def _own_viewer(self) -> AbstractContextManager[None]:
        """A render takes the first Render Result by name, and would clear a slot of the user's."""
        return assigned(self._viewer, "name", " Octaview") if self._viewer else nullcontext()

    @cached_property
    def _viewer(self) -> Any:
        if not _render_results():
            self.callback(_remove_render_result)
            return None
        viewer = self.own(_render_results()[0].copy())
        viewer.name = "~Octaview"  # last, or a render that the user starts between our steps would take it
        return viewer

    @cached_property
    def _idle_scene(self) -> Any:
        return self.own(bpy.data.scenes.new(".Octaview idle"))

    @cached_property
    def folder(self) -> Path:
        return Path(self.enter_context(TemporaryDirectory(prefix="octaview-")))

    def render_passes(self, scene: Any) -> dict[str, np.ndarray]:
        """Render a scratch scene. Gives linear channels such as "Combined.A", top row first."""
        path = self.folder / "passes.exr"
        if scene.render.filepath != str(path):
            compat.set_file_format(scene.render.image_settings, "OPEN_EXR_MULTILAYER")
            scene.render.image_settings.color_depth = "32"
            scene.render.image_settings.exr_codec = "NONE"
            scene.render.filepath = str(path)
        self.render(scene, write=True)
        channels = read_exr(path)
        path.unlink()
        return {name.split(".", 1)[1]: values for name, values in channels.items()}


def set_frame(scene: Any, frame: int, subframe: float = 0.0) -> None:
    """For scratch scenes. Blender stops at frame 0 unless the preferences allow less."""
    preferences: Any = bpy.context.preferences
    with ExitStack() as undo:
        if frame < 0:
            undo.callback(setattr, preferences, "is_dirty", preferences.is_dirty)
            undo.enter_context(assigned(preferences.edit, "use_negative_frames", True))
        scene.frame_current, scene.frame_subframe = frame, subframe


def _render_results() -> list[Any]:
    return [image for image in bpy.data.images if image.type == "RENDER_RESULT"]


def _remove_render_result() -> None:
    """The one that our render made, unless the user's has since taken it over."""
    if not bpy.app.is_job_running("RENDER"):
        bpy.data.batch_remove(_render_results()[:1])
