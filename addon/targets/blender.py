"""A .blend file with a prefab for each asset."""

from ..blender.impostor.blend_file import write_blend
from .package import Package

EDITABLE = ()
STANDALONE = ("{name}.blend",)


def write(package: Package) -> None:
    write_blend(package.folder / f"{package.name}.blend", package.assets, package.maps, package.quality)
