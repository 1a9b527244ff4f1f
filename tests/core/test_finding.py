"""Where the search for a model's files looks, and where it does not."""

import os

import pytest
from octaview.formats.models.finding import Finder


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name, encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "files", "expected"),
    [
        ("..\\Shared\\BARK.png", ["shared/bark.png", "oak/sub/bark.png"], "shared/bark.png"),
        (
            "C:\\art\\winter\\bark.png",
            ["oak/a/summer/bark.png", "oak/a/Winter/bark.png"],
            "oak/a/Winter/bark.png",
        ),
        ("/home/me/bark.png", ["oak/bark.png", "oak/old/bark.png"], "oak/bark.png"),
        ("bark.png", ["Textures/bark.png"], "Textures/bark.png"),
        ("\N{LATIN SMALL LETTER E WITH ACUTE}.png", ["oak/e\u0301.png"], "oak/e\u0301.png"),
        ("C:\\elm\\bark.png", ["oak/all/elm/bark.png", "oak/all/elm/tree.fbx"], "oak/all/elm/bark.png"),
        ("bark.png", ["oak/fbx/bark.png", "oak/fbx/oak.fbx"], "oak/fbx/bark.png"),
        ("bark.png", ["oak/elm/maps/bark.png", "oak/elm/elm.fbx"], None),
        ("bark.png", ["elm/bark.png", "bark.png", "oak/.git/bark.png"], None),
        ("oak_albedo.png", ["oak/out/oak/oak_albedo.png", "oak/out/oak/oak.octaview.json"], None),
        ("x" * 5000, [], None),
        ("a\0.png", [], None),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_what_is_found(tmp_path, name, files, expected):
    make(tmp_path, "oak/oak.obj", *files)
    found = Finder(tmp_path / "oak/oak.obj").find(name)
    assert found == tmp_path / expected if expected else not os.access(str(found).replace("\0", ""), os.F_OK)


def test_a_large_library_is_read_once_and_in_part(tmp_path, monkeypatch):
    make(tmp_path, *(f"{number}/maps/other.png" for number in range(600)), "textures/bark.png")
    (tmp_path / "0/loop").symlink_to(tmp_path)
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda folder: listed.append(folder) or scandir(folder))
    for number in range(5):
        assert Finder(tmp_path / f"{number}.obj").find("C:\\bark.png") == tmp_path / "textures/bark.png"
    assert len(listed) < 250
