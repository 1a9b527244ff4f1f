"""A model and its impostor under the same lights, in Cycles or EEVEE."""

import bpy
import models
import numpy as np
from lit_match import match
from mathutils import Vector
from octaview import api
from octaview.blender import compat
from octaview.blender.impostor.bounces import ENOUGH_TRANSPARENT_BOUNCES
from octaview.blender.renders import Renders
from octaview.blender.scratch import Scratch

# To the sun. The camera looks along +Y.
LIGHTS = {
    "front": (-0.3, -1, 0.6),
    "side": (1, 0, 0.7),
    "behind": (0.3, 1, 0.6),
    "high": (0.1, 0.15, 1),
    "low": (-1, -0.3, 0.17),
    "overcast": None,
}
SUN, SKY = 3.0, 0.1
_TO_CAMERA = Vector((0.13, -1, 0.25)).normalized()
# On software GL, EEVEE 4.3 draws no shadows for any object.
EEVEE_HAS_SHADOWS = bpy.app.version >= (5, 0)


class Stage:
    """Frames what the sidecar is of, or `rows` by `rows` copies whose crowns overlap.

    With no `size`, one copy is as large as at the switch.
    """

    def __init__(self, scratch, sidecar, engine, *, rows=1, size=96, samples=8):
        self._scratch, self._rows, self._renders = scratch, rows, Renders(scratch)
        self._pivot, self._radius = Vector(sidecar.pivot), sidecar.radius
        self._middle = self._pivot + Vector(sidecar.center)
        self.sun = scratch.own(bpy.data.objects.new("Sun", scratch.own(bpy.data.lights.new("Sun", "SUN"))))
        self.scene = scene = scratch.scene(bpy.context.scene, [self.sun])
        scene.render.engine = engine if engine == "CYCLES" else compat.EEVEE
        scene.render.resolution_x = scene.render.resolution_y = size or round(
            sidecar.atlas_layout.cell_texels * 16 / 15
        )
        scene.render.film_transparent, scene.cycles.use_denoising = True, False
        scene.cycles.samples = scene.eevee.taa_render_samples = samples
        scene.cycles.transparent_max_bounces = ENOUGH_TRANSPARENT_BOUNCES
        scene.eevee.use_shadows = EEVEE_HAS_SHADOWS
        scene.world = scratch.own(bpy.data.worlds.new("Sky"))
        compat.set_uses_nodes(scene.world)
        scene.camera.data.clip_end = 100 * self._radius

    def picture(self, objects, light):
        away = 8 * self._radius * self._rows**0.5
        self._aim(self._middle, _TO_CAMERA * away, lens=135)
        return self._render(objects, light)

    def shadow(self, objects, light):
        """From 0 to 1, on the ground from above."""
        towards = Vector(LIGHTS[light])
        middle = self._middle - towards * ((self._middle - self._pivot).z / towards.z)
        self._aim(middle, Vector((0, 0, 8 * self._radius)), lens=70)
        ground = models.mesh("card", models.material(lambda nodes: nodes.BsdfDiffuse((1, 1, 1))))
        picture = self._render(objects, light, ground)[..., 1]
        lit = np.percentile(picture, 90)
        return np.clip(1 - picture / lit, 0, 1)

    def _aim(self, target, offset, lens):
        camera = self.scene.camera
        camera.location, camera.data.lens = target + offset, lens
        camera.rotation_euler = offset.to_track_quat("Z", "Y").to_euler()

    def _render(self, objects, light, ground=None):
        towards, sky = LIGHTS[light], self.scene.world.node_tree.nodes["Background"].inputs[0]
        sky.default_value = (*[1 if towards is None else 0 if ground else SKY] * 3, 1)
        self.sun.hide_render, self.sun.data.energy = towards is None, SUN
        self.sun.rotation_euler = Vector(towards or (0, 0, 1)).to_track_quat("Z", "Y").to_euler()
        with Scratch() as scratch:
            kit = scratch.own(bpy.data.collections.new("Kit"))
            kit.instance_offset = self._pivot
            for obj in objects:
                kit.objects.link(obj)
            for number, cell in enumerate(np.ndindex(self._rows, self._rows)):
                copy = self._add(scratch, None, instance_type="COLLECTION", instance_collection=kit)
                place = np.add(cell, 0.3 * np.sin([7 * number, 5 * number])) - (self._rows - 1) / 2
                copy.location += Vector((*place, 0)) * 0.8 * self._radius
                copy.rotation_euler.z, copy.visible_camera = 2.4 * number, not ground
            if ground:
                self._add(scratch, ground, rotation_euler=(-np.pi / 2, 0, 0), scale=(20 * self._radius,) * 3)
            passes = self._renders.passes(self.scene)
        return np.stack([passes[f"Combined.{channel}"] for channel in "RGBA"], axis=-1)

    def _add(self, scratch, data, **properties):
        return scratch.own(models.link("Part", data, self._pivot, self.scene.collection, **properties))


def swap_at_once(sources):
    """They show their impostor from any distance."""
    scene = bpy.context.scene
    scene.camera = scene.camera or models.link("Camera", bpy.data.cameras.new("Camera"))
    api.swap(sources, 1e-3)
    return sources


def matches(stage, source, impostor, lights=LIGHTS):
    return {light: match(stage.picture(source, light), stage.picture(impostor, light)) for light in lights}


def shadow_share(stage, source, impostor, light="side"):
    """How much light the impostor keeps from the ground, over how much its source does."""
    return stage.shadow(impostor, light).sum() / stage.shadow(source, light).sum()
