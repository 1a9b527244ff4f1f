"""Fitted bakes, judged by Cycles' pictures of the source and of the impostor object."""

import json

import bpy
import data_dump
import models
import numpy as np
import pytest
from octaview import api
from octaview.api.impostor.baking import bake_steps
from octaview.api.impostor.forecasting import estimate, forget_forecast
from octaview.core.impostor.fitting import descent
from octaview.core.impostor.inspection import between_cells
from octaview.errors import UsageError
from octaview.settings.presets import bake_settings
from octaview.ui.impostor.state import panel_settings
from scene_pictures import assert_alike, render, sun
from stand_ins import bake_selected, impostors

TINY = {"grid": 3, "size": 64, "samples": 4}


def thicket():
    """Thin coloured rods, at all depths."""
    random = np.random.default_rng(0)
    paints = [
        models.paint(colour, Roughness=0.5) for colour in ((0.8, 0.1, 0.1), (0.1, 0.7, 0.1), (0.1, 0.2, 0.9))
    ]
    return [
        models.add(
            "cube",
            random.normal(0, 0.3, 3),
            paints[n % 3],
            scale=(0.07, 0.07, 0.8),
            rotation_euler=random.uniform(0, 3, 3),
        )
        for n in range(12)
    ]


def wrong_in_cycles(parts, baked, quality):
    """At pixel centres, as an engine samples it."""
    impostor = api.add_impostor(baked, quality=quality)
    middle, wrong, covered = np.add(baked.sidecar.pivot, baked.sidecar.center), 0, 0
    for direction in between_cells(baked.sidecar.atlas_layout, 5):
        camera = {
            "eye": middle + 9 * direction,
            "target": middle,
            "ortho": 2 * baked.sidecar.radius,
            "size": 37,
        }
        source = render(parts, **camera, samples=64, filter_width=1.0)[..., 3] > 0.5
        shown = render([impostor], **camera, samples=64, filter_width=0.01)[..., 3] > 0.5
        wrong, covered = wrong + (source ^ shown).sum(), covered + source.sum()
    return wrong / covered


@pytest.mark.parametrize(
    ("quality", "most"),
    [
        ("blend", 0.7),
        *(pytest.param(*each, marks=pytest.mark.slow) for each in (("nearest", 0.95), ("best", 0.8))),
    ],
)
def test_a_fit_beats_true_pictures_in_the_same_grid(tmp_path, quality, most):
    parts = thicket()
    plain, fitted = (
        api.bake(tmp_path / fit, parts, grid=8, size=320, fit=fit, quality=quality, memory=0.7)
        for fit in ("off", "on")
    )
    record = fitted.sidecar.fit
    assert record["quality"] == quality and record["wrong_pixels_after"] < record["wrong_pixels_before"]
    before, after = (wrong_in_cycles(parts, baked, quality) for baked in (plain, fitted))
    assert after < most * before


@pytest.mark.parametrize("settings", [{"layout": "full"}, {"layout": "ring", "views": 5, "elevation": 20}])
def test_either_renderer_fits_any_layout_and_the_same_each_time(tmp_path, renderer, settings):
    root, _ = models.lopsided_group()
    first, second = (
        api.bake(tmp_path / name, [root], **TINY, **settings, fit="on", renderer=renderer) for name in "ab"
    )
    assert first.sidecar.renderer == renderer
    assert first.sidecar.fit["wrong_pixels_after"] < first.sidecar.fit["wrong_pixels_before"]
    for name in first.sidecar.maps:
        assert first.map_path(name).read_bytes() == second.map_path(name).read_bytes()


def test_a_fit_that_goes_wrong_is_thrown_away(tmp_path, monkeypatch):
    root, _ = models.lopsided_group()
    slope = descent._by_coverage
    monkeypatch.setattr(descent, "_by_coverage", lambda *values: -slope(*values))
    spoilt = api.bake(tmp_path / "spoilt", [root], **TINY, fit="on")
    assert spoilt.sidecar.fit["wrong_pixels_after"] == spoilt.sidecar.fit["wrong_pixels_before"]
    # Only a fit stores coverage beyond 0 and 1, which lie at 42.5 and 212.5.
    stored = spoilt.read_maps("albedo")["albedo"][..., 3]
    assert stored.min() >= 42 and stored.max() <= 213


@pytest.mark.parametrize(("renderer", "share"), [("raster", 0.1), ("cycles", 0.1), ("raster", 0.6)])
def test_cancelling_a_fit_leaves_nothing(tmp_path, renderer, share):
    root, _ = models.lopsided_group()
    bpy.context.view_layer.update()
    before, seen = data_dump.dump(), []
    steps = bake_steps(tmp_path / "out", [root], bake_settings(**TINY, target=["godot"], renderer=renderer))
    for progress in steps:
        if progress.stage == "Fitting":
            seen.append(progress.done)
            if progress.done > share * progress.total:
                break
    steps.close()
    assert len(set(seen)) > 10 and seen == sorted(seen)
    assert data_dump.dump() == before and not list(tmp_path.glob("out/*/*"))


@pytest.mark.parametrize(
    ("settings", "version"),
    [
        ({}, 1),
        ({"target": ["godot"]}, 2),
        ({"target": ["godot"], "fit": "off"}, 1),
        ({"target": ["godot"], "alpha": "distance"}, 1),
        ({"target": ["godot_imposter"]}, 1),
    ],
)
def test_auto_fits_for_our_own_shader(tmp_path, settings, version):
    baked = api.bake(tmp_path, [models.add("cone")], **TINY, **settings)
    assert json.loads(baked.path.read_text())["format"] == version
    assert ("It is not fitted, since" in baked.summary) == ("alpha" in settings)


def test_an_export_takes_the_level_that_was_fitted_to(tmp_path):
    baked = api.bake(tmp_path, [models.add("cone")], **TINY, fit="on", quality="nearest")
    assert "fitted to 'nearest': 3 x 3 frames" in baked.summary
    assert api.export(baked, "godot").sidecar.qualities == {"godot": "nearest"}


def test_what_a_fit_cannot_give_is_refused():
    with pytest.raises(UsageError, match="no distance alpha"):
        bake_settings(fit="on", alpha="distance")
    with pytest.raises(UsageError, match="4096 at most"):
        bake_settings(fit="on", size=8192)


def test_a_rerun_follows_the_fit(run, tmp_path):
    models.add("cone")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "cone.blend"))

    def again(**settings):
        (outcome,) = run(tmp_path / "cone.blend", **TINY, **settings)
        return outcome.status, api.Impostor.open(outcome.sidecar).sidecar.fitted_to

    assert again() == ("baked", None)
    assert again(target=["godot"]) == ("baked", "blend")
    assert again(target=["godot"]) == again() == ("current", "blend")
    assert again(target=["godot"], quality="best") == ("baked", "best")
    assert again(renderer="raster") == ("baked", "best")  # the game still uses it
    assert again(renderer="raster", fit="off") == ("baked", None)
    assert "preview" not in api.Impostor.open(*tmp_path.glob("out/*/*.octaview.json")).sidecar.maps


def lit_mean(objects, baked):
    middle = np.add(baked.sidecar.pivot, baked.sidecar.center)
    picture = render(objects, middle + (0.5, -6, 1), middle, sky=0, size=48, samples=16)
    return picture[picture[..., 3] > 0.99, :3].mean(0)


@pytest.mark.parametrize(
    ("shader", "light"),
    [
        (lambda n: n.BsdfPrincipled((0.9, 0.6, 0.2), Metallic=1.0, Roughness=0.6), (0.3, -1, 0.3)),
        (lambda n: n.BsdfPrincipled((0, 0, 0), EmissionColor=(0.2, 0.5, 1), EmissionStrength=3), (0, 1, 0)),
        (
            lambda n: n.MixShader(0.4, n.BsdfDiffuse((0.2, 0.6, 0.1)), n.BsdfTranslucent((0.5, 0.7, 0.1))),
            (0, 1, 0.2),
        ),
    ],
)
def test_constants_light_as_the_maps_that_they_replace(tmp_path, shader, light):
    card, lamp = models.add("card", material=models.material(shader)), sun(light)
    ring = {"layout": "ring", "views": 4, "size": 64, "maps": ["translucency"]}
    plain, fitted = (api.bake(tmp_path / fit, [card], **ring, fit=fit) for fit in ("off", "on"))
    assert set(fitted.sidecar.maps) == {"albedo", "normal", "preview"}
    expected, shown = (lit_mean([api.add_impostor(baked), lamp], baked) for baked in (plain, fitted))
    assert expected.max() > 0.1 and shown == pytest.approx(expected, rel=0.1, abs=0.01)


def test_a_rebake_takes_the_object_from_plain_to_fitted_and_back(tmp_path, scene):
    root, parts = models.lopsided_group()
    camera = {"eye": (12, -9, 7), "target": (6.5, -2.5, 3.7)}
    source = render(parts, **camera)
    for fit in ("off", "on", "off"):
        bake_selected(root, directory=str(tmp_path), place="IN_PLACE", grid=7, size=280, fit=fit)
        (impostor,) = impostors()
        assert_alike(source, render([impostor], **camera), 0.88)
        assert len(bpy.data.images) == 3


def test_the_panel_leaves_the_size_to_the_fit_until_it_is_set(scene):
    panel, ball = scene.octaview_bake, models.add("sphere", scale=(2, 2, 4))
    ball.select_set(True)

    def expected():
        bpy.context.view_layer.update()
        forget_forecast()
        found = estimate(bpy.context.view_layer, panel_settings(scene))
        return found.layout.grid, round(found.megabytes, 1)

    assert expected() == (16, 64) and not panel.use_size
    panel.target = {"godot"}
    grid, memory = expected()
    assert grid >= 20 and memory == 10.7
    ball.scale = (0.5, 0.5, 1)
    assert expected()[1] == 5.3
    panel.quality = "nearest"
    assert expected()[1] == 10.7
    panel.use_size = True
    assert expected() == (16, 10.7)
    panel.use_size = False
    assert (panel_settings(scene).grid, panel_settings(scene).size) == (None, None)
    panel.grid = 8
    assert panel.use_size and expected()[0] == 8
