"""What a batch's worker makes of real files, good and bad; and the panel's operator."""

import json
import re
import sys
from pathlib import Path

import bpy
import models
import pytest
from library_assets import SMALL, save, start, texture, textured
from octaview import api
from octaview.cli import main

FORMATS = [".blend", ".gltf", ".fbx", ".obj"]


def cut(path, share=0.6):
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])


def collection(name, parent=None):
    made = bpy.data.collections.new(name)
    (parent or bpy.context.scene.collection).children.link(made)
    return made


def sidecars(outcomes):
    assert all(outcome.sidecar for outcome in outcomes), "\n".join(each.message for each in outcomes)
    return {outcome.sidecar.parent.name: json.loads(outcome.sidecar.read_bytes()) for outcome in outcomes}


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_texture_must_be_there_and_a_change_to_it_rebakes(tmp_path, run, refused, suffix):
    textured(tmp_path / "bark.png")
    path = save(tmp_path / f"oak{suffix}")
    (tmp_path / "bark.png").unlink()
    refused(path, r"missing.*bark\.png")
    statuses = []
    for seed in (0, 0, 1):
        texture(tmp_path / "bark.png", seed)
        statuses += [outcome.status for outcome in run(path)]
    assert statuses == ["baked", "current", "baked"]


@pytest.mark.parametrize(("suffix", "companion"), [(".gltf", "oak.bin"), (".obj", "oak.mtl")])
def test_a_companion_file_must_be_there_and_is_recorded(tmp_path, run, refused, suffix, companion):
    models.add(material=models.paint((1, 0, 0)))
    path = save(tmp_path / f"oak{suffix}")
    aside = (tmp_path / companion).rename(tmp_path / "aside")
    refused(path, f"missing.*{companion}")
    aside.rename(tmp_path / companion)
    assert list(sidecars(run(path))["oak"]["source"]["references"]) == [companion]


@pytest.mark.parametrize("name", ["bark.png", "bark.jpg"])
def test_a_texture_cut_short(tmp_path, run, refused, name):
    textured(tmp_path / name)
    path = save(tmp_path / "oak.blend")
    cut(tmp_path / name)
    refused(path, f"unreadable.*{name}")
    texture(tmp_path / name)
    assert run(path)[0].status == "baked"


def test_every_tile_of_a_udim_counts(tmp_path, run, refused):
    picture = textured(tmp_path / "bark.1001.png")
    picture.source = "TILED"
    picture.tiles.new(1002)
    path = save(tmp_path / "oak.blend")
    refused(path, r"bark\.1002\.png")
    texture(tmp_path / "bark.1002.png")
    assert list(sidecars(run(path))["oak"]["source"]["references"]) == ["bark.1001.png", "bark.1002.png"]


@pytest.mark.parametrize("kind", ["objects", "collections", "materials"])
def test_a_library_must_be_there_and_is_recorded(tmp_path, run, refused, kind):
    models.link(
        "Leaves",
        models.mesh(material=models.material(lambda n: n.RGB(), "Leaves")),
        collection=collection("Leaves"),
    )
    library = save(tmp_path / "leaves.blend")
    start()
    with bpy.data.libraries.load(str(library), link=True) as (_, linked):
        setattr(linked, kind, ["Leaves"])
    oak = collection("Oak")
    trunk = models.add(collection=oak)
    {"objects": oak.objects.link, "collections": oak.children.link, "materials": trunk.data.materials.append}[
        kind
    ](getattr(linked, kind)[0])
    path = save(tmp_path / "oak.blend")
    aside = library.rename(tmp_path / "aside")
    for per in ("file", "collection"):
        refused(path, r"'Leaves' from '.*leaves\.blend'", per=per)
    aside.rename(library)
    assert list(sidecars(run(path))["oak"]["source"]["references"]) == ["leaves.blend"]


@pytest.mark.parametrize("suffix", [*FORMATS, ".glb"])
def test_a_file_cut_short_or_empty(tmp_path, refused, suffix):
    models.add()
    path = save(tmp_path / f"oak{suffix}")
    path.write_bytes(path.read_bytes()[: -3 if suffix == ".obj" else path.stat().st_size // 2])
    refused(path, rf"oak\{suffix}.*cut short")
    path.write_bytes(b"")
    refused(path, "cut short|no geometry")


@pytest.mark.parametrize(
    "change", [(rb"(?<=v)(0?)\d\d\d", rb"\g<1>909"), (rb"^BLENDER.*?(?=REND)", b"BLENDER17-02v0909")]
)
def test_a_file_from_a_newer_blender(tmp_path, refused, change):
    models.add()
    path = save(tmp_path / "oak.blend")
    path.write_bytes(re.sub(*change, path.read_bytes(), count=1))
    refused(path, "newer Blender")


def test_scripts_in_a_file_are_not_run(tmp_path, run):
    models.add()
    script = bpy.data.texts.new("start.py")
    script.write(f"open({str(tmp_path / 'ran')!r}, 'w')")
    script.use_module = True
    assert run(save(tmp_path / "oak.blend"))[0].status == "baked" and not (tmp_path / "ran").exists()


def test_degenerate_objects_fail_alone_and_flat_or_unpainted_ones_bake(tmp_path, run):
    models.link("Flat", models.mesh("card"))
    models.link("Empty slot", models.mesh()).data.materials.append(None)
    models.link("Point", models.mesh(), scale=(0, 0, 0))
    models.link("Line", models.mesh(), scale=(0, 0, 1))
    models.link("Clear", models.mesh(material=models.paint((1, 1, 1), Alpha=0.0)))
    models.link("NaN", models.mesh()).data.vertices[2].co.x = float("nan")
    messages = {o.asset.part: o.message for o in run(save(tmp_path / "kit.blend"), per="object")}
    causes = {"Point": "0 units", "Line": "no area", "Clear": "transparent", "NaN": "not numbers"}
    assert all(cause in messages[name] for name, cause in causes.items()), messages
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["Empty slot", "Flat"]


@pytest.fixture
def kit(tmp_path):
    trees = collection("Trees")
    trunk = models.link("Oak", models.mesh(), (10, 0, 0), trees)
    models.link("Crown", models.mesh(), (0, 0, 4), collection("Crowns", trees), parent=trunk)
    rocks = collection("../Rocks")
    rocks.instance_offset = (0, 20, -1)
    models.link("a/b", models.mesh(), (0, 20, 0), rocks)
    models.link("a:b", models.mesh(), (3, 20, 0), rocks)
    hidden = collection("Cutters")
    hidden.hide_render = True
    models.link("Cutter", models.mesh(), (0, 0, 50), hidden, parent=trunk)
    models.link("Sun", bpy.data.lights.new("Sun", "SUN"), collection=collection("Lights"))
    loose = bpy.data.objects.new("In no scene", models.mesh())
    loose.location = (0, 0, 7)
    for block in (loose, rocks):
        block.asset_mark()
    return save(tmp_path / "kit.blend")


OAK, ROCKS = ([10, 0, 0], ["Crown", "Oak"]), ([0, 20, -1], ["a/b", "a:b"])


@pytest.mark.parametrize(
    ("per", "expected"),
    [
        ("collection", {"Trees": OAK, "_Rocks": ROCKS}),
        ("object", {"Oak": OAK, "a_b": ([0, 20, 0], ["a/b"]), "kit_a_b": ([3, 20, 0], ["a:b"])}),
        ("asset", {"In no scene": ([0, 0, 7], ["In no scene"]), "_Rocks": ROCKS}),
    ],
)
def test_one_impostor_for_each_part(run, kit, per, expected):
    baked = sidecars(run(kit, per=per))
    assert {name: (s["pivot"], sorted(s["source"]["objects"])) for name, s in baked.items()} == expected
    assert all(s["radius"] < 8 and max(map(abs, s["center"])) < 2.5 for s in baked.values())
    assert [outcome.status for outcome in run(kit, per=per)] == ["current"] * len(expected)


def test_inside_blender_the_command_bakes_in_another_and_leaves_the_open_file(tmp_path, capsys):
    models.link("Oak", models.mesh())
    path = save(tmp_path / "oak.blend")
    start()
    arguments = ["bake", str(path), "-o", str(tmp_path), "--grid", "2", "--size", "16"]
    assert main.run(arguments, sys.stdout) == 0 and "Oak" not in bpy.data.objects
    assert str(tmp_path / "oak/oak.octaview.json") in capsys.readouterr().out.splitlines()


def test_a_file_with_no_such_parts(tmp_path, refused):
    models.add()
    refused(save(tmp_path / "oak.blend"), "Mark as Asset", per="asset")


def test_the_operator_bakes_unsaved_changes_and_leaves_the_file_alone(tmp_path, scene, kit):
    for name, value in SMALL.items():
        setattr(scene.octaview_bake, name, value)
    scene.octaview_library.collection = bpy.data.collections["../Rocks"]
    bpy.data.objects["a/b"].location.z = 5
    before = kit.read_bytes(), set(bpy.data.user_map()), bpy.data.filepath
    assert bpy.ops.octaview.bake_library() == {"FINISHED"}
    assert before == (kit.read_bytes(), set(bpy.data.user_map()), bpy.data.filepath)
    sidecar = json.loads((tmp_path / "impostors/a_b/a_b.octaview.json").read_bytes())
    assert sidecar["pivot"] == [0, 20, 5] and Path(sidecar["source"]["file"]) == kit
    outcomes = api.bake_library(kit, tmp_path / "impostors", per="object", **SMALL)
    assert {name: s["pivot"][2] for name, s in sidecars(outcomes).items()} == {
        "Oak": 0,
        "a_b": 0,
        "kit_a_b": 0,
    }


@pytest.mark.parametrize(
    ("source", "message"),
    [("COLLECTION", "Save the file"), ("ASSETS", "Mark as Asset"), ("FOLDER", "No folder")],
)
def test_the_operator_reports_one_message(tmp_path, scene, source, message):
    models.add()
    scene.octaview_library.source = source
    with pytest.raises(RuntimeError, match=message) as error:
        bpy.ops.octaview.bake_library(directory=str(tmp_path))
    assert "Traceback" not in str(error.value) and not list(tmp_path.iterdir())
