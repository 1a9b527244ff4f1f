"""COCO's JSON, piece by piece. It is ASCII, as pycocotools opens it in the system's encoding."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ....core.camera.view import View
from ....core.screen.labels.image import ImageLabels
from ....core.screen.labels.keypoints import Skeleton
from ..camera_values import opencv_values
from . import rle

_BOX, _VECTOR = "[%d,%d,%d,%d]", "[%.7g,%.7g,%.7g]"
_PIXELS = f'"bbox":{_BOX},"area":%d,"whole_bbox":{_BOX},"whole_area":%d'
_SPACE = (
    f'"visible":%.6g,"pose":{{"R":[{_VECTOR},{_VECTOR},{_VECTOR}],"t":{_VECTOR}}},'
    f'"box_3d":{{"center":{_VECTOR},"size":{_VECTOR}}}'
)


def image_entry(labels: ImageLabels) -> dict[str, Any]:
    """Without its id and its files. Only a pinhole camera has K, R and t."""
    shot = labels.shot
    entry = {"width": shot.size[0], "height": shot.size[1], "frame": labels.frame, "camera": shot.camera}
    if isinstance(shot.view, View) and shot.view.perspective:
        return entry | {name: value.tolist() for name, value in opencv_values(shot.view).items()}
    rotation = shot.view.axes * [[1], [-1], [1]]
    return entry | {"K": None, "R": rotation.tolist(), "t": (-rotation @ shot.view.eye).tolist()}


def annotation_lines(labels: ImageLabels, numbers: Mapping[str, int], skeleton: Skeleton) -> Iterator[str]:
    """For each label: its name as JSON, a tab, and the fields that need no other image."""
    runs, (width, height), areas = labels.runs, labels.shot.size, labels.runs.areas
    boxes, whole_boxes = (
        np.hstack([b[:, :2], b[:, 2:] - b[:, :2]]) for b in (runs.boxes, labels.whole_boxes)
    )
    pixels = np.column_stack([boxes, areas, whole_boxes, labels.whole_areas]).tolist()
    rotations, *vectors = labels.poses
    space = np.column_stack([areas / labels.whole_areas, rotations.reshape(-1, 9), *vectors])
    space = np.nan_to_num(space).round(9).tolist()
    none = _keypoint_fields(np.zeros((len(skeleton.names), 3))) if skeleton.names else ""
    for index, code in enumerate(rle.encode(runs, labels.shot.size)):
        yield (
            f"{json.dumps(labels.names[index])}\t"
            f'"category_id":{numbers[labels.classes[index]] + 1},"iscrowd":0,'
            f"{_PIXELS % tuple(pixels[index])},{_SPACE % tuple(space[index])},"
            f"{_keypoint_fields(labels.keypoints[index]) if index in labels.keypoints else none}"
            f'"segmentation":{{"size":[{height},{width}],"counts":{json.dumps(code)}}}\n'
        )


def _keypoint_fields(keypoints: np.ndarray) -> str:
    values = ",".join(
        f"{round(x, 3):.8g},{round(y, 3):.8g},{state:.0f}" for x, y, state in keypoints.tolist()
    )
    return f'"keypoints":[{values}],"num_keypoints":{np.count_nonzero(keypoints[:, 2])},'


def parsed_annotations(lines: Iterable[str]) -> list[dict[str, Any]]:
    return json.loads("[" + ",".join('{"name":' + line.replace("\t", ",") + "}" for line in lines) + "]")


class Numbering:
    """Gives annotations their ids, and each name a track in the order in which they first show."""

    def __init__(self) -> None:
        self.count = 0
        self._tracks: dict[str, int] = {}

    def annotations(self, image: int, lines: Iterable[str]) -> str:
        """Of one image, with commas between them."""
        done = []
        for line in lines:
            name, _, fields = line.rstrip().partition("\t")
            self.count += 1
            track = self._tracks.setdefault(name, len(self._tracks) + 1)
            done.append(f'{{"id":{self.count},"image_id":{image},"track_id":{track},"name":{name},{fields}}}')
        return ",".join(done)


def head(classes: Sequence[str], skeleton: Skeleton) -> str:
    """The file up to its first image."""
    links = [[start + 1, end + 1] for start, end in skeleton.links]
    keypoints = {"keypoints": skeleton.names, "skeleton": links} if skeleton.names else {}
    categories = [
        {"id": number, "name": name, "supercategory": "", **keypoints}
        for number, name in enumerate(classes, 1)
    ]
    known = {"info": {"description": "Written by Octaview"}, "licenses": [], "categories": categories}
    return json.dumps(known)[:-1] + ', "images": ['


AFTER_IMAGES, END = '], "annotations": [', "]}"
