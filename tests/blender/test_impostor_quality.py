"""`check` and `auto`."""

import json

import models
import pytest
from octaview import api
from octaview.api.impostor import checking
from octaview.api.impostor.demo_scene import grow_tree
from octaview.api.impostor.judging import judgement_steps
from octaview.blender.bake import shader_pictures
from octaview.blender.gpu.errors import Unsupported
from octaview.core.impostor import inspection
from octaview.errors import OctaviewError, UsageError
from octaview.files.png import encode_png
from octaview.steps import finish


@pytest.mark.long
def test_each_level_beats_the_last_and_blend_does_not_pop(tmp_path):
    grow_tree()
    report = api.check(api.bake(tmp_path, name="<tree>").path, directions=12, output=tmp_path / "report.html")
    nearest, blend, best = (report.levels[quality] for quality in ("nearest", "blend", "best"))
    assert best["wrong_pixels"] <= 0.9 * blend["wrong_pixels"] < 0.81 * nearest["wrong_pixels"]
    assert best["iou"] > 0.95 and best["normal_error"] < blend["normal_error"]
    assert 0.01 < nearest["popping"] < 0.05 and max(blend["popping"], best["popping"]) <= 0.0125
    assert json.loads((tmp_path / "report.json").read_text())["best"] == best


@pytest.mark.parametrize(("fit", "size"), [pytest.param("on", 480, marks=pytest.mark.slow), ("off", 1280)])
def test_foliage_is_as_bright_as_its_source_under_every_sun(tmp_path, fit, size):
    models.leafy_tree(leaves=1500)
    baked = api.bake(tmp_path, grid=10, size=size, fit=fit, samples=8)
    lit = finish(judgement_steps(baked, None)).lit
    assert lit.brightness == pytest.approx(1, abs=0.05) and lit.brightness_error < 0.15


def test_the_lit_figures_see_what_the_unlit_ones_cannot(tmp_path):
    models.lopsided_group()
    baked = api.bake(tmp_path, grid=10, size=480)

    def scores():
        return finish(judgement_steps(baked, None))

    right = scores()
    maps = baked.read_maps("normal")
    maps["normal"][..., :3] = (128, 128, 255)
    baked.map_path("normal").write_bytes(encode_png(maps["normal"]))
    flat = scores()
    assert flat.unlit.wrong_pixels == right.unlit.wrong_pixels
    assert right.lit.brightness_error < 0.15 < flat.lit.brightness_error
    assert right.lit.lit_wrong_pixels < flat.lit.lit_wrong_pixels / 2


def test_a_report_gives_the_cost_beside_the_error(tmp_path):
    models.lopsided_group()
    baked = api.bake(tmp_path, grid=4, size=128, samples=4, target=["godot"], quality="nearest")
    api.check(baked.path, directions=8, output=tmp_path / "report.html")
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["format"], report["pixels"], report["drawn_with"], report["notes"]) == (
        1,
        29,
        "shader",
        [],
    )
    assert report["quality"] == report["fitted_to"] == "nearest" and report["compressed"]
    assert report["mebibytes"] == pytest.approx(baked.sidecar.mebibytes, abs=0.001)
    assert [report[level]["texture_reads"] for level in ("nearest", "blend", "best")] == [4, 12, 24]
    assert all(0 < report["nearest"][f"wrong_pixels{size}"] < 0.4 for size in ("", "_half", "_quarter"))
    level = report["nearest"]
    assert level["wrong_pixels"] < level["lit_wrong_pixels"] < 2 * level["wrong_pixels"]
    assert 0 < abs(level["brightness"] - 1) < level["brightness_error"]
    assert "Under four suns" in (tmp_path / "report.html").read_text()
    assert 'nearest <span class="ships">' in (tmp_path / "report.html").read_text()


@pytest.mark.long
def test_cycles_takes_over_from_a_gpu_that_fails_on_the_way_and_says_so(tmp_path, monkeypatch):
    def render(self, views, quality, lit, real=shader_pictures.ShaderRenderer.render):
        if quality == "best":
            raise Unsupported("the driver <failed>")
        return real(self, views, quality, lit=lit)

    models.add()
    baked = api.bake(tmp_path, layout="ring", views=8, size=48, samples=4)
    monkeypatch.setattr(shader_pictures.ShaderRenderer, "render", render)
    monkeypatch.setattr(checking, "_TURNTABLE_VIEWS", 1)
    monkeypatch.setattr(inspection, "_ORBIT_STEPS", 1)
    report = api.check(baked.path, directions=2)
    content = json.loads(report.json())
    assert content["drawn_with"] == "cycles" and "because the driver <failed>" in content["notes"][0]
    assert b"because the driver &lt;failed&gt;" in report.html()
    assert all("wrong_pixels_half" not in level and level["iou"] > 0.7 for level in report.levels.values())
    assert "lit_wrong_pixels" not in report.levels["blend"]


def test_an_emissive_cube_does_not_pop(tmp_path):
    models.add(material=models.paint((0.8, 0.4, 0.1), EmissionColor=(1, 0.5, 0.1), EmissionStrength=5.0))
    levels = api.check(
        api.bake(tmp_path, layout="full", grid=12, size=768).path, pixels=64, directions=4
    ).levels
    assert (
        levels["best"]["popping"] <= 0.0125
        and levels["blend"]["popping"] < levels["nearest"]["popping"] < 0.05
    )


def test_a_report_replaces_only_a_report(tmp_path):
    models.add()
    baked = api.bake(tmp_path, layout="ring", views=4, size=32)
    for _ in range(2):
        api.check(baked.path, pixels=16, output=tmp_path)
    with pytest.raises(OctaviewError, match="did not write it"):
        api.check(baked.path, pixels=16, output=baked.path)


def test_auto_keeps_the_best_within_the_budget(tmp_path):
    models.lopsided_group()
    sidecar = api.bake(tmp_path, auto=True, memory=1.5, on_screen=48).sidecar
    assert 3 * 4 * sidecar.size**2 * 4 / 3 <= 1.5 * 2**20
    scores = {(grid, size): wrong for grid, size, wrong in sidecar.trials}
    assert len(scores) >= 3 and scores[sidecar.grid, sidecar.size] <= 1.05 * min(scores.values()) < max(
        scores.values()
    )
    with pytest.raises(UsageError, match="no room"):
        api.bake(tmp_path, auto=True, memory=0.001)
