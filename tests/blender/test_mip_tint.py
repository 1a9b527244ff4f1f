"""EEVEE mixes what a texture cuts away into distant leaves, and a swap keeps that colour."""

import bpy
import models
import numpy as np
import pytest
from lit_match import match
from lit_scenes import Stage, swap_at_once
from mathutils import Matrix
from octaview import api
from octaview.api.impostor.distance_swap import refresh_swaps
from octaview.blender.bake.mip_tint import mip_tint
from octaview.blender.impostor.record import records
from octaview.blender.scratch import Scratch

LEAF = (0.35, 0.5, 0.25)


def leaflets(ground):
    """Four by four, on a transparent ground of that grey, or else of their own colour."""
    y, x = (np.indices((128, 128)) % 32 + 0.5) / 16 - 1
    cut = [*LEAF, 0.0] if ground is None else [ground] * 3 + [0.0]
    return np.where((x**2 + y**2 < 0.8)[..., None], [*LEAF, 1.0], cut)


def tree_with(material):
    tree = models.leafy_tree(150)
    tree.data.materials[0] = material
    return tree


def test_the_tint_is_the_grounds_share_of_the_last_level():
    """Leaflets cover 63% of the texture, and a pixel is as wide as all of them."""
    light = ((np.add(LEAF, 0.055)) / 1.055) ** 2.4
    for ground, expected in ((None, 1), (0, 0.63), (1, 0.63 + 0.37 / light)):
        card = models.add("card", material=models.cut_out(models.image(leaflets(ground))))
        assert mip_tint([card], 1) == pytest.approx(np.ones(3) * expected, rel=0.06)
        assert np.abs(mip_tint([card], 20_000) - 1).max() <= np.abs(np.subtract(expected, 1)).max() / 5 + 1e-3


def test_an_opacity_map_of_its_own_cuts_as_an_alpha_does():
    texels = leaflets(0)
    colours, opacity = (
        models.image(np.dstack([each, np.ones((128, 128))]))
        for each in (texels[..., :3], texels[..., [3] * 3])
    )
    apart = models.material(
        lambda nodes: nodes.BsdfPrincipled(nodes.TexImage(image=colours), Alpha=nodes.TexImage(image=opacity))
    )
    assert mip_tint([models.add("card", material=apart)], 2) == pytest.approx([0.63] * 3, abs=0.05)


def test_what_is_not_cut_out_thins_the_tint_by_its_area():
    leaves = models.add("card", material=models.cut_out(models.image(leaflets(0))))
    wall = models.add("card", (0, 0.1, 0), models.paint((1, 0, 0)))
    assert mip_tint([wall], 2) == pytest.approx([1] * 3)
    assert mip_tint([leaves, wall], 2) == pytest.approx([(0.63**2 + 1) / 1.63] * 3, abs=0.04)


def test_the_tint_outlasts_an_applied_transform_and_follows_a_rebake(tmp_path):
    def tints():
        skins = [each.node_tree for each in bpy.data.materials if each.users and " skin" in each.name]
        takers = [link.to_node for tree in skins for link in tree.nodes["Controls"].outputs["colour"].links]
        return [node.inputs[1].default_value[1] for node in takers if not node.inputs[1].is_linked]

    def bake():
        api.add_impostor(api.bake(tmp_path, [tree], grid=2, size=64, samples=1), [tree], quality="nearest")

    picture = models.image(leaflets(1))
    tree = tree_with(models.cut_out(picture))
    bake()
    swap_at_once([tree])
    (tint,) = tints()
    assert tint > 1.5
    tree.data.transform(Matrix.Scale(2, 4))
    refresh_swaps(records(), [each.sidecar for each in records().values()])
    assert tints() == [tint]
    picture.pixels.foreach_set(leaflets(None).astype(np.float32).ravel())
    bake()
    assert tints() == []


@pytest.mark.parametrize("ground", [1, pytest.param(0, marks=pytest.mark.slow)])
def test_a_swap_is_as_bright_as_its_mesh(tmp_path, ground):
    tree = tree_with(models.cut_out(models.image(leaflets(ground))))
    baked = api.bake(tmp_path, [tree], grid=4, size=256, samples=2)
    impostor = api.add_impostor(baked, [tree], quality="nearest")

    def overcast(objects):
        with Scratch() as scratch:
            return Stage(scratch, baked.sidecar, "EEVEE", size=None, samples=2).picture(objects, "overcast")

    mesh = overcast([tree])
    assert abs(np.log(match(mesh, overcast([impostor])).brightness)) > 0.17
    assert match(mesh, overcast(swap_at_once([tree]))).brightness == pytest.approx(1, abs=0.13)
