"""`octaview dataset`, read by pycocotools and OpenCV, killed, and run on a farm."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml
from folders import visible_files
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

ROOT = Path(__file__).parents[2]
NAME = 'Ring: "é" #1'
SCENE = f"""
scene = bpy.context.scene
scene.render.resolution_x, scene.render.resolution_y, scene.frame_end = 160, 96, 40
scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
bpy.ops.mesh.primitive_torus_add(major_radius=2.5, minor_radius=0.3)
ring = bpy.context.object
ring.name = {NAME!r}
ring.keyframe_insert("rotation_euler", frame=1)
ring.rotation_euler.x = 3
ring.keyframe_insert("rotation_euler", frame=40)
parent = bpy.data.objects["Cube"]
for name, location in (("near", (1, -1, 1)), ("far", (-2, 2, -2))):
    bpy.ops.object.empty_add(location=location)
    bpy.context.object.parent, bpy.context.object["keypoint"] = parent, name
    parent = bpy.context.object
bpy.ops.wm.save_as_mainfile(filepath="scene.blend")
"""


@pytest.fixture(scope="module")
def scene(blender4, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    blender4.run_code(SCENE, folder)
    return folder / "scene.blend"


def command(*arguments):
    return [sys.executable, ROOT / "scripts/octaview", "dataset", *map(str, arguments)]


def test_pycocotools_and_opencv_read_the_same_masks(octaview, scene, tmp_path):
    done, folder = octaview("dataset", scene, "-o", "set", "--frames", "1-5"), tmp_path / "set"
    assert (done.returncode, done.stdout.strip()) == (0, str(folder)), done.stderr
    coco, data = COCO(folder / "annotations.json"), yaml.safe_load((folder / "data.yaml").read_bytes())
    assert data == {"train": "images/train", "val": "images/val", "names": {0: "Cube", 1: NAME}}
    assert [len(COCO(folder / f"annotations_{split}.json").imgs) for split in ("train", "val")] == [4, 1]
    for image in coco.imgs.values():
        assert Image.open(folder / image["file_name"]).size == (image["width"], image["height"])
        labels = folder / Path(image["file_name"].replace("images/", "labels/")).with_suffix(".txt")
        for each, line in zip(coco.imgToAnns[image["id"]], labels.read_text().splitlines(), strict=True):
            mask, (number, *outline) = coco.annToMask(each), line.split()
            assert (mask.sum(), list(cv2.boundingRect(mask))) == (each["area"], each["bbox"])
            assert data["names"][int(number)] == coco.cats[each["category_id"]]["name"]
            # As Ultralytics fills it, which also draws a line along the cuts to holes.
            polygon = (np.array(outline, float).reshape(-1, 2) * (160, 96)).astype(np.int32)
            filled = cv2.fillPoly(np.zeros(mask.shape, np.uint8), [polygon], 1)
            assert (filled & mask).sum() / (filled | mask).sum() > 0.97
    for kind, key in (("bbox", "bbox"), ("segm", "segmentation"), ("keypoints", "keypoints")):
        found = [
            {"score": 1, **{name: each[name] for name in ("image_id", "category_id", key)}}
            for each in coco.anns.values()
        ]
        scores = COCOeval(COCO(folder / "annotations.json"), coco.loadRes(found), kind)
        scores.params.kpt_oks_sigmas = np.full(2, 0.05)
        for step in (scores.evaluate, scores.accumulate, scores.summarize):
            step()
        assert scores.stats[0] == pytest.approx(1)
    assert Image.open(folder / "contact_sheet.png").width > 1000


@pytest.mark.linux
def test_a_killed_run_resumes_to_what_a_farm_makes(blender5, scene, tmp_path):
    options = {"env": blender5.environment(), "cwd": tmp_path}
    run = subprocess.Popen(command(scene, "-o", "killed"), start_new_session=True, **options)
    while run.poll() is None and len(list(tmp_path.glob("killed/images/*/*.png"))) < 3:
        time.sleep(0.01)
    os.killpg(run.pid, signal.SIGKILL)
    assert run.wait() and not (tmp_path / "killed/annotations.json").exists()
    again = subprocess.run(command(scene, "-o", "killed"), capture_output=True, text=True, **options)
    assert "were already done" in again.stderr

    subprocess.run(command(scene, "-o", "farm", "--job-template", "job.json"), check=True, **options)
    task = [sys.executable, "-m", "openjd", "run", "job.json", "--step", "Dataset", "-tp"]
    tasks = [subprocess.Popen([*task, f"Shard={number}"], **options) for number in (1, 2)]
    assert [each.wait() for each in tasks] == [0, 0]
    assert visible_files(tmp_path / "farm") == visible_files(tmp_path / "killed")


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [(["--cameras", "Camra"], 1, "Camera"), (["--min-visible", "30"], 2, "30")],
)
def test_bad_input_makes_no_folder(blender5, scene, tmp_path, options, status, cause):
    arguments = command(scene, "-o", tmp_path / "set", *options)
    done = subprocess.run(arguments, env=blender5.environment(), capture_output=True, text=True)
    assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (status, True, False)
    assert not (tmp_path / "set").exists()
