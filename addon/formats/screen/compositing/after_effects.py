"""After Effects' keyframe data: the tab-separated text that it copies and pastes. It holds no names."""

from collections.abc import Iterable, Iterator, Sequence

from ....core.screen.paths import ScreenPath
from ..frame_rates import fps_text
from .plate import Plate

# The effect's parameters, and which of a path's corners each is.
_CORNERS = {"Upper Left #2": 0, "Upper Right #3": 1, "Lower Left #4": 3, "Lower Right #5": 2}


def as_keyframe_data(paths: Sequence[ScreenPath], plate: Plate) -> str:
    """Version 8 is the one that old releases know too, and only version 9 holds several layers."""
    is_layered = len(paths) > 1
    lines = [
        f"Adobe After Effects {9 if is_layered else 8}.0 Keyframe Data",
        "",
        f"\tUnits Per Second\t{fps_text(plate.rate)}",
        f"\tSource Width\t{plate.size[0]}",
        f"\tSource Height\t{plate.size[1]}",
        f"\tSource Pixel Aspect Ratio\t{plate.pixel_aspect:.6g}",
        f"\tComp Pixel Aspect Ratio\t{plate.pixel_aspect:.6g}",
        "",
    ]
    for path in paths:
        if is_layered:
            lines.append("Layer")
        lines += _layer(path, plate)
    return "\n".join([*lines, "", "End of Keyframe Data", ""])


def _layer(path: ScreenPath, plate: Plate) -> Iterator[str]:
    def block(heading: str, units: str, keys: Iterable[tuple[int, str]]) -> list[str]:
        rows = (f"\t{plate.from_zero(frame)}\t{values}\t" for frame, values in keys)
        return [heading, f"\tFrame\t{units}\t", *rows, ""]

    def keys(corner: int, tail: str = "") -> Iterable[tuple[int, str]]:
        values = (f"{x:z.3f}\t{y:z.3f}{tail}" for x, y in path.xy[:, corner].tolist())
        return zip(path.frames.tolist(), values, strict=True)

    if path.is_pin:
        for name, corner in _CORNERS.items():
            yield from block(f"Effects\tCorner Pin #1\t{name}", "X pixels\tY pixels", keys(corner))
    else:
        yield from block("Transform\tPosition", "X pixels\tY pixels\tZ pixels", keys(0, "\t0"))
    if path.switches:
        yield from block("Transform\tOpacity", "percent", _opacity(path, plate).items())


def _opacity(path: ScreenPath, plate: Plate) -> dict[int, str]:
    """The text has no hold keys, so each switch also keys the frame before it."""
    keys = {}
    for frame, shows in path.switches:
        if frame != plate.frames[0]:
            keys[frame - 1] = "0" if shows else "100"
        keys[frame] = "100" if shows else "0"
    return keys
