"""An export gives a bake the near mesh that it lacks, or says why it cannot."""

import json
import shutil
import sys

import bpy
import models
import near_meshes
import numpy as np
import pytest
from folders import contents, first_release
from library_assets import SMALL, save
from octaview import api
from octaview.errors import OctaviewError, UsageError


@pytest.fixture
def tree():
    tree = models.link("Tree", models.mesh("cone", models.paint((0, 1, 0))), (5, 0, 1))
    bpy.context.view_layer.objects.active = tree
    tree.select_set(True)
    return tree


def mesh_of(impostor):
    """Its bounds in glTF's axes, and its colour. The target must hold the same file."""
    path = impostor.path.parent / impostor.sidecar.mesh
    assert path.read_bytes() in contents(path.parent / "godot").values()
    gltf, _ = near_meshes.content(path)
    bounds = np.round([gltf["accessors"][0][end] for end in ("min", "max")], 3).tolist()
    return bounds, gltf["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][:3]


GREEN_CONE = [[-1, -1, -1], [1, 1, 1]], [0, 1, 0]


def test_the_panel_exports_a_source_that_was_moved_and_renamed(tree, scene, tmp_path):
    bpy.ops.octaview.bake(directory=str(tmp_path), **SMALL)
    assert not list(tmp_path.rglob("*.glb"))
    tree.name, tree.location = "Fir", (-3, 2, 0)
    scene.octaview_bake.target = {"godot"}
    bpy.ops.octaview.export()
    assert mesh_of(api.Impostor.open(tmp_path / "Tree/Tree.octaview.json")) == GREEN_CONE


def test_each_engine_gets_the_lit_map_that_was_asked_for(tree, tmp_path):
    engines = ["godot", "threejs", "unity", "unreal"]
    baked = api.bake(
        tmp_path, layout="ring", views=2, size=32, samples=1, maps=["lit"], fit="off", target=engines
    )
    folder, lit = baked.path.parent, baked.map_path("lit")
    assert all(lit.read_bytes() in contents(folder / engine).values() for engine in engines)
    assert "fix_alpha_border=false" in (folder / f"godot/{lit.name}.import").read_text()
    for description in (folder / "unity/impostors.json", folder / "unreal/impostor.json"):
        files = [each["file"] for each in json.loads(description.read_bytes())["textures"]]
        assert lit.read_bytes() in [description.with_name(file).read_bytes() for file in files]


def test_a_swapped_source_in_edit_mode_is_read_as_itself(tree, scene, tmp_path):
    baked = api.bake(tmp_path, [tree], **SMALL)
    api.add_impostor(baked, [tree])
    scene.camera = models.link("Camera", bpy.data.cameras.new("Camera"), (0, -30, 0))
    api.swap([tree], distance=1, cycles=True)
    bpy.ops.object.mode_set(mode="EDIT")
    assert mesh_of(api.export(baked, "godot")) == GREEN_CONE


def test_a_changed_source_is_left_out_unless_it_is_named(tree, tmp_path):
    baked = api.bake(tmp_path, [tree], **SMALL)

    def assert_left_out():
        exported = api.export(baked, "godot")
        assert "without its near mesh. Its source has changed" in exported.notes[0]
        assert (tmp_path / "Tree/godot/Tree.tscn").is_file() and not list(tmp_path.rglob("*.glb"))

    tree.rotation_euler.z = 1
    assert_left_out()
    tree.rotation_euler.z = 0
    tree.data.materials[0] = models.paint((1, 0, 0))
    assert_left_out()
    assert mesh_of(api.export(baked, "godot", objects=[tree])) == (GREEN_CONE[0], [1, 0, 0])
    before, tree.scale = contents(tmp_path), (0.5,) * 3
    with pytest.raises(OctaviewError, match="not of the impostor's size"):
        api.export(baked, "godot", objects=[tree])
    assert contents(tmp_path) == before


def test_a_file_is_read_elsewhere_and_only_while_it_is_as_it_was(tree, tmp_path, run):
    (outcome,) = run(save(tmp_path / "a.blend"), per="object")
    tree = bpy.data.objects["Tree"]  # the batch has opened its file here
    tree.data.materials[0] = models.paint((1, 0, 0))
    exported = api.export(outcome.sidecar, "godot")
    assert (mesh_of(exported), exported.notes) == (GREEN_CONE, ())
    assert list(bpy.data.objects) == [tree]
    save(tmp_path / "a.blend")
    assert mesh_of(api.export(exported, "godot")) == GREEN_CONE
    (mesh := exported.path.parent / exported.sidecar.mesh).write_bytes(b"glTF of their own")
    with pytest.raises(OctaviewError, match="was changed after Octaview wrote it"):
        api.export(exported, "godot")
    mesh.unlink()
    assert "a.blend', or a file that it uses, has changed" in api.export(exported, "godot").notes[0]
    (tmp_path / "a.blend").unlink()
    assert "a.blend' is gone" in api.export(exported, "godot").notes[0]
    assert not list(tmp_path.rglob("*.glb"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell")
def test_a_crash_while_a_file_is_read_elsewhere_is_named(tree, tmp_path, run, monkeypatch):
    (outcome,) = run(save(tmp_path / "a.blend"), per="object")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    dies = ["sh", "-c", 'echo \'octaview-reply {"progress": ["Opening", 0, 1]}\'; kill -SEGV $$']
    monkeypatch.setattr("octaview.api.impostor.late_meshes.worker_like_this_blender", lambda: dies)
    assert "Blender crashed (SIGSEGV)" in api.export(outcome.sidecar, "godot").notes[0]


@pytest.mark.slow
def test_a_bake_of_the_first_release_gets_its_mesh(tmp_path):
    exported = api.export(first_release(tmp_path) / "library/leaf/leaf.octaview.json", "godot")
    assert exported.notes == () and mesh_of(exported)


@pytest.mark.slow
def test_a_saved_scene_serves_once_it_is_closed(tree, tmp_path):
    save(tmp_path / "a.blend")
    baked = api.bake(tmp_path, [tree], **SMALL)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert mesh_of(api.export(baked, "godot")) == GREEN_CONE


@pytest.mark.slow
def test_a_set_takes_a_source_for_one_asset_or_for_all(tree, tmp_path):
    files = [save(tmp_path / name) for name in ("a.blend", "b.blend")]
    settings = {"share": "set", "layout": "ring", "views": 2, "on_screen": 16, "samples": 1, "memory": 0.0625}
    api.bake_library(files, tmp_path, **settings)
    folder = tmp_path / "set"
    tree.data.materials[0] = models.paint((1, 0, 0))
    red = save(tmp_path / "red.blend")
    with pytest.raises(UsageError, match="Name its sidecar"):
        api.export(folder / "set.octaview.json", "godot", objects=["Tree"])
    (folder / json.loads((folder / "a.octaview.json").read_bytes())["mesh"]).unlink()
    api.export(folder / "b.octaview.json", "godot", source=red)
    meshes = map(mesh_of, api.ImpostorSet.open(folder / "set.octaview.json").impostors)
    assert [colour for _, colour in meshes] == [[0, 1, 0], [1, 0, 0]]
    (tmp_path / "moved").mkdir()
    shutil.copy(red, tmp_path / "moved/a.blend")
    shutil.copy(files[1], tmp_path / "moved/b.blend")
    meshes = map(
        mesh_of, api.export(folder / "set.octaview.json", "godot", source=tmp_path / "moved").impostors
    )
    assert [colour for _, colour in meshes] == [[1, 0, 0], [0, 1, 0]]
    again = api.bake_library(files, tmp_path, **settings)
    assert [outcome.status for outcome in again] == ["current"] * 2
