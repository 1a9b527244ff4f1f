"""Each point or corner pin through time, with its gaps and cuts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..camera.panorama import Panorama
from ..camera.projection import Flags
from ..geometry import Floats, Indices
from .positions import Positions


class ScreenPath(NamedTuple):
    """It has a key in each frame where it exists and is wholly in front of the camera."""

    name: str
    frames: Indices  # (keys,)
    xy: Floats  # (keys, 1 or 4, 2) from the top-left: a point, or a pin's corners
    holds: Flags  # (keys,) whether a gap or a cut lies between this key and the next
    switches: list[tuple[int, bool]]  # each frame from which it shows or not. Empty if it always does.

    @property
    def is_pin(self) -> bool:
        return self.xy.shape[1] == 4


def screen_paths(frames: Sequence[Positions]) -> list[ScreenPath]:
    """In the order of their first appearance. One that is never in front of the camera has no keys."""
    corners = 4 if frames[0].points.pin_windings else 1
    numbers: dict[tuple[str, int], int] = {}
    path_of = np.concatenate(list(_path_numbers(frames, numbers)))[::corners] // corners
    index_of = np.repeat(np.arange(len(frames)), [len(frame.xy) // corners for frame in frames])
    xy = np.concatenate([frame.xy for frame in frames]).reshape(-1, corners, 2)
    in_front = np.concatenate([frame.in_front for frame in frames]).reshape(-1, corners)
    keyed = np.flatnonzero(in_front.all(axis=1) & np.isfinite(xy).all(axis=(1, 2)))
    keyed = keyed[np.argsort(path_of[keyed], kind="stable")]
    names = [name.rpartition("/")[0] if corners == 4 else name for name, _ in numbers][::corners]
    rows_of = np.split(keyed, np.searchsorted(path_of[keyed], np.arange(1, len(names))))

    times, cameras = np.array([frame.frame for frame in frames]), [frame.shot.camera for frame in frames]
    shot_of = np.cumsum(
        [camera != before for camera, before in zip(cameras, cameras[:1] + cameras, strict=False)]
    )
    # A point that leaves a panorama on one side enters it on the other.
    longest_step = np.array(
        [f.shot.size[0] / 2 if isinstance(f.shot.view, Panorama) else np.inf for f in frames]
    )
    paths = []
    for name, rows in zip(names, rows_of, strict=True):
        indices, holds = index_of[rows], np.zeros(len(rows), bool)
        wraps = np.abs(np.diff(xy[rows, :, 0], axis=0)).max(axis=1) > longest_step[indices[1:]]
        holds[:-1] = (np.diff(indices) > 1) | (np.diff(shot_of[indices]) > 0) | wraps
        paths.append(ScreenPath(name, times[indices], xy[rows], holds, _switches(times, indices)))
    return paths


def _path_numbers(frames: Sequence[Positions], numbers: dict[tuple[str, int], int]) -> Iterator[Indices]:
    """For each frame's rows, as instances come and go. `numbers` fills by name and count of namesakes."""
    names, found = None, np.empty(0, np.intp)
    for frame in frames:
        if names != (names := list(frame.points.names)):
            namesakes: Counter[str] = Counter()
            found = np.empty(len(names), np.intp)
            for row, name in enumerate(names):
                namesakes[name] += 1
                found[row] = numbers.setdefault((name, namesakes[name]), len(numbers))
        yield found


def _switches(times: Indices, keyed: Indices) -> list[tuple[int, bool]]:
    if len(keyed) == len(times):
        return []
    shows = np.zeros(len(times), bool)
    shows[keyed] = True
    changes = np.flatnonzero(np.diff(shows, prepend=~shows[0]))
    return list(zip(times[changes].tolist(), shows[changes].tolist(), strict=True))
