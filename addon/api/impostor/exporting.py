"""Write the target folders of an impostor that is baked already."""

from collections.abc import Sequence
from pathlib import Path

from ...atlas.quality import Quality
from ...errors import OctaviewError, UsageError
from ...files.ownership import is_intact
from ...files.staging import recover
from ...settings.bake import BakeSettings, Target
from ...steps import Steps, finish
from .folder import ImpostorFolder
from .handle import Impostor


def export(impostor: Impostor | str | Path, *target: Target, quality: Quality | None = None) -> Impostor:
    """Write the folders of some targets for an impostor that is baked already.

    The quality is by default the one that it was fitted to.
    """
    impostor = Impostor.open(impostor)
    return finish(export_steps(impostor, target, quality or impostor.quality))


def export_steps(impostor: Impostor, targets: Sequence[Target], quality: Quality) -> Steps[Impostor]:
    recover(impostor.path.parents[1])
    impostor = Impostor.open(impostor.path)  # it may have been baked again since it was opened
    settings = BakeSettings(layout=impostor.sidecar.layout, target=tuple(targets), quality=quality)
    if not settings.target:
        raise UsageError("No target is chosen. Choose one or more.")
    for path in map(impostor.map_path, impostor.sidecar.maps):
        if not is_intact(path):
            raise OctaviewError(f"The map '{path}' is missing or damaged. Bake again.")
    folder = ImpostorFolder(impostor.path)
    with folder.exporting(settings) as staging:
        yield from folder.write_targets(staging, impostor.sidecar)
    return Impostor(folder.path, folder.sidecar, notes=tuple(folder.notes))
