"""`octaview bake` and `octaview demo`."""

from __future__ import annotations

import argparse


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    pass
