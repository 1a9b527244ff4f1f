"""Keypoints from bones and from marked empties."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from typing import Literal, NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph, Object, PoseBone

from ....core.geometry import Floats, transform_points
from ....core.screen.labels.keypoints import Figure, Skeleton
from ...arrays import read_array
from ...scene.members import ancestors, base_name
from ...typed import evaluated, present, untyped
from ..groups import lineage
from .things import Thing, classed_head, rig_of

_KEYPOINT = "keypoint"


class Marker(NamedTuple):
    name: str
    above: str | None  # the keypoint that the skeleton joins it to
    obj: Object  # an empty, or an armature
    bone: str | None = None


class Markers:
    """Finds the keypoints of the `objects` that may be labelled."""

    def __init__(
        self, objects: Callable[[], Iterable[Object]], kind: Literal["auto", "marked", "none"]
    ) -> None:
        self._kind = kind
        self._empties: dict[Object, list[Marker]] = defaultdict(list)
        for obj in bpy.data.objects:
            holder = _empty_name(obj) and next(
                (each for each in ancestors(obj) if not _empty_name(each)), None
            )
            if holder:
                self._empties[holder].append(Marker(present(_empty_name(obj)), self._above(obj), obj))
        self._of = cache(self._find)
        may_have = kind != "none" and (self._empties or bpy.data.armatures)
        ordered = sorted(objects(), key=lambda obj: obj.name_full) if may_have else []
        markers = dict.fromkeys(marker for obj in ordered for marker in self._of(obj))
        self.objects = list(dict.fromkeys(marker.obj for marker in markers))
        self._columns = {name: n for n, name in enumerate(dict.fromkeys(marker.name for marker in markers))}
        joined = (m for m in markers if m.above in self._columns and m.above != m.name)
        links = dict.fromkeys((self._columns[present(m.above)], self._columns[m.name]) for m in joined)
        self.skeleton = Skeleton(tuple(self._columns), tuple(links))

    def figures(
        self,
        depsgraph: Depsgraph,
        things: Iterable[tuple[int, Thing]],
        carried: Callable[[Object, int], Floats],
    ) -> dict[int, Figure]:
        """Of those that have any keypoint. `carried` gives the matrix from a source to an instance of it."""
        placed, found = cache(lambda obj: self._figure(depsgraph, obj)), {}
        for number, thing in things if self._columns else ():
            parts = [placed(obj) for obj in thing.members if self._of(obj)]
            for source in filter(self._of, thing.sources):
                (points, are_joints, bones), matrix = placed(source), carried(source, thing.sources[source])
                parts.append(
                    Figure(transform_points(points, matrix), are_joints, transform_points(bones, matrix))
                )
            if parts:
                points, are_joints, bones = zip(*parts, strict=True)
                first = np.isnan(np.array(points)[..., 0]).argmin(axis=0), np.arange(len(self._columns))
                found[number] = Figure(np.array(points)[first], np.array(are_joints)[first], np.vstack(bones))
        return found

    def _figure(self, depsgraph: Depsgraph, obj: Object) -> Figure:
        points, are_joints = np.full((len(self._columns), 3), np.nan), np.zeros(len(self._columns), bool)
        bones: list[Floats] = [np.empty((0, 2, 3))]
        heads = {}
        for rig in dict.fromkeys(marker.obj for marker in self._of(obj) if marker.bone):
            posed = evaluated(rig, depsgraph)
            own = present(posed.pose).bones
            ends = np.stack([read_array(own, "head", 3), read_array(own, "tail", 3)], axis=1)
            ends = transform_points(ends, np.array(posed.matrix_world))
            heads[rig] = dict(zip(own.keys(), ends[:, 0], strict=True))
            marked = {marker.bone for marker in self._of(obj)}
            bones.append(ends[[present(bone.bone).use_deform or bone.name in marked for bone in own]])
        for marker in (marker for marker in self._of(obj) if marker.name in self._columns):
            column = self._columns[marker.name]
            are_joints[column] = marker.bone is not None
            points[column] = (
                heads[marker.obj][marker.bone]
                if marker.bone
                else evaluated(marker.obj, depsgraph).matrix_world.translation
            )
        return Figure(points, are_joints, np.vstack(bones))

    def _find(self, obj: Object) -> list[Marker]:
        line, head, rig = lineage(obj), classed_head(obj), rig_of(obj)
        holders = line[: line.index(head) + 1] if isinstance(head, Object) else [obj]
        empties = [
            m for holder in dict.fromkeys([*holders, rig]) if holder for m in self._empties.get(holder, ())
        ]
        return [*(self._bones(rig) if rig else ()), *empties]

    def _bones(self, rig: Object) -> list[Marker]:
        names = self._bone_names(rig)
        return [
            Marker(names[bone.name], _first_named(bone.parent_recursive, names), rig, bone.name)
            for bone in (rig.pose.bones if rig.pose else ())
            if bone.name in names
        ]

    def _bone_names(self, rig: Object) -> dict[str, str]:
        """By bone, the name of its keypoint."""
        bones = list(rig.pose.bones) if rig.pose else []
        marked = {
            bone.name: name
            for bone in bones
            if (name := _mark(bone, bone.name) or _mark(bone.bone, bone.name))
        }
        if marked or self._kind != "auto":
            return marked
        return {bone.name: bone.name for bone in bones if present(bone.bone).use_deform}

    def _above(self, empty: Object) -> str | None:
        parent = present(empty.parent)
        if empty.parent_type == "BONE" and parent.pose and (bone := parent.pose.bones.get(empty.parent_bone)):
            return _first_named([bone, *bone.parent_recursive], self._bone_names(parent))
        return _empty_name(parent)


def _first_named(bones: Iterable[PoseBone], names: dict[str, str]) -> str | None:
    return next((names[bone.name] for bone in bones if bone.name in names), None)


def _empty_name(obj: Object) -> str | None:
    return _mark(obj, base_name(obj.name)) if obj.type == "EMPTY" else None


def _mark(owner: object, own_name: str) -> str | None:
    """The property is the keypoint's name if it is a text, and else only says that there is one."""
    value = untyped(owner).get(_KEYPOINT)
    return (value if isinstance(value, str) else own_name) if value else None
