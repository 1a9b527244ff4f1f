"""`octaview doctor`."""

from __future__ import annotations

import argparse
from typing import TextIO


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser("doctor", help="test the graphics driver; print versions for a bug report")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace, results: TextIO) -> int:
    from ..api.diagnosis import doctor

    diagnosis = doctor()
    results.write(diagnosis.text())
    return 0 if diagnosis.passed else 1
