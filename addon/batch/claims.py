"""Name the assets of a batch, and hold each one's folder against the other machines of a farm."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from ..files.locks import try_lock
from ..files.names import safe_name
from ..files.staging import lock_path, recover, writing
from ..formats.impostor.folder_names import Folder, Made, Product, choose_folder, distinct_names, folded
from ..formats.impostor.sources import Asset, AssetKind


def file_assets(files: Sequence[Path], objects: Sequence[str] = ()) -> list[Asset]:
    """Each has the plainest name that no other of these files could have."""
    assets = [Asset(str(file), "") for file in files]
    if objects:
        assets = [replace(a, kind="objects", part=objects[0], objects=tuple(objects)) for a in assets]
    return [replace(asset, name=name) for asset, name in zip(assets, distinct_names(assets), strict=True)]


def part_asset(file: Asset, kind: AssetKind, part: str, *, only_file: bool) -> Asset:
    return Asset(file.file, safe_name(part if only_file else f"{file.name}_{part}"), kind, part)


def hold(directory: Path, name: str) -> AbstractContextManager[bool]:
    """Try to hold the folder of that name."""
    return try_lock(lock_path(directory, f"baking {folded(name)}"))


@contextmanager
def claim(product: Product[Made], directory: Path, asset: Asset) -> Iterator[Folder[Made] | None]:
    """Hold the asset's folder against other processes. None means that one is at work there: try later."""
    with ExitStack() as held:
        with writing(directory):
            recover(directory)
            chosen = choose_folder(product, directory, asset)
            is_free = held.enter_context(hold(directory, chosen.name))
            # Whoever had the lock may have finished just before we took it.
            is_ours = is_free and choose_folder(product, directory, asset) == chosen
        yield chosen if is_ours else None
