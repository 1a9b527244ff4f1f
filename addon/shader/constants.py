"""The OV_ constants that the shader source expects, from a sidecar.

three.js loads any sidecar at run time, so targets/threejs/sampling.js has to work them out again. Its tables
and defaults are filled in from here, and a test holds its results to these.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate

from ..atlas.card import SQUARE_CARD
from ..atlas.clips import MOST_CLIPS
from ..atlas.layout import LAYOUTS
from ..atlas.maps import ALBEDO, EMISSION, NORMAL, ORM, TRANSLUCENCY
from ..atlas.packed import COVERAGE_GAIN, CROP_TERMS, LOD_BIAS
from ..formats.impostor.sidecar import Sidecar

Constants = Mapping[str, float | Sequence[float]]  # a sequence is a vector

MOST_MIP_LEVELS = 8  # their alpha tests fill two vec4
SMALLER_MAPS = (NORMAL.name, ORM.name, EMISSION.name, TRANSLUCENCY.name)
CONSTANT_MAPS = (ORM.name, EMISSION.name)
PARALLAX_REACH = 8.0  # degrees past the last frames. Any farther, and leaves tear.
ASPECTS = (0.4, 2.0)  # the least and the most that a tilt allows for
ASPECT_POWER = 0.7  # a side view is emptier than one from below, so it is not squashed all the way
BLACK = (0.0, 0.0, 0.0, 0.0)


def sampling_constants(sidecar: Sidecar) -> Constants:
    """For impostor.glsl."""
    layout = sidecar.atlas_layout
    return {
        "OV_LAYOUT": float(LAYOUTS[layout.name].number),
        "OV_GRID": float(layout.grid),
        "OV_SIZE": float(layout.size),
        "OV_VIEWS": float(layout.views),
        "OV_ELEVATION": math.radians(layout.elevation),
        "OV_FLATNESS": sidecar.flatness or 1.0,
        **_slot_constants(sidecar),
    }


def _slot_constants(sidecar: Sidecar) -> Constants:
    """Lengths are in UV. A plain atlas is as a packed one with square slots and no crop."""
    packed, nothing = sidecar.packed, (0.0, 0.0, 0.0)
    width, height = sidecar.map_size(ALBEDO.name)
    slot, origin = (packed.slot, packed.origin) if packed else ([sidecar.size / sidecar.grid] * 2, [0, 0])
    tint = packed and packed.translucency
    return {
        "OV_PACKED": float(packed is not None),
        "OV_COLUMNS": float(packed.columns if packed else sidecar.grid),
        "OV_TEXEL": (1 / width, 1 / height),
        "OV_SLOT": (slot[0] / width, slot[1] / height),
        "OV_ORIGIN": (origin[0] / width, origin[1] / height),
        **{f"OV_{term.upper()}": packed.crop[term] if packed else nothing for term in CROP_TERMS},
        "OV_COVERAGE_GAIN": COVERAGE_GAIN,
        "OV_PASSES_LIGHT": float(bool(tint)),
        "OV_TRANSLUCENCY": tint or nothing,
    }


def engine_constants(sidecar: Sidecar, unit: float = 1.0) -> Constants:
    """For an engine's whole source. `unit` is the length of the bake's unit in the engine's."""
    cutoffs = sidecar.alpha_cutoffs[:MOST_MIP_LEVELS]
    padded = cutoffs + [0.0] * (MOST_MIP_LEVELS - len(cutoffs))
    return {
        **sampling_constants(sidecar),
        "OV_LAST_MIP": len(cutoffs) - 1.0,
        "OV_LOD_BIAS": LOD_BIAS if sidecar.packed else 0.0,
        "OV_CUTOFFS_LOW": padded[:4],
        "OV_CUTOFFS_HIGH": padded[4:],
        # A map is that many mip levels smaller than the albedo, or at -1 it has no file.
        **{f"OV_{name.upper()}_SHIFT": _shift(sidecar, name) for name in SMALLER_MAPS},
        **{f"OV_{name.upper()}_CONSTANT": constant_texel(sidecar, name) for name in CONSTANT_MAPS},
        **{f"OV_CORNER_{index}": corner for index, corner in enumerate(sidecar.card or SQUARE_CARD)},
        **playback_constants(sidecar),
        # For the wrapper. The centre is in the bake's axes.
        "OV_CENTER": [part * unit for part in sidecar.center],
        "OV_RADIUS": sidecar.radius * unit,
        "OV_EMISSION_STRENGTH": sidecar.emission_factor,
        # Last, so that the others keep their places in the tables that projects already hold.
        **tilt_constants(sidecar),
    }


def tilt_constants(sidecar: Sidecar) -> Constants:
    """For `ov_tilt`: the model's width over its height, and the elevations between which it stays upright.

    Those are as they would be with the model stretched into a ball.
    """
    x, y, z = (sum(plane[3] for plane in sidecar.shell or () if abs(plane[axis]) == 1) for axis in range(3))
    aspect = min(max(((x + y) / 2 / z) ** ASPECT_POWER, ASPECTS[0]), ASPECTS[1]) if z else 1.0
    layout = sidecar.atlas_layout
    low, high = {"hemi": (0, 90), "full": (-90, 90), "ring": (layout.elevation,) * 2}[layout.name]
    lowest, highest = (
        math.atan2(aspect * math.sin(angle), math.cos(angle))
        for angle in map(math.radians, (low - PARALLAX_REACH, high + PARALLAX_REACH))
    )
    return {"OV_ASPECT": aspect, "OV_LOWEST": lowest, "OV_HIGHEST": highest}


def playback_constants(sidecar: Sidecar) -> Constants:
    """For playback.glsl. A still impostor has one clip of one pose. Rates are in cycles a second."""
    clips, (width, height) = sidecar.clips or [], sidecar.map_size(ALBEDO.name)
    columns, across, down = (sidecar.packed and sidecar.packed.poses) or (1, 0, 0)
    ends = [*accumulate([float(len(clip.frames)) for clip in clips] or [1.0]), *[0.0] * MOST_CLIPS]
    rates = [*(clip.fps / len(clip.frames) for clip in clips), *[0.0] * MOST_CLIPS]
    return {
        "OV_LAST_CLIP": max(len(clips) - 1.0, 0.0),
        **{f"OV_CLIP_ENDS_{row}": ends[3 * row :][:3] for row in range(MOST_CLIPS // 3)},
        **{f"OV_CLIP_RATES_{row}": rates[3 * row :][:3] for row in range(MOST_CLIPS // 3)},
        "OV_POSE_COLUMNS": float(columns),
        "OV_POSE_STEP": (across / width, down / height),
    }


def constant_texel(sidecar: Sidecar, name: str) -> Sequence[float]:
    """What stands in for a map that has no file."""
    return sidecar.packed.constants.get(name, BLACK) if sidecar.packed else BLACK


def _shift(sidecar: Sidecar, name: str) -> float:
    if name != NORMAL.name and name not in sidecar.maps:
        return -1.0
    return float(sidecar.packed.lod_shift(name)) if sidecar.packed else 0.0


def defines(constants: Constants) -> str:
    return "".join(f"#define {name} {literal(value)}\n" for name, value in constants.items())


def literal(value: float | Sequence[float]) -> str:
    """A float or a vector, as GLSL."""
    if isinstance(value, Sequence):
        return f"vec{len(value)}({', '.join(f'{float(part):.7}' for part in value)})"
    return f"({float(value):.7})"
