"""A rebake in a project that has been moved, copied or saved elsewhere."""

import json
import shutil
from pathlib import Path

import bpy
import pytest
from octaview import api
from stand_ins import (
    bake_selected,
    baked_tree,
    control,
    front_camera,
    hue,
    impostors,
    overlap,
    picture,
    recolour,
)

# Saved by the first release: "Tree", baked beside it and swapped beyond 10.
RELEASED = Path(__file__).parents[1] / "released_project"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))


def save(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path))


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def released_project(folder):
    """As if the release had saved it there."""
    shutil.copytree(RELEASED, folder)
    bpy.ops.wm.open_mainfile(filepath=str(folder / "tree.blend"))
    last, sidecar = bpy.context.scene.octaview_bake.last, folder / "impostors/Tree/Tree.octaview.json"
    was = Path(json.loads(sidecar.read_text())["source"]["file"]).parent.as_posix()
    sidecar.write_text(sidecar.read_text().replace(was, folder.as_posix()))
    last.sidecar, last.albedo = (path.replace(was, folder.as_posix()) for path in (last.sidecar, last.albedo))
    for block in (*bpy.data.meshes, *bpy.data.node_groups):
        for key in {"octaview", "octaview_swap"}.intersection(block.keys()):
            block[key] = block[key].replace(was, folder.as_posix())


def own_materials():
    """Without the hidden copies that a swap makes."""
    return [material for material in bpy.data.materials if not material.name.startswith(".")]


def rebake_blue(folder):
    before = contents(folder)
    recolour(bpy.data.objects["Tree"], (0, 0, 1))
    bpy.ops.octaview.rebake()
    albedo = Path("Tree/Tree_albedo.png")
    assert contents(folder)[albedo] != before.get(albedo)
    of_swap = {f".{impostors()[0].data.name} {part}" for part in ("skin", "flakes")}
    assert len(impostors()) == 1 and len(set(bpy.data.meshes.keys()) - of_swap) == 2
    assert control(impostors()[0], "Tint"), "also the release's material gains the controls"


@pytest.mark.parametrize("made", ["saved", "before the first save", "by the release"])
@pytest.mark.parametrize("how", ["copy", "move", "save as"])
def test_a_rebake_stays_in_its_own_project(tmp_path, made, how):
    original, other = tmp_path / "original", tmp_path / "deeper/other"
    if made == "by the release":
        released_project(original)
    elif made == "saved":
        save(original / "tree.blend")
        baked_tree(size=32)
    else:
        baked_tree(size=32, directory=str(original / "impostors"))
    save(original / "tree.blend")
    before = contents(original)
    if how == "save as":
        save(other / "tree.blend")
    else:
        (shutil.copytree if how == "copy" else shutil.move)(original, other)
        bpy.ops.wm.open_mainfile(filepath=str(other / "tree.blend"))
    rebake_blue(other / "impostors")
    assert contents(original) == ({} if how == "move" else before)


def test_a_bake_in_the_home_folder_comes_to_the_file_once_that_is_saved(tmp_path):
    baked_tree(size=32)
    before = contents(tmp_path / "home/impostors")
    save(tmp_path / "project/tree.blend")
    rebake_blue(tmp_path / "project/impostors")
    assert before and contents(tmp_path / "home/impostors") == before


def test_a_folder_outside_the_project_is_followed_only_if_it_came_along(tmp_path):
    save(tmp_path / "game/art/tree.blend")
    baked_tree(size=32, directory="//../made")
    save(tmp_path / "game/art/tree.blend")
    shutil.copytree(tmp_path / "game", tmp_path / "fork")
    before = contents(tmp_path / "game/made")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "fork/art/tree.blend"))
    rebake_blue(tmp_path / "fork/made")
    assert contents(tmp_path / "game/made") == before
    shutil.copytree(tmp_path / "game/art", tmp_path / "elsewhere/art")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "elsewhere/art/tree.blend"))
    rebake_blue(tmp_path / "game/made")


def test_another_projects_namesake_is_not_replaced(tmp_path):
    for name in ("theirs", "ours"):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        save(tmp_path / name / f"{name}.blend")
        baked_tree(size=32)
        save(tmp_path / name / f"{name}.blend")
    before = contents(tmp_path / "theirs/impostors/Tree")
    save(tmp_path / "theirs/guest.blend")
    recolour(bpy.data.objects["Tree"], (0, 0, 1))
    bpy.ops.octaview.rebake()
    assert contents(tmp_path / "theirs/impostors/Tree") == before and len(impostors()) == 1


def test_an_appended_impostor_is_not_taken_for_our_own(tmp_path):
    save(tmp_path / "a/a.blend")
    baked_tree(size=32)
    save(tmp_path / "a/a.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    save(tmp_path / "b/b.blend")
    bpy.ops.wm.append(directory=str(tmp_path / "a/a.blend/Object"), filename="Tree impostor")
    baked_tree(size=32)
    assert len(impostors()) == 2


def test_a_released_impostor_is_updated_with_its_edits_and_its_swap(tmp_path):
    shutil.copytree(RELEASED, tmp_path / "moved")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "moved/tree.blend"))
    tree, (impostor,) = bpy.data.objects["Tree"], impostors()
    material, swap = impostor.data.materials[0], {g for g in bpy.data.node_groups if g.type == "GEOMETRY"}
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["IOR"].default_value = 1.25
    tree.scale = (2, 2, 2)
    recolour(tree, (0, 0, 1))
    bake_selected(tree, place="BESIDE")
    assert impostors() == [impostor] and shader.inputs["IOR"].default_value == 1.25
    assert (len(bpy.data.images), len(own_materials())) == (3, 4), "the wrap is new"
    # One group for each function of today's shader that it calls, and none left of the release's.
    called = [each.node_tree for each in impostor.data.materials]
    for each in called:
        called += {node.node_tree for node in each.nodes if node.type == "GROUP"}.difference(called)
    assert len(bpy.data.node_groups) == len(called[2:]) + len(swap) + len(api.swaps())
    assert len({group.name.split()[-1].partition(".")[0] for group in called[2:]}) == len(called[2:])
    assert not [group for group in called if "ov_add_corner" in group.name]
    front_camera()
    swapped = picture(impostor)
    bpy.ops.octaview.unswap()
    assert overlap(picture(impostor), swapped) > 0.85 and hue(swapped) == "B"


def test_a_released_material_that_is_not_edited_takes_a_new_quality(tmp_path):
    shutil.copytree(RELEASED, tmp_path / "moved")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "moved/tree.blend"))
    bake_selected(bpy.data.objects["Tree"], quality="nearest", size=32)
    assert not bpy.context.scene.octaview_bake.last.notes
    assert not [group for group in bpy.data.node_groups if "ov_best" in group.name]
