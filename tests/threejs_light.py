"""How a prefab's impostor matches its mesh in three.js, under each light."""

import browser
import numpy as np
from lit_match import match

# Degrees from the camera's bearing, and above the horizon.
SUNS = {"front": (20, 35), "beside": (90, 35), "behind": (165, 25), "high": (60, 80), "low": (-60, 8)}
SKIES = "hemisphere", "environment"
_EYE_HEIGHT = 13


def direction(bearing, height):
    bearing, height = np.radians([bearing, height])
    return [np.sin(bearing) * np.cos(height), np.sin(height), np.cos(bearing) * np.cos(height)]


def lights(bearing):
    """Shots by name."""
    eye = direction(bearing, _EYE_HEIGHT)
    suns = {name: direction(bearing + turn, height) for name, (turn, height) in SUNS.items()}
    return {
        **{name: {"eye": eye, "sun": sun, "shadows": True} for name, sun in suns.items()},
        **{f"{name}, no shadows": {"eye": eye, "sun": sun, "shadows": False} for name, sun in suns.items()},
        **{sky: {"eye": eye, "sun": eye, "shadows": False, "sky": sky} for sky in SKIES},
    }


def pictures(page, sidecar, shots, shares=(1,)):
    """By name: of the mesh, and of the prefab as its impostor has each of those shares."""
    drawn = browser.call(page, "light.js", "pictures", sidecar, list(shots.values()), list(shares))
    return dict(zip(shots, drawn, strict=True))


def matches(page, sidecar, shots):
    return {name: match(*pair) for name, pair in pictures(page, sidecar, shots).items()}


def cast_shadows(page, sidecar, shots):
    """For each sun: the impostor's shadow over the mesh's, and their intersection over their union."""
    casts = {name: {**shot, "cast": True} for name, shot in shots.items() if name in SUNS}
    pairs = {name: np.array(pair)[..., 3] for name, pair in pictures(page, sidecar, casts).items()}
    return {
        name: (pair[1].sum() / pair[0].sum(), pair.min(0).sum() / pair.max(0).sum())
        for name, pair in pairs.items()
    }
