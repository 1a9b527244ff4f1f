"""Fusion's tools as the Lua table that it copies and pastes: a Merge for each point or pin."""

from collections.abc import Iterator, Sequence

from ....core.screen.paths import ScreenPath
from .plate import Plate, node_names

_CORNERS = ("TopLeft", "TopRight", "BottomRight", "BottomLeft")
_AXIS_COLOURS = {"X": "Red = 255, Green = 0, Blue = 0", "Y": "Red = 0, Green = 255, Blue = 0"}
_SWITCH_COLOUR = "Red = 128, Green = 128, Blue = 128"


def as_tools(paths: Sequence[ScreenPath], plate: Plate) -> str:
    names = node_names(path.name for path in paths)
    tools = (tool for row, path in enumerate(paths) for tool in _tools(path, names[row], row, plate))
    return f"{{\n\tTools = ordered() {{\n{''.join(tools)}\t}}\n}}\n"


def _tools(path: ScreenPath, name: str, row: int, plate: Plate) -> Iterator[str]:
    merge = {"Comments": _value(_quoted(f"{path.name}\n{plate.description}"))}
    if path.is_pin:
        # A Corner Positioner counts in its input's size, and crops to it.
        size = {
            "Width": plate.size[0],
            "Height": plate.size[1],
            "PixelAspect": f"{{ {plate.pixel_aspect:.6g}, 1 }}",
        }
        yield _tool(
            f"{name}Insert", "BetterResize", {key: _value(each) for key, each in size.items()}, (0, row)
        )
        corners = {corner: _link(name + corner) for corner in _CORNERS}
        yield _tool(
            f"{name}Pin", "CornerPositioner", {**corners, "Input": _link(f"{name}Insert", "Output")}, (1, row)
        )
        for number, corner in enumerate(_CORNERS):
            yield from _xy_path(name + corner, path, number, plate)
        merge["Foreground"] = _link(f"{name}Pin", "Output")
    else:
        yield from _xy_path(f"{name}Path", path, 0, plate)
        merge["Center"] = _link(f"{name}Path")
    if path.switches:
        frames, shows = zip(*path.switches, strict=True)
        yield _spline(f"{name}Gaps", _SWITCH_COLOUR, frames, shows, [True] * len(frames), plate)
        merge["Blend"] = _link(f"{name}Gaps")
    yield _tool(name, "Merge", merge, (2, row))


def _xy_path(name: str, path: ScreenPath, corner: int, plate: Plate) -> Iterator[str]:
    yield _tool(name, "XYPath", {axis: _link(name + axis) for axis in _AXIS_COLOURS})
    shares = path.xy[:, corner] / plate.size * (1, -1) + (0, 1)
    for (axis, colour), values in zip(_AXIS_COLOURS.items(), shares.T.tolist(), strict=True):
        yield _spline(name + axis, colour, path.frames.tolist(), values, path.holds.tolist(), plate)


def _spline(
    name: str,
    colour: str,
    frames: Sequence[int],
    values: Sequence[float],
    holds: Sequence[bool],
    plate: Plate,
) -> str:
    """StepIn on a key holds the one before it."""
    keys = "".join(
        f"\t\t\t\t[{plate.from_zero(frame)}] = "
        f"{{ {value:z.8f}, Flags = {{ {'StepIn' if steps else 'Linear'} = true }} }},\n"
        for frame, value, steps in zip(frames, values, [False, *holds], strict=False)
    )
    return _table(name, "BezierSpline", [f"SplineColor = {{ {colour} }}", f"KeyFrames = {{\n{keys}\t\t\t}}"])


def _tool(name: str, kind: str, inputs: dict[str, str], place: tuple[int, int] | None = None) -> str:
    """`place` is a column and row among the nodes. A path has none."""
    rows = "".join(f"\t\t\t\t{key} = Input {{ {each}, }},\n" for key, each in inputs.items())
    look = (
        f"ViewInfo = OperatorInfo {{ Pos = {{ {165 * place[0]}, {66 * place[1]} }} }}"
        if place
        else 'DrawMode = "ModifyOnly"'
    )
    return _table(name, kind, [f"Inputs = {{\n{rows}\t\t\t}}", look])


def _table(name: str, kind: str, fields: Sequence[str]) -> str:
    rows = "".join(f"\t\t\t{field},\n" for field in ("NameSet = true", *fields))
    return f"\t\t{name} = {kind} {{\n{rows}\t\t}},\n"


def _value(value: object) -> str:
    return f"Value = {value}"


def _link(tool: str, output: str = "Value") -> str:
    return f'SourceOp = "{tool}", Source = "{output}"'


def _quoted(text: str) -> str:
    lines = ("".join(c if c.isprintable() else " " for c in line) for line in text.split("\n"))
    return '"' + "\\n".join(line.replace("\\", "\\\\").replace('"', '\\"') for line in lines) + '"'
