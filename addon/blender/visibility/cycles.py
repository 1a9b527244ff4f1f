"""Depth pictures from Cycles: any material, geometry and camera, and no graphics needed."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...core.positions import Shot
from ...core.viewports import Rect
from ...errors import OctaviewError
from ..camera import border_rect, render_size
from ..cycles.rig import rigged
from ..evaluation import Scratch
from ..materials.graph import math
from ..materials.surface import Material, Surface
from ..pictures import ShotScene
from ..stage import empty_out
from .occluders import is_animated

_NOTHING = 1e9  # Cycles writes 1e10 where a ray meets nothing


class CyclesDepths:
    def __init__(self, scratch: Scratch, scene: Any, view_layer: Any, reason: str) -> None:
        if not hasattr(scene, "cycles"):
            raise OctaviewError(
                f"Visibility needs Cycles, as {reason}. Enable it under Preferences > Add-ons."
            )
        self._scratch, self._scene = scratch, scene
        self._whole, self._alone = (ShotScene(scratch, scene, view_layer, sharp=True) for _ in range(2))
        empty_out(self._alone.copy)
        self._members = scratch.own(bpy.data.collections.new(".Octaview"))
        self._alone.copy.collection.children.link(self._members)
        for shots in (self._whole, self._alone):
            _depth_only(shots.copy)

    def load(self, frame: int, camera: Any, shot: Shot, bodies: Sequence[Sequence[Any]]) -> None:
        """Take a frame, with the objects that make up each body."""
        self._frame, self._camera, self._shot, self._bodies = frame, camera, shot, bodies

    def depths(self, group: np.ndarray | None, area: Rect, materials: Sequence[Material]) -> np.ndarray:
        shots = self._whole if group is None else self._alone
        own = [obj for body in (() if group is None else group) for obj in self._bodies[body]]
        members = dict.fromkeys(member for obj in own for member in _with_sources(obj, self._scene))
        shots.aim(self._frame, self._camera, self._shot)
        with ExitStack() as undo:
            for obj in members:
                self._members.objects.link(obj)
                undo.callback(self._members.objects.unlink, obj)
            # With one sample, a half-clear surface would stop a ray by chance. Make it a cut-out.
            for material in materials:
                if material.surface.alpha != 1.0 and not is_animated(material.source):
                    cut_out = Surface(alpha=math("GREATER_THAN", material.surface.alpha, 0.5))
                    undo.enter_context(rigged(replace(material, surface=cut_out), (), self._scratch))
            self._crop(shots.copy, area)
            channels = self._scratch.render_passes(shots.copy)
        # What is left of a view layer's name with a dot in it stands before the pass's.
        depth = next(values for name, values in channels.items() if name.endswith("Depth.Z"))
        return np.where((depth > 0) & (depth < _NOTHING), depth, np.float32(np.inf))

    def _crop(self, copy: Any, area: Rect) -> None:
        """Render just this rectangle of the shot's image."""
        picture = self._shot.view.rect
        rendered = Rect(0, 0, *picture[2:]) if self._shot.in_unreal else border_rect(self._scene)
        render, (width, height) = copy.render, render_size(copy)
        left, top = area.x - picture.x + rendered.x, area.y - picture.y + rendered.y
        render.use_border = render.use_crop_to_border = True
        # A quarter of a pixel more, since the renderer truncates.
        render.border_min_x, render.border_max_x = ((x + 0.25) / width for x in (left, left + area.width))
        render.border_min_y, render.border_max_y = (
            (height - y + 0.25) / height for y in (top + area.height, top)
        )


def _depth_only(scene: Any) -> None:
    scene.animation_data_clear()  # keys on these settings would undo them
    render, cycles = scene.render, scene.cycles
    render.engine, scene.world = "CYCLES", None
    render.use_motion_blur = render.use_freestyle = False
    cycles.samples, cycles.max_bounces, cycles.time_limit = 1, 0, 0
    cycles.pixel_filter_type, cycles.filter_width = "GAUSSIAN", 0.01
    cycles.use_denoising = cycles.use_adaptive_sampling = cycles.use_animated_seed = False
    cycles.transparent_max_bounces = cycles.min_transparent_bounces = 1024
    cycles.device = "CPU"
    for layer in scene.view_layers:
        for name in dir(layer):
            if name.startswith("use_pass_") and not layer.is_property_readonly(name):
                setattr(layer, name, name in ("use_pass_z", "use_pass_combined"))
        layer.use_volumes = False
        layer.material_override, layer.samples, layer.pass_alpha_threshold = None, 0, 0.5


def _with_sources(obj: Any, scene: Any) -> list[Any]:
    """An object, and those that must share its scene for it to show, but do not show themselves."""
    if obj.type == "META":
        family = obj.name.partition(".")[0]
        return [
            other
            for other in scene.objects
            if other.type == "META" and other.name.partition(".")[0] == family
        ]
    return [obj, *obj.children_recursive] if obj.instance_type in ("VERTS", "FACES") else [obj]
