"""The settings of `dataset`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from .declaration import Settings, setting


@dataclass(frozen=True)
class DatasetSettings(Settings):
    images: bool = setting(True, "Images", "Render the images, and not only their labels")
    render: Literal["final", "preview"] = setting(
        "final",
        "Render",
        "How the images are rendered",
        choices={
            "final": "The scene's own engine and samples",
            "preview": "Few samples; needs no graphics card",
        },
    )
    depth_of_field: bool = setting(
        False, "Depth of Field", "Keep the camera's depth of field in the images. Labels stay sharp"
    )
    depth: bool = setting(False, "Depth Maps", "Also write each image's depths")
    instances: bool = setting(
        True,
        "Instances",
        "Label each particle or scattered instance, and not only the object that makes them",
    )
    keypoints: Literal["auto", "marked", "none"] = setting(
        "auto",
        "Keypoints",
        "Which bones and empties are keypoints",
        choices={
            "auto": "Those with the property 'keypoint', and all deforming bones of a rig where none has it",
            "marked": "Only those with the property 'keypoint'",
            "none": "No keypoints",
        },
    )
    classes: tuple[str, ...] = setting(
        (), "Classes", "Label only this class; they are numbered in this order"
    )
    exclude: tuple[str, ...] = setting(
        (), "Leave Out", "An object or collection that is in the images and gets no label"
    )
    min_visible: float = setting(
        0.0, "Least Visible", "Label only what shows at least this share of itself", limits=(0.0, 1.0)
    )
    min_size: int = setting(
        1, "Least Size", "Label only boxes that are at least this many pixels wide and high", limits=(1, 8192)
    )
    validation: float = setting(
        0.2, "Validation", "The share of the frames that is kept for validation", limits=(0.0, 0.9)
    )
    stretch: int = setting(
        25,
        "Stretch",
        "Validation takes up to this many frames in a row, since neighbours look alike",
        limits=(1, 100_000),
    )
    seed: int = setting(0, "Seed", "Chooses the frames for validation", limits=(0, 2**31 - 1))
    renderer: Literal["auto", "raster", "cycles"] = setting(
        "auto",
        "Masks By",
        "What measures the masks",
        choices={
            "auto": "The rasteriser where it can, and else Cycles",
            "raster": "Fast, and needs a graphics driver",
            "cycles": "Any material and camera",
        },
    )
