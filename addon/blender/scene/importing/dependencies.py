"""The files whose change makes the open file look different."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import bpy
from bpy.types import FluidModifier, Modifier, NodesModifier, Object, OceanModifier, PointCache

from ....formats.models.finding import USD_SUFFIXES
from ... import compat
from ..image_files import file_of, path_from


def external_files(model: Path) -> set[Path]:
    """Textures, libraries, fonts and layers, whether or not they exist, and folders of simulation caches."""
    files: set[Path] = set()
    for path in map(Path, filter(None, bpy.utils.blend_paths(absolute=True))):
        tiles = re.sub("<UDIM>|<UVTILE>", r"[\\duv_]+", re.escape(path.name))
        files.update(_matching(path.parent, tiles) if tiles != re.escape(path.name) else [path])
    for block in (*bpy.data.images, *bpy.data.volumes, *bpy.data.cache_files):
        if getattr(block, "source", "") == "SEQUENCE" or getattr(block, "is_sequence", False):
            path = file_of(block)
            files.update(
                _matching(path.parent, re.sub(r"\d+(?=\D*$)", r"\\d+", re.escape(path.stem)) + r"\.\w+")
            )
    for stage in [path for path in (model, *files) if path.suffix.lower() in USD_SUFFIXES and path.is_file()]:
        files.update(_usd_files(stage))
    return files | set(cache_folders(model))


def cache_folders(blend: Path) -> Iterator[Path]:
    """Where simulations and Geometry Nodes keep what they baked."""
    for file in (blend, *map(file_of, bpy.data.libraries)):
        if (folder := point_cache_folder(file)).is_dir():
            yield folder
    for obj in bpy.data.objects:
        for cache in _point_caches(obj):
            if cache.use_external:
                yield path_from(obj, cache.filepath)
            elif cache.use_disk_cache:
                yield point_cache_folder(blend)
        for modifier in obj.modifiers:
            yield from (path_from(obj, folder) for folder in _bake_folders(modifier) if folder)


def point_cache_folder(blend: Path) -> Path:
    return blend.with_name(f"blendcache_{blend.stem}")


def _point_caches(obj: Object) -> list[PointCache]:
    owners = [*obj.particle_systems, *obj.modifiers]
    for modifier in obj.modifiers:
        owners += getattr(getattr(modifier, "canvas_settings", None), "canvas_surfaces", ())
    return [owner.point_cache for owner in owners if hasattr(owner, "point_cache")]


def _bake_folders(modifier: Modifier) -> list[str]:
    if isinstance(modifier, NodesModifier):
        own = [bake.directory for bake in modifier.bakes if bake.use_custom_path]
        return [modifier.bake_directory, *own] if modifier.bakes else []
    if isinstance(modifier, FluidModifier) and modifier.domain_settings:
        return [modifier.domain_settings.cache_directory]
    return [modifier.filepath] if isinstance(modifier, OceanModifier) and modifier.is_cached else []


def _matching(folder: Path, pattern: str) -> list[Path]:
    with suppress(OSError):
        return [path for path in folder.iterdir() if re.fullmatch(pattern, path.name)]
    return []


def _usd_files(stage: Path) -> list[Path]:
    if compat.has_usd_library():
        from .usd_stages import named_files

        return named_files(stage)
    return _matching(stage.parent, r"(?i).*\.usd[acz]?") if compat.HAS_USD else []
