"""A result of `project` as tracks for a compositing program."""

from collections.abc import Sequence

from bpy.types import Scene

from ...blender.scene.cameras import frame_rate
from ...core.camera.panorama import Panorama
from ...core.screen.paths import ScreenPath, screen_paths
from ...core.screen.positions import Positions, Shot
from ...errors import OctaviewError, listed
from ...formats.screen.compositing import after_effects, fusion, nuke
from ...formats.screen.compositing.plate import Plate
from ...formats.screen_settings import PositionFormat

_WRITERS = {"after-effects": after_effects.as_keyframe_data, "nuke": nuke.as_nodes, "fusion": fusion.as_tools}


def plate_of(scene: Scene, shot: Shot, frames: range, offset: int) -> Plate:
    aspect = 1.0 if shot.in_unreal else scene.render.pixel_aspect_x / scene.render.pixel_aspect_y
    return Plate(shot.size, aspect, frame_rate(scene), frames, scene.frame_start, offset)


class Composite:
    def __init__(self, frames: Sequence[Positions], plate: Plate) -> None:
        paths = screen_paths(frames if frames[0].frame <= frames[-1].frame else frames[::-1])
        self._plate = plate._replace(frames=plate.frames if plate.frames.step > 0 else plate.frames[::-1])
        self._paths = [path for path in paths if len(path.frames)]
        self._never_seen = [path for path in paths if not len(path.frames)]
        self._is_panorama = any(isinstance(frame.shot.view, Panorama) for frame in frames)
        if not self._paths:
            raise OctaviewError(
                f"Behind the camera in every frame, so there is nothing to track: {_names(paths)}. "
                "Choose other frames or objects."
            )

    def text(self, format: PositionFormat, *, is_file: bool) -> str:
        settings = nuke.project_settings(self._plate) if is_file and format == "nuke" else ""
        return settings + _WRITERS[format](self._paths, self._plate)

    def notes(self, format: PositionFormat) -> list[str]:
        paths, plate, notes = self._paths, self._plate, []
        if self._never_seen:
            notes.append(f"Left out, as behind the camera in every frame: {_names(self._never_seen)}.")
        if gapped := [path for path in paths if path.switches]:
            notes.append(f"Switched off while absent or behind the camera: {_names(gapped)}.")
        if self._is_panorama and paths[0].is_pin:
            notes.append("A panorama bends straight edges, so a pin fits at its corners alone.")
        if format == "after-effects":
            layers = f"{len(paths)} layers, for {_names(paths)} in that order" if paths[1:] else "a layer"
            notes.append(
                f"In a composition of {plate.description}, go to frame "
                f"{plate.from_zero(plate.frames[0])} and paste onto {layers}."
            )
        return notes


def _names(paths: Sequence[ScreenPath]) -> str:
    return listed(repr(path.name) for path in paths)
