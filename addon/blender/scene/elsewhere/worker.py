"""The side that renders."""

from typing import NoReturn

import bpy

from ....steps import Progress, Steps
from ....workers import serving
from ....workers.process import Message
from ...renders import Renders
from ...scratch import Scratch
from ...typed import present, untyped
from ..fingerprints import rehearsed
from .scene_copy import by_keys, open_copy
from .view_values import write_view


class Renderer:
    def __init__(self) -> None:
        self._scratch = Scratch()

    def answer(self, request: Message) -> Steps[Message]:
        yield Progress("Rendering", 0, 1)
        if "open" in request:
            self._scratch.close()
            self._scratch = Scratch()
            self._scene, self._renders = open_copy(request["open"]), Renders(self._scratch)
        if "rehearse" in request:
            owners = by_keys(bpy.data.objects, request["rehearse"])
            found = rehearsed(self._scene, filter(None, owners))
            return {"result": [obj and found.get(obj) for obj in owners]}
        if request.get("devices"):
            cycles = untyped(present(bpy.context.preferences).addons["cycles"].preferences)
            cycles.compute_device_type = request["devices"]
            cycles.get_devices_for_type(request["devices"])  # Cycles uses those that it has listed
        write_view(self._scene, request["render"])
        self._renders.render(self._scene)
        return {"result": None}


def serve() -> NoReturn:
    renderer = Renderer()
    serving.serve(lambda request: serving.answered(renderer.answer(request)))
