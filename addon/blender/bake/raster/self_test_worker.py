"""The Blender that `batch.self_testing` starts. All that it leaves is the record of each pass."""

import os
import sys
from typing import NoReturn

from ....steps import Progress, Steps
from ....workers import serving
from ....workers.process import Message
from .self_test import PIPELINE, SCANLINES


def serve() -> NoReturn:
    serving.serve(_test)


def _test(_request: Message) -> Steps[Message]:
    try:
        yield Progress(PIPELINE.name, 0, 2)
        PIPELINE.require()
        if SCANLINES.applies():
            if sys.platform != "win32":
                os.nice(19)  # a bake that has no use for this test is drawing by now, on every core
            SCANLINES.require()
    finally:
        os._exit(0)  # the bake may need its memory
