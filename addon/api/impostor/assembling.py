"""Put a set together from the regions that it has, and from pieces: impostors fitted into a room."""

import shutil
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from ...atlas.maps import ALBEDO, NORMAL, SAMPLED_MAPS, map_file
from ...atlas.sheet import Region, Sheet
from ...blender.typed import present
from ...formats.impostor.set_sidecar import SetSidecar, member_path
from ...formats.impostor.sidecar import Sidecar
from ...formats.impostor.sources import sidecar_path
from ...steps import Progress, Steps
from .baking import write_map
from .handle import Impostor
from .set_folder import SetFolder


def assemble(
    folder: SetFolder, staging: Path, sheet: Sheet, pieces: Path, placed: Mapping[str, Region]
) -> Steps[None]:
    """`placed` has the region of each piece. The other assets keep theirs."""
    origins: dict[str, Impostor] = {}
    assets: dict[str, Sidecar] = {}
    for name in folder.assets:
        yield Progress("Assembling", len(assets), len(folder.assets))
        path, new_path = member_path(folder.path, name), member_path(staging / folder.path.name, name)
        if name in placed:
            origins[name] = Impostor.open(sidecar_path(pieces, name))
            assets[name] = _in_set(origins[name].sidecar, folder.name, sheet, placed[name])
            new_path.write_bytes(assets[name].encode())
        else:
            assets[name] = present(folder.earlier(name))
            origins[name] = Impostor(path, assets[name])
            shutil.copyfile(path, new_path)
        shared = {file for kind, file in assets[name].maps.items() if kind in SAMPLED_MAPS}
        for file in set(assets[name].baked_files()) - shared:
            if (source := origins[name].path.parent / file).is_file():
                shutil.copyfile(source, staging / file)
    kinds = [kind for kind in SAMPLED_MAPS if any(kind in each.maps for each in assets.values())]
    maps = {kind: map_file(folder.name, kind) for kind in kinds}
    for done, (kind, file) in enumerate(maps.items()):
        progress = Progress("Writing", done, len(maps))
        image = np.zeros((*sheet.sizes[kind][::-1], 4), np.uint8)
        image[..., 3] = 255 * (kind != ALBEDO.name)
        for _ in _paste(image, kind, assets, origins):
            yield progress
        has_alpha = kind in (ALBEDO.name, NORMAL.name) or image[..., 3].min() < 255
        yield from write_map(staging / file, image if has_alpha else image[..., :3], progress)
    yield from folder.write_targets(
        staging, SetSidecar(list(assets), maps, sheet.sizes, sheet.mip_levels), assets
    )


def _in_set(piece: Sidecar, name: str, sheet: Sheet, region: Region) -> Sidecar:
    packed, shared = present(piece.packed), [kind for kind in piece.maps if kind in SAMPLED_MAPS]
    sidecar = replace(
        piece,
        maps=piece.maps | {kind: map_file(name, kind) for kind in shared},
        packed=replace(
            packed,
            sizes=packed.sizes | {kind: sheet.sizes[kind] for kind in shared},
            origin=[packed.origin[0] + region.left, packed.origin[1] + region.top],
            region=list(region),
        ),
        alpha_cutoffs=piece.alpha_cutoffs[: sheet.mip_levels],
        shared=name,
        source={key: value for key, value in present(piece.source).items() if key != "room"},
        written=None,
    )
    return replace(sidecar, checksum=sidecar.own_checksum())


def _paste(
    image: np.ndarray, kind: str, assets: Mapping[str, Sidecar], origins: Mapping[str, Impostor]
) -> Iterator[None]:
    """One piece is held at a time."""
    kept = [each for each in origins.values() if each.sidecar.shared and kind in each.sidecar.maps]
    earlier = cache(lambda: kept[0].pixels(kind))
    for name, sidecar in assets.items():
        if kind in sidecar.maps:
            window = sidecar.own_window(kind)
            is_kept = origins[name].sidecar.shared
            image[window] = earlier()[window] if is_kept else origins[name].pixels(kind)
            yield
