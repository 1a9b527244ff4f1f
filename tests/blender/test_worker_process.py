"""A second Blender's death is reported, and does not take this one along."""

import sys
import time
from contextlib import closing

import pytest
from octaview.errors import OctaviewError
from octaview.workers.process import BlenderProcess


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell")
def test_a_request_to_a_dead_worker_is_survived():
    with closing(BlenderProcess(["sh", "-c", "exit 1"], 60, verbose=False)) as worker:
        with pytest.raises(OctaviewError, match="did not start"):
            while worker.receive() is None:
                time.sleep(0.01)
        worker.send({})
        with pytest.raises(OctaviewError, match="did not start"):
            worker.receive()
