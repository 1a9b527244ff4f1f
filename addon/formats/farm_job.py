"""Open Job Description templates, with numbered tasks that each run our command line.

Schedulers expand `{{...}}` in most of a template, and it has no escape. So users' text stands only in the
defaults of parameters, which are not expanded, and in JSON strings with their braces escaped.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import OctaviewError, UsageError
from ..files.destinations import require_suffix
from ..files.json_file import read_object
from ..files.ledger import Writer
from ..files.ownership import BLANK_SEAL, sealed
from ..files.places import relative_path
from ..files.version import version


def require_own_template(path: Path) -> None:
    require_suffix(path, "a job template", ".json", ".yaml", ".yml", ".template")  # JSON is YAML too
    Writer().require([path])


@dataclass(frozen=True, kw_only=True)
class FarmJob:
    """A kind of job. Its `command` gets the embedded file, a task's number and the two folders."""

    name: str
    summary: str
    step: str
    task: str  # what its tasks count
    command: str

    def write(
        self,
        path: Path,
        program: Sequence[str],
        count: int,
        details: dict[str, Any],
        library: Path,
        output: Path,
    ) -> None:
        """`program` starts the command line, and `library` is the folder of the inputs."""
        arguments = [
            *(*program[1:], self.command, "{{Task.File.Tasks}}", "{{Task.Param." + self.task + "}}"),
            *("{{Param.Library}}", "{{Param.Output}}"),
        ]
        tasks = _without_expressions({"version": version(), **details})
        step = {
            "name": self.step,
            "parameterSpace": {
                "taskParameterDefinitions": [{"name": self.task, "type": "INT", "range": f"1-{count}"}]
            },
            "script": {
                "actions": {"onRun": {"command": "{{Param.Program}}", "args": arguments}},
                "embeddedFiles": [{"name": "Tasks", "type": "TEXT", "data": tasks}],
            },
        }
        template = {
            "specificationVersion": "jobtemplate-2023-09",
            "name": self.name,
            "description": f"Written by Octaview. {self.summary} {BLANK_SEAL}",
            "parameterDefinitions": [
                {"name": "Program", "type": "STRING", "default": program[0]},
                _folder_parameter("Library", "IN", library, path),
                _folder_parameter("Output", "INOUT", output, path),
            ],
            "steps": [step],
        }
        Writer().write([(path, sealed((json.dumps(template, indent=2, ensure_ascii=False) + "\n").encode()))])


def read_details(path: Path) -> dict[str, Any]:
    """From the file that a template embeds."""
    tasks = read_object(path)
    if tasks.get("version") != version():
        raise OctaviewError(
            f"The job is for Octaview {tasks.get('version')}, and this is {version()}. "
            "Install the same version on every machine, or write the template again."
        )
    return tasks


def require_task(number: int, count: int) -> None:
    if not 1 <= number <= count:
        raise UsageError(f"There is no task {number}. They run from 1 to {count}.")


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
