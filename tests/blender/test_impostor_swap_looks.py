"""What each renderer shows of a swapped model."""

import bpy
import models
import numpy as np
import pytest
from mathutils import Matrix
from octaview import api
from octaview.api.impostor.distance_swap import swap_with_notes
from octaview.api.impostor.upkeep import follow_shading
from octaview.blender import compat
from octaview.blender.impostor.applied_transforms import follow_applied_transform
from stand_ins import front_camera, hue, overlap, picture
from swap_scenes import shown


def tree_with_impostor(tmp_path, **settings):
    """A green crown on a thin, long trunk. Its shell is nothing like it."""
    crown = models.add("sphere", (0.5, 0, 1), models.paint((0, 1, 0)), scale=(1.5, 1, 0.6))
    trunk = models.add("cube", (0, 0, -1), models.paint((1, 0, 0)), scale=(0.2, 0.2, 1.5))
    baked = api.bake(tmp_path, [crown, trunk], **{"grid": 4, "size": 192, "samples": 2, **settings})
    impostor = api.add_impostor(baked, [crown, trunk])
    impostor.hide_render = impostor.hide_viewport = True
    return crown, impostor, baked


@pytest.mark.parametrize(
    "settings", [{}, {"layout": "ring", "views": 6}, pytest.param({"fit": "on"}, marks=pytest.mark.slow)]
)
def test_solid_shading_has_the_models_outline_and_colours(tmp_path, settings):
    front_camera(width=6)
    crown, impostor, _ = tree_with_impostor(tmp_path, **settings)
    impostor.data.transform(Matrix.Diagonal((-2, 1, 1, 1)))  # as when its scale is applied
    follow_applied_transform(impostor.data)
    mesh = picture(engine="BLENDER_WORKBENCH")
    api.swap([crown], 5)
    sketch = picture(engine="BLENDER_WORKBENCH")
    assert 0.7 < overlap(mesh, sketch) < 0.99
    assert (hue(sketch[:28]), hue(sketch[40:])) == ("G", "R")


def test_eevee_shows_the_impostor_and_a_shadow_of_the_models_size(tmp_path):
    camera = front_camera(width=16)
    camera.location, camera.rotation_euler = (2, 0, 40), (0, 0, 0)
    crown, _, _ = tree_with_impostor(tmp_path)
    parts = [crown, bpy.data.objects["cube"]]
    api.swap([crown], 5)
    for part in parts:
        models.link("Mesh", part.data, part.location, scale=part.scale).location.y += 4
        part.location.y -= 4
    models.add(
        "card", (0, 0, -2.5), models.paint((0, 0, 1)), rotation_euler=(-np.pi / 2, 0, 0), scale=(20,) * 3
    )
    models.link("Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=(0, -0.9, 0)).data.energy = 3
    bpy.context.scene.render.resolution_percentage = 200
    pixels = picture(engine=compat.EEVEE, samples=2, sky=0)
    for is_shown, least in ((pixels[..., 1] > 0.3, 0.85), (pixels[..., :3].max(-1) < 0.3, 0.65)):
        mesh, swapped = is_shown[:64], is_shown[64:]
        assert mesh.sum() > 150 and (mesh & swapped).sum() / (mesh | swapped).sum() > least
        assert swapped.sum() == pytest.approx(mesh.sum(), rel=0.2)


def test_a_viewport_that_cycles_renders_gets_what_its_renders_do(tmp_path, scene):
    front_camera()
    crown, impostor, _ = tree_with_impostor(tmp_path, size=64)
    api.swap([crown], 5)
    follow_shading(is_rendered=True)
    assert list(shown()) == ["impostor"]
    scene.render.engine = "CYCLES"
    assert "impostor" not in shown() and scene.cycles.transparent_max_bounces == 8
    api.swaps()[0].cycles = True
    assert list(shown()) == ["impostor"] and scene.cycles.transparent_max_bounces > 8
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    assert [each.instance_object.original for each in instances if each.is_instance] == [impostor]


def test_without_its_files_an_impostor_still_swaps(tmp_path):
    front_camera()
    crown, _, baked = tree_with_impostor(tmp_path, size=64)
    baked.path.unlink()
    changed, (note,) = swap_with_notes([crown], 5, False)
    assert len(changed) == 2 and "Rebake" in note and list(shown()) == ["impostor"]
