import re

import bpy
import octaview
import pytest
from atlases import Bake
from library_assets import SMALL
from octaview import api
from octaview.api.impostor.worker import Baker
from octaview.batch.claims import file_assets
from octaview.batch.run import Batch
from octaview.settings.batch import BatchSettings
from octaview.settings.presets import bake_settings
from octaview.steps import finish


@pytest.fixture(scope="session", autouse=True)
def addon():
    octaview.register()
    yield
    octaview.unregister()


@pytest.fixture(autouse=True)
def scene(addon):
    """Every test starts in an empty file."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


@pytest.fixture(params=["raster", "cycles"])
def renderer(request):
    if (request.param, request.config.option.backend) == ("cycles", "vulkan"):
        pytest.skip("Cycles does not draw on the back end")
    return request.param


@pytest.fixture
def bake(tmp_path):
    """Bake, by default one view from the front, and read the result back."""

    def run(objects=None, **settings):
        defaults = {"layout": "ring", "views": 1, "size": 96}
        return Bake(api.bake(tmp_path / "bakes", objects, **{**defaults, **settings}))

    return run


class Here:
    """The real worker, in this process."""

    def __init__(self):
        self.baker = Baker()

    def send(self, request):
        self.reply = finish(self.baker.answer(request))

    def receive(self):
        return self.reply

    def close(self):
        pass


@pytest.fixture
def worker_here():
    return Here


class BatchHere(Batch):
    """Spares each test a start of Blender."""

    def _start_worker(self):
        return Here()


@pytest.fixture
def run(tmp_path):
    """Bake a file as the command does."""

    def outcomes(path, per="file", **values):
        settings = bake_settings(**{**SMALL, **values}), BatchSettings(per=per)
        batch = BatchHere(
            file_assets([path]),
            tmp_path / "out",
            *settings,
            None,
            reports=False,
            only_file=True,
        )
        return finish(batch.steps())

    return outcomes


@pytest.fixture
def refused(run, tmp_path):
    def check(path, message, **options):
        (outcome,) = run(path, **options)
        assert outcome.status == "failed" and re.search(message, outcome.message), outcome
        assert "Traceback" not in outcome.message and not (tmp_path / "out").exists()

    return check


@pytest.fixture
def front(run):
    """Bake a file from the front, and read the result back."""

    def baked(path, **values):
        (outcome,) = run(path, **{"layout": "ring", "views": 1, "size": 32, **values})
        assert outcome.status == "baked", outcome.message
        result = Bake(outcome.sidecar)
        result.message, result.path = outcome.message, outcome.sidecar
        return result

    return baked
