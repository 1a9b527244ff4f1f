"""Clip space as each graphics API defines it. Matrices here act on column vectors."""

import math
from typing import Literal, NamedTuple

import numpy as np

from ..geometry import Floats

Api = Literal["unreal", "direct3d", "opengl", "vulkan"]
Vectors = Literal["column", "row"]


class Convention(NamedTuple):
    """How an API lays out view space and normalised device coordinates."""

    forward: float  # view-space z of the direction of sight
    up: float  # NDC y at the top of the picture
    near: float  # NDC z on the near plane
    far: float  # NDC z on the far plane


CONVENTIONS: dict[Api, Convention] = {
    "unreal": Convention(forward=1, up=1, near=1, far=0),
    "direct3d": Convention(forward=1, up=1, near=0, far=1),
    "opengl": Convention(forward=-1, up=1, near=-1, far=1),
    "vulkan": Convention(forward=-1, up=-1, near=0, far=1),
}


def convention(api: Api) -> Convention:
    """The conventions of an API, by name."""
    if api not in CONVENTIONS:
        raise ValueError(f"api must be one of {', '.join(CONVENTIONS)}, not {api!r}")
    return CONVENTIONS[api]


def for_vectors(matrix: Floats, vectors: Vectors) -> Floats:
    """Converts between the column-vector form of a matrix and the form that `vectors` names."""
    if vectors not in ("column", "row"):
        raise ValueError(f"vectors must be 'column' or 'row', not {vectors!r}")
    return (matrix if vectors == "column" else matrix.T.copy()) + 0.0  # no negative zeros


def depth_row(api: Api, near: float, far: float, perspective: bool) -> tuple[float, float]:
    """(a, b) such that clip z = a * depth + b."""
    ndc = convention(api)
    span = ndc.far - ndc.near
    if not perspective:
        slope = span / (far - near)
        return slope, ndc.near - slope * near
    stretch = span if math.isinf(far) else span * far / (far - near)
    return ndc.near + stretch, -stretch * near


def depth_range(api: Api, a: float, b: float, perspective: bool) -> tuple[float, float]:
    """(near, far) from clip z = a * depth + b: the inverse of `depth_row`."""
    ndc = convention(api)
    if not perspective:
        return (ndc.near - b) / a, (ndc.far - b) / a
    # A float32 matrix cannot tell a far plane at 1e7 times the near one from infinity.
    at_infinity = np.isclose(a, ndc.far, rtol=2e-7, atol=1e-12)
    return b / (ndc.near - a), math.inf if at_infinity else b / (ndc.far - a)
