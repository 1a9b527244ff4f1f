"""Bake one impostor into a folder."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Object

from ...atlas.maps import map_file
from ...atlas.sheet import Room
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
from ...formats.impostor.sources import sidecar_path
from ...settings.bake import BakeSettings, ExtraKind
from ...settings.motion import MotionSettings
from ...settings.presets import bake_settings
from ...steps import Progress, Steps, finish
from .atlas_baking import BeforeFit, bake_maps
from .destination import destination
from .folder import ImpostorFolder
from .handle import Impostor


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
    scene, view_layer = current_scene(), current_layer()
    chosen, root = select(view_layer, objects, root)
    directory, name, source = destination(IMPOSTORS, directory, name, source, chosen, root)
    if settings.missing_textures:  # so that `check` allows them too
        source = {**source, "missing_textures": True}
    folder = ImpostorFolder(sidecar_path(directory, name))
    # Staging comes first, so that a folder that cannot be written fails before the work.
    settings = folder.continuing(settings)
    settings.require_memory()
    with folder.baking(settings) as staging, Scratch() as scratch:
        if settings.renderer != "cycles":
            scratch.enter_context(look_ahead())
        extras = extras_finder(objects, settings.keep, by_name=by_name)
        if settings.moves:
            from .animating import bake_poses, motion_reader, read_animation  # a still need not load them

            reader = motion_reader(scratch, chosen, root, extras, settings)
            performance = yield from read_animation(reader, settings)
            baked = yield from bake_poses(performance, settings, unit_scale(scene))
            subject, notes = performance.poses[0].subject, performance.notes
            source = {**source, "motion": {key: getattr(settings, key) for key in MotionSettings.declared()}}
        else:
            subject = yield from read_subject(
                scratch, chosen, extras, settings.frame, root, allow_missing=settings.missing_textures
            )
            baked = yield from with_neutral_images(
                subject, bake_maps(subject, settings, unit_scale(scene), room, before_fit)
            )
            source, notes = {**source, "frame": subject.frame}, subject.notes
            source |= {} if source.get("sha256") else {"traits": traits_of(subject)}
        source |= {"left_out": subject.left_out} if subject.left_out else {}
        files = {kind: map_file(folder.name, kind) for kind in baked.images}
        sidecar = replace(baked.sidecar.with_files(files), source=source)
        for done, (kind, image) in enumerate(baked.images.items()):
            yield from write_map(staging / files[kind], image, Progress("Writing", done, len(baked.images)))
        if (room or folder.needs_mesh) and not settings.moves:
            mesh, pivot = staging / mesh_file(folder.name), subject.pivot - subject.origin
            try:
                yield from write_mesh(subject, mesh, pivot, sidecar.atlas_layout.cell_texels)
                sidecar = replace(sidecar, mesh=mesh.name)
            except OctaviewError as error:  # the impostor is of use without it
                notes.append(no_mesh_note(folder.name, error))
        yield from folder.write_targets(staging, sidecar)
    notes = [*notes, *folder.notes]
    if settings.target and settings.fit == "auto" and settings.why_unfitted and not settings.moves:
        notes.append(f"It is not fitted, since {settings.why_unfitted}.")
    if not (settings.fits or settings.auto or settings.moves) and 0 < settings.memory < sidecar.mebibytes:
        notes.append(
            f"It takes {sidecar.mebibytes:.3g} MiB: 'memory' counts only with a fit, 'auto' or 'share'."
        )
    return Impostor(folder.path, folder.sidecar, baked.reason, tuple(notes))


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
