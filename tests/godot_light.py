"""An impostor beside its mesh where it takes over, under Godot's own lights and standard materials."""

import math

import numpy as np
from engine_cases import AS_BAKED
from octaview.core.colour import srgb_to_linear
from octaview.targets.godot import to_godot

METHODS = ("forward_plus", "mobile", "gl_compatibility")
_FOCAL = 960  # pixels, for 90 degrees across 1920
_TURN = 0.6  # of the camera about the asset, so that it looks from between frames
# Degrees from the camera around the asset, and above the horizon.
SUNS = {"front": (15, 30), "beside": (90, 35), "behind": (165, 30), "high": (-60, 75), "low": (-110, 10)}
LIGHTS = (*SUNS, "overcast")


def direction(around, above):
    around, above = math.radians(around) + _TURN, math.radians(above)
    return np.array([math.sin(around) * math.cos(above), math.sin(above), math.cos(around) * math.cos(above)])


def shot(sidecar, light, away=1.0, above=12):
    """The middle of a game's picture, `away` times the switch distance off. Shadows are as in a new project,
    but always reach the asset.
    """
    centre, distance = np.array(to_godot(sidecar.center)), away * sidecar.switch_distance
    side = 12 * round(2.6 * _FOCAL * sidecar.radius / sidecar.switch_distance / 12)
    return {
        "size": [2 * _FOCAL, side],
        "crop": side,
        "fov": math.degrees(2 * math.atan(side / 2 / _FOCAL)),
        "eye": (centre + distance * direction(0, above)).tolist(),
        "target": centre.tolist(),
        "sun": direction(*SUNS[light]).tolist() if light in SUNS else None,
        "places": [AS_BAKED],
        "shadows": True,
        "shadow_reach": max(100, 1.5 * distance),
        "shadow_size": 4096,
        "splits": 2,
    }


def shadow_shot(sidecar, **more):
    """The shadow on the ground, from above. The asset is left out of the picture."""
    base = shot(sidecar, "high", above=50, **more)
    sun, height = direction(90, 45), sidecar.center[2]
    shift = -sun * height / sun[1]
    moved = {key: (base[key] + shift).tolist() for key in ("eye", "target")}
    return {**base, **moved, "sun": sun.tolist(), "ground": 0, "shadows_only": True}


def shadow_in(picture):
    """How much of the sun is hidden at each pixel, give or take a factor."""
    light = srgb_to_linear(picture[..., 1] / 255)
    return np.maximum(np.median(light) - light, 0)


def shadow_match(mesh, impostor):
    """The light that the impostor's shadow takes, over the mesh's. Also their overlap, as IoU."""
    theirs, ours = shadow_in(mesh), shadow_in(impostor)
    return ours.sum() / theirs.sum(), np.minimum(ours, theirs).sum() / np.maximum(ours, theirs).sum()
