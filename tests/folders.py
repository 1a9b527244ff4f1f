"""Look at and edit output folders as a user would."""

import json
import tarfile
from pathlib import Path


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def visible_files(folder):
    return {name: data for name, data in contents(folder).items() if not name.startswith(".")}


def append(path, text="\n\n; mine\n"):
    path.write_bytes(path.read_bytes() + text.encode())
    return path.read_bytes()


def substitute(path, old, new):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
    return path.read_bytes()


def edit_json(path, without=(), **values):
    kept = {key: value for key, value in json.loads(path.read_bytes()).items() if key not in without}
    path.write_text(json.dumps({**kept, **values}, indent=4))


def check_out_on_windows(folder):
    """What Git's autocrlf does."""
    for name, data in contents(folder).items():
        if b"\0" not in data[:8000]:
            (folder / name).write_bytes(data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))


def first_release(folder):
    """Unpack what release 0.1 wrote for a cube "Tree" in /project/scene.blend, and for the library lib/."""
    with tarfile.open(Path(__file__).with_name("first_release.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder
