"""A batch as a farm's job, with one task for each asset."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from ..errors import OctaviewError
from ..files.places import relative_path
from ..formats.farm_job import FarmJob, read_details, require_task
from ..formats.impostor.sources import Asset
from ..settings.bake import BakeSettings
from ..settings.batch import BatchSettings

BAKE_JOB = FarmJob(
    name="Octaview impostors",
    summary="Each task bakes one asset.",
    step="Bake",
    task="Asset",
    command="bake-task",
)


def write_template(
    path: Path,
    assets: Sequence[Asset],
    directory: Path,
    settings: BakeSettings,
    batch: BatchSettings,
    program: Sequence[str],
) -> None:
    """`program` starts the command line."""
    try:
        library = Path(os.path.commonpath([Path(asset.file).parent for asset in assets]))
    except ValueError:
        raise OctaviewError("The assets are on several drives. Write a template for each.") from None
    tasks = {
        "settings": asdict(settings),
        "batch": {"timeout": batch.timeout, "force": batch.force, "verdicts": batch.verdicts},
        "assets": [asdict(replace(asset, file=relative_path(asset.file, library))) for asset in assets],
    }
    BAKE_JOB.write(path, program, len(assets), tasks, library, directory)


def read_task(path: Path, number: int, library: Path) -> tuple[Asset, BakeSettings, BatchSettings]:
    """From the file that a template embeds."""
    tasks = read_details(path)
    require_task(number, len(tasks["assets"]))
    asset = Asset(**tasks["assets"][number - 1])
    return (
        replace(asset, file=str(library.absolute() / asset.file)),
        BakeSettings.from_values(tasks["settings"]),
        BatchSettings.from_values(tasks["batch"]),
    )
