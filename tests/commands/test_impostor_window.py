"""The Impostor panel in a real window."""

import json
import re

import pytest
from windows import run_window, screen

HEIGHT = 1500


@pytest.fixture(scope="module")
def folder(blender, tmp_path_factory):
    return run_window(blender, "impostor_window.py", tmp_path_factory.mktemp("impostor"), HEIGHT)


@pytest.fixture
def report(folder):
    return json.loads((folder / "report.json").read_text())


def test_escape_cancels_cleanly(report):
    assert report["cancelled"] == [report["start"], False, 1, [2, 4]]


def test_one_click_adds_the_impostor_while_the_window_stays_alive(report):
    assert report["baked"] == [*report["start"], "Tree impostor"]
    assert report["redraws"] > 3 and report["summary"]["Baked With"] == "Raster"
    unlit, lit = map(float, re.findall(r"([\d.]+)%", report["summary"]["Wrong Pixels"]))
    assert unlit < 15 and unlit < lit


def test_the_impostor_lands_in_sight_beside_its_source(report):
    landed = report["landed"]
    for one, other in (sorted(landed[:2]), sorted(landed[2:])):
        assert 0 < one[0] < one[1] < other[0] < other[1] < 1
        assert other[1] - one[0] > 0.6


def test_the_panel_shows_the_tree_while_it_is_fitted(folder, report):
    def leaves(name):
        red, green, blue = (
            screen(folder / f"{name}.xwd", HEIGHT)[:600, 700:940].astype(int).transpose(2, 0, 1)
        )
        return ((green > red + 15) & (green > blue + 25)).sum()

    assert leaves("fitting") > leaves("fit cancelled") + 1500
    assert report["fit cancelled"] == [report["start"], False]


def test_undo_and_redo(report):
    assert (report["undone"], report["redone"]) == (report["start"], report["baked"])


def test_a_rebake_keeps_its_settings_and_its_object(folder, report):
    assert report["rebaked"] == report["baked"]
    assert json.loads((folder / "out/Tree/Tree.octaview.json").read_text())["grid"] == 8


def test_disabling_the_addon_cancels_a_bake(report):
    assert report["disabled"] == [report["baked"], False]


def test_the_preview_is_drawn_only_when_asked(folder):
    def amber(name):
        red, green, blue = screen(folder / f"{name}.xwd", HEIGHT).astype(int).transpose(2, 0, 1)
        return ((abs(red - 255) < 8) & (abs(green - 166) < 8) & (blue < 34)).sum()

    assert amber("before") > amber("during") + 500
