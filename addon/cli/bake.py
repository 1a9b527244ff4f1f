"""`octaview bake`, and the command that a farm's task runs. Neither needs Blender in its own process."""

from __future__ import annotations

import argparse
import os
import re
import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TextIO

from ..batch.claims import file_assets
from ..batch.inputs import find_files, shard
from ..batch.job_template import TASK_COMMAND, read_task, require_own_template, write_template
from ..batch.run import Batch
from ..batch.self_testing import self_testing
from ..batch.sharing import batch_kind
from ..batch.summary import CONTACT_SHEET, SUMMARY, tally
from ..errors import UsageError
from ..settings.bake import BakeSettings
from ..settings.batch import BatchSettings
from ..settings.presets import bake_settings, batch_settings, preset_files
from ..steps import finish
from .batch_progress import BatchPrinter, failure_line
from .options import add_settings, given_settings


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
    library = parser.add_argument_group("libraries and farms")
    add_settings(library, BatchSettings)
    library.add_argument("--verbose", action="store_true", help="show what Blender prints")
    farm = library.add_mutually_exclusive_group()
    farm.add_argument("--shard", type=_shard, metavar="K/N", help="bake every Nth file by name, from the Kth")
    farm.add_argument(
        "--job-template",
        type=Path,
        metavar="FILE",
        help="bake nothing; write an Open Job Description template",
    )
    parser.set_defaults(run=run)

    task = subparsers.add_parser(TASK_COMMAND, help="bake one asset of a job template, as its scheduler does")
    task.add_argument("tasks", type=Path, help="the file that the template embeds")
    task.add_argument("number", type=int, help="of the asset, from 1")
    task.add_argument("library", type=Path, help="the folder of the assets")
    task.add_argument("output", type=Path, help="gets the impostor's folder")
    task.set_defaults(run=run_task)


def run(arguments: argparse.Namespace, results: TextIO) -> int:
    settings = bake_settings(arguments.preset, **given_settings(arguments, BakeSettings))
    options = batch_settings(arguments.preset, **given_settings(arguments, BatchSettings))
    if arguments.objects and options.per != "file":
        raise UsageError(f"--objects makes one impostor of each file. Leave out that or --per {options.per}.")
    if "share" in arguments and not options.share.strip():
        raise UsageError("--share needs a name for the set.")
    if options.share and (arguments.shard or arguments.job_template):
        raise UsageError(
            "--share divides one set of textures among all the assets, so it cannot be split by --shard or "
            "--job-template. Use --jobs on one machine, or give each machine a set of its own."
        )
    files = find_files(arguments.inputs)
    assets = dict(zip(files, file_assets(files, arguments.objects or ()), strict=True))
    only_file = len(assets) == 1
    batch = batch_kind(options)(
        [assets[file] for file in shard(files, *arguments.shard or (1, 1))],
        arguments.output,
        settings,
        options,
        arguments.launcher or _worker_like_this_blender,
        reports=bool(options.share) or not only_file or options.per != "file" or arguments.inputs[0].is_dir(),
        only_file=only_file,
        verbose=arguments.verbose,
    )
    if arguments.job_template:
        return _write_job(batch, arguments, results)
    return _bake(batch, arguments, results)


def run_task(arguments: argparse.Namespace, results: TextIO) -> int:
    asset, settings, options = read_task(arguments.tasks, arguments.number, arguments.library)
    batch = Batch(
        [asset], arguments.output, settings, options, arguments.launcher or _worker_like_this_blender
    )
    return _bake(batch, arguments, results)


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise argparse.ArgumentTypeError(f"'{text}' is no shard. Write it like 3/20, counting from 1.")
    return int(match[1]), int(match[2])


def _bake(batch: Batch, arguments: argparse.Namespace, results: TextIO) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # how a scheduler cancels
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
        lines += [
            f"Summary:       {batch.directory / SUMMARY}",
            f"Contact sheet: {batch.directory / CONTACT_SHEET}",
        ]
        print(*lines, sep="\n", file=sys.stderr)
    return int(bool(failures))


def _write_job(batch: Batch, arguments: argparse.Namespace, results: TextIO) -> int:
    require_own_template(arguments.job_template)
    with closing(BatchPrinter(batch, results)) as printer:
        batch.on_outcome = printer.outcome
        assets = finish(batch.plan(), printer.progress)
    if assets:
        program = _program()
        write_template(
            arguments.job_template, assets, batch.directory, batch.settings, batch.options, program
        )
        print(f"Wrote a job with {len(assets)} {'tasks' if len(assets) > 1 else 'task'}.", file=sys.stderr)
        print(arguments.job_template.absolute(), file=results)
    return int(bool(batch.outcomes))


def _program() -> Sequence[str]:
    """How this command line was started."""
    if launcher := os.environ.get("OCTAVIEW_PROGRAM"):
        return [launcher]
    import bpy

    return [bpy.app.binary_path, "--command", "octaview"]


def _worker_like_this_blender() -> list[str]:
    from ..api.impostor.library import worker_like_this_blender

    return worker_like_this_blender()
