import os
import subprocess
import sys
from pathlib import Path

import pytest
from octaview.launcher.provision import debian_blender

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session", params=[4, 5], ids=["blender4", "blender5"])
def blender(request):
    return debian_blender(request.param)


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    folder, environment = tmp_path_factory.mktemp("zip"), {**os.environ, "BLENDER": str(debian_blender(4))}
    subprocess.run([sys.executable, ROOT / "scripts/build", "-o", folder], env=environment, check=True)
    return next(folder.glob("*.zip"))


@pytest.fixture
def octaview(blender, tmp_path):
    """Run scripts/octaview in the test's folder."""

    def run(*arguments, **environment):
        return subprocess.run(
            [sys.executable, ROOT / "scripts/octaview", *map(str, arguments)],
            env={**os.environ, "BLENDER": str(blender), **environment},
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )

    return run
