"""Frames against ray casts and worked values."""

import bpy
import models
import numpy as np
import pytest
from atlases import ray_cast, srgb, uniform_around
from octaview.blender.bake.raster import pages
from octaview.blender.bake.raster import renderer as raster


def assert_matches_ray_casts(baked):
    objects, normals, heights = ray_cast(baked)
    hit, covered = objects != None, baked.coverage >= 0.5  # noqa: E711
    for window, _, _ in baked.frames():
        assert (hit & covered)[window].sum() / (hit | covered)[window].sum() >= 0.96
    assert not baked.touches_a_border()
    inside = hit & uniform_around(normals)
    assert inside.sum() > 0.3 * hit.sum()
    shaders = [obj.data.materials[0].node_tree.nodes["Principled BSDF"].inputs for obj in objects[inside]]
    colours = srgb([inputs["Base Color"].default_value[:3] for inputs in shaders])
    finishes = [
        (1, inputs["Roughness"].default_value, inputs["Metallic"].default_value) for inputs in shaders
    ]
    # A corner of another part may poke into a texel between the rays.
    assert np.quantile(np.abs(baked.albedo[inside][:, :3] - colours).max(1), 0.998) <= 1 / 255
    assert np.quantile(np.abs(baked.orm[inside][:, :3] - finishes).max(1), 0.998) <= 1 / 255
    assert np.quantile(np.linalg.norm(baked.vectors[inside] - normals[inside], axis=1), 0.998) <= 0.02
    assert (
        np.quantile(np.abs((baked.normal[inside][:, 3] - 0.5) * 2 - heights[inside] / baked.radius), 0.998)
        <= 0.01
    )


@pytest.mark.parametrize(("layout", "grid", "size"), [("hemi", 3, 290), ("full", 4, 366), ("ring", 2, 201)])
def test_a_lopsided_group_matches_ray_casts(bake, renderer, layout, grid, size):
    root, _ = models.lopsided_group()
    baked = bake([root], renderer=renderer, layout=layout, grid=grid, size=size, views=3, elevation=35.264)
    assert (baked.renderer, baked.pivot, baked.grid) == (renderer, [5, -3, 2], grid)
    assert_matches_ray_casts(baked)


@pytest.mark.parametrize("samples", [1, 6, 64])
def test_any_sample_count_matches_ray_casts(bake, samples):
    models.lopsided_group()
    assert_matches_ray_casts(bake(renderer="raster", samples=samples, views=4, size=200))


def test_a_frame_larger_than_a_page_is_joined_without_seams(bake, monkeypatch):
    models.lopsided_group()
    whole = bake(renderer="raster", views=2, size=256)
    monkeypatch.setattr(pages, "_LARGEST_PAGE", 256)
    pieces = bake(renderer="raster", views=2, size=256)
    assert np.abs(whole.coverage - pieces.coverage).max() <= 1.1 / 16
    assert np.abs(whole.normal - pieces.normal)[whole.solid].mean() < 1e-4


def test_scanlines_draw_what_the_gpu_pipeline_draws(bake, monkeypatch):
    leaves = models.mesh("card", models.cut_out(models.leaf_image()))
    for location in np.random.default_rng(1).uniform(-1.5, 1.5, (40, 3)):
        models.link("Leaf", leaves, location, scale=(0.1, -0.1, 0.1), rotation_euler=location * 9)
    ball = models.add("sphere", material=models.paint((1, 0, 0)))
    ball.modifiers.new("Denser", "SUBSURF").render_levels = 2
    models.add("cube", (0, 0, -1), scale=(1.5, 1.5, 0.1))
    dispatched = []
    monkeypatch.setattr(
        raster,
        "_dispatches",
        lambda *given, real=raster._dispatches: dispatched.append(real(*given)) or real(*given),
    )
    bakes = []
    for threshold in (np.inf, 0):
        monkeypatch.setattr(raster, "_FEWEST_FOR_SCANLINES", threshold)
        bakes.append(bake(renderer="raster", layout="full", grid=3, size=192))
    assert max(map(len, dispatched)) > 1
    assert np.abs(bakes[0].coverage - bakes[1].coverage).mean() < 1e-4
    assert np.abs(bakes[0].normal - bakes[1].normal)[bakes[0].solid].mean() < 1e-3


def test_a_cone_far_from_its_origin_stays_inside_its_frames(bake, renderer):
    cone = models.add("cone", (1, 2, 3))
    cone.data.vertices.foreach_set("co", [c + 40 for vertex in cone.data.vertices for c in vertex.co])
    baked = bake([cone], renderer=renderer, layout="full", grid=3)
    assert not baked.touches_a_border()
    assert baked.pivot == [1, 2, 3]
    assert baked.center == pytest.approx([40, 40, 39.75], abs=0.05)


@pytest.mark.parametrize("scale", [2, 0.001, 5000])
def test_scale_counts_once(bake, renderer, scene, scale):
    scene.unit_settings.scale_length = 0.01
    models.add("cube", scale=(scale,) * 3)
    baked = bake(renderer=renderer)
    assert baked.area() == pytest.approx(4 * scale**2, rel=0.01)
    assert (baked.normal[baked.solid][:, 3] - 0.5) * 2 * baked.radius == pytest.approx(scale, rel=0.02)


@pytest.mark.parametrize("whole_file", [False, True])
def test_a_scene_far_from_the_origin_bakes_as_it_does_at_home(bake, renderer, whole_file):
    ball = models.add("sphere", smooth=True)
    objects = None if whole_file else [ball]
    home = bake(objects, renderer=renderer, views=3, elevation=20)
    ball.location = (3e6, -2e6, 1e6)
    away = bake(objects, renderer=renderer, views=3, elevation=20)
    assert np.add(away.pivot, away.center) == pytest.approx(ball.location[:], abs=0.02)
    assert np.abs(home.coverage - away.coverage).mean() < 0.002
    assert np.abs(home.normal - away.normal)[home.solid].mean() < 0.003


def test_an_opaque_cube_leaves_the_background_empty_and_stores_zero_as_128(bake, renderer):
    models.add("cube")
    baked = bake(renderer=renderer)
    assert baked.coverage[:15].max() == 0
    assert (np.round(baked.normal[..., :3] * 255) == (128, 0, 128)).all()
    assert baked.albedo[..., :3] == pytest.approx(float(srgb(0.8)), abs=1 / 255)


def test_a_flat_card_seen_edge_on_gives_an_empty_frame(bake, renderer):
    models.add("card")
    baked = bake(renderer=renderer, views=4)
    assert [round(baked.area(frame), 1) for frame in range(4)] == [4, 0, 4, 0]
    assert baked.vectors[baked.at((0, 0, 0), 2)] == pytest.approx((0, 1, 0), abs=0.01)


def test_a_mast_thinner_than_a_sample_row_keeps_its_area(bake, renderer):
    for x in np.linspace(-1, 1, 15):
        models.add("card", (x, 0, 0), scale=(0.002, 1, 1))
    assert bake(renderer=renderer).area() == pytest.approx(15 * 0.004 * 2, rel=0.1)


def test_the_active_object_gives_the_pivot_and_the_name(tmp_path):
    from octaview import api

    trunk, leaves = models.add("cube", (1, 0, 0)), models.add("sphere", (1, 0, 3))
    models.add("cone", (9, 0, 0))
    bpy.context.view_layer.objects.active = leaves
    result = api.bake(tmp_path, [trunk, leaves], grid=2, size=32)
    assert (result.path, result.sidecar.pivot) == (tmp_path / "sphere/sphere.octaview.json", [1, 0, 3])
    assert result.sidecar.center == pytest.approx((0, 0, -1.75), abs=0.15)
