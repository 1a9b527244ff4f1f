"""The classes file, against a real YAML reader and writer."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from octaview.errors import OctaviewError
from octaview.files.ledger import Writer
from octaview.formats.screen.classes_file import CLASSES_FILE, ClassesFile

NAMES = [
    "Tree",
    "a\x7fb\x85\u2028\ufeff\uffff",
    "it's: #1, [x]",
    '"나무" \\n 🌲',
    "no",
    "7",
    "many words " * 5 + "end",
]


def add(folder, *names):
    known = ClassesFile.read(folder)
    known.path.write_bytes(known.with_classes([*known.names, *names]))
    return yaml.safe_load(known.path.read_bytes())


def test_any_name_can_be_read(tmp_path):
    assert add(tmp_path, *NAMES) == {"names": dict(enumerate(NAMES))}
    assert ClassesFile.read(tmp_path).names == NAMES


@pytest.mark.parametrize("flow", [False, None])
@pytest.mark.parametrize("form", [list, lambda names: dict(enumerate(names))], ids=["list", "numbers"])
@pytest.mark.parametrize(("ending", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_a_file_that_a_tool_has_rewritten_is_added_to(tmp_path, form, flow, ending, encoding):
    data = {"names": form(NAMES), "nc": len(NAMES), "train": "images", "val": ["a", "b"]}
    text = yaml.safe_dump(data, default_flow_style=flow)
    (tmp_path / CLASSES_FILE).write_text(text, encoding=encoding, newline=ending)
    assert ClassesFile.read(tmp_path).names == NAMES
    assert add(tmp_path, "Rock") == {**data, "names": form([*NAMES, "Rock"]), "nc": len(NAMES) + 1}


def test_remarks_and_the_first_releases_raw_characters(tmp_path):
    text = 'path: .\nnames:  # ours\n    0: "a\x7f"  # first\n\n    # then\n    1: b c \n# end\ntrain: x'
    (tmp_path / CLASSES_FILE).write_text(text)
    assert add(tmp_path, "d") == {"path": ".", "names": {0: "a\x7f", 1: "b c", 2: "d"}, "train": "x"}
    assert all(remark in (tmp_path / CLASSES_FILE).read_text() for remark in ("# ours", "# first", "# end"))


@pytest.mark.parametrize(
    "text", ["train: x\n", "names:\n  1: a\n", "names:\n  0: a\n  0: b\n", "names:\n  0: a\n  b\n"]
)
def test_unclear_classes_are_refused(tmp_path, text):
    (tmp_path / CLASSES_FILE).write_text(text)
    with pytest.raises(OctaviewError, match=CLASSES_FILE):
        ClassesFile.read(tmp_path)


def test_tasks_that_share_a_folder_lose_no_record(tmp_path):
    for content in (b"first", b"second"):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(Writer().write, ([(tmp_path / f"{n}.txt", content)] for n in range(24))))
    assert [path.read_bytes() for path in tmp_path.glob("*.txt")] == [b"second"] * 24
