"""Bake one impostor into a folder."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...atlas.maps import map_file
from ...atlas.sheet import Room
from ...blender.bake.displacement import include_displacement
from ...blender.bake.extras import ExtrasFinder, find_extras
from ...blender.bake.missing import require_libraries, require_textures
from ...blender.bake.near_mesh.writing import write_mesh
from ...blender.bake.neutral_images import with_neutral_images
from ...blender.bake.selection import require_bakeable, select
from ...blender.bake.subject import Subject, capture
from ...blender.gpu.context import look_ahead
from ...blender.scene.cameras import unit_scale
from ...blender.scratch import Scratch
from ...blender.typed import current_layer, current_scene
from ...files.names import mesh_file, safe_name
from ...files.png import png_steps
from ...files.staging import recover, writing
from ...formats.impostor.folder_names import OpenFile, choose_folder, plainest_name
from ...formats.impostor.sources import Asset, sidecar_path
from ...settings.bake import BakeSettings
from ...settings.presets import bake_settings
from ...steps import Progress, Steps, finish
from ..provenance import made_unsaved, open_file_record
from .atlas_baking import bake_maps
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
) -> Steps[Impostor]:
    """`bake` as a generator that yields its progress. Closing it cancels the bake.

    Objects that were asked for `by_name` are baked even if they are colliders or lower levels of detail.
    With a `room`, the impostor is a piece for a set.
    """
    scene, view_layer = current_scene(), current_layer()
    chosen, root = select(view_layer, objects, root)
    directory = Path(directory).absolute()
    recover(directory)
    name = safe_name(name) if name else _folder_name(directory, scene, root)
    if not source:
        source = open_file_record(directory, scene, chosen if root else ())
        if root and root not in chosen:  # an empty, say, by which the next bake has to find this one
            source["part"] = root.name
    if settings.missing_textures:  # so that `check` allows them too
        source = {**source, "missing_textures": True}
    folder = ImpostorFolder(sidecar_path(directory, name))
    # Staging comes first, so that a folder that cannot be written fails before the work.
    settings = folder.continuing(settings)
    settings.require_memory()
    with folder.baking(settings) as staging, Scratch() as scratch:
        if settings.renderer != "cycles":
            scratch.enter_context(look_ahead())
        extras = extras_finder(objects, settings, by_name=by_name)
        subject = yield from read_subject(
            scratch, chosen, extras, settings.frame, root, allow_missing=settings.missing_textures
        )
        source = {
            **source,
            "frame": subject.frame,
            **({"left_out": subject.left_out} if subject.left_out else {}),
        }
        baked = yield from with_neutral_images(subject, bake_maps(subject, settings, unit_scale(scene), room))
        sidecar = replace(
            baked.sidecar, maps={kind: map_file(folder.name, kind) for kind in baked.images}, source=source
        )
        for done, (kind, image) in enumerate(baked.images.items()):
            yield from write_map(
                staging / sidecar.maps[kind], image, Progress("Writing", done, len(baked.images))
            )
        mesh, pixels = staging / mesh_file(folder.name), sidecar.atlas_layout.cell_texels
        if (room or folder.needs_mesh) and (yield from write_mesh(subject, mesh, pixels)):
            sidecar = replace(sidecar, mesh=mesh.name)
        yield from folder.write_targets(staging, sidecar)
    notes = [*subject.notes, *folder.notes]
    if settings.target and settings.fit == "auto" and settings.why_unfitted:
        notes.append(f"It is not fitted, since {settings.why_unfitted}.")
    if not (settings.fits or settings.auto) and 0 < settings.memory < sidecar.mebibytes:
        notes.append(
            f"It takes {sidecar.mebibytes:.3g} MiB: 'memory' counts only with a fit, 'auto' or 'share'."
        )
    return Impostor(folder.path, folder.sidecar, baked.reason, tuple(notes))


def _folder_name(directory: Path, scene: Scene, root: Object | None) -> str:
    asset = Asset(bpy.data.filepath, "", "objects", root.name) if root else Asset(bpy.data.filepath, "")
    open_file = OpenFile(scene.name, partial(made_unsaved, scene))
    with writing(directory):
        return choose_folder(directory, replace(asset, name=plainest_name(asset)), open_file).name


def extras_finder(objects: Sequence[Object] | None, settings: BakeSettings, *, by_name: bool) -> ExtrasFinder:
    # Whoever picks a ground out of a scene means it.
    keep = settings.keep if objects is None else (*settings.keep, "ground")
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
