"""Make many impostors or sprite sheets. Other Blenders do the work, so the open file stays as it is."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import bpy
from bpy.types import Collection

from ...batch.claims import file_assets, part_asset
from ...batch.inputs import find_files
from ...batch.kinds import ProductSettings, new_batch
from ...batch.outcomes import Outcome, tally
from ...batch.run import Batch
from ...batch.summary import CONTACT_SHEET
from ...blender.bake.splitting import FilePart, contents, list_parts, part_names, parts_of, without_extras
from ...blender.like_this import worker_like_this_blender
from ...blender.scene.importing.dependencies import point_cache_folder
from ...blender.silence import quiet
from ...errors import OctaviewError
from ...formats.impostor.set_sidecar import read_set
from ...settings.batch import BatchSettings
from ...settings.presets import bake_settings, batch_settings, sprite_settings
from ...steps import Progress, Steps, finish

Inputs = str | Path | Sequence[str | Path]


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
    def not_good_enough(self) -> int:
        return sum(bool(each.verdict and each.verdict.grade == "poor") for each in self.outcomes)

    @property
    def contact_sheet(self) -> Path:
        return self.directory / CONTACT_SHEET


def bake_library(
    inputs: Inputs,
    directory: str | Path,
    *,
    preset: str | Path | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> list[Outcome]:
    """Bake files and folders as `octaview bake` does.

    `settings` may also be per, jobs, timeout, force, verdicts and share.
    """
    options = batch_settings(preset, **_take_options(settings))
    steps = files_steps(_paths(inputs), Path(directory), bake_settings(preset, **settings), options)
    return finish(steps, on_progress).outcomes


def sprite_library(
    inputs: Inputs,
    directory: str | Path,
    *,
    preset: str | Path | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> list[Outcome]:
    """Render files and folders as `octaview sprites` does.

    `settings` may also be per, jobs, timeout and force.
    """
    options = BatchSettings.from_values(_take_options(settings))
    steps = files_steps(_paths(inputs), Path(directory), sprite_settings(preset, **settings), options)
    return finish(steps, on_progress).outcomes


def _take_options(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: settings.pop(name) for name in BatchSettings.declared() & settings.keys()}


def _paths(inputs: Inputs) -> list[Path]:
    return [Path(inputs)] if isinstance(inputs, (str, Path)) else list(map(Path, inputs))


def files_steps(
    inputs: Sequence[Path], directory: Path, settings: ProductSettings, options: BatchSettings
) -> Steps[LibraryRun]:
    assets = file_assets(find_files(inputs))
    batch = new_batch(
        assets, directory, settings, options, worker_like_this_blender, only_file=len(assets) == 1
    )
    return (yield from _run_steps(directory, batch))


def marked_assets_steps(
    directory: Path, settings: ProductSettings, options: BatchSettings
) -> Steps[LibraryRun]:
    return open_file_steps(list_parts("asset"), directory, settings, options)


def collection_steps(
    collection: Collection,
    directory: Path,
    settings: ProductSettings,
    options: BatchSettings,
    *,
    as_one: bool,
) -> Steps[LibraryRun]:
    """An impostor of each object and collection in it, or with `as_one` of all together."""
    if as_one and collection.is_embedded_data:
        raise OctaviewError("The scene's own collection cannot be baked as one. Choose a collection.")
    parts = parts_of([collection] if as_one else without_extras(contents(collection), settings.keep))
    if not parts:
        raise OctaviewError(f"'{collection.name}' has no geometry that renders. Choose another collection.")
    return open_file_steps(parts, directory, settings, options)


def open_file_steps(
    parts: Sequence[FilePart], directory: Path, settings: ProductSettings, options: BatchSettings
) -> Steps[LibraryRun]:
    """Parts of the open file, as they are now."""
    if not bpy.data.filepath:
        raise OctaviewError("Save the file first: its path is how a rerun knows what it has made.")
    (file,) = file_assets([Path(bpy.data.filepath)])
    assets = [part_asset(file, *part, only_file=True) for part in parts]
    with TemporaryDirectory(prefix="octaview-") as folder:
        # Without a window, Blender does not notice changes.
        copy = _save_copy(Path(folder)) if bpy.data.is_dirty or bpy.app.background else None
        batch = new_batch(assets, directory, settings, options, worker_like_this_blender, unsaved_copy=copy)
        batch.contents[file.file] = set(part_names())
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
