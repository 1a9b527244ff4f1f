"""Swapping in a real window."""

import json

import pytest
from windows import run_window, screen

HEIGHT = 1000


@pytest.mark.slow
def test_the_panel_counts_and_the_viewport_shows_trees(blender, tmp_path):
    folder = run_window(blender, "swap_window.py", tmp_path, HEIGHT)
    report = json.loads((folder / "report.json").read_text())
    in_panel, switched = report["counted"]
    assert 20 < in_panel == switched == report["solid"] < 36 and report["rendered"] == 0

    def leaves(name):
        red, green, blue = screen(folder / f"{name}.xwd", HEIGHT)[:, :700].astype(int).transpose(2, 0, 1)
        return ((green > red + 10) & (green > blue + 15)).sum()

    assert leaves("swapped") > leaves("meshes") + 5000
