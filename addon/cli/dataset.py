"""`octaview dataset`, and the command that a farm's task runs."""

from __future__ import annotations

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from ..formats.farm_job import FarmJob, read_details, require_own_template, require_task
from ..settings.dataset import DatasetSettings
from ..settings.frames import ALL
from ..steps import finish
from .farm import add_job_template, add_shard, let_schedulers_cancel, program, report_template
from .options import add_settings, given_settings
from .progress import ProgressPrinter

if TYPE_CHECKING:
    from ..api.screen.datasets import DatasetJob

_JOB = FarmJob(
    name="Octaview data set",
    summary="Each task makes some of the images.",
    step="Dataset",
    task="Shard",
    command="dataset-task",
)
_IMAGES_PER_TASK, _MOST_TASKS = 25, 1000
_NAME_LISTS = {
    "cameras": "each makes an image of every frame (default: the active camera, or the timeline markers')",
    "objects": "label only these objects or collections (default: all that renders)",
    "exclude": "objects or collections that are in the images and get no label",
    "classes": "label only these classes, and number them in this order",
}


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    summary = "images with masks, boxes, keypoints and poses, for COCO and Ultralytics"
    parser = subparsers.add_parser("dataset", help=summary, description=f"Makes {summary}.")
    parser.add_argument("scene", type=Path, metavar="SCENE", help="a .blend file")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="gets the data set")
    parser.add_argument("--frames", default=ALL, metavar="A-B", help="default: the scene's range")
    for name, meaning in _NAME_LISTS.items():
        parser.add_argument(
            f"--{name}", nargs="+", action="extend", default=argparse.SUPPRESS, metavar="NAME", help=meaning
        )
    add_settings(parser, DatasetSettings, *_NAME_LISTS)
    parser.add_argument(
        "--overwrite", action="store_true", help="also replace another data set, and files that were changed"
    )
    parser.add_argument(
        "--run-scripts", action="store_true", help="run the file's scripts and Python drivers"
    )
    farm = parser.add_argument_group("farms").add_mutually_exclusive_group()
    add_shard(farm, "image")
    add_job_template(farm, subparsers, _JOB, _run_task)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace, results: TextIO) -> None:
    options = DatasetSettings.checked_values(given_settings(arguments, DatasetSettings))
    for name in ("frames", "cameras", "objects", "overwrite", "run_scripts"):
        options[name] = getattr(arguments, name, None)
    if not arguments.job_template:
        _make(_open(arguments.scene, arguments.output, arguments.shard or (1, 1), **options), results)
        return
    require_own_template(arguments.job_template)
    images = len(_open(arguments.scene, arguments.output, (1, 1), **options).takes)
    count, scene = min(math.ceil(images / _IMAGES_PER_TASK), _MOST_TASKS), arguments.scene.absolute()
    details = {"scene": scene.name, "shards": count, "options": options}
    _JOB.write(arguments.job_template, program(), count, details, scene.parent, arguments.output.absolute())
    report_template(arguments.job_template, count, results)


def _run_task(arguments: argparse.Namespace, results: TextIO) -> None:
    details = read_details(arguments.tasks)
    require_task(arguments.number, details["shards"])
    scene, shard = arguments.library / details["scene"], (arguments.number, details["shards"])
    _make(_open(scene, arguments.output, shard, **details["options"]), results)


def _open(
    file: Path, output: Path, shard: tuple[int, int], *, run_scripts: bool, **options: Any
) -> DatasetJob:
    from ..api.screen.dataset_requests import file_stamp
    from ..api.screen.datasets import DatasetJob
    from ..api.screen.requests import open_scene

    scene = open_scene(file, run_scripts=run_scripts)
    return DatasetJob(
        output, scene=scene, shard=shard, scene_stamp=file_stamp(run_scripts=run_scripts), **options
    )


def _make(job: DatasetJob, results: TextIO) -> None:
    let_schedulers_cancel()
    printer = ProgressPrinter()
    made = finish(job.steps(), printer)
    for note in made.notes:
        printer.say(f"octaview: note: {note}")
    printer.say(f"{made.summary}.")
    if made.is_complete:
        printer.say(f"Contact sheet: {made.contact_sheet}")
        print(made.directory, file=results)
