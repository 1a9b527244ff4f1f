"""Write an impostor's target folders."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..blender.files import require_file
from ..errors import UsageError
from ..formats.bake_settings import BakeSettings
from ..formats.output import safe_name, staged_folder
from ..formats.sidecar import Sidecar
from ..steps import Progress, Steps, finish
from ..targets import write_target
from ..targets.package import Package
from .impostor import Impostor


def export(impostor: Impostor | str | Path, *target: str, quality: str = "best") -> Impostor:
    """Write the folders of some targets for an impostor that is baked already."""
    return finish(export_steps(Impostor.open(impostor), target, quality))


def export_steps(impostor: Impostor, targets: Sequence[str], quality: str) -> Steps[Impostor]:
    path, sidecar = impostor.path, impostor.sidecar
    settings = BakeSettings(layout=sidecar.layout, target=tuple(targets), quality=quality)
    if not settings.target:
        raise UsageError("No target is chosen. Choose one or more.")
    for kind in sidecar.maps:
        require_file(impostor.map_path(kind))
    earlier = [file for target in settings.target for file in (sidecar.targets or {}).get(target, ())]
    with staged_folder(path.parent, path.name, [path.name, *earlier]) as staging:
        sidecar = yield from write_targets(staging, impostor, settings)
        (staging / path.name).write_bytes(sidecar.encode())
    return Impostor(path, sidecar)


def write_targets(staging: Path, impostor: Impostor, settings: BakeSettings) -> Steps[Sidecar]:
    targets, pixels = (
        dict(impostor.sidecar.targets or {}),
        cache(lambda kind: impostor.read_maps(kind)[kind]),
    )
    # What goes into a game names no path of the machine that baked it.
    shipped = replace(impostor.sidecar, source=None, targets=None, trials=None)
    for done, target in enumerate(settings.target):
        yield Progress("Exporting", done, len(settings.target))
        package = Package(
            safe_name(impostor.name),
            shipped,
            settings.quality,
            impostor.path.parent,
            staging / target,
            pixels,
        )
        targets[target] = write_target(target, package)
    return replace(impostor.sidecar, targets=targets or None)
