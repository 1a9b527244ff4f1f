"""Bake many impostors. Other Blender processes do the work, so the open file stays as it is."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import bpy
from bpy.types import Collection

from ...batch.claims import file_assets, part_asset
from ...batch.inputs import find_files
from ...batch.run import Batch
from ...batch.sharing import batch_kind
from ...batch.summary import CONTACT_SHEET, Outcome, tally
from ...blender.bake.splitting import FilePart, contents, list_parts, parts_of, without_extras
from ...blender.like_this import worker_like_this_blender
from ...blender.scene.importing.dependencies import point_cache_folder
from ...blender.silence import quiet
from ...errors import OctaviewError
from ...formats.impostor.set_sidecar import read_set
from ...settings.bake import BakeSettings
from ...settings.batch import BatchSettings
from ...settings.presets import bake_settings, batch_settings
from ...steps import Progress, Steps, finish


class LibraryRun(NamedTuple):
    """What came of a run into a folder."""

    directory: Path
    outcomes: list[Outcome]
    notes: Sequence[str] = ()  # on the run as a whole
    set_mebibytes: float = 0.0  # 0 where there is no set

    @property
    def tally(self) -> str:
        return tally(self.outcomes)

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status == "failed"]

    @property
    def contact_sheet(self) -> Path:
        return self.directory / CONTACT_SHEET


def bake_library(
    inputs: str | Path | Sequence[str | Path],
    directory: str | Path,
    *,
    preset: str | Path | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> list[Outcome]:
    """Bake files and folders as `octaview bake` does.

    `settings` may also be per, jobs, timeout, force and share.
    """
    options = batch_settings(
        preset, **{name: settings.pop(name) for name in BatchSettings.declared() & settings.keys()}
    )
    paths = [Path(inputs)] if isinstance(inputs, (str, Path)) else list(map(Path, inputs))
    steps = files_steps(paths, Path(directory), bake_settings(preset, **settings), options)
    return finish(steps, on_progress).outcomes


def files_steps(
    inputs: Sequence[Path], directory: Path, settings: BakeSettings, options: BatchSettings
) -> Steps[LibraryRun]:
    assets = file_assets(find_files(inputs))
    batch = batch_kind(options)(
        assets, directory, settings, options, worker_like_this_blender, only_file=len(assets) == 1
    )
    return (yield from _run_steps(directory, batch))


def marked_assets_steps(directory: Path, settings: BakeSettings, options: BatchSettings) -> Steps[LibraryRun]:
    return open_file_steps(list_parts("asset"), directory, settings, options)


def collection_steps(
    collection: Collection, directory: Path, settings: BakeSettings, options: BatchSettings, *, as_one: bool
) -> Steps[LibraryRun]:
    """An impostor of each object and collection in it, or with `as_one` of all together."""
    if as_one and collection.is_embedded_data:
        raise OctaviewError("The scene's own collection cannot be baked as one. Choose a collection.")
    parts = parts_of([collection] if as_one else without_extras(contents(collection), settings.keep))
    if not parts:
        raise OctaviewError(f"'{collection.name}' has no geometry that renders. Choose another collection.")
    return open_file_steps(parts, directory, settings, options)


def open_file_steps(
    parts: Sequence[FilePart], directory: Path, settings: BakeSettings, options: BatchSettings
) -> Steps[LibraryRun]:
    """Parts of the open file, as they are now."""
    if not bpy.data.filepath:
        raise OctaviewError("Save the file first: its path is how a rerun knows its impostors.")
    (file,) = file_assets([Path(bpy.data.filepath)])
    assets = [part_asset(file, *part, only_file=True) for part in parts]
    with TemporaryDirectory(prefix="octaview-") as folder:
        # Without a window, Blender does not notice changes.
        copy = _save_copy(Path(folder)) if bpy.data.is_dirty or bpy.app.background else None
        batch = batch_kind(options)(
            assets, directory, settings, options, worker_like_this_blender, unsaved_copy=copy
        )
        return (yield from _run_steps(directory, batch))


def _run_steps(directory: Path, batch: Batch) -> Steps[LibraryRun]:
    outcomes = yield from batch.steps()
    mebibytes = read_set(batch.set_sidecar).mebibytes if batch.set_sidecar else 0.0
    return LibraryRun(directory, outcomes, batch.notes, mebibytes)


def _save_copy(folder: Path) -> Path:
    if unsaved := [f"'{image.name}'" for image in bpy.data.images if image.is_dirty and image.users]:
        raise OctaviewError(f"Images have unsaved changes: {', '.join(unsaved)}. Save or pack them first.")
    copy = folder / Path(bpy.data.filepath).name
    try:
        with quiet():
            bpy.ops.wm.save_as_mainfile(filepath=str(copy), copy=True, compress=False)
    except RuntimeError as error:
        raise OctaviewError(f"Cannot save a copy to bake from: {str(error).strip()}") from error
    caches = point_cache_folder(Path(bpy.data.filepath))
    if caches.is_dir():  # Blender looks for them beside the file
        shutil.copytree(caches, point_cache_folder(copy))
    return copy
