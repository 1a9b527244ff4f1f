"""Where a material lets its images show, so that their mip levels can leave out what is cut away."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ...core.colour import srgb_to_linear, to_bytes
from ..colour_space import luminance
from ..materials.graph import Link, Value, links_below, op_of
from ..typed import untyped
from .lookups import Lookup, Mask

_OPERATIONS: dict[str, Callable[..., np.ndarray]] = {
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "MULTIPLY": np.multiply,
    "MINIMUM": np.minimum,
    "MAXIMUM": np.maximum,
    "LESS_THAN": np.less,
    "GREATER_THAN": np.greater,
    "ROUND": lambda a, *_: np.floor(a + 0.5),
}


class _TooIntricate(Exception):
    pass


def image_links(value: Value) -> list[Link]:
    return [link for link in links_below(value) if link.op.kind == "TexImage"]


def mask_of(alpha: Value, lookup: Lookup) -> Mask | None:
    """None unless `alpha` is plain arithmetic on one number of the image that `lookup` reads."""
    steps = np.linspace(0, 1, 256)
    readings: set[tuple[float, ...]] = set()

    @cache
    def evaluated(value: Value) -> np.ndarray | float:
        if isinstance(value, float):
            return value
        assert isinstance(value, Link)
        if value.op.kind == "Value":
            return untyped(value.op.node).outputs[0].default_value
        if channels := _channels(value):
            readings.add(channels)
            return srgb_to_linear(steps) if lookup.is_srgb and not channels[3] else steps
        operation = value.op.setting("operation")
        if value.op.kind != "Math" or operation not in _OPERATIONS:
            raise _TooIntricate
        # A factor from elsewhere, such as a vertex's alpha, is taken at its fullest.
        operands = [
            1.0 if operation == "MULTIPLY" and _is_from_elsewhere(x) else evaluated(x)
            for x in value.op.inputs.values()
        ]
        result = _OPERATIONS[operation](*operands[:2]) * 1.0
        return np.clip(result, 0, 1) if value.op.setting("use_clamp") else result

    try:
        opacities = to_bytes(np.broadcast_to(evaluated(alpha), steps.shape))
    except _TooIntricate:
        return None
    return Mask(lookup, readings.pop(), opacities.tobytes()) if len(readings) == 1 else None


def _is_from_elsewhere(value: Value) -> bool:
    return isinstance(value, Link) and value.op.kind != "Value" and not image_links(value)


def _channels(link: Link) -> tuple[float, ...] | None:
    """If it is a number straight from an image: the share of each channel in it."""
    op = link.op
    if op.kind == "TexImage":
        return 0, 0, 0, 1
    if not op_of(op.inputs.get("Color"), "TexImage"):
        return None
    if op.kind == "SeparateColor" and op.setting("mode") == "RGB":
        return tuple(float(link.output == name) for name in ("Red", "Green", "Blue", "Alpha"))
    return (*luminance(), 0) if op.kind == "RGBToBW" else None
