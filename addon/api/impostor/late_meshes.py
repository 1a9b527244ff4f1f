"""Near meshes for an export, where the bake has none or another source is named."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import bpy
from bpy.types import Object

from ...blender.bake.near_mesh.writing import no_mesh_note, write_mesh
from ...blender.bake.traits import traits_of
from ...blender.like_this import worker_like_this_blender
from ...blender.scene.members import find_objects
from ...blender.scratch import Scratch
from ...blender.typed import current_scene
from ...core.impostor.framing import Framing
from ...errors import OctaviewError
from ...files.names import mesh_file
from ...files.ownership import is_intact
from ...files.places import names_file, source_file
from ...formats.impostor.sources import has_same_files
from ...settings.batch import BatchSettings
from ...steps import Progress, Steps
from ...workers import serving
from ...workers.process import BlenderProcess, Message
from ..provenance import made_unsaved
from .handle import Impostor
from .source_files import center_of, open_source, read_again

# How far a source's size may be from the bake's: one that is named may be a lighter model.
_SLACK, _SLACK_IF_NAMED = 0.02, 0.2
_SECONDS_PER_WAIT = 0.005
_CHANGED = "has changed since the bake"


class Source(NamedTuple):
    """What the user names in place of the sidecar's record. Objects with no file are the open scene's."""

    file: Path | None = None
    names: Sequence[str] = ()
    objects: Sequence[Object] = ()


class LateMeshes:
    """A second Blender opens the files, so that the open one stays as it is.

    `last_baked` gives the objects of a bake of the open scene, under whatever names they have now.
    """

    def __init__(self, scratch: Scratch, last_baked: Callable[[], Sequence[Object]] | None) -> None:
        self._scratch, self._last_baked = scratch, last_baked
        self.notes: list[str] = []

    def provide(self, impostor: Impostor, staging: Path, source: Source) -> Steps[str | None]:
        """Gives the name of its mesh, which is in its folder or new in `staging`."""
        own, path = impostor.sidecar.mesh, staging / mesh_file(impostor.name)
        if any(source):
            try:
                if source.objects:
                    yield from _write(impostor, source.objects, path, is_named=True)
                else:
                    yield from self._from_file(impostor, path, source, is_named=True)
            except OctaviewError as error:
                raise OctaviewError(f"Cannot make the near mesh of '{impostor.name}'. {error}") from error
        elif own and is_intact(impostor.path.parent / own):
            return own
        else:
            try:
                yield from self._from_record(impostor, path)
            except OctaviewError as error:
                self.notes.append(no_mesh_note(impostor.name, error))
                return None
        return path.name

    def _from_record(self, impostor: Impostor, path: Path) -> Steps[None]:
        record, directory = impostor.sidecar.source or {}, impostor.path.parents[1]
        file = source_file(record, directory)
        if "sha256" not in record and (self._last_baked or _is_of_open_file(record, directory)):
            names = record.get("objects")
            objects = (
                self._last_baked() if self._last_baked else names and find_objects(current_scene(), names)
            )
            yield from _write(impostor, objects or None, path, is_named=False)
        elif not file:
            raise _unusable("was no saved file")
        elif not file.is_file():
            raise _unusable(f"'{file}' is gone")
        elif record.get("sha256") and not has_same_files(record, file):
            raise _unusable(f"'{file}', or a file that it uses, {_CHANGED}")
        else:
            yield from self._from_file(impostor, path, Source(), is_named=False)
        if not (record.get("sha256") or record.get("traits")):
            self.notes.append(
                "The near mesh is of the source as it is now. This bake is too old to tell whether its "
                "looks have changed since: if they have, bake again."
            )

    def _from_file(self, impostor: Impostor, path: Path, source: Source, *, is_named: bool) -> Steps[None]:
        file = source.file and str(source.file.absolute())
        paths = {"sidecar": str(impostor.path), "mesh": str(path), "file": file}
        self._worker.send({**paths, "names": list(source.names), "is_named": is_named})
        progress = Progress("Opening the source", 0, 1)
        while (reply := self._worker.receive()) is None or "progress" in reply:
            time.sleep(_SECONDS_PER_WAIT)
            yield (progress := Progress(*reply["progress"]) if reply else progress)
        if "lost" in reply:
            self._worker.close()
            del self._worker
        if "error" in reply:
            path.unlink(missing_ok=True)
            raise OctaviewError(reply["error"])

    @cached_property
    def _worker(self) -> BlenderProcess:
        process = BlenderProcess(
            [*worker_like_this_blender(), "mesh"], BatchSettings().timeout, verbose=False
        )
        return self._scratch.enter_context(closing(process))


def serve() -> NoReturn:
    serving.serve(lambda request: serving.answered(_answer(request)))


def _answer(request: Message) -> Steps[Message]:
    yield Progress("Opening the source", 0, 1)
    impostor = Impostor.open(request["sidecar"])
    objects = open_source(impostor.path, request["file"] and Path(request["file"]), request["names"])
    yield from _write(impostor, objects, Path(request["mesh"]), is_named=request["is_named"])
    return {}


def _write(
    impostor: Impostor, objects: Sequence[Object] | None, path: Path, *, is_named: bool
) -> Steps[None]:
    sidecar, traits = impostor.sidecar, (impostor.sidecar.source or {}).get("traits")
    with Scratch() as scratch:
        subject = yield from read_again(scratch, sidecar, objects)
        difference = abs(Framing(subject.hull, sidecar.atlas_layout).radius / sidecar.radius - 1)
        if is_named and difference > _SLACK_IF_NAMED:
            raise OctaviewError(
                "The source is not of the impostor's size. Name the right one, or bake again."
            )
        if not is_named and (difference > _SLACK or (traits and traits != traits_of(subject))):
            raise _unusable(_CHANGED)
        pivot = center_of(subject, sidecar) - sidecar.center
        yield from write_mesh(subject, path, pivot, sidecar.atlas_layout.cell_texels)


def _is_of_open_file(record: dict[str, Any], directory: Path) -> bool:
    file = bpy.data.filepath
    return made_unsaved(current_scene(), record) or bool(file and names_file(record, file, directory))


def _unusable(how: str) -> OctaviewError:
    return OctaviewError(f"Its source {how}. Bake again with a target, or export with --source.")
