"""A worker's own side."""

import json
import os
import subprocess
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from ..errors import OctaviewError
from ..steps import Progress, Steps, finish
from .process import MARK, Message

_RELAY_SCRIPT = Path(__file__).with_name("relay.py")
_SECONDS_PER_REPORT = 0.1


def serve(answer: Callable[[Message], Steps[Message]]) -> NoReturn:
    """Answer the requests on standard input, and end when that does."""
    # On Windows, a pending read of standard input itself blocks the loading of libraries.
    incoming, outgoing = os.dup(0), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    command = [sys.executable, "-I", "-S", str(_RELAY_SCRIPT), str(os.getpid())]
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

    for request in relay.stdout:
        stage = ""
        reply(finish(answer(json.loads(request)), report))
    os._exit(1)  # somebody killed the relay


def answered(steps: Steps[Message]) -> Steps[Message]:
    """Its result, or its failure as a reply."""
    try:
        return (yield from steps)
    except (OctaviewError, OSError) as error:
        return {"error": str(error)}
    except MemoryError:
        return {
            "error": "There is not enough memory. Use a smaller size or fewer jobs.",
            "lost": "memory",
        }
    except Exception:  # a fault of ours also fails one request alone
        return {
            "error": f"Octaview failed. Please report this:\n{traceback.format_exc()}",
            "lost": "fault",
        }
