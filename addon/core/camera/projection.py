"""Projected points, and the blocked kernel that makes them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..geometry import Floats
from .viewports import Rect

Flags = NDArray[np.bool_]

# Points per pass: the inputs, outputs and scratch rows of one block stay in the L2 cache.
BLOCK = 16384


@dataclass(frozen=True, eq=False)
class Projection:
    """Where points (..., 3) land in the picture."""

    xy: Floats
    """(..., 2) pixels from the top-left, y down. NaN behind a perspective camera."""
    depth: Floats
    """Distance along the view axis, negative behind the camera."""
    in_front: Flags
    """depth > 0."""
    on_screen: Flags
    """Inside the whole view volume, near and far planes included."""
    unreal_flag: Flags
    """What ProjectWorldToScreen returns: W > 0, so always true for an orthographic view."""


def as_vectors(values: ArrayLike, length: int, name: str) -> NDArray[np.floating]:
    """`values` as floats of shape (..., length), without copying float arrays."""
    array = np.asarray(values)
    if array.dtype.kind != "f":
        array = array.astype(np.float64)
    if array.shape == (0,):
        return array.reshape(0, length)
    if array.shape[-1:] != (length,):
        raise ValueError(f"{name} must have the shape (..., {length}), not {array.shape}")
    return array


def project_blocks(
    points: ArrayLike,
    eye: Floats,
    matrix: Floats,
    centre: Floats | None,
    rect: Rect,
    clip: tuple[float, float],
) -> Projection:
    """Projects points, where `matrix @ (point - eye)` is (u, v, depth).

    The pixel is (u, v) / depth, or for an orthographic view, which gives a `centre`,
    (u, v) + centre. Coordinates are kept in separate rows, so every step is a contiguous pass.
    """
    array = as_vectors(points, 3, "points")
    shape = array.shape[:-1]
    flat = array.reshape(-1, 3)
    count = len(flat)
    result = np.empty((3, count))
    in_front = np.empty(count, dtype=bool)
    on_screen = np.empty(count, dtype=bool)

    block = max(1, min(BLOCK, count))
    relative = np.empty((3, block))
    passed = np.empty(block, dtype=bool)
    left, top, right, bottom = map(float, rect.corners)
    limits: list[tuple[np.ufunc, int, float]] = [(np.greater_equal, 0, left), (np.less_equal, 0, right)]
    limits += [(np.greater_equal, 1, top), (np.less_equal, 1, bottom)]
    limits += [(np.less_equal, 2, clip[1])] if clip[1] < np.inf else []
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        for start in range(0, count, block):
            part = slice(start, start + block)
            out = result[:, part]
            n = out.shape[1]
            np.subtract(flat[part].T, eye[:, None], out=relative[:, :n])
            np.matmul(matrix, relative[:, :n], out=out)
            np.greater(out[2], 0.0, out=in_front[part])
            if centre is not None:
                out[:2] += centre[:, None]
            else:
                # 1 / depth in front and 0 / 0 behind: NaN without a branch for each point.
                ahead, square = relative[:2, :n]
                np.maximum(out[2], 0.0, out=ahead)
                np.multiply(ahead, ahead, out=square)
                np.divide(ahead, square, out=ahead)
                out[0] *= ahead
                out[1] *= ahead
            inside = np.greater_equal(out[2], clip[0], out=on_screen[part])
            for test, row, limit in limits:
                inside &= test(out[row], limit, out=passed[:n])

    return Projection(
        xy=result[:2].T.reshape(*shape, 2),
        depth=result[2].reshape(shape),
        in_front=in_front.reshape(shape),
        on_screen=on_screen.reshape(shape),
        unreal_flag=in_front.reshape(shape) if centre is None else np.ones(shape, dtype=bool),
    )
