"""`octaview demo`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TextIO

from .progress import ProgressPrinter


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "demo", help="build a tree in a small scene; project, annotate and bake it"
    )
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("octaview-demo"), metavar="DIR", help="default: %(default)s"
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace, results: TextIO) -> None:
    from ..api.demo import make_demo

    demo = make_demo(arguments.output, ProgressPrinter())
    print(demo.table, file=results)
    print(f"Annotated picture: {demo.picture}", file=results)
    print(f"Impostor atlas:    {demo.atlas}", file=results)
    print(f"Viewer:            {demo.viewer}", file=results)
