"""Give each asset a folder of its own, the same in every run and on every machine of a farm."""

from __future__ import annotations

import hashlib
import os
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..errors import OctaviewError
from ..files.locks import try_lock
from ..files.names import safe_name
from ..files.staging import lock_path, recover, writing
from ..formats.impostor.sidecar import Sidecar, read_sidecar
from ..formats.impostor.sources import Asset, is_baked_from, sidecar_path


class Claim(NamedTuple):
    name: str
    earlier: Sidecar | None  # the asset's own impostor


def file_assets(files: Sequence[Path], objects: Sequence[str] = ()) -> list[Asset]:
    """Each has the plainest name that no other of these files could have."""
    assets = [Asset(str(file), "") for file in files]
    if objects:
        assets = [replace(a, kind="objects", part=objects[0], objects=tuple(objects)) for a in assets]
    names = [_candidates(asset) for asset in assets]
    if len(assets) == 1:
        return [replace(assets[0], name=names[0][0])]
    wanted = Counter(key for own in names for key in set(map(_folded, own)))
    plain = Counter(_folded(own[0]) for own in names)
    # A file's own name is its by right, though it is what another would fall back on.
    unique = (
        own[0] if plain[_folded(own[0])] == 1 else next(n for n in own if wanted[_folded(n)] == 1)
        for own in names
    )
    return [replace(asset, name=name) for asset, name in zip(assets, unique, strict=True)]


def part_asset(file: Asset, kind: str, part: str, *, only_file: bool) -> Asset:
    return Asset(file.file, safe_name(part if only_file else f"{file.name}_{part}"), kind, part)


@contextmanager
def claim(directory: Path, asset: Asset) -> Iterator[Claim | None]:
    """Hold the asset's folder against other processes. None means that one is at work there: try later."""
    with ExitStack() as held:
        with writing(directory):
            recover(directory)
            chosen = _choose(directory, asset)
            is_free = held.enter_context(try_lock(lock_path(directory, f"baking {_folded(chosen.name)}")))
            # Whoever had the lock may have finished just before we took it.
            is_ours = is_free and _choose(directory, asset) == chosen
        yield chosen if is_ours else None


def _choose(directory: Path, asset: Asset) -> Claim:
    folders = {_folded(name): name for name in os.listdir(directory)}  # noqa: PTH208
    candidates = _candidates(asset)
    # Plainer names than its own are for finding its impostor from a run with fewer files.
    plainer = candidates[: candidates.index(asset.name)] if asset.name in candidates else candidates[:-1]
    free, damage = [], None
    for name in dict.fromkeys([asset.name, *candidates]):
        existing = folders.get(_folded(name), name)
        path = sidecar_path(directory, existing)
        if os.path.lexists(path):
            try:
                sidecar = read_sidecar(path)
            except OctaviewError as error:
                damage = damage or (error if name == asset.name else None)
                continue
            if is_baked_from(sidecar, asset, directory):
                return Claim(existing, sidecar)
        elif name == asset.name or name not in plainer:
            free.append(existing)
    if damage:  # it may well be this asset's, which a second impostor would hide
        raise OctaviewError(f"{damage} It will not be replaced: move its folder away, or choose another.")
    if not free:
        raise OctaviewError(f"Other sources have every name for it in '{directory}'. Choose another folder.")
    return Claim(free[0], None)


def _candidates(asset: Asset) -> list[str]:
    """From the plainest name to one that is the asset's alone."""
    file = Path(asset.file)
    names = [file.stem, f"{file.parent.name}_{file.stem}"]
    names += [f"{name}_{file.suffix[1:].lower()}" for name in names]
    if asset.part:
        names = [asset.part, *(f"{name}_{asset.part}" for name in names)]
    identity = hashlib.sha256(ascii((asset.file, asset.kind, asset.part)).encode()).hexdigest()[:8]
    return [*map(safe_name, names), safe_name(f"{names[0][:24]}_{identity}")]


def _folded(name: str) -> str:
    """Names that Windows or macOS would take for one are one."""
    return unicodedata.normalize("NFC", name).casefold()
