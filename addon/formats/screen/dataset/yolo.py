"""Ultralytics' label files and data file. Outlines serve detection too, but poses need files of their own."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from ....core.screen.labels.image import ImageLabels
from ....core.screen.labels.keypoints import Skeleton
from ....core.screen.labels.outlines import outlines
from ..classes_file import yaml_string

_INSET = 0.02  # pixels
_LETTERS = len(" 0.123456")


def outline_labels(labels: ImageLabels, numbers: Mapping[str, int]) -> bytes:
    (x, y, ends), (width, height) = outlines(labels.runs), labels.shot.size
    text = np.stack([_written(width)[x], _written(height)[y]], axis=1).tobytes()
    cuts = [0, *(ends * 2 * _LETTERS).tolist()]
    return b"".join(
        b"%d%b\n" % (numbers[name], text[cuts[index] : cuts[index + 1]])
        for index, name in enumerate(labels.classes)
    )


@lru_cache(maxsize=2)
def _written(pixels: int) -> np.ndarray:
    """Every doubled coordinate, as text."""
    places = (np.arange(pixels + 1)[:, None] + np.array([-_INSET, _INSET])).ravel().clip(0, pixels)
    return np.array([b" %.6f" % share for share in (places / pixels).tolist()])


def pose_labels(labels: ImageLabels, numbers: Mapping[str, int]) -> bytes:
    """Of the things that have keypoints."""
    lines, size, boxes = [], labels.shot.size, labels.runs.boxes
    for index, keypoints in labels.keypoints.items():
        low, high = boxes[index].reshape(2, 2) / size
        box = " ".join(f"{value:.6f}" for value in (*(low + high) / 2, *high - low))
        points = " ".join(f"{x:.6f} {y:.6f} {state:.0f}" for x, y, state in (keypoints / (*size, 1)).tolist())
        lines.append(f"{numbers[labels.classes[index]]} {box} {points}\n")
    return "".join(lines).encode()


def data_file(classes: Sequence[str], splits: Sequence[str], skeleton: Skeleton | None = None) -> bytes:
    """With no `path`, Ultralytics looks beside the file. It needs both splits, so one may stand for both."""
    lines = ["# Written by Octaview", f"train: images/{splits[0]}", f"val: images/{splits[-1]}", "names:"]
    lines += [f"  {number}: {yaml_string(name)}" for number, name in enumerate(classes)]
    if skeleton:
        names = ", ".join(map(yaml_string, skeleton.names))
        lines += [f"kpt_shape: [{len(skeleton.names)}, 3]", f"flip_idx: {skeleton.mirrored}", "kpt_names:"]
        lines += [f"  {number}: [{names}]" for number in range(len(classes))]
    return "".join(f"{line}\n" for line in lines).encode()
