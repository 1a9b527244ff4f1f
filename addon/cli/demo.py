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
    from .. import api
    from ..api.demo_scene import build_scene
    from ..targets.threejs import VIEWER

    tree, labelled = build_scene()
    picture = arguments.output / "annotated.png"
    impostor = api.bake(
        arguments.output, [tree], name=tree.name, target=["blender", "threejs"], on_progress=ProgressPrinter()
    )
    stand_in = api.add_impostor(impostor, [tree], towards=(1, 0, 0))
    print(api.project([*labelled, stand_in], annotate=picture).text(), file=results)
    print(f"Annotated picture: {picture.absolute()}", file=results)
    print(f"Impostor atlas:    {impostor.map_path('albedo')}", file=results)
    print(f"Viewer:            {impostor.path.parent / 'threejs' / VIEWER}", file=results)
