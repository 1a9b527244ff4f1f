"""A library's reports stay current, whichever interface writes into its folder."""

import json
import sys
from pathlib import Path

import bpy
import models
import pytest
from folders import append
from library_assets import SMALL, save, start
from octaview import api
from octaview.batch import run
from octaview.batch.summary import CONTACT_SHEET, SUMMARY
from octaview.cli import main
from octaview.errors import UsageError

SPRITES = {"views": 1, "cell": 16, "samples": 1}


@pytest.fixture(autouse=True)
def requests(monkeypatch, tmp_path, worker_here):
    """Workers run in this process, and in the test's folder."""
    sent = []

    class Noting(worker_here):
        def send(self, request):
            sent.append(request)
            super().send(json.loads(json.dumps(request)))

    monkeypatch.setattr(run.Batch, "_start_worker", lambda _: Noting())
    monkeypatch.chdir(tmp_path)
    return sent


def model(name, *shapes):
    start()
    for shape in shapes or ["cube"]:
        models.add(shape)
    return save(Path(f"lib/{name}.blend").absolute())


def listed(key="status"):
    entries = json.loads(Path("out", SUMMARY).read_bytes())["assets"]
    return {entry["name"] or Path(entry["file"]).name: entry[key] for entry in entries}


def page():
    return Path("out", CONTACT_SHEET).read_text(encoding="utf-8")


def command(*arguments):
    return main.run(["bake", *arguments, "-o", "out", "--grid", "2", "--samples", "1"], sys.stdout)


@pytest.mark.parametrize("interface", ["command", "api", "panel"])
def test_one_file_is_repaired_and_baked_into_the_folder(interface):
    model("oak").write_text("damaged")
    api.bake_library("lib", "out", **SMALL)
    assert listed() == {"oak.blend": "failed"}
    model("oak")
    if interface == "command":
        assert command("lib/oak.blend", "--size", "32") == 0
    elif interface == "api":
        api.bake("out", **{**SMALL, "size": 32})
    else:
        bpy.data.objects["cube"].select_set(True)
        bpy.ops.octaview.bake(directory=str(Path("out").absolute()), **{**SMALL, "size": 32})
    assert list(listed().values()) == ["baked"] and all(listed("verdict").values())
    assert "Failed" not in page() and "frames of 16 pixels" in page()


def test_what_has_no_verdict_is_judged_once_and_not_baked_again(requests):
    model("elm"), model("oak", "cone")
    command("lib/elm.blend", "--size", "16")
    assert not any(request.get("judge") for request in requests) and not Path("out", SUMMARY).exists()
    command("lib", "--size", "16", "--shard", "2/2")
    assert [bool(verdict) for verdict in listed("verdict").values()] == [False, True]
    elm, oak = api.bake_library("lib", "out", **SMALL)
    assert (elm.status, oak.status) == ("current", "current") and elm.verdict != oak.verdict
    assert listed("verdict") == {"elm": vars(elm.verdict), "oak": vars(oak.verdict)}

    api.export(oak.sidecar, "threejs")
    assert listed("viewer") == {"elm": None, "oak": "oak/threejs/viewer.html"}
    requests.clear()
    assert [each.verdict for each in api.bake_library("lib", "out", **SMALL)] == [elm.verdict, oak.verdict]
    assert not requests

    api.export(elm.sidecar, "threejs", quality="nearest")
    assert [bool(verdict) for verdict in listed("verdict").values()] == [False, True]


def test_verdicts_can_wait_and_those_that_there_are_stay(requests):
    def judged(**options):
        api.bake_library("lib", "out", **options, **SMALL)
        return [bool(verdict) for verdict in listed("verdict").values()]

    model("elm")
    assert judged(verdicts=False) == [False] and judged() == [True]
    model("oak", "cone")
    assert judged(verdicts=False) == [True, False]
    requests.clear()
    assert judged(verdicts=False) == [True, False] and not requests


def test_a_part_that_has_left_its_file_is_marked():
    for shapes, gone in ((["cone", "cube"], None), (["cube"], "part")):
        model("kit", *shapes)
        api.bake_library("lib", "out", per="object", **SMALL)
        assert listed("gone") == {"cone": gone, "cube": None}
    assert "is no longer in" in page()


def test_a_long_run_reports_on_its_way(monkeypatch, worker_here):
    class Slow(worker_here):
        waits = 0

        def receive(self):
            self.waits += 1
            return None if self.waits % 2 else super().receive()

    monkeypatch.setattr(run, "_SECONDS_PER_REPORT", 0)
    monkeypatch.setattr(run.Batch, "_start_worker", lambda _: Slow())
    seen, inputs = [], ["lost.glb", model("elm"), model("oak")]
    api.bake_library(
        inputs, "out", on_progress=lambda _: seen.append(Path("out", SUMMARY).exists() and listed()), **SMALL
    )
    assert {"elm": "baked"} in seen
    assert listed() == {"elm": "baked", "oak": "baked", "lost.glb": "failed"} and listed("verdict")["elm"]


def test_an_edited_sheet_does_not_stop_a_single_bake(capsys):
    model("oak")
    api.bake_library("lib", "out", **SMALL)
    mine = append(Path("out", CONTACT_SHEET))
    assert "not up to date" in api.bake("out", **SMALL).notes[-1]
    assert command("lib/oak.blend", "--size", "32") == 0 and "not up to date" in capsys.readouterr().err
    assert Path("out", CONTACT_SHEET).read_bytes() == mine


def test_sprite_libraries_from_a_script_and_the_panel():
    model("elm"), model("oak")
    for status in ("baked", "current"):
        outcomes = api.sprite_library("lib", "out", **SPRITES)
        assert listed() == {"elm": status, "oak": status}
    assert outcomes[0].sidecar == Path("out/elm/elm.json").absolute() and "2 sprite sheets" in page()
    with pytest.raises(UsageError, match="cannot share"):
        api.sprite_library("lib", "out", share="set")

    scene = bpy.context.scene
    library = scene.octaview_library
    library.source, library.library, library.share = "FOLDER", str(Path("lib").absolute()), "for impostors"
    for name, value in {**SPRITES, "views": 3}.items():
        setattr(scene.octaview_sprites, name, value)
    assert bpy.ops.octaview.sprite_library(directory=str(Path("out").absolute())) == {"FINISHED"}
    assert page().count("3 sprites in") == 2
    api.sprites("out", **SPRITES)
    assert page().count("3 sprites in") == 1 and len(listed()) == 2
