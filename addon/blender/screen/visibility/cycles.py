"""Depth pictures from Cycles: any material, geometry and camera, and no graphics needed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
from bpy.types import Object, Scene

from ....core.camera.viewports import Rect
from ....core.geometry import Indices
from ....core.screen.positions import Shot
from ....core.screen.windows import apart, around, slices
from ....errors import OctaviewError
from ...materials.graph import math
from ...materials.rig import rigged
from ...materials.surface import ReducedMaterial, Surface
from ...scene.cameras import render_size
from ...scene.instances import Instances
from ...scene.materials import node_trees
from ...scene.reader import EvaluatedFrame, SceneReader
from ...scratch import Scratch
from ...typed import untyped
from ..shot_scene import ShotScene
from ..shots import border_rect
from .occluders import Opacities

_NOTHING = 1e9  # Cycles writes 1e10 where a ray meets nothing
_MOST_SEPARATE_INSTANCES = 5000


class CyclesDepths:
    """For each frame: `rehearse`, then `load` while the reader is at that frame, then `depths`."""

    def __init__(self, scratch: Scratch, reader: SceneReader, reason: str) -> None:
        if not hasattr(reader.scene, "cycles"):
            raise OctaviewError(
                f"Visibility needs Cycles, as {reason}. Enable it under Preferences > Add-ons."
            )
        self._reader, self._reason = reader, reason
        self._shots = ShotScene(scratch, reader, sharp=True)
        self._replica = self._shots.replica
        _depth_only(self._replica.scene)

    def rehearse(self, frame: int, likely: Iterable[Object] | None = None) -> None:
        """With the `likely` objects, any others that come to be loaded get stand-ins."""
        seen = (obj for obj, role in self._reader.roles.items() if role != "indirect")
        self._replica.rehearse(frame, seen if likely is None else likely)

    def load(
        self,
        evaluated: EvaluatedFrame,
        shot: Shot,
        instances: Instances,
        opacities: Opacities,
        silhouette_of_entry: dict[int, int],
    ) -> None:
        """`silhouette_of_entry` has those on screen, by their entries in the depsgraph's list."""
        self._shot = shot
        self._shots.aim(evaluated, shot)
        instances = instances.without(
            {drawable for drawable in instances.drawables if drawable.kind == "volume"}
        )
        silhouettes = np.array(
            [silhouette_of_entry.get(entry, -1) for entry in instances.entries.tolist()], np.intp
        )
        # An instance cannot be rendered apart from the others of its owner.
        silhouettes_of = defaultdict(set)
        for drawable, rows in instances.rows.items():
            silhouettes_of[drawable.owner].update(silhouettes[rows].tolist())
        split = {owner for owner, own in silhouettes_of.items() if len(own) > 1}
        separate = sum(len(silhouettes_of[owner]) for owner in split)
        if separate > _MOST_SEPARATE_INSTANCES:
            raise OctaviewError(
                f"Visibility needs Cycles, as {self._reason}, and then takes {_MOST_SEPARATE_INSTANCES:,} "
                f"instances at most. {separate:,} are on screen: project their objects, or fewer of them."
            )
        # Cycles has no Grease Pencil, and gives a holdout no depth.
        unseen = {d.owner for d in instances.rows if d.kind == "Grease Pencil" or d.is_matte}
        objects = self._replica.adopt(instances, split | unseen)
        for obj in set(objects).difference(self._reader.roles):
            obj.is_holdout = obj.is_shadow_catcher = False
        self._everything = list(dict.fromkeys(objects))
        self._members: dict[int, dict[Object, None]] = defaultdict(dict)
        for silhouette, obj in zip(silhouettes.tolist(), objects, strict=True):
            self._members[silhouette][obj] = None
        self._opacities = {opacity for drawable in instances.rows for opacity in opacities.of(drawable)}
        self.silhouettes = np.unique(silhouettes[silhouettes >= 0])
        # Then the pictures of the silhouettes alone add up to the whole.
        self._is_all_known = -1 not in self._members and not any(map(opacities.has_glass, instances.rows))

    def depths(self, group: Indices | None, area: Rect) -> np.ndarray:
        replica = self._replica
        replica.show(
            self._everything if group is None else (o for b in group.tolist() for o in self._members[b])
        )
        with ExitStack() as undo:
            for opacity in self._opacities:
                material = opacity.hiding if group is None else opacity.showing
                if _needs_rig(material) or opacity.hiding is not opacity.showing:
                    # With one sample, a half-clear surface would stop a ray by chance. Make it a cut-out.
                    alpha = material.surface.alpha
                    cut = float(alpha > 0.5) if isinstance(alpha, float) else math("GREATER_THAN", alpha, 0.5)
                    for worn in replica.as_worn(replace(material, surface=Surface(alpha=cut))):
                        undo.enter_context(rigged(worn, (), undo.enter_context(Scratch())))
            self._crop(replica.scene, area)
            depth = replica.renders.passes(replica.scene)["Depth.Z"]
        return np.where((depth > 0) & (depth < _NOTHING), depth, np.float32(np.inf))

    def others(self) -> np.ndarray:
        view = self._shot.view
        if self._is_all_known:
            return np.full((int(view.rect.height), int(view.rect.width)), np.inf, np.float32)
        return self.depths(None, view.rect)

    def each_alone(
        self, windows: Indices, silhouettes: Indices, *, hiding: bool = False
    ) -> Iterator[list[tuple[int, np.ndarray]]]:
        for group in () if hiding and not self._is_all_known else apart(windows, silhouettes):
            area = around(windows[group])
            depths = self.depths(group, area)
            yield [(silhouette, depths[slices(windows[silhouette], area)]) for silhouette in group.tolist()]

    def _crop(self, scene: Scene, area: Rect) -> None:
        """Render just this rectangle of the shot's image."""
        picture = self._shot.view.rect
        rendered = Rect(0, 0, *picture[2:]) if self._shot.in_unreal else border_rect(self._reader.scene)
        render, (width, height) = scene.render, render_size(scene)
        left, top = area.x - picture.x + rendered.x, area.y - picture.y + rendered.y
        render.use_border = render.use_crop_to_border = True
        # A quarter of a pixel more, since the renderer truncates.
        render.border_min_x, render.border_max_x = ((x + 0.25) / width for x in (left, left + area.width))
        render.border_min_y, render.border_max_y = (
            (height - y + 0.25) / height for y in (top + area.height, top)
        )


def _needs_rig(material: ReducedMaterial) -> bool:
    """Whether Cycles might, left to itself, stop rays elsewhere than the scene's own engine does."""
    if material.source is None:
        return False
    kinds = [node.type for tree in node_trees(material.source) for node in tree.nodes]
    may_be_clear = kinds.count("OUTPUT_MATERIAL") != 1 or "BSDF_TRANSPARENT" in kinds
    return material.culls or material.surface.alpha != 1.0 or may_be_clear


def _depth_only(scene: Scene) -> None:
    cycles, layer = untyped(scene).cycles, scene.view_layers[0]
    untyped(scene.render).engine = "CYCLES"
    cycles.samples, cycles.max_bounces = 1, 0
    cycles.pixel_filter_type, cycles.filter_width = "GAUSSIAN", 0.01
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.transparent_max_bounces = cycles.min_transparent_bounces = 1024
    layer.use_pass_z, layer.use_volumes, layer.pass_alpha_threshold = True, False, 0.5
