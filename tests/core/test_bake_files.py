"""Presets, sidecars and the output folder."""

import json
import shutil

import pytest
from octaview.errors import OctaviewError, UsageError
from octaview.files.names import safe_name
from octaview.files.staging import staged_folder
from octaview.formats.impostor.sidecar import read_sidecar
from octaview.settings.presets import bake_settings, preset_files

SIDECAR = {
    "format": 1,
    "layout": "hemi",
    "grid": 16,
    "size": 2048,
    "pivot": [0, 0, 0],
    "center": [0.1, 0.0, 3.4],
    "radius": 4.2,
    "maps": {"albedo": "oak_albedo.png", "normal": "oak_normal.png", "orm": "oak_orm.png"},
}


def test_defaults():
    settings = bake_settings()
    layout = settings.atlas_layout
    assert not settings.fits
    assert (layout.name, layout.grid, layout.size, settings.samples, settings.renderer) == (
        "hemi",
        16,
        2048,
        16,
        "auto",
    )


@pytest.mark.parametrize("name", preset_files())
def test_a_built_in_preset_changes_something_and_yields_to_overrides(name):
    assert bake_settings(name) != bake_settings()
    assert bake_settings(name, size=777).size == 777


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_preset_as_notepad_saves_it(tmp_path, encoding):
    (tmp_path / "mine.json").write_bytes('{\r\n "grid": 12.0,\r\n "maps": ["lit"]\r\n}\r\n'.encode(encoding))
    assert bake_settings(tmp_path / "mine.json") == bake_settings(grid=12, maps=["lit"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"gird": 8}', "Did you mean 'grid'"),
        ('{"grid": 200}', "nearest valid value is 64"),
        ('{"grid": true}', "whole number"),
        ('{"elevation": NaN}', "from -90 to 90"),
        ('{"layout": "hemisphere"}', "Did you mean 'hemi'"),
        ('{"maps": "lit"}', "must be a list"),
        ('{"grid": 8, "grid": 9}', "given twice"),
        ('{"grid": 8,\n}', r"line \d"),
        ("[]", "one JSON object"),
        ('{"grid": 64, "size": 256}', "512 or more"),
    ],
)
def test_a_bad_preset_names_the_cause(tmp_path, text, message):
    (tmp_path / "mine.json").write_text(text)
    with pytest.raises(UsageError, match=message):
        bake_settings(tmp_path / "mine.json")


def test_a_mistyped_preset_name():
    with pytest.raises(UsageError, match="Did you mean 'foliage'"):
        bake_settings("folige")


def test_the_smallest_sidecar_reads_and_writes(tmp_path):
    path = tmp_path / "oak.octaview.json"
    path.write_text(json.dumps(SIDECAR), encoding="utf-8-sig")
    assert json.loads(read_sidecar(path).encode()).items() >= SIDECAR.items()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "later Octaview"),
        ({"radus": 1}, "Did you mean 'radius'"),
        ({"radius": 0}, "above 0"),
        ({"center": [1, 2]}, "three numbers"),
        ({"maps": {**SIDECAR["maps"], "orm": "../secret.png"}}, "in its folder"),
    ],
)
def test_a_bad_sidecar_names_the_cause(tmp_path, change, message):
    (tmp_path / "oak.octaview.json").write_text(json.dumps({**SIDECAR, **change}))
    with pytest.raises(OctaviewError, match=message):
        read_sidecar(tmp_path / "oak.octaview.json")


def test_safe_names():
    names = ["../up", "a/b\\c", "..", "CON", "nul.txt", '<b>"x"', "나무 松", "end. "]
    assert list(map(safe_name, names)) == [
        "_up",
        "a_b_c",
        "_",
        "_CON",
        "_nul.txt",
        "_b__x_",
        "나무 松",
        "end",
    ]
    assert len(safe_name("松" * 200).encode()) == 120


def contents(folder):
    return {path.name: path.read_text() for path in folder.rglob("*") if path.is_file()}


def publish(folder, ours, **files):
    with staged_folder(folder, "index", lambda _: ours) as staging:
        for name, text in files.items():
            (staging / name).write_text(text)


def test_a_new_set_supersedes_ours_and_spares_the_rest(tmp_path):
    publish(tmp_path / "oak", [], index="1", a="1", stale="1")
    (tmp_path / "oak/notes").write_text("mine")
    publish(tmp_path / "oak", ["index", "a", "stale"], index="2", a="2")
    assert contents(tmp_path) == {"index": "2", "a": "2", "notes": "mine"}
    with pytest.raises(OctaviewError, match="did not write it"):
        publish(tmp_path / "oak", ["index", "a"], index="3", notes="3")
    assert contents(tmp_path) == {"index": "2", "a": "2", "notes": "mine"}


@pytest.mark.parametrize("failing", range(4))
def test_a_failed_move_leaves_the_earlier_set_whole(tmp_path, monkeypatch, failing):
    publish(tmp_path / "oak", [], index="1", a="1")
    calls, move = iter(range(99)), shutil.move

    def flaky(source, target):
        if next(calls) == failing:
            raise PermissionError(13, "Permission denied")
        move(source, target)

    monkeypatch.setattr(shutil, "move", flaky)
    with pytest.raises(OctaviewError, match="Permission denied"):
        publish(tmp_path / "oak", ["index", "a"], index="2", a="2")
    assert contents(tmp_path) == {"index": "1", "a": "1"}
