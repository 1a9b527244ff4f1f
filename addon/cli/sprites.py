"""`octaview sprites`. Like `bake`, it needs no Blender in its own process."""

from __future__ import annotations

import argparse
from typing import TextIO

from ..settings.batch import BatchSettings
from ..settings.presets import sprite_settings
from ..settings.sprites import SpriteSettings
from .batches import add_inputs, add_library_options, batch_of, run_batch
from .options import add_settings, given_settings


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser("sprites", help="render sprite sheets of directions and poses")
    add_inputs(parser, "sheet")
    add_settings(parser, SpriteSettings)
    add_library_options(parser, "share", "verdicts")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace, results: TextIO) -> int:
    settings = sprite_settings(arguments.preset, **given_settings(arguments, SpriteSettings))
    options = BatchSettings.from_values(given_settings(arguments, BatchSettings))
    return run_batch(batch_of(arguments, settings, options), arguments, results)
