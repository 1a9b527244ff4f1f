"""Bake one impostor into a folder."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..blender.baking import Baked, bake_atlas, include_displacement
from ..blender.camera import unit_scale
from ..blender.impostor.tuning import Trial, tune
from ..blender.missing import require_libraries, require_textures
from ..blender.raster.context import look_ahead
from ..blender.selection import require_bakeable, select
from ..blender.subject import Subject, capture
from ..core.atlas import alpha_cutoffs, mip_levels
from ..core.proxies import cut_out_card, shell_planes
from ..core.switching import switch_distance, switch_screen_size
from ..errors import OctaviewError
from ..formats.bake_settings import BakeSettings
from ..formats.output import recover, refuse_foreign_files, safe_name, staged_folder
from ..formats.png import encode_png
from ..formats.presets import bake_settings
from ..formats.sidecar import Sidecar, read_sidecar
from ..formats.sources import sidecar_path
from ..steps import Progress, Steps, finish
from .exporting import write_targets
from .impostor import Impostor

# In texels: a texel that the model touches reaches this far from it, once filtered.
_CARD_MARGIN = 1.5


def bake(
    directory: str | Path,
    objects: Sequence[Any] | None = None,
    *,
    name: str | None = None,
    preset: str | Path | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> Impostor:
    """Bake objects, or else all that the current scene renders, into `directory/<name>/`."""
    return finish(bake_steps(directory, objects, bake_settings(preset, **settings), name), on_progress)


def bake_steps(
    directory: str | Path,
    objects: Sequence[Any] | None,
    settings: BakeSettings,
    name: str | None = None,
    source: dict[str, Any] | None = None,
    root: Any = None,
) -> Steps[Impostor]:
    """`bake` as a generator that yields its progress. Closing it cancels the bake."""
    scene, view_layer = bpy.context.scene, bpy.context.view_layer
    chosen, root = select(view_layer, objects, root)
    directory = Path(directory).absolute()
    recover(directory)
    name = safe_name(name) if name else _own_name(directory, root)
    path = sidecar_path(directory, name)
    ours = _files_of(path)
    refuse_foreign_files(path.parent, [f"{name}_{kind}.png" for kind in ("albedo", "normal", "orm")], ours)
    # Staging comes first, so that a folder that cannot be written fails before the work.
    with staged_folder(path.parent, path.name, ours) as staging:
        if settings.renderer != "cycles":
            look_ahead()
        subject = yield from read_subject(scene, chosen, root)
        trials: list[Trial] = []
        if settings.auto:
            settings, trials = yield from tune(subject, settings, scene, view_layer)
        baked = yield from bake_atlas(subject, settings, scene, view_layer)
        sidecar = yield from _write_maps(staging, name, baked, settings, subject)
        sidecar = replace(sidecar, unit_scale=unit_scale(scene))
        sidecar = yield from write_targets(staging, Impostor(staging / path.name, sidecar), settings)
        source = source or {
            "file": bpy.data.filepath,
            **({"objects": [obj.name for obj in chosen]} if root else {}),
        }
        sidecar = replace(sidecar, trials=list(map(list, trials)) or None, source=source)
        (staging / path.name).write_bytes(sidecar.encode())
    return Impostor(path, sidecar, baked.reason, tuple(subject.notes))


def read_subject(scene: Any, objects: Sequence[Any], root: Any = None) -> Steps[Subject]:
    yield Progress("Reading geometry", 0, 1)
    subject = capture(scene, objects, root)
    require_libraries(subject)
    require_bakeable(subject)
    require_textures(subject)
    yield from include_displacement(subject, scene)
    return subject


def _own_name(directory: Path, root: Any) -> str:
    """The root's name, unless an impostor from another .blend file has that."""
    file = Path(bpy.data.filepath)
    plain = root.name if root else file.stem or "impostor"
    longer = (f"{number}_{plain}" for number in chain([file.stem or "unsaved"], count(2)))

    def is_free(name: str) -> bool:
        path = sidecar_path(directory, name)
        other = (read_sidecar(path).source or {}).get("file") if _files_of(path) else None
        return (
            not (isinstance(other, str) and Path(other).is_file()) or Path(other).resolve() == file.resolve()
        )

    return next(filter(is_free, map(safe_name, chain([plain], longer))))


def _files_of(sidecar: Path) -> list[str]:
    """What an earlier bake wrote there."""
    try:
        return [sidecar.name, *read_sidecar(sidecar).files()] if sidecar.exists() else []
    except OctaviewError as error:
        raise OctaviewError(f"{error} It will not be replaced: move it, or choose another folder.") from None


def _write_maps(
    folder: Path, name: str, baked: Baked, settings: BakeSettings, subject: Subject
) -> Steps[Sidecar]:
    framing = baked.framing
    covered_share = int(baked.atlas.coverage.sum(dtype=np.uint64)) / 255 / settings.size**2
    images, emission_strength = baked.atlas.finish(baked.tiles, distance_field=settings.alpha == "distance")
    if "depth" not in settings.maps:
        del images["depth"]
    maps = {kind: f"{name}_{kind}.png" for kind in images}
    with ThreadPoolExecutor() as pool:
        jobs = [
            pool.submit(lambda k: (folder / maps[k]).write_bytes(encode_png(images[k])), kind)
            for kind in maps
        ]
        cutoffs = alpha_cutoffs(
            images["albedo"][..., 3], covered_share, mip_levels(settings.size, framing.grid)
        )
        while pending := wait(jobs, timeout=0.1).not_done:
            yield Progress("Writing", len(jobs) - len(pending), len(jobs))
    for job in jobs:
        job.result()
    directions = -np.array([tile.view.forward for tile in baked.tiles])
    frame_texels, margin = settings.size / framing.grid, _CARD_MARGIN * framing.texel
    is_ring = settings.layout == "ring"
    return Sidecar(
        layout=settings.layout,
        grid=framing.grid,
        size=settings.size,
        pivot=subject.pivot.tolist(),
        center=(framing.hull.center + subject.origin - subject.pivot).tolist(),
        radius=framing.radius,
        maps=maps,
        views=settings.views if is_ring else None,
        elevation=settings.elevation if is_ring else None,
        alpha=settings.alpha,
        alpha_cutoffs=cutoffs,
        emission_strength=emission_strength or None,
        occlusion="occlusion" in settings.maps or None,
        card=cut_out_card(framing.hull, directions, framing.radius, margin).round(4).tolist(),
        shell=_rounded(shell_planes(framing.hull, margin)),
        switch_distance=float(f"{switch_distance(framing.radius, frame_texels):.4g}"),
        screen_size=round(switch_screen_size(frame_texels), 4),
        samples=settings.samples,
        renderer=baked.renderer,
    )


def _rounded(rows: np.ndarray) -> list[list[float]]:
    return [[float(f"{value:.6g}") for value in row] for row in rows]
