"""Read and check `packed`, the key of a format 2 sidecar that says where its frames lie."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

from ...atlas.maps import ALBEDO, EMISSION, MAPS, NORMAL, ORM
from ...atlas.packed import CROP_TERMS, PackedLayout
from ...errors import UsageError, nearest_hint
from ...settings.bake import LARGEST_SIZE


def is_number(value: object) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool) and math.isfinite(value)


def is_numbers(value: object, count: int | None = None) -> bool:
    is_list = isinstance(value, list) and bool(value) and all(map(is_number, value))
    return is_list and count in (None, len(value))  # type: ignore[arg-type]


def with_whole_numbers(value: Any) -> Any:
    """Some programs, such as Godot, write 2048 as 2048.0."""
    if isinstance(value, dict):
        return {key: with_whole_numbers(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(with_whole_numbers, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _is_texels(values: Any, count: int, least: int = 1) -> bool:
    return is_numbers(values, count) and all(type(v) is int and least <= v <= LARGEST_SIZE for v in values)


def _is_table(
    value: object, names: Mapping[str, object] | tuple[str, ...], rule: Callable[[Any], bool]
) -> bool:
    return isinstance(value, dict) and all(name in names and rule(each) for name, each in value.items())


SIZES_RULE = (
    "a width and a height, by map",
    lambda value: _is_table(value, MAPS, lambda v: _is_texels(v, 2)),
)
_REQUIRED = ("sizes", "slot", "columns", "crop")
_IN_TEXELS = ("sizes", "slot", "columns", "origin", "region", "poses")
_RULES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "sizes": SIZES_RULE,
    "slot": ("a width and a height", lambda value: _is_texels(value, 2)),
    "columns": ("a whole number above 0", lambda value: _is_texels([value], 1)),
    "crop": (
        f"three numbers for each of {', '.join(CROP_TERMS)}",
        lambda value: (
            _is_table(value, CROP_TERMS, lambda v: is_numbers(v, 3)) and len(value) == len(CROP_TERMS)
        ),
    ),
    "origin": ("two whole numbers", lambda value: _is_texels(value, 2, least=0)),
    "region": ("four whole numbers", lambda value: _is_texels(value, 4, least=0) and all(value[2:])),
    "poses": ("three whole numbers", lambda value: _is_texels(value, 3)),
    "constants": (
        "four numbers for orm or emission",
        lambda value: _is_table(value, (ORM.name, EMISSION.name), lambda v: is_numbers(v, 4)),
    ),
    "translucency": ("three numbers", lambda value: is_numbers(value, 3)),
}


def read_packed(values: object) -> PackedLayout:
    if not isinstance(values, dict):
        raise UsageError(f"'packed' must be a JSON object, not {values!r}.")
    values = {name: with_whole_numbers(each) if name in _IN_TEXELS else each for name, each in values.items()}
    for name, value in values.items():
        if name not in _RULES:
            raise UsageError(f"'packed' has no key '{name}'. {nearest_hint(name, _RULES)}")
        if not _RULES[name][1](value):
            raise UsageError(f"'{name}' in 'packed' must be {_RULES[name][0]}, not {value!r}.")
    for name in _REQUIRED:
        if name not in values:
            raise UsageError(f"'{name}' is missing from 'packed'.")
    return PackedLayout(**values)


def require_agreement(packed: PackedLayout, maps: Mapping[str, str], cells: int) -> None:
    """Between the layout and the rest of its sidecar."""
    if not {ALBEDO.name, NORMAL.name} <= maps.keys() or ORM.name not in {*maps, *packed.constants}:
        raise UsageError("'maps' must have albedo and normal, and orm unless that is among the constants.")
    if unsized := maps.keys() - packed.sizes.keys():
        raise UsageError(f"'sizes' in 'packed' lacks {', '.join(sorted(unsized))}.")
    width, height = packed.sizes[ALBEDO.name]
    right, bottom = packed.window(min(packed.columns, cells) - 1)[1].stop, packed.window(cells - 1)[0].stop
    if right > width or bottom > height:
        raise UsageError(f"its {cells} frames do not fit into an albedo of {width} x {height}.")
    left, top, across, down = packed.region or (0, 0, width, height)
    if left + across > width or top + down > height:
        raise UsageError(f"its 'region' does not fit into an albedo of {width} x {height}.")
    if packed.origin[0] < left or packed.origin[1] < top or right > left + across or bottom > top + down:
        raise UsageError(f"its {cells} frames do not lie within its 'region'.")
