"""The Blender side of a batch: open an asset, and list its parts or bake it."""

import sys
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import NoReturn

import bpy
from bpy.types import Object

from ...atlas.sheet import Region, Room, Sheet
from ...blender.bake.splitting import isolate_part, list_parts, part_names
from ...blender.gpu.context import look_ahead
from ...blender.scene.members import find_objects
from ...blender.scene.opening import open_asset
from ...blender.typed import current_scene
from ...formats.impostor.sources import Asset, source_record
from ...formats.models.digests import digest, reference_digests
from ...formats.sprites.folder import SHEETS
from ...settings.bake import BakeSettings
from ...settings.sprites import SpriteSettings
from ...steps import Progress, Steps
from ...workers import serving
from ...workers.process import Message
from .assembling import assemble
from .baking import bake_steps
from .handle import Impostor
from .set_folder import SetFolder
from .surveying import survey_steps


class Baker:
    """Answers requests. A file stays open for as long as they are about its parts.

    A request has "asset" and "open". With "list" it asks for the file's parts, and with "baked" for the
    verdict on that sidecar. Otherwise it has the "name", "directory" and "settings" of a "product", and
    whether to "judge" it. Those for a set are in `batch.sharing`.
    """

    def __init__(self) -> None:
        self._open: tuple[Path, str | None] | None = None
        self._references: dict[str, str | None] = {}

    def answer(self, request: Message) -> Steps[Message]:
        may_draw = (
            "set" not in request and "settings" in request and request["settings"].get("renderer") != "cycles"
        )
        with look_ahead() if may_draw else nullcontext():
            reply = yield from serving.answered(self._perform(request))
        return {**reply, "peak_memory_mb": _peak_memory_mb()}

    def _perform(self, request: Message) -> Steps[Message]:
        if "set" in request:
            return (yield from _for_set(request))
        asset, path = Asset(**request["asset"]), Path(request["open"])
        yield Progress("Opening", 0, 1)
        sha256 = digest(path)  # first, so that a change from here on leaves the impostor out of date
        if self._open != (path, sha256) or asset.kind == "objects":
            self._open = None
            self._references = reference_digests(Path(asset.file), open_asset(path, Path(asset.file)))
            self._open = path, sha256
        if "list" in request:
            return {"parts": list_parts(request["list"], request["keep"]), "contents": part_names()}
        objects, names = _objects_of(asset)
        if "baked" in request:
            return (yield from _judged(Impostor.open(request["baked"]), objects))
        directory, saved = Path(request["directory"]), sha256 if path == Path(asset.file) else None
        if request.get("product") == SHEETS.name:
            wanted = SpriteSettings.from_values(request["settings"])
            source = source_record(asset, directory, wanted, saved, self._references, names)
            return (yield from _sprites(request, objects, wanted, source, by_name=asset.kind == "objects"))
        settings = BakeSettings.from_values(request["settings"])
        source = source_record(asset, directory, settings, saved, self._references, names)
        by_name, room = asset.kind == "objects", Room(*request["room"]) if "room" in request else None
        if "survey" in request:
            return {
                "source": {
                    **source,
                    "survey": (yield from survey_steps(objects, settings, by_name=by_name))._asdict(),
                }
            }
        if room:
            directory, source = Path(request["pieces"]), {**source, "survey": request["found"], "room": room}
        impostor = yield from bake_steps(
            directory, objects, settings, request["name"], source=source, by_name=by_name, room=room
        )
        reply = {"sidecar": str(impostor.path), "message": impostor.summary}
        if request.get("judge"):
            reply |= yield from serving.answered(_judged(impostor, objects))
            reply["unjudged"] = reply.pop("error", "")
        return reply


def serve() -> NoReturn:
    serving.serve(Baker().answer)


def _judged(impostor: Impostor, objects: list[Object] | None) -> Steps[Message]:
    from .judging import verdict_steps  # which a single bake has no need to load

    return {"verdict": asdict((yield from verdict_steps(impostor, objects)))}


def _sprites(
    request: Message,
    objects: list[Object] | None,
    settings: SpriteSettings,
    source: Message,
    *,
    by_name: bool,
) -> Steps[Message]:
    from .sprites import sprite_steps  # which a bake has no need to load

    name = request["name"]
    sheet = yield from sprite_steps(request["directory"], objects, settings, name, source, by_name=by_name)
    return {"sidecar": str(sheet.path), "name": name, "message": sheet.summary}


def _for_set(request: Message) -> Steps[Message]:
    folder, settings = (
        SetFolder(Path(request["set"]), request["names"]),
        BakeSettings.from_values(request["settings"]),
    )
    staging = folder.baking(settings)
    if "sheet" in request:
        placed = {name: Region(*region) for name, region in request["placed"].items()}
        with staging as new:
            yield from assemble(folder, new, Sheet(**request["sheet"]), Path(request["pieces"]), placed)
    return {"notes": folder.notes}


def _objects_of(asset: Asset) -> tuple[list[Object] | None, list[str] | None]:
    """What to bake, and the names by which the file knows it."""
    if asset.kind == "file":
        return None, None
    if asset.kind == "objects":
        return find_objects(current_scene(), asset.objects), list(asset.objects)
    in_file = set(bpy.data.objects)
    objects = isolate_part(asset.kind, asset.part)
    return objects, [obj.name for obj in objects if obj in in_file]


def _peak_memory_mb() -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
