"""The controls on the impostor's material, and the prefab that takes them too."""

import bpy
import models
import numpy as np
import pytest
from octaview import api
from octaview.api.impostor.controls import control_sockets
from stand_ins import control, front_camera, hue, overlap, picture


@pytest.fixture
def baked(tmp_path):
    front_camera(width=4)
    cone = models.link("Tree", models.mesh("cone", models.paint((0.5, 0.5, 0.5))))
    result = api.bake(
        tmp_path, [cone], grid=4, size=192, samples=2, fit="off", target=["blender"], quality="nearest"
    )
    cone.hide_render = True
    return result


def light(pixels):
    return (pixels[pixels[..., 3] > 0.9, :3] ** 2.2).mean(0)


def test_each_control_shows_and_outlasts_a_rebake(baked, scene):
    impostor = api.add_impostor(baked, quality="nearest")
    scene.frame_set(20)
    plain = picture()

    def with_control(name, value):
        socket = control(impostor, name)
        before, socket.default_value = socket.default_value, value
        pixels, socket.default_value = picture(), before
        return pixels

    def slant(pixels):
        return np.nonzero(pixels[40:, :, 3] > 0.5)[1].mean() - np.nonzero(pixels[:24, :, 3] > 0.5)[1].mean()

    assert light(with_control("Brightness", 0.5)) / light(plain) == pytest.approx([0.53] * 3, abs=0.05)
    assert with_control("Alpha Cutoff", 0.9)[..., 3].sum() < 0.97 * plain[..., 3].sum()
    assert abs(slant(with_control("Sway", 0.1)) - slant(plain)) > 0.7
    impostor.location.x = 0.3
    assert np.abs(light(with_control("Variation", 1.0)) / light(plain) - 1).max() > 0.1

    control(impostor, "Tint").default_value, control(impostor, "Sway").default_value = (0, 0, 1, 1), 0.02
    api.add_impostor(baked, quality="blend")
    assert "ov_blend" in {
        node.node_tree["octaview_function"]
        for node in impostor.data.materials[0].node_tree.nodes
        if node.type == "GROUP"
    }
    assert {socket.name: socket for socket in control_sockets(impostor)}[
        "Sway"
    ].default_value == pytest.approx(0.02)
    assert hue(picture()) == "B"


def test_the_prefab_is_the_mesh_near_and_the_impostor_far(baked, scene):
    def drawn():
        instances = bpy.context.evaluated_depsgraph_get().object_instances
        meshes = (each.object.data for each in instances if each.is_instance)
        return sorted("impostor" if "octaview_floor" in mesh.attributes else "mesh" for mesh in meshes)

    source = bpy.data.objects["Tree"]
    source.hide_render = False
    expected, source.hide_render = picture(), True
    file = baked.path.parent / "blender/Tree.blend"
    bpy.ops.wm.append(directory=f"{file}/Object", filename="Tree impostor")
    prefab = bpy.data.objects["Tree impostor"]
    switch = 2 * baked.sidecar.radius * (50 / 36 * 1920) / 48
    for share, parts in ((0.85, ["mesh"]), (1, ["impostor", "mesh"]), (1.15, ["impostor"])):
        scene.camera.location.y = -share * switch
        control(prefab, "Tint").default_value = 1, 1, 1, 1
        assert drawn() == parts
        found = picture()
        assert overlap(expected, found) > 0.92 and light(found) == pytest.approx(light(expected), rel=0.1)
        control(prefab, "Tint").default_value = 0, 1, 0, 1
        assert light(picture())[[0, 2]].max() < 0.2 * light(found)[1]
