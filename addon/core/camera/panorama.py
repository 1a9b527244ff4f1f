"""Cycles' equirectangular and fisheye cameras. Angles are in radians."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..geometry import Floats
from .projection import Projection, as_vectors
from .viewports import Rect


@dataclass(frozen=True)
class Equirectangular:
    """Longitude runs right and latitude up, each from its minimum to its maximum."""

    longitude: tuple[float, float] = (-math.pi, math.pi)
    latitude: tuple[float, float] = (-math.pi / 2, math.pi / 2)

    @property
    def _spans(self) -> Floats:
        return np.array([self.longitude[1] - self.longitude[0], self.latitude[1] - self.latitude[0]])

    def place(self, directions: Floats) -> Floats:
        """Unit directions (N, 3) as (right, up, forward), to shares of the picture from its centre."""
        right, up, forward = directions.T
        turn = (np.arctan2(right, forward) - sum(self.longitude) / 2 + math.pi) % math.tau - math.pi
        rise = np.arctan2(up, np.hypot(right, forward)) - sum(self.latitude) / 2
        return np.stack([turn, rise], axis=1) / self._spans

    def cover(self, directions: Floats, radius: Floats) -> tuple[Floats, Floats]:
        """Centres and half-sizes of boxes that hold the picture of each cone. NaN if it has none."""
        centre = self.place(directions)
        parallel = np.hypot(directions[:, 0], directions[:, 2])
        sine = np.sin(np.minimum(radius, math.pi / 2))
        sweep = np.where(sine < parallel, np.arcsin(sine / parallel), math.tau)
        sweep[np.abs(centre[:, 0] * self._spans[0]) + sweep > math.pi] = math.tau  # over the seam
        return centre, np.stack([sweep, radius], axis=1) / np.abs(self._spans)


@dataclass(frozen=True)
class Fisheye:
    """A lens that maps the angle from its axis to a radius on the sensor.

    `sensor` is the picture's (width, height) in the radius' unit, and `limit` the widest angle seen.
    """

    sensor: tuple[float, float]
    limit: float

    def radius(self, angle: Floats) -> Floats:
        """Equidistant: the radius is the angle."""
        return angle

    def place(self, directions: Floats) -> Floats:
        angle, around = _polar(directions)
        return np.where(angle <= self.limit, self.radius(angle), np.nan)[:, None] * around / self.sensor

    def cover(self, directions: Floats, radius: Floats) -> tuple[Floats, Floats]:
        angle, around = _polar(directions)
        inner, middle, outer = (self.radius(np.clip(angle + k * radius, 0, self.limit)) for k in (-1, 0, 1))
        sine = np.sin(np.minimum(radius, math.pi / 2))
        sweep = np.where(sine < np.sin(angle), np.arcsin(sine / np.sin(angle)), 2.0)
        reach = np.maximum(outer - middle, middle - inner) + outer * sweep
        reach[angle - radius > self.limit] = np.nan
        return middle[:, None] * around / self.sensor, reach[:, None] / self.sensor


@dataclass(frozen=True)
class EquisolidFisheye(Fisheye):
    lens: float

    def radius(self, angle: Floats) -> Floats:
        return 2 * self.lens * np.sin(angle / 2)


@dataclass(frozen=True)
class PolynomialFisheye(Fisheye):
    """angle = |k0 + k1 r + ... + k4 r^4|, as far as that grows with the radius r."""

    coefficients: tuple[float, ...]

    @cached_property
    def _table(self) -> tuple[Floats, Floats]:
        radii = np.linspace(0, 2 * math.hypot(*self.sensor), 1 << 14)
        angles = np.abs(np.polynomial.polynomial.polyval(radii, self.coefficients))
        first = angles[:256].argmin()  # k0 may put the axis a little off the centre
        growing = first + np.flatnonzero(np.logical_and.accumulate(np.diff(angles[first:]) > 0))
        return angles[growing], radii[growing]

    def radius(self, angle: Floats) -> Floats:
        return np.interp(angle, *self._table)


def _polar(directions: Floats) -> tuple[Floats, Floats]:
    turn = np.arctan2(directions[:, 1], directions[:, 0])
    angle = np.arctan2(np.hypot(directions[:, 0], directions[:, 1]), directions[:, 2])
    return angle, np.stack([np.cos(turn), np.sin(turn)], axis=1)


@dataclass(frozen=True, eq=False)
class Panorama:
    """A panoramic camera. It has no single view axis, so depth is the distance from the eye.

    The lens fills `lens_rect`, and `rect` is the part of the plane that is rendered.
    """

    eye: Floats
    axes: Floats
    lens: Equirectangular | Fisheye
    near: float
    far: float
    lens_rect: Rect
    rect: Rect

    def cropped(self, rect: Rect) -> Panorama:
        return replace(self, rect=rect)

    def viewport_relative(self) -> Panorama:
        lens_rect = self.lens_rect._replace(
            x=self.lens_rect.x - self.rect.x, y=self.lens_rect.y - self.rect.y
        )
        return replace(self, lens_rect=lens_rect, rect=self.rect._replace(x=0, y=0))

    def to_view_space(self, points: ArrayLike) -> Floats:
        return (as_vectors(points, 3, "points") - self.eye) @ self.axes.T

    def project(self, points: ArrayLike) -> Projection:
        """As `View.project`. A point has no position at the eye, or outside a fisheye's field."""
        return self.project_view_space(self.to_view_space(points))

    def project_view_space(self, local: Floats) -> Projection:
        depth = np.linalg.norm(local, axis=-1)
        with np.errstate(invalid="ignore"):
            shares = self.lens.place((local / depth[..., None]).reshape(-1, 3))
        xy = self.pixels(shares).reshape(*depth.shape, 2)
        corners = np.array(self.rect.corners)
        inside = ((xy >= corners[:2]) & (xy <= corners[2:])).all(axis=-1)
        placed = ~np.isnan(xy[..., 0])
        return Projection(xy, depth, placed, inside & (depth >= self.near) & (depth <= self.far), placed)

    def pixels(self, shares: Floats) -> Floats:
        x, y, width, height = self.lens_rect
        return shares * (width, -height) + (x + width / 2, y + height / 2)
