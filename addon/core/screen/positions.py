"""What is projected, through what, and the outcome for one frame."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from ..camera.panorama import Panorama
from ..camera.projection import Flags
from ..camera.view import View
from ..geometry import Floats, Indices, transform_points
from .boxes import shape_boxes
from .indicators import Indicators, edge_indicators
from .shapes import PlacedShapes, merge_bounds

Coords = Literal["unreal", "blender", "opencv", "ndc"]


@dataclass(frozen=True, eq=False)
class Shot:
    """A named camera, and the (width, height) of the image in which its picture lies."""

    camera: str
    view: View | Panorama
    size: tuple[int, int]
    in_unreal: bool = False
    """Whether the image is an Unreal viewport, and not the camera's own render."""

    def converted(self, xy: Floats, coords: Coords) -> Floats:
        """Pixels (..., 2) from the top-left, in `unreal`, `blender`, `opencv` or `ndc` coordinates."""
        if coords == "ndc":
            # Of the image, except that Unreal's letterbox is no part of clip space.
            x, y, width, height = self.view.rect if self.in_unreal else (0, 0, *self.size)
            return (xy - (x, y)) / (width / 2, -height / 2) + (-1, 1)
        if coords == "blender":
            return xy * (1, -1) + (0, self.size[1])
        return xy - (0.5 if coords == "opencv" else 0.0)


@dataclass(frozen=True, eq=False)
class NamedPoints:
    """N named world points. Each belongs to an object, and may stand for some of its shapes."""

    names: Sequence[str]
    xyz: Floats
    owner_of: Indices
    """(N,) each point's object, by its place among the chosen ones. -1 for none."""
    categories: Sequence[str] = ()
    """Each point's class in a labelled data set, where the points have geometry."""
    placed: PlacedShapes | None = None
    row_of: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    """(P,) the point that each placed shape belongs to."""
    links: Indices = field(default_factory=lambda: np.empty((0, 2), np.intp))
    """Pairs of points that a drawing joins: bones, and the edges of 3D boxes."""
    pin_windings: Sequence[int] = ()
    """Where each four points are a corner pin: 1 if clockwise from its front, -1 if not, 0 if it has none."""

    def boxes(self, view: View | Panorama) -> Floats:
        """(N, 4) around each point's geometry, NaN where none is inside the view volume."""
        if self.placed is None:
            return np.full((len(self.xyz), 4), np.nan)
        return merge_bounds(shape_boxes(view, self.placed), self.row_of, len(self.xyz))

    def moved(self, motion: Floats) -> NamedPoints:
        """After each owner has moved by its world matrix in `motion` (owners, 4, 4)."""
        per_point = motion[self.owner_of]
        xyz = transform_points(self.xyz, per_point, pairwise=True)
        if self.placed is None:
            return replace(self, xyz=xyz)
        placed = replace(self.placed, matrices=per_point[self.row_of] @ self.placed.matrices)
        return replace(self, xyz=xyz, placed=placed)


@dataclass(frozen=True, eq=False)
class Visibility:
    share: Floats
    """(N,) the unhidden share of the on-screen area. NaN where a point has no area on screen."""
    box: Floats
    """(N, 4) around the unhidden part."""
    hidden: Flags
    """(N,) whether something lies between the camera and a point that is on screen."""


@dataclass(frozen=True, eq=False)
class Positions:
    """The points of one frame in its image. Missing values are NaN."""

    frame: int
    shot: Shot
    points: NamedPoints
    xy: Floats
    depth: Floats
    in_front: Flags
    on_screen: Flags
    box: Floats
    visibility: Visibility | None = None
    indicators: Indicators | None = None

    @classmethod
    def measure(cls, frame: int, shot: Shot, points: NamedPoints, *, indicators: bool = False) -> Positions:
        """In `unreal` coordinates. The geometry is not kept."""
        hit = shot.view.project(points.xyz)
        # Blender's matrices are single precision: within their rounding, a point is in the camera's plane.
        level = np.abs(hit.depth) <= 3e-7 * np.abs(points.xyz - shot.view.eye).sum(axis=1)
        if isinstance(shot.view, View) and shot.view.perspective:
            hit.xy[level], hit.depth[level], hit.in_front[level] = np.nan, 0, False
        return cls(
            frame,
            shot,
            replace(points, placed=None),
            hit.xy,
            hit.depth,
            hit.in_front,
            hit.on_screen,
            points.boxes(shot.view),
            indicators=edge_indicators(shot.view, points.xyz) if indicators else None,
        )

    def converted(self, coords: Coords) -> Positions:
        """From `unreal` to other coordinates. Arrow angles stay clockwise as seen in the picture."""

        def box(corners: Floats) -> Floats:
            return np.sort(self.shot.converted(corners.reshape(-1, 2, 2), coords), axis=1).reshape(-1, 4)

        seen, edge = self.visibility, self.indicators
        return replace(
            self,
            xy=self.shot.converted(self.xy, coords),
            box=box(self.box),
            visibility=seen and replace(seen, box=box(seen.box)),
            indicators=edge and edge._replace(xy=self.shot.converted(edge.xy, coords)),
        )


def caption(name: str, xy: Sequence[float], coords: Coords, *, names: bool, numbers: bool) -> list[str]:
    """The lines of a label, from a position that is already in `coords`."""
    lines = [name if len(name) <= 40 else f"{name[:19]}…{name[-20:]}"] if names else []
    if numbers:
        digits = 3 if coords == "ndc" else 1
        lines.append(f"{xy[0]:z.{digits}f}, {xy[1]:z.{digits}f}" if xy[0] == xy[0] else "out of sight")
    return lines
