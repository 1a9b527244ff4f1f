"""Both products against real renders of generated scenes, which must come back as they were."""

import json
import os

import bpy
import numpy as np
import pytest
import random_scenes
from atlases import srgb
from data_dump import differences, dump
from numpy.testing import assert_allclose
from octaview import api
from octaview.formats.screen_settings import AnnotationSettings
from random_scenes import PIXELS_PER_UNIT, SIZE, column
from shots import box_of, read_image

FRAMES = range(2, 12, 3)
# More seeds: OCTAVIEW_SEEDS=200 scripts/test blender5 tests/blender/test_scene_reader.py
SEEDS = range(int(os.environ.get("OCTAVIEW_SEEDS", "8")))


def true_box(picture, index):
    mask = np.zeros(picture.shape[:2], bool)
    mask[:, column(index)] = picture[:, column(index), 3] > 0.5
    return box_of(mask) if mask.any() else None


def assert_baked_as_rendered(baked, picture, camera):
    covered = picture[..., 3] > 0.5
    assert baked.area() * PIXELS_PER_UNIT**2 == pytest.approx(picture[..., 3].sum(), rel=0.04)
    around = [np.roll(picture, (y, x), (0, 1)) for y in (-2, 0, 2) for x in (-2, 0, 2)]
    rows, columns = np.nonzero(covered & (np.ptp(around, axis=0).max(-1) < 0.01))
    assert len(rows) > 20
    for row, across in list(zip(rows, columns, strict=True))[:: len(rows) // 20]:
        x, z = np.array([across + 0.5 - SIZE[0] / 2, SIZE[1] / 2 - row - 0.5]) / PIXELS_PER_UNIT
        texel = baked.albedo[baked.at((x, 0, z + camera.location.z))]
        assert_allclose(texel, [*srgb(picture[row, across, :3]), 1], atol=0.03, err_msg=baked.renderer)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_scene(seed, bake, tmp_path):
    things = random_scenes.build(seed)
    names, moment = [thing.name for thing in things], FRAMES[1 + seed % 3]
    (tmp_path / "nothing.csv").write_text("name,x,y,z\nAway,900,0,0\n")
    before = dump()

    track = api.project(everything=True, frames=FRAMES)
    alone = {name: api.project([name], frames=FRAMES) for name in names}
    cameras = api.export_camera("matrices", frames=FRAMES)
    renderers = ("raster", "cycles")
    labels = [api.project(frames=moment, format="coco", renderer=renderer) for renderer in renderers]
    bakes = [bake(frame=moment, size=160, samples=4, renderer=renderer) for renderer in ("auto", "cycles")]
    plain = AnnotationSettings(names=False, numbers=False, arrows=False)
    api.project(
        points_file=tmp_path / "nothing.csv", frames=moment, annotate=tmp_path / "a.png", drawing=plain
    )
    bpy.context.view_layer.update()
    assert differences(before, dump()) == {}

    for index, frame in enumerate(FRAMES):
        picture, camera = random_scenes.render(frame)
        truth = {name: box for n, name in enumerate(names) if (box := true_box(picture, n))}
        boxes = {row["name"]: row["box"] for row in track.rows(index)}
        assert track.frames[index].shot.camera == cameras.frames[index]["camera"] == camera.name
        assert boxes == {name: pytest.approx(box, abs=1.5) for name, box in truth.items()}
        assert {name: alone[name].rows(index)[0]["box"] for name in names} == {n: boxes.get(n) for n in names}
        if frame != moment:
            continue
        for labelled in labels:
            found = {each["name"]: each["bbox"] for each in json.loads(labelled.text())["annotations"]}
            corners = {name: [x, y, x + width, y + height] for name, (x, y, width, height) in found.items()}
            assert corners == {name: pytest.approx(box, abs=1) for name, box in truth.items()}
        for baked in bakes:
            assert_baked_as_rendered(baked, picture, camera)
        assert (np.abs(read_image(tmp_path / "a.png") - picture).max(-1) > 0.03).mean() < 0.003

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert not bpy.data.objects
