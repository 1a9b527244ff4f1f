"""Textures and meshes, and the one URP shader and editor script that make prefabs of them."""

import hashlib
import json
import shutil
from collections.abc import Sequence

import numpy as np

from ...atlas.card import CARD_TRIANGLES, SQUARE_CARD
from ...files.png import encode_png
from ...files.staging import files_in
from ...formats.impostor.glb import Primitive
from ...shader.controls import FADE_MARGIN
from .. import materials
from ..materials import MeshMaterials, TextureFile
from ..names import plain_name
from ..package import Asset, Package
from ..templates import template
from .shared_files import SAMPLING, SHARED_FILES, shared_files

# As text files Unity leaves them alone, until OctaviewFolder.cs installs them once for the project.
_SHARED = "Shared/{}.txt"
EDITABLE = tuple(_SHARED.format(file) for file in SHARED_FILES if file != SAMPLING)
STANDALONE = ()
PLAYERS = {_SHARED.format("ImpostorPasses.hlsl"): b"ov_pose_shift"}

# To the axes that Blender's FBX and glTF exports have once they are in Unity.
_AXES = np.array([[-1, 0, 0], [0, 0, 1], [0, -1, 0]])


def write(package: Package) -> None:
    maps = {kind: materials.atlas_file(package, kind, file) for kind, file in package.sampled_maps.items()}
    parts = {f"{kind.title()}Part": _write_map(package, kind, each) for kind, each in maps.items()}
    lit = [TextureFile(file, "colour", is_atlas=True) for file in package.copy_lit_map()]
    meshes = MeshMaterials(package, "{asset} {material} {slot}")
    assets = [_write_asset(package, asset, maps, parts, meshes) for asset in package.assets]
    description = {
        "quality": package.quality_number,
        "fade_margin": FADE_MARGIN,
        "textures": [each._asdict() for each in (*maps.values(), *lit, *meshes.files.values())],
        "assets": assets,
    }
    package.write("impostors.json", json.dumps(description, indent=1) + "\n")
    (package.folder / "Shared").mkdir()
    for file, text in shared_files().items():
        package.write(_SHARED.format(file), text)
    package.write_licence()
    package.write("OctaviewFolder.cs", _folder_script(package))


def _write_map(package: Package, kind: str, texture: TextureFile) -> list[float]:
    """Unity compresses only powers of two, so a map is padded to one. Gives the part of it that is used."""
    width, height = next(each.sidecar.map_size(kind) for each in package.assets if kind in each.sidecar.maps)
    wide, tall = (1 << (side - 1).bit_length() for side in (width, height))
    if texture.content == "exact" or (wide, tall) == (width, height):
        shutil.copyfile(package.maps / texture.file, package.folder / texture.file)
        return [1, 1, 0, 0]
    padded = np.pad(package.pixels(kind), ((0, tall - height), (0, wide - width), (0, 0)), mode="edge")
    (package.folder / texture.file).write_bytes(encode_png(padded))
    return [width / wide, height / tall, 0, 0]


def _write_asset(
    package: Package,
    asset: Asset,
    maps: dict[str, TextureFile],
    parts: dict[str, list[float]],
    meshes: MeshMaterials,
) -> dict[str, object]:
    name, sidecar = materials.asset_name(package, asset), asset.sidecar
    primitives = materials.near_primitives(asset)
    vectors = {**materials.rows_of(sidecar, sidecar.unit_scale), **parts}
    return {
        "name": name,
        "material": materials.values(name, vectors, materials.atlas_files(maps)),
        "center": (_AXES @ sidecar.center * sidecar.unit_scale).tolist(),
        "radius": sidecar.radius * sidecar.unit_scale,
        "screen_size": sidecar.screen_size,
        "corners": [float(part) for corner in sidecar.card or SQUARE_CARD for part in corner],
        "triangles": [corner for triangle in CARD_TRIANGLES for corner in triangle],
        "mesh_file": _write_near_mesh(package, f"{name}_mesh.bytes", primitives) if primitives else "",
        "vertex_count": sum(len(each.positions) for each in primitives),
        "index_counts": [each.triangles.size for each in primitives],
        "mesh_materials": meshes.of(name, sidecar, primitives),
    }


def _write_near_mesh(package: Package, file: str, primitives: Sequence[Primitive]) -> str:
    """Position, normal, UV and colour of each vertex as 12 floats, and then the indices, clockwise."""
    vertices, indices, first = [], [], 0
    for each in primitives:
        count = len(each.positions)
        uvs = np.zeros((count, 2)) if each.uvs is None else each.uvs
        colours = np.ones((count, 4)) if each.colours is None else each.colours
        vertices.append(np.hstack([each.positions @ _AXES.T, each.normals @ _AXES.T, uvs, colours]))
        indices.append(each.triangles[:, ::-1] + first)
        first += count
    data = np.vstack(vertices).astype("<f4").tobytes() + np.vstack(indices).astype("<i4").tobytes()
    (package.folder / file).write_bytes(data)
    return file


def _folder_script(package: Package) -> str:
    """It changes with any other file, so that Unity loads it again after a bake. Its namespace does too."""
    content = hashlib.sha256()
    for file in files_in(package.folder):
        content.update((package.folder / file).read_bytes())
    bake, names = content.hexdigest()[:12], [materials.asset_name(package, each) for each in package.assets]
    # A JSON string in ASCII is also a C# one.
    items = (
        f"[MenuItem(AddMenu + {json.dumps(f'/{plain_name(name)}' if len(names) > 1 else '')})]\n"
        f'        static void AddToSelection{index}() => Run("AddToSelection", {index});'
        for index, name in enumerate(names)
    )
    return template(
        __name__,
        "OctaviewFolder.cs",
        bake=bake,
        menu=json.dumps(f"Tools/Octaview/{plain_name(package.name)} ({bake[:4]})"),
        shared_files=", ".join(map(json.dumps, SHARED_FILES)),
        add_items="\n\n        ".join(items),
    )
