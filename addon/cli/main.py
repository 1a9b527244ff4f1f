"""Parse a command line and run it.

Each command module has `add_commands(subparsers)`, and sets `run(arguments, results)` as a default of its
parsers. `run` writes its results to that stream, and may return an exit status.
"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from typing import TextIO

from ..errors import OctaviewError
from . import bake, check, dataset, demo, doctor, export, screen, sprites


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="octaview", description="Screen positions of objects, and octahedral impostors."
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (demo, screen, dataset, bake, export, check, sprites, doctor):
        module.add_commands(subparsers)
    return parser


def run(argv: list[str], results: TextIO, launcher: Callable[[], Sequence[str]] | None = None) -> int:
    """Outside Blender, `launcher()` gives the command that starts a batch's worker."""
    try:
        with redirect_stdout(results):
            arguments = build_parser().parse_args(argv, argparse.Namespace(launcher=launcher))
        return arguments.run(arguments, results) or 0
    except SystemExit as parsed:
        return int(parsed.code or 0)
    except (OctaviewError, OSError) as error:
        print(f"octaview: {error}", file=sys.stderr)
        return getattr(error, "exit_status", 1)
    except KeyboardInterrupt:
        print("octaview: cancelled.", file=sys.stderr)
        return 130


def main(argv: list[str]) -> int:
    """`blender -c octaview`."""
    # Blender chatters on standard output until it exits, so the descriptor is not given back.
    with os.fdopen(os.dup(1), "w", encoding="utf-8", newline="") as results:
        os.dup2(2, 1)
        sys.stdout = sys.stderr  # the stream to a Windows console cannot write to a file
        return run(argv, results)
