"""Which folder an impostor gets, from a batch and from the open file alike.

A source keeps the folder that it first got. A new source takes the plainest of its names that no other
impostor has. Names that differ only in case are one.

Where the plainest name is taken, a batch adds the file's place, on which all machines of a farm agree. The
open file, which may have no place yet, adds its own name and then a number. Each finds the other's folders.
"""

from __future__ import annotations

import hashlib
import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from ...errors import OctaviewError
from ...files.names import safe_name
from ...files.places import names_file, source_file
from .set_sidecar import SetSidecar, read_index
from .sidecar import Sidecar, read_sidecar
from .sources import Asset, has_content, is_current, sidecar_path

_UNSAVED = "unsaved"


class Sourced(Protocol):
    @property
    def source(self) -> dict[str, Any] | None: ...


Made = TypeVar("Made", bound=Sourced)


class Product(NamedTuple, Generic[Made]):
    """What such folders hold: impostors, or sprite sheets."""

    name: str
    path: Callable[[Path, str], Path]  # of the file that records the source of the one with that name
    main_path: Callable[[Path, str], Path]  # of the file that a user is given
    read: Callable[[Path], Made]
    require_readable: Callable[[Path], object]
    is_current: Callable[[Made, Path, Asset, Any], bool]  # in that folder, with those settings


class Folder(NamedTuple, Generic[Made]):
    name: str
    earlier: Made | None  # the source's own, if it has one


class OpenFile(NamedTuple):
    """What else is known of a source that is open in Blender. Its `Asset.file` is empty until it is saved."""

    scene: str
    made_unsaved: Callable[[dict[str, Any]], bool]  # whether it wrote this `source` record while unsaved


def choose_folder(
    product: Product[Made], directory: Path, asset: Asset, open_file: OpenFile | None = None
) -> Folder[Made]:
    """`asset.name` is the name to try first. It comes from `plainest_name` or `distinct_names`."""
    spellings = defaultdict(list)
    for name in sorted(os.listdir(directory)) if directory.is_dir() else ():  # noqa: PTH208
        spellings[folded(name)].append(name)

    def called(name: str) -> list[Path]:
        paths = (product.path(directory, spelling) for spelling in spellings.get(folded(name), ()))
        return [path for path in paths if os.path.lexists(path)]

    names = _names_by_place(asset)
    for name in dict.fromkeys([asset.name, *names, *_names_when_open(asset, spellings)]):
        for path in called(name):
            if made := made_from(product, path, asset, open_file):
                return Folder(path.parent.name, made)
    fallbacks: Iterable[str]
    if open_file:
        fallbacks = (_prefixed(prefix, asset) for prefix in chain([_stem(asset)], map(str, count(2))))
    else:  # plainer names than its own are left to the other files of its batch
        fallbacks = names[names.index(asset.name) + 1 :] if asset.name in names else names[-1:]
    for name in chain([asset.name], fallbacks):
        taken = called(name)
        if not taken:
            return Folder(spellings.get(folded(name), [name])[0], None)
        for path in taken:
            # A damaged one may well be this source's, which a second would hide.
            product.require_readable(path)
    raise OctaviewError(f"Other sources have every name for it in '{directory}'. Choose another folder.")


def require_own_spelling(directory: Path, name: str) -> None:
    """On Windows and macOS, a name that the user gives may lead into a folder that is spelt otherwise."""
    alike = (directory / name).exists() and [
        each for each in directory.iterdir() if each.name.casefold() == name.casefold()
    ]
    if alike and all(each.name != name for each in alike):
        raise OctaviewError(
            f"This disk takes '{name}' for '{alike[0]}'. Give that name to replace it, or another."
        )


def made_from(
    product: Product[Made], path: Path, asset: Asset, open_file: OpenFile | None = None
) -> Made | None:
    """What is at that `product.path`, if it is the asset's."""
    try:
        made = product.read(path)
    except OctaviewError:
        return None
    return made if is_baked_from(made.source or {}, asset, path.parents[1], open_file) else None


def earlier_sidecar(path: Path) -> Sidecar | None:
    found = earlier_index(path)
    if isinstance(found, SetSidecar):
        raise OctaviewError(f"'{path}' is of a set, and not of one impostor. Choose another name or folder.")
    return found


def earlier_set(path: Path) -> SetSidecar | None:
    found = earlier_index(path)
    if isinstance(found, Sidecar):
        raise OctaviewError(f"'{path}' is of one impostor, and not of a set. Choose another name or folder.")
    return found


def earlier_index(path: Path) -> Sidecar | SetSidecar | None:
    """The sidecar that a bake would replace. One that cannot be read is refused."""
    try:
        return read_index(path) if os.path.lexists(path) else None
    except OctaviewError as error:
        raise OctaviewError(
            f"{error} It will not be replaced: move its folder away, or choose another."
        ) from None


IMPOSTORS = Product("impostor", sidecar_path, sidecar_path, read_sidecar, earlier_index, is_current)


def plainest_name(asset: Asset) -> str:
    return safe_name(_plainest(asset))


def distinct_names(assets: Sequence[Asset]) -> list[str]:
    """For each, the plainest name that no other of them could have, whatever their order."""
    names = [_names_by_place(asset) for asset in assets]
    wanted = Counter(key for own in names for key in set(map(folded, own)))
    plain = Counter(folded(own[0]) for own in names)
    # A file's own name is its by right, though it is what another would fall back on.
    return [
        own[0] if plain[folded(own[0])] == 1 else next(name for name in own if wanted[folded(name)] == 1)
        for own in names
    ]


def folded(name: str) -> str:
    """Names that Windows or macOS would take for one are one."""
    return unicodedata.normalize("NFC", name).casefold()


def _names_by_place(asset: Asset) -> list[str]:
    """From the plainest name to one that is the asset's alone. Every machine of a farm arrives at these."""
    if not asset.file:
        return []
    file = Path(asset.file)
    names = [file.stem, f"{file.parent.name}_{file.stem}"]
    names += [f"{name}_{file.suffix[1:].lower()}" for name in names]
    if asset.part:
        names = [asset.part, *(f"{name}_{asset.part}" for name in names)]
    identity = hashlib.sha256(ascii((asset.file, asset.kind, asset.part)).encode()).hexdigest()[:8]
    return [*map(safe_name, names), safe_name(f"{names[0][:24]}_{identity}")]


def _plainest(asset: Asset) -> str:
    return asset.part or Path(asset.file).stem or "impostor"


def _prefixed(prefix: str, asset: Asset) -> str:
    return safe_name(f"{prefix}_{_plainest(asset)}")


def _stem(asset: Asset) -> str:
    return Path(asset.file).stem or _UNSAVED


def _names_when_open(asset: Asset, existing: Collection[str]) -> Iterable[str]:
    """What it may have got as the open file, also before that was saved."""
    numbers = sorted({prefix for name in existing if (prefix := name.partition("_")[0]).isdecimal()}, key=int)
    return (_prefixed(prefix, asset) for prefix in (_stem(asset), _UNSAVED, *numbers))


def is_baked_from(
    record: dict[str, Any], asset: Asset, directory: Path, open_file: OpenFile | None = None
) -> bool:
    """Whether a sidecar's `source` is this asset. It stays so when the file moves, with it or without."""
    # A bake of the selection records its objects alone.
    parts = [record["part"]] if "part" in record else record.get("objects") or [""]
    if not (isinstance(parts, list) and asset.part in parts):
        return False
    if (record.get("kind") == "collection") != (asset.kind == "collection"):
        return False
    if open_file and not asset.part and record.get("scene", open_file.scene) != open_file.scene:
        return False
    recorded = source_file(record, directory)
    if not (recorded and asset.file):
        return open_file is not None and open_file.made_unsaved(record)
    if names_file(record, asset.file, directory):
        return True
    if open_file:  # its content is not that of any file, so a moved one is known by its name
        return not recorded.exists() and recorded.name == Path(asset.file).name
    return not os.path.lexists(record["file"]) and has_content(record, asset)
