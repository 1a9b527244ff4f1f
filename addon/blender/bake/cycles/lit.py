"""Lit pictures of a subject, from Cycles."""

from collections.abc import Generator, Sequence

import bpy
import numpy as np
from bpy.types import Light, World

from ....core.camera.view import View
from ....errors import OctaviewError
from ... import compat
from ...materials.rig import rigged_for_light
from ...nodes import image_of, set_default
from ...scene.image_pixels import has_pixels
from ...scene.members import rendered_objects
from ...scratch import Scratch
from ...typed import expect, present
from ..enclosures import outline_hulls
from ..subject import Subject
from .subject_scene import SubjectScene, colour_pass

# Light is noisier than coverage.
_LIT_SAMPLE_FACTOR = 4


def render_lit(
    subject: Subject, samples: int, views: Sequence[View], *, allow_missing: bool
) -> Generator[np.ndarray, None, None]:
    """Each view under the scene's lights and world, or under a white sky where it has neither."""
    scene, view_layer = subject.reader.scene, subject.reader.view_layer
    with Scratch() as scratch:
        lights = [obj for obj in rendered_objects(scene, view_layer) if obj.type == "LIGHT"]
        subject_scene = SubjectScene(scratch, subject, samples * _LIT_SAMPLE_FACTOR, lights)
        worn = subject_scene.replica.as_worn
        hulls = {each.source for hull in outline_hulls(subject.meshes) for each in worn(hull)}
        scratch.enter_context(
            rigged_for_light([each for m in subject.materials for each in worn(m)], hulls, scratch)
        )
        world = scene.world
        if allow_missing and (lost := _lost_image(world)):
            subject.notes.append(f"A white sky stands in for the world, whose '{lost}' is missing.")
            world = None
        for owner in (world, *(expect(light.data, Light) for light in lights)):
            if owner and (lost := _lost_image(owner)):
                raise OctaviewError(
                    f"'{owner.name}' lights the scene with '{lost}', which is missing. Restore it."
                )
        subject_scene.scene.world = world
        if not world and (scene.world or not lights):
            subject_scene.scene.world = _white_sky(scratch)
        for batch in subject_scene.batches(views):
            yield from (colour_pass(channels, "Combined") for channels in subject_scene.render(batch))


def _white_sky(scratch: Scratch) -> World:
    sky = scratch.own(bpy.data.worlds.new(".Octaview"))
    compat.set_uses_nodes(sky)
    background = next(node for node in present(sky.node_tree).nodes if node.type == "BACKGROUND")
    set_default(background.inputs["Color"], (1, 1, 1, 1))
    return sky


def _lost_image(owner: World | Light | None) -> str:
    """Cycles would light the bake in pink."""
    nodes = owner.node_tree.nodes if owner and owner.node_tree else ()
    used = (image_of(node) for node in nodes if any(out.is_linked for out in node.outputs))
    return next((image.filepath or image.name for image in used if image and not has_pixels(image)), "")
