"""What the signal of moving_models shows, with 4 poses of Drop and of Wave. The angles are from its keys."""

import numpy as np

DROP, WAVE = [0, 0.5 / 3, 1 / 3, 0.5], [0, -0.6, -1.2, -0.6]
STOPPED = {"clip": 0, "speed": 0, "phase": 0}
# `own` is an instance's clip, speed and phase.
STILL_CASES = [
    *(({"material": {**STOPPED, "phase": pose / 4}}, DROP[pose]) for pose in range(4)),
    ({"material": {**STOPPED, "clip": 1, "phase": 0.5}}, WAVE[2]),
    ({"material": {**STOPPED, "phase": 1}}, DROP[0]),
    ({"material": STOPPED, "own": [1, 1, 0.25]}, WAVE[1]),
    ({"material": {**STOPPED, "phase": 0.25}, "own": [1, 1, 0.25], "instanced": True}, WAVE[2]),
    ({"material": {**STOPPED, "speed": 1}, "own": [0, 0, 0.75], "instanced": True}, DROP[3]),
]
# Wave has 12 poses in a second.
TIMED_CASES = [
    ({"material": {"clip": 1, "speed": 1, "phase": 0}, "seconds": 10 + 1.5 / 12}, WAVE[1]),
    ({"material": {"clip": 1, "speed": 0.5, "phase": 0}, "own": [0, 4, 0], "seconds": 1.25 / 12}, WAVE[2]),
]


def slope(mask):
    """Of the long axis of what is marked, in radians, downwards to the right. The top row is first."""
    rows, columns = np.nonzero(mask[1:] & mask[:-1])  # which drops specks of noise
    (across, mixed), (_, down) = np.cov(columns, rows)
    return 0.5 * np.arctan2(2 * mixed, across - down)


def arm_angle(picture):
    picture = picture.astype(float)
    return slope(picture[..., 1] > 1.5 * np.maximum(picture[..., 0], picture[..., 2]) + 0.03)
