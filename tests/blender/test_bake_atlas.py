"""Dilation, mip levels and the further maps."""

import bpy
import models
import numpy as np
import pytest
from atlases import srgb


def mips(pixels, levels):
    for level in range(levels):
        side = len(pixels) >> level
        yield pixels.reshape(side, 2**level, side, 2**level, -1).mean((1, 3))


@pytest.mark.parametrize("alpha", ["cut", "blended"])
def test_a_white_leaf_is_white_at_every_mip_level(bake, renderer, alpha):
    def blended(nodes):
        colour = nodes.TexImage(image=models.leaf_image())
        return nodes.BsdfPrincipled(colour, Alpha=colour.node.outputs["Alpha"])

    models.add(
        "card", material=models.cut_out(models.leaf_image()) if alpha == "cut" else models.material(blended)
    )
    baked = bake(renderer=renderer, size=64)
    assert baked.area() == pytest.approx(np.pi * 0.6 * 0.9, rel=0.03)
    assert min(level[..., :3].min() for level in mips(baked.albedo, 7)) >= 254 / 255


def test_no_colour_comes_from_a_neighbouring_frame(bake, renderer):
    colours = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0)]
    cube = models.add()
    for colour in colours:
        cube.data.materials.append(models.paint(colour))
    for face in cube.data.polygons:
        face.material_index = round(np.arctan2(face.normal.x, -face.normal.y) / (np.pi / 2)) % 4
    baked = bake(renderer=renderer, views=4, size=128)
    assert len(baked.alpha_cutoffs) == 4
    for level in mips(baked.albedo, len(baked.alpha_cutoffs)):
        half = len(level) // 2
        frames = level[..., :3].reshape(2, half, 2, half, 3).transpose(1, 3, 0, 2, 4).reshape(-1, 4, 3)
        assert np.abs(frames - colours).max() <= 1 / 255


@pytest.mark.parametrize("alpha", ["coverage", "distance"])
def test_thin_cards_keep_their_coverage_in_the_distance(bake, alpha):
    card = models.mesh("card")
    for x, z, turn in np.random.default_rng(0).uniform(-1, 1, (60, 3)):
        models.link("Twig", card, (x, 0, z), scale=(0.006, 1, 0.3), rotation_euler=(0, 3 * turn, 0))
    true_share = bake(size=256).coverage.mean()
    baked = bake(size=256, alpha=alpha)
    levels = list(mips(baked.coverage[..., None], 5))
    assert [
        (level >= cutoff).mean() for level, cutoff in zip(levels, baked.alpha_cutoffs, strict=False)
    ] == pytest.approx([true_share] * 5, rel=0.15)
    assert (levels[-1] >= 0.5).mean() < 0.2 * true_share


def test_distance_alpha_keeps_the_outline(bake):
    models.add("sphere")
    plain, field = bake(), bake(alpha="distance")
    assert field.alpha == "distance"
    assert ((plain.coverage >= 0.5) == (field.coverage >= 0.5)).all()
    assert np.abs(np.diff(field.coverage[48, 2:8])) == pytest.approx(1 / 16, abs=0.015)


def test_an_emissive_cube_glows_evenly_in_every_frame(bake, renderer):
    glow = models.paint((0.5, 0.5, 0.5), EmissionColor=(1, 0.5, 0.1), EmissionStrength=8.0)
    models.add(material=glow)
    baked = bake(renderer=renderer, layout="full", grid=3)
    assert baked.emission_strength == pytest.approx(8, rel=0.002)
    assert np.abs(baked.emission[..., :3] - srgb((1, 0.5, 0.1))).max() <= 1 / 255


def test_a_black_emission_texture_gives_no_map(bake, renderer):
    dark = models.image(np.full((2, 2, 4), (0, 0, 0, 1)))
    models.add(
        material=models.material(
            lambda n: n.BsdfPrincipled(EmissionColor=n.TexImage(image=dark), EmissionStrength=1.0)
        )
    )
    assert set(bake(renderer=renderer).maps) == {"albedo", "normal", "orm"}


def test_depth_has_sixteen_bits(bake, renderer):
    models.add("card", rotation_euler=(0, 0, 0.1))
    baked = bake(renderer=renderer, maps=["depth"])
    ((_, _, points),) = baked.frames()
    heights = (baked.depth[..., 0] - 0.5) * 2 * baked.radius
    assert np.abs(heights + points[..., 0] * np.tan(0.1))[baked.solid].max() < baked.radius / 2000


@pytest.mark.parametrize("layout", ["hemi", "ring"])
def test_occlusion_under_a_ball_follows_the_form_factor(bake, renderer, layout):
    models.add("card", rotation_euler=(-np.pi / 2, 0, 0), scale=(3, 1, 3))
    models.add("sphere", (0, 0, 1), smooth=True)
    baked = bake(
        renderer=renderer,
        layout=layout,
        grid=3,
        views=9,
        elevation=90,
        size=300,
        maps=["occlusion"],
        samples=4,
    )
    window, _, points = list(baked.frames())[4]
    distance, openness = np.hypot(points[..., 0], points[..., 1]), baked.orm[window][..., 0]
    for near, far in ((1.1, 1.3), (1.8, 2.2), (2.6, 2.9)):
        band = (near < distance) & (distance < far)
        assert openness[band].mean() == pytest.approx(
            1 - ((1 + distance[band] ** 2) ** -1.5).mean(), abs=0.04
        )
    assert openness[distance < 0.2].mean() > 0.97


def test_rounded_normals_leave_a_crown_as_open_as_flat_ones(bake):
    def openness():
        baked = bake(grid=3, size=192, maps=["occlusion"], samples=4)
        return baked.orm[baked.albedo[..., 3] > 0.5, 0]

    mesh = models.leafy_tree(leaves=1500).data
    flat = openness()
    mesh.shade_smooth()
    outwards = np.array([vertex.co for vertex in mesh.vertices]) - (0, 0, 2.7)
    mesh.normals_split_custom_set_from_vertices(outwards / np.linalg.norm(outwards, axis=1, keepdims=True))
    rounded = openness()
    assert (rounded < 0.05).mean() < 0.02 and 0.8 > rounded.mean() > flat.mean() - 0.05


def test_the_lit_map_has_the_scenes_sun_and_no_view_transform(bake, scene):
    models.add(material=models.material(lambda nodes: nodes.BsdfDiffuse((0.5, 0.25, 0.1))))
    sun = models.link("Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=(np.pi / 2, 0, np.pi / 3))
    sun.data.energy, scene.view_settings.exposure = np.pi, 3
    baked = bake([scene.objects["cube"]], views=4, maps=["lit"])
    assert baked.lit[baked.at((0, 0, 0), 0)][:3] == pytest.approx(srgb((0.25, 0.125, 0.05)), abs=2 / 255)
    assert baked.lit[baked.at((0, 0, 0), 2)][:3].max() == 0
    assert (baked.lit[..., 3] == baked.albedo[..., 3]).all()


def test_without_lights_the_lit_map_is_under_a_white_sky(bake):
    models.add(material=models.material(lambda nodes: nodes.BsdfDiffuse((0.5, 0.25, 0.1))))
    assert bake(maps=["lit"]).lit[..., :3].mean((0, 1)) == pytest.approx(srgb((0.5, 0.25, 0.1)), abs=2 / 255)
