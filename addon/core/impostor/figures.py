"""A model's poses, each with a space of its own, brought together at their pivots."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .hull import Hull


class Figure(NamedTuple):
    hull: Hull
    pivot: np.ndarray  # in the hull's space


def common_hull(figures: Collection[Figure]) -> Hull:
    """Around them all, with the pivot at its origin."""
    around = Hull.around(np.concatenate([figure.hull.points - figure.pivot for figure in figures]))
    slack = np.max([figure.hull.slack for figure in figures], axis=0)
    return replace(around, slack=around.slack + slack, radius=around.radius + float(np.linalg.norm(slack)))


def placed(hull: Hull, pivot: np.ndarray) -> Hull:
    """A common hull, in the space of one figure."""
    return replace(hull, points=hull.points + pivot, center=hull.center + pivot)
