"""The Blender that `batch.self_testing` starts. All that it leaves is the record of each pass."""

import os
from typing import NoReturn

from ....steps import Progress, Steps
from ....workers import serving
from ....workers.process import Message
from .self_test import PIPELINE, SCANLINES


def serve() -> NoReturn:
    serving.serve(_test)


def _test(_request: Message) -> Steps[Message]:
    try:
        for done, test in enumerate((PIPELINE, SCANLINES)):
            yield Progress(test.name, done, 2)
            if test.applies():
                test.require()
    finally:
        os._exit(0)  # the bake may need its memory
