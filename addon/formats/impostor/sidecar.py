"""`<name>.octaview.json`: what a shader needs to know about the maps beside it."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import MISSING, asdict, dataclass, field, fields, replace
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from ...atlas.card import CARD_CORNERS, SQUARE_CARD
from ...atlas.clips import Clip, pose_count
from ...atlas.layout import SMALLEST_CELL, AtlasLayout, Layout, Window
from ...atlas.maps import (
    ALBEDO,
    EMISSION,
    MAPS,
    PREVIEW,
    REQUIRED_MAPS,
    SAMPLED_MAPS,
    TRANSLUCENCY,
    Alpha,
    plain_mebibytes,
)
from ...atlas.packed import PackedLayout
from ...atlas.quality import DEFAULT_QUALITY, QUALITIES, Quality
from ...atlas.sheet import Region
from ...errors import OctaviewError, UsageError, nearest_hint
from ...files.json_file import encode_object, read_object
from ...files.names import safe_name
from ...files.ownership import Standing, fingerprint, refusal
from ...settings.bake import LARGEST_SIZE, TARGETS, BakeSettings, RendererName, Target
from .clips_key import read_clips
from .packed_key import is_number, is_numbers, read_packed, require_agreement

T = TypeVar("T")

PLAIN_FORMAT, PACKED_FORMAT = 1, 2
# The keys that say where an impostor came from and what we wrote, and not how it is drawn.
BOOKKEEPING = (
    "preview",
    "mesh",
    "shared",
    "targets",
    "qualities",
    "trials",
    "fit",
    "source",
    "written",
    "checksum",
)
# What a sidecar that leaves them out is drawn with.
DEFAULT_CUTOFF = 0.5
DEFAULT_EMISSION_STRENGTH = 1.0


class Index(ABC):
    """The sidecar that has its folder's name, and records what we wrote there."""

    maps: dict[str, str]
    targets: dict[Target, list[str]] | None
    qualities: dict[Target, Quality] | None
    written: dict[str, str] | None
    checksum: str | None

    @abstractmethod
    def baked_files(self) -> list[str]:
        """Those that the targets are made from."""

    @abstractmethod
    def own_checksum(self) -> str: ...

    @property
    def is_edited(self) -> bool:
        return bool(self.checksum) and self.checksum != self.own_checksum()

    def files(self) -> list[str]:
        """What we wrote beside the sidecar."""
        return [*self.baked_files(), *(file for files in (self.targets or {}).values() for file in files)]

    def present_targets(self, folder: Path) -> list[Target]:
        """Those that the impostor in that folder still has. Deleting a target's folder drops it."""
        listed = {target: (self.targets or {}).get(target, ()) for target in TARGETS}
        return [target for target, files in listed.items() if any((folder / file).exists() for file in files)]


@dataclass(frozen=True)
class Sidecar(Index):
    layout: Layout
    grid: int
    size: int  # `grid` times the pixels across a cell at the switch. A plain atlas is that large.
    pivot: list[float]
    center: list[float]
    radius: float
    maps: dict[str, str]
    packed: PackedLayout | None = None
    clips: list[Clip] | None = None  # of an animated one
    views: int | None = None
    elevation: float | None = None
    alpha: Alpha = "coverage"
    alpha_cutoffs: list[float] = field(default_factory=lambda: [DEFAULT_CUTOFF])
    emission_strength: float | None = None
    unit_scale: float = 1.0  # metres in one unit
    occlusion: bool | None = None  # whether ORM holds the whole asset's
    flatness: float | None = None  # the mean length that the normals had before they were made unit
    card: list[list[float]] | None = None
    shell: list[list[float]] | None = None
    switch_distance: float | None = None
    screen_size: float | None = None
    preview: str | None = None  # its file. A packed atlas has it among its maps.
    mesh: str | None = None  # the file of the near mesh
    shared: str | None = None  # the name of the set whose maps it shares
    targets: dict[Target, list[str]] | None = None
    qualities: dict[Target, Quality] | None = None
    trials: list[list[float]] | None = None  # of `auto`: grid, size and wrong pixels
    fit: dict[str, Any] | None = None  # the quality level that it was fitted to, and with what result
    samples: int | None = None
    renderer: RendererName | None = None
    source: dict[str, Any] | None = None  # what it was baked from, and how
    written: dict[str, str] | None = None  # the fingerprint of each file, as we wrote it
    checksum: str | None = None  # and that of the sidecar's own values

    @property
    def atlas_layout(self) -> AtlasLayout:
        return AtlasLayout(self.layout, self.grid, self.size, self.views or 1, self.elevation or 0.0)

    def map_size(self, name: str) -> tuple[int, int]:
        """Its width and height."""
        width, height = self.packed.sizes[name] if self.packed else (self.size, self.size)
        return width, height

    @property
    def region(self) -> Region | None:
        """Its own part of shared maps."""
        return Region(*self.packed.region) if self.packed and self.packed.region else None

    def own_window(self, name: str) -> Window:
        """Its own part of a map that the shader reads."""
        if self.packed and self.region:
            return self.region.window(self.packed.scale(name))
        return slice(None), slice(None)

    def at_pose(self, pose: int) -> Sidecar:
        """A still impostor of one pose of an animated one, in the same maps."""
        return (
            replace(self, packed=self.packed.at_pose(pose), clips=None)
            if self.packed and self.clips
            else self
        )

    def alone(self) -> Sidecar:
        """For maps that are cut to `own_window`. They draw the same picture."""
        packed, region = self.packed, self.region
        if not (packed and region):
            return self
        windows = {kind: self.own_window(kind) for kind in self.maps if kind in SAMPLED_MAPS}
        sizes = {kind: [span.stop - span.start for span in each[::-1]] for kind, each in windows.items()}
        origin = [packed.origin[0] - region.left, packed.origin[1] - region.top]
        return replace(self, packed=replace(packed, sizes=packed.sizes | sizes, origin=origin, region=None))

    @property
    def fitted_to(self) -> Quality | None:
        named = (self.fit or {}).get("quality")
        return next((quality for quality in QUALITIES if quality == named), None)

    @property
    def shipped_quality(self) -> Quality:
        """Its first target's level, or else the one that it was made for."""
        asked = next((each for each in QUALITIES if each == (self.source or {}).get("quality")), None)
        return next(iter((self.qualities or {}).values()), self.fitted_to or asked or DEFAULT_QUALITY)

    @property
    def picture(self) -> str:
        """The file that shows a person what the impostor is of."""
        return self.preview or self.maps.get(PREVIEW.name) or self.maps[ALBEDO.name]

    def with_files(self, files: dict[str, str]) -> Sidecar:
        """From a bake's files by kind. A plain atlas's maps are all of one size, so its preview is apart."""
        maps = dict(files)
        preview = None if self.packed else maps.pop(PREVIEW.name)
        return replace(self, maps=maps, preview=preview)

    @property
    def emits(self) -> bool:
        return EMISSION.name in self.maps or bool(self.packed and EMISSION.name in self.packed.constants)

    @property
    def passes_light(self) -> bool:
        return TRANSLUCENCY.name in self.maps or bool(self.packed and self.packed.translucency)

    @property
    def mebibytes(self) -> float:
        """What an engine holds of it, with mip levels. Only a packed atlas is compressed."""
        if self.packed:
            return self.packed.mebibytes
        return plain_mebibytes(self.size, [MAPS[name] for name in self.maps if name in SAMPLED_MAPS])

    def reads(self, quality: Quality) -> int:
        """How many texture reads a pixel takes at that level."""
        maps = sum(name in SAMPLED_MAPS for name in self.maps)
        return QUALITIES[quality].reads(maps, is_fitted=self.packed is not None)

    def completed(self) -> Sidecar:
        """With the default of each optional key that drawing it needs."""
        from ...core.impostor.switching import switch_distance, switch_screen_size

        layout = self.atlas_layout
        defaults: dict[str, Any] = {
            "card": SQUARE_CARD,
            "elevation": None if layout.is_octahedral else layout.elevation,
            "emission_strength": DEFAULT_EMISSION_STRENGTH if self.emits else None,
            "switch_distance": float(f"{switch_distance(self.radius, layout.cell_texels):.4g}"),
            "screen_size": round(switch_screen_size(layout.cell_texels), 4),
        }
        return replace(self, **{key: value for key, value in defaults.items() if getattr(self, key) is None})

    def shipped(self) -> Sidecar:
        """What goes into a game. It names no path of the machine that baked it."""
        left_out: dict[str, Any] = dict.fromkeys(BOOKKEEPING)
        return replace(self.completed(), **left_out)

    def own_checksum(self) -> str:
        defaults = {key.name: key.default for key in fields(self)}
        return checksum_of({name: value for name, value in asdict(self).items() if value != defaults[name]})

    def baked_files(self) -> list[str]:
        return [*self.maps.values(), *filter(None, [self.preview, self.mesh])]

    @property
    def emission_factor(self) -> float:
        """What the emission map is multiplied by."""
        return self.emission_strength or DEFAULT_EMISSION_STRENGTH

    @property
    def texel(self) -> float:
        """Its width, in bake space."""
        return self.atlas_layout.texel_width(self.radius)

    def encode(self) -> bytes:
        values = {name: value for name, value in asdict(self).items() if value is not None}
        if not self.packed:
            return encode_object({"format": PLAIN_FORMAT, **values})
        pixels = values.pop("size") // self.grid
        values["packed"] = {name: value for name, value in values["packed"].items() if value}
        return encode_object({"format": PACKED_FORMAT, "frame_pixels": pixels, **values})


def require_unedited(index: Index, path: Path) -> None:
    if index.is_edited:
        remedy = 'Undo the change, delete its line "checksum" to give it up, or choose another folder.'
        raise refusal(path, Standing.CHANGED, remedy)


def checksum_of(values: dict[str, Any]) -> str:
    """White space, the order of keys and the spelling of numbers do not count."""
    plain = json.loads(json.dumps({k: v for k, v in values.items() if k not in BOOKKEEPING}), parse_int=float)
    return fingerprint(json.dumps(plain, sort_keys=True).encode())


def read_sidecar(path: Path) -> Sidecar:
    return read_checked(path, checked_sidecar)


def read_checked(path: Path, check: Callable[[dict[str, Any]], T]) -> T:
    try:
        values = read_object(path)
    except UsageError as error:
        raise OctaviewError(str(error)) from None
    try:
        return check(values)
    except UsageError as error:
        raise OctaviewError(f"In the sidecar '{path}': {error}") from None


def _is_rows(value: object, width: int) -> bool:
    rows = value if isinstance(value, list) else []
    return 3 <= len(rows) <= 64 and all(is_numbers(row) and len(row) == width for row in rows)


def _is_inside_folder(name: object) -> bool:
    if not isinstance(name, str) or not name or "\\" in name or ":" in name:
        return False
    return not PurePosixPath(name).is_absolute() and ".." not in PurePosixPath(name).parts


_POINT = ("three numbers", lambda value: is_numbers(value) and len(value) == 3)
_POSITIVE = ("a number above 0", lambda value: is_number(value) and value > 0)
# A ring of one view has a grid of 1.
_SETTINGS = BakeSettings.declared() | {
    "grid": replace(BakeSettings.declared()["grid"], limits=(1, 64)),
    "frame_pixels": replace(BakeSettings.declared()["size"], limits=(SMALLEST_CELL, LARGEST_SIZE)),
}
# What each key must be, for those that are not bake settings.
RULES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "pivot": _POINT,
    "center": _POINT,
    "radius": _POSITIVE,
    "emission_strength": _POSITIVE,
    "switch_distance": _POSITIVE,
    "screen_size": _POSITIVE,
    "unit_scale": _POSITIVE,
    "flatness": ("a number above 0, and at most 1", lambda value: is_number(value) and 0 < value <= 1),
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
        "a fingerprint for each file in its folder",
        lambda value: (
            isinstance(value, dict)
            and all(_is_inside_folder(file) and isinstance(each, str) for file, each in value.items())
        ),
    ),
    "preview": ("the name of a file in its folder", _is_inside_folder),
    "mesh": ("the name of a file in its folder", _is_inside_folder),
    "shared": ("the name of a set", lambda value: isinstance(value, str) and value == safe_name(value)),
    "checksum": ("text", lambda value: isinstance(value, str)),
    "trials": ("a list", lambda value: isinstance(value, list)),
    "fit": ("a JSON object", lambda value: isinstance(value, dict)),
    "source": ("a JSON object", lambda value: isinstance(value, dict)),
    "alpha_cutoffs": ("a list of numbers", is_numbers),
    "maps": (
        "the names of files in its folder, by map",
        lambda value: isinstance(value, dict) and all(map(_is_inside_folder, value.values())),
    ),
}


def _take_packed(values: dict[str, Any]) -> PackedLayout:
    """Take the keys of format 2 out, and put `size` in their place."""
    for name in ("grid", "frame_pixels", "packed"):
        if values.get(name) is None:
            raise UsageError(f"'{name}' is missing.")
    if "size" in values:
        raise UsageError("format 2 has no key 'size'. The sizes of its maps are in 'packed'.")
    pixels = _SETTINGS["frame_pixels"].checked("frame_pixels", values.pop("frame_pixels"))
    values["size"] = pixels * _SETTINGS["grid"].checked("grid", values["grid"])
    return read_packed(values.pop("packed"))


def take_format(values: dict[str, Any]) -> int:
    version = values.pop("format", None)
    if type(version) is int and version > PACKED_FORMAT:
        raise UsageError(f"it is of format {version}, from a later Octaview. Update this one.")
    if version not in (PLAIN_FORMAT, PACKED_FORMAT):
        raise UsageError(f"'format' must be {PLAIN_FORMAT} or {PACKED_FORMAT}, not {version!r}.")
    return version


def checked_sidecar(values: dict[str, Any]) -> Sidecar:
    if "assets" in values:
        raise UsageError("it is of a set. Name the sidecar of one of its assets, which lies beside it.")
    packed = _take_packed(values) if take_format(values) == PACKED_FORMAT else None
    clips = read_clips(values.pop("clips")) if "clips" in values else None
    if bool(clips) != bool(packed and packed.poses):
        raise UsageError("'clips' and the 'poses' of 'packed' go together, and one of them is missing.")
    keys = [key.name for key in fields(Sidecar) if key.name != "packed"]
    for name, value in values.items():
        if name not in keys:
            raise UsageError(f"there is no key '{name}'. {nearest_hint(name, keys)}")
        if value is None and name in _SETTINGS:
            raise UsageError(f"'{name}' must have a value.")
        if name not in RULES:
            values[name] = _SETTINGS[name].checked(name, value)
        elif not RULES[name][1](value):
            raise UsageError(f"'{name}' must be {RULES[name][0]}, not {value!r}.")
    for key in fields(Sidecar):
        if key.default is MISSING and key.default_factory is MISSING and key.name not in values:
            raise UsageError(f"'{key.name}' is missing.")
    sidecar = Sidecar(**values, packed=packed, clips=clips)
    layout = sidecar.atlas_layout
    if packed:
        require_agreement(packed, sidecar.maps, layout.cell_count)
        if clips and packed.poses:  # the last pose, and the last of the first row
            for pose in (pose_count(clips), min(pose_count(clips), packed.poses[0])):
                require_agreement(packed.at_pose(pose - 1), sidecar.maps, layout.cell_count)
    elif not set(REQUIRED_MAPS) <= set(sidecar.maps):
        raise UsageError(f"'maps' must have albedo, normal and orm among them, not {sidecar.maps!r}.")
    if not layout.is_octahedral and (sidecar.views is None or sidecar.views > layout.capacity):
        raise UsageError("a ring needs 'views', at most the square of 'grid'.")
    if layout.is_octahedral and layout.grid < 2:
        raise UsageError("'grid' must be 2 or more.")
    return sidecar


def is_untouched_sidecar(sidecar: Sidecar) -> bool:
    """Whether it has every key that a bake writes, and its switch distance and screen size are unedited."""
    derived = replace(sidecar, switch_distance=None, screen_size=None).completed()
    return bool(sidecar.source and sidecar.shell) and derived == sidecar
