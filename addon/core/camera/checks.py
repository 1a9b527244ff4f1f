"""Checks on the numbers that describe a camera. `name` is the argument's, for the message."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..geometry import Floats

Vector = tuple[float, float, float]


def finite_vector(values: ArrayLike, name: str) -> Vector:
    array = np.asarray(values, dtype=np.float64)
    if array.shape != (3,) or not np.isfinite(array).all():
        raise ValueError(f"{name} must be three finite numbers, not {values!r}")
    x, y, z = array.tolist()
    return x, y, z


def unit(values: ArrayLike, name: str) -> Floats:
    """The vector (3,) at length 1."""
    vector = finite_vector(values, name)
    length = math.hypot(*vector)
    if length == 0:
        raise ValueError(f"{name} must not be zero")
    return np.array(vector) / length


def require_positive(**values: float) -> None:
    for name, value in values.items():
        if not 0 < value < math.inf:
            raise ValueError(f"{name} must be a positive number, not {value!r}")
