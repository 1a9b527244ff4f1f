"""A rebake updates the impostor, and keeps what the user has done."""

import json
from pathlib import Path

import bpy
import models
import pytest
from octaview import api
from octaview.api.impostor import checking as quality
from octaview.api.impostor.placing import place
from octaview.blender.bake import measuring
from octaview.blender.gpu.errors import Unsupported
from octaview.blender.impostor.record import records
from octaview.settings.check import CheckSettings
from octaview.settings.presets import bake_settings
from shots import animate, data_blocks
from stand_ins import bake_selected, baked_tree, front_camera, hue, impostors, overlap, picture, recolour


@pytest.fixture(autouse=True)
def camera(scene, tmp_path):
    scene.octaview_bake.directory = str(tmp_path)
    return front_camera()


def apply_transform(obj):
    with bpy.context.temp_override(selected_editable_objects=[obj]):
        bpy.ops.object.transform_apply()


def scale(tree):
    tree.scale = (2, 2, 2)


def move_turn_and_stretch(tree):
    tree.location, tree.rotation_euler, tree.scale = (1, 0, 1), (0.2, 0.8, 0), (1, 1, 2.5)


def apply_and_rename(tree):
    move_turn_and_stretch(tree)
    apply_transform(tree)
    tree.name, tree.data.name = "Pine", "Needles"


@pytest.mark.parametrize("change", [scale, move_turn_and_stretch, apply_and_rename])
def test_swaps_fit_the_rebaked_source(scene, change):
    tree, impostor = baked_tree(grid=6)
    impostor.hide_render = True
    api.swap([tree], 5, cycles=True)
    change(tree)
    bpy.ops.octaview.rebake()
    assert impostors() == [impostor] and len(tree.modifiers) == 1
    assert not tree.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.polygons
    swapped = picture()
    api.unswap()
    assert overlap(picture(), swapped) > 0.85


def test_a_swap_fits_a_source_that_was_baked_at_another_frame():
    tree = models.add("cone", material=models.paint((1, 0, 0)))
    animate(tree, "scale", {1: (2, 2, 2), 9: (1, 1, 1)})
    animate(tree, "location", {1: (0, 0, 0), 9: (3, 0, 0)})
    impostor = bake_selected(tree, place="BESIDE", frame=9)
    bpy.ops.octaview.rebake()
    assert impostor.dimensions.z < 3
    before = picture(impostor)
    api.swap([tree], 5, cycles=True)
    assert overlap(before, picture(impostor)) > 0.85


def test_a_swap_follows_the_sources_applied_transform():
    tree, impostor = baked_tree()
    api.swap([tree], 5, cycles=True)
    move_turn_and_stretch(tree)
    before = picture(impostor)
    apply_transform(tree)
    assert overlap(before, picture(impostor)) > 0.95


def test_copies_and_scatters_fit_the_rebaked_source():
    tree, impostor = baked_tree((0, 0, 30))
    impostor.hide_render = True
    models.link("Copy", tree.data, (3, 0, 3))
    other = models.link("Scattered", tree.data, (0, 0, 30))
    models.geometry_nodes(
        models.add("card"),
        lambda nodes, _: nodes.GeometryNodeInstanceOnPoints(
            nodes.GeometryNodeMeshLine(3, (-3, 0, -2), (3, 0, 0)),
            Instance=nodes.GeometryNodeObjectInfo(other, out="Geometry"),
        ),
    )
    assert len(api.swap([tree], 5, cycles=True)) == 3
    tree.scale = (2, 2, 2)
    for vertex in tree.data.vertices:
        vertex.co.z *= 1.5
    bpy.ops.octaview.rebake()
    swapped = picture()
    assert len(api.unswap()) == 3 and overlap(picture(), swapped) > 0.85


@pytest.mark.parametrize("tie", ["none", "parented", "scaled with it"])
def test_an_impostor_at_its_source_stays_there_at_its_size(tie):
    tree, impostor = baked_tree(place="IN_PLACE")
    impostor.parent = tree if tie == "parented" else None
    for obj in [tree, impostor][: 1 + (tie == "scaled with it")]:
        obj.location, obj.scale = (2, 0, 1), (2, 2, 2)
    bpy.ops.octaview.rebake()
    assert overlap(picture(impostor), picture(tree)) > 0.85


def test_edits_to_the_object_mesh_and_material_stay():
    tree, impostor = baked_tree(place="IN_PLACE")
    mesh, material = impostor.data, impostor.data.materials[0]
    impostor["mine"] = mesh["mine"] = material["mine"] = 7
    mesh.name, material.name = "My shell", "My look"
    impostor.vertex_groups.new(name="Sway").add(range(len(mesh.vertices)), 0.25, "REPLACE")
    impostor.modifiers.new("Mine", "TRIANGULATE")
    nodes = models.Nodes(material.node_tree)
    for shader in [node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED"]:
        colour = shader.inputs["Base Color"]
        nodes.feed(colour, nodes.HueSaturation(Hue=0.5 - 1 / 3, Color=colour.links[0].from_socket))
    albedo, normal, _ = sorted(bpy.data.images, key=lambda image: image.name)
    poster = models.material(lambda nodes: nodes.TexImage(image=albedo))
    normal.pixels[0] = 0.125
    tree.scale = (2, 2, 2)
    recolour(tree, (0, 0, 1))
    bpy.ops.octaview.rebake()
    assert (impostor.data, mesh.name, material.name) == (mesh, "My shell", "My look")
    assert impostor["mine"] == mesh["mine"] == material["mine"] == 7 and len(impostor.modifiers) == 1
    assert {impostor.vertex_groups["Sway"].weight(vertex.index) for vertex in mesh.vertices} == {0.25}
    assert poster.node_tree.nodes["Image Texture"].image == albedo and albedo.packed_file
    assert normal.use_fake_user and normal.pixels[0] == pytest.approx(0.125, abs=0.01)
    shown = picture(tree)
    assert overlap(picture(impostor), shown) > 0.85
    assert hue(shown) == "G", "the new blue, turned by the user's node"


def test_an_edited_material_gains_a_glow_and_a_copy_of_it_is_updated_too():
    tree, impostor = baked_tree(place="IN_PLACE")
    variant = impostor.data.materials[0].copy()
    variant.node_tree.nodes.new("ShaderNodeRGB")
    tree.data.materials[0] = models.paint((0.2, 0, 0), EmissionColor=(0, 1, 0), EmissionStrength=2)
    bpy.ops.octaview.rebake()
    assert hue(picture(tree)) == "G"
    impostor.data.materials[0] = variant
    assert hue(picture(tree)) == "G" and "ShaderNodeRGB" in {n.bl_idname for n in variant.node_tree.nodes}


def test_a_replaced_material_stays_and_a_remodelled_shell_is_set_aside(scene):
    _, impostor = baked_tree(size=32)
    mine = impostor.data.materials[0] = models.paint((0, 1, 0))
    impostor.data.vertices[0].co.z = 9
    bpy.ops.octaview.rebake()
    kept = bpy.data.meshes["Tree impostor (edited)"]
    assert impostor.data.materials[0] == mine and impostor.dimensions.z < 4
    assert kept.use_fake_user and kept.vertices[0].co.z == 9 and kept.name in scene.octaview_bake.last.notes


def test_shape_keys_edit_mode_and_a_copy_with_its_own_mesh():
    tree, impostor = baked_tree(size=32)
    copy = models.link("Copy", impostor.data.copy())
    height = max(v.co.z for v in copy.data.vertices) - min(v.co.z for v in copy.data.vertices)
    impostor.shape_key_add()
    for point in impostor.shape_key_add().data:
        point.co.x += 1
    tree.scale, bpy.context.view_layer.objects.active = (2, 2, 2), impostor
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.octaview.rebake()
    assert impostor.mode == "EDIT"
    bpy.ops.object.mode_set(mode="OBJECT")
    basis, key = impostor.data.shape_keys.key_blocks
    assert {round((a.co - b.co).x, 3) for a, b in zip(key.data, basis.data, strict=True)} == {1}
    assert [copy.dimensions.z, impostor.dimensions.z] == pytest.approx([2 * height] * 2, rel=1e-3)


def test_a_plain_rebake_leaves_nothing_over(scene):
    tree, _ = baked_tree(size=32)
    api.swap([tree], 5)
    before = data_blocks()
    bpy.ops.octaview.rebake()
    assert data_blocks() == before and not scene.octaview_bake.last.notes


@pytest.mark.parametrize("size", [(1, 1, 2.5), (-2, 2, 2)])
def test_the_impostors_transform_can_be_applied(size):
    tree, impostor = baked_tree(place="IN_PLACE")
    impostor.location, impostor.rotation_euler, impostor.scale = (1, 0, 1), (0.2, 0.8, 0), size
    before = picture(tree)
    apply_transform(impostor)
    after = picture(tree)
    assert overlap(before, after) > 0.95 and abs(after - before).mean() < 0.005
    bpy.ops.octaview.rebake()
    assert overlap(before, picture(tree)) > 0.95


def test_a_forest_placed_by_hand_does_not_go_black(scene):
    def black_pixels(samples):
        pixels = picture(tree, samples=samples)
        return ((pixels[..., 3] > 0.9) & (pixels[..., 0] < 0.05)).sum()

    tree, impostor = baked_tree(place="IN_PLACE", quality="blend")
    assert scene.cycles.transparent_max_bounces == 8
    for row in range(1, 12):
        models.link("Copy", impostor.data, (0, 3 * row, 0))
    assert black_pixels(8) == 0
    scene.cycles.transparent_max_bounces = 8
    assert black_pixels(4) > 10, "the user's own number stands"


def test_what_is_added_during_a_check_without_opengl_stays(tmp_path, monkeypatch):
    def no_opengl(*_):
        raise Unsupported("no OpenGL")

    monkeypatch.setattr(measuring, "ShaderRenderer", no_opengl)
    baked = api.bake(tmp_path, [models.add()], grid=2, size=32)
    before = data_blocks()
    steps = quality.check_steps(baked, None, CheckSettings(pixels=16, directions=4))
    next(step for step in steps if step.stage.startswith("Measuring"))
    models.link("Mine", bpy.data.meshes.new("Mine"))
    steps.close()
    assert data_blocks() == {**before, **{k: sorted([*before[k], "Mine"]) for k in ("objects", "meshes")}}


def test_the_frame_passes_through_operators_and_presets(scene, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    panel = scene.octaview_bake

    def baked_frame():
        return json.loads(panel.last.recipe)["settings"]["frame"]

    tree, _ = baked_tree(size=32, place="NONE", frame=0)
    bpy.ops.octaview.rebake()
    assert baked_frame() == 0
    bpy.ops.octaview.save_preset(preset="now")
    panel.use_frame, panel.frame, panel.keep = True, -3, {"lods"}
    bpy.ops.octaview.save_preset(preset="then")
    assert bake_settings("then") == bake_settings(frame=-3, keep=["lods"])
    for preset, frame in (("now", None), ("then", -3)):
        bpy.ops.octaview.use_preset(preset=preset)
        bake_selected(tree, size=32)
        assert baked_frame() == frame


def test_a_file_that_is_no_preset_is_not_deleted(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    notes = tmp_path / "octaview/presets/notes.json"
    notes.parent.mkdir(parents=True)
    notes.write_text('{"to do": "oaks"}')
    with pytest.raises(RuntimeError, match="not deleted"):
        bpy.ops.octaview.remove_preset(preset="notes")
    assert notes.exists()


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_material_and_a_swap_from_before_the_controls(tmp_path, is_edited):
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "second_release.blend"))
    tree, impostor = bpy.data.objects["Tree"], bpy.data.objects["Tree impostor"]
    nodes, before = impostor.data.materials[0].node_tree.nodes, picture()
    if is_edited:
        nodes.new("ShaderNodeRGB")
    recolour(tree, (0, 0, 1))
    baked = api.bake(tmp_path, [tree], grid=4, size=192, samples=2)
    notes = place(baked, [tree], "blend", None, replaces=records()[impostor.data].sidecar).notes
    assert ("Controls" not in nodes) == any("keeps your edits" in note for note in notes) == is_edited
    assert [(swap.distance, swap.cycles) for swap in api.swaps()] == [(7, True)]
    after = picture()
    assert overlap(before, after) > 0.9 and hue(after) == "B"
