"""Finding assets, naming their folders, recovering from a kill, and the reports."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path, PurePosixPath, PureWindowsPath
from urllib.parse import unquote

import numpy as np
import pytest
from octaview.batch import cards
from octaview.batch.claims import claim, file_assets
from octaview.batch.entries import News
from octaview.batch.inputs import find_files, shard
from octaview.batch.job_template import write_template
from octaview.batch.outcomes import Outcome
from octaview.batch.summary import CONTACT_SHEET, SUMMARY, write_reports
from octaview.errors import OctaviewError
from octaview.files.names import safe_name
from octaview.files.png import encode_png
from octaview.files.staging import recover, staging_in
from octaview.formats.impostor import sources
from octaview.formats.impostor.folder_names import IMPOSTORS
from octaview.formats.impostor.sidecar import Sidecar, read_sidecar
from octaview.formats.impostor.verdict import Verdict
from octaview.formats.models.digests import digest, reference_digests
from octaview.settings.bake import BakeSettings
from octaview.settings.batch import BatchSettings

AWKWARD = [
    *(
        "two words",
        'it\'s "so"',
        "../../up",
        "a/b\\c",
        "..",
        "<img src=x onerror=alert(1)>",
        "a&amp;b #1 50%?",
    ),
    *("나무", "松树", "CON", "aux.tree", "com¹", "nul .x", "line\nbreak", "javascript:alert(1)", "松" * 80),
]
MARKUP = "&lt;b&gt;" if sys.platform == "win32" else "<b>"  # as a folder's name


def files(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name, encoding="utf-8")
    return [folder / name for name in names]


def publish(out, asset, references=()):
    """Write the files of an impostor under the name that the asset gets."""
    out.mkdir(exist_ok=True)
    with claim(IMPOSTORS, out, asset) as (name, _):
        maps = {kind: f"{name}_{kind}.png" for kind in ("albedo", "normal", "orm")}
        for map_file in files(out / name, *maps.values()):
            map_file.write_bytes(encode_png(np.zeros((64, 64, 3), np.uint8)))
        file = Path(asset.file)
        digests = digest(file), reference_digests(file, references)
        source = sources.source_record(
            asset, out, BakeSettings(), *digests, [asset.part] if asset.part else None
        )
        path = sources.sidecar_path(out, name)
        path.write_bytes(Sidecar("hemi", 4, 64, [0, 0, 0], [0, 0, 0], 1.0, maps, source=source).encode())
    return path


def alone(file):
    return file_assets([file])[0]


def test_folders_are_searched_in_any_case_and_each_file_is_found_once(tmp_path):
    wanted = files(tmp_path, *(f"a/b/m.{s}" for s in ("BLEND", "Fbx", "GLTF", "Usdz", "glb", "obj", "usd")))
    files(tmp_path, "m.blend1", "m.png", "._m.glb", ".git/m.obj", "folder.glb/notes.txt")
    (tmp_path / "a/b/loop").symlink_to(tmp_path)
    assert find_files([tmp_path, wanted[0], tmp_path / "a/../a"]) == wanted
    with pytest.raises(OctaviewError, match="holds no assets"):
        find_files([tmp_path / "folder.glb"])


def test_a_folder_is_listed_in_one_order_on_every_system(tmp_path):
    wanted = files(tmp_path, "Birch.glb", "ash.glb")
    assert find_files([tmp_path]) == wanted


def test_machines_with_other_systems_mounts_and_shells_share_out_every_file_once():
    names = ["ash.glb", "Birch.glb", "north/oak.glb", "South/oak.glb", "Yew.glb"]
    linux = [PurePosixPath("/mnt/library", name) for name in names]
    windows = [PureWindowsPath("Z:/", name) for name in sorted(names)]
    baked = [file.relative_to("/mnt/library") for file in shard(linux, 1, 2)]
    baked += [file.relative_to("Z:/") for file in shard(windows, 2, 2)]
    assert sorted(file.as_posix() for file in baked) == sorted(names)


def test_wildcards_that_the_shell_left_are_expanded(tmp_path):
    birch, ash, _, odd = files(tmp_path / "set [1]", "Birch.glb", "ash.glb", "ash.obj", "[a]sh.fbx")
    assert find_files([ash.with_name("*.glb")]) == [birch, ash]
    assert find_files([tmp_path / "se? [1]/*.fbx", odd]) == [odd]
    assert find_files([tmp_path / "*.usd"]) == [tmp_path / "*.usd"]


def test_what_a_bake_wrote_into_the_library_is_no_asset(tmp_path):
    (oak,) = files(tmp_path, "oak/oak.glb")
    path = publish(tmp_path, alone(oak))
    sidecar = read_sidecar(path)
    path.write_bytes(replace(sidecar, maps={**sidecar.maps, "orm": "blender/oak.blend"}).encode())
    files(path.parent, "blender/oak.blend")
    assert find_files([tmp_path]) == [oak]


def test_namesakes_get_telling_names_in_any_order():
    names = {
        "a/tree.glb": "a_tree",
        "b/Tree.glb": "b_Tree",
        "a/rock.glb": "rock_glb",
        "a/rock.fbx": "rock_fbx",
        "c/fern.obj": "fern",
    }
    for order in (list(names), list(names)[::-1]):
        assert [asset.name for asset in file_assets([Path("/", n) for n in order])] == [
            names[n] for n in order
        ]


def test_names_stay_apart_whatever_they_fall_back_on():
    names = [
        "a/x.glb",
        "b/a/x.glb",
        "a/x.GLB",
        "a_x.glb",
        "x_glb.obj",
        "é.glb",
        "e\u0301.glb",
        "a:b.obj",
        "a?b.obj",
    ]
    names += [f"{'long' * 40}{n}.obj" for n in range(2)]
    assert len({asset.name.lower() for asset in file_assets([Path("/", n) for n in names])}) == len(names)


def test_another_source_never_takes_a_folder_and_each_keeps_its_own(tmp_path):
    first, second = files(tmp_path, "a/oak.glb", "b/OAK.glb")
    for assets in ([alone(first), alone(second)], file_assets([first, second])):
        assert [publish(tmp_path / "out", asset).parent.name for asset in assets] == ["oak", "b_OAK"]


@pytest.mark.parametrize("with_output", [True, False])
def test_a_moved_library_keeps_its_impostors(tmp_path, with_output):
    oak, bark = files(tmp_path, "old/lib/oak.glb", "old/lib/bark.png")
    publish(tmp_path / ("old/out" if with_output else "out"), alone(oak), [bark])
    (tmp_path / "old").rename(tmp_path / "new")
    out, moved = tmp_path / ("new/out" if with_output else "out"), alone(tmp_path / "new/lib/oak.glb")
    with claim(IMPOSTORS, out, moved) as (name, earlier):
        assert name == "oak" and sources.is_current(earlier, out / name, moved, BakeSettings())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_file_name_that_is_not_utf8_finds_its_impostor_again(tmp_path):
    oak = tmp_path / os.fsdecode(b"ch\xeane.obj")
    oak.touch()
    assert publish(tmp_path / "out", alone(oak)) == publish(tmp_path / "out", alone(oak))


@pytest.mark.parametrize(
    "change", ["nothing", "source", "texture", "settings", "version", "map", "empty map"]
)
def test_what_makes_an_impostor_out_of_date(tmp_path, monkeypatch, change):
    oak, bark = files(tmp_path, "oak.glb", "bark.png")
    path = publish(tmp_path / "out", alone(oak), [bark])
    for name, file in {"source": oak, "texture": bark}.items():
        file.write_text(file.name + "!" * (change == name))  # the date alone is no change
    if change == "version":
        monkeypatch.setattr(sources, "version", lambda: "99")
    if change == "map":
        path.with_name("oak_orm.png").unlink()
    if change == "empty map":
        path.with_name("oak_orm.png").write_bytes(b"")
    settings = BakeSettings(samples=3) if change == "settings" else BakeSettings()
    assert sources.is_current(read_sidecar(path), path.parent, alone(oak), settings) == (change == "nothing")


def test_a_folder_is_held_by_one_at_a_time_and_a_later_format_is_left_alone(tmp_path):
    oak = alone(*files(tmp_path, "oak.glb"))
    with claim(IMPOSTORS, tmp_path, oak) as first, claim(IMPOSTORS, tmp_path, oak) as second:
        assert first and not second
    publish(tmp_path, oak).write_text('{"format": 3}')
    with pytest.raises(OctaviewError, match=r"later Octaview.*will not be replaced"):
        publish(tmp_path, oak)


KILLED_WHILE_PUBLISHING = """
import os, runpy, shutil, sys, pathlib
runpy.run_path(sys.argv[1])
from octaview.files.staging import staged_folder
moves, move = iter(range(1, 99)), shutil.move
shutil.move = lambda *paths: (move(*paths), next(moves) == int(sys.argv[3]) and os._exit(9))
with staged_folder(pathlib.Path(sys.argv[2]), "index", lambda _: ["index", "a"]) as staging:
    for name in ("index", "a", "b"):
        (staging / name).write_text("new")
"""


@pytest.mark.parametrize("moves", range(1, 6))
def test_a_kill_between_any_two_moves_is_undone(tmp_path, moves):
    folder = tmp_path / "oak"
    files(folder, "index", "a", "notes")
    checkout = Path(__file__).parents[2] / "scripts/checkout.py"
    assert subprocess.call([sys.executable, "-c", KILLED_WHILE_PUBLISHING, checkout, folder, str(moves)]) == 9
    assert (folder / "index").exists() == (moves == 5)
    with staging_in(tmp_path) as in_use:
        recover(tmp_path)
        assert in_use.exists()
    assert {path.name: path.read_text() for path in folder.iterdir()} == {
        n: n for n in ("index", "a", "notes")
    }
    assert list(tmp_path.iterdir()) == [folder]


def test_names_that_windows_reserves():
    assert [safe_name(name) for name in ("com¹", "nul .x", " CON", "console")] == [
        "_com¹",
        "_nul .x",
        "_CON",
        "console",
    ]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, [name for name, _ in attributes]))
        self.links += [
            unquote(value) for name, value in attributes if name in ("href", "src") and "#" not in value
        ]

    def handle_data(self, data):
        self.text += data


def test_awkward_names_stay_in_the_folder_and_stay_text(tmp_path):
    def page(out, names):
        assets = [sources.Asset(str(tmp_path / "kit.blend"), safe_name(n), "object", n) for n in names]
        outcomes = [Outcome(asset, "baked", publish(out, asset), asset.part) for asset in assets]
        outcomes += [Outcome(replace(asset, file=asset.part), "failed", None, asset.part) for asset in assets]
        write_reports(out, News(outcomes))
        return Page((out / CONTACT_SHEET).read_text(encoding="utf-8"))

    awkward = page(tmp_path / MARKUP, AWKWARD)
    assert [path.name for path in tmp_path.iterdir()] == [MARKUP]
    assert len(list(tmp_path.glob(f"{MARKUP}/*/*.octaview.json"))) == len(AWKWARD)
    assert awkward.tags == page(tmp_path / "plain", list(map(str, range(len(AWKWARD))))).tags
    assert all(name in awkward.text for name in AWKWARD)
    assert len(awkward.links) == 5 * len(AWKWARD)
    assert all((tmp_path / MARKUP / link).is_file() for link in awkward.links)


def test_the_summary_gathers_runs_and_forgets_what_is_over(tmp_path):
    oak, elm, ash = file_assets(files(tmp_path, "oak.glb", "elm.glb", "ash.glb"))
    out = tmp_path / "out"

    def report(*outcomes):
        write_reports(out, News(outcomes, whole_files=[outcome.asset.file for outcome in outcomes]))
        return [
            (Path(a["file"]).stem, a["status"]) for a in json.loads((out / SUMMARY).read_bytes())["assets"]
        ]

    report(Outcome(oak, "baked", publish(out, oak)), Outcome(elm, "failed"))
    assert report(Outcome(ash, "failed")) == [("ash", "failed"), ("elm", "failed"), ("oak", "baked")]
    Path(ash.file).unlink()
    assert report(Outcome(elm, "baked", publish(out, elm))) == [("elm", "baked"), ("oak", "baked")]


def verdict(grade, wrong):
    return Verdict(grade, "Headline", "Detail.", "Advice.", 1.0, wrong)


def test_the_sheet_has_the_worst_first_whichever_run_baked_it(tmp_path):
    verdicts = {"a": verdict("good", 0.01), "b": verdict("poor", 0.3), "c": verdict("far", 0.2)}
    verdicts |= {"d": verdict("poor", 0.5), "e": verdict("good", 0.05), "f": verdict("good", 0.0)}
    for name, each in verdicts.items():
        asset = alone(*files(tmp_path, f"{name}.glb"))
        outcome = Outcome(asset, "baked", publish(tmp_path / "out", asset), verdict=each)
        write_reports(tmp_path / "out", News([outcome]))
    (tmp_path / "f.glb").unlink()
    write_reports(tmp_path / "out", News())
    assert re.findall("<h3>(.)", (tmp_path / "out" / CONTACT_SHEET).read_text()) == list("fdbcea")


def test_the_reports_follow_the_folder(tmp_path, monkeypatch):
    out, assets = tmp_path / "old/out", file_assets(files(tmp_path, "old/elm.glb", "old/oak.glb"))
    good = verdict("good", 0.0)
    write_reports(out, News([Outcome(each, "baked", publish(out, each), verdict=good) for each in assets]))
    (tmp_path / "old").rename(tmp_path / "new")
    out, read = tmp_path / "new/out", []
    monkeypatch.setattr(cards, "read_sidecar", lambda path: read.append(path) or read_sidecar(path))

    def report():
        write_reports(out, News())
        entries = json.loads((out / SUMMARY).read_bytes())["assets"]
        return {
            Path(each["file"]).stem: (each["status"], bool(each["verdict"]), each["gone"]) for each in entries
        }

    assert report() == {"elm": ("baked", True, None), "oak": ("baked", True, None)} and not read
    (tmp_path / "new/elm.glb").write_text("changed")
    publish(out, alone(tmp_path / "new/elm.glb"))  # by a run that was killed before it reported
    (tmp_path / "new/oak.glb").rename(tmp_path / "away")
    assert report() == {"elm": ("baked", False, None), "oak": ("baked", True, "file")}
    (tmp_path / "away").rename(tmp_path / "new/oak.glb")
    (out / "elm/elm.octaview.json").write_text("{")
    assert report() == {"elm": ("failed", False, None), "oak": ("baked", True, None)}
    shutil.rmtree(out / "oak")
    assert list(report()) == ["elm"]


@pytest.mark.parametrize("name", [SUMMARY, CONTACT_SHEET, "job.json"])
def test_reports_and_templates_replace_only_their_own(tmp_path, name):
    oak = alone(*files(tmp_path, "oak.glb"))

    def write():
        write_reports(tmp_path, News([Outcome(oak, "failed")]))
        write_template(tmp_path / "job.json", [oak], tmp_path, BakeSettings(), BatchSettings(), ["octaview"])

    write()
    write()
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes().replace(b"\n", b"\r\n"))
    write()
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes().replace(b"oak", b"elm"))
    with pytest.raises(OctaviewError, match="was changed"):
        write()
    (tmp_path / name).write_text("mine")
    with pytest.raises(OctaviewError, match="did not write it"):
        write()
    assert (tmp_path / name).read_text() == "mine"
