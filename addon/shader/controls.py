"""What an artist can set on an impostor's material, in every engine. controls.glsl applies them."""

from typing import NamedTuple

from ..atlas.clips import MOST_CLIPS


class Control(NamedTuple):
    name: str
    help: str
    default: float | tuple[float, float, float]  # three are a colour
    most: float = 1.0  # of a slider, which starts at 0


CONTROLS = (
    Control("tint", "Multiplies the colour", (1.0, 1.0, 1.0)),
    Control("variation", "How much the colour differs from one instance to the next", 0.0),
    Control("brightness", "Multiplies the colour", 1.0, most=2.0),
    Control("occlusion_strength", "How much the baked occlusion darkens ambient light", 1.0),
    Control("alpha_cutoff", "Higher is thinner, and lower is denser", 0.5),
    Control("sway", "How far the wind leans it, as a share of its height", 0.0, most=0.2),
)
# Of an animated impostor. playback.glsl applies them.
PLAYBACK = (
    Control(
        "clip", "Which action plays, from 0, in the order that they were baked", 0.0, most=MOST_CLIPS - 1.0
    ),
    Control("speed", "1 is the action's own", 1.0, most=4.0),
    Control("phase", "How far into the action it is at the start, from 0 to 1", 0.0),
    Control("stagger", "Puts instances out of step by their places. It is for those that do not travel", 0.0),
)
# The cross-fade reaches this share of the switch distance to either side of it.
FADE_MARGIN = 0.1
