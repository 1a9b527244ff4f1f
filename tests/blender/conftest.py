import bpy
import octaview
import pytest
from atlases import Bake
from octaview import api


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
    return request.param


@pytest.fixture
def bake(tmp_path):
    """Bake, by default one view from the front, and read the result back."""

    def run(objects=None, **settings):
        defaults = {"layout": "ring", "views": 1, "size": 96}
        return Bake(api.bake(tmp_path / "bakes", objects, **{**defaults, **settings}))

    return run
