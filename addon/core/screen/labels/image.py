"""All that is known of one image."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...geometry import Floats, Indices
from ..positions import Shot
from .poses import Poses
from .runs import Runs


@dataclass(frozen=True, eq=False)
class ImageLabels:
    """It has N labels, in the order of their masks."""

    frame: int
    shot: Shot
    known_classes: Sequence[str]
    """Also of things that do not show."""
    names: Sequence[str]
    classes: Sequence[str]
    runs: Runs
    whole_areas: Indices
    whole_boxes: Indices
    poses: Poses
    keypoints: dict[int, Floats]
    """By label, for those that have any: (K, 3) of x, y and state."""
    depths: np.ndarray | None
    """The image's (height, width), with 0 where nothing is."""
