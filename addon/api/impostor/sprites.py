"""Render a model's motions into a sprite sheet."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Object

from ...blender.bake.displacement import include_displacement
from ...blender.bake.missing import require_libraries, require_textures
from ...blender.bake.motion.clips import find_clips
from ...blender.bake.motion.poses import Motion, MotionReader, Pose
from ...blender.bake.neutral_images import with_neutral_images
from ...blender.bake.selection import require_bakeable, select
from ...blender.bake.sprites import SpriteRenderer
from ...blender.gpu.context import look_ahead
from ...blender.scratch import Scratch
from ...blender.typed import current_layer
from ...core.sprites.cells import Sprite
from ...core.sprites.framing import Figure, SpriteFraming, ring_bases
from ...core.sprites.sheets import shelve
from ...errors import OctaviewError
from ...formats.sprites.folder import SHEETS, SpriteFolder, preview_path
from ...formats.sprites.sheet import sheet_path
from ...settings.presets import sprite_settings
from ...settings.sprites import LARGEST_CELL, SpriteSettings
from ...steps import Progress, Steps, finish, staged_as
from .baking import extras_finder
from .destination import destination
from .sprite_files import write_sheet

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
    directory, name, source = destination(SHEETS, directory, name, source, chosen, root)
    folder = SpriteFolder(sheet_path(directory, name), source)
    with folder.staging() as staging, Scratch() as scratch:
        if settings.renderer != "cycles":
            scratch.enter_context(look_ahead())
        extras = extras_finder(objects, settings.keep, by_name=by_name)
        reader = MotionReader(scratch, chosen, root, extras, settings)
        if (count := reader.most_poses * settings.views) > _MOST_SPRITES:
            raise OctaviewError(f"That is {count:,} sprites, and a sheet holds {_MOST_SPRITES:,}. {_SHRINK}")
        motions = yield from reader.read()
        figures = yield from _figures(reader, motions, settings)
        framing = _framing(list(figures.values()), settings)
        rendered: list[list[list[Sprite]]] = []
        with closing(SpriteRenderer(framing, settings)) as renderer:
            for motion in motions:
                rendered.append([])
                with ExitStack() as undo:
                    yield from reader.play(undo, motion.clip)
                    for pose in motion.poses:
                        progress = Progress("Rendering poses", sum(map(len, rendered)), _pose_count(motions))
                        steps = _render(renderer, pose, figures.get(pose.subject))
                        rendered[-1].append((yield from staged_as(progress, steps)))
        size = yield from write_sheet(folder, staging, framing, motions, rendered, settings)
    notes = dict.fromkeys(note for pose in _poses(motions) for note in pose.subject.notes)
    if max(size) > _LARGEST_FOR_PHONES:
        notes[f"Some phones cannot hold a sheet over {_LARGEST_FOR_PHONES} pixels across."] = None
    used, reason = renderer.chosen
    description = (
        f"{settings.views} views of {', '.join(map(_in_words, motions))}, in {size[0]} x {size[1]}, "
        f"with {used}{f' because {reason}' if reason else ''}"
    )
    return SpriteSheet(folder.path, description, tuple(notes))


def _figures(
    reader: MotionReader, motions: Sequence[Motion], settings: SpriteSettings
) -> Steps[dict[object, Figure]]:
    """By subject, for the poses in which anything shows."""
    shown = [pose.subject for pose in _poses(motions) if len(pose.subject.shown_points())]
    first = shown[0] if shown else motions[0].poses[0].subject
    require_libraries(first)
    require_bakeable(first)
    for done, subject in enumerate(shown):
        yield Progress("Framing", done, len(shown))
        require_textures(subject, allow_missing=settings.missing_textures)
    for motion in motions:
        displaced = [p.subject for p in motion.poses if any(m.moves_geometry for m in p.subject.materials)]
        with ExitStack() as undo:
            yield from reader.play(undo, motion.clip) if displaced else ()
            for subject in set(displaced).intersection(shown):
                yield from with_neutral_images(subject, include_displacement(subject))
    pivots = {pose.subject: pose.pivot for pose in _poses(motions)}
    return {subject: Figure(subject.hull, pivots[subject]) for subject in shown}


def _framing(figures: Sequence[Figure], settings: SpriteSettings) -> SpriteFraming:
    bases = ring_bases(settings.views, settings.elevation)
    framing = SpriteFraming.around(figures, bases, settings.cell, settings.pixels_per_unit)
    if max(framing.size) > LARGEST_CELL:
        raise OctaviewError(
            f"At {settings.pixels_per_unit:g} pixels per unit it is {max(framing.size):,} pixels across, "
            f"and a cell holds {LARGEST_CELL}. Ask for fewer."
        )
    extents = np.concatenate([np.diff(figure.reach(bases), axis=0)[0] for figure in figures])
    side = max(shelve(np.ceil(extents * framing.pixels_per_unit).astype(int) + 1)[1])
    if side > _LARGEST_SHEET:
        raise OctaviewError(
            f"The sheet would be {side:,} pixels across, and may be {_LARGEST_SHEET}. {_SHRINK}"
        )
    return framing


def _render(renderer: SpriteRenderer, pose: Pose, figure: Figure | None) -> Steps[list[Sprite]]:
    if figure is None:
        return renderer.nothing()
    return (yield from with_neutral_images(pose.subject, renderer.render(pose.subject, figure)))


def _poses(motions: Sequence[Motion]) -> Iterator[Pose]:
    return (pose for motion in motions for pose in motion.poses)


def _pose_count(motions: Sequence[Motion]) -> int:
    return sum(len(motion.poses) for motion in motions)


def _in_words(motion: Motion) -> str:
    count, timing = len(motion.poses), motion.timing
    traits = [f"{count} poses" if count > 1 else "one pose"]
    if timing.loops:
        traits.append("a loop")
    if timing.travel.any():
        traits.append("kept in place")
    return f"'{motion.name}' ({', '.join(traits)})" if motion.clip else ", ".join(traits)
