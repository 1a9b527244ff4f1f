"""`check` and `auto`."""

import json

import models
import pytest
from octaview import api
from octaview.api.impostor.demo_scene import grow_tree
from octaview.errors import OctaviewError, UsageError


def test_best_beats_the_standard_method_and_blend_does_not_pop(tmp_path):
    grow_tree()
    report = api.check(api.bake(tmp_path, name="<tree>").path, directions=12, output=tmp_path / "report.html")
    nearest, blend, best = (report.levels[quality] for quality in ("nearest", "blend", "best"))
    assert best["wrong_pixels"] <= 0.8 * blend["wrong_pixels"] < 0.8 * nearest["wrong_pixels"]
    assert best["iou"] > 0.95 and best["normal_error"] < blend["normal_error"]
    assert nearest["popping"] > 0.05 and max(blend["popping"], best["popping"]) <= nearest["popping"] / 4
    assert json.loads((tmp_path / "report.json").read_text())["best"] == best


def test_an_emissive_cube_does_not_pop(tmp_path):
    models.add(material=models.paint((0.8, 0.4, 0.1), EmissionColor=(1, 0.5, 0.1), EmissionStrength=5.0))
    levels = api.check(
        api.bake(tmp_path, layout="full", grid=12, size=768).path, pixels=64, directions=4
    ).levels
    assert levels["blend"]["popping"] <= levels["nearest"]["popping"] / 4


def test_a_moved_source_scores_the_same_and_a_changed_one_worse(tmp_path):
    root, parts = models.lopsided_group()
    baked = api.bake(tmp_path, grid=8, size=384)

    def wrong():
        return api.check(baked.path, pixels=32, directions=6).levels["best"]["wrong_pixels"]

    before = wrong()
    root.location.x += 9
    assert wrong() == pytest.approx(before, abs=0.003) and before < 0.1
    parts[0].data.materials[0] = models.paint((1, 1, 1))
    assert wrong() > 0.3
    root.scale = (3, 3, 3)
    with pytest.raises(OctaviewError, match="does not fit"):
        wrong()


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
