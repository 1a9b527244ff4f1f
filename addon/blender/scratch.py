"""Temporary data-blocks and files."""

import math
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
from bpy.types import ID, Object, Scene

from .properties import assigned, plain_properties
from .typed import Block, present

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
        self._blocks: list[ID] = []
        self.callback(self.clear)

    def own(self, block: Block) -> Block:
        self._blocks.append(block)
        return block

    def copy(self, block: Block) -> Block:
        return self.own(present(block.copy()))

    def release(self) -> list[ID]:
        """Give the data-blocks so far, and leave them in the file."""
        blocks, self._blocks = self._blocks, []
        return blocks

    def clear(self) -> None:
        """Remove the data-blocks now."""
        blocks = self.release()
        for block in blocks:
            # Persistent data would outlive its scene, and crash Blender at some later edit.
            if isinstance(block, Scene) and block.render.use_persistent_data:
                block.render.use_persistent_data = False
        if blocks:
            bpy.data.batch_remove(blocks)

    def scene(self, like: Scene, objects: Iterable[Object] = ()) -> Scene:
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

    @cached_property
    def folder(self) -> Path:
        return Path(self.enter_context(TemporaryDirectory(prefix="octaview-")))


def is_scratch(scene: Scene) -> bool:
    return scene.name.startswith(".Octaview")


def set_frame(scene: Scene, frame: float, subframe: float = 0.0) -> None:
    """For scratch scenes. Blender stops at frame 0 unless the preferences allow less."""
    preferences = present(bpy.context.preferences)
    with ExitStack() as undo:
        if frame < 0:
            undo.callback(setattr, preferences, "is_dirty", preferences.is_dirty)
            undo.enter_context(assigned(preferences.edit, "use_negative_frames", True))
        scene.frame_current, scene.frame_subframe = math.floor(frame), subframe
