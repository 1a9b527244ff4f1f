"""Write the target folders of an impostor that is baked already."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from bpy.types import Object

from ...atlas.quality import Quality
from ...batch.entries import News
from ...batch.sharing import require_shareable
from ...batch.summary import update_reports
from ...blender.scratch import Scratch
from ...errors import OctaviewError, UsageError
from ...files.json_file import encode_object, read_object
from ...files.ownership import is_intact
from ...files.staging import recover
from ...settings.bake import BakeSettings, Target, has_our_shader
from ...steps import Progress, Steps, finish
from .folder import ImpostorFolder
from .handle import Baked, Impostor, ImpostorSet, open_baked
from .late_meshes import LateMeshes, Source
from .set_folder import SetFolder
from .source_files import sources_in

_RECORDED = Source()


def export(
    impostor: Baked | str | Path,
    *target: Target,
    quality: Quality | None = None,
    source: str | Path | None = None,
    objects: Sequence[Object | str] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Baked:
    """Write the folders of some targets for an impostor that is baked already, or for its whole set.

    The quality is by default the one that it was fitted to. The near mesh is made anew if a `source` file or
    `objects` are given: names in that file or the recorded one, or else objects of the open scene. The source
    of a whole set is its library.
    """
    baked, objects = open_baked(impostor), objects or ()
    names = [each for each in objects if isinstance(each, str)]
    in_scene = [each for each in objects if not isinstance(each, str)]
    if in_scene and (source or names):
        raise UsageError("Give objects of the open scene, or a source file and names in it, but not both.")
    named = Source(Path(source) if source else None, names, in_scene)
    return finish(export_steps(baked, target, quality or baked.quality, named), on_progress)


def export_steps(
    baked: Baked,
    targets: Sequence[Target],
    quality: Quality,
    source: Source = _RECORDED,
    last_baked: Callable[[], Sequence[Object]] | None = None,
) -> Steps[Baked]:
    """`last_baked` is as `LateMeshes` takes it."""
    recover(baked.path.parents[1])
    baked = open_baked(baked.path)  # it may have been baked again since it was opened
    with Scratch() as scratch:
        meshes = LateMeshes(scratch, last_baked)
        if isinstance(baked, Impostor) and not baked.sidecar.shared:
            notes = yield from _export_one(baked, targets, quality, meshes, source)
        else:
            notes = yield from _export_set(baked, targets, quality, meshes, source)
    notes += update_reports(baked.path.parents[1], News())  # for the link to a new viewer
    return replace(open_baked(baked.path), notes=(*meshes.notes, *notes))


def _export_one(
    impostor: Impostor, targets: Sequence[Target], quality: Quality, meshes: LateMeshes, source: Source
) -> Steps[list[str]]:
    settings, sidecar = _settings_for(impostor, targets, quality), impostor.sidecar
    folder = ImpostorFolder(impostor.path)
    with folder.exporting(settings) as staging:
        if folder.needs_mesh and not sidecar.clips:
            sidecar = replace(sidecar, mesh=(yield from meshes.provide(impostor, staging, source)))
        yield from folder.write_targets(staging, sidecar)
    return folder.notes


def _export_set(
    baked: Baked, targets: Sequence[Target], quality: Quality, meshes: LateMeshes, source: Source
) -> Steps[list[str]]:
    shared = ImpostorSet.open(baked.path)
    impostors, assets = shared.impostors, {}
    settings, *_ = (_settings_for(impostor, targets, quality) for impostor in impostors)
    require_shareable(settings)
    is_whole = isinstance(baked, ImpostorSet)
    if is_whole and (source.names or source.objects):
        raise UsageError(
            f"Objects are those of one impostor. Name its sidecar, such as '{impostors[0].path}'."
        )
    file_of = sources_in(source.file if is_whole else None, impostors)
    folder = SetFolder(shared.path, shared.sidecar.assets)
    with folder.exporting(settings) as staging:
        for each in impostors:
            own = source if each.path == baked.path else Source(file_of(each))
            mesh = yield from meshes.provide(each, staging, own)
            assets[each.name] = replace(each.sidecar, mesh=mesh)
            if mesh and mesh != each.sidecar.mesh:
                (staging / each.path.name).write_bytes(
                    encode_object({**read_object(each.path), "mesh": mesh})
                )
        yield from folder.write_targets(staging, shared.sidecar, assets)
    return folder.notes


def _settings_for(impostor: Impostor, targets: Sequence[Target], quality: Quality) -> BakeSettings:
    settings = BakeSettings(layout=impostor.sidecar.layout, target=tuple(targets), quality=quality)
    if not settings.target:
        raise UsageError("No target is chosen. Choose one or more.")
    if impostor.sidecar.clips and not all(map(has_our_shader, settings.target)):
        raise UsageError("The Godot Imposter shader cannot play an animation. Use the target 'godot'.")
    for path in map(impostor.map_path, impostor.sidecar.maps):
        if not is_intact(path):
            raise OctaviewError(f"The map '{path}' is missing or damaged. Bake again.")
    return settings
