"""`octaview check`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TextIO

from ..errors import OctaviewError
from ..files.places import source_file
from ..formats.impostor.sidecar import read_sidecar
from ..settings.check import CheckSettings
from .options import add_settings, given_settings
from .progress import ProgressPrinter


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser("check", help="measure how closely an impostor matches its source")
    parser.add_argument("sidecar", type=Path, metavar="SIDECAR", help="the impostor's .octaview.json")
    parser.add_argument(
        "--source", type=Path, metavar="INPUT", help="default: the file that the sidecar names"
    )
    parser.add_argument("--objects", nargs="+", metavar="NAME", help="default: those that were baked")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="REPORT",
        help="a .html or .json file, or a folder; both are written",
    )
    add_settings(parser, CheckSettings)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace, results: TextIO) -> None:
    settings = CheckSettings.from_values(given_settings(arguments, CheckSettings))
    record = read_sidecar(arguments.sidecar).source or {}
    source = arguments.source or source_file(record, arguments.sidecar.parent / "..")
    if not source:
        raise OctaviewError(
            f"'{arguments.sidecar}' does not say what it was baked from. Name that with --source."
        )

    import bpy

    from .. import api
    from ..blender.bake.splitting import isolate_part
    from ..blender.scene.members import find_objects
    from ..blender.scene.opening import open_asset
    from ..formats.impostor.report import report_paths
    from ..steps import finish

    open_asset(source)
    names, impostor = arguments.objects or record.get("objects"), api.Impostor.open(arguments.sidecar)
    if record.get("kind") in ("object", "collection") and not arguments.objects:
        objects: list | None = isolate_part(record["kind"], record["part"])
    else:
        objects = find_objects(bpy.context.scene, names) if names else None
    report = finish(api.check_steps(impostor, objects, settings, arguments.output), ProgressPrinter())
    results.write(report.json().decode())
    if arguments.output:
        print("Wrote {} and {}".format(*report_paths(arguments.output, impostor.name)), file=sys.stderr)
