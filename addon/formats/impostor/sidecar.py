"""`<name>.octaview.json`: what a shader needs to know about the maps beside it."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from dataclasses import MISSING, asdict, dataclass, field, fields, replace
from pathlib import Path, PurePosixPath
from typing import Any

from ...atlas.card import CARD_CORNERS, SQUARE_CARD
from ...atlas.layout import AtlasLayout, Layout
from ...atlas.maps import EMISSION, REQUIRED_MAPS, Alpha
from ...atlas.quality import QUALITIES, Quality
from ...errors import OctaviewError, UsageError, nearest_hint
from ...files.json_file import encode_object, read_object
from ...files.ownership import fingerprint
from ...settings.bake import TARGETS, BakeSettings, RendererName, Target

FORMAT = 1
# The keys that say where an impostor came from and what we wrote, and not how it is drawn.
BOOKKEEPING = ("targets", "qualities", "trials", "source", "written", "checksum")
# What a sidecar that leaves them out is drawn with.
DEFAULT_CUTOFF = 0.5
DEFAULT_EMISSION_STRENGTH = 1.0


@dataclass(frozen=True)
class Sidecar:
    layout: Layout
    grid: int
    size: int
    pivot: list[float]
    center: list[float]
    radius: float
    maps: dict[str, str]
    views: int | None = None
    elevation: float | None = None
    alpha: Alpha = "coverage"
    alpha_cutoffs: list[float] = field(default_factory=lambda: [DEFAULT_CUTOFF])
    emission_strength: float | None = None
    unit_scale: float = 1.0  # metres in one unit
    occlusion: bool | None = None  # whether ORM holds the whole asset's
    card: list[list[float]] | None = None
    shell: list[list[float]] | None = None
    switch_distance: float | None = None
    screen_size: float | None = None
    targets: dict[Target, list[str]] | None = None
    qualities: dict[Target, Quality] | None = None
    trials: list[list[float]] | None = None  # of `auto`: grid, size and wrong pixels
    samples: int | None = None
    renderer: RendererName | None = None
    source: dict[str, Any] | None = None  # what it was baked from, and how
    written: dict[str, str] | None = None  # the fingerprint of each file, as we wrote it
    checksum: str | None = None  # and that of the sidecar's own values

    @property
    def atlas_layout(self) -> AtlasLayout:
        return AtlasLayout(self.layout, self.grid, self.size, self.views or 1, self.elevation or 0.0)

    def completed(self) -> Sidecar:
        """With the default of each optional key that drawing it needs."""
        from ...core.impostor.switching import switch_distance, switch_screen_size

        layout = self.atlas_layout
        defaults: dict[str, Any] = {
            "card": SQUARE_CARD,
            "elevation": None if layout.is_octahedral else layout.elevation,
            "emission_strength": DEFAULT_EMISSION_STRENGTH if EMISSION.name in self.maps else None,
            "switch_distance": float(f"{switch_distance(self.radius, layout.cell_texels):.4g}"),
            "screen_size": round(switch_screen_size(layout.cell_texels), 4),
        }
        return replace(self, **{key: value for key, value in defaults.items() if getattr(self, key) is None})

    def shipped(self) -> Sidecar:
        """What goes into a game. It names no path of the machine that baked it."""
        left_out: dict[str, Any] = dict.fromkeys(BOOKKEEPING)
        return replace(self.completed(), **left_out)

    def own_checksum(self) -> str:
        """White space, the order of keys and the spelling of numbers do not count."""
        values = {
            key.name: getattr(self, key.name)
            for key in fields(self)
            if getattr(self, key.name) != key.default
        }
        plain = json.loads(
            json.dumps({k: v for k, v in values.items() if k not in BOOKKEEPING}), parse_int=float
        )
        return fingerprint(json.dumps(plain, sort_keys=True).encode())

    def files(self) -> list[str]:
        """What we wrote beside the sidecar."""
        return [*self.maps.values(), *(file for files in (self.targets or {}).values() for file in files)]

    def present_targets(self, folder: Path) -> list[Target]:
        """Those that the impostor in that folder still has. Deleting a target's folder drops it."""
        listed = {target: (self.targets or {}).get(target, ()) for target in TARGETS}
        return [target for target, files in listed.items() if any((folder / file).exists() for file in files)]

    @property
    def emission_factor(self) -> float:
        """What the emission map is multiplied by."""
        return self.emission_strength or DEFAULT_EMISSION_STRENGTH

    @property
    def texel(self) -> float:
        """Its width, in bake space."""
        return self.atlas_layout.texel_width(self.radius)

    def encode(self) -> bytes:
        return encode_object({"format": FORMAT, **{k: v for k, v in asdict(self).items() if v is not None}})


def read_sidecar(path: Path) -> Sidecar:
    try:
        values = read_object(path)
    except UsageError as error:
        raise OctaviewError(str(error)) from None
    try:
        return _checked(values)
    except UsageError as error:
        raise OctaviewError(f"In the sidecar '{path}': {error}") from None


def _is_number(value: object) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool) and math.isfinite(value)


def _is_numbers(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(map(_is_number, value))


def _is_rows(value: object, width: int) -> bool:
    rows = value if isinstance(value, list) else []
    return 3 <= len(rows) <= 64 and all(_is_numbers(row) and len(row) == width for row in rows)


def _is_inside_folder(name: object) -> bool:
    if not isinstance(name, str) or not name or "\\" in name or ":" in name:
        return False
    return not PurePosixPath(name).is_absolute() and ".." not in PurePosixPath(name).parts


_POINT = ("three numbers", lambda value: _is_numbers(value) and len(value) == 3)
_POSITIVE = ("a number above 0", lambda value: _is_number(value) and value > 0)
# A ring of one view has a grid of 1.
_SETTINGS = {**BakeSettings.declared(), "grid": replace(BakeSettings.declared()["grid"], limits=(1, 64))}
# What each key must be, for those that are not bake settings.
_RULES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "pivot": _POINT,
    "center": _POINT,
    "radius": _POSITIVE,
    "emission_strength": _POSITIVE,
    "switch_distance": _POSITIVE,
    "screen_size": _POSITIVE,
    "unit_scale": _POSITIVE,
    "occlusion": ("true or false", lambda value: isinstance(value, bool)),
    "card": (
        f"{CARD_CORNERS} pairs of numbers",
        lambda value: _is_rows(value, 2) and len(value) == CARD_CORNERS,
    ),
    "shell": ("3 to 64 planes of four numbers", lambda value: _is_rows(value, 4)),
    "targets": (
        "lists of files in its folder, by target",
        lambda value: (
            isinstance(value, dict)
            and all(
                isinstance(files, list) and all(map(_is_inside_folder, files)) for files in value.values()
            )
        ),
    ),
    "qualities": (
        f"one of {', '.join(QUALITIES)}, by target",
        lambda value: isinstance(value, dict) and all(each in list(QUALITIES) for each in value.values()),
    ),
    "written": (
        "a fingerprint for each file",
        lambda value: isinstance(value, dict) and all(isinstance(each, str) for each in value.values()),
    ),
    "checksum": ("text", lambda value: isinstance(value, str)),
    "trials": ("a list", lambda value: isinstance(value, list)),
    "source": ("a JSON object", lambda value: isinstance(value, dict)),
    "alpha_cutoffs": ("a list of numbers", _is_numbers),
    "maps": (
        "the names of files in its folder, by map, with albedo, normal and orm among them",
        lambda value: (
            isinstance(value, dict)
            and set(REQUIRED_MAPS) <= set(value)
            and all(map(_is_inside_folder, value.values()))
        ),
    ),
}


def _checked(values: dict[str, Any]) -> Sidecar:
    version = values.pop("format", None)
    if type(version) is int and version > FORMAT:
        raise UsageError(f"it is of format {version}, from a later Octaview. Update this one.")
    if version != FORMAT:
        raise UsageError(f"'format' must be {FORMAT}, not {version!r}.")
    keys = [key.name for key in fields(Sidecar)]
    for name, value in values.items():
        if name not in keys:
            raise UsageError(f"there is no key '{name}'. {nearest_hint(name, keys)}")
        if name not in _RULES:
            values[name] = _SETTINGS[name].checked(name, value)
        elif not _RULES[name][1](value):
            raise UsageError(f"'{name}' must be {_RULES[name][0]}, not {value!r}.")
    for key in fields(Sidecar):
        if key.default is MISSING and key.default_factory is MISSING and key.name not in values:
            raise UsageError(f"'{key.name}' is missing.")
    sidecar = Sidecar(**values)
    layout = sidecar.atlas_layout
    if not layout.is_octahedral and (sidecar.views is None or sidecar.views > layout.capacity):
        raise UsageError("a ring needs 'views', at most the square of 'grid'.")
    if layout.is_octahedral and layout.grid < 2:
        raise UsageError("'grid' must be 2 or more.")
    return sidecar


def is_untouched_sidecar(sidecar: Sidecar) -> bool:
    """Whether it has every key that a bake writes, and its switch distance and screen size are unedited."""
    derived = replace(sidecar, switch_distance=None, screen_size=None).completed()
    return bool(sidecar.source and sidecar.shell) and derived == sidecar
