"""Textures, meshes, the code of Custom nodes, and an editor script that puts them together."""

import json
import shutil
from collections.abc import Sequence

import numpy as np

from ...atlas.card import CARD_CORNERS, CARD_TRIANGLES, SQUARE_CARD
from ...atlas.maps import ALBEDO, COLOUR_MAPS, NORMAL, SAMPLED_MAPS
from ...core.camera.axes import CENTIMETRES_PER_METRE
from ...files.png import encode_png
from ...formats.impostor.glb import Look, Primitive, glb_chunks
from ...shader.table import row_count
from .. import materials
from ..materials import Content, MeshMaterials, TextureFile
from ..names import plain_name
from ..package import Asset, Package
from ..templates import template
from .custom_nodes import custom_nodes
from .other_materials import other_materials, sphere_in_unreal

EDITABLE = ("import_impostor.py", "Shared/master_material.py")
STANDALONE = ("other_materials.json",)
PLAYERS = {"Shared/master_material.py": b"OwnClip"}

# The card's second layer, which only casts shadows: see card.hlsl.
_FOLDED_CORNERS = [(x, y) for y in (-0.5, 0, 0.5) for x in (-0.5, 0.5)]
_FOLDED_TRIANGLES = ((0, 1, 3), (0, 3, 2), (2, 3, 5), (2, 5, 4))
# What the master material reads where an instance gives it no texture.
_BLANKS: dict[Content, tuple[int, int, int]] = {
    "colour": (255, 255, 255),
    "data": (255, 255, 255),
    "bumps": (128, 128, 255),
}


def write(package: Package) -> None:
    # Unreal's importers name an asset after its file. No plain name has two underscores in a row.
    name, sidecar = plain_name(package.name), package.sidecar
    maps = {kind: _write_map(package, kind, f"T_{name}_{kind.title()}.png") for kind in package.sampled_maps}
    lit = [TextureFile(file, "colour", is_atlas=True) for file in package.copy_lit_map(f"T_{name}_Lit.png")]
    meshes = MeshMaterials(package, "T_{asset}__{material}_{slot}")
    assets = [_write_asset(package, asset, maps, meshes) for asset in package.assets]
    description: dict[str, object] = {
        "name": name,
        "master": _write_master(package),
        "textures": [each._asdict() for each in (*maps.values(), *lit, *meshes.files.values())],
        "assets": assets,
    }
    _write_json(package, "impostor.json", description)
    if sidecar.atlas_layout.is_octahedral and not sidecar.packed:  # other materials read only plain frames
        albedo, normal = (maps[each.name].file.removesuffix(".png") for each in (ALBEDO, NORMAL))
        _write_json(package, "other_materials.json", other_materials(sidecar, albedo, normal))
    package.write("import_impostor.py", template(__name__, "import_impostor.py.in"))
    package.write_licence()


def _write_json(package: Package, file: str, values: dict[str, object]) -> None:
    package.write(file, json.dumps(values, indent=2, ensure_ascii=False) + "\n")


def _write_map(package: Package, kind: str, file: str) -> TextureFile:
    if kind == NORMAL.name:
        pixels = package.pixels(kind).copy()
        pixels[..., 1] = 255 - pixels[..., 1]  # Unreal's Y is Blender's -Y
        (package.folder / file).write_bytes(encode_png(pixels))
    else:
        shutil.copyfile(package.maps / package.sampled_maps[kind], package.folder / file)
    return materials.atlas_file(package, kind, file)


def _write_master(package: Package) -> dict[str, object]:
    """It is the same for every bake."""
    (package.folder / "Shared").mkdir()
    package.write("Shared/master_material.py", template(__name__, "master_material.py.in"))
    for name, code in custom_nodes().items():
        package.write(f"Shared/{name}.hlsl", code)
    blanks = [TextureFile(f"Shared/T_Blank_{content.title()}.png", content) for content in _BLANKS]
    for blank in blanks:
        pixels = np.full((4, 4, 3), _BLANKS[blank.content], np.uint8)
        (package.folder / blank.file).write_bytes(encode_png(pixels))
    return {
        "rows": row_count(),
        "controls": [
            {**each._asdict(), "name": materials.parameter_name(each.name)}
            for each in materials.ARTIST_CONTROLS
        ],
        "maps": {kind.title(): "colour" if kind in COLOUR_MAPS else "data" for kind in SAMPLED_MAPS},
        "mesh_maps": {f"Mesh{slot.title()}": content for slot, content in materials.MESH_MAPS.items()},
        "mesh_vectors": materials.MESH_VECTORS,
        "blanks": [blank._asdict() for blank in blanks],
    }


def _write_asset(
    package: Package, asset: Asset, maps: dict[str, TextureFile], meshes: MeshMaterials
) -> dict[str, object]:
    name, sidecar = plain_name(materials.asset_name(package, asset)), asset.sidecar
    (center, radius), primitives = sphere_in_unreal(sidecar), materials.near_primitives(asset)
    card = f"SM_{name}_Impostor"
    package.write(f"{card}.obj", _card_mesh(card, sidecar.card or SQUARE_CARD, radius))
    if primitives:
        _write_near_mesh(package, f"SM_{name}.glb", primitives)
    rows = materials.rows_of(sidecar, sidecar.unit_scale * CENTIMETRES_PER_METRE)
    return {
        **materials.values(name, rows, materials.atlas_files(maps)),
        "settings": {"Quality": package.quality_number, "EmissionStrength": sidecar.emission_factor},
        "center": center,
        "radius": radius,
        "screen_size": sidecar.screen_size,
        "mesh_materials": meshes.of(name, sidecar, primitives),
    }


def _write_near_mesh(package: Package, file: str, primitives: Sequence[Primitive]) -> None:
    """Geometry alone, since the script makes its materials."""
    bare = [each._replace(look=Look(f"Slot{index}", True)) for index, each in enumerate(primitives)]
    (package.folder / file).write_bytes(b"".join(glb_chunks(bare)))


def _card_mesh(name: str, corners: Sequence[Sequence[float]], radius: float) -> str:
    """The material places each corner by its number in U, which no importer changes."""
    # The layers lie apart, or an importer would weld them.
    points = [*((x, y, 0) for x, y in corners), *((x, y, 0.1) for x, y in _FOLDED_CORNERS)]
    triangles = [*np.add(CARD_TRIANGLES, 1), *np.add(_FOLDED_TRIANGLES, CARD_CORNERS + 1)]
    lines = [
        "# Written by Octaview. MIT licence: see LICENSE.txt.",
        f"o {name}",
        *("v " + " ".join(f"{part * radius:.6f}" for part in point) for point in points),
        # V only keeps the triangles from being degenerate in UV.
        *(f"vt {index} {(index / len(points)) ** 2:.6f}" for index in range(len(points))),
        "vn 0 0 1",
        *("f " + " ".join(f"{corner}/{corner}/1" for corner in triangle) for triangle in triangles),
    ]
    return "\n".join(lines) + "\n"
