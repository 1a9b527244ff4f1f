"""Bake one impostor into a folder."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ...atlas.maps import map_file
from ...atlas.quality import DEFAULT_QUALITY
from ...atlas.sheet import Room
from ...batch.summary import has_reports
from ...blender.bake.displacement import include_displacement
from ...blender.bake.extras import ExtrasFinder, find_extras
from ...blender.bake.missing import require_libraries, require_textures
from ...blender.bake.near_mesh.writing import no_mesh_note, write_mesh
from ...blender.bake.neutral_images import with_neutral_images
from ...blender.bake.selection import require_bakeable, select
from ...blender.bake.subject import Subject, capture
from ...blender.bake.traits import traits_of
from ...blender.gpu.context import look_ahead
from ...blender.scene.cameras import unit_scale
from ...blender.scratch import Scratch
from ...blender.typed import current_layer, current_scene
from ...errors import OctaviewError
from ...files.names import mesh_file
from ...files.png import png_steps
from ...formats.impostor.folder_names import IMPOSTORS
from ...formats.impostor.sidecar import Sidecar
from ...formats.impostor.sources import sidecar_path
from ...settings.bake import BakeSettings, ExtraKind
from ...settings.motion import MotionSettings
from ...settings.presets import bake_settings
from ...steps import Progress, Steps, finish
from .atlas_baking import BakedMaps, BeforeFit, bake_maps
from .destination import destination
from .folder import ImpostorFolder
from .handle import Impostor


class _Job(NamedTuple):
    folder: ImpostorFolder
    staging: Path
    scratch: Scratch
    settings: BakeSettings
    source: dict[str, Any]
    objects: Sequence[Object]
    root: Object | None
    extras: ExtrasFinder


class _Made(NamedTuple):
    sidecar: Sidecar  # whose files are staged
    reason: str  # why `auto` took Cycles
    notes: list[str]


def bake(
    directory: str | Path,
    objects: Sequence[Object] | None = None,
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
    objects: Sequence[Object] | None,
    settings: BakeSettings,
    name: str | None = None,
    source: dict[str, Any] | None = None,
    root: Object | None = None,
    *,
    by_name: bool = True,
    room: Room | None = None,
    before_fit: BeforeFit | None = None,
) -> Steps[Impostor]:
    """`bake` as a generator that yields its progress. Closing it cancels the bake.

    Objects that were asked for `by_name` are baked even if they are colliders or lower levels of detail.
    With a `room`, the impostor is a piece for a set.
    """
    chosen, root = select(current_layer(), objects, root)
    is_listed = not source and has_reports(Path(directory))  # a batch lists its own
    directory, name, source = destination(IMPOSTORS, directory, name, source, chosen, root)
    if settings.missing_textures:  # so that `check` allows them too
        source = {**source, "missing_textures": True}
    if not source.get("sha256") and settings.quality != DEFAULT_QUALITY:  # as it is drawn in the scene
        source = {**source, "quality": settings.quality}
    folder = ImpostorFolder(sidecar_path(directory, name))
    # Staging comes first, so that a folder that cannot be written fails before the work.
    settings = folder.continuing(settings)
    settings.require_memory()
    with folder.baking(settings) as staging, Scratch() as scratch:
        if settings.renderer != "cycles":
            scratch.enter_context(look_ahead())
        extras = extras_finder(objects, settings.keep, by_name=by_name)
        job = _Job(folder, staging, scratch, settings, source, chosen, root, extras)
        made = yield from (_bake_animation(job) if settings.moves else _bake_still(job, room, before_fit))
        yield from folder.write_targets(staging, made.sidecar)
    impostor = Impostor(folder.path, folder.sidecar, made.reason, (*made.notes, *folder.notes))
    if is_listed:
        from .listing import list_impostor  # which needs this module

        return (yield from list_impostor(impostor, objects))
    return impostor


def _bake_still(job: _Job, room: Room | None, before_fit: BeforeFit | None) -> Steps[_Made]:
    settings, name = job.settings, job.folder.name
    subject = yield from read_subject(
        job.scratch,
        job.objects,
        job.extras,
        settings.frame,
        job.root,
        allow_missing=settings.missing_textures,
    )
    steps = bake_maps(subject, settings, unit_scale(current_scene()), room, before_fit)
    baked = yield from with_neutral_images(subject, steps)
    record: dict[str, Any] = {"frame": subject.frame}
    record |= {} if job.source.get("sha256") else {"traits": traits_of(subject)}
    sidecar, notes = (yield from _write_maps(job, baked, subject, record)), subject.notes
    if room or job.folder.needs_mesh:
        mesh, pivot = job.staging / mesh_file(name), subject.pivot - subject.origin
        try:
            yield from write_mesh(subject, mesh, pivot, sidecar.atlas_layout.cell_texels)
            sidecar = replace(sidecar, mesh=mesh.name)
        except OctaviewError as error:  # the impostor is of use without it
            notes.append(no_mesh_note(name, error))
    if settings.target and settings.fit == "auto" and settings.why_unfitted:
        notes.append(f"It is not fitted, since {settings.why_unfitted}.")
    if not (settings.fits or settings.auto) and 0 < settings.memory < sidecar.mebibytes:
        notes.append(
            f"It takes {sidecar.mebibytes:.3g} MiB: 'memory' counts only with a fit, 'auto' or 'share'."
        )
    return _Made(sidecar, baked.reason, notes)


def _bake_animation(job: _Job) -> Steps[_Made]:
    from .animating import bake_poses, motion_reader, read_animation  # a still need not load them

    settings = job.settings
    reader = motion_reader(job.scratch, job.objects, job.root, job.extras, settings)
    performance = yield from read_animation(reader, settings)
    baked = yield from bake_poses(performance, settings, unit_scale(current_scene()))
    record = {"motion": {key: getattr(settings, key) for key in MotionSettings.declared()}}
    sidecar = yield from _write_maps(job, baked, performance.poses[0].subject, record)
    return _Made(sidecar, baked.reason, performance.notes)


def _write_maps(job: _Job, baked: BakedMaps, subject: Subject, record: dict[str, Any]) -> Steps[Sidecar]:
    """`record` is added to what the sidecar says of the source."""
    files = {kind: map_file(job.folder.name, kind) for kind in baked.images}
    for done, (kind, image) in enumerate(baked.images.items()):
        yield from write_map(job.staging / files[kind], image, Progress("Writing", done, len(files)))
    left_out = {"left_out": subject.left_out} if subject.left_out else {}
    return replace(baked.sidecar.with_files(files), source=job.source | record | left_out)


def extras_finder(
    objects: Sequence[Object] | None, keep: Sequence[ExtraKind], *, by_name: bool
) -> ExtrasFinder:
    # Whoever picks a ground out of a scene means it.
    keep = keep if objects is None else (*keep, "ground")
    return partial(find_extras, keep=keep, asked_for=set(objects or ()) if by_name else ())


def read_subject(
    scratch: Scratch,
    objects: Sequence[Object],
    extras: ExtrasFinder,
    frame: int | None,
    root: Object | None = None,
    *,
    allow_missing: bool,
) -> Steps[Subject]:
    yield Progress("Reading geometry", 0, 1)
    subject = capture(scratch, objects, root, frame, extras)
    require_libraries(subject)
    require_bakeable(subject)
    require_textures(subject, allow_missing=allow_missing)
    yield from with_neutral_images(subject, include_displacement(subject))
    return subject


def write_map(path: Path, image: np.ndarray, progress: Progress) -> Steps[None]:
    path.write_bytes((yield from png_steps(image, progress)))
