"""Scenes as people have them, which once crashed Blender, were refused, or were read wrongly."""

import bpy
import models
import numpy as np
import pytest
import random_scenes
from atlases import srgb
from data_dump import differences, dump
from numpy.testing import assert_allclose
from octaview import api
from octaview.errors import OctaviewError
from shots import add, add_camera, animate, assign, box_of, link, read_image, rendered_coverage

RED, BLUE = (0.8, 0.02, 0.02), (0.02, 0.02, 0.8)


def albedo_at(baked, point):
    return baked.albedo[baked.at(point)]


def falling_cube():
    add_camera(size=(48, 32))
    for kind, height in (("PASSIVE", -3), ("ACTIVE", 1)):
        cube = add("cube", kind.title(), location=(0, 0, height))
        bpy.ops.rigidbody.object_add(type=kind)
    return cube


def test_rigid_bodies_are_annotated_and_blender_survives(tmp_path):
    for attempt in range(4):
        falling_cube()
        track = api.project(frames="1-2", annotate=tmp_path / f"{attempt}.png")
        assert [read_image(path).shape for path in track.written] == [(32, 48, 4)] * 2
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def test_a_simulation_that_was_only_played_keeps_its_cache(scene, bake):
    cube = falling_cube()
    heights = []
    for frame in range(1, 11):
        scene.frame_set(frame)
        heights.append(cube.matrix_world.translation.z)
    scene.frame_set(4)
    before = dump()
    assert bake([cube], frame=10, renderer="cycles").pivot[2] == pytest.approx(heights[-1])
    api.project(frames="1-10", visibility=True)
    bpy.context.view_layer.update()
    assert differences(before, dump()) == {}
    scene.frame_set(10)
    assert cube.matrix_world.translation.z == heights[-1] < 0.5


def test_a_frame_handler_leaves_its_object_as_at_the_users_frame(scene):
    add_camera(size=(80, 60), type="ORTHO", ortho_scale=80)
    cube = add("cube", "Cube")
    bpy.app.handlers.frame_change_post.append(lambda now, _: setattr(cube.location, "x", now.frame_current))
    scene.frame_set(3)
    track = api.project([cube], frames="5-9")
    assert_allclose([frame.xy[0, 0] for frame in track.frames], np.arange(45, 50), atol=1e-3)
    assert (cube.location.x, scene.frame_current) == (3, 3)


def test_a_driven_camera_is_exported_frame_by_frame(scene):
    random_scenes.drive(add_camera(), "location", 0, "frame_current", "value * 2")
    frames = api.export_camera("unreal", frames="1-3").frames
    assert [frame["location"][0] for frame in frames] == pytest.approx([200, 400, 600])


def test_the_users_renders_stay_in_their_slots(scene, bake, tmp_path):
    add_camera(size=(24, 16))
    cube = add("cube", "Cube")
    rendered = [rendered_coverage(1)]
    result = bpy.data.images["Render Result"]
    result.render_slots.active_index, cube.location.x = 1, 2
    rendered.append(rendered_coverage(1))
    result.render_slots.active_index = 0
    bake(renderer="cycles")
    api.project(annotate=tmp_path / "a.png", visibility=True, renderer="cycles")
    for result.render_slots.active_index, picture in enumerate(rendered):
        result.save_render(str(tmp_path / "kept.png"))
        assert (read_image(tmp_path / "kept.png")[..., 0] == picture).all() and picture.any()
    assert list(bpy.data.images) == [result]


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("step", ["bake", "visibility", "annotate"])
def test_unsaved_paint_is_kept(bake, tmp_path, step, saved):
    add_camera(size=(24, 16))
    picture = bpy.data.images.new("Paint", 4, 4)
    if saved:
        picture.filepath_raw = str(tmp_path / "paint.png")
        picture.save()
    picture.pixels = [1, 0, 0, 1] * 16
    models.add(material=models.material(lambda nodes: nodes.TexImage(image=picture)))
    if step == "bake":
        assert_allclose(albedo_at(bake(renderer="cycles", maps=["lit"]), (0, 0, 0)), (1, 0, 0, 1), atol=0.01)
    elif step == "visibility":
        api.project(visibility=True, renderer="cycles", frames="1-2")
    else:
        api.project(annotate=tmp_path / "a.png", frames="1-2")
    assert picture.is_dirty and picture.pixels[:] == (1, 0, 0, 1) * 16


def test_a_bake_evaluates_nothing_else(scene, bake):
    tree, _ = models.add(), models.add()
    bpy.context.view_layer.update()
    evaluated = set()

    def note(_, depsgraph):
        evaluated.update(block.name for block in depsgraph.ids if depsgraph.mode == "RENDER")

    bpy.app.handlers.depsgraph_update_post.append(note)
    assert bake([tree]).area() == pytest.approx(4, rel=0.02)
    assert "cube" in evaluated and "cube.001" not in evaluated


def test_objects_that_were_just_linked():
    add_camera()
    models.add()
    assert api.project().rows()[0]["box"] == pytest.approx([663.7, 243.7, 1256.3, 836.3], abs=0.01)


def test_a_scene_between_two_frames(scene, bake):
    add_camera(size=(80, 60), type="ORTHO", ortho_scale=8)
    cube = add("cube", "Cube")
    random_scenes.drive(cube, "location", 0, "frame_float", "value")
    scene.frame_set(1, subframe=0.5)
    assert api.project([cube]).rows()[0]["x"] == pytest.approx(55)
    assert api.project([cube], frames="1-2").rows()[0]["x"] == pytest.approx(50)
    assert bake([cube], renderer="cycles").pivot[0] == scene.frame_float == 1.5


def test_a_background_set(scene, bake, renderer):
    add_camera(size=(120, 80))
    scene.background_set = bpy.data.scenes.new("Set")
    models.add(location=(-2, 0, 0), material=models.paint(BLUE), collection=scene.background_set.collection)
    models.add(location=(2, 0, 0), material=models.paint(RED))
    baked = bake(renderer=renderer)
    assert_allclose([albedo_at(baked, (x, 0, 0))[:3] for x in (-2, 2)], srgb([BLUE, RED]), atol=0.01)
    boxes = np.array([row["box"] for row in api.project().rows()])
    assert_allclose([*boxes[:, :2].min(0), *boxes[:, 2:].max(0)], box_of(rendered_coverage()), atol=1)


def test_hair_on_a_rigid_body_falls_with_it(scene, bake):
    cube = falling_cube()
    settings = cube.modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system.settings
    assign(settings, type="HAIR", count=40, hair_length=1.5, radius_scale=0.3)
    still = bake([cube])
    scene.rigidbody_world.point_cache.frame_end = 8
    bpy.ops.ptcache.bake_all()
    fallen = bake([cube], frame=8)
    assert fallen.pivot[2] < 0.7 and still.area() > 5.5
    assert fallen.area() == pytest.approx(still.area(), rel=0.03)


@pytest.mark.parametrize("handlers", [[], [lambda *_: None]], ids=["alone", "beside another add-on"])
def test_attributes_of_instances_reach_cycles(bake, handlers):
    bpy.app.handlers.frame_change_post.extend(handlers)

    def build(nodes, geometry):
        copies = nodes.GeometryNodeInstanceOnPoints(
            nodes.GeometryNodeMeshLine(2, Offset=(3, 0, 0)), Instance=geometry
        )
        number = nodes.GeometryNodeInputIndex()
        return nodes.GeometryNodeStoreNamedAttribute(copies, Name="shade", Value=number, domain="INSTANCE")

    material = models.material(
        lambda nodes: nodes.Attribute(attribute_type="INSTANCER", attribute_name="shade")
    )
    animate(
        material.node_tree.nodes["Principled BSDF"].inputs["Roughness"], "default_value", {9: 1.0, 1: 0.0}
    )
    models.geometry_nodes(models.add(material=material), build)
    baked = bake(frame=9)
    assert [albedo_at(baked, (x, 0, 0))[0] for x in (0, 3)] == [0, 1]
    assert baked.orm[baked.at((0, 0, 0))][1] == 1


def test_drawings_and_volumes_are_named_as_left_out(tmp_path):
    bpy.ops.object.grease_pencil_add(type="MONKEY")
    bpy.context.object.name = "Sketch"
    with pytest.raises(OctaviewError, match="Grease Pencil of 'Sketch'"):
        api.bake(tmp_path, grid=2, size=16)
    models.add()
    fog = models.paint((1, 1, 1))
    nodes = models.Nodes(fog.node_tree)
    fog.node_tree.nodes.clear()
    nodes.OutputMaterial(Volume=nodes.VolumeScatter())
    models.add(material=fog, scale=(9, 9, 9)).name = "Fog"
    baked = api.bake(tmp_path, grid=2, size=64)
    assert "Grease Pencil of 'Sketch'" in baked.summary and "volume of 'Fog'" in baked.summary
    assert baked.sidecar.radius < 2.5


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *((name, "colliders") for name in ("UCX_Rock_01", "UBX_Rock", "Rock-colonly", "Rock_collider.001")),
        *((name, "lods") for name in ("Rock_LOD1", "Rock.lod2")),
    ],
)
def test_extras_beside_a_model_are_left_out_and_named(bake, renderer, tmp_path, name, kind):
    rock = models.add(material=models.paint(RED))
    extra = models.add(material=models.paint(BLUE), scale=(1.3,) * 3)
    rock.name, extra.name = "Rock", name
    baked = api.bake(tmp_path / "first", grid=4, size=128, renderer=renderer)
    assert f"'{name}'" in baked.summary and f"--keep {kind}" in baked.summary
    assert_allclose(albedo_at(bake(renderer=renderer), (0, 0, 0))[:3], srgb(RED), atol=0.01)
    if renderer == "raster":
        assert api.check(baked.path, pixels=24, directions=4).levels["best"]["wrong_pixels"] < 0.3
        for asked in (bake(keep=[kind]), bake([rock, extra]), bake([extra])):
            assert_allclose(albedo_at(asked, (0, 0, 0))[:3], srgb(BLUE), atol=0.01)


@pytest.mark.parametrize("name", ["Rock-col", "Column", "Collision Course", "Explode1", "Pebble_LOD1"])
def test_names_that_only_look_like_extras(bake, name):
    models.add().name = "Rock_LOD0"
    models.add(location=(4, 0, 0)).name = name
    assert bake().area() == pytest.approx(8, rel=0.03)


def test_extras_inside_an_instanced_collection(bake, renderer):
    kit = bpy.data.collections.new("Kit")
    models.add(material=models.paint(RED), collection=kit).name = "Tree_LOD0"
    models.add(material=models.paint(BLUE), collection=kit, scale=(1.3,) * 3).name = "Billboard_LOD3"
    copy = link("Copy", instance_type="COLLECTION", instance_collection=kit)
    assert_allclose(albedo_at(bake([copy], renderer=renderer), (0, 0, 0))[:3], srgb(RED), atol=0.01)


def test_the_button_leaves_out_a_selected_collider(tmp_path):
    for name, size in (("UCX_Rock", 3), ("Rock", 1)):
        obj = bpy.context.view_layer.objects.active = models.add(scale=(size,) * 3)
        obj.name = name
        obj.select_set(True)
    bpy.ops.octaview.bake(directory=str(tmp_path), grid=2, size=64)
    assert api.Impostor.open(tmp_path / "Rock/Rock.octaview.json").sidecar.radius < 2.5


def test_a_huge_ground_is_named_with_the_remedy(tmp_path):
    models.add(location=(0, 0, 1))
    ground = add("plane", "Floor", scale=(50, 50, 1))
    baked = api.bake(tmp_path, grid=2, size=64)
    assert "'Floor'" in baked.summary and "--keep ground" in baked.summary and baked.sidecar.radius < 2.5
    assert api.bake(tmp_path, grid=2, size=64, keep=["ground"]).sidecar.radius > 70
    ground.scale = 3, 3, 1
    assert not api.bake(tmp_path, grid=2, size=64).notes


@pytest.mark.parametrize("place", [{"scale": (40, 40, 40)}, {"location": (0, 69, 0), "scale": (0.1,) * 3}])
def test_a_backdrop_or_a_stray_that_dwarfs_the_model_is_named(tmp_path, place):
    models.add("sphere")
    add("cube", "Other", **place)
    assert "40 times its size to take in 'Other'" in api.bake(tmp_path, grid=2, size=64).summary


def test_an_empty_scene_says_where_the_geometry_is(tmp_path):
    add_camera()
    add("cube", "Off", hide_render=True)
    models.add(collection=bpy.data.scenes.new("Level").collection)
    for attempt in (lambda: api.bake(tmp_path), api.project):
        with pytest.raises(OctaviewError, match=r"Disabled in renders.*'Off'.*geometry in 'Level'"):
            attempt()


def test_the_rasteriser_outlives_a_render_of_grease_pencil(tmp_path, bake):
    add_camera(size=(24, 16))
    cube = models.add()
    bpy.ops.object.grease_pencil_add(type="MONKEY")
    api.project(annotate=tmp_path / "a.png", visibility=True)
    assert bake([cube]).renderer == "raster"


def test_a_check_looks_at_the_frame_that_was_baked(scene, tmp_path):
    cube = models.add()
    animate(cube, "scale", {9: (1, 1, 3), 1: (1, 1, 1)})
    baked = api.bake(tmp_path, frame=9, grid=6, size=192)
    assert baked.sidecar.radius > 3.3 and scene.frame_current == 1
    assert api.check(baked.path, pixels=24, directions=4).levels["best"]["iou"] > 0.85
