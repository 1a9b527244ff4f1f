"""Keypoints, and COCO's three states for them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...camera.panorama import Panorama
from ...camera.view import View
from ...geometry import Floats
from ..visibility import depth_slack, pixels_around
from .masks import Masks

ABSENT, HIDDEN, VISIBLE = 0, 1, 2
# A joint shows through skin that is up to this many times as far from it as from the nearest bone.
_FLESH = 2.5
_SIDE = re.compile(r"left|right|Left|Right|LEFT|RIGHT|(?<![A-Za-z])[lrLR](?![A-Za-z])")
_SIDES = {"left": "right", "Left": "Right", "LEFT": "RIGHT", "l": "r", "L": "R"}
_OTHER_SIDE = {**_SIDES, **{right: left for left, right in _SIDES.items()}}


@dataclass(frozen=True)
class Skeleton:
    """The keypoints of a whole data set, and the pairs of them that are joined."""

    names: tuple[str, ...] = ()
    links: tuple[tuple[int, int], ...] = ()

    @property
    def mirrored(self) -> list[int]:
        """Each keypoint's twin on the other side, or else itself."""
        twins = list(range(len(self.names)))
        # Exporters number their bones, and give twins different numbers.
        for names in (self.names, [re.sub(r"[._]\d+$", "", name) for name in self.names]):
            for own, name in enumerate(names):
                wanted = _SIDE.sub(lambda side: _OTHER_SIDE[side[0]], name)
                if twins[own] == own and names.count(name) == names.count(wanted) == 1:
                    twins[own] = names.index(wanted)
        return twins


class Figure(NamedTuple):
    """One thing's keypoints in the world."""

    points: Floats  # (K, 3), NaN for those that it has not got
    are_joints: np.ndarray  # (K,) whether each is a bone's, and so under the skin
    bones: Floats  # (B, 2, 3) the ends of all that deform it


def seen_keypoints(view: View | Panorama, figure: Figure, masks: Masks, owner: int) -> Floats:
    """(K, 3) of x, y and state. `owner` is the figure's silhouette."""
    seen, own = np.zeros((len(figure.points), 3)), np.flatnonzero(~np.isnan(figure.points[:, 0]))
    hit = view.project(figure.points[own])
    rows, xy, depth = own[hit.on_screen], hit.xy[hit.on_screen], hit.depth[hit.on_screen]
    x, y = (pixels_around(xy, view.rect) - np.array(view.rect[:2], np.intp)).transpose(2, 0, 1)
    surface = masks.depths[y, x]
    shows = surface >= (depth - depth_slack(view, depth))[:, None]
    joint, pixel = np.nonzero(~shows & (masks.owners[y, x] == owner + 1) & figure.are_joints[rows, None])
    if len(joint):
        points = figure.points[rows[joint]]
        if isinstance(view, View) and not view.perspective:
            per_depth = np.array(view.forward)
        else:
            per_depth = (points - view.eye) / depth[joint, None]
        towards_skin = per_depth * (surface[joint, pixel] - depth[joint])[:, None]
        flesh = _distances(points + towards_skin, figure.bones).min(axis=1)
        shows[joint, pixel] = np.linalg.norm(towards_skin, axis=1) <= _FLESH * flesh
    seen[rows] = np.column_stack([xy, np.where(shows.any(axis=1), VISIBLE, HIDDEN)])
    return seen


def _distances(points: Floats, segments: Floats) -> Floats:
    """(P, S) from points (P, 3) to segments (S, 2, 3)."""
    along, offsets = segments[:, 1] - segments[:, 0], points[:, None] - segments[:, 0]
    shares = (offsets * along).sum(axis=2) / np.maximum((along * along).sum(axis=1), 1e-30)
    return np.linalg.norm(offsets - shares.clip(0, 1)[..., None] * along, axis=2)
