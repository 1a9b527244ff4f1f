"""Atlases in the conventions of the Godot Imposter add-on (zhangjt93/godot-imposter), for its own shader."""

from ...atlas.maps import map_file
from ...files.png import encode_png
from ..godot import node_name, texture_resources, to_godot, write_import_settings
from ..package import Package
from ..templates import template
from .conversion import converted_maps

EDITABLE = ("{name}.tscn",)
STANDALONE = ()


def write(package: Package) -> None:
    sidecar = package.sidecar
    atlases = converted_maps(sidecar.atlas_layout, package.pixels)
    files = {kind: map_file(package.name, kind) for kind in atlases}
    for kind, file in files.items():
        (package.folder / file).write_bytes(encode_png(atlases[kind]))
        write_import_settings(package, file)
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
