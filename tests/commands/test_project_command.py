"""`octaview project` and `octaview camera`, read back with the tools that users read them with."""

import csv
import io
import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from blenders import NO_GRAPHICS
from compositing_files import nuke_curve, nuke_tracks, read_nuke
from numpy.testing import assert_allclose
from PIL import Image
from pycocotools.coco import COCO
from sequencer import Sequence

NAMES = ["=1+1", "Behind", "Cube", '나무, "1"']


@pytest.fixture(scope="session")
def saved(blender, tmp_path_factory):
    folder, script = tmp_path_factory.mktemp("scenes"), Path(__file__).with_name("screen_scene.py")
    blender.run_script(script, folder)
    return folder


@pytest.fixture(autouse=True)
def scenes(saved, tmp_path):
    shutil.copytree(saved, tmp_path, dirs_exist_ok=True)


def printed(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_json_is_all_that_is_printed_and_opencv_agrees(octaview):
    result = json.loads(
        printed(
            octaview("project", "scene.blend", "--frames", "1-3", "--format", "json", "--coords", "opencv")
        )
    )
    assert (result["format"], result["coords"], len(result["frames"])) == (1, "opencv", 3)
    frame = result["frames"][2]
    assert {**frame, "objects": None} == {
        "frame": 3,
        "camera": "Camera",
        "width": 320,
        "height": 180,
        "objects": None,
    }
    rows = {row["name"]: row for row in frame["objects"]}
    assert list(rows) == NAMES
    assert list(rows["Behind"]) == ["name", "x", "y", "depth", "in_front", "on_screen", "box", "visible"]
    assert [rows["Behind"][key] for key in ("x", "y", "box", "visible", "in_front")] == [None] * 4 + [False]

    camera = json.loads(printed(octaview("camera", "scene.blend", "--format", "opencv")))["frames"][0]
    K, R, t = (np.array(camera[key]) for key in "KRt")
    pixels, _ = cv2.projectPoints(np.array([(-3.0, 1, 0), (0, 0, 1)]), cv2.Rodrigues(R)[0], t, K, None)
    assert K[0, 0] > 0 and K[1, 1] > 0
    assert_allclose(
        pixels[:, 0], [(rows[name]["x"], rows[name]["y"]) for name in ("=1+1", "Cube")], atol=0.001
    )


def test_names_stay_text_in_csv(octaview):
    rows = list(csv.DictReader(io.StringIO(printed(octaview("project", "scene.blend", "--format", "csv")))))
    assert [row["name"] for row in rows] == ["'=1+1", *NAMES[1:]]
    assert (rows[1]["x"], rows[1]["in_front"], float(rows[1]["depth"]) < 0) == ("", "false", True)
    assert float(rows[2]["box_min_x"]) < float(rows[2]["x"]) < float(rows[2]["box_max_x"])


def test_coco_and_an_annotated_render(octaview, tmp_path):
    arguments = (
        "--frames",
        "1-2",
        "--visibility",
        "--format",
        "coco",
        "-o",
        "new/labels.json",
        "--annotate",
        "a#.png",
    )
    assert printed(octaview("project", "scene.blend", *arguments)) == ""
    coco = COCO(tmp_path / "new/labels.json")
    assert [image["file_name"] for image in coco.loadImgs(coco.getImgIds())] == ["0001.png", "0002.png"]
    (cube,) = coco.loadAnns(coco.getAnnIds(imgIds=2, catIds=coco.getCatIds(catNms=["Cube"])))
    assert cube["visible"] == 1
    x, y, _, height = cube["bbox"]
    picture = np.array(Image.open(tmp_path / "a2.png"), int)
    assert picture.shape == (180, 320, 4)
    assert np.ptp(picture[int(y + 0.8 * height), int(x), :3]) > 60  # the box's side, in a grey scene
    assert len(coco.getAnnIds(imgIds=1)) == 3


@pytest.mark.linux
def test_visibility_without_graphics(octaview):
    result = octaview("project", "scene.blend", "--visibility", "--format", "json", **NO_GRAPHICS)
    shares = [row["visible"] for row in json.loads(printed(result))["frames"][0]["objects"]]
    assert "Cycles measured visibility" in result.stderr
    assert shares[1:] == [None, 1, 1] and 0 <= shares[0] < 1


@pytest.mark.linux
def test_eevee_without_graphics_is_refused(octaview, tmp_path):
    arguments = ("project", "scene.blend", "--annotate", "a.png", "--render", "final")
    result = octaview(*arguments, **NO_GRAPHICS)
    assert (result.returncode, "Use a preview render" in result.stderr) == (1, True)
    assert not (tmp_path / "a.png").exists()


def test_a_points_file_in_an_unreal_viewport(octaview, tmp_path):
    (tmp_path / "points.csv").write_bytes("\ufeffName;X;Y;Z\r\nGoal;-300,0;-100;0\r\n".encode())
    window = ("--viewport", "640x450", "--split-screen", "four-grid", "--player", "4", "--aspect", "x")
    table = printed(
        octaview("project", "scene.blend", "--points-file", "points.csv", "--points-space", "unreal", *window)
    )
    own = printed(octaview("project", "scene.blend", "--objects", "=1+1"))
    (x, y), (own_x, own_y) = (map(float, text.splitlines()[2].split()[1:3]) for text in (table, own))
    assert_allclose((x, y), (320 + own_x, 225 + own_y * 1.25), atol=0.02)


def test_scripts_run_only_when_asked(octaview):
    careful, trusting = (
        octaview("project", "scripted.blend", "--format", "json", *extra) for extra in ([], ["--run-scripts"])
    )
    rows = [json.loads(printed(result))["frames"][0]["objects"] for result in (careful, trusting)]
    assert [[row["on_screen"] for row in each] for each in rows] == [[True], [False]]
    assert ("--run-scripts" in careful.stderr, "--run-scripts" in trusting.stderr) == (True, False)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("project missing.blend -o out.json", 1, "no file 'missing.blend'"),
        ("project scene.blend --objects Cub -o out.json", 1, "Did you mean 'Cube'"),
        ("project scene.blend -o scene.blend --overwrite", 1, "is an input"),
        ("camera scene.blend --format unreal -o scripted.blend", 1, "did not write it"),
        ("project scene.blend -o t.jsx", 2, "not what .jsx promises"),
        ("camera scene.blend --format unreal -o cam.fbx", 2, "End the name with .json"),
        ("project scene.blend --frames 5-1", 2, "backwards"),
        ("project scene.blend --player 2", 2, "needs --viewport"),
        ("project scene.blend --frames 1-2 --format yolo", 2, "one file for each frame"),
    ],
)
def test_failures(octaview, tmp_path, arguments, status, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = octaview(*arguments.split())
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr and "Traceback" not in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_saved_selection_is_taken_and_said(octaview):
    result = octaview("project", "scripted.blend", "--format", "json")
    assert [row["name"] for row in json.loads(printed(result))["frames"][0]["objects"]] == ["Cube"]
    assert "Took the saved selection: 'Cube'" in result.stderr
    labels = json.loads(printed(octaview("project", "scripted.blend", "--format", "coco")))["annotations"]
    assert len(labels) > 1


def test_a_track_and_a_camera_cover_the_shot_and_agree(octaview, tmp_path):
    script = printed(octaview("project", "scene.blend", "--objects", "Cube", "--format", "nuke"))
    assert printed(octaview("camera", "scene.blend", "--format", "fbx", "-o", "shot.fbx")) == ""
    (cube,) = nuke_tracks(read_nuke(script)[0][1]["tracks"])
    x, y = (nuke_curve(cube[f"track_{axis}"]).keys[250] for axis in "xy")
    sequence = Sequence(tmp_path / "shot.fbx", 24)
    in_unreal = sequence.view(250, (320, 225), (25.4 * sequence.lens(250, "FilmOffsetX"), 0))
    assert_allclose(in_unreal.project([0, 0, 100]).xy, (x, (180 - y) * 1.25), atol=0.01)


def test_a_bake_of_another_frame(octaview):
    for frame, height in ((1, 0), (3, 1)):
        options = ("--objects", "Cube", "--grid", 2, "--size", 16, "--frame", frame)
        sidecar = Path(printed(octaview("bake", "scene.blend", "-o", "out", *options)).strip())
        assert json.loads(sidecar.read_text(encoding="utf-8"))["pivot"] == [0, 0, height]
