"""The maps, and the lit picture, from Cycles."""

from collections.abc import Generator, Sequence
from contextlib import ExitStack

import bpy
import numpy as np
from bpy.types import Light, World

from ....atlas.maps import ALBEDO, HEIGHT, NORMAL, ORM
from ....core.camera.view import View
from ....core.impostor.layers import Layers
from ....errors import OctaviewError
from ....settings.bake import RendererName
from ....steps import Progress, Steps
from ... import compat
from ...materials.rig import PLAIN, TEXEL_PROPERTY, aov_name, rigged, rigged_for_light
from ...nodes import image_of
from ...scene.image_files import has_pixels
from ...scene.members import rendered_objects
from ...scratch import Scratch
from ...typed import expect
from ..enclosures import outline_hulls
from ..subject import Subject
from .subject_scene import SubjectScene, colour_pass

# Light is noisier than coverage.
_LIT_SAMPLE_FACTOR = 4


class CyclesRenderer:
    name: RendererName = "cycles"

    def __init__(self, subject: Subject, layers: Sequence[str], samples: int) -> None:
        self._subject, self._layers, self._samples = subject, layers, samples
        self._undo = ExitStack()

    def prepare(self) -> Steps[None]:
        scratch = self._undo.enter_context(Scratch())
        self._subject_scene = SubjectScene(scratch, self._subject, self._samples)
        scene = self._subject_scene.scene
        scene.cycles.max_bounces = 0
        # Mist is the only depth that Cycles averages over a pixel's samples.
        scene.world = scratch.own(bpy.data.worlds.new(".Octaview"))
        scene.world.mist_settings.start, scene.world.mist_settings.falloff = 0, "LINEAR"
        scene.world.cycles.sampling_method = "NONE"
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
        scene = self._subject_scene.scene
        for view in views:
            far = view.far * self._subject_scene.scale
            if abs(scene.world.mist_settings.depth - far) > 1e-6 * far:
                scene.world.mist_settings.depth = far
            scene[TEXEL_PROPERTY] = (*map(float, view.size), 0.0)
            channels = self._subject_scene.render(view)
            layers = {name: colour_pass(channels, aov_name(name)) for name in self._layers}
            coverage = channels["Combined.A"][..., None]
            layers[ALBEDO.name][..., :3] += coverage * np.array(PLAIN.albedo, np.float32)
            layers[ORM.name][..., :3] += coverage * np.array(
                [getattr(PLAIN, channel) for channel in ORM.channels], np.float32
            )
            layers[NORMAL.name] += colour_pass(channels, "Normal", "XYZ")
            layers[HEIGHT.map][..., HEIGHT.index] = 1 - channels["Mist.Z"]
            yield layers


def render_lit(
    subject: Subject, samples: int, views: Sequence[View], *, allow_missing: bool
) -> Generator[np.ndarray, None, None]:
    """Each view under the scene's lights and world, or under a white sky where it has neither."""
    like, view_layer = subject.reader.scene, subject.reader.view_layer
    with Scratch() as scratch:
        lights = [obj for obj in rendered_objects(like, view_layer) if obj.type == "LIGHT"]
        subject_scene = SubjectScene(scratch, subject, samples * _LIT_SAMPLE_FACTOR, lights)
        worn = subject_scene.replica.as_worn
        hulls = {each.source for hull in outline_hulls(subject.meshes) for each in worn(hull)}
        scratch.enter_context(
            rigged_for_light([each for m in subject.materials for each in worn(m)], hulls, scratch)
        )
        world = like.world
        if allow_missing and (lost := _lost_image(world)):
            subject.notes.append(f"A white sky stands in for the world, whose '{lost}' is missing.")
            world = None
        for owner in (world, *(expect(light.data, Light) for light in lights)):
            if lost := _lost_image(owner):
                raise OctaviewError(
                    f"'{owner.name}' lights the scene with '{lost}', which is missing. Restore it."
                )
        subject_scene.scene.world = world
        if not world and (like.world or not lights):
            sky = subject_scene.scene.world = scratch.own(bpy.data.worlds.new(".Octaview"))
            compat.set_uses_nodes(sky)
            next(node for node in sky.node_tree.nodes if node.type == "BACKGROUND").inputs[
                0
            ].default_value = (1,) * 4
        for view in views:
            yield colour_pass(subject_scene.render(view), "Combined")


def _lost_image(owner: World | Light | None) -> str:
    """Cycles would light the bake in pink."""
    nodes = owner.node_tree.nodes if owner and owner.node_tree else ()
    used = (image_of(node) for node in nodes if any(out.is_linked for out in node.outputs))
    return next((image.filepath or image.name for image in used if image and not has_pixels(image)), "")
