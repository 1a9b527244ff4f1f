"""The side that asks."""

import math
import time
from collections.abc import Collection
from contextlib import closing
from functools import cached_property
from typing import Any

import bpy
from bpy.types import Object, Scene

from ....errors import OctaviewError
from ....workers.process import BlenderProcess, Message
from ...like_this import worker_like_this_blender
from ...renders import Renders
from ...scratch import Scratch
from ...typed import present, untyped
from .scene_copy import key_of, write_copy
from .view_values import ViewValues, read_view

_SECONDS_PER_WAIT = 0.002


class WorkerRenders(Renders):
    """Between two renders of a scene with persistent data, only its view may change."""

    def __init__(self, scratch: Scratch) -> None:
        super().__init__(scratch)
        self._view: ViewValues | None = None  # of the scene that the worker has kept

    def render(self, scene: Scene) -> None:
        if not has_built_in_engine(scene):
            super().render(scene)
            return
        view = read_view(scene)
        if self._view is None:
            copy = write_copy(scene, self._scratch.folder, with_linked_edits=True)
            self._ask({"open": copy, "devices": _device_type(scene), "render": {}})
        else:
            self._ask(
                {"render": {path: value for path, value in view.items() if value != self._view.get(path)}}
            )
        self._view = view if scene.render.use_persistent_data else None

    def rehearse(self, scene: Scene, owners: Collection[Object]) -> dict[Object, int]:
        """The fingerprints of these objects over there, where there are no caches and no scripts."""
        self._view = None
        copy = write_copy(scene, self._scratch.folder, with_linked_edits=False)
        found = self._ask({"open": copy, "rehearse": list(map(key_of, owners))})
        return {obj: each for obj, each in zip(owners, found, strict=True) if each is not None}

    def _ask(self, request: Message) -> Any:
        self._worker.send(request)
        while (reply := self._worker.receive()) is None or "progress" in reply:
            time.sleep(_SECONDS_PER_WAIT)
        if "error" in reply:
            raise OctaviewError(reply["error"])
        return reply["result"]

    @cached_property
    def _worker(self) -> BlenderProcess:
        process = BlenderProcess([*worker_like_this_blender(), "render"], math.inf, verbose=False)
        return self._scratch.enter_context(closing(process))


def has_built_in_engine(scene: Scene) -> bool:
    """An add-on's engine exists only here, and needs its handlers."""
    return scene.render.engine.startswith(("CYCLES", "BLENDER_"))


def _device_type(scene: Scene) -> str:
    """Such as "OPTIX"; empty for the processor."""
    if scene.render.engine != "CYCLES" or untyped(scene).cycles.device == "CPU":
        return ""
    return untyped(present(bpy.context.preferences).addons["cycles"].preferences).compute_device_type
