"""Baking over a folder that the user has edited, copied, or made with the first release."""

import json
import re
import shutil

import bpy
import models
import pytest
from folders import append, check_out_on_windows, contents, edit_json, first_release, substitute
from octaview import api
from octaview.errors import OctaviewError
from octaview.files.places import source_file
from octaview.formats.impostor.sidecar import read_sidecar
from octaview.settings.presets import bake_settings
from octaview.shader import source as shader_source
from octaview.targets.first_release import recovered_record

SMALL = {"grid": 2, "size": 16, "samples": 1, "fit": "off"}
ENGINES = ["godot", "threejs", "unreal", "unity", "godot_imposter"]
EDITABLE = [
    *(
        f"godot/Tree{end}"
        for end in (".tscn", "_lod.tscn", ".tres", "_card.tres", ".gdshader", "_albedo.png.import")
    ),
    *("threejs/octaview.js", "unreal/import_impostor.py", "godot_imposter/Tree.tscn", "godot/LICENSE.txt"),
    *(f"unity/Shared/Impostor{end}.txt" for end in (".shader", "Builder.cs", "Passes.hlsl")),
]


def add_tree():
    tree = bpy.context.view_layer.objects.active = models.link("Tree", models.mesh())
    tree.select_set(True)
    return tree


@pytest.fixture
def tree():
    return add_tree()


def bake(directory, name="Tree", **settings):
    bpy.context.view_layer.update()
    return api.bake(directory, [bpy.data.objects["Tree"]], name=name, **{**SMALL, **settings})


def glow(tree):
    tree.data.materials.append(models.paint((0, 0, 0), EmissionColor=(1, 0, 0, 1), EmissionStrength=3.0))


def assert_refused_at_once(directory, file, **settings):
    before = contents(directory)
    with pytest.raises(OctaviewError, match=re.escape(file) + "'"):
        next(api.bake_steps(directory, None, bake_settings(**{**SMALL, **settings}), "Tree"))
    assert contents(directory) == before


def test_edits_survive_and_all_else_is_as_in_a_fresh_bake(tree, tmp_path):
    folder = bake(tmp_path / "used", target=ENGINES).path.parent
    mine = {file: append(folder / file) for file in EDITABLE}
    (folder / "unity/impostors.json.meta").write_text("guid: 1")
    mine["unity/impostors.json.meta"] = b"guid: 1"
    check_out_on_windows(folder)
    mine = {file: (folder / file).read_bytes() for file in mine}
    tree.scale *= 3
    glow(tree)
    for _ in range(2):
        bake(tmp_path / "used", grid=3, size=24)
    used, fresh = (
        contents(folder),
        contents(bake(tmp_path / "fresh", grid=3, size=24, target=ENGINES).path.parent),
    )
    assert {file: used[file] for file in mine} == mine
    differing = {
        file for file in fresh if used[file].replace(b"\r\n", b"\n") != fresh[file].replace(b"\r\n", b"\n")
    }
    assert differing == {*EDITABLE, "Tree.octaview.json"}

    tree.data.materials.clear()
    bake(tmp_path / "used")
    assert not (folder / "Tree_emission.png").exists()
    assert all(
        (folder / "godot" / file).exists()
        for file in re.findall(r'path="(.*?)"', mine["godot/Tree.tres"].decode())
    )


@pytest.mark.parametrize("file", ["blender/Tree.blend", "threejs/viewer.html"])
def test_a_changed_file_that_holds_a_bake_gets_the_new_one_beside_it(tree, tmp_path, file):
    path = bake(tmp_path, target=[file.split("/")[0]]).path.parent / file
    original, mine, beside = path.read_bytes(), append(path), path.with_stem(f"{path.stem}.new")
    for _ in range(2):
        tree.scale *= 2
        assert beside.name in bake(tmp_path).summary
    assert path.read_bytes() == mine and beside.read_bytes() not in (mine, original)
    path.unlink()
    bake(tmp_path)
    assert path.exists() and not beside.exists()


@pytest.mark.parametrize("file", ["Tree_albedo.png", "godot/Tree_orm.png", "godot/Tree_bake.tres"])
def test_a_changed_map_or_generated_file_is_refused_before_any_work(tree, tmp_path, file):
    path = bake(tmp_path, target=["godot"]).path.parent / file
    original = path.read_bytes()
    append(path)
    assert_refused_at_once(tmp_path, path.name)
    for lost in (b"", original[:60] if path.suffix == ".png" else b""):
        path.write_bytes(lost)
        bake(tmp_path)
        assert path.read_bytes() == original


def test_a_scene_that_godot_only_saved_is_updated_and_keeps_its_uid(tree, tmp_path):
    path = bake(tmp_path, target=["godot"]).path.parent / "godot/Tree_far.tscn"
    substitute(path, "format=3]", 'load_steps=2 format=3 uid="uid://b1"]')
    substitute(path, 'path="./', 'uid="uid://c2" path="res://Tree/godot/')
    substitute(path, '"impostor"', '"1_x7"')
    tree.scale *= 2
    distance = bake(tmp_path).sidecar.switch_distance
    assert (
        path.read_text().startswith('[gd_scene format=3 uid="uid://b1"]')
        and f"= {distance}" in path.read_text()
    )


def test_godots_import_settings_follow_the_format_unless_the_user_chose_them(tree, tmp_path):
    folder = bake(tmp_path, target=["godot"]).path.parent / "godot"
    paths = [folder / f"Tree_{kind}.png.import" for kind in ("albedo", "normal", "orm")]
    for path in paths:  # as Godot rewrites them
        substitute(path, "[params]", 'uid="uid://b1"\n\n[params]')
        substitute(path, "compress/mode=0\n", "compress/mode=0\ncompress/high_quality=false\n")
    check_out_on_windows(folder)
    substitute(paths[1], "compress/mode=0", "compress/mode=4")

    def after_bake(fit):
        bake(tmp_path, fit=fit)
        assert all("uid://b1" in path.read_text() for path in paths)
        return [" ".join(re.findall(r"compress/(?:mode|high_quality)=(\w+)", p.read_text())) for p in paths]

    assert after_bake("on") == after_bake("on") == ["2 true", "4 false", "2"]
    assert after_bake("off") == ["0", "4 false", "0"]
    after_bake("on")
    substitute(paths[0], "compress/mode=2", "compress/mode=0")
    assert [after_bake(fit)[0] for fit in ("on", "off", "on")] == ["0 true"] * 3


@pytest.mark.parametrize(
    "file",
    [
        "threejs/octaview.js",
        "threejs/octaview-sampling.js",
    ],
)
def test_an_edited_loader_of_the_first_release_stops_a_fit_and_one_of_today_does_not(tree, tmp_path, file):
    path = first_release(tmp_path) / "out/Tree" / file
    append(path)
    assert_refused_at_once(tmp_path / "out", path.name, fit="on")
    path.unlink()
    shutil.rmtree(path.parents[1] / "blender")
    bake(tmp_path / "out", fit="on")
    mine = append(path)
    assert bake(tmp_path / "out", fit="on").sidecar.packed and path.read_bytes() == mine


def test_an_older_unreal_script_is_refused_in_a_folder_with_a_record_too(tree, tmp_path):
    path = bake(tmp_path / "new", target=["unreal"]).path.parent / "unreal/import_impostor.py"
    shutil.copy(first_release(tmp_path) / "out/Tree/unreal/import_impostor.py", path)
    assert_refused_at_once(tmp_path / "new", path.name)


def test_files_of_one_format_leave_with_it(tree, tmp_path):
    folder = bake(tmp_path / "used", target=ENGINES).path.parent
    plain = contents(folder).keys()
    bake(tmp_path / "used", fit="on")
    fitted = contents(folder).keys()
    assert {"unreal/other_materials.json", "unity/Tree_orm.png"} < plain - fitted
    assert "threejs/Tree_normal.astc.ktx" in fitted - plain
    bake(tmp_path / "used")
    assert contents(folder).keys() == plain


def test_an_edit_during_the_bake_is_kept(tree, tmp_path):
    first = bake(tmp_path)
    tree.scale *= 2
    tree.rotation_euler.x = 1
    steps = api.bake_steps(tmp_path, None, bake_settings(**SMALL), "Tree")
    next(steps)
    append(first.map_path("albedo"))
    before = contents(first.path.parent)
    with pytest.raises(OctaviewError, match="was changed"):
        list(steps)
    assert contents(first.path.parent) == before


def test_a_changed_sidecar_can_be_exported_and_is_not_baked_over(tree, tmp_path):
    path = bake(tmp_path).path
    edit_json(path, grid=2.0)  # another layout and spelling are no change
    bake(tmp_path)
    edit_json(path, switch_distance=12.5)
    api.export(path, "godot")
    assert "begin = 12.5" in (path.parent / "godot/Tree_lod.tscn").read_text()
    assert_refused_at_once(tmp_path, path.name)
    edit_json(path, without=["checksum"])
    assert bake(tmp_path).sidecar.switch_distance != 12.5


def test_targets_keep_their_quality_until_named_and_go_when_deleted(tree, scene, tmp_path):
    bpy.ops.octaview.bake(directory=str(tmp_path), **SMALL)
    scene.octaview_bake.target, scene.octaview_bake.quality = {"godot", "unreal"}, "nearest"
    bpy.ops.octaview.export()
    tree.scale *= 2
    bpy.ops.octaview.rebake()

    def in_unreal():
        return json.loads((tmp_path / "Tree/unreal/impostor.json").read_bytes())["assets"][0]

    assert in_unreal()["settings"]["Quality"] == 0 and in_unreal()["radius"] > 200 * 3**0.5
    bake(tmp_path, target=["unreal"], quality="blend")
    assert (
        in_unreal()["settings"]["Quality"] == 1
        and "quality = 0" in (tmp_path / "Tree/godot/Tree.tres").read_text()
    )
    shutil.rmtree(tmp_path / "Tree/godot")
    assert list(bake(tmp_path).sidecar.targets) == ["unreal"]


def test_every_target_has_the_same_defaults(tree, tmp_path):
    glow(tree)
    path = bake(tmp_path).path
    required = ("format", "layout", "grid", "size", "pivot", "center", "radius", "maps")
    edit_json(path, without=set(json.loads(path.read_bytes())) - set(required))
    api.export(path, *ENGINES, "blender")
    assert "card" not in json.loads(path.read_bytes())
    files = {name: data.decode(errors="replace") for name, data in contents(path.parent).items()}
    three = json.loads(files["threejs/Tree.octaview.json"])
    (unreal,), (unity,) = (
        json.loads(files[file])["assets"] for file in ("unreal/impostor.json", "unity/impostors.json")
    )
    corners = [
        line.split()[1:3] for line in files["unreal/SM_Tree_Impostor.obj"].splitlines() if line[:2] == "v "
    ]
    corners = [[round(float(part) / unreal["radius"]) for part in corner] for corner in corners]
    assert corners[:8] == three["card"]
    assert unity["corners"] == [part for corner in three["card"] for part in corner]
    assert three["emission_strength"] == unreal["settings"]["EmissionStrength"] == 1
    assert "emission_as_baked = 1.0" in files["godot/Tree.tres"]
    assert "emission_strength = 1.0" in files["godot/Tree.tres"]
    # A frame has 8 pixels, and Unreal's default camera a focal length of 960.
    assert three["screen_size"] == unreal["screen_size"] == pytest.approx(8 / 1080, abs=1e-4)
    assert unity["screen_size"] == three["screen_size"]
    assert three["switch_distance"] == pytest.approx(2 * three["radius"] * 960 / 8, rel=1e-3)
    assert f"begin = {three['switch_distance']}" in files["godot/Tree_lod.tscn"]


def test_each_unsaved_file_keeps_its_own_tree(tmp_path):
    names = []
    for _ in range(2):
        bpy.ops.wm.read_homefile(use_empty=True)
        add_tree()
        names += [bake(tmp_path, None).name for _ in range(2)]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "now saved.blend"))
    assert [*names, bake(tmp_path, None).name] == [
        "Tree",
        "Tree",
        "unsaved_Tree",
        "unsaved_Tree",
        "unsaved_Tree",
    ]


def test_objects_whose_names_differ_only_in_case_get_folders_that_differ_in_more(tmp_path):
    objects = [models.link(name, models.mesh()) for name in ("Oak", "oak")]
    assert [api.bake(tmp_path, [obj], **SMALL).name for obj in objects * 2] == ["Oak", "unsaved_oak"] * 2


@pytest.mark.parametrize("name", ["oak", "wood_oak", "3_oak", "unsaved_oak", "project_wood_oak"])
def test_the_open_file_and_a_batch_find_one_folder(tmp_path, run, name):
    namesake, oak = (models.link(name, models.mesh()) for name in ("Oak", "oak"))
    file = tmp_path / "project/wood.blend"
    file.parent.mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(file))
    api.bake(tmp_path / "out", [namesake], name="Oak", **SMALL)
    if (tmp_path / "out" / name).exists():  # the disk ignores case
        with pytest.raises(OctaviewError, match=r"takes 'oak' for '.*Oak'"):
            api.bake(tmp_path / "out", [oak], name=name, **SMALL)
        return
    api.bake(tmp_path / "out", [oak], name=name, **SMALL)
    assert api.bake(tmp_path / "out", [oak], **SMALL).name == name
    assert [outcome.sidecar.parent.name for outcome in run(file, per="object")] == ["Oak", name]


def test_objects_whose_names_become_one_file_name_are_both_kept(tmp_path):
    objects = [models.link(name, models.mesh()) for name in ("a/b", "a:b")]
    assert [api.bake(tmp_path, [obj], **SMALL).name for obj in objects * 2] == ["a_b", "unsaved_a_b"] * 2


@pytest.mark.parametrize("stored", [True, False], ids=["now", "first release"])
@pytest.mark.parametrize("carry", [shutil.copytree, shutil.move])
def test_a_copied_or_moved_project_has_its_own_impostor(tree, tmp_path, carry, stored):
    one, two = tmp_path / "one", tmp_path / "two"
    (one / "scenes").mkdir(parents=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(one / "scenes/a.blend"))
    path = bake(one / "out", None).path
    if not stored:
        edit_json(path, source={"file": bpy.data.filepath, "objects": ["Tree"]})
    carry(one, two)
    record, before = api.Impostor.open(two / "out/Tree" / path.name).sidecar.source, contents(one)
    assert source_file(record, two / "out") == two / "scenes/a.blend"
    bpy.ops.wm.open_mainfile(filepath=str(two / "scenes/a.blend"))
    assert bake(two / "out", None).path.parent == two / "out/Tree" and contents(one) == before


@pytest.mark.parametrize("name", ["Tree", "a $1.b 나무"])
@pytest.mark.parametrize("on_windows", [False, True])
def test_an_untouched_folder_of_the_first_release_is_brought_up_to_date(tree, tmp_path, name, on_windows):
    out = first_release(tmp_path) / "out"
    if on_windows:
        check_out_on_windows(out)
        (out / name / f"{name}_albedo.png").write_bytes(b"")
    tree.scale *= 2
    baked = bake(out, name)
    assert not baked.notes and baked.sidecar.qualities["unity"] == ("blend" if name == "Tree" else "best")
    fresh = bake(tmp_path / "fresh", name, target=list(baked.sidecar.targets), quality="best")
    used, fresh = contents(baked.path.parent), contents(fresh.path.parent)
    assert used.keys() == fresh.keys()
    assert all(
        used[file].replace(b"\r\n", b"\n") == fresh[file]
        for file in fresh
        if file.endswith((".tres", ".tscn"))
    )


def test_the_first_release_is_recognised_after_the_shader_has_changed(tmp_path, monkeypatch):
    later = f"{shader_source.source()}\nfloat ov_later() {{ return 1.0; }}\n"
    monkeypatch.setattr(shader_source, "source", lambda: later)
    for path in (first_release(tmp_path) / "out").glob("*/*.octaview.json"):
        written = recovered_record(path, read_sidecar(path)).written
        assert "unreal/surface.hlsl" in written and "changed" not in written.values()


def test_edits_to_a_folder_of_the_first_release_are_kept(tree, tmp_path):
    folder = first_release(tmp_path) / "out/Tree"
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "blender/Tree.blend"), copy=True, compress=False)
    mine = {
        "godot/Tree.tres": substitute(folder / "godot/Tree.tres", "quality = 2", "quality = 0"),
        "godot/Tree_lod.tscn": substitute(folder / "godot/Tree_lod.tscn", "692.8", "50"),
        "godot/Tree_orm.png.import": substitute(folder / "godot/Tree_orm.png.import", "mode=0", "mode=2"),
        "threejs/octaview.js": append(folder / "threejs/octaview.js"),
        "blender/Tree.blend": (folder / "blender/Tree.blend").read_bytes(),
    }
    api.export(folder / "Tree.octaview.json", "threejs")
    glow(tree)
    for _ in range(2):
        baked = bake(folder.parent, target=["godot"])
    assert {file: (folder / file).read_bytes() for file in mine} == mine
    assert "Tree.tres. It does not use Tree_emission.png" in baked.summary


@pytest.mark.parametrize(
    "file",
    [
        "Tree_normal.png",
        "Tree.octaview.json",
        "godot/Tree.gdshader",
        "unreal/surface.hlsl",
        "unreal/import_impostor.py",
        "unity/ImpostorBuilder.cs",
        "godot_imposter/Tree.tscn",
        "threejs/octaview-sampling.js",
    ],
)
def test_edits_that_tie_a_first_release_to_its_bake_are_refused(tree, tmp_path, file):
    path = first_release(tmp_path) / "out/Tree" / file
    if path.suffix == ".png":
        image = bpy.data.images.load(str(path))
        image.pixels[0] = 0.5
        image.save()
    elif path.suffix == ".json":
        edit_json(path, switch_distance=30)
    else:
        append(path)
    assert_refused_at_once(tmp_path / "out", path.name)


def test_reruns_of_a_library_agree(tmp_path):
    first_release(tmp_path)
    (tmp_path / "lib/bad.glb").unlink()
    folder = tmp_path / "library/leaf"

    def status(**settings):
        (outcome,) = api.bake_library(tmp_path / "lib", tmp_path / "library", **SMALL, **settings)
        assert outcome.sidecar.parent == folder
        return outcome.status

    assert status() == "baked"
    api.export(folder / "leaf.octaview.json", "threejs", quality="blend")
    mine = append(folder / "godot/leaf_lod.tscn")
    check_out_on_windows(folder.parent)
    assert [
        status(),
        status(target=["godot"], quality="best"),
        status(target=["threejs"], quality="blend"),
    ] == ["current"] * 3
    (folder / "godot/leaf_orm.png").write_bytes(b"")
    assert status() == "baked" and (folder / "godot/leaf_orm.png").stat().st_size
    assert (folder / "godot/leaf_lod.tscn").read_bytes().replace(b"\r\n", b"\n") == mine
