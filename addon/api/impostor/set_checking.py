"""Check each impostor of a set against its own source. That replaces the open file."""

import json
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from ...batch.inputs import find_files
from ...errors import OctaviewError
from ...formats.impostor.report import report_paths
from ...formats.impostor.set_report import SetReport
from ...settings.check import CheckSettings
from ...steps import Steps
from .checking import check_steps
from .handle import Impostor, ImpostorSet
from .source_files import open_source


def check_set_steps(
    shared: ImpostorSet, source: Path | None, settings: CheckSettings, output: Path | None
) -> Steps[SetReport]:
    """One that fails does not stop the others. `source` is the library, where that has moved."""
    impostors, files = shared.impostors_read_once(), find_files([source]) if source else []
    paths = report_paths(output, shared.name) if output else None
    pages = {each.name: _page(output, paths[1], each.name) for each in impostors} if output and paths else {}
    is_of_one_file = len(files) == len(set(map(_recorded_file, impostors))) == 1
    assets, failed = {}, {}
    for impostor in impostors:
        try:
            file = None if not source else files[0] if is_of_one_file else _namesake(impostor, files)
            objects = open_source(impostor.path, file, None)
            checked = yield from check_steps(impostor, objects, settings, pages.get(impostor.name))
            assets[impostor.name] = {k: v for k, v in json.loads(checked.json()).items() if k != "seal"}
        except OctaviewError as error:
            failed[impostor.name] = str(error)
    report = SetReport(shared.name, shared.sidecar.mebibytes, assets, failed)
    if paths:
        report.write(*paths, pages)
    return report


def _page(output: Path, set_page: Path, name: str) -> Path:
    """Beside the set's, and called after that if the user has named it."""
    is_folder = set_page.parent == output
    return report_paths(output if is_folder else set_page.with_stem(f"{set_page.stem}_{name}"), name)[1]


def _recorded_file(impostor: Impostor) -> PureWindowsPath:
    """That class reads the paths of every system."""
    return PureWindowsPath(str((impostor.sidecar.source or {}).get("file", "")))


def _namesake(impostor: Impostor, files: Sequence[Path]) -> Path:
    """The one file whose path ends most like that of its source."""
    recorded = _recorded_file(impostor)
    for length in range(1, len(recorded.parts) + 1):
        files = [file for file in files if file.parts[-length:] == recorded.parts[-length:]]
        if len(files) == 1:
            return files[0]
    raise OctaviewError(f"No one file of --source is its '{recorded.name}'. Name the folder of the library.")
