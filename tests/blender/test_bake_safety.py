"""The scene and the disk after a bake, an error or a cancel; and the operator."""

import json

import bpy
import models
import numpy as np
import pytest
from octaview import api
from octaview.errors import OctaviewError
from octaview.settings.presets import bake_settings


def values(struct):
    simple = (p for p in struct.bl_rna.properties if p.type in ("BOOLEAN", "INT", "FLOAT", "ENUM", "STRING"))
    found = {
        p.identifier: getattr(struct, p.identifier) for p in simple if p.identifier != "tag"
    }  # scratch for any tool
    return {
        name: value if isinstance(value, set) else str(np.array(value).tolist())
        for name, value in found.items()
    }


def snapshot():
    scene = bpy.context.scene
    collections = (
        getattr(bpy.data, p.identifier) for p in bpy.data.bl_rna.properties if p.type == "COLLECTION"
    )
    trees = [material.node_tree for material in bpy.data.materials]
    return {
        "blocks": sorted(
            (type(block).__name__, block.name, block.users) for blocks in collections for block in blocks
        ),
        "settings": [
            values(s) for s in (scene, scene.render, scene.cycles, scene.view_settings, *scene.view_layers)
        ],
        **{(obj.name, name): value for obj in scene.objects for name, value in values(obj).items()},
        "selected": [obj.select_get() for obj in scene.objects],
        "active": bpy.context.view_layer.objects.active,
        "nodes": [
            ([values(node) for node in tree.nodes], len(tree.links), tree.nodes.active) for tree in trees
        ],
    }


@pytest.fixture
def busy(scene):
    """A selected group, with an unkeyed change and render settings that would spoil a plain render."""
    root, parts = models.lopsided_group()
    parts[0].keyframe_insert("location", frame=1)
    scene.frame_set(7)
    root.select_set(True)
    bpy.context.view_layer.objects.active = root
    parts[0].location.x += 1
    bpy.context.view_layer.update()
    return root


def spoil_render_settings(scene):
    view, render = scene.view_settings, scene.render
    view.view_transform, view.exposure, view.gamma = "False Color", 4, 2
    render.use_border, render.border_max_x, render.resolution_percentage, render.pixel_aspect_x = (
        True,
        0.3,
        7,
        3,
    )
    render.use_motion_blur, render.dither_intensity, scene.cycles.film_exposure = True, 2, 0.1
    scene.view_layers[0].material_override = models.paint((1, 0, 1))
    scene.sequence_editor_create()
    if bpy.app.version < (5, 0):
        scene.use_nodes = True
        scene.node_tree.links.clear()
    else:
        scene.compositing_node_group = bpy.data.node_groups.new("Nothing", "CompositorNodeTree")


def test_render_settings_do_not_reach_the_maps(bake, renderer, scene, busy):
    plain = bake(renderer=renderer)
    spoil_render_settings(scene)
    spoiled = bake(renderer=renderer)
    assert all((plain.images[name] == spoiled.images[name]).all() for name in plain.maps)


@pytest.mark.slow
def test_the_scene_is_untouched_by_its_near_mesh(scene, tmp_path):
    models.add(material=models.material(lambda n: n.TexNoise(out="Color")))
    models.add(
        "card", (3, 0, 0), models.material(lambda n: n.ValToRGB(n.TexImage(image=models.leaf_image())))
    )
    spoil_render_settings(scene)
    bpy.context.view_layer.update()
    before, settings = snapshot(), bake_settings(layout="ring", views=1, size=16, target=["godot"], fit="off")
    stages = [progress.stage for progress in api.bake_steps(tmp_path / "whole", None, settings)]
    assert snapshot() == before
    texturing = [count for count, stage in enumerate(stages, 1) if stage == "Texturing the near mesh"]
    assert len(texturing) > 1
    for count in (texturing[0], texturing[-1]):
        steps = api.bake_steps(tmp_path / "cancelled", None, settings)
        for _ in range(count):
            next(steps)
        steps.close()
        assert snapshot() == before and not (tmp_path / "cancelled").exists()


def test_the_scene_is_untouched_by_a_bake_and_by_a_cancel_at_any_step(tmp_path, renderer, scene, busy):
    spoil_render_settings(scene)
    before = snapshot()
    settings = bake_settings(renderer=renderer, layout="ring", views=2, size=32, samples=1, maps=["lit"])
    total = len(list(api.bake_steps(tmp_path / "whole", [busy], settings)))
    assert total >= 5
    assert snapshot() == before
    for count in range(1, total):
        steps = api.bake_steps(tmp_path / "cancelled", [busy], settings)
        for _ in range(count):
            next(steps)
        steps.close()
        assert snapshot() == before
        assert not (tmp_path / "cancelled").exists()


def no_geometry():
    models.link("Empty", None)
    models.link("Points", bpy.data.meshes.new("Points")).data.vertices.add(3)
    return "no geometry"


def zero_size():
    models.add(scale=(0, 0, 0))
    return "0 units across"


def not_a_number():
    models.add().data.vertices[2].co.x = float("nan")
    return "'cube' has positions that are not numbers"


def transparent():
    models.add(material=models.paint((1, 1, 1), Alpha=0.0))
    return "fully transparent"


def missing_texture():
    picture = bpy.data.images.new("Bark", 1, 1)
    picture.source, picture.filepath = "FILE", "/nowhere/bark.png"
    models.add(material=models.material(lambda nodes: nodes.TexImage(image=picture)))
    return "missing or unreadable: '/nowhere/bark.png'"


@pytest.mark.parametrize("build", [no_geometry, zero_size, not_a_number, transparent, missing_texture])
def test_bad_input_is_named_and_leaves_nothing(tmp_path, renderer, build):
    message = build()
    bpy.context.view_layer.update()
    before = snapshot()
    with pytest.raises(OctaviewError, match=message):
        api.bake(tmp_path / "out", renderer=renderer, grid=2, size=16)
    assert snapshot() == before
    assert not list(tmp_path.iterdir())


def test_a_rebake_drops_its_stale_maps_and_refuses_foreign_files(tmp_path):
    models.add()
    first = api.bake(tmp_path, name="oak", grid=2, size=16, maps=["depth"])
    api.bake(tmp_path, name="oak", grid=2, size=16)
    assert not first.map_path("depth").exists()
    first.map_path("depth").write_text("mine")
    with pytest.raises(OctaviewError, match="did not write it"):
        api.bake(tmp_path, name="oak", grid=2, size=16, maps=["depth"])
    assert first.map_path("depth").read_text() == "mine"


def test_the_operator_takes_the_panel_then_its_own_arguments(tmp_path, scene, busy):
    assert bpy.ops.octaview.use_preset(preset="mobile") == {"FINISHED"}
    assert bpy.ops.octaview.bake(directory=str(tmp_path), layout="full", size=64) == {"FINISHED"}
    sidecar = json.loads((tmp_path / "Root/Root.octaview.json").read_text())
    assert (sidecar["layout"], sidecar["grid"], sidecar["size"]) == ("full", 8, 64)


@pytest.mark.parametrize(
    ("selected", "arguments", "message"),
    [
        (False, {}, "Nothing is selected"),
        (True, {"size": 100_000}, "nearest valid value is 16384"),
        (True, {"size": 32}, "too small"),
        (True, {"directory": "//out"}, "Save that first"),
    ],
)
def test_the_operator_reports_one_message(tmp_path, selected, arguments, message):
    models.add().select_set(selected)
    with pytest.raises(RuntimeError, match=message) as error:
        bpy.ops.octaview.bake(**{"directory": str(tmp_path), **arguments})
    assert "Traceback" not in str(error.value)
    assert not list(tmp_path.iterdir())
