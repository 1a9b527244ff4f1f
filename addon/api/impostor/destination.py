"""Where what is made of the open file's objects goes, and the record of what it is made of."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from ...blender.typed import current_scene
from ...files.names import safe_name
from ...files.staging import recover, writing
from ...formats.impostor.folder_names import (
    OpenFile,
    Product,
    choose_folder,
    plainest_name,
    require_own_spelling,
)
from ...formats.impostor.sources import Asset
from ..provenance import made_unsaved, open_file_record


def destination(
    product: Product[Any],
    directory: str | Path,
    name: str | None,
    source: dict[str, Any] | None,
    objects: Sequence[Object],
    root: Object | None,
) -> tuple[Path, str, dict[str, Any]]:
    """The directory, the folder's name and the source record, from whichever of them are given."""
    scene, directory = current_scene(), Path(directory).absolute()
    recover(directory)
    if not name:
        asset = Asset(bpy.data.filepath, "", "objects", root.name) if root else Asset(bpy.data.filepath, "")
        open_file = OpenFile(scene.name, partial(made_unsaved, scene))
        with writing(directory):
            name = choose_folder(
                product, directory, replace(asset, name=plainest_name(asset)), open_file
            ).name
    require_own_spelling(directory, safe_name(name))
    if not source:
        source = open_file_record(directory, scene, objects if root else ())
        if root and root not in objects:  # an empty, say, by which the next bake has to find this one
            source["part"] = root.name
    return directory, safe_name(name), source
