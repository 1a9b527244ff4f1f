import runpy
import sys
from pathlib import Path

import pytest

runpy.run_path(str(Path(__file__).parents[1] / "scripts/checkout.py"))


def pytest_addoption(parser):
    parser.addoption("--backend", help="the GPU back end that Blender was asked for")
    parser.addoption(
        "--bpy", help="a Python that has bpy, for the command tests to start in place of Blender"
    )
    parser.addoption("--slow", action="store_true", help="also run the tests that are marked slow")
    parser.addoption("--brief", action="store_true", help="count the tests that are marked long as slow")


def pytest_runtest_setup(item):
    markers = ["slow", "long"] if item.config.option.brief else ["slow"]
    if any(map(item.get_closest_marker, markers)) and not item.config.option.slow:
        pytest.skip("needs --slow")
    if item.get_closest_marker("linux") and sys.platform != "linux":
        pytest.skip("needs Linux")
