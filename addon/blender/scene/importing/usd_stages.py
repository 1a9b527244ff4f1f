"""Read a USD stage with the library that Blender ships, for what its importer does not tell."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pxr import Ar, Sdf, Tf, Usd, UsdGeom, UsdUtils

from ....formats.models.finding import Finder, is_file

_TILES, _FIRST_TILE = "<UDIM>", "1001"
_EDITABLE = (".usd", ".usda", ".usdc")  # not a package, nor what a plug-in translates


class MendedUsd(NamedTuple):
    path: Path
    metres_per_unit: float


def mended_usd(model: Path, finder: Finder, folder: Path) -> MendedUsd:
    """The model itself, or a flat copy in `folder` if a layer or a texture was found elsewhere.

    A copy no longer names the layers that stay lost, so making it warns of them as an import would.
    """
    with _unheard():
        try:
            stage = Usd.Stage.Open(str(model))
        except Tf.ErrorException:
            return MendedUsd(model, 1.0)  # the importer says what is wrong with it
        is_edited = _relink(stage, finder)
    if is_edited:
        model = folder / f"{model.stem}.usdc"
        Usd.Stage.Open(stage.GetRootLayer()).Export(str(model))
        with _unheard():
            stage.Reload()  # whoever opens these layers next would share the edits
    return MendedUsd(model, UsdGeom.GetStageMetersPerUnit(stage))


def named_files(model: Path) -> list[Path]:
    """Its sublayers, references, payloads and textures, in every variant, whether or not they exist."""
    with _unheard():
        layers, assets, unresolved = UsdUtils.ComputeAllDependencies(str(model))
    names = (*(layer.realPath for layer in layers), *assets, *unresolved)
    return [model.parent / name for name in names if name]


def _relink(stage: Usd.Stage, finder: Finder) -> bool:
    """In memory alone. Gives whether anything was found elsewhere."""
    seen: set[Sdf.Layer] = {stage.GetSessionLayer()}
    while layers := set(stage.GetUsedLayers()) - seen:  # a layer that is found may bring others
        seen |= layers
        for layer in layers:
            file = Path(Ar.SplitPackageRelativePathOuter(layer.realPath)[0])
            finder.references.add(file)
            if file.suffix.lower() in _EDITABLE:
                UsdUtils.ModifyAssetPaths(layer, partial(_found, layer, finder))
    return any(layer.dirty for layer in stage.GetUsedLayers() if not layer.anonymous)


def _found(layer: Sdf.Layer, finder: Finder, name: str) -> str:
    tile = name.replace(_TILES, _FIRST_TILE)
    if not name or Ar.GetResolver().Resolve(layer.ComputeAbsolutePath(tile)):
        return name
    found = finder.find(tile, Path(layer.realPath).parent)
    if not is_file(found):
        return name
    return found.as_posix() if tile == name else _TILES.join(found.as_posix().rsplit(_FIRST_TILE, 1))


@contextmanager
def _unheard() -> Iterator[None]:
    """The library warns on the console of each lost file, also of those that are then found."""
    listener = UsdUtils.CoalescingDiagnosticDelegate()
    try:
        yield
    finally:
        del listener
