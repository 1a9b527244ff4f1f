"""Cameras out to Unreal, OpenCV and graphics APIs, and in from Unreal."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Camera, Object, Scene

from ...blender.scene.cameras import (
    camera_view,
    find_camera,
    focus_distance,
    frame_rate,
    set_camera,
    unit_scale,
)
from ...blender.scene.notes import unkeyed_notes
from ...blender.scene.reader import EvaluatedFrame, SceneReader
from ...blender.screen.fbx_export import sequence_fbx
from ...blender.screen.shots import camera_shot, flat_view, unreal_camera
from ...blender.typed import expect, original, present
from ...core.camera.view import View
from ...errors import OctaviewError, UsageError, nearest_hint
from ...files.destinations import require_suffix, results_writer
from ...formats.screen import camera_values as values
from ...formats.screen.sequence import camera_sequence, sequencer_notes
from ...formats.screen.unreal_text import parse_transform
from ...formats.screen_settings import CAMERA_FORMATS, FILE_CONTENTS, CameraFormat, MatrixSettings
from ...steps import Progress, Steps, finish
from .requests import Frames, frames_of, scene_and_layer, scene_notes


@dataclass(frozen=True)
class CameraTrack:
    format: CameraFormat
    frames: list[dict[str, Any]]
    notes: list[str]
    frame_rate: Fraction

    def text(self) -> str:
        """JSON. For an FBX, of the `unreal` values that it was made from."""
        return values.as_json("unreal" if self.format == "fbx" else self.format, self.frame_rate, self.frames)


def export_camera(format: CameraFormat | None = None, **options: Any) -> CameraTrack:
    """The camera's values in each frame. `export_camera_steps` lists the options."""
    return finish(export_camera_steps(format, **options))


def export_camera_steps(
    format: CameraFormat | None,
    *,
    scene: Scene | None = None,
    camera: Object | str | None = None,
    frames: Frames = None,
    output: str | PathLike[str] | None = None,
    overwrite: bool = False,
    **settings: Any,
) -> Steps[CameraTrack]:
    """`settings` are the fields of MatrixSettings. `format` defaults to "unreal"; for a .fbx, "fbx"."""
    format = format or ("fbx" if Path(output or "").suffix.lower() == ".fbx" else "unreal")
    if format == "fbx" and not output:
        raise UsageError("An FBX is a binary file. Name one to write, such as camera.fbx (-o).")
    if format not in CAMERA_FORMATS:
        raise UsageError(f"There is no camera format '{format}'. {nearest_hint(format, CAMERA_FORMATS)}")
    if settings and format != "matrices":
        raise UsageError(f"'{next(iter(settings))}' applies to the format 'matrices' alone. Leave it out.")
    scene, layer = scene_and_layer(scene)
    chosen = frames_of(scene, frames, is_animation=format == "fbx")
    source = SceneReader(
        scene, layer, {}, camera=find_camera(scene, camera), narrow=True, is_still=len(chosen) == 1
    )
    paths = [Path(output)] if output else []
    writer = results_writer(paths, [Path(bpy.data.filepath)], overwrite=overwrite)
    for path in paths:
        require_suffix(path, *FILE_CONTENTS[format])
    track = CameraTrack(format, [], scene_notes(scene), frame_rate(scene))
    reader = _CameraReader(
        scene, "unreal" if format == "fbx" else format, MatrixSettings.from_values(settings)
    )

    def read(evaluated: EvaluatedFrame) -> dict[str, Any]:
        described = reader.read(evaluated)
        track.notes.extend(unkeyed_notes(source, [original(present(evaluated.camera))], evaluated))
        return described

    for frame in source.each_frame(chosen, read):
        track.frames.append(frame)
        yield Progress("Reading the camera", len(track.frames), len(chosen))
    if format == "fbx":
        sequence = camera_sequence(track.frames, track.frame_rate, scene.name)
        track.notes.extend(sequencer_notes(sequence))
        writer.write([(paths[0], sequence_fbx(sequence, scene))])
    else:
        writer.write((path, track.text().encode()) for path in paths)
    return track


class _CameraReader:
    def __init__(self, scene: Scene, format: CameraFormat, matrices: MatrixSettings) -> None:
        self._scene, self._format, self._matrices = scene, format, matrices
        self._rotation: Sequence[float] | None = None

    def read(self, evaluated: EvaluatedFrame) -> dict[str, Any]:
        lens = camera_view(evaluated.camera, self._scene)  # which refuses None
        frame, camera = evaluated.frame, present(evaluated.camera)
        name, scale = camera.name, unit_scale(self._scene)
        whole = flat_view(name, lens)
        # Unreal has no render border. The others describe the image that Blender writes.
        cropped = self._scene.render.use_crop_to_border and self._format != "unreal"
        view = flat_view(name, camera_shot(camera, self._scene).view) if cropped else whole
        head = {"frame": frame, "camera": name, "width": view.size[0], "height": view.size[1]}
        if self._format == "unreal":
            in_unreal = unreal_camera(name, view, scale, self._rotation)
            self._rotation = in_unreal.rotation
            data = expect(camera.data, Camera)
            f_stop = data.dof.aperture_fstop if data.dof and data.dof.use_dof else None
            focus = values.focus_values(focus_distance(camera), f_stop, scale)
            return head | values.unreal_values(in_unreal, data.lens) | focus
        if self._format == "matrices":
            api = self._matrices.api
            view = view.to_unreal_world(unit_scale=scale) if api == "unreal" else view
            return head | values.matrix_values(view, api, self._matrices.vectors)
        if not (view.perspective and view.is_rigid and view.is_right_handed):
            kind = "mirrored or sheared" if view.perspective else "orthographic"
            raise OctaviewError(
                f"Camera '{name}' is {kind}, which K, R and t cannot describe. Export matrices."
            )
        return head | values.opencv_values(view)


def camera_from_unreal(
    location: str | Sequence[float] = (0, 0, 0),
    rotation: str | Sequence[float] = (0, 0, 0),
    fov: float = 90.0,
    *,
    size: Sequence[int] | None = None,
    ortho_width: float | None = None,
    off_center: Sequence[float] = (0, 0),
    scene: Scene | None = None,
    name: str = "Unreal Camera",
) -> Object:
    """Add the active camera that shows what an Unreal camera with a constrained aspect ratio does.

    `location` and `rotation` (pitch, yaw, roll) may be the text that Unreal's Copy gives.
    `size` sets the scene's resolution; without it the resolution stays, and gives the aspect ratio.
    """
    scene, _ = scene_and_layer(scene)
    render = scene.render
    shape = size or (render.resolution_x * render.pixel_aspect_x, render.resolution_y * render.pixel_aspect_y)
    try:
        view = View.from_unreal(
            _pasted(location, "location"),
            _pasted(rotation, "rotation"),
            fov,
            (0, 0, *shape),
            shape[0] / shape[1] if shape[1] else math.nan,
            constrain_aspect=True,
            ortho_width=ortho_width,
            off_center=off_center,
        )
    except ValueError as error:
        raise UsageError(f"That is no Unreal camera: {error}.") from error
    camera = bpy.data.objects.new(name, bpy.data.cameras.new(name))
    set_camera(camera, scene if size else None, view.to_blender_world(unit_scale=unit_scale(scene)))
    scene.collection.objects.link(camera)
    scene.camera = camera
    return camera


def transform_on_clipboard() -> dict[str, Sequence[float]]:
    """The "location", the "rotation" or both, as Unreal's Copy has put them there."""
    location, rotation = parse_transform(present(bpy.context.window_manager).clipboard)
    return {name: value for name, value in (("location", location), ("rotation", rotation)) if value}


def _pasted(value: str | Sequence[float], kind: str) -> Sequence[float]:
    if not isinstance(value, str):
        return value
    found = parse_transform(value)[kind == "rotation"]
    if found is None:
        raise OctaviewError(f"{value.strip()[:60]!r} holds no {kind}. Copy the camera's {kind} in Unreal.")
    return found
