"""Raster on detail that is finer than its samples: little noise, and the mean that Cycles converges on."""

from contextlib import closing

import bpy
import models
import numpy as np
import pytest
from atlases import srgb, wrong_pixels
from octaview.blender.bake.raster import renderer as raster
from octaview.blender.bake.subject import capture
from octaview.blender.scratch import Scratch
from octaview.core.colour import srgb_to_linear
from octaview.core.impostor.inspection import square_views

GREEN, MAGENTA = np.array([0.2, 0.6, 0.1]), np.array([1.0, 0.0, 1.0])


def dots(side, across, radius):
    """True within `radius` of the middle of each square of a grid. A square is one unit wide."""
    places = (np.indices((side, side)) + 0.5) * across / side % 1 - 0.5
    return np.hypot(*places)[..., None] < radius


def mean_light(baked):
    return (srgb_to_linear(baked.albedo[..., :3]) * baked.albedo[..., 3:]).mean((0, 1))


def sheet(profile, material, cuts=1):
    """A strip from z = -1 to 1 through the points (x, y), with shared vertices."""
    points = [(x, y, z) for x, y in profile for z in np.linspace(-1, 1, cuts + 1)]
    firsts = [column * (cuts + 1) + row for column in range(len(profile) - 1) for row in range(cuts)]
    mesh = bpy.data.meshes.new("Sheet")
    mesh.from_pydata(points, [], [(i, i + cuts + 1, i + cuts + 2, i + 1) for i in firsts])
    mesh.materials.append(material)
    return models.link("Sheet", mesh)


@pytest.mark.parametrize("alpha", ["cut out", "blended"])
def test_fine_leaves_are_cleaner_than_in_cycles_and_converge_on_it(bake, alpha):
    random = np.random.default_rng(0)
    leaves = np.ones((128, 128, 4)) * (0.7, 0.9, 0.4, 1)
    leaves[..., :3] *= random.uniform(0.1, 1, (128, 128, 1))
    picture = models.image((leaves * (random.random((128, 128, 1)) < 0.5)).repeat(4, 0).repeat(4, 1))

    def blended(n):
        colour = n.TexImage(image=picture)
        return n.BsdfPrincipled(colour, Alpha=colour.node.outputs["Alpha"])

    material = models.cut_out(picture) if alpha == "cut out" else models.material(blended)
    for place in random.normal(0, 0.6, (30, 3)):
        models.add("card", place, material, rotation_euler=random.uniform(0, 6, 3))
    reference = bake(renderer="cycles", size=64, samples=256)
    cycles, few, many = (
        bake(renderer=renderer, size=64, samples=samples)
        for renderer, samples in [("cycles", 16), ("raster", 16), ("raster", 256)]
    )
    assert wrong_pixels(few, reference) < 0.8 * wrong_pixels(cycles, reference)
    assert wrong_pixels(many, reference) < 0.02
    for baked in (few, many):
        assert baked.coverage.mean() == pytest.approx(reference.coverage.mean(), rel=0.01)
        assert mean_light(baked) == pytest.approx(mean_light(reference), rel=0.02)


MASKS = {
    "grey": lambda n, mask: mask,
    "one channel": lambda n, mask: n.Math(n.SeparateColor(mask), n.Value(), operation="GREATER_THAN"),
    "ramp": lambda n, mask: n.ValToRGB(mask),
}


@pytest.mark.parametrize("size", [24, 200])
@pytest.mark.parametrize("mask", MASKS)
def test_a_colour_that_another_image_cuts_away_does_not_show(bake, mask, size):
    colours = np.dstack([np.where(dots(256, 16, 0.45), srgb(GREEN), MAGENTA), np.ones((256, 256))])
    holes = models.image(np.maximum(dots(1024, 16, 0.3), (0, 0, 0, 1)), "Non-Color")

    def build(n):
        return n.BsdfPrincipled(
            n.TexImage(image=models.image(colours)), Alpha=MASKS[mask](n, n.TexImage(image=holes))
        )

    models.add("card", material=models.material(build), rotation_euler=(0.3, 0.2, 1))
    baked = bake(renderer="raster", size=size)
    assert np.abs(baked.albedo[baked.coverage > 0][:, :3] - srgb(GREEN)).max() < 0.02


def test_a_thinned_image_keeps_the_fringe_that_a_low_cutoff_gives(bake):
    holes = models.image(np.ones(4) * (np.random.default_rng(0).random((1024, 1024, 1)) < 0.2))

    def build(n):
        return n.BsdfPrincipled(
            Alpha=n.Math(n.TexImage(image=holes, out="Alpha"), 0.1, operation="GREATER_THAN")
        )

    models.add("card", material=models.material(build))
    ours, cycles = bake(renderer="raster", size=32), bake(renderer="cycles", size=32, samples=64)
    assert ours.area() == pytest.approx(cycles.area(), rel=0.04)


def test_a_leaf_that_is_modelled_for_both_sides_counts_once(bake):
    mesh = bpy.data.meshes.new("Leaf")
    mesh.materials.append(models.paint(GREEN, Alpha=0.4))
    models.link("Leaf", mesh)
    mesh.from_pydata([(-1, 0, -1), (1, 0, -1), (0, 0, 1)] * 3, [], [(0, 1, 2), (5, 4, 3), (7, 8, 6)])
    assert bake(renderer="raster").area() == pytest.approx(0.4 * 2, rel=0.02)


def test_a_veil_of_small_triangles_is_as_even_as_one_of_large_ones(bake):
    sheet([(x, 0) for x in np.linspace(-1, 1, 81)], models.paint(GREEN, Alpha=0.4), cuts=80)
    assert np.abs(bake(renderer="raster", size=32).coverage[10:22, 10:22] - 0.4).max() < 1 / 15


def test_each_fold_of_a_veil_counts(bake):
    sheet([(-1, 0.01), (1, 0.02), (-1, 0.03), (1, 0.04)], models.paint(GREEN, Alpha=0.4))
    assert bake(renderer="raster").coverage[30:66, 30:66].mean() == pytest.approx(1 - 0.6**3, abs=0.01)


def test_views_of_another_scale_are_filtered_for_their_own():
    noise = models.image(np.maximum(np.random.default_rng(0).random((64, 64, 4)), (0, 0, 0, 1)))
    card = models.add("card", material=models.material(lambda n: n.TexImage(image=noise)))
    coarse, fine = (square_views(np.zeros(3), 2.5, side, np.array([(0.0, -1, 0)]))[0] for side in (12, 48))
    with Scratch() as scratch:
        subject = capture(scratch, [card])

        def albedos(views):
            with closing(raster.RasterRenderer(subject, ["albedo"], 4, views)) as renderer:
                list(renderer.prepare())
                return [layers["albedo"] for layers in renderer.render(views) if layers]

        for together, view in zip(albedos([coarse, fine]), (coarse, fine), strict=True):
            assert np.abs(together - albedos([view])[0]).max() < 0.03


@pytest.mark.parametrize("fewest_for_scanlines", [np.inf, 0])
def test_instances_stay_apart_where_one_float_cannot_name_them(bake, monkeypatch, fewest_for_scanlines):
    monkeypatch.setattr(raster, "_FEWEST_FOR_SCANLINES", fewest_for_scanlines)
    sheet([(x / 1000, 0) for x in range(129)], models.paint(GREEN), cuts=128).scale.z = 0.01

    def build(n, card):
        grid = n.GeometryNodeMeshGrid(60, 60, 28, 28)
        upright = n.GeometryNodeTransform(grid, Rotation=(np.pi / 2, 0, 0))
        return n.GeometryNodeInstanceOnPoints(upright, Instance=card)

    models.geometry_nodes(
        models.add("card", material=models.material(lambda n: n.ObjectInfo(out="Random"))), build
    )
    ours, cycles = (bake(renderer=renderer, size=200, samples=4) for renderer in ("raster", "cycles"))
    assert np.quantile(np.abs(ours.albedo - cycles.albedo)[ours.solid & cycles.solid], 0.99) <= 1.5 / 255
