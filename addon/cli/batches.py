"""What the commands that run a batch have in common."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TextIO

from ..batch.claims import file_assets
from ..batch.inputs import find_files, shard
from ..batch.kinds import ProductSettings, new_batch
from ..batch.outcomes import tally
from ..batch.run import Batch
from ..batch.self_testing import self_testing
from ..batch.summary import CONTACT_SHEET, SUMMARY
from ..errors import UsageError
from ..settings.batch import BatchSettings
from ..settings.presets import preset_files
from ..steps import finish
from .batch_progress import BatchPrinter, failure_line
from .farm import add_shard, let_schedulers_cancel
from .options import add_settings


def add_inputs(parser: argparse.ArgumentParser, product: str) -> None:
    parser.add_argument(
        "inputs", nargs="+", type=Path, metavar="INPUT", help=".blend, glTF, FBX, OBJ, USD or a folder"
    )
    parser.add_argument(
        "-o", "--output", required=True, type=Path, metavar="DIR", help=f"gets a folder for each {product}"
    )
    parser.add_argument(
        "--objects", nargs="+", metavar="NAME", help="take only these (default: all that renders)"
    )
    parser.add_argument("--preset", metavar="NAME|FILE", help=f"{', '.join(preset_files())}, or a JSON file")


def add_library_options(parser: argparse.ArgumentParser, *left_out: str) -> argparse._ActionsContainer:
    """Gives the group of ways to divide the work, of which one may be used."""
    library = parser.add_argument_group("libraries and farms")
    add_settings(library, BatchSettings, *left_out)
    library.add_argument("--verbose", action="store_true", help="show what Blender prints")
    farm = library.add_mutually_exclusive_group()
    add_shard(farm, "file by name")
    return farm


def batch_of(arguments: argparse.Namespace, settings: ProductSettings, options: BatchSettings) -> Batch:
    """Of this shard's assets."""
    if arguments.objects and options.per != "file":
        raise UsageError(f"--objects makes one impostor of each file. Leave out that or --per {options.per}.")
    files = find_files(arguments.inputs)
    assets = dict(zip(files, file_assets(files, arguments.objects or ()), strict=True))
    only_file = len(assets) == 1
    return new_batch(
        [assets[file] for file in shard(files, *arguments.shard or (1, 1))],
        arguments.output,
        settings,
        options,
        worker_command(arguments),
        reports=bool(options.share) or not only_file or options.per != "file" or arguments.inputs[0].is_dir(),
        only_file=only_file,
        verbose=arguments.verbose,
    )


def worker_command(arguments: argparse.Namespace) -> Callable[[], Sequence[str]]:
    return arguments.launcher or _worker_like_this_blender


def run_batch(batch: Batch, arguments: argparse.Namespace, results: TextIO) -> int:
    let_schedulers_cancel()
    with closing(BatchPrinter(batch, results)) as printer, ExitStack() as stack:
        if arguments.launcher and batch.settings.renderer != "cycles":
            batch.command = lambda: stack.enter_context(self_testing(arguments.launcher()))
        batch.on_outcome = printer.outcome
        outcomes = finish(batch.steps(), printer.progress)
        printer.notes()
    if batch.set_sidecar:
        print(batch.set_sidecar, file=results)
    failures = [outcome for outcome in outcomes if outcome.status == "failed"]
    if len(outcomes) > 1:
        lines = [f"\n{tally(outcomes)}{':' if failures else '.'}", *map(failure_line, failures)]
        if batch.reports:
            lines.append(f"Summary:       {batch.directory / SUMMARY}")
            lines.append(f"Contact sheet: {batch.directory / CONTACT_SHEET}")
        print(*lines, sep="\n", file=sys.stderr)
    return int(bool(failures))


def _worker_like_this_blender() -> list[str]:
    from ..api.impostor.library import worker_like_this_blender

    return worker_like_this_blender()
