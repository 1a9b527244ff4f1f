import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from blenders import Blender
from octaview.files.user_folders import SELF_TESTS, cache_folder
from octaview.launcher.provision import debian_blender

ROOT = Path(__file__).parents[2]

# Many tests have a home or a cache folder of their own, and each would compile every shader afresh.
os.environ.setdefault("MESA_SHADER_CACHE_DIR", str(cache_folder().parent))
# Or else whichever test bakes first would start one more Blender.
(cache_folder() / SELF_TESTS).mkdir(parents=True, exist_ok=True)


def pytest_generate_tests(metafunc):
    if "blender" in metafunc.fixturenames:
        marks = [pytest.mark.slow] if metafunc.definition.get_closest_marker("long") else []
        names = ["bpy"] if metafunc.config.option.bpy else [pytest.param("blender4", marks=marks), "blender5"]
        metafunc.parametrize("blender", names, indirect=True, scope="session")


@pytest.fixture(scope="session")
def bpy(request):
    """The Python that --bpy names, which takes the place of every other Blender."""
    name = request.config.option.bpy
    return name and Blender(Path(shutil.which(name)).absolute(), is_module=True)


@pytest.fixture(scope="session")
def blender4(bpy):
    return bpy or Blender(debian_blender(4))


@pytest.fixture(scope="session")
def blender5(bpy):
    return bpy or Blender(debian_blender(5))


@pytest.fixture(scope="session")
def blender(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def archive(blender4, tmp_path_factory):
    folder, environment = tmp_path_factory.mktemp("zip"), {**os.environ, "BLENDER": str(blender4.executable)}
    subprocess.run([sys.executable, ROOT / "scripts/build", "-o", folder], env=environment, check=True)
    return next(folder.glob("*.zip"))


@pytest.fixture(scope="session")
def assets(blender5, tmp_path_factory):
    """The bakes that the engines draw."""
    folder = tmp_path_factory.mktemp("engines")
    blender5.run_script(ROOT / "tests/engine_scenes/make_assets.py", folder)
    return folder


@pytest.fixture
def octaview(blender, tmp_path):
    """Run scripts/octaview in the test's folder."""

    def run(*arguments, **environment):
        return subprocess.run(
            [sys.executable, ROOT / "scripts/octaview", *map(str, arguments)],
            env=blender.environment(**environment),
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )

    return run
