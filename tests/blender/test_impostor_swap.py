"""Swapping objects and scatters for impostors by distance."""

import bpy
import models
import numpy as np
import pytest
from octaview import api
from octaview.errors import OctaviewError
from shots import data_blocks
from stand_ins import baked_tree, control, front_camera, picture
from swap_scenes import places, scatter, shown, with_impostor


@pytest.fixture(autouse=True)
def camera(scene):
    scene.camera = models.link("Camera", bpy.data.cameras.new("Camera"))
    return scene.camera


def test_linked_duplicates_swap_by_their_own_size_and_follow_the_camera(tmp_path, scene, camera):
    source = models.add("cube", (0, 5, 0), scale=(2, 2, 2), rotation_euler=(0, 0, 1))
    for y, scale in ((30, 2), (31, 8), (60, 2)):
        models.link("Copy", source.data, (0, y, 0), scale=(scale,) * 3, rotation_euler=(0, 0, 1.5))
    models.add("cone", (0, 70, 0))
    with_impostor(tmp_path, [source])
    assert len(api.swap([source], 20, cycles=True)) == 4
    assert (places(8), places("impostor"), places(13)) == ([5, 31], [30, 60], [70])
    assert shown()["impostor"][0][:2, 0] == pytest.approx([np.cos(0.5), np.sin(0.5)], abs=1e-5)
    camera.location.y = 60
    assert places("impostor") == [5, 30]
    assert scene.cycles.transparent_max_bounces > 8
    assert len(api.unswap()) == 4
    assert places(8) == [5, 30, 31, 60] and scene.cycles.transparent_max_bounces == 8
    assert not source.modifiers and not [tree for tree in bpy.data.node_groups if tree.type == "GEOMETRY"]


def test_the_default_distance_is_where_a_texel_is_a_pixel(tmp_path, camera):
    source = models.add("sphere")
    baked = api.bake(tmp_path, [source], grid=2, size=256)
    assert baked.sidecar.screen_size == pytest.approx(128 / 1080, abs=1e-4)
    assert baked.sidecar.switch_distance == pytest.approx(2 * baked.sidecar.radius * 960 / 128, rel=1e-3)
    bpy.context.scene.collection.objects.unlink(api.add_impostor(baked, [source]))
    api.swap([source])
    for share, drawn in (
        (0.89, (True, False)),
        (0.91, (True, True)),
        (1.09, (True, True)),
        (1.11, (False, True)),
    ):
        camera.location.y = share * 2 * baked.sidecar.radius * (50 / 36 * 1920) / 128
        assert (len(source.data.vertices) in shown(), "impostor" in shown()) == drawn


def test_parts_of_one_source_give_one_impostor(tmp_path):
    trunk, leaves = models.add("cube", (0, 40, 0)), models.add("cone", (0, 41, 3), scale=(2, 1, 1))
    with_impostor(tmp_path, [trunk, leaves])
    api.swap([leaves], 20)
    assert list(shown()) == ["impostor"] and places("impostor") == [40]


def test_each_of_many_parts_switches_with_the_whole_and_fades_in_its_own_colour(tmp_path):
    parts = [
        models.add(
            "cube", (3 * k, 40 + 6 * k, 0), models.paint(colour), rotation_euler=(0, 0, k), scale=(k + 1,) * 3
        )
        for k, colour in enumerate(np.eye(3).tolist())
    ]
    baked = with_impostor(tmp_path, parts)
    api.swap(parts, 20)
    (swap,) = api.swaps()
    away = np.linalg.norm(
        np.add(baked.sidecar.pivot, baked.sidecar.center) - bpy.context.scene.camera.location
    )
    for share, count in ((0.88, 0), (1.12, 3), (1, 3)):
        swap.distance = share * away
        assert len(shown().get(8, ())) == count
    drawn = (each.object.data for each in bpy.context.evaluated_depsgraph_get().object_instances)
    worn = [mesh.materials[0].name for mesh in drawn if len(getattr(mesh, "vertices", ())) == 8]
    assert sorted(worn) == sorted(f".{part.data.materials[0].name} fading" for part in parts)


def test_a_wall_of_equal_bricks_shares_its_nodes_and_switches_as_one_after_reopening(tmp_path):
    brick = models.mesh()

    def wall(z, count=9):
        return [
            models.link(
                "Brick", brick, (3 * k, 40 + 5 * k, z), rotation_euler=(k, 0, k), scale=(1, 1 + k / 4, 1)
            )
            for k in range(count)
        ]

    baked = with_impostor(tmp_path, bricks := wall(0))
    copy, _ruin = wall(500), wall(-500, 8)
    assert set(api.swap(bricks, 20)) == {*bricks, *copy}
    assert len({each.modifiers[0].node_group for each in bricks + copy}) == 2
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "wall.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "wall.blend"))
    centre = np.add(baked.sidecar.pivot, baked.sidecar.center)
    away = np.linalg.norm(centre - bpy.context.scene.camera.location)
    for share, count in ((0.88, 8), (1.12, 17)):
        api.swaps()[0].distance = share * away
        assert len(shown()[8]) == count


@pytest.mark.parametrize("as_instance", [False, True])
def test_a_scatter_of_an_object(tmp_path, as_instance):
    source = models.add("cube", (0, -99, 0))
    field = scatter(lambda nodes: nodes.GeometryNodeObjectInfo(source, as_instance, out="Geometry"))
    with_impostor(tmp_path, [source])
    before = shown()[8]
    assert api.swap([field], 27) == api.swap([source], 27) == [field]
    assert places(8) == [-99, 5, 15, 25]
    assert np.array(shown()["impostor"]) == pytest.approx(np.array(before[4:]), abs=1e-5)


def test_a_scatter_of_two_species_swaps_only_the_one(tmp_path):
    kit = bpy.data.collections.new("Kit")
    models.add("cone", collection=kit, scale=(1, 1, 1)).data.vertices[0].co.z = -3
    cube = models.add("cube", collection=kit)
    field = scatter(lambda nodes: nodes.GeometryNodeCollectionInfo(kit, True, True), pick=True)
    with_impostor(tmp_path, [cube])
    api.swap([field], 20)
    assert (places(13), places(8), places("impostor")) == ([5, 25, 45], [15], [35, 55])


def test_a_scatter_of_a_whole_collection(tmp_path):
    kit = bpy.data.collections.new("Tree")
    parts = [models.add("cube", collection=kit), models.add("cone", (0, 0, 2), collection=kit)]
    field = scatter(lambda nodes: nodes.GeometryNodeCollectionInfo(kit))
    bpy.context.scene.collection.children.link(kit)
    with_impostor(tmp_path, parts)
    api.swap([field], 27)
    assert (places(8), places(13), places("impostor")) == ([0, 5, 15, 25], [0, 5, 15, 25], [35, 45, 55])


def test_what_is_missing_is_named(scene):
    with pytest.raises(OctaviewError, match="Bake one"):
        api.swap([models.add()])
    scene.camera = None
    with pytest.raises(OctaviewError, match="no active camera"):
        api.swap([])


def test_a_swapped_source_is_still_what_is_baked(bake, tmp_path, renderer, camera):
    source = models.add("cube", (0, 100, 0), models.paint((1, 0, 0)))
    with_impostor(tmp_path, [source])
    api.swap([source], 30, cycles=True)
    baked = bake([source], renderer=renderer)
    assert baked.area() == pytest.approx(4, rel=0.01) and baked.albedo[48, 48].tolist() == [1, 0, 0, 1]
    assert source.modifiers[0].show_render


@pytest.mark.parametrize("with_body", [False, True])
def test_parts_that_share_a_mesh_give_one_impostor(tmp_path, with_body):
    plank = models.mesh()
    parts = [models.link("Plank", plank, (0, y, 0)) for y in (40, 43, 46)] + [models.add("cone", (0, 49, 0))][
        :with_body
    ]
    with_impostor(tmp_path, parts)
    api.swap(parts, 20)
    assert 8 not in shown() and places("impostor") == [40]


def test_species_swap_one_after_the_other_and_survive_renaming(tmp_path):
    kit = bpy.data.collections.new("Kit")
    species = [models.add(shape, collection=kit) for shape in ("cone", "cube")]
    scatter(lambda nodes: nodes.GeometryNodeCollectionInfo(kit, True, True), pick=True)
    for source in species:
        with_impostor(tmp_path, [source])
    api.swap([species[0]], 20)
    assert (places(13), places(8), places("impostor")) == ([5], [15, 35, 55], [25, 45])
    species[0].data.name, species[1].name = "Pine", "oak"
    for source in species:
        api.swap([source], 20)
    assert places("impostor") == [25, 35, 45, 55]


def one_or_scattered(tree, is_scattered):
    if is_scattered:
        tree.hide_render = True
        models.geometry_nodes(
            models.add("card"),
            lambda nodes, _: nodes.GeometryNodeInstanceOnPoints(
                nodes.GeometryNodePoints(), Instance=nodes.GeometryNodeObjectInfo(tree, True, out="Geometry")
            ),
        )


@pytest.mark.parametrize("is_scattered", [False, True])
def test_mesh_and_impostor_share_the_pixels_while_they_cross_fade(scene, tmp_path, is_scattered):
    scene.octaview_bake.directory = str(tmp_path)
    front_camera(width=3)
    tree, impostor = baked_tree()
    impostor.hide_render = True
    paint = tree.data.materials[0] = models.paint((0, 1, 0))  # and the impostor stays red
    one_or_scattered(tree, is_scattered)
    near, before = picture(), (data_blocks(), len(paint.node_tree.nodes))
    inside = (near[..., 3] == 1) & (np.roll(near[..., 3], 3, 1) == 1) & (np.roll(near[..., 3], -3, 1) == 1)
    for share in (0.25, 0.75):
        api.swap([tree], 40 / (0.9 + 0.2 * share), cycles=True)
        pixels = picture()[inside]
        red, green, _ = (pixels[:, :3] ** 2.2 - pixels[:, 2:3] ** 2.2).mean(0)
        assert red / (red + green) == pytest.approx(share, abs=0.08) and pixels[:, 3].mean() > 0.98
    api.unswap()
    assert (data_blocks(), len(paint.node_tree.nodes)) == before


@pytest.mark.parametrize("is_scattered", [False, True])
def test_the_wind_leans_mesh_and_impostor_alike(scene, tmp_path, camera, is_scattered):
    scene.octaview_bake.directory = str(tmp_path)
    tree, impostor = baked_tree(size=32)
    scene.collection.objects.unlink(impostor)
    one_or_scattered(tree, is_scattered)
    tree.hide_viewport = is_scattered
    camera.location.y = -40
    api.swap([tree], 40)
    control(impostor, "Sway").default_value = 0.1
    leans = []
    for frame in (10, 80):
        scene.frame_set(frame)
        (mesh,), (shell,) = shown()[13], shown()["impostor"]
        assert mesh == pytest.approx(shell, abs=1e-5) and mesh[:3, 3] == pytest.approx(0, abs=1e-5)
        leans.append(mesh[0, 2])
    assert 0.1 >= leans[0] > 0.03 and -0.1 <= leans[1] < -0.03
