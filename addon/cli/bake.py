"""`octaview bake`."""

from __future__ import annotations

import argparse
import sys
import time
from pathlib import Path
from typing import TextIO

from ..formats.bake_settings import BakeSettings
from ..formats.presets import bake_settings, preset_files
from .options import add_settings, given_settings
from .progress import ProgressPrinter


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser("bake", help="bake impostor atlases")
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help=".blend, glTF, FBX, OBJ, USD or a folder")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="gets a folder for each impostor")
    parser.add_argument("--objects", nargs="+", metavar="NAME", help="bake only these (default: all that renders)")
    parser.add_argument("--preset", metavar="NAME|FILE", help=f"{', '.join(preset_files())}, or a JSON file")
    add_settings(parser, BakeSettings)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace, results: TextIO) -> int:
    settings = bake_settings(arguments.preset, **given_settings(arguments, BakeSettings))
    from ..api.impostor import bake_steps
    from ..blender.files import open_asset
    from ..steps import finish
    for path in arguments.inputs:
        t=time.monotonic()
        open_asset(path)
        r = finish(bake_steps(arguments.output, None, settings, path.stem), ProgressPrinter())
        print(r.path, r.sidecar.renderer, r.reason, time.monotonic()-t, file=results)
    return 0
