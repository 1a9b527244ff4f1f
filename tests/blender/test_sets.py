"""Libraries that share their maps: what is baked, what a rerun does, and what the user's files suffer."""

import io
import json
import re
from pathlib import Path

import bpy
import models
import numpy as np
import pytest
from atlases import read_png
from folders import append, contents, edit_json
from library_assets import save, start
from octaview import api
from octaview.api.impostor import checking
from octaview.batch.claims import file_assets
from octaview.batch.inputs import find_files
from octaview.batch.run import Batch
from octaview.batch.sharing import SharedBatch
from octaview.blender.bake.measuring import ImpostorCamera
from octaview.cli import main
from octaview.errors import OctaviewError, UsageError
from octaview.formats.impostor.member_names import MemberNames
from octaview.formats.impostor.verdict import Verdict
from octaview.settings.batch import BatchSettings
from octaview.settings.presets import bake_settings, is_built_in, preset_files
from octaview.steps import finish
from scene_pictures import render, sun
from stand_ins import front_camera, hue, impostors, picture

TINY = {"layout": "ring", "views": 2, "on_screen": 16, "samples": 1, "memory": 0.0625}
COLOURS = {"red": (1, 0, 0), "green": (0, 1, 0), "blue": (0, 0, 1)}


@pytest.fixture(autouse=True)
def fits(monkeypatch, tmp_path, worker_here):
    """The names that were fitted. Workers run in this process, and in the test's folder."""
    names = []

    class Counting(worker_here):
        def send(self, request):
            names.extend([request["name"]] if "room" in request else [])
            super().send(json.loads(json.dumps(request)))
            self.reply = json.loads(json.dumps(self.reply))

    monkeypatch.setattr(Batch, "_start_worker", lambda _: Counting())
    monkeypatch.chdir(tmp_path)
    return names


def model(name, colour=None, shape="cube", scale=1, **inputs):
    start()
    models.add(shape, material=models.paint(colour or COLOURS[name], **inputs), scale=[scale] * 3)
    return save(Path(f"lib/{name}.blend").absolute())


def share(inputs="lib", name="meadow", **settings):
    outcomes = api.bake_library(inputs, "out", share=name, **{**TINY, **settings})
    return {outcome.asset.name: outcome.status for outcome in outcomes}


def sidecar(name):
    return json.loads(Path(f"out/meadow/{name}.octaview.json").read_bytes())


def region(name, kind="albedo"):
    packed = sidecar(name)["packed"]
    scale = np.divide(packed["sizes"][kind], packed["sizes"]["albedo"])
    left, top, width, height = (packed["region"] * np.tile(scale, 2)).astype(int)
    return read_png(Path("out/meadow", sidecar(name)["maps"][kind]).absolute())[top:, left:][:height, :width]


def colour(name):
    texels = region(name)
    return tuple(texels[texels[..., 3] > 0.7][:, :3].mean(0).round())


def stamps():
    return {path: path.stat().st_mtime_ns for path in Path("out/meadow").rglob("*") if path.is_file()}


def hidden():
    return [path.name for path in Path("out").glob(".octaview-*")]


def test_a_rerun_fits_only_what_has_changed(fits):
    model("red"), model("green")
    assert share(target=["godot"]) == {"red": "baked", "green": "baked"}
    assert (colour("red"), colour("green")) == ((1, 0, 0), (0, 1, 0))
    maps = [read_png(path.absolute()) for path in Path("out/meadow").glob("meadow_*.png")]
    assert sum(each[..., 0].size for each in maps) * 4 / 3 == TINY["memory"] * 2**20
    assert {"red.tscn", "green.tscn", "red_lod.tscn", "meadow_albedo.png"} <= contents(
        Path("out/meadow/godot")
    ).keys()
    page = Path("out/octaview-contact-sheet.html").read_text()
    assert 'src="meadow/red_preview.png"' in page and "in meadow" in page

    before, green = stamps(), region("green")
    assert set(share().values()) == {"current"} and stamps() == before

    fits.clear()
    model("red", (1, 1, 0))
    assert share() == {"red": "baked", "green": "current"} and fits == ["red"]
    assert colour("red") == (1, 1, 0) and np.array_equal(region("green"), green)

    fits.clear()
    model("blue")
    assert share()["blue"] == "baked" and len(fits) == 2
    assert list(map(colour, COLOURS)) == [(1, 1, 0), (0, 1, 0), (0, 0, 1)]

    fits.clear()
    Path("lib/red.blend").unlink()
    assert share() == {"blue": "current", "green": "current"} and not fits
    assert sidecar("meadow")["assets"] == ["blue", "green"] and not list(Path("out").rglob("red*"))
    assert "red.blend" not in Path("out/octaview-summary.json").read_text() and not hidden()


def test_an_input_that_fails_costs_the_set_nothing(fits):
    model("red"), model("green")
    Path("lib/junk.fbx").write_bytes(bytes(range(256)))
    assert share() == {"junk": "failed", "red": "baked", "green": "baked"}
    before = contents(Path("out/meadow"))
    Path("lib/red.blend").write_bytes(b"cut")
    assert share() == {"junk": "failed", "red": "failed", "green": "current"}
    assert share(["lib/green.blend", "mistyped.blend"]) == {"mistyped": "failed", "green": "current"}
    with pytest.raises(OctaviewError, match=r"left as it was.*: red"):
        share(memory=0.125)
    assert contents(Path("out/meadow")) == before and len(fits) == 2


def test_a_cancelled_run_shows_nothing_and_the_next_goes_on_from_it(fits):
    model("red"), model("green")
    assets, options = file_assets(find_files([Path("lib")])), BatchSettings(share="meadow")
    steps = SharedBatch(assets, Path("out"), bake_settings(**TINY), options, None).steps()
    while not fits:
        next(steps)
    steps.close()
    assert not Path("out/meadow").exists()
    assert set(share().values()) == {"baked"} and fits == ["green", "red"] and not hidden()
    assert (colour("red"), colour("green")) == ((1, 0, 0), (0, 1, 0))


def test_the_users_files_stay(fits):
    model("red"), model("green")
    mine = Path("out/meadow/red_mesh.glb")
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    with pytest.raises(OctaviewError, match=r"red_mesh\.glb' exists and Octaview did not write it"):
        share()
    assert not fits and contents(mine.parent) == {mine.name: b"mine"}
    mine = mine.rename(mine.with_name("notes.txt"))
    share(target=["godot"])

    scene = append(Path("out/meadow/godot/red_lod.tscn"), '\n[node name="Mine" type="Node3D" parent="."]\n')
    edit_json(Path("out/meadow/green.octaview.json"), switch_distance=5)
    model("red", (1, 1, 0))
    assert share() == {"red": "baked", "green": "current"}
    assert Path("out/meadow/godot/red_lod.tscn").read_bytes() == scene and mine.read_text() == "mine"
    assert sidecar("green")["switch_distance"] == 5

    fits.clear()
    before = contents(mine.parent)
    for change in ({"force": True}, {"inputs": "lib/red.blend"}):
        with pytest.raises(OctaviewError, match=r"green\.octaview\.json' was changed"):
            share(**change)
    painted = append(Path("out/meadow/meadow_albedo.png"))
    model("red")
    with pytest.raises(OctaviewError, match=r"meadow_albedo\.png' was changed"):
        share()
    assert not fits and contents(mine.parent) == {**before, "meadow_albedo.png": painted}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"memory": 0.001}, "cannot hold 2 impostors. The least"),
        ({"fit": "off"}, "Only fitted"),
        ({"alpha": "distance"}, "no distance alpha"),
        ({"target": ["godot_imposter"], "layout": "hemi"}, "cannot read shared"),
        ({"name": "Octaview-Summary.json"}, "name of a report"),
        ({"name": "", "fit": "on", "memory": 0.0001}, "cannot hold 2 frames"),
    ],
)
def test_what_cannot_work_is_refused_before_any_file_is_opened(settings, message):
    Path("lib").mkdir()
    for name in ("a", "b"):
        Path(f"lib/{name}.glb").write_text("no model")
    with pytest.raises(UsageError, match=message):
        share(**settings)
    assert not Path("out").exists()


@pytest.mark.slow
def test_without_a_set_the_memory_is_that_of_each():
    model("red"), model("green")
    outcomes = api.bake_library("lib", "out", **{**TINY, "fit": "on", "memory": 0.0417})
    assert [round(api.Impostor.open(each.sidecar).sidecar.mebibytes, 4) for each in outcomes] == [0.0417] * 2
    (plain,) = api.bake_library("lib/red.blend", "plain", **{**TINY, "size": 128})
    assert "It takes 0.25 MiB: 'memory' counts only" in plain.message
    with pytest.raises(OctaviewError, match="is of one impostor"):
        share(name="RED")


def test_a_member_draws_as_it_does_alone_and_exports_its_whole_set():
    model("red", shape="cone"), model("green", scale=3)
    share()
    path = Path("out/meadow/meadow.octaview.json")
    with pytest.raises(OctaviewError, match="Name one of its assets: green, red"):
        api.Impostor.open(path)
    red = api.Impostor.open(path, "red")
    assert red == api.Impostor.open("out/meadow/red.octaview.json") and red.sidecar.region[:2] != (0, 0)
    assert [each.name for each in api.ImpostorSet.open(red).impostors] == ["green", "red"]

    bpy.ops.wm.open_mainfile(filepath=str(Path("lib/red.blend").absolute()))
    ((views, _, alone),) = finish(checking.references(red, None, 2))
    whole = ImpostorCamera(red.sidecar, red.read_maps("albedo", "normal"), alone._center)
    for one, other in zip(*(finish(each.pictures(views, "blend")) for each in (alone, whole)), strict=True):
        assert one.colour[..., 3].any() and np.abs(one.colour.astype(int) - other.colour).max() <= 1

    api.export(red, "godot")
    assert Path("out/meadow/godot/green.tscn").is_file()
    assert set(share(target=["godot"]).values()) == {"current"}


@pytest.mark.slow
def test_a_set_is_added_with_one_copy_of_its_maps_and_follows_a_rebake():
    def shown(row):
        bpy.context.view_layer.update()
        light = sun((0, -1, 0))
        places = {obj.name: obj.matrix_world.translation for obj in row.children}
        pictures = {
            name: render(
                [bpy.data.objects[name], light], eye=np.add(at, (0, -9, 0)), target=at, ortho=1, size=8
            )
            for name, at in places.items()
        }
        return {name.split()[0]: int(each[..., :3].mean((0, 1)).argmax()) for name, each in pictures.items()}

    model("red"), model("green")
    share(target=["blender"])
    path, scene_file = Path("out/meadow/meadow.octaview.json").absolute(), Path("scene.blend").absolute()
    start()
    assert shown(api.add_impostor(path)) == {"red": 0, "green": 1}
    assert len([image for image in bpy.data.images if image.packed_file]) == 2
    save(scene_file)
    model("red", COLOURS["blue"])
    share()
    bpy.ops.wm.open_mainfile(filepath=str(scene_file))
    assert shown(api.add_impostor(path)) == {"red": 2, "green": 1}
    assert len([image for image in bpy.data.images if image.packed_file]) == 2
    with bpy.data.libraries.load(str(path.with_name("blender") / "meadow.blend")) as (held, _):
        assert {"red impostor", "green impostor"} <= set(held.objects)


@pytest.mark.slow
def test_the_check_of_a_set_goes_on_past_a_lost_source():
    model("red", shape="cone"), model("green", shape="sphere")
    share(views=16, on_screen=32, samples=16, memory=0.25)
    path = "out/meadow/meadow.octaview.json"
    own = api.check(path, asset=bpy.path.display_name_from_filepath(bpy.data.filepath), directions=2)
    Path("lib").rename("moved")

    def check(*options):
        out = io.StringIO()
        return main.run(["check", path, "--directions", "2", *options], out), json.loads(out.getvalue())

    status, report = check("--source", "moved", "-o", "quality.html")
    assert status == 0 and report == json.loads(Path("quality.json").read_bytes())
    assert report["mebibytes"] == 0.25 and report["assets"][own.name]["blend"] == own.levels["blend"]
    assert all(report["assets"][name]["blend"]["wrong_pixels"] < 0.1 for name in ("red", "green"))
    links = re.findall(r'href="(.*?)"', Path("quality.html").read_text())
    verdicts = {name: each["verdict"] for name, each in report["assets"].items()}
    ranks = {
        name: Verdict(**{k: v for k, v in each.items() if k != "text"}).rank
        for name, each in verdicts.items()
    }
    assert links == [f"quality_{name}.html" for name in sorted(ranks, key=ranks.get)]
    assert all(Path(each).is_file() for each in links)
    assert verdicts[own.name]["text"] == own.verdict.text and "memory for its set" in own.verdict.advice
    Path("moved").rename("lib")
    Path("lib/green.blend").unlink()
    status, report = check("-o", "reports")
    assert status == 1 and list(report["assets"]) == ["red"] and "green.blend" in report["failed"]["green"]
    assert Path("reports/red_report.html").is_file() and Path("reports/meadow_report.html").is_file()


@pytest.mark.slow
def test_an_asset_with_more_to_lose_gets_more_and_a_map_that_one_needs_leaves_the_others_alone():
    model("ball", (1, 1, 1), "sphere", Roughness=0.25)
    start()
    paints = (
        models.paint((0, 1, 0)),
        models.paint((0, 0, 0), Roughness=1, EmissionColor=(1, 0, 0), EmissionStrength=1),
    )
    for number, (place, turn) in enumerate(np.random.default_rng(0).normal(0, 1, (12, 2, 3))):
        models.add("cube", 0.3 * place, paints[number % 2], scale=(0.05, 0.05, 0.6), rotation_euler=turn)
    save(Path("lib/thicket.blend").absolute())
    share(layout="hemi", on_screen=32, samples=8, memory=0.5)
    assert region("thicket").size > 1.5 * region("ball").size
    assert sidecar("meadow")["maps"].keys() == {"albedo", "normal", "orm", "emission"}
    assert api.ImpostorSet.open("out/meadow/meadow.octaview.json").sidecar.mebibytes == 0.5
    assert (
        region("thicket", "emission")[..., 0].max() > 0.9 and np.ptp(region("thicket", "orm")[..., 1]) > 0.4
    )
    assert sidecar("ball")["packed"]["constants"]["orm"][1] == pytest.approx(0.25, abs=0.01)
    assert sidecar("ball")["maps"].keys() == {"albedo", "normal", "preview"}


@pytest.mark.slow
def test_awkward_names_in_every_target(tmp_path):
    start()
    names = ["oak", "OAK", "oak_lod", "a set", "../up", 'a"b', "<i>&{name}$x%s'", "con", "木", "x" * 63]
    for name in names:
        models.link(name, models.mesh(material=models.paint((1, 0, 0))))
    save(tmp_path / "lib/kit.blend")
    targets = ["blender", "godot", "threejs", "unreal", "unity"]
    outcomes = api.bake_library(
        "lib", "out", share="../a set", per="object", target=targets, **{**TINY, "memory": 0.25}
    )
    assert {outcome.asset.part for outcome in outcomes if outcome.status == "baked"} == set(names)
    assert {path.name for path in tmp_path.iterdir()} == {"lib", "out"}
    files = contents(Path("out/_a set"))
    assert len(files) == len(set(map(str.casefold, files)))
    for outcome in outcomes:
        member = api.Impostor.open(outcome.sidecar)
        assert member.sidecar.source["part"] == outcome.asset.part and f"godot/{member.name}.tscn" in files
    assert "<i>" not in Path("out/octaview-contact-sheet.html").read_text()

    # Whichever name would give one of its files to a second asset is not given out.
    forms = [file.split("木") for file in files if "木" in file]
    for (folder, longer), (other, shorter) in ((a, b) for a in forms for b in forms if a != b):
        if folder == other and longer.endswith(shorter):
            wanted = "oak" + longer.removesuffix(shorter)
            assert MemberNames(["oak"]).take(wanted) != wanted


@pytest.mark.slow
@pytest.mark.parametrize("preset", list(filter(is_built_in, preset_files())))
def test_every_preset_can_be_shared(preset):
    model("red")
    settings = {"grid": 2, "size": 32, "views": 2, "samples": 1}
    (outcome,) = api.bake_library("lib", "out", preset=preset, share="meadow", **settings)
    assert outcome.status == "baked" and colour("red") == (1, 0, 0)


def test_the_panel_shares_a_collection_and_its_preset_knows_the_set(scene, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    for name in ("red", "green"):
        models.link(name, models.mesh(material=models.paint(COLOURS[name])))
    save(tmp_path / "kit.blend")
    for name, value in TINY.items():
        setattr(scene.octaview_bake, name, value)
    scene.octaview_library.share = "meadow"
    bpy.ops.octaview.save_preset(preset="Meadow")
    scene.octaview_library.share, scene.octaview_bake.memory = "", 0
    bpy.ops.octaview.use_preset(preset="Meadow")
    assert (scene.octaview_library.share, scene.octaview_bake.memory) == ("meadow", TINY["memory"])
    assert bpy.ops.octaview.bake_library(directory=str(tmp_path / "out")) == {"FINISHED"}
    assert (colour("red"), colour("green")) == ((1, 0, 0), (0, 1, 0))


def test_in_blender_the_assets_share_images_and_node_groups():
    def shown():
        """Each impostor's colour, and how many images and samplers they have between them."""
        objects, camera = sorted(impostors(), key=lambda obj: obj.name), front_camera(width=4)
        hues = ""
        for obj in objects:
            camera.location = obj.location.x, -9999, 0
            camera.data.clip_end = 20000
            hues += hue(picture(*(other for other in objects if other != obj)))
        samplers = [tree for tree in bpy.data.node_groups if "ov_blend" in tree.name]
        return hues, len([image for image in bpy.data.images if image.packed_file]), len(samplers)

    model("red"), model("green", shape="cone", Roughness=0.9)
    share(target=["blender"])
    bpy.ops.wm.open_mainfile(filepath=str(Path("out/meadow/blender/meadow.blend").absolute()))
    assert shown() == ("GR", 2, 1) and all(obj.modifiers for obj in impostors())
    model("red", COLOURS["blue"])
    start()
    api.add_impostor("out/meadow/meadow.octaview.json")
    assert shown() == ("GR", 2, 1)
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("scene.blend").absolute()))
    share()
    bpy.ops.wm.open_mainfile(filepath=str(Path("scene.blend").absolute()))
    api.add_impostor("out/meadow/meadow.octaview.json")
    assert shown() == ("GB", 2, 1)
