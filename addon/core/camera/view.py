"""A camera as plain data: Unreal's ProjectWorldToScreen, and Blender's camera model."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..geometry import Floats
from . import clip_space
from .axes import CENTIMETRES_PER_METRE, FLIP_Y, blender_pose, rotator_to_axes
from .checks import Vector, finite_vector, require_positive, unit
from .clip_space import Api, Vectors
from .decomposition import decompose
from .lenses import Axis, Lens, SensorFit, blender_lens, box_lens, unreal_lens
from .projection import Projection, as_vectors, project_blocks
from .viewports import Rect, constrained_rect


class Rays(NamedTuple):
    """World-space rays (..., 3) from the near plane, with unit directions."""

    origin: Floats
    direction: Floats


class OpenCVCamera(NamedTuple):
    """pixel ~ K (R point + t), with pixel centres on whole numbers."""

    K: Floats
    R: Floats
    t: Floats


@dataclass(frozen=True)
class View:
    """A perspective or orthographic camera, and the pixel rectangle that it fills.

    With d = point - eye, view space is (d.right, d.up, d.forward), and NDC is
    `scale * (x, y) / w - offset`, where w is the depth, or 1 for an orthographic view.
    The world may have either handedness and any unit.
    """

    eye: Vector
    right: Vector
    up: Vector
    forward: Vector
    scale: tuple[float, float]
    offset: tuple[float, float]
    near: float
    far: float
    perspective: bool
    rect: Rect

    def __post_init__(self) -> None:
        require_positive(width=self.rect.width, height=self.rect.height)
        if not np.isfinite([*self.scale, *self.offset, *self.rect, self.near]).all():
            raise ValueError("the lens, viewport and near plane must be finite")
        if not self.near < self.far:
            raise ValueError(f"far ({self.far}) must lie beyond near ({self.near})")
        if self.perspective:
            require_positive(near=self.near)
        elif math.isinf(self.far):
            raise ValueError("an orthographic view needs a finite far plane")

    @classmethod
    def from_axes(cls, eye: ArrayLike, axes: Floats, lens: Lens, viewport: Sequence[float]) -> View:
        """`axes` holds the rows right, up and forward."""
        scale, offset, clip, perspective = lens
        return cls(
            eye=finite_vector(eye, "eye"),
            right=finite_vector(axes[0], "right"),
            up=finite_vector(axes[1], "up"),
            forward=finite_vector(axes[2], "forward"),
            scale=(float(scale[0]), float(scale[1])),
            offset=(float(offset[0]), float(offset[1])),
            near=float(clip[0]),
            far=float(clip[1]),
            perspective=perspective,
            rect=Rect(*viewport),
        )

    @classmethod
    def from_unreal(
        cls,
        location: ArrayLike = (0, 0, 0),
        rotation: ArrayLike = (0, 0, 0),
        fov: float = 90.0,
        viewport: Sequence[float] = (0, 0, 1920, 1080),
        aspect: float = 16 / 9,
        constrain_aspect: bool = False,
        axis: Axis = "y",
        ortho_width: float | None = None,
        *,
        off_center: Sequence[float] = (0, 0),
        near: float | None = None,
        far: float | None = None,
    ) -> View:
        """An Unreal camera, in Unreal's axes and centimetres.

        `rotation` is (pitch, yaw, roll) and `fov` is horizontal at `aspect`, both in degrees.
        `viewport` is (x, y, width, height). `axis` is the field of view that is maintained where
        the aspect is not constrained. `off_center` is subtracted from NDC.
        """
        rect = Rect(*viewport)
        lens = unreal_lens(
            rect,
            fov=fov,
            aspect=aspect,
            constrain_aspect=constrain_aspect,
            axis=axis,
            ortho_width=ortho_width,
            off_center=off_center,
            near=near,
            far=far,
        )
        if constrain_aspect:
            rect = constrained_rect(rect, aspect)
        return cls.from_axes(location, rotator_to_axes(rotation), lens, rect)

    @classmethod
    def from_blender(
        cls,
        matrix_world: ArrayLike,
        size: Sequence[int] = (1920, 1080),
        *,
        lens: float = 50.0,
        sensor: Sequence[float] = (36.0, 24.0),
        sensor_fit: SensorFit = "AUTO",
        shift: Sequence[float] = (0, 0),
        pixel_aspect: Sequence[float] = (1, 1),
        ortho_scale: float | None = None,
        clip: Sequence[float] = (0.1, 1000.0),
    ) -> View:
        """A Blender camera as it renders a picture of `size` pixels. Its scale is ignored."""
        projection = blender_lens(
            size,
            lens=lens,
            sensor=sensor,
            sensor_fit=sensor_fit,
            shift=shift,
            pixel_aspect=pixel_aspect,
            ortho_scale=ortho_scale,
            clip=clip,
        )
        return cls.from_axes(*blender_pose(matrix_world), projection, (0, 0, *size))

    @classmethod
    def orthographic(
        cls,
        eye: ArrayLike,
        right: ArrayLike,
        up: ArrayLike,
        box: Sequence[float],
        size: Sequence[int],
    ) -> View:
        """The box (left, right, bottom, top, near, far) around `eye`, on (width, height) pixels.

        The world is right-handed, as Blender's is: the view looks along up x right.
        """
        lens = box_lens(box)
        across, upward = unit(right, "right"), unit(up, "up")
        if abs(across @ upward) > 1e-5:
            raise ValueError("right and up must be perpendicular")
        return cls.from_axes(eye, np.array([across, upward, np.cross(upward, across)]), lens, (0, 0, *size))

    @classmethod
    def from_matrix(
        cls,
        world_to_clip: ArrayLike,
        viewport: Sequence[float],
        api: Api = "opengl",
        *,
        vectors: Vectors = "column",
        eye: ArrayLike | None = None,
    ) -> View:
        """The view that a 4 x 4 view-projection matrix describes.

        An orthographic matrix holds no eye: depth counts from `eye`, or else from the near plane.
        """
        return cls.from_axes(*decompose(world_to_clip, api, vectors, eye), viewport)

    @property
    def axes(self) -> Floats:
        """The rows right, up and forward (3, 3)."""
        return np.array([self.right, self.up, self.forward])

    @property
    def is_rigid(self) -> bool:
        """False for a camera that a parent's uneven scale has sheared."""
        return bool(np.allclose(self.axes @ self.axes.T, np.eye(3), atol=1e-4))

    @property
    def is_right_handed(self) -> bool:
        """True in Blender's world, and false in Unreal's or for a mirrored camera."""
        return bool(np.linalg.det(self.axes) < 0)

    @property
    def size(self) -> tuple[int, int]:
        """(width, height) of the picture in pixels."""
        return round(self.rect.width), round(self.rect.height)

    @property
    def fov(self) -> tuple[float, float]:
        """The horizontal and vertical field of view in degrees, lens shift aside."""
        if not self.perspective:
            raise ValueError("an orthographic view has no field of view")
        horizontal, vertical = (2 * math.degrees(math.atan(1 / k)) for k in self.scale)
        return horizontal, vertical

    @property
    def focal(self) -> Floats:
        """Pixels per unit of view-space (x, y) at depth 1. Negative for y, which runs down."""
        return np.array([self.rect.width, -self.rect.height]) * self.scale / 2

    @property
    def principal_point(self) -> Floats:
        """The pixel on the view axis."""
        x, y, width, height = self.rect
        return np.array([x + width * (1 - self.offset[0]) / 2, y + height * (1 + self.offset[1]) / 2])

    @cached_property
    def _to_pixels(self) -> Floats:
        """(3, 3) from point - eye to (u, v, depth), as `project_blocks` takes it."""
        intrinsics = np.diag([*self.focal, 1.0])
        if self.perspective:
            intrinsics[:2, 2] = self.principal_point
        return intrinsics @ self.axes

    def viewport_relative(self) -> View:
        """The same view, with pixels counted from the corner of its own rectangle."""
        return replace(self, rect=self.rect._replace(x=0, y=0))

    def project(
        self, points: ArrayLike, viewport_relative: bool = False, *, outside_view: bool = False
    ) -> Projection:
        """Pixels, depths and flags of world points (..., 3).

        `viewport_relative` counts pixels from the view rectangle's corner, for split screens.
        `outside_view` gives points behind the camera a position too, on their own side of it.
        """
        view = self.viewport_relative() if viewport_relative else self
        hit = project_blocks(
            points,
            np.array(view.eye),
            view._to_pixels,
            None if view.perspective else view.principal_point,
            view.rect,
            (view.near, view.far),
        )
        if outside_view and view.perspective:
            behind = ~hit.in_front
            local = view.to_view_space(as_vectors(points, 3, "points")[behind])
            depth = local[:, 2:]
            with np.errstate(invalid="ignore", divide="ignore"):
                ndc = (local[:, :2] * view.scale - depth * view.offset) / np.abs(depth)
            x, y, width, height = view.rect
            hit.xy[behind] = (ndc * (1, -1) + 1) * (width / 2, height / 2) + (x, y)
        return hit

    def to_view_space(self, points: ArrayLike) -> Floats:
        """World points (..., 3) as (right, up, depth) from the eye."""
        return (as_vectors(points, 3, "points") - np.array(self.eye)) @ self.axes.T

    def unproject(self, xy: ArrayLike, depth: ArrayLike) -> Floats:
        """The world points (..., 3) that project to the pixels (..., 2) at these depths."""
        across = (as_vectors(xy, 2, "xy") - self.principal_point) / self.focal
        along = np.asarray(depth, dtype=np.float64)[..., None]
        across = across * (along if self.perspective else np.ones_like(along))
        local = np.concatenate([across, np.broadcast_to(along, (*across.shape[:-1], 1))], axis=-1)
        return local @ np.linalg.inv(self.axes).T + self.eye

    def deproject(self, xy: ArrayLike, viewport_relative: bool = False, *, truncate: bool = False) -> Rays:
        """Rays through pixels (..., 2). Unreal drops the fraction first, as `truncate` does."""
        view = self.viewport_relative() if viewport_relative else self
        pixels = as_vectors(xy, 2, "xy")
        if truncate:
            pixels = np.trunc(pixels)
        # From a view at the world's origin, so that a distant eye costs no precision.
        centred = replace(view, eye=(0.0, 0.0, 0.0))
        direction = centred.unproject(pixels, 1.0) - centred.unproject(pixels, 0.0)
        direction /= np.linalg.norm(direction, axis=-1, keepdims=True)
        return Rays(view.unproject(pixels, view.near), direction)

    def view_matrix(self, api: Api = "opengl", *, vectors: Vectors = "column") -> Floats:
        """World to view space (4, 4). OpenGL and Vulkan look down -z, the others down +z."""
        matrix = np.eye(4)
        matrix[:3, :3] = self.axes * [[1], [1], [clip_space.convention(api).forward]]
        matrix[:3, 3] = -matrix[:3, :3] @ self.eye
        return clip_space.for_vectors(matrix, vectors)

    def projection_matrix(self, api: Api = "opengl", *, vectors: Vectors = "column") -> Floats:
        """View space to clip space (4, 4)."""
        ndc = clip_space.convention(api)
        matrix = np.diag([*self.scale, 0.0, 0.0])
        w = 2 if self.perspective else 3
        matrix[:2, w] = np.negative(self.offset)
        matrix[2, 2:] = clip_space.depth_row(api, self.near, self.far, self.perspective)
        matrix[3, w] = 1
        matrix[1] *= ndc.up
        matrix[:, 2] *= ndc.forward
        return clip_space.for_vectors(matrix, vectors)

    def world_to_clip(self, api: Api = "opengl", *, vectors: Vectors = "column") -> Floats:
        """The view-projection matrix (4, 4): clip = matrix @ (x, y, z, 1) for column vectors."""
        return clip_space.for_vectors(self.projection_matrix(api) @ self.view_matrix(api), vectors)

    def opencv(self) -> OpenCVCamera:
        """K, R and t of a perspective view. R is a rotation where the world is right-handed."""
        if not self.perspective:
            raise ValueError("OpenCV's pinhole model cannot describe an orthographic view")
        intrinsics = np.diag([*self.focal * (1, -1), 1.0])
        intrinsics[:2, 2] = self.principal_point - 0.5
        rotation = self.axes * [[1], [-1], [1]]
        return OpenCVCamera(intrinsics, rotation + 0.0, -rotation @ self.eye + 0.0)

    def to_unreal_world(self, *, unit_scale: float = 1.0) -> View:
        """This view of Blender's world, as the same view of Unreal's."""
        return self._mirrored(CENTIMETRES_PER_METRE * unit_scale)

    def to_blender_world(self, *, unit_scale: float = 1.0) -> View:
        """This view of Unreal's world, as the same view of Blender's."""
        return self._mirrored(1 / (CENTIMETRES_PER_METRE * unit_scale))

    def _mirrored(self, factor: float) -> View:
        lens = Lens(
            scale=self.scale if self.perspective else [k / factor for k in self.scale],
            offset=self.offset,
            clip=(self.near * factor, self.far * factor),
            perspective=self.perspective,
        )
        return self.from_axes(FLIP_Y * self.eye * factor, FLIP_Y * self.axes, lens, self.rect)

    def cropped(self, rect: Rect) -> View:
        """The view of just this pixel rectangle. Every point keeps its pixel."""
        half = np.array([rect.width, -rect.height]) / 2
        centre = np.array([rect.x + rect.width / 2, rect.y + rect.height / 2])
        scale_x, scale_y = (self.focal / half).tolist()
        offset_x, offset_y = ((centre - self.principal_point) / half).tolist()
        return replace(self, scale=(scale_x, scale_y), offset=(offset_x, offset_y), rect=rect)
