"""The unlit layers of the maps, from Cycles."""

from collections.abc import Generator, Sequence
from contextlib import ExitStack

import bpy
import numpy as np

from ....atlas.maps import ALBEDO, HEIGHT, NORMAL, ORM
from ....core.camera.view import View
from ....core.impostor.layers import Layers
from ....settings.bake import RendererName
from ....steps import Progress, Steps
from ...materials.rig import PLAIN, TEXEL_PROPERTY, aov_name, rigged
from ...scratch import Scratch
from ...typed import untyped
from ..subject import Subject
from .subject_scene import SubjectScene, colour_pass, common_size


class CyclesRenderer:
    name: RendererName = "cycles"

    def __init__(self, subject: Subject, layers: Sequence[str], samples: int) -> None:
        self._subject, self._layers, self._samples = subject, layers, samples
        self._undo = ExitStack()

    def prepare(self) -> Steps[None]:
        scratch = self._undo.enter_context(Scratch())
        self._subject_scene = SubjectScene(scratch, self._subject, self._samples)
        scene = self._subject_scene.scene
        untyped(scene).cycles.max_bounces = 0
        # Mist is the only depth that Cycles averages over a pixel's samples.
        scene.world = scratch.own(bpy.data.worlds.new(".Octaview"))
        self._mist = scene.world.mist_settings
        self._mist.start, self._mist.falloff = 0, "LINEAR"
        untyped(scene.world).cycles.sampling_method = "NONE"
        view_layer = scene.view_layers[0]
        view_layer.use_pass_normal = view_layer.use_pass_mist = True
        for layer in self._layers:
            view_layer.aovs.add().name = aov_name(layer)
        materials = [
            worn
            for m in self._subject.materials
            if m.source
            for worn in self._subject_scene.replica.as_worn(m)
        ]
        for done, material in enumerate(materials):
            yield Progress("Preparing materials", done, len(materials))
            self._undo.enter_context(rigged(material, self._layers, scratch))

    def close(self) -> None:
        self._undo.close()

    def render(self, views: Sequence[View]) -> Generator[Layers | None, None, None]:
        subject_scene = self._subject_scene
        for batch in subject_scene.batches(views):
            far = batch[0].far * subject_scene.scale
            if abs(self._mist.depth - far) > 1e-6 * far:
                self._mist.depth = far
            subject_scene.scene[TEXEL_PROPERTY] = (*map(float, common_size(batch)), 0.0)
            yield from map(self._layers_of, subject_scene.render(batch))

    def _layers_of(self, channels: dict[str, np.ndarray]) -> Layers:
        layers = {name: colour_pass(channels, aov_name(name)) for name in self._layers}
        coverage = channels["Combined.A"][..., None]
        layers[ALBEDO.name][..., :3] += coverage * np.array(PLAIN.albedo, np.float32)
        if ORM.name in layers:
            plain = [getattr(PLAIN, channel) for channel in ORM.channels]
            layers[ORM.name][..., :3] += coverage * np.array(plain, np.float32)
        if NORMAL.name in layers:
            layers[NORMAL.name] += colour_pass(channels, "Normal", "XYZ")
            layers[HEIGHT.map][..., HEIGHT.index] = 1 - channels["Mist.Z"]
        return layers
