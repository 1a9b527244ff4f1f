"""`octaview project` and `octaview camera`."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TextIO

from ..errors import UsageError
from ..formats.screen_settings import (
    CAMERA_FORMATS,
    POSITION_FORMATS,
    AnnotationSettings,
    MatrixSettings,
    ProjectSettings,
    UnrealLayout,
    UnrealViewport,
)
from ..settings.frames import ALL, parse_frames
from ..steps import finish
from .options import add_settings, given_settings
from .progress import ProgressPrinter


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    project = _add_command(subparsers, "project", "screen positions and boxes of objects", _project)
    project.add_argument(
        "--objects",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="objects or collections (default: the saved selection; "
        "all that renders for COCO and YOLO, or where no geometry is selected)",
    )
    project.add_argument(
        "--format",
        choices=list(POSITION_FORMATS),
        help="default: by the ending of -o (.json, .csv, .nk, .setting), else table",
    )
    project.add_argument(
        "--points-file", type=Path, metavar="CSV", help="project this file's name,x,y,z rows"
    )
    add_settings(project, ProjectSettings)

    drawing = project.add_argument_group("annotation")
    drawing.add_argument(
        "--annotate", type=Path, metavar="IMAGE", help="write an annotated PNG; #### stands for the frame"
    )
    drawing.add_argument(
        "--background",
        type=Path,
        metavar="IMAGE",
        help="the image or #### sequence to annotate and to name in labels, in place of a fresh render",
    )
    add_settings(drawing, AnnotationSettings)

    unreal = project.add_argument_group("Unreal viewport")
    unreal.add_argument(
        "--viewport", type=_size, metavar="WxH", help="give pixels as an Unreal window of this size would"
    )
    add_settings(unreal, UnrealLayout)

    camera = _add_command(subparsers, "camera", "the camera for Unreal, OpenCV or a graphics API", _camera)
    camera.add_argument(
        "--format",
        choices=list(CAMERA_FORMATS),
        required=True,
        help="fbx is for Sequencer and needs -o; the others are JSON",
    )
    add_settings(camera, MatrixSettings)


def _add_command(
    subparsers: argparse._SubParsersAction,
    name: str,
    summary: str,
    run: Callable[[argparse.Namespace, TextIO], None],
) -> argparse.ArgumentParser:
    parser = subparsers.add_parser(name, help=summary, description=f"Gives {summary}.")
    parser.add_argument("scene", type=Path, metavar="SCENE", help="a .blend file")
    parser.add_argument(
        "--camera", metavar="NAME", help="default: the active camera, or the timeline markers'"
    )
    parser.add_argument(
        "--frames",
        type=_frames,
        metavar="A-B",
        help="a frame, a range or 'all' (default: the saved frame; all for compositing and FBX)",
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: standard output")
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help="also replace files that Octaview did not write, or that were changed",
    )
    parser.add_argument(
        "--run-scripts", action="store_true", help="run the file's scripts and Python drivers"
    )
    parser.set_defaults(run=run)
    return parser


def _frames(text: str) -> str | range:
    try:
        return text if text.strip().lower() == ALL else parse_frames(text)
    except UsageError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def _size(text: str) -> dict[str, int]:
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[xX*,\N{MULTIPLICATION SIGN}]\s*(\d{1,9})\s*", text)):
        raise argparse.ArgumentTypeError(f"'{text}' is no size. Write it like 1920x1080.")
    return {"width": int(match[1]), "height": int(match[2])}


def _open(arguments: argparse.Namespace) -> dict[str, Any]:
    """Open the scene, and give the options that both commands share."""
    from ..api.screen.requests import open_scene

    scene = open_scene(arguments.scene, run_scripts=arguments.run_scripts)
    shared = ("camera", "frames", "output", "overwrite", "format")
    return {"scene": scene, **{name: getattr(arguments, name) for name in shared}}


def _project(arguments: argparse.Namespace, results: TextIO) -> None:
    from ..api.screen.projecting import ProjectJob

    viewport = given_settings(arguments, UnrealLayout)
    if viewport and not arguments.viewport:
        raise UsageError(f"--{next(iter(viewport)).replace('_', '-')} needs --viewport, such as 1920x1080.")
    drawing = given_settings(arguments, AnnotationSettings)
    if not arguments.annotate and (
        drawing or (arguments.background and arguments.format not in ("coco", "yolo"))
    ):
        raise UsageError(
            f"--{next(iter(drawing), 'background')} needs --annotate, with the picture to write."
        )
    job = ProjectJob(
        arguments.objects,
        viewport=arguments.viewport and UnrealViewport(**arguments.viewport, **viewport),
        drawing=AnnotationSettings(**drawing),
        points_file=arguments.points_file,
        annotate=arguments.annotate,
        background=arguments.background,
        **given_settings(arguments, ProjectSettings),
        **_open(arguments),
    )
    track = finish(job.steps(), ProgressPrinter())
    if not arguments.output:
        results.write(track.text())
    _report([*filter(None, [job.remark]), *track.notes], track.written)


def _camera(arguments: argparse.Namespace, results: TextIO) -> None:
    from ..api.screen.cameras import export_camera_steps

    steps = export_camera_steps(**given_settings(arguments, MatrixSettings), **_open(arguments))
    track = finish(steps, ProgressPrinter())
    if not arguments.output:
        results.write(track.text())
    _report(track.notes, [arguments.output] if arguments.output else [])


def _report(notes: Sequence[str], written: Sequence[Path]) -> None:
    for note in notes:
        print(f"octaview: note: {note}", file=sys.stderr)
    if written:
        shown = written if len(written) <= 3 else [written[0], "...", written[-1]]
        print(f"Wrote {', '.join(map(str, shown))}", file=sys.stderr)
