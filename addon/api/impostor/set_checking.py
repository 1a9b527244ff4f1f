"""Check each impostor of a set against its own source. That replaces the open file."""

import json
from pathlib import Path

from ...errors import OctaviewError
from ...formats.impostor.report import report_paths
from ...formats.impostor.set_report import SetReport
from ...settings.check import CheckSettings
from ...steps import Steps
from .checking import check_steps
from .handle import ImpostorSet
from .source_files import open_source, sources_in


def check_set_steps(
    shared: ImpostorSet, source: Path | None, settings: CheckSettings, output: Path | None
) -> Steps[SetReport]:
    """One that fails does not stop the others. `source` is the library, where that has moved."""
    impostors = shared.impostors_read_once()
    file_of = sources_in(source, impostors)
    paths = report_paths(output, shared.name) if output else None
    pages = {each.name: _page(output, paths[1], each.name) for each in impostors} if output and paths else {}
    assets, verdicts, failed = {}, {}, {}
    for impostor in impostors:
        try:
            objects = open_source(impostor.path, file_of(impostor), None)
            checked = yield from check_steps(impostor, objects, settings, pages.get(impostor.name))
            assets[impostor.name] = {k: v for k, v in json.loads(checked.json()).items() if k != "seal"}
            verdicts[impostor.name] = checked.verdict
        except OctaviewError as error:
            failed[impostor.name] = str(error)
    report = SetReport(shared.name, shared.sidecar.mebibytes, assets, verdicts, failed)
    if paths:
        report.write(*paths, pages)
    return report


def _page(output: Path, set_page: Path, name: str) -> Path:
    """Beside the set's, and called after that if the user has named it."""
    is_folder = set_page.parent == output
    return report_paths(output if is_folder else set_page.with_stem(f"{set_page.stem}_{name}"), name)[1]
