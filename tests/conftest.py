import runpy
from pathlib import Path

runpy.run_path(str(Path(__file__).parents[1] / "scripts/checkout.py"))


def pytest_addoption(parser):
    parser.addoption("--backend", help="the GPU back end that Blender was asked for")
    parser.addoption(
        "--bpy", help="a Python that has bpy, for the command tests to start in place of Blender"
    )
