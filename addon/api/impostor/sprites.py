"""Render a model's motions into a sprite sheet."""

import json
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Object

from ...atlas.clips import in_words
from ...batch.summary import has_reports, list_output
from ...blender.bake.motion.clips import find_clips
from ...blender.bake.motion.poses import MotionReader
from ...blender.bake.selection import select
from ...blender.bake.sprites import SpriteRenderer
from ...blender.gpu.context import look_ahead
from ...blender.scratch import Scratch
from ...blender.typed import current_layer
from ...core.impostor.figures import Figure
from ...core.sprites.framing import SpriteFraming, reach, ring_bases
from ...core.sprites.sheets import shelve
from ...errors import OctaviewError
from ...formats.sprites.folder import SHEETS, SpriteFolder, preview_path
from ...formats.sprites.sheet import sheet_path
from ...settings.presets import sprite_settings
from ...settings.sprites import LARGEST_CELL, SpriteSettings
from ...steps import Progress, Steps, finish
from .baking import extras_finder
from .destination import destination
from .posing import read_performance
from .sprite_files import write_sheet

_USUAL_POSES = 32
_MOST_SPRITES, _LARGEST_SHEET, _LARGEST_FOR_PHONES = 16384, 8192, 4096
_SHRINK = "Ask for fewer actions, poses or views, or a smaller cell."


@dataclass(frozen=True)
class SpriteSheet:
    path: Path  # of its JSON file
    description: str
    notes: tuple[str, ...] = ()

    @property
    def content(self) -> dict[str, Any]:
        return json.loads(self.path.read_bytes())

    @property
    def preview(self) -> Path:
        return preview_path(self.path)

    @property
    def summary(self) -> str:
        return " ".join([f"{self.description}.", *self.notes])


def actions(objects: Sequence[Object] | None = None) -> list[str]:
    """The names of what those objects can play, or else all that the scene renders."""
    return [clip.name for clip in find_clips(select(current_layer(), objects).objects)]


def sprites(
    directory: str | Path,
    objects: Sequence[Object] | None = None,
    *,
    name: str | None = None,
    preset: str | Path | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> SpriteSheet:
    """Render objects, or else all that the current scene renders, into `directory/<name>/`."""
    return finish(sprite_steps(directory, objects, sprite_settings(preset, **settings), name), on_progress)


def sprite_steps(
    directory: str | Path,
    objects: Sequence[Object] | None,
    settings: SpriteSettings,
    name: str | None = None,
    source: dict[str, Any] | None = None,
    *,
    by_name: bool = True,
) -> Steps[SpriteSheet]:
    """`sprites` as a generator that yields its progress. Closing it cancels it."""
    chosen, root = select(current_layer(), objects)
    is_listed = not source and has_reports(Path(directory))  # a batch lists its own
    directory, name, source = destination(SHEETS, directory, name, source, chosen, root)
    folder = SpriteFolder(sheet_path(directory, name), source)
    with folder.staging() as staging, Scratch() as scratch:
        if settings.renderer != "cycles":
            scratch.enter_context(look_ahead())
        extras = extras_finder(objects, settings.keep, by_name=by_name)
        reader = MotionReader(scratch, chosen, root, extras, settings, lambda _: _USUAL_POSES)
        if (count := reader.fewest_poses * settings.views) > _MOST_SPRITES:
            raise OctaviewError(f"That is {count:,} sprites, and a sheet holds {_MOST_SPRITES:,}. {_SHRINK}")
        performance = yield from read_performance(reader, allow_missing=settings.missing_textures)
        framing = _framing(performance.figures, settings)
        with closing(SpriteRenderer(framing, settings)) as renderer:
            shown = yield from performance.each(
                "Rendering poses", lambda _, pose: renderer.render(pose.subject, pose.figure)
            )
            renderer.catch_up()
        poses = [shown.get(number) or renderer.nothing() for number in range(len(performance.poses))]
        size = yield from write_sheet(folder, staging, framing, performance.clips, poses, settings)
    notes = performance.notes
    if max(size) > _LARGEST_FOR_PHONES:
        notes.append(f"Some phones cannot hold a sheet over {_LARGEST_FOR_PHONES} pixels across.")
    used, reason = renderer.chosen
    sides = f"{settings.views} sides" if settings.views > 1 else "one side"
    description = f"{in_words(performance.clips)} from {sides}, in {size[0]} x {size[1]}, with {used}"
    description += reason and f" because {reason}"
    notes += list_output(SHEETS.name, folder.path, description) if is_listed else []
    return SpriteSheet(folder.path, description, tuple(notes))


def _framing(figures: Sequence[Figure], settings: SpriteSettings) -> SpriteFraming:
    bases = ring_bases(settings.views, settings.elevation)
    framing = SpriteFraming.around(figures, bases, settings.cell, settings.pixels_per_unit)
    if max(framing.size) > LARGEST_CELL:
        raise OctaviewError(
            f"At {settings.pixels_per_unit:g} pixels per unit it is {max(framing.size):,} pixels across, "
            f"and a cell holds {LARGEST_CELL}. Ask for fewer."
        )
    extents = np.concatenate([np.diff(reach(figure, bases), axis=0)[0] for figure in figures])
    side = max(shelve(np.ceil(extents * framing.pixels_per_unit).astype(int) + 1)[1])
    if side > _LARGEST_SHEET:
        raise OctaviewError(
            f"The sheet would be {side:,} pixels across, and may be {_LARGEST_SHEET}. {_SHRINK}"
        )
    return framing
