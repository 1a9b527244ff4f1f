"""Under any light, an impostor is as bright as its mesh and casts its shadow."""

import bpy
import models
import numpy as np
import pytest
from lit_scenes import EEVEE_HAS_SHADOWS, LIGHTS, Stage, matches, shadow_share
from octaview import api
from octaview.blender.impostor.scene_needs import prepare_scene
from octaview.blender.scratch import Scratch
from scene_pictures import sun
from stand_ins import control, front_camera, picture


def baked(tree, folder, **settings):
    result = api.bake(folder, [tree], samples=2, **settings)
    return result.sidecar, api.add_impostor(result)


def assert_match(found, shade):
    told = {light: str(each) for light, each in found.items()}
    for each in found.values():
        assert abs(each.brightness - 1) < 0.15 and abs(each.area - 1) < 0.08 and each.shade < shade, told


def test_it_shades_itself_in_cycles(tmp_path):
    tree = models.leafy_tree()
    sidecar, impostor = baked(tree, tmp_path, grid=8, size=512)
    with Scratch() as scratch:
        stage = Stage(scratch, sidecar, "CYCLES", size=48)
        assert_match(matches(stage, [tree], [impostor], ["side", "overcast"]), shade=0.3)
        control(impostor, "Occlusion Strength").default_value = 0
        unshaded = matches(stage, [tree], [impostor], ["side"])["side"]
        assert unshaded.brightness > 1.3 and unshaded.shade > 0.5


def test_glossy_leaves_glint_against_the_sun_in_cycles(tmp_path):
    tree = models.leafy_tree(120)
    tree.data.materials[0] = models.paint((0.01, 0.02, 0.01), Roughness=0.4)
    sidecar, impostor = baked(tree, tmp_path, grid=12, size=384)
    with Scratch() as scratch:
        stage = Stage(scratch, sidecar, "CYCLES", size=48, samples=32)
        assert matches(stage, [tree], [impostor], ["behind"])["behind"].brightness == pytest.approx(
            1, abs=0.15
        )


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["tree", "foliage", "forest"])
@pytest.mark.parametrize("engine", ["CYCLES", "EEVEE"])
def test_under_every_light(tmp_path, engine, kind):
    # Or EEVEE's mip levels would mix black into the mesh's leaves, and darken them by a tenth at this size.
    is_padded = engine == "EEVEE"
    tree = models.leafy_tree(is_padded=is_padded)
    if kind == "foliage":
        tree.data.materials[0] = translucent_leaves(is_padded)
    sidecar, impostor = baked(tree, tmp_path, preset="foliage" if kind == "foliage" else None)
    with Scratch() as scratch:
        rows, samples = 4 if kind == "forest" else 1, 12 if engine == "CYCLES" else 2
        stage = Stage(scratch, sidecar, engine, rows=rows, samples=samples)
        if kind == "forest":  # the others find the sun by its name, as they would without the add-on
            stage.sun.name = "Key"
            prepare_scene(stage.scene)
        assert_match(matches(stage, [tree], [impostor], LIGHTS), shade=0.45)
        if kind == "tree" and (engine == "CYCLES" or EEVEE_HAS_SHADOWS):
            stage.scene.cycles.max_bounces = 0  # the pale crown would light the ground
            assert shadow_share(stage, [tree], [impostor]) == pytest.approx(1, abs=0.1)


def translucent_leaves(is_padded):
    def build(nodes):
        colour = nodes.TexImage(image=models.leaf_image(colour=(0.45, 0.65, 0.25), is_padded=is_padded))
        leaf = nodes.MixShader(0.4, nodes.BsdfPrincipled(colour), nodes.BsdfTranslucent(colour))
        alpha = nodes.Math(colour.node.outputs["Alpha"], 0.5, operation="GREATER_THAN")
        return nodes.MixShader(alpha, nodes.BsdfTransparent(), leaf)

    return models.material(build)


def test_eevee_is_told_of_the_strongest_sun_while_there_are_impostors(tmp_path, scene):
    def told():
        bpy.context.view_layer.update()
        return list(scene.evaluated_get(bpy.context.evaluated_depsgraph_get()).get("octaview_light", ()))

    weak, strong = sun((0, 0, 1), 1), sun((1, 0, 0), 5)
    assert not told()
    impostor = api.add_impostor(api.bake(tmp_path, [models.add()], grid=2, size=32), quality="nearest")
    assert told() == pytest.approx([1, 0, 0, 0], abs=1e-5)
    strong.parent = models.link("Rig", None, rotation_euler=(0, 0, 0.5))
    assert told() == pytest.approx([0.87758, 0.47943, 0, 0], abs=1e-4)
    weak.data.energy = 9
    assert told() == pytest.approx([0, 0, 1, 0], abs=1e-5)
    bpy.data.objects.remove(impostor)
    assert not told() and not scene.animation_data.drivers


def test_its_shade_does_not_swirl_around_the_point_overhead(tmp_path):
    tree = models.leafy_tree()
    sidecar, _ = baked(tree, tmp_path, grid=8, size=512)
    camera = front_camera(2 * sidecar.radius)
    camera.data.lens, camera.rotation_euler = 36 * 10, np.radians([179.9, 0, 0])
    away = np.array(camera.rotation_euler.to_matrix().col[2]) * 20 * sidecar.radius
    camera.location = np.add(sidecar.pivot, sidecar.center) + away

    def patches(kind):
        camera.data.type = kind
        pixels = picture(tree, samples=32)
        return (pixels[..., :3].sum(-1) * pixels[..., 3]).reshape(16, 4, 16, 4).mean((1, 3))

    parallel, converging = patches("ORTHO"), patches("PERSP")
    assert np.abs(converging - parallel).sum() < 0.1 * parallel.sum()
