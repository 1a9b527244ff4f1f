"""`octaview export`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TextIO

from ..atlas.quality import QUALITIES
from ..settings.bake import BakeSettings
from .batch_progress import printable
from .options import add_setting, add_source
from .progress import ProgressPrinter


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser("export", help="write target folders for what is baked already")
    parser.add_argument(
        "sidecar", type=Path, metavar="SIDECAR", help="the .octaview.json of an impostor or a set"
    )
    add_setting(parser, "target", BakeSettings.declared()["target"]).required = True
    parser.add_argument(
        "--quality", choices=list(QUALITIES), help="how targets draw it (default: what it was fitted to)"
    )
    add_source(parser.add_argument_group("to make the near mesh anew"))
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace, results: TextIO) -> None:
    from ..api.impostor.exporting import export

    targets, printer = BakeSettings(target=tuple(arguments.target)).target, ProgressPrinter()
    baked = export(
        arguments.sidecar,
        *targets,
        quality=arguments.quality,
        source=arguments.source,
        objects=arguments.objects,
        on_progress=printer,
    )
    printer.clear()
    for note in baked.notes:
        print(printable(note), file=sys.stderr)
    for target in targets:
        print(baked.path.parent / target, file=results)
