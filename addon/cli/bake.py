"""`octaview bake`, and the command that a farm's task runs. Neither needs Blender in its own process."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TextIO

from ..batch.job_template import TASK_COMMAND, read_task, require_own_template, write_template
from ..batch.run import Batch
from ..batch.sharing import batch_kind
from ..errors import UsageError
from ..settings.bake import BakeSettings
from ..settings.batch import BatchSettings
from ..settings.presets import bake_settings, batch_settings
from ..steps import finish
from .batch_progress import BatchPrinter
from .batches import add_inputs, add_library_options, assets_of, run_batch, worker_command
from .options import add_settings, given_settings


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser("bake", help="bake impostor atlases")
    add_inputs(parser, "impostor")
    add_settings(parser, BakeSettings)
    add_library_options(parser).add_argument(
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
    if "share" in arguments and not options.share.strip():
        raise UsageError("--share needs a name for the set.")
    if options.share and (arguments.shard or arguments.job_template):
        raise UsageError(
            "--share divides one set of textures among all the assets, so it cannot be split by --shard or "
            "--job-template. Use --jobs on one machine, or give each machine a set of its own."
        )
    assets, only_file = assets_of(arguments, options)
    batch = batch_kind(options)(
        assets,
        arguments.output,
        settings,
        options,
        worker_command(arguments),
        reports=bool(options.share) or not only_file or options.per != "file" or arguments.inputs[0].is_dir(),
        only_file=only_file,
        verbose=arguments.verbose,
    )
    if arguments.job_template:
        return _write_job(batch, arguments, results)
    return run_batch(batch, arguments, results)


def run_task(arguments: argparse.Namespace, results: TextIO) -> int:
    asset, settings, options = read_task(arguments.tasks, arguments.number, arguments.library)
    batch = Batch([asset], arguments.output, settings, options, worker_command(arguments))
    return run_batch(batch, arguments, results)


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
