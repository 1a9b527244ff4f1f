"""Read the scene frame by frame, and find where its points are on screen."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, replace

from bpy.types import Object, Scene, ViewLayer

from ...blender.scene.instances import Drawable
from ...blender.scene.members import has_geometry, roles
from ...blender.scene.notes import unkeyed_notes
from ...blender.scene.reader import EvaluatedFrame, SceneReader
from ...blender.scratch import Scratch
from ...blender.screen.changes import Changes
from ...blender.screen.pictures import require_drawable
from ...blender.screen.points import PointReader
from ...blender.screen.shots import camera_shot
from ...blender.screen.visibility.meter import VisibilityMeter
from ...blender.typed import original, present
from ...core.screen.pins import upright_frames
from ...core.screen.positions import NamedPoints, Positions
from ...errors import OctaviewError
from ...formats.screen_settings import (
    ProjectSettings,
    UnrealViewport,
)
from ...steps import Progress, Steps
from .choosing import Choice
from .track import Track

_MOST_ROWS = 10_000_000


@dataclass(frozen=True)
class Measurement:
    """What one run of `project` measures, and through which camera."""

    scene: Scene
    layer: ViewLayer
    camera: Object | None  # None follows the scene's own, and its timeline markers
    frames: range
    viewport: UnrealViewport | None
    settings: ProjectSettings
    choice: Choice
    listed: NamedPoints | None  # from a points file, in place of the choice
    is_labelling: bool  # for COCO or YOLO
    with_boxes: bool = True

    def scene_reader(self, objects: Iterable[Object] | None = None) -> SceneReader:
        """Of some objects, or else of all that renders."""
        shown = roles(self.scene, self.layer)
        is_whole = self.choice.is_everything
        # Where only what renders is wanted, no hidden object has to be evaluated.
        heads = (group.root for group in self.choice.groups if group.root)
        if is_pins := self.settings.points == "pins":  # what marks a pin is often kept out of renders
            heads = (obj for group in self.choice.groups for obj in group.members)
        return SceneReader(
            self.scene,
            self.layer,
            shown if objects is None else {obj: shown[obj] for obj in objects if obj in shown},
            needed=[obj for obj in heads if not is_whole or obj.type == "ARMATURE" or not has_geometry(obj)],
            with_shapes=is_pins,
            camera=self.camera,
            narrow=objects is not None,
            is_still=len(self.frames) == 1,
        )

    def steps(self, track: Track, *, is_annotated: bool) -> Steps[None]:
        """Add the positions in each frame to `track`."""
        settings, choice = self.settings, self.choice
        objects = [obj for group in choice.groups for obj in group.members]
        # Origins alone take no geometry, except that a collection's is the centre of its box.
        is_bare = settings.points == "origins" and not self.with_boxes and all(g.root for g in choice.groups)
        read_objects = [] if is_bare else objects
        source = self.scene_reader(None if settings.visibility or choice.is_everything else read_objects)
        by_pixels = self.is_labelling and settings.visibility

        def counts(drawable: Drawable) -> bool:
            if drawable.is_matte and (self.is_labelling or choice.is_everything):
                return False
            return not by_pixels or meter.shows(drawable)

        reader = PointReader(
            choice.groups,
            settings.points,
            source.roles,
            counts=counts,
            with_looks=by_pixels,
            rendered_only=choice.is_everything,
        )

        def read(evaluated: EvaluatedFrame) -> tuple[NamedPoints, Positions]:
            shot = camera_shot(evaluated.camera, self.scene, self.viewport)
            if is_annotated or settings.visibility:
                require_drawable(*shot.size)
            changes = Changes().add(evaluated.depsgraph) if evaluated.continues else None
            points = self.listed or reader.read(evaluated.depsgraph, changes)
            if not self.with_boxes:
                points = replace(points, placed=None)
            if len(points.xyz) * len(self.frames) > _MOST_ROWS:
                raise OctaviewError(
                    f"{len(points.xyz):,} points over {len(self.frames):,} frames is more than the "
                    f"{_MOST_ROWS:,} rows of one run. Ask for fewer frames or objects."
                )
            track.notes += unkeyed_notes(source, [*objects, original(present(evaluated.camera))], evaluated)
            return points, Positions.measure(evaluated.frame, shot, points, indicators=settings.indicators)

        with Scratch() as scratch:
            measured: Generator[Positions | None, None, None]
            if settings.visibility:
                meter = VisibilityMeter(scratch, source, choice.groups, settings)
                measured = meter.each_frame(self.frames, read, track.notes)
            else:
                measured = source.each_frame(self.frames, lambda evaluated: read(evaluated)[1])
            for positions in scratch.enter_context(closing(measured)):
                if positions:
                    track.pixels.append(positions)
                yield Progress("Projecting", len(track.pixels), len(self.frames))
        if track.pixels[0].points.pin_windings and settings.pin_order == "upright":
            track.pixels[:] = upright_frames(track.pixels)
