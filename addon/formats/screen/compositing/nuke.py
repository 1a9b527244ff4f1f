"""A Nuke script: one Tracker with all the points, or a CornerPin2D for each pin."""

import re
from collections.abc import Iterable, Sequence

from ....core.screen.paths import ScreenPath
from ..frame_rates import fps_text
from .plate import Plate, node_names

# A Tracker's table: each column's type, whether it shows and its width, with its value in our rows.
_COLUMNS = (
    ("5 1 20", "enable", None),
    ("3 1 75", "name", None),
    ("2 1 58", "track_x track_y", None),
    ("2 1 63", "offset_x offset_y", "0 0"),
    ("4 1 27", "T R S", "1 0 0"),
    ("2 0 45", "error", "0"),
    ("1 1 0", "error_min error_max", "0 0"),
    ("1 1 0", "pattern_x pattern_y pattern_r pattern_t", "-16 -16 16 16"),
    ("1 1 0", "search_x search_y search_r search_t", "-16 -16 16 16"),
    ("2 1 0", "key_track key_search_x key_search_y key_search_r key_search_t", "{} {} {} {} {}"),
    ("2 1 0", "key_track_x key_track_y key_track_r key_track_t", "{} {} {} {}"),
    ("2 1 0", "key_centre_offset_x key_centre_offset_y", "{} {}"),
)
# Nuke counts corners anticlockwise from the lower left. With each, where it lies in the insert.
_CORNERS = {1: (3, "0 0"), 2: (2, "{width} 0"), 3: (1, "{width} {height}"), 4: (0, "0 {height}")}


def as_nodes(paths: Sequence[ScreenPath], plate: Plate) -> str:
    if not paths[0].is_pin:
        return _tracker(paths, plate)
    names = node_names(path.name for path in paths)
    return "".join(_pin(path, names[column], column, plate) for column, path in enumerate(paths))


def project_settings(plate: Plate) -> str:
    """For a script that is opened. One that is pasted must leave the user's settings alone."""
    width, height = plate.size
    return _node(
        "Root",
        inputs=0,
        first_frame=plate.frames[0] + plate.offset,
        last_frame=plate.frames[-1] + plate.offset,
        fps=fps_text(plate.rate),
        format=f'"{width} {height} 0 0 {width} {height} {plate.pixel_aspect:.6g} "',
    )


def _tracker(paths: Sequence[ScreenPath], plate: Plate) -> str:
    columns = [
        f"{{ {kind} {name} {'e' if name == 'enable' else name} 1 }}"
        for kind, names, _ in _COLUMNS
        for name in names.split()
    ]
    rest = " ".join(values for _, _, values in _COLUMNS if values)
    rows = [
        f' {{ {_switch(path, plate)} "{_inert(path.name)}" {_curves(path, 0, plate)} {rest} }}'
        for path in paths
    ]
    table = [f"{{ {{ 1 {len(columns)} {len(rows)} }}", "{ " + "\n".join(columns), "}", "{", *rows, "}", "}"]
    return _node(
        "Tracker4",
        inputs=0,
        tracks="\n".join(table),
        reference_frame=max(path.frames[0] for path in paths) + plate.offset,
        name="Octaview_Tracker1",
        label=f'"{plate.description}"',
    )


def _pin(path: ScreenPath, name: str, column: int, plate: Plate) -> str:
    text = _node(
        "CornerPin2D",
        inputs=0,
        **{f"to{number}": f"{{{_curves(path, corner, plate)}}}" for number, (corner, _) in _CORNERS.items()},
        **{f"from{number}": f"{{{place}}}" for number, (_, place) in _CORNERS.items()},
        name=name,
        label=f'"{_inert(path.name)}\\n{plate.description}"',
        xpos=220 * column,
        ypos=0,
    )
    if path.switches:
        value = f"{{{_switch(path, plate)}}}"
        text += _node("Multiply", value=value, name=f"{name}Gaps", xpos=220 * column, ypos=80)
    return text


def _node(kind: str, **knobs: object) -> str:
    return "".join([f"{kind} {{\n", *(f" {name} {value}\n" for name, value in knobs.items()), "}\n"])


def _curves(path: ScreenPath, corner: int, plate: Plate) -> str:
    """x, then y."""
    frames, holds, (x, y) = path.frames.tolist(), path.holds.tolist(), path.xy[:, corner].T
    return " ".join(
        _curve(zip(frames, (f"{value:z.3f}" for value in values.tolist()), holds, strict=True), plate)
        for values in (x, plate.size[1] - y)
    )


def _switch(path: ScreenPath, plate: Plate) -> str:
    switches = path.switches or [(int(path.frames[0]), True)]
    return _curve(((frame, str(int(shows)), True) for frame, shows in switches), plate)


def _curve(keys: Iterable[tuple[int, str, bool]], plate: Plate) -> str:
    """K holds a key until the next, and L goes there in a line. Either counts until the other comes."""
    words, held = ["curve"], None
    for frame, value, holds in keys:
        if holds != held:
            words.append("K" if holds else "L")
        words.append(f"x{frame + plate.offset} {value}")
        held = holds
    return f"{{{' '.join(words)}}}"


def _inert(name: str) -> str:
    """Nuke reads a knob as TCL and may then evaluate it again, or show it as HTML: no escape lasts."""
    name = re.sub(r"[\]}>]", ")", re.sub(r"[\[{<]", "(", name))
    return "".join("_" if letter in '$\\"&' or not letter.isprintable() else letter for letter in name)
