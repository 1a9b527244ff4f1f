"""The files that one run of `project` reads and writes."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from bpy.types import Scene

from ...errors import UsageError
from ...files.destinations import numbered, require_suffix
from ...files.places import require_file
from ...formats.screen.classes_file import ClassesFile
from ...formats.screen_settings import FILE_CONTENTS, PositionFormat

File = str | PathLike[str] | None


class ProjectFiles(NamedTuple):
    results: list[Path]
    annotations: list[Path]  # one for each frame, or none
    backgrounds: list[Path]  # likewise
    image_names: list[str]  # that labels refer to, one for each frame


def name_files(
    scene: Scene, frames: range, format: PositionFormat, output: File, annotate: File, background: File
) -> ProjectFiles:
    if annotate and Path(annotate).suffix.lower() != ".png":
        raise UsageError(f"Annotated pictures are PNG files. End '{annotate}' with .png.")
    annotations = numbered(Path(annotate), frames) if annotate else []
    backgrounds = _background_paths(Path(background), frames) if background else []
    image_names = _image_names(scene, frames, backgrounds)
    results = _result_paths(Path(output), format, frames, image_names) if output else []
    if {path.resolve() for path in results} & {path.resolve() for path in annotations}:
        raise UsageError("The results and the annotated picture have one name. Give each its own.")
    return ProjectFiles(results, annotations, backgrounds, image_names)


def require_format(path: Path, format: PositionFormat) -> None:
    """Refuse, before any work, a file that does not go with the format."""
    require_suffix(path, *FILE_CONTENTS[format])
    if format == "yolo":
        ClassesFile.read(path.parent)


def _background_paths(background: Path, frames: range) -> list[Path]:
    paths = numbered(background, frames) if "#" in background.name else [background] * len(frames)
    for path in paths:
        require_file(path)
    return paths


def _image_names(scene: Scene, frames: range, backgrounds: Sequence[Path]) -> list[str]:
    """Labels belong to the clean images: those given, or else those that the scene renders."""
    names = [path.name for path in backgrounds]
    if len(set(names)) == len(frames):
        return names
    if scene.render.is_movie_format:
        return [f"{frame:04}.png" for frame in frames]
    return [Path(scene.render.frame_path(frame=frame)).name for frame in frames]


def _result_paths(
    output: Path, format: PositionFormat, frames: range, image_names: Sequence[str]
) -> list[Path]:
    """One file, but for YOLO one for each frame. In a folder, those are named after the images."""
    if format != "yolo":
        return [output]
    if output.is_dir() or not output.suffix:
        return [output / Path(name).with_suffix(".txt") for name in image_names]
    return numbered(output, frames)
