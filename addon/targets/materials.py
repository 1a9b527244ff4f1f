"""Materials as named values and texture files, for Unreal's and Unity's editor scripts to build."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, TypedDict, get_args

import numpy as np

from ..atlas.maps import COLOUR_MAPS, NORMAL, SAMPLED_MAPS
from ..atlas.quality import QUALITIES
from ..files.ownership import PNG_START
from ..formats.impostor.glb import Look, Primitive, Slot, Texture, Wrap
from ..formats.impostor.glb_reading import read_primitives
from ..formats.impostor.sidecar import Sidecar
from ..shader.controls import CONTROLS, PLAYBACK, Control
from ..shader.table import table
from .names import plain_name
from .package import Asset, Package

# "exact" is not compressed, and "bumps" is a tangent-space normal map with green upwards.
Content = Literal["colour", "data", "exact", "bumps"]
MESH_MAPS: dict[Slot, Content] = {
    **dict.fromkeys(get_args(Slot), "data"),
    **{"albedo": "colour", "emission": "colour", "normal": "bumps"},
}
MESH_VECTORS = ("MeshColour", "MeshSurface", "MeshGlow", "MeshPassing")
QUALITY_HELP = ", ".join(f"{level.number} {name}" for name, level in QUALITIES.items())
ARTIST_CONTROLS = (
    *CONTROLS,
    *PLAYBACK,
    Control("self_shadow", "How much it shades itself where the engine's shadows do not", 1.0),
    Control("emission_strength", "Multiplies the glow", 1.0, most=10.0),
    Control("quality", QUALITY_HELP, 1.0, most=len(QUALITIES) - 1.0),
)
_NEVER_CUT = -1.0


class TextureFile(NamedTuple):
    file: str
    content: Content
    is_atlas: bool = False  # its mip levels are picked by their number
    wrap: Wrap = "EXTEND"
    is_closest: bool = False


class Values(TypedDict):
    """Lists, as Unity reads no JSON dictionaries. A texture whose `file` is empty is the shader's default."""

    name: str
    vectors: list[dict[str, object]]
    textures: list[dict[str, object]]


def values(name: str, vectors: Mapping[str, Sequence[float]], files: Mapping[str, str]) -> Values:
    return {
        "name": name,
        "vectors": [{"name": key, "value": [float(part) for part in each]} for key, each in vectors.items()],
        "textures": [{"name": key, "file": file} for key, file in files.items()],
    }


def parameter_name(name: str) -> str:
    return name.title().replace("_", "")


def asset_name(package: Package, asset: Asset) -> str:
    """One that no other asset's card can have."""
    could_clash = len(package.assets) > 1 and asset.name.lower().endswith("impostor")
    return f"{asset.name}_Asset" if could_clash else asset.name


def atlas_file(package: Package, kind: str, file: str) -> TextureFile:
    """Only a fit leaves a normal map that stands compression."""
    is_exact = kind == NORMAL.name and not package.sidecar.packed
    return TextureFile(file, "exact" if is_exact else "colour" if kind in COLOUR_MAPS else "data", True)


def rows_of(sidecar: Sidecar, unit: float) -> dict[str, Sequence[float]]:
    return {f"Row{index}": row for index, row in enumerate(table(sidecar, unit))}


def atlas_files(maps: Mapping[str, TextureFile]) -> dict[str, str]:
    return {kind.title(): maps[kind].file if kind in maps else "" for kind in SAMPLED_MAPS}


def near_primitives(asset: Asset) -> list[Primitive]:
    """In metres. There are none where it has no mesh."""
    primitives = read_primitives(asset.mesh) if asset.mesh else []
    return [each._replace(positions=each.positions * asset.sidecar.unit_scale) for each in primitives]


class MeshMaterials:
    """Writes each texture once, however many of a package's materials have it."""

    def __init__(self, package: Package, name_form: str) -> None:
        """`name_form` makes a texture's name of its `asset`, `material` and `slot`."""
        self._package, self._name_form = package, name_form
        self.files: dict[tuple[Texture, Content], TextureFile] = {}

    def of(self, asset: str, sidecar: Sidecar, primitives: Sequence[Primitive]) -> list[Values]:
        materials: list[Values] = []
        for look in (each.look for each in primitives):
            name = plain_name(look.name[:30])
            while name.lower() in (each["name"].lower() for each in materials):
                name += f"_{len(materials)}"
            files = {f"Mesh{slot.title()}": self._file(asset, name, look, slot) for slot in MESH_MAPS}
            materials.append(values(name, _vectors(look, sidecar), files))
        return materials

    def _file(self, asset: str, material: str, look: Look, slot: Slot) -> str:
        if not (texture := look.textures.get(slot)):
            return ""
        key = texture, MESH_MAPS[slot]
        if key not in self.files:
            stem = self._name_form.format(asset=asset, material=material, slot=slot.title())
            file = stem + (".png" if texture.data.startswith(PNG_START) else ".jpg")
            (self._package.folder / file).write_bytes(texture.data)
            self.files[key] = TextureFile(file, MESH_MAPS[slot], False, texture.wrap, texture.is_closest)
        return self.files[key].file


def _vectors(look: Look, sidecar: Sidecar) -> dict[str, Sequence[float]]:
    """As in the atlas, the colour includes what passes through, and the glow is over the bake's strength."""
    passing = np.multiply(look.translucent_colour, look.translucency)
    cutoff = {"OPAQUE": _NEVER_CUT, "MASK": look.cutoff, "BLEND": 0.5}[look.alpha_mode]
    colour = [*np.multiply(look.albedo, 1 - look.translucency) + passing, look.alpha]
    surface = [cutoff, look.roughness, look.metallic, look.normal_strength]
    glow = [*np.divide(look.emission, sidecar.emission_factor), 0.0]
    return dict(zip(MESH_VECTORS, (colour, surface, glow, [*passing, look.two_sided]), strict=True))
