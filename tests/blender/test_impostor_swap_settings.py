"""Where a swap acts, at what distance, and what it tells."""

import bpy
import models
import pytest
import shots
from octaview import api
from octaview.api.impostor.distance_swap import swap_with_notes
from octaview.api.impostor.live_swaps import clip_warning, swap_summaries
from octaview.errors import UsageError
from stand_ins import baked_tree, front_camera, hue, picture, recolour
from swap_scenes import places, scatter, with_impostor


@pytest.fixture
def field(tmp_path, scene):
    """Cubes from 5 to 55 away."""
    scene.camera = models.link("Camera", bpy.data.cameras.new("Camera"))
    source = models.add("cube", (0, -99, 0))
    with_impostor(tmp_path, [source])
    return scatter(lambda nodes: nodes.GeometryNodeObjectInfo(source, out="Geometry"))


def test_cycles_renders_the_mesh_unless_asked_and_eevee_the_impostor(scene, tmp_path):
    scene.octaview_bake.directory = str(tmp_path)
    front_camera(width=3)
    tree, impostor = baked_tree()
    impostor.hide_render = True
    recolour(tree, (0, 1, 0))  # and the impostor stays red
    api.swap([tree], 5)
    assert hue(picture()) == "G"
    assert hue(picture(engine=models.compat.EEVEE, samples=1)) == "R"
    api.swaps()[0].cycles = True
    assert hue(picture()) == "R"


def test_the_distance_is_live_and_can_be_keyed(field, scene, tmp_path):
    api.swap([field], 27)
    (swap,) = api.swaps()
    swap.distance = 45
    assert places("impostor") == [45, 55]
    swap.key_distance(1, 9)
    swap.key_distance(10, 36)
    api.swap([field], 27)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "keyed.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "keyed.blend"))
    for frame, switched in ((1, 5), (10, 2)):
        bpy.context.scene.frame_set(frame)
        assert len(places("impostor")) == api.swaps()[0].switched == switched and api.swaps()[0].total == 6


def test_scatters_keep_distances_of_their_own_and_the_button_keeps_them_too(field, scene):
    scene.collection.objects.link(other := field.copy())
    api.swap([field], 27)
    api.swap([other], 45)
    assert [(swap.distance, swap.switched) for swap in api.swaps()] == [(27, 3), (45, 2)]
    api.unswap([other])
    field.select_set(True)
    other.select_set(True)
    bpy.ops.octaview.swap(keep_settings=True)
    assert [(swap.distance, swap.switched) for swap in api.swaps()] == [(27, 6)]


def test_it_says_how_many_switch_and_where(field, scene):
    api.swap([field], 27)
    assert swap_summaries(scene) == ["cube: 3 of 6 are impostors now, beyond 27 m."]
    assert clip_warning(api.swaps()[0], scene) is None
    scene.camera.data.clip_end = 20
    assert "Clip End of 20 m" in clip_warning(api.swaps()[0], scene)


def test_a_light_model_swaps_only_at_a_given_distance(field):
    blocks = shots.data_blocks()
    changed, (note,) = swap_with_notes([field], None, False)
    assert not changed and "12 triangles" in note and shots.data_blocks() == blocks
    assert api.swap([field], 27) == [field]


def test_a_rebake_keeps_a_chosen_distance_and_follows_with_an_automatic_one(scene, tmp_path):
    front_camera()
    ball = models.add("sphere")
    with_impostor(tmp_path, [ball])
    api.swap([ball])
    first = api.swaps()[0].distance
    api.add_impostor(api.bake(tmp_path, [ball], grid=2, size=64), [ball])
    assert api.swaps()[0].distance == pytest.approx(first / 2, rel=0.15)
    api.swaps()[0].distance = 12
    with_impostor(tmp_path, [ball])
    assert api.swaps()[0].distance == 12


@pytest.mark.parametrize("distance", [-1, float("nan")])
def test_a_distance_that_is_none_is_refused(field, distance):
    with pytest.raises(UsageError, match="0 or more"):
        api.swap([field], distance)
