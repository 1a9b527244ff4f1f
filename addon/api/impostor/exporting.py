"""Write the target folders of an impostor that is baked already."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...atlas.quality import Quality
from ...batch.sharing import require_shareable
from ...errors import OctaviewError, UsageError
from ...files.ownership import is_intact
from ...files.staging import recover
from ...settings.bake import BakeSettings, Target
from ...steps import Steps, finish
from .folder import ImpostorFolder
from .handle import Baked, Impostor, ImpostorSet, open_baked
from .set_folder import SetFolder


def export(impostor: Baked | str | Path, *target: Target, quality: Quality | None = None) -> Baked:
    """Write the folders of some targets for an impostor that is baked already, or for its whole set.

    The quality is by default the one that it was fitted to.
    """
    baked = open_baked(impostor)
    if isinstance(baked, ImpostorSet):
        return finish(set_export_steps(baked, target, quality or baked.quality))
    return finish(export_steps(baked, target, quality or baked.quality))


def export_steps(impostor: Impostor, targets: Sequence[Target], quality: Quality) -> Steps[Impostor]:
    recover(impostor.path.parents[1])
    impostor = Impostor.open(impostor.path)  # it may have been baked again since it was opened
    if impostor.sidecar.shared:
        return replace(impostor, notes=(yield from set_export_steps(impostor, targets, quality)).notes)
    settings = _settings_for(impostor, targets, quality)
    folder = ImpostorFolder(impostor.path)
    with folder.exporting(settings) as staging:
        yield from folder.write_targets(staging, impostor.sidecar)
    return Impostor(folder.path, folder.sidecar, notes=tuple(folder.notes))


def set_export_steps(baked: Baked, targets: Sequence[Target], quality: Quality) -> Steps[ImpostorSet]:
    recover(baked.path.parents[1])
    shared = ImpostorSet.open(baked.path)
    impostors = shared.impostors
    settings, *_ = (_settings_for(impostor, targets, quality) for impostor in impostors)
    require_shareable(settings)
    folder = SetFolder(shared.path, shared.sidecar.assets)
    with folder.exporting(settings) as staging:
        yield from folder.write_targets(
            staging, shared.sidecar, {each.name: each.sidecar for each in impostors}
        )
    return replace(ImpostorSet.open(shared.path), notes=tuple(folder.notes))


def _settings_for(impostor: Impostor, targets: Sequence[Target], quality: Quality) -> BakeSettings:
    settings = BakeSettings(layout=impostor.sidecar.layout, target=tuple(targets), quality=quality)
    if not settings.target:
        raise UsageError("No target is chosen. Choose one or more.")
    for path in map(impostor.map_path, impostor.sidecar.maps):
        if not is_intact(path):
            raise OctaviewError(f"The map '{path}' is missing or damaged. Bake again.")
    return settings
