"""`octaview bake`, and the command that a farm's task runs. Neither needs Blender in its own process."""

from __future__ import annotations

import argparse
from contextlib import closing
from typing import TextIO

from ..batch.job_template import BAKE_JOB, read_task, write_template
from ..batch.run import Batch
from ..errors import UsageError
from ..formats.farm_job import require_own_template
from ..settings.bake import BakeSettings
from ..settings.batch import BatchSettings
from ..settings.presets import bake_settings, batch_settings
from ..steps import finish
from .batch_progress import BatchPrinter
from .batches import add_inputs, add_library_options, batch_of, run_batch, worker_command
from .farm import add_job_template, program, report_template
from .options import add_settings, given_settings


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser("bake", help="bake impostor atlases")
    add_inputs(parser, "impostor")
    add_settings(parser, BakeSettings)
    add_job_template(add_library_options(parser), subparsers, BAKE_JOB, run_task)
    parser.set_defaults(run=run)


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
    batch = batch_of(arguments, settings, options)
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
        write_template(
            arguments.job_template, assets, batch.directory, batch.settings, batch.options, program()
        )
        report_template(arguments.job_template, len(assets), results)
    return int(bool(batch.outcomes))
