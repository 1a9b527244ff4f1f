"""The Blender side of a batch: open an asset, and list its parts or bake it."""

import json
import os
import subprocess
import sys
import time
import traceback
from pathlib import Path
from typing import NoReturn

import bpy
from bpy.types import Object

from ...batch.workers import MARK, RELAY_SCRIPT, Message
from ...blender.bake.splitting import isolate_part, list_parts
from ...blender.scene.members import find_objects
from ...blender.scene.opening import open_asset
from ...blender.typed import current_scene
from ...errors import OctaviewError
from ...formats.impostor.digests import digest, reference_digests
from ...formats.impostor.sources import Asset, source_record
from ...settings.bake import BakeSettings
from ...steps import Progress, Steps, finish
from .baking import bake_steps

_SECONDS_PER_REPORT = 0.1


class Baker:
    """Answers requests. A file stays open for as long as they are about its parts."""

    def __init__(self) -> None:
        self._open: tuple[Path, str | None] | None = None
        self._references: dict[str, str | None] = {}

    def answer(self, request: Message) -> Steps[Message]:
        try:
            reply = yield from self._perform(request)
        except (OctaviewError, OSError) as error:
            reply = {"error": str(error)}
        except MemoryError:
            reply = {
                "error": "There is not enough memory. Use a smaller size or fewer jobs.",
                "lost": "memory",
            }
        except Exception:  # a fault of ours also fails one asset alone
            reply = {
                "error": f"Octaview failed. Please report this:\n{traceback.format_exc()}",
                "lost": "fault",
            }
        return {**reply, "peak_memory_mb": _peak_memory_mb()}

    def _perform(self, request: Message) -> Steps[Message]:
        asset, path = Asset(**request["asset"]), Path(request["open"])
        yield Progress("Opening", 0, 1)
        sha256 = digest(path)  # first, so that a change from here on leaves the impostor out of date
        if self._open != (path, sha256) or asset.kind == "objects":
            self._open = None
            self._references = reference_digests(Path(asset.file), open_asset(path, Path(asset.file)))
            self._open = path, sha256
        if "list" in request:
            return {"parts": list_parts(request["list"], request["keep"])}
        objects, names = _objects_of(asset)
        directory, settings = Path(request["directory"]), BakeSettings.from_values(request["settings"])
        saved = sha256 if path == Path(asset.file) else None
        source = source_record(asset, directory, settings, saved, self._references, names)
        impostor = yield from bake_steps(
            directory, objects, settings, request["name"], source=source, by_name=asset.kind == "objects"
        )
        return {"sidecar": str(impostor.path), "message": impostor.summary}


def serve() -> NoReturn:
    """Answer the requests on standard input, and end when that does."""
    # On Windows, a pending read of standard input itself blocks the loading of libraries.
    incoming, outgoing = os.dup(0), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    command = [sys.executable, "-I", "-S", str(RELAY_SCRIPT), str(os.getpid())]
    relay = subprocess.Popen(command, stdin=incoming, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert relay.stdout
    reported_at, stage = 0.0, ""

    def reply(message: Message) -> None:
        outgoing.write(b"\n" + MARK + json.dumps(message).encode() + b"\n")
        outgoing.flush()

    def report(progress: Progress) -> None:
        nonlocal reported_at, stage
        if progress.stage != stage or time.monotonic() - reported_at > _SECONDS_PER_REPORT:
            reported_at, stage = time.monotonic(), progress.stage
            reply({"progress": progress})

    baker = Baker()
    for request in relay.stdout:
        stage = ""
        reply(finish(baker.answer(json.loads(request)), report))
    os._exit(1)  # somebody killed the relay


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
