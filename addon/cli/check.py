"""`octaview check`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TextIO

from ..settings.check import CheckSettings
from ..steps import finish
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
    from ..api.impostor.checking import check_steps
    from ..api.impostor.handle import Impostor
    from ..api.impostor.source_files import open_source
    from ..formats.impostor.report import report_paths

    settings = CheckSettings.from_values(given_settings(arguments, CheckSettings))
    objects = open_source(arguments.sidecar, arguments.source, arguments.objects)
    impostor = Impostor.open(arguments.sidecar)
    report = finish(check_steps(impostor, objects, settings, arguments.output), ProgressPrinter())
    results.write(report.json().decode())
    for note in report.notes:
        print(note, file=sys.stderr)
    if arguments.output:
        print("Wrote {} and {}".format(*report_paths(arguments.output, impostor.name)), file=sys.stderr)
