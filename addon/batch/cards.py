"""What the contact sheet shows of an impostor or a sprite sheet.

The summary keeps each card with the dates of its files, so that a library's sidecars are read only once.
"""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from ..atlas.clips import pose_count
from ..atlas.maps import ALBEDO, PREVIEW
from ..errors import OctaviewError
from ..files.json_file import read_object
from ..files.names import name_of
from ..files.ownership import fingerprint
from ..formats.impostor.folder_names import IMPOSTORS
from ..formats.impostor.set_sidecar import member_path, read_set
from ..formats.impostor.sidecar import Sidecar, read_sidecar
from ..formats.sprites.folder import SHEETS, preview_path, thumbnail_path

_PLACE = ("file", "from_output", "kind", "part")


class Card(NamedTuple):
    """Its files are named from the asset's own folder."""

    name: str
    mebibytes: float
    about: str
    picture: str
    links: dict[str, str]  # by label
    viewer: str | None
    source: dict[str, str]  # the keys of its record that say which file and part it is of
    stamps: dict[str, list[int] | None]  # of the files that it was read from
    bake: str = ""  # see `bake_mark`
    cell: list[int] | None = None  # where the picture is a whole atlas: the grid, a row and a column
    has_distance_alpha: bool = False

    def is_fresh(self, folder: str) -> bool:
        return all(_stamp(f"{folder}/{file}") == stamp for file, stamp in self.stamps.items())


def read_card(product: str, path: Path) -> Card:
    return _impostor_card(path) if product == IMPOSTORS.name else _sheet_card(path)


def bake_mark(sidecar: Sidecar) -> str:
    """The same for as long as a verdict holds: until another bake, or an export at another level."""
    return fingerprint(json.dumps([sidecar.checksum, sidecar.source, sidecar.shipped_quality]).encode())


def _impostor_card(path: Path) -> Card:
    stamps = {path.name: _stamp(path)}  # first, so that a change from here on shows
    sidecar = read_sidecar(path)
    targets, layout = sidecar.targets, sidecar.atlas_layout
    if sidecar.shared:
        index = member_path(path, sidecar.shared)
        stamps[index.name] = _stamp(index)
        targets = read_set(index).targets
    about = [sidecar.layout, f"{layout.cells_in_words(' x ', ' frames')} of {layout.cell_texels:.0f} pixels"]
    if sidecar.clips:
        about.append(f"{pose_count(sidecar.clips)} poses of {', '.join(c.name for c in sidecar.clips)}")
    if sidecar.fitted_to:
        about.append(f"fitted to '{sidecar.fitted_to}'")
    # Beside a page that the user has changed stands the one that shows this bake, which sorts after it.
    viewer = max(
        (file for file in (targets or {}).get("threejs", ()) if file.endswith(".html")), default=None
    )
    is_atlas = sidecar.picture == sidecar.maps[ALBEDO.name]  # earlier releases wrote no preview
    return Card(
        name_of(path),
        sidecar.mebibytes,
        ", ".join(about),
        sidecar.picture,
        {kind: file for kind, file in sidecar.maps.items() if kind != PREVIEW.name},
        viewer,
        _place(sidecar.source or {}),
        stamps,
        bake_mark(sidecar),
        [layout.grid, *layout.row_and_column(layout.front_cell)] if is_atlas else None,
        is_atlas and sidecar.alpha == "distance",
    )


def _sheet_card(path: Path) -> Card:
    stamps = {path.name: _stamp(path)}
    record, content = SHEETS.read(SHEETS.path(path.parents[1], path.stem)), read_object(path)
    try:
        meta = content["meta"]
        width, height, actions = meta["size"]["w"], meta["size"]["h"], meta["octaview"]["actions"]
        links = {"sheet": meta["image"], **({"normals": meta["normalMap"]} if "normalMap" in meta else {})}
        about = f"{len(content['frames'])} sprites in {width} x {height} pixels: {', '.join(actions)}"
    except (KeyError, TypeError):
        raise OctaviewError(f"'{path}' is not as Octaview wrote it. Delete it, and run again.") from None
    thumbnail = thumbnail_path(path).name
    return Card(
        path.stem,
        len(links) * width * height * 4 / 2**20,  # engines hold sprites as they are, with no mip levels
        about,
        thumbnail if thumbnail in record.written else links["sheet"],
        links,
        preview_path(path).name,
        _place(record.source),
        stamps,
    )


def _place(record: dict[str, Any]) -> dict[str, str]:
    objects = record.get("objects")  # a bake of the selection records these alone
    part = {"kind": "objects", "part": objects[0]} if objects and isinstance(objects, list) else {}
    values = {
        key: each for key, each in {**part, **record}.items() if key in _PLACE and isinstance(each, str)
    }
    return {"kind": "file", "part": "", **values}


def _stamp(path: Path | str) -> list[int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116  (making a Path costs more than this call)
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns]
