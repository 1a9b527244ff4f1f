"""Files that are not where a model says, files that are gone, and files that change between runs."""

import json
import sys
from pathlib import Path

import bpy
import models
import numpy as np
import pytest
from atlases import Bake, srgb
from library_assets import save, save_picture, start
from octaview import api
from octaview.api.impostor.judging import judgement_steps
from octaview.api.impostor.library import open_file_steps
from octaview.cli import main
from octaview.errors import OctaviewError
from octaview.settings.batch import BatchSettings
from octaview.settings.presets import bake_settings
from octaview.steps import finish

RED, GREEN, CENTRE = (1, 0, 0), (0, 1, 0), (0, 0, 0)
GREY = srgb(0.5)


def plain(path, colour):
    return save_picture(path, np.full((4, 4, 4), (*colour, 1.0)))


def lost_image(name="//lost.png", **properties):
    picture = bpy.data.images.new("Lost", 1, 1)
    for key, value in {"source": "FILE", "filepath": name, **properties}.items():
        setattr(picture, key, value)
    return picture


def naming(path, name):
    """A card whose texture goes by that name, and is not there."""
    stub = plain(path.with_name("x" * (len(name) - 4) + ".png"), RED)
    picture = lost_image(name) if path.suffix == ".blend" else bpy.data.images.load(str(stub))
    models.add("card", material=models.material(lambda nodes: nodes.TexImage(image=picture)))
    save(path)
    stub.unlink()
    holder = path.with_suffix(".mtl") if path.suffix == ".obj" else path
    spelled = json.dumps(name)[1:-1] if path.suffix == ".gltf" else name
    holder.write_bytes(holder.read_bytes().replace(stub.name.encode(), spelled.encode()))
    return path


def colour(baked):
    return tuple(baked.albedo[baked.at(CENTRE)][:3].round(2))


def statuses(run, path, **values):
    return [outcome.status for outcome in run(path, **values)]


@pytest.mark.parametrize("suffix", [".blend", ".gltf", ".fbx", ".obj"])
@pytest.mark.parametrize(
    ("name", "place"),
    [("MAPS\\Bark.PNG", "source/maps/bark.png"), ("C:\\art\\Bark.png", "source/a/b/bark.png")],
)
def test_a_texture_is_found_and_tracked(tmp_path, front, suffix, name, place):
    path = naming(tmp_path / f"source/oak{suffix}", "//" * (suffix == ".blend" and ":" not in name) + name)
    for paint in (GREEN, RED):
        plain(tmp_path / place, paint)
        assert colour(front(path)) == paint


def test_two_different_candidates_are_named_and_neither_is_taken(tmp_path, run, refused):
    path = naming(tmp_path / "oak.blend", "C:\\art\\bark.png")
    plain(tmp_path / "old/bark.png", RED)
    plain(tmp_path / "new/bark.png", GREEN)
    refused(path, r"may be 'new.bark\.png' or 'old.bark\.png'")
    plain(tmp_path / "old/bark.png", GREEN)
    (outcome,) = run(path)
    assert f"{Path('art/bark.png')}' at 'new" in outcome.message and statuses(run, path) == ["current"]
    plain(tmp_path / "third/bark.png", RED)
    assert statuses(run, path) == ["failed"]


def test_the_tiles_of_a_udim_are_found(tmp_path, front):
    picture = lost_image(source="TILED", filepath="D:\\art\\bark.<UDIM>.png")
    models.add("card", material=models.material(lambda nodes: nodes.TexImage(image=picture)))
    plain(tmp_path / "maps/Bark.1001.png", GREEN)
    assert colour(front(save(tmp_path / "oak.blend"))) == GREEN


def test_project_finds_a_library_and_its_cut_out_texture(tmp_path):
    picture = lost_image("//Maps\\CLEAR.png")
    models.link("Leaf", models.mesh("card", models.cut_out(picture)), (0, -2, 0), scale=(3, 3, 3))
    library = save(tmp_path / "leaves.blend")
    start()
    with bpy.data.libraries.load(str(library), link=True) as (_, linked):
        linked.objects = ["Leaf"]
    scene = bpy.context.scene
    scene.collection.objects.link(linked.objects[0])
    scene.camera = models.link(
        "Camera", bpy.data.cameras.new("Camera"), (0, -9, 0), rotation_euler=(np.pi / 2, 0, 0)
    )
    scene.render.resolution_x = scene.render.resolution_y = 64
    models.add("card")
    path = save(tmp_path / "scene.blend")
    pixels = np.ones((64, 64, 4))
    pixels[:, :32, 3] = 0
    save_picture(tmp_path / "parts/maps/clear.png", pixels)
    library.rename(tmp_path / "parts/Leaves.blend")
    arguments = ["project", str(path), "--objects", "card", "--visibility", "-o", str(tmp_path / "out.json")]
    assert main.run(arguments, sys.stdout) == 0
    (card,) = json.loads((tmp_path / "out.json").read_bytes())["frames"][0]["objects"]
    assert card["visible"] == pytest.approx(0.5, abs=0.05)


def test_a_texture_that_is_a_pointer_is_called_one(tmp_path, refused):
    (tmp_path / "bark.png").write_text("version https://git-lfs.github.com/spec/v1\n")
    refused(naming(tmp_path / "oak.gltf", "bark.png"), r"bark\.png' \(a Git LFS pointer\)")


@pytest.mark.parametrize("suffix", [".blend", ".gltf", ".fbx", ".obj"])
def test_the_option_bakes_without_a_texture_until_it_turns_up(tmp_path, front, refused, run, suffix):
    path = naming(tmp_path / f"oak{suffix}", "C:\\art\\bark.png")
    refused(path, r"bark\.png.*--missing-textures")
    baked = front(path, missing_textures=True)
    assert np.allclose(colour(baked), GREY, atol=0.01) and baked.area() == pytest.approx(4, rel=0.1)
    assert "stand in for" in baked.message and "bark.png" in baked.message
    assert statuses(run, path, layout="ring", views=1, size=32, missing_textures=True) == ["current"]
    plain(tmp_path / "maps/bark.png", GREEN)
    assert colour(front(path, missing_textures=True)) == GREEN


def test_the_option_bakes_without_a_material_library(tmp_path, front):
    models.add(material=models.paint(RED))
    path = save(tmp_path / "oak.obj")
    path.with_suffix(".mtl").unlink()
    baked = front(path, missing_textures=True)
    assert "oak.mtl" in baked.message and np.allclose(colour(baked), srgb(0.8), atol=0.01)


def bereft(nodes):
    def texture():
        return nodes.TexImage(image=lost_image())

    base, packed = texture(), nodes.SeparateColor(texture()).node.outputs
    surface = nodes.BsdfPrincipled(
        base,
        Alpha=base.node.outputs["Alpha"],
        Roughness=packed["Green"],
        Metallic=packed["Blue"],
        Normal=nodes.NormalMap(Color=texture()),
        EmissionColor=texture(),
        EmissionStrength=1.0,
    )
    cut = nodes.MixShader(texture(), nodes.BsdfTransparent(), surface)
    return nodes.MixShader(texture(), cut, nodes.BsdfTransparent())


def images_in_use():
    nodes = (node for material in bpy.data.materials for node in material.node_tree.nodes)
    return [getattr(node, "image", None) for node in nodes], [
        (i.name, i.filepath, i.users) for i in bpy.data.images
    ]


def test_every_kind_of_map_gets_its_own_neutral(tmp_path, renderer):
    models.add("card", material=models.material(bereft))
    before = images_in_use()
    values = {"layout": "ring", "views": 1, "size": 32, "renderer": renderer, "maps": ["lit"]}
    impostor = api.bake(tmp_path, missing_textures=True, **values)
    assert images_in_use() == before and "lost.png" in impostor.notes[0]
    baked = Bake(impostor)
    texel = baked.at(CENTRE)
    assert np.allclose(baked.albedo[texel], (GREY, GREY, GREY, 1), atol=0.01)
    assert np.allclose(baked.vectors[texel], (0, -1, 0), atol=0.02)
    assert np.allclose(baked.orm[texel][:3], (1, 0.5, 0), atol=0.01)
    assert "emission" not in baked.maps or not baked.emission[..., :3].any()
    assert np.allclose(baked.lit[baked.solid][:, :3].mean(0), GREY, atol=0.05)


def test_a_cancelled_bake_gives_the_images_back(tmp_path):
    models.add("card", material=models.material(bereft))
    before = images_in_use()
    steps = api.bake_steps(tmp_path, None, bake_settings(grid=2, size=16, missing_textures=True))
    next(step for step in steps if step.stage == "Rendering")
    steps.close()
    assert images_in_use() == before


def test_such_an_impostor_can_be_checked_and_no_other(tmp_path):
    paint = models.material(
        lambda nodes: nodes.TexImage(image=bpy.data.images.load(str(plain(tmp_path / "a.png", RED))))
    )
    models.add("sphere", material=paint)
    whole = api.bake(tmp_path, name="whole", grid=2, size=16)
    bpy.data.images["a.png"].filepath = str(tmp_path / "gone.png")
    with pytest.raises(OctaviewError, match=r"gone\.png"):
        api.check(whole.path)
    impostor = api.bake(tmp_path, grid=4, size=128, samples=4, missing_textures=True)
    assert finish(judgement_steps(impostor, None)).unlit.wrong_pixels < 0.1
    assert api.check(impostor.path, directions=2, pixels=32).name == impostor.name


def test_a_texture_with_no_say_in_the_maps_is_not_needed(bake):
    def build(nodes):
        flat = nodes.NormalMap(Strength=0.0, Color=nodes.TexImage(image=lost_image()))
        return nodes.BsdfPrincipled(RED, Normal=flat, CoatRoughness=nodes.TexImage(image=lost_image()))

    card = models.add("card", material=models.material(build))
    card.data.materials.append(models.material(bereft))
    assert colour(bake()) == RED


def test_a_node_with_no_image_is_neutral_and_named(tmp_path, renderer):
    models.add("card", material=models.material(lambda nodes: nodes.TexImage(), "Bark"))
    impostor = api.bake(tmp_path, layout="ring", views=1, size=16, renderer=renderer)
    assert np.allclose(colour(Bake(impostor)), GREY, atol=0.01) and "'Bark' has no image" in impostor.notes[0]


def test_each_frame_of_an_image_sequence_is_tracked(tmp_path, front, scene):
    frames = [plain(tmp_path / f"fire_{number:03}.png", RED) for number in (1, 2)]

    def build(nodes):
        output = nodes.TexImage(image=lost_image(str(frames[0]), source="SEQUENCE"))
        output.node.image_user.frame_duration = 2
        return output

    models.add("card", material=models.material(build))
    scene.frame_set(2)
    path = save(tmp_path / "fire.blend")
    for paint in (RED, GREEN):
        plain(frames[1], paint)
        assert colour(front(path)) == paint


def test_cloth_that_is_baked_again_on_disk_is_baked_again(tmp_path, run, scene):
    cache = models.add("card").modifiers.new("Cloth", "CLOTH").point_cache
    path = save(tmp_path / "flag.blend")
    cache.use_disk_cache, cache.frame_end = True, 3
    bpy.ops.ptcache.bake_all()
    scene.frame_set(3)
    save(path)
    assert statuses(run, path) + statuses(run, path) == ["baked", "current"]
    bpy.ops.wm.open_mainfile(filepath=str(path))
    bpy.context.scene.gravity.z = 50
    bpy.ops.ptcache.free_bake_all()
    bpy.ops.ptcache.bake_all()
    assert statuses(run, path) == ["baked"]


def test_an_unsaved_copy_has_the_textures_and_caches_of_its_file(tmp_path, scene):
    picture = lost_image("//BARK.png")
    card = models.add("card", material=models.material(lambda nodes: nodes.TexImage(image=picture)))
    plain(tmp_path / "maps/bark.png", GREEN)
    cache = card.modifiers.new("Cloth", "CLOTH").point_cache
    path = save(tmp_path / "flag.blend")
    cache.use_disk_cache, cache.frame_end = True, 20
    bpy.ops.ptcache.bake_all()
    scene.frame_set(20)
    save(path)
    fallen = card.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    height = np.mean([vertex.co.z for vertex in fallen])
    settings = bake_settings(layout="ring", views=1, size=16)
    (outcome,) = finish(
        open_file_steps([("object", "card")], tmp_path / "out", settings, BatchSettings())
    ).outcomes
    baked = Bake(outcome.sidecar)
    assert height < -0.5 and baked.center[2] == pytest.approx(height, abs=0.01) and colour(baked) == GREEN


def test_geometry_nodes_that_are_baked_again_on_disk_are_baked_again(tmp_path, run):
    cube = models.geometry_nodes(models.add(), _baking)
    modifier, path = cube.modifiers[0], save(tmp_path / "rock.blend")
    modifier.bake_directory = "//stills"
    if bpy.app.version >= (4, 3):  # 4.2 always bakes to disk
        modifier.bake_target = "DISK"

    def bake_nodes(obj):
        bpy.context.view_layer.objects.active = obj
        identity = {"modifier_name": "Nodes", "bake_id": obj.modifiers[0].bakes[0].bake_id}
        bpy.ops.object.geometry_node_bake_single(session_uid=obj.session_uid, **identity)

    bake_nodes(cube)
    save(path)
    assert statuses(run, path) + statuses(run, path) == ["baked", "current"]
    bpy.data.objects["cube"].data.vertices[0].co.z = -5
    bake_nodes(bpy.data.objects["cube"])
    assert statuses(run, path) == ["baked"]


def _baking(nodes, geometry):
    node = nodes.tree.nodes.new("GeometryNodeBake")
    if not node.bake_items:
        node.bake_items.new("GEOMETRY", "Geometry")
    nodes.feed(node.inputs[0], geometry)
    return node.outputs[0]
