"""A camera as plain data: Unreal's ProjectWorldToScreen, and Blender's camera model."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..geometry import Floats
from . import clip_space
from .axes import CENTIMETRES_PER_METRE, FLIP_Y, rotator_to_axes
from .clip_space import Api, Vectors
from .projection import Projection, as_vectors, project_blocks
from .viewports import Rect, constrained_rect

Vector = tuple[float, float, float]
Axis = Literal["x", "y", "major"]

UNREAL_NEAR = 10.0
UNREAL_ORTHO_FAR = 2097152.0


class Rays(NamedTuple):
    """World-space rays (..., 3) from the near plane, with unit directions."""

    origin: Floats
    direction: Floats


class OpenCVCamera(NamedTuple):
    """pixel ~ K (R point + t), with pixel centres on whole numbers."""

    K: Floats
    R: Floats
    t: Floats


def _vector(values: ArrayLike, name: str) -> Vector:
    array = np.asarray(values, dtype=np.float64)
    if array.shape != (3,) or not np.isfinite(array).all():
        raise ValueError(f"{name} must be three finite numbers, not {values!r}")
    x, y, z = array.tolist()
    return x, y, z


def unit(values: ArrayLike, name: str) -> Floats:
    """The vector (3,) at length 1."""
    vector = _vector(values, name)
    length = math.hypot(*vector)
    if length == 0:
        raise ValueError(f"{name} must not be zero")
    return np.array(vector) / length


def _require_positive(**values: float) -> None:
    for name, value in values.items():
        if not 0 < value < math.inf:
            raise ValueError(f"{name} must be a positive number, not {value!r}")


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
        _require_positive(width=self.rect.width, height=self.rect.height)
        if not np.isfinite([*self.scale, *self.offset, *self.rect, self.near]).all():
            raise ValueError("the lens, viewport and near plane must be finite")
        if not self.near < self.far:
            raise ValueError(f"far ({self.far}) must lie beyond near ({self.near})")
        if self.perspective:
            _require_positive(near=self.near)
        elif math.isinf(self.far):
            raise ValueError("an orthographic view needs a finite far plane")

    @classmethod
    def from_axes(
        cls,
        eye: ArrayLike,
        axes: Floats,
        *,
        scale: Sequence[float],
        offset: Sequence[float],
        clip: Sequence[float],
        perspective: bool,
        viewport: Sequence[float],
    ) -> View:
        """A view from arrays: `axes` holds the rows right, up and forward."""
        return cls(
            eye=_vector(eye, "eye"),
            right=_vector(axes[0], "right"),
            up=_vector(axes[1], "up"),
            forward=_vector(axes[2], "forward"),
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
        _require_positive(aspect=aspect, width=rect.width, height=rect.height)
        if axis not in ("x", "y", "major"):
            raise ValueError(f"axis must be 'x', 'y' or 'major', not {axis!r}")
        if ortho_width is not None:
            _require_positive(ortho_width=ortho_width)
            zoom, clip = 2 / ortho_width, (0.0, UNREAL_ORTHO_FAR)
        elif 0 < fov < 180:
            zoom, clip = 1 / math.tan(math.radians(fov) / 2), (UNREAL_NEAR, math.inf)
        else:
            raise ValueError(f"fov must lie between 0 and 180 degrees, not {fov!r}")

        if constrain_aspect:
            scale = (zoom, zoom * aspect)
            rect = constrained_rect(rect, aspect)
        elif axis == "x" or (axis == "major" and rect.width > rect.height):
            scale = (zoom, zoom * rect.width / rect.height)
        else:
            scale = (zoom * aspect * rect.height / rect.width, zoom * aspect)
        return cls.from_axes(
            location,
            rotator_to_axes(rotation),
            scale=scale,
            offset=off_center,
            clip=(clip[0] if near is None else near, clip[1] if far is None else far),
            perspective=ortho_width is None,
            viewport=rect,
        )

    @classmethod
    def from_blender(
        cls,
        matrix_world: ArrayLike,
        size: Sequence[int] = (1920, 1080),
        *,
        lens: float = 50.0,
        sensor: Sequence[float] = (36.0, 24.0),
        sensor_fit: str = "AUTO",
        shift: Sequence[float] = (0, 0),
        pixel_aspect: Sequence[float] = (1, 1),
        ortho_scale: float | None = None,
        clip: Sequence[float] = (0.1, 1000.0),
    ) -> View:
        """A Blender camera as it renders a picture of `size` pixels. Its scale is ignored."""
        if sensor_fit not in ("AUTO", "HORIZONTAL", "VERTICAL"):
            raise ValueError(f"sensor_fit must be AUTO, HORIZONTAL or VERTICAL, not {sensor_fit!r}")
        _require_positive(width=size[0], height=size[1], lens=lens, sensor=min(sensor))
        width, height = size[0] * pixel_aspect[0], size[1] * pixel_aspect[1]
        fitted = {"AUTO": max(width, height), "HORIZONTAL": width, "VERTICAL": height}[sensor_fit]
        span = sensor[sensor_fit == "VERTICAL"] / lens if ortho_scale is None else ortho_scale
        _require_positive(ortho_scale=span)
        ndc_per_span = (2 * fitted / width, 2 * fitted / height)
        eye, axes = blender_pose(matrix_world)
        return cls.from_axes(
            eye,
            axes,
            scale=(ndc_per_span[0] / span, ndc_per_span[1] / span),
            offset=(ndc_per_span[0] * shift[0], ndc_per_span[1] * shift[1]),
            clip=clip,
            perspective=ortho_scale is None,
            viewport=(0, 0, *size),
        )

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
        x_min, x_max, y_min, y_max, near, far = box
        width, height = x_max - x_min, y_max - y_min
        if width == 0 or height == 0:
            raise ValueError(f"the box {tuple(box)} has no width or no height")
        across, upward = unit(right, "right"), unit(up, "up")
        if abs(across @ upward) > 1e-5:
            raise ValueError("right and up must be perpendicular")
        return cls.from_axes(
            eye,
            np.array([across, upward, np.cross(upward, across)]),
            scale=(2 / width, 2 / height),
            offset=((x_min + x_max) / width, (y_min + y_max) / height),
            clip=(near, far),
            perspective=False,
            viewport=(0, 0, *size),
        )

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
        matrix = np.asarray(world_to_clip, dtype=np.float64)
        if matrix.shape != (4, 4) or not np.isfinite(matrix).all() or not np.linalg.det(matrix):
            raise ValueError("world_to_clip must be an invertible 4 x 4 matrix")
        ndc = clip_space.convention(api)
        matrix = clip_space.for_vectors(matrix, vectors) * [[1], [ndc.up], [1], [1]]
        perspective = bool(matrix[3, :3].any())
        if perspective:
            matrix /= np.linalg.norm(matrix[3, :3])
            forward = matrix[3, :3]
            origin = np.linalg.solve(matrix[[0, 1, 3], :3], -matrix[[0, 1, 3], 3])
            offset = -matrix[:2, :3] @ forward
            across = matrix[:2, :3] + np.outer(offset, forward)
        else:
            matrix /= matrix[3, 3]
            forward = unit(matrix[2, :3] * (ndc.far - ndc.near), "the depth row")
            on_near_plane = np.linalg.solve(matrix[:3, :3], [0, 0, ndc.near] - matrix[:3, 3])
            origin = on_near_plane if eye is None else np.array(_vector(eye, "eye"))
            offset = -matrix[:2] @ [*origin, 1]
            across = matrix[:2, :3]
        slope = float(matrix[2, :3] @ forward)
        near, far = clip_space.depth_range(api, slope, float(matrix[2] @ [*origin, 1]), perspective)
        oblique = np.linalg.norm(matrix[2, :3] - slope * forward) > 1e-4 * max(1, abs(slope))
        if oblique or not near < far or (perspective and near <= 0):
            raise ValueError(
                f"this is not an {api} matrix for {vectors} vectors with its near plane "
                "square to the view: check `api` and `vectors`"
            )
        scale = np.linalg.norm(across, axis=1)
        return cls.from_axes(
            origin,
            np.array([*across / scale[:, None], forward]),
            scale=scale,
            offset=offset.tolist(),
            clip=(near, far),
            perspective=perspective,
            viewport=viewport,
        )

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
        return self.from_axes(
            FLIP_Y * self.eye * factor,
            FLIP_Y * self.axes,
            scale=self.scale if self.perspective else [k / factor for k in self.scale],
            offset=self.offset,
            clip=(self.near * factor, self.far * factor),
            perspective=self.perspective,
            viewport=self.rect,
        )

    def cropped(self, rect: Rect) -> View:
        """The view of just this pixel rectangle. Every point keeps its pixel."""
        half = np.array([rect.width, -rect.height]) / 2
        centre = np.array([rect.x + rect.width / 2, rect.y + rect.height / 2])
        scale_x, scale_y = (self.focal / half).tolist()
        offset_x, offset_y = ((centre - self.principal_point) / half).tolist()
        return replace(self, scale=(scale_x, scale_y), offset=(offset_x, offset_y), rect=rect)


def blender_pose(matrix_world: ArrayLike) -> tuple[Floats, Floats]:
    """The eye, and the rows right, up and forward, of a Blender camera's 4 x 4 world matrix.

    As in a render, scale is dropped, while a mirror or a parent's shear stays.
    """
    matrix = np.asarray(matrix_world, dtype=np.float64)
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all() or not np.linalg.det(matrix[:3, :3]):
        raise ValueError("the camera's world matrix must be 4 x 4, with no scale of zero")
    columns = matrix[:3, :3] / np.linalg.norm(matrix[:3, :3], axis=0)
    return matrix[:3, 3], np.linalg.inv(columns) * [[1], [1], [-1]]
