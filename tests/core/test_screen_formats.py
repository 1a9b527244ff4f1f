from pathlib import Path

import pytest
from octaview.errors import OctaviewError, UsageError
from octaview.files.destinations import numbered
from octaview.formats.screen.points_file import read_points
from octaview.formats.screen.unreal_text import location_text, parse_transform, rotation_text
from octaview.settings.frames import parse_frames

CLEAN = (["Door", "나무"], [[1.5, -2, 1234.25], [0, 0.125, 3]])


@pytest.fixture
def read(tmp_path):
    def run(text, **options):
        (tmp_path / "points.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        names, points = read_points(tmp_path / "points.csv", **options)
        return names, points.tolist()

    return run


@pytest.mark.parametrize(
    "text",
    [
        "name,x,y,z\nDoor,1.5,-2,1234.25\n나무,0,0.125,3\n",
        "\ufeffName,X,Y,Z\r\nDoor,1.5,-2,1234.25\r\n나무,0,0.125,3",
        "name,x,y,z\rDoor,1.5,-2,1234.25\r나무,0,0.125,3\r",
        "sep=;\nname;x;y;z\nDoor;1,5;-2;1.234,25\n나무;0;0,125;3\n",
        "name\tx\ty\tz\nDoor\t1.5\t\N{MINUS SIGN}2\t1,234.25\n나무\t0\t1.25E-01\t3\n",
        'Survey,,,,\n,,,,\nname, x , y, z,\n"Door", "1.5",-2,"1,234.25",\n,,,,\n\n나무,0,.125,+3,\n',
        "note,Z (m),Location X,pos_y,label\nok,1234.25,1.5,-2,Door\n,3,0,0.125,나무\n",
        "Door,1.5,-2,1234.25\n나무,0,0.125,3\n",
        "Door;1,5;-2;1 234,25\n나무;0;0,125;3\n",
    ],
)
def test_points_as_people_save_them(read, text):
    assert read(text) == CLEAN


def test_points_with_no_names(read):
    assert read("1,2,3\n4,5,6\n") == (["Point 1", "Point 2"], [[1, 2, 3], [4, 5, 6]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,x,y,z\nA,1,2,3\nB,1,two,3\n", "line 3: 'two' is not a number"),
        ("name,x,y,z\nA,1,2\n", "line 2: a coordinate is missing"),
        ("name,x,y,z\nA,1,5,2,5,3,5\n", "line 2: it has 7 values"),
        ("name;x;y;z\nA;1,234;2;3\n", "line 2: '1,234' may hold a decimal mark or a thousands"),
        ("name;x;y;z\nA;1,5;2.5;3\n", "line 2: '2.5' is not a number"),
        ("name,x,y,z\nA,nan,2,3\n", "line 2: 'nan'"),
        ("name,x,y,z\nA,1e999,2,3\n", "line 2: '1e999'"),
        ("name,x (cm),y (cm),z (cm)\nA,1,2,3\n", "line 1: 'x .cm.' is not in the unit"),
        ("name,x,y\nA,1,2\n", "line 1: there are no columns x, y and z"),
        ("name,x,y,z\nA,1,2,3\nB,1,1,1\nTotal,2,3,4\n", "line 4: this row sums"),
        ("name,x,y,z\n", "line 1: no points"),
        ("", "line 1"),
        ("name,x,y,z\nTür,1,2,3\n".encode("cp1252"), "line 2: this is not UTF-8"),
        ("name,x,y,z\nA,1,2,3\n".encode("utf-16"), "line 1: this is not UTF-8"),
    ],
)
def test_bad_points_name_the_line_and_cause(read, text, message):
    with pytest.raises(OctaviewError, match=message):
        read(text)


def test_the_decimal_mark_can_be_given(read):
    assert read("x;y;z\n1,234;2;3\n", decimal="comma")[1] == [[1.234, 2, 3]]
    assert read("x;y;z\n1,234;2;3\n", decimal="point")[1] == [[1234, 2, 3]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(X=-120.500000,Y=0.000000,Z=92.000000)", ((-120.5, 0, 92), None)),
        ("(Pitch=-15.000000,Yaw=179.999000,Roll=0.000000)\r\n", (None, (-15, 179.999, 0))),
        ("X=1.000 Y=2.000 Z=3e2 P=4.0 Y=5.0 R=-6", ((1, 2, 300), (4, 5, -6))),
        (location_text((1, 2, 3)) + rotation_text((4, 5, 6)), ((1, 2, 3), (4, 5, 6))),
    ],
)
def test_unreal_clipboard(text, expected):
    assert parse_transform(text) == expected


@pytest.mark.parametrize("text", ["", "1,2,3", "(X=1,Y=2)", "(X=1,Y=2,Z=3,5)", "Begin Actor (X=1,Y=2,Z=3)"])
def test_other_clipboards_are_refused(text):
    with pytest.raises(OctaviewError, match="Copy"):
        parse_transform(text)


def test_frames():
    assert [parse_frames(text) for text in ("7", "1-3", " -5--4 ")] == [
        range(7, 8),
        range(1, 4),
        range(-5, -3),
    ]
    for text in ("5-1", "a", "1-", "1-999999999", "2000000"):
        with pytest.raises(UsageError):
            parse_frames(text)


def test_numbered_files():
    assert numbered(Path("a/b.png"), [7]) == [Path("a/b.png")]
    assert numbered(Path("a/b.png"), [7, 8]) == [Path("a/b_0007.png"), Path("a/b_0008.png")]
    assert numbered(Path("#/b##.png"), [7]) == [Path("#/b07.png")]
