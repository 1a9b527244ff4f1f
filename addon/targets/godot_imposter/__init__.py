"""Atlases in the conventions of the Godot Imposter add-on (zhangjt93/godot-imposter), for its own shader."""

import numpy as np

from ...atlas.maps import REQUIRED_MAPS, map_file
from ...core.colour import to_bytes
from ...core.impostor.repacking import unpacked
from ...files.png import encode_png
from ..godot import node_name, texture_resources, to_godot
from ..godot.import_settings import LOSSLESS, import_settings
from ..package import Package
from ..templates import template
from .conversion import converted_maps

EDITABLE = ("{name}.tscn",)
STANDALONE = ()


def write(package: Package) -> None:
    sidecar = package.sidecar
    atlases = converted_maps(sidecar.atlas_layout, {name: _plain(package, name) for name in REQUIRED_MAPS})
    files = {kind: map_file(package.name, kind) for kind in atlases}
    for kind, file in files.items():
        (package.folder / file).write_bytes(encode_png(atlases[kind]))
        package.write(f"{file}.import", import_settings(LOSSLESS))
    package.write_licence()
    values = {
        "name": package.name,
        "node": node_name(package.name),
        "textures": texture_resources(files),
        "grid": sidecar.grid,
        "full": str(sidecar.atlas_layout.is_whole_sphere).lower(),
        "radius": sidecar.radius,
        "center": ", ".join(map(str, to_godot(sidecar.center))),
    }
    package.write(f"{package.name}.tscn", template(__name__, "impostor.tscn", **values))
    # It gives a scene that the user has edited the values of the latest bake.
    package.write(f"{package.name}_bake.gd", template(__name__, "bake.gd", **values))


def _plain(package: Package, name: str) -> np.ndarray:
    """That shader reads only square cells, and every map."""
    packed, layout = package.sidecar.packed, package.sidecar.atlas_layout
    if not packed:
        return package.pixels(name)
    if name not in package.sidecar.maps:
        return np.broadcast_to(to_bytes(np.array(packed.constants[name])), (layout.size, layout.size, 4))
    return unpacked(package.pixels(name), name, layout, packed)
