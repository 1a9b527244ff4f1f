"""`octaview check`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from ..errors import UsageError
from ..settings.check import CheckSettings
from ..steps import finish
from .batch_progress import printable
from .options import add_settings, add_source, given_settings
from .progress import ProgressPrinter

if TYPE_CHECKING:
    from ..api.impostor.handle import Impostor, ImpostorSet


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "check", help="say whether an impostor is good enough, and what would help"
    )
    parser.add_argument(
        "sidecar", type=Path, metavar="SIDECAR", help="an impostor's .octaview.json, or a set's"
    )
    add_source(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="REPORT",
        help="a .html or .json file, or a folder; both are written",
    )
    add_settings(parser, CheckSettings)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace, results: TextIO) -> int:
    from ..api.impostor.handle import ImpostorSet, open_baked
    from ..formats.impostor.report import report_paths

    settings = CheckSettings.from_values(given_settings(arguments, CheckSettings))
    baked = open_baked(arguments.sidecar)
    if isinstance(baked, ImpostorSet):
        status = _check_set(baked, settings, arguments, results)
    else:
        status = _check_one(baked, settings, arguments, results)
    if arguments.output:
        print("Wrote {} and {}".format(*report_paths(arguments.output, baked.name)), file=sys.stderr)
    return status


def _check_one(
    impostor: Impostor, settings: CheckSettings, arguments: argparse.Namespace, results: TextIO
) -> int:
    from ..api.impostor.checking import check_steps
    from ..api.impostor.source_files import open_source

    objects = open_source(arguments.sidecar, arguments.source, arguments.objects)
    report = finish(check_steps(impostor, objects, settings, arguments.output), ProgressPrinter())
    results.write(report.json().decode())
    for line in (*report.notes, report.verdict.text):
        print(line, file=sys.stderr)
    return 0


def _check_set(
    shared: ImpostorSet, settings: CheckSettings, arguments: argparse.Namespace, results: TextIO
) -> int:
    from ..api.impostor.set_checking import check_set_steps

    if arguments.objects:
        raise UsageError(
            "--objects are those of one impostor. Name its sidecar, which lies beside the set's."
        )
    report = finish(check_set_steps(shared, arguments.source, settings, arguments.output), ProgressPrinter())
    results.write(report.json().decode())
    notes = dict.fromkeys(note for each in report.assets.values() for note in each["notes"])
    verdicts = (f"{name}: {verdict.text}" for name, verdict in report.worst_first)
    for line in (*notes, *verdicts, *(f"octaview: {name}: {why}" for name, why in report.failed.items())):
        print(printable(line), file=sys.stderr)
    return int(bool(report.failed))
