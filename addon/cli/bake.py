"""`octaview bake`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TextIO

from ..errors import OctaviewError
from ..formats.bake_settings import BakeSettings
from ..formats.presets import bake_settings, preset_files
from .options import add_settings, given_settings
from .progress import ProgressPrinter


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser("bake", help="bake impostor atlases")
    parser.add_argument(
        "inputs", nargs="+", type=Path, metavar="INPUT", help=".blend, glTF, FBX, OBJ, USD or a folder"
    )
    parser.add_argument(
        "-o", "--output", required=True, type=Path, metavar="DIR", help="gets a folder for each impostor"
    )
    parser.add_argument(
        "--objects", nargs="+", metavar="NAME", help="bake only these (default: all that renders)"
    )
    parser.add_argument("--preset", metavar="NAME|FILE", help=f"{', '.join(preset_files())}, or a JSON file")
    add_settings(parser, BakeSettings)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace, results: TextIO) -> int:
    settings = bake_settings(arguments.preset, **given_settings(arguments, BakeSettings))
    import bpy

    from ..api.impostor import bake_steps
    from ..blender.files import ASSET_SUFFIXES, open_asset
    from ..blender.stage import find_objects
    from ..steps import finish

    paths = []
    for given in arguments.inputs:
        found = [path for path in sorted(given.rglob("*")) if path.suffix.lower() in ASSET_SUFFIXES]
        if given.is_dir() and not found:
            raise OctaviewError(f"'{given}' holds no assets. Octaview reads {', '.join(ASSET_SUFFIXES)}.")
        paths += found or [given]
    failures, names = 0, set()
    for path in paths:
        name = next(
            n for n in (path.stem, *(f"{path.stem}_{k}" for k in range(2, len(paths) + 1))) if n not in names
        )
        names.add(name)
        try:
            open_asset(path)
            objects = arguments.objects and find_objects(bpy.context.scene, arguments.objects)
            impostor = finish(
                bake_steps(
                    arguments.output, objects, settings, None if objects and len(paths) == 1 else name
                ),
                ProgressPrinter(),
            )
        except OctaviewError as error:
            print(f"octaview: {path}: {error}", file=sys.stderr)
            failures += 1
        else:
            print(f"{path}: {impostor.summary}", file=sys.stderr)
            print(impostor.path, file=results)
    return int(failures > 0)
