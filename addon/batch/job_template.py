"""A batch as an Open Job Description template, with one task for each asset.

Schedulers expand `{{...}}` in most of a template, and it has no escape. So users' text stands only in the
defaults of parameters, which are not expanded, and in JSON strings with their braces escaped.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ..errors import OctaviewError, UsageError
from ..files.destinations import require_suffix
from ..files.json_file import read_object
from ..files.ledger import Writer
from ..files.ownership import BLANK_SEAL, sealed
from ..files.places import relative_path
from ..formats.impostor.sources import Asset, version
from ..settings.bake import BakeSettings
from ..settings.batch import BatchSettings

TASK_COMMAND = "bake-task"
_DESCRIPTION = f"Written by Octaview. Each task bakes one asset. {BLANK_SEAL}"


def require_own_template(path: Path) -> None:
    require_suffix(path, "a job template", ".json", ".yaml", ".yml", ".template")  # JSON is YAML too
    Writer().require([path])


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
        "version": version(),
        "settings": asdict(settings),
        "batch": {"timeout": batch.timeout, "force": batch.force},
        "assets": [asdict(replace(asset, file=relative_path(asset.file, library))) for asset in assets],
    }
    arguments = [
        *(*program[1:], TASK_COMMAND, "{{Task.File.Tasks}}", "{{Task.Param.Asset}}"),
        *("{{Param.Library}}", "{{Param.Output}}"),
    ]
    step = {
        "name": "Bake",
        "parameterSpace": {
            "taskParameterDefinitions": [{"name": "Asset", "type": "INT", "range": f"1-{len(assets)}"}]
        },
        "script": {
            "actions": {"onRun": {"command": "{{Param.Program}}", "args": arguments}},
            "embeddedFiles": [{"name": "Tasks", "type": "TEXT", "data": _without_expressions(tasks)}],
        },
    }
    template = {
        "specificationVersion": "jobtemplate-2023-09",
        "name": "Octaview impostors",
        "description": _DESCRIPTION,
        "parameterDefinitions": [
            {"name": "Program", "type": "STRING", "default": program[0]},
            _folder_parameter("Library", "IN", library, path),
            _folder_parameter("Output", "INOUT", directory, path),
        ],
        "steps": [step],
    }
    Writer().write([(path, sealed((json.dumps(template, indent=2, ensure_ascii=False) + "\n").encode()))])


def read_task(path: Path, number: int, library: Path) -> tuple[Asset, BakeSettings, BatchSettings]:
    """From the file that a template embeds."""
    tasks = read_object(path)
    if tasks.get("version") != version():
        raise OctaviewError(
            f"The job is for Octaview {tasks.get('version')}, and this is {version()}. "
            "Install the same version on every machine, or write the template again."
        )
    if not 1 <= number <= len(tasks["assets"]):
        raise UsageError(f"There is no task {number}. They run from 1 to {len(tasks['assets'])}.")
    asset = Asset(**tasks["assets"][number - 1])
    return (
        replace(asset, file=str(library.absolute() / asset.file)),
        BakeSettings.from_values(tasks["settings"]),
        BatchSettings.from_values(tasks["batch"]),
    )


def _folder_parameter(name: str, flow: str, folder: Path, template: Path) -> dict[str, str]:
    """Schedulers map a PATH between machines, but its default has to lie in the template's folder."""
    inside = relative_path(folder, template.parent)
    if Path(inside).is_absolute() or ".." in Path(inside).parts:
        return {"name": name, "type": "STRING", "default": str(folder)}
    return {"name": name, "type": "PATH", "objectType": "DIRECTORY", "dataFlow": flow, "default": inside}


def _without_expressions(content: dict[str, Any]) -> str:
    def escaped(string: re.Match[str]) -> str:
        return string[0].replace("{", r"\u007b").replace("}", r"\u007d")

    # The indent keeps the structure's own braces apart.
    return re.sub(r'"(?:[^"\\]|\\.)*"', escaped, json.dumps(content, indent=0))
