"""`octaview doctor`, its button, and machines that lack a driver."""

import json
import os
import subprocess

import pytest
from blenders import NO_EGL, NO_GRAPHICS
from windows import run_window


def test_the_report_of_a_checkout(octaview, tmp_path):
    result = octaview("doctor", XDG_CACHE_HOME=str(tmp_path / "cache"))
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.startswith("Octaview ") and result.stdout.count(" passed\n") == 4
    assert len(list(tmp_path.glob("cache/octaview/self-tests/*"))) == 4


@pytest.mark.linux
def test_the_report_without_a_driver(octaview):
    result = octaview("doctor", **NO_GRAPHICS)
    assert result.returncode == 1 and "FAILED: there is no usable OpenGL" in result.stdout
    assert "Blender " in result.stdout and "Traceback" not in result.stderr


@pytest.fixture
def with_extension(archive, blender5, tmp_path):
    """Run a Blender in which the zip is installed."""
    folders = {"BLENDER_USER_RESOURCES": str(tmp_path / "profile"), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    blender = blender5.executable

    def run(*arguments, **environment):
        environment = {**os.environ, **folders, **environment}
        result = subprocess.run(
            [blender, *arguments], env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=300
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result

    run("-c", "extension", "install-file", "-r", "user_default", "-e", archive)
    return run


def test_the_extension_bakes_on_vulkan_without_egl(with_extension, tmp_path):
    (tmp_path / "sail.obj").write_text("v 0 0 0\nv 2 0 0\nv 0 1 3\nf 1 2 3\n")
    bake = ("--gpu-backend", "vulkan", "-c", "octaview", "bake", "sail.obj", "--grid", "2", "--size", "32")
    with_extension(*bake, "-o", "out", "--renderer", "raster", **NO_EGL)
    assert list(tmp_path.glob("profile/extensions/.user/*/octaview/self-tests/*"))
    assert not (tmp_path / "cache/octaview").exists()

    result = with_extension(*bake, "-o", "neither", **NO_GRAPHICS)
    assert "cycles, because there is no usable" in result.stderr


def test_the_button_copies_the_report(blender, tmp_path):
    report = json.loads((run_window(blender, "doctor_window.py", tmp_path) / "report.json").read_text())
    assert report["clipboard"].count(" passed\n") == 4 and " yes\n" in report["clipboard"]
    assert report["drawn"]
