"""Render scenes of our own, and leave the user's scene, images and Render Result as they are."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property

import bpy
import numpy as np
from bpy.types import Image, Scene

from ..errors import OctaviewError
from ..files.exr import read_exr
from . import compat
from .paint import is_at_risk, paint_kept
from .properties import assigned
from .scratch import Scratch, set_frame
from .silence import quiet


class Renders:
    """What it needs from one render to the next lasts as long as `scratch`."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch

    def render(self, scene: Scene) -> None:
        """The picture goes to the scene's output path. This sets off every script's render handlers."""
        # After a render Blender re-evaluates the context's scene, which would discard unkeyed changes.
        idle = self._idle_scene
        set_frame(idle, scene.frame_current, scene.frame_subframe)  # the operator takes it from the context
        for image in filter(is_at_risk, bpy.data.images):
            self._scratch.enter_context(paint_kept(image))
        with ExitStack() as undo:
            if self._viewer:  # a render takes the first Render Result by name, and may clear one of its slots
                undo.enter_context(assigned(self._viewer, "name", " Octaview"))
            with (
                bpy.context.temp_override(scene=idle, view_layer=idle.view_layers[0]),
                quiet(),
            ):
                try:
                    bpy.ops.render.render(scene=scene.name, write_still=True)
                except RuntimeError as error:
                    raise OctaviewError(f"Blender could not render: {str(error).strip()}") from error

    def passes(self, scene: Scene) -> dict[str, np.ndarray]:
        """Render, and give linear channels such as "Combined.A", top row first."""
        return next(self.views_passes(scene, [""]))

    def views_passes(self, scene: Scene, suffixes: Sequence[str]) -> Iterator[dict[str, np.ndarray]]:
        """As `passes`, for each of a scene's stereo views."""
        path = self._scratch.folder / "passes.exr"
        if scene.render.filepath != str(path):
            compat.set_file_format(scene.render.image_settings, "OPEN_EXR_MULTILAYER")
            scene.render.image_settings.color_depth = "32"
            scene.render.image_settings.exr_codec = "NONE"
            scene.render.filepath = str(path)
        self.render(scene)
        for suffix in suffixes:
            file = path.with_stem(path.stem + suffix)
            channels = read_exr(file)
            file.unlink()
            yield {name.split(".", 1)[1]: values for name, values in channels.items()}

    @cached_property
    def _viewer(self) -> Image | None:
        """A Render Result of our own, if the user has one."""
        if not _render_results():
            self._scratch.callback(_remove_render_result)
            return None
        viewer = self._scratch.copy(_render_results()[0])
        viewer.name = "~Octaview"  # last, or a render that the user starts between our steps would take it
        return viewer

    @cached_property
    def _idle_scene(self) -> Scene:
        return self._scratch.own(bpy.data.scenes.new(".Octaview idle"))


def _render_results() -> list[Image]:
    return [image for image in bpy.data.images if image.type == "RENDER_RESULT"]


def _remove_render_result() -> None:
    """The one that our render made, unless the user's has since taken it over."""
    if not bpy.app.is_job_running("RENDER"):
        bpy.data.batch_remove(_render_results()[:1])
