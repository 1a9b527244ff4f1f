"""The options that divide a command's work among machines."""

from __future__ import annotations

import argparse
import os
import re
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TextIO

from ..formats.farm_job import FarmJob


def add_shard(group: argparse._ActionsContainer, unit: str) -> None:
    group.add_argument("--shard", type=_shard, metavar="K/N", help=f"take every Nth {unit}, from the Kth")


def add_job_template(
    group: argparse._ActionsContainer,
    subparsers: argparse._SubParsersAction,
    job: FarmJob,
    run_task: Callable[[argparse.Namespace, TextIO], int | None],
) -> None:
    """The option, and the command that the template's tasks run."""
    group.add_argument(
        "--job-template", type=Path, metavar="FILE", help="only write an Open Job Description template"
    )
    task = subparsers.add_parser(job.command, help="run one task of a job template, as its scheduler does")
    task.add_argument("tasks", type=Path, help="the file that the template embeds")
    task.add_argument("number", type=int, help=f"of the {job.task.lower()}, from 1")
    task.add_argument("library", type=Path, help="the folder of the inputs")
    task.add_argument("output", type=Path, help="the folder that all tasks write to")
    task.set_defaults(run=run_task)


def report_template(path: Path, tasks: int, results: TextIO) -> None:
    print(f"Wrote a job with {tasks} {'tasks' if tasks > 1 else 'task'}.", file=sys.stderr)
    print(path.absolute(), file=results)


def let_schedulers_cancel() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def program() -> Sequence[str]:
    """How this command line was started."""
    if launcher := os.environ.get("OCTAVIEW_PROGRAM"):
        return [launcher]
    import bpy

    return [bpy.app.binary_path, "--command", "octaview"]


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise argparse.ArgumentTypeError(f"'{text}' is no shard. Write it like 3/20, counting from 1.")
    return int(match[1]), int(match[2])
