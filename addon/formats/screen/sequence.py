"""A camera's values in each frame, as the cameras and cuts of an Unreal sequence.

Sequencer takes keys for a camera's place, focal length and focus, and all else once. So one camera plays
every shot, which is right even for an importer that knows no cuts. Another projection or shift takes another.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ...core.geometry import Floats, Indices
from ...errors import OctaviewError, listed
from .frame_rates import fps_text

Values = Mapping[str, Any]  # a frame of `camera --format unreal`
_USUAL_FILMBACK, _USUAL_LENS = 36.0, 50.0  # for an orthographic camera, which has neither
_LEAST_MILLIMETRES = 1.0  # of a sensor and of a lens, in Blender


class SequenceCamera(NamedTuple):
    """In Unreal's axes, with centimetres, degrees, and millimetres for the lens."""

    name: str
    filmback: tuple[float, float]
    off_center: tuple[float, float]
    ortho_width: float | None
    clip: tuple[float, float]
    f_stops: dict[int, float | None]  # from each of these frames. None is without depth of field.
    keyed: Indices  # among the sequence's frames
    locations: Floats
    rotations: Floats
    focal_lengths: Floats
    focus_distances: Floats


class CameraSequence(NamedTuple):
    cameras: list[SequenceCamera]
    cuts: dict[int, int]  # from each of these indices among the frames, the camera with that index
    frames: list[int]
    rate: Fraction
    size: tuple[int, int]


def camera_sequence(frames: Sequence[Values], rate: Fraction, scene_name: str) -> CameraSequence:
    """`scene_name` names a camera that stands for several of Blender's."""
    frames = sorted(frames, key=lambda frame: frame["frame"])
    bodies: list[Floats] = []
    cuts: dict[int, int] = {}
    camera_of: list[int] = []
    for index, frame in enumerate(frames):
        body = np.array([*frame["off_center"], math.log(frame["ortho_width"] or 1), not frame["fov"]])
        number = next((n for n, each in enumerate(bodies) if abs(each - body).max() < 1e-6), len(bodies))
        if not index or frame["camera"] != frames[index - 1]["camera"]:
            cuts[index] = number
        elif number != camera_of[-1]:
            raise OctaviewError(
                f"Camera '{frame['camera']}' changes its shift, type or orthographic scale at frame "
                f"{frame['frame']}, and Sequencer imports no keys for those. "
                "Keep them steady, or export the format 'unreal', which has them in each frame."
            )
        if number == len(bodies):
            bodies.append(body)
        camera_of.append(number)
    cameras: list[SequenceCamera] = []
    for number in range(len(bodies)):
        keyed = np.flatnonzero(np.equal(camera_of, number))
        own = [frames[index] for index in keyed]
        name = own[0]["camera"] if len({frame["camera"] for frame in own}) == 1 else f"{scene_name} Cuts"
        while name.casefold() in (camera.name.casefold() for camera in cameras):  # Sequencer binds by name
            name += f" {number + 1}"
        cameras.append(_camera(name, keyed, own))
    size = frames[0]["width"], frames[0]["height"]
    return CameraSequence(cameras, cuts, [frame["frame"] for frame in frames], rate, size)


def _camera(name: str, keyed: Indices, frames: Sequence[Values]) -> SequenceCamera:
    """The first frame's filmback serves all, with the focal length that gives each its field of view."""
    first = frames[0]
    if first["fov"]:
        width = first["filmback"]["sensor_width"]
        lenses = np.array([f["focal_length"] * width / f["filmback"]["sensor_width"] for f in frames])
    else:
        width, lenses = _USUAL_FILMBACK, np.full(len(frames), _USUAL_LENS)
    larger = max(1.0, _LEAST_MILLIMETRES / min(width, width / first["aspect"], lenses[0]))
    return SequenceCamera(
        name,
        (width * larger, width * larger / first["aspect"]),
        first["off_center"],
        first["ortho_width"],
        (min(frame["near"] for frame in frames), max(frame["far"] for frame in frames)),
        _f_stops(frames, lenses * larger),
        keyed,
        np.array([frame["location"] for frame in frames]),
        np.array([frame["rotation"] for frame in frames]),
        lenses * larger,
        np.array([frame["focus_distance"] for frame in frames]),
    )


def _f_stops(frames: Sequence[Values], focal_lengths: Floats) -> dict[int, float | None]:
    """Another focal length takes another f-stop for the same opening."""
    changes: dict[int, float | None] = {}
    for frame, length in zip(frames, focal_lengths, strict=True):
        stop = frame["f_stop"] and float(
            f"{frame['f_stop'] * length / (frame['focal_length'] or length):.3g}"
        )
        if not changes or stop != next(reversed(changes.values())):
            changes[frame["frame"]] = stop
    return changes


def sequencer_notes(sequence: CameraSequence) -> Iterator[str]:
    """What Sequencer does not take from the file."""
    (width, height), filmback = sequence.size, sequence.cameras[0].filmback
    yield (
        f"In Sequencer, set {fps_text(sequence.rate)} fps and frames {sequence.frames[0]} to "
        f"{sequence.frames[-1]}, and render at {round(height * filmback[0] / filmback[1])} x {height}."
    )
    for camera in sequence.cameras:
        if any(camera.off_center):
            x, y = np.multiply(camera.off_center, camera.filmback) / 2
            yield (
                f"Sequencer ignores the lens shift of '{camera.name}', so its picture is off by "
                f"{abs(camera.off_center[0]) * width / 2:.0f} x {abs(camera.off_center[1]) * height / 2:.0f} "
                f"pixels until you set its filmback's sensor offsets to {x:z.4f} mm horizontally and "
                f"{y:z.4f} mm vertically."
            )
        if not any(camera.f_stops.values()):
            yield f"'{camera.name}' has no depth of field: set its Focus Method to Disable."
        else:
            stops = listed(
                (f"f/{stop:g}" if stop else "no depth of field") + f" from frame {frame}"
                for frame, stop in camera.f_stops.items()
            )
            yield f"FBX holds no aperture. Set that of '{camera.name}': {stops}."
