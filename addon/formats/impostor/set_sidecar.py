"""The sidecar of a set: impostors in one folder that share their maps. Each has its own beside it."""

from __future__ import annotations

from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

from ...atlas.maps import ALBEDO, NORMAL, SAMPLED_MAPS
from ...atlas.quality import Quality
from ...atlas.sheet import Sheet
from ...errors import OctaviewError, UsageError, nearest_hint
from ...files.json_file import encode_object
from ...files.names import SIDECAR_SUFFIX, safe_name
from ...settings.bake import Target
from .packed_key import SIZES_RULE, is_number, with_whole_numbers
from .sidecar import (
    PACKED_FORMAT,
    RULES,
    Index,
    Sidecar,
    checked_sidecar,
    checksum_of,
    read_checked,
    take_format,
)


@dataclass(frozen=True)
class SetSidecar(Index):
    assets: list[str]
    maps: dict[str, str]
    sizes: dict[str, list[int]]  # also of a map that there is room for, and that no asset needs
    mip_levels: int
    targets: dict[Target, list[str]] | None = None
    qualities: dict[Target, Quality] | None = None
    written: dict[str, str] | None = None
    checksum: str | None = None

    @property
    def sheet(self) -> Sheet:
        return Sheet(self.sizes, self.mip_levels)

    @property
    def mebibytes(self) -> float:
        return Sheet({name: self.sizes[name] for name in self.maps}, self.mip_levels).mebibytes

    def baked_files(self) -> list[str]:
        return [file for file in self.written or () if "/" not in file]

    def own_checksum(self) -> str:
        return checksum_of(asdict(self))

    def encode(self) -> bytes:
        values = {name: value for name, value in asdict(self).items() if value is not None}
        return encode_object({"format": PACKED_FORMAT, **values})


class Survey(NamedTuple):
    """What a quick look at an asset has found. Its sidecar keeps that in `source`."""

    need: float  # its region should be in proportion to this
    maps: list[str]  # those that vary over it, besides albedo and normal

    @classmethod
    def in_record(cls, source: dict[str, Any] | None) -> Survey | None:
        found = (source or {}).get("survey")
        need, maps = (found.get(key) if isinstance(found, dict) else None for key in cls._fields)
        is_sound = is_number(need) and isinstance(maps, list) and all(name in SAMPLED_MAPS for name in maps)
        return cls(need, maps) if is_sound and need > 0 else None  # type: ignore[arg-type, operator]


def member_path(set_path: Path, name: str) -> Path:
    return set_path.with_name(name + SIDECAR_SUFFIX)


def read_index(path: Path) -> Sidecar | SetSidecar:
    """Whichever it is."""
    return read_checked(path, lambda values: (_checked if "assets" in values else checked_sidecar)(values))


def read_set(path: Path) -> SetSidecar:
    found = read_index(path)
    if not isinstance(found, SetSidecar):
        raise OctaviewError(f"'{path}' is of one impostor, and not of a set.")
    return found


def _is_names(value: object) -> bool:
    names = value if isinstance(value, list) else []
    return bool(names) and all(
        isinstance(n, str) and n == safe_name(n) and names.count(n) == 1 for n in names
    )


_RULES = RULES | {
    "assets": ("a list of different names", _is_names),
    "sizes": SIZES_RULE,
    "mip_levels": ("a whole number from 1 to 12", lambda value: type(value) is int and 1 <= value <= 12),
}


def _checked(values: dict[str, Any]) -> SetSidecar:
    if take_format(values) != PACKED_FORMAT:
        raise UsageError(f"a set must be of format {PACKED_FORMAT}.")
    values = with_whole_numbers(values)
    keys = {key.name: key.default is None for key in fields(SetSidecar)}
    for name, value in values.items():
        if name not in keys:
            raise UsageError(f"a set has no key '{name}'. {nearest_hint(name, keys)}")
        if not _RULES[name][1](value):
            raise UsageError(f"'{name}' must be {_RULES[name][0]}, not {value!r}.")
    for name, is_optional in keys.items():
        if not is_optional and name not in values:
            raise UsageError(f"'{name}' is missing.")
    if not {ALBEDO.name, NORMAL.name} <= values["maps"].keys() <= values["sizes"].keys():
        raise UsageError("'maps' must have albedo and normal, and 'sizes' each of the maps.")
    return SetSidecar(**values)
