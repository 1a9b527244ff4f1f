"""The panel's operators and the overlay in a real window."""

import json

import numpy as np
import pytest
from compositing_files import read_after_effects
from numpy.testing import assert_allclose
from PIL import Image
from windows import run_window, screen


@pytest.fixture(scope="module")
def folder(blender, tmp_path_factory):
    return run_window(blender, "screen_window.py", tmp_path_factory.mktemp("window"))


@pytest.fixture
def report(folder):
    return json.loads((folder / "report.json").read_text())


def box_of(mask):
    rows, columns = np.nonzero(mask)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])


@pytest.mark.parametrize("situation", ["plain", "zoomed", "scaled", "free"])
def test_the_overlay_sits_on_the_object(folder, report, situation):
    x, y, width, height = report[situation]["region"]
    picture = screen(folder / f"{situation}.xwd")[::-1].astype(int)
    red, green, blue = picture[y : y + height - 45, x : x + width].transpose(2, 0, 1)
    amber, cube = (red > blue + 60) & (red > green), blue > red + 60
    # The box's line is 1.5 wide, and its dark outline covers the cube's outermost pixels.
    assert_allclose(box_of(amber), box_of(cube), atol=5)
    assert_allclose(box_of(amber).reshape(2, 2).mean(axis=0), box_of(cube).reshape(2, 2).mean(axis=0), atol=1)
    origin = np.subtract(report[situation]["origin"], (x, y))
    left, bottom = origin.astype(int) - 15
    marker = np.where(amber, red - blue, 0)[bottom : bottom + 30, left : left + 30]
    rows, columns = np.indices(marker.shape) + 0.5
    found = left + np.average(columns, weights=marker), bottom + np.average(rows, weights=marker)
    assert_allclose(found, origin, atol=0.5)


def test_interface_scale_changes_no_value(report):
    assert report["modal"] == ["RUNNING_MODAL"]
    assert report["clipboard 1.5"] == report["clipboard 1"]
    cube = report["clipboard 1"]["frames"][0]["objects"][0]
    assert (cube["x"], cube["visible"]) == (pytest.approx(report["x"], abs=0.01), 1)


def test_a_camera_survives_unreals_clipboard(report):
    assert_allclose(*report["cameras"], atol=1e-5)


def test_a_pin_reaches_the_clipboard_for_the_whole_shot(report):
    (layer,) = read_after_effects(report["keyframes"])[1]
    assert [list(x.keys) for x, _ in layer.values()] == [list(range(250))] * 4


def test_the_dialog_saves_a_picture(folder):
    assert Image.open(folder / "annotated.png").size == (192, 108)


def test_the_button_makes_a_data_set(folder, report):
    coco = json.loads((folder / "set/annotations.json").read_text())
    assert report["dataset"] == ["RUNNING_MODAL"]
    assert [each["name"] for each in coco["annotations"]] == ["Cube"] * 2
    assert Image.open(folder / "set" / coco["images"][1]["file_name"]).size == (192, 108)


def test_a_new_file_opens_after_rigid_bodies_were_projected(report):
    assert report["falling"] == 6
