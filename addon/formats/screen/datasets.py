"""Boxes as labels for object detection: COCO and YOLO."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

import numpy as np

from ...core.screen.positions import Positions
from ...errors import UsageError


def class_names(frames: Sequence[Positions], known: Sequence[str] = ()) -> list[str]:
    """The known classes in their order, so that their numbers hold, and then new ones by name."""
    found = {category for positions in frames for category in positions.points.categories}
    return [*known, *sorted(found.difference(known))]


def _labelled(positions: Positions) -> Iterator[tuple[int, list[float]]]:
    """Rows and their (x, y, width, height). Once visibility is known, only what shows is labelled."""
    boxes = positions.visibility.box if positions.visibility else positions.box
    sizes = boxes[:, 2:] - boxes[:, :2]
    rows = np.flatnonzero((sizes > 0).all(axis=1))
    return zip(rows.tolist(), np.hstack([boxes[:, :2], sizes])[rows].tolist(), strict=True)


def as_coco(frames: Sequence[Positions], classes: Sequence[str], image_names: Sequence[str]) -> str:
    numbers = {name: number for number, name in enumerate(classes, 1)}
    images, annotations = [], []
    for image, (positions, file_name) in enumerate(zip(frames, image_names, strict=True), 1):
        width, height = positions.shot.size
        images.append(
            {"id": image, "file_name": file_name, "width": width, "height": height, "frame": positions.frame}
        )
        for row, box in _labelled(positions):
            annotation = {
                "image_id": image,
                "category_id": numbers[positions.points.categories[row]],
                "bbox": [round(value, 3) for value in box],
                "area": round(box[2] * box[3], 3),
                "iscrowd": 0,
                "name": positions.points.names[row],
            }
            if positions.visibility:
                annotation["visible"] = round(float(positions.visibility.share[row]), 6)
            annotations.append(annotation)
    document = {
        "info": {"description": "Written by Octaview"},
        "licenses": [],
        "categories": [{"id": number, "name": name, "supercategory": ""} for name, number in numbers.items()],
        "images": images,
        "annotations": [{"id": number, **annotation} for number, annotation in enumerate(annotations, 1)],
    }
    return json.dumps(document) + "\n"  # ASCII, as pycocotools opens it in the system's encoding


def require_single_frame(frames: int) -> None:
    if frames > 1:
        raise UsageError("YOLO has one file for each frame. Save to a folder (-o), or ask for one frame.")


def as_yolo(positions: Positions, classes: Sequence[str]) -> str:
    numbers = {name: number for number, name in enumerate(classes)}
    across, down = positions.shot.size
    return "".join(
        f"{numbers[positions.points.categories[row]]} {(x + width / 2) / across:.6f} "
        f"{(y + height / 2) / down:.6f} {width / across:.6f} {height / down:.6f}\n"
        for row, (x, y, width, height) in _labelled(positions)
    )
