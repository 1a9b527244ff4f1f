import bpy
import octaview
import pytest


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
