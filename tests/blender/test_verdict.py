"""The verdict: what it says, whether its advice is true, and when an impostor is out of date."""

import json
import shutil

import bpy
import models
import numpy as np
import pytest
from octaview import api
from octaview.api.impostor.judging import verdict_steps
from octaview.api.impostor.last_bake import last_verdict
from octaview.errors import OctaviewError
from octaview.steps import finish


def verdict(baked):
    return finish(verdict_steps(baked, None))


@pytest.mark.parametrize(
    ("settings", "grade", "named", "others"),
    [
        ({"grid": 2, "size": 96}, "poor", "grid", [{"size": 192}, {"quality": "best"}]),
        pytest.param(
            {"grid": 10, "size": 280},
            "far",
            "size",
            [{"grid": 20, "size": 560}, {"quality": "best"}, {"fit": "on"}],
            marks=pytest.mark.slow,
        ),
        pytest.param(
            {"grid": 12, "size": 576, "quality": "nearest"},
            "good",
            "quality",
            [{"size": 1152}, {"fit": "on"}],
            marks=pytest.mark.slow,
        ),
    ],
)
def test_the_advice_helps_more_than_other_settings(tmp_path, settings, grade, named, others):
    def wrong(change):
        report = api.check(api.bake(tmp_path, **settings | change), pixels=44, directions=8)
        return report.levels[report.quality]["wrong_pixels"]

    models.lopsided_group()
    found = verdict(api.bake(tmp_path, **settings))
    assert (found.grade, next(iter(found.settings))) == (grade, named)
    assert wrong(found.settings) < min(map(wrong, others))


@pytest.mark.parametrize("settings", [{}, {"fit": "on", "samples": 4}, {"alpha": "distance"}])
def test_a_recoloured_source_is_out_of_date_and_a_moved_one_is_not(tmp_path, settings):
    root, parts = models.lopsided_group()
    baked = api.bake(tmp_path, grid=3, size=96, **settings)
    before = verdict(baked)
    root.location.x += 9
    root.name = "renamed"
    moved = verdict(baked)
    assert not before.is_out_of_date and moved.grade == before.grade
    assert moved.wrong_pixels == pytest.approx(before.wrong_pixels, abs=0.005)
    parts[0].data.materials[0] = models.paint((1, 1, 1))
    assert verdict(baked).is_out_of_date


def test_a_coarse_fit_is_not_taken_for_a_changed_source(tmp_path):
    random, colours = np.random.default_rng(0), [(0.9, 0.9, 0.9), (0.02, 0.01, 0.01), (0.8, 0.2, 0)]
    sticks = [
        models.add(
            location=random.uniform(-0.4, 0.4, 3),
            rotation_euler=random.uniform(0, 3, 3),
            scale=(0.07, 0.07, 0.7),
            material=models.paint(colour),
        )
        for colour in colours * 2
    ]
    baked = api.bake(tmp_path, grid=8, size=192, fit="on")
    assert not verdict(baked).is_out_of_date
    sticks[2].data.materials[0] = models.paint((0.1, 0.5, 0.1))
    assert verdict(baked).is_out_of_date


def test_a_repainted_texture_and_a_lost_part_are_out_of_date(tmp_path):
    picture = models.image(np.ones((4, 4, 4)))
    models.add(material=models.cut_out(picture))
    part = models.add("sphere", location=(0, 1, 0), scale=(0.4,) * 3)
    models.add(location=(0, 2.5, 0))
    baked = api.bake(tmp_path, grid=3, size=144)
    picture.pixels = [0.8, 1, 1, 1] * 16
    assert verdict(baked).is_out_of_date
    picture.pixels = [1] * 64
    assert not verdict(baked).is_out_of_date
    part.location.z = 1.2
    assert verdict(baked).is_out_of_date


def test_the_panel_repeats_the_report_and_follows_the_source(scene, tmp_path):
    def in_report():
        return json.loads((tmp_path / "out/cube/cube_report.json").read_text())["verdict"]["text"]

    cube, panel = models.add(), scene.octaview_bake
    cube.select_set(True)
    bpy.ops.octaview.bake(directory=str(tmp_path / "out"), place="BESIDE", grid=3, size=72, quality="nearest")
    at_bake = last_verdict(panel.last)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=shutil.copy(str(tmp_path / "a.blend"), str(tmp_path / "b.blend")))
    cube, last = bpy.data.objects["cube"], bpy.context.scene.octaview_bake.last
    bpy.ops.octaview.check()
    assert at_bake.text == last_verdict(last).text == in_report() and not at_bake.is_out_of_date

    cube.data.materials.clear()
    cube.data.materials.append(models.paint((0.9, 0.1, 0.1)))
    bpy.ops.octaview.check()
    assert last_verdict(last).text == in_report() and in_report().startswith("Out of date. ")
    cube.scale = (3, 3, 3)
    bpy.ops.octaview.check()
    assert "does not fit" in last_verdict(last).text
    with pytest.raises(OctaviewError, match=r"Out of date\. The source does not fit"):
        api.check(last.sidecar, [cube])
    bpy.ops.octaview.rebake()
    assert not last_verdict(last).is_out_of_date
    bpy.context.scene.octaview_bake.target = {"threejs"}
    bpy.ops.octaview.export()  # at another level
    assert last_verdict(last) is None
