"""A scene of our own, in which a renderer sees what the reader saw.

It holds the user's own objects where they evaluate there as they do at home, which keeps all that only a
renderer can read, such as the attributes of instances. Others get stand-ins: rigid bodies, what a driver or
a handler moves, what depends on the camera, and objects of which only some instances are wanted.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import get_args

import bpy
import numpy as np
from bpy.types import Object, Scene, ShaderNodeAttribute, ViewLayer, World

from ...errors import OctaviewError, listed
from ..handlers import render_sets_off_handlers
from ..materials.surface import ReducedMaterial
from ..properties import plain_properties
from ..renders import Renders
from ..scratch import Scratch, set_frame
from ..typed import original, present, untyped
from . import members
from .elsewhere.worker_renders import WorkerRenders
from .fingerprints import fingerprints, rehearsed
from .instances import SURFACELESS, Instances
from .materials import FrameMaterials, node_trees
from .members import Role
from .reader import SceneReader
from .stand_ins import make_stand_ins
from .swaps import paused_substitutes

_MOST_STAND_INS = 200_000  # each is a Blender object


class Replica:
    """For each frame: `rehearse`, then `adopt` while the reader is at that frame, then `show` and render."""

    def __init__(self, scratch: Scratch, reader: SceneReader) -> None:
        scratch.enter_context(paused_substitutes())
        self.scene, self._reader = scratch.scene(reader.scene), reader
        self.renders = WorkerRenders(scratch) if render_sets_off_handlers() else Renders(scratch)
        if hasattr(self.scene, "cycles"):
            ours, theirs = untyped(self.scene), untyped(reader.scene)
            for name in ("shading_system", "feature_set"):  # the second went in Blender 5
                if hasattr(ours.cycles, name):
                    setattr(ours.cycles, name, getattr(theirs.cycles, name))
            ours.cycles_curves.shape = theirs.cycles_curves.shape
        self._force_fields = [
            obj
            for obj in members.layer_objects(reader.view_layer)
            if obj.type == "EMPTY" and obj.field and obj.field.type != "NONE"
        ]
        self._frame_data = scratch.enter_context(Scratch())
        self.collections: dict[Role, bpy.types.Collection] = {
            role: self._add_collection(scratch, role) for role in get_args(Role)
        }
        # The user's materials that stand-ins wear copies of, and those copies.
        self._material_copies: dict[bpy.types.Material | None, bpy.types.Material] = {}

    def rehearse(self, frame: float, owners: Iterable[Object]) -> None:
        """Find how these objects evaluate here."""
        self._frame_data.clear()
        set_frame(self.scene, frame, self._reader.subframe(frame))
        owners = list(owners)
        self.show(owners)
        rehearse = self.renders.rehearse if isinstance(self.renders, WorkerRenders) else rehearsed
        self._rehearsed = rehearse(self.scene, owners)

    def adopt(self, instances: Instances, unfit: Collection[Object] = ()) -> list[Object]:
        """For each row, the object that shows it. Those of `unfit` owners get stand-ins in any case."""
        wanted = fingerprints(instances)
        # A volume or a drawing has no stand-in that would look like it.
        irreplaceable = {d.owner for d in instances.rows if d.kind in SURFACELESS}
        changed = {owner for owner in wanted if wanted[owner] != self._rehearsed.get(owner)} - irreplaceable
        if sum(len(rows) for d, rows in instances.rows.items() if d.owner in changed) > _MOST_STAND_INS:
            changed -= self._reader.camera_dependents  # a picture's camera will put such a scatter right
        differing = changed.union(owner for owner in wanted if owner in unfit)
        replaced = np.array([drawable.owner in differing for drawable in instances.drawables], bool)
        rows = np.flatnonzero(replaced[instances.drawable_of])
        if len(rows) > _MOST_STAND_INS:
            raise OctaviewError(
                f"Cycles would need {len(rows):,} separate copies of the instances of "
                f"{listed([repr(owner.name) for owner in differing])}, and takes {_MOST_STAND_INS:,}. "
                "Use the raster renderer, or realize those instances."
            )
        materials = FrameMaterials(self._frame_data, self._reader.engine)
        objects = [instances.drawables[index].owner for index in instances.drawable_of.tolist()]
        stand_ins = make_stand_ins(self._frame_data, instances.only(rows), materials)
        for row, obj in zip(rows.tolist(), stand_ins, strict=True):
            objects[row] = obj
        worn = {m for d in instances.rows if d.owner in differing for m in d.materials if m}
        self._material_copies = {
            original(m): materials.held(m) for m in worn if materials.held(m) != original(m)
        }
        self._copy_layer_attributes(instances)
        return objects

    def show(self, objects: Iterable[Object], roles: Mapping[Object, Role] | None = None) -> None:
        """These and no others. An object with no role is seen."""
        shown = members.with_companions(objects, self._reader.roles)
        # Hair bends in force fields.
        shown += [obj for obj in self._force_fields if obj not in shown]
        for role, collection in self.collections.items():
            wanted = dict.fromkeys(obj for obj in shown if (roles or {}).get(obj, "seen") == role)
            for obj in list(collection.objects):
                if wanted.pop(obj, False) is False:
                    collection.objects.unlink(obj)
            for obj in wanted:
                collection.objects.link(obj)

    def as_worn(self, material: ReducedMaterial) -> list[ReducedMaterial]:
        """A reading of one of the user's materials, for that one and for any copy that stand-ins wear."""
        copy = self._material_copies.get(material.source)
        return [material, replace(material, source=copy)] if copy else [material]

    def _add_collection(self, scratch: Scratch, role: Role) -> bpy.types.Collection:
        collection = scratch.own(bpy.data.collections.new(".Octaview"))
        # A viewport's depsgraph would write what it works out back to the user's objects.
        collection.hide_viewport = True
        self.scene.collection.children.link(collection)
        layer = members.top_collection(self.scene.view_layers[0]).children[collection.name]
        layer.holdout, layer.indirect_only = role == "holdout", role == "indirect"
        return collection

    def _copy_layer_attributes(self, instances: Instances) -> None:
        """What Attribute nodes read from the view layer, the scene or the world."""
        materials = {material for drawable in instances.rows for material in drawable.materials}
        nodes = (node for material in materials for tree in node_trees(material) for node in tree.nodes)
        names = {
            n.attribute_name
            for n in nodes
            if isinstance(n, ShaderNodeAttribute) and n.attribute_type == "VIEW_LAYER"
        }
        reader, depsgraph = self._reader, instances.depsgraph
        layer = members.rendered_layers(reader.scene, reader.view_layer)[0]
        scene = reader.scene if reader.is_away else present(depsgraph.scene_eval)
        holders = (depsgraph.view_layer_eval if depsgraph.view_layer == layer else layer, scene)
        for name in names:
            found = (_lookup(holder, name) for holder in (*holders, scene.world) if holder)
            value = next((value for value in found if value is not None), None)
            if value is not None and len(name.encode()) < 64:
                self.scene.view_layers[0][name] = value


def _lookup(holder: ViewLayer | Scene | World, name: str) -> object:
    if holder.get(name) is not None:
        return plain_properties(holder).get(name)
    try:
        return np.array(holder.path_resolve(name), float).tolist()
    except (ValueError, TypeError):
        return None
