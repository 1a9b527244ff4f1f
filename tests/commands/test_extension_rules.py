"""The zip keeps the rules of extensions.blender.org."""

import ast
import shutil
import subprocess
import sys
import tomllib
from pathlib import PurePosixPath
from zipfile import ZipFile

# Each stands for all that is inside it, too.
REFUSED = {
    "starts threads": ("threading", "_thread", "queue", "concurrent", "multiprocessing", "asyncio"),
    "runs text as code": ("eval", "exec", "compile", "__import__", "runpy", "marshal", "pickle"),
    "meddles with imports": ("sys.modules", "sys.path", "sys.meta_path", "sys.path_hooks", "site"),
    "goes online": ("socket", "http", "urllib.request", "ftplib", "requests"),
    "installs packages": ("pip", "ensurepip", "venv"),
}
SHIPPED_WITH_BLENDER = {
    *("bpy", "bpy_extras", "bmesh", "mathutils", "gpu", "gpu_extras", "blf", "imbuf"),
    *("io_scene_fbx", "pxr", "numpy", *sys.stdlib_module_names),
}


def imports(tree):
    """(Local name, full name) of each absolute import."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.asname or alias.name, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from ((alias.asname or alias.name, f"{node.module}.{alias.name}") for alias in node.names)


def names_used(tree):
    imported = dict(imports(tree))
    yield from (full for _, full in imports(tree))
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in imported:
            yield f"{imported[node.value.id]}.{node.attr}".removeprefix("builtins.")
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id not in imported:
            yield node.func.id


def faults_of_code(source):
    tree = ast.parse(source)
    for name in set(names_used(tree)):
        for fault, refused in REFUSED.items():
            if any(f"{name}.".startswith(f"{each}.") for each in refused):
                yield fault
    if any(full.partition(".")[0] not in SHIPPED_WITH_BLENDER for _, full in imports(tree)):
        yield "imports what Blender lacks"
    if b"app.handlers" in source and any(map(empties_a_list, ast.walk(tree))):
        yield "may take others' handlers"


def empties_a_list(node):
    """Unlike `remove`, which names what it takes."""
    if isinstance(node, ast.Subscript):
        return not isinstance(node.ctx, ast.Load)
    return isinstance(node, ast.Attribute) and node.attr in ("clear", "pop")


def offences(archive):
    found = set()
    with ZipFile(archive) as files:
        for path in map(PurePosixPath, files.namelist()):
            if path.suffix == ".py":
                found.update(f"{path} {fault}" for fault in faults_of_code(files.read(str(path))))
            elif path.suffix in (".pyc", ".pyd", ".so", ".dll", ".dylib", ".exe"):
                found.add(f"{path} cannot be reviewed")
    return sorted(found)


def test_no_file_offends(archive):
    assert offences(archive) == []


def test_the_manifest_is_valid_and_asks_for_files_and_no_network(archive, blender):
    subprocess.run(
        [blender.executable, "--factory-startup", "-c", "extension", "validate", archive], check=True
    )
    with ZipFile(archive) as files:
        assert {"__init__.py", "LICENSE"} <= set(files.namelist())
        manifest = tomllib.loads(files.read("blender_manifest.toml").decode())
    assert set(manifest["permissions"]) == {"files", "clipboard"}
    assert manifest["license"] == ["SPDX:GPL-3.0-or-later"]


def test_each_kind_of_offence_is_noticed(archive, tmp_path):
    added = {
        "a.py": ("def f():\n from concurrent.futures import ThreadPoolExecutor", "starts threads"),
        "b.py": ("import threading as t", "starts threads"),
        "c.py": ("exec('1')", "runs text as code"),
        "d.py": ("import sys as s\ns.modules['x'] = s", "meddles with imports"),
        "e.py": ("from sys import path", "meddles with imports"),
        "f.py": ("from urllib import request", "goes online"),
        "g.py": ("import ensurepip", "installs packages"),
        "h.py": ("from octaview import api", "imports what Blender lacks"),
        "i.py": ("import bpy\nbpy.app.handlers.render_pre.clear()", "may take others' handlers"),
        "j.py": ("from bpy.app.handlers import load_post as h\ndel h[:]", "may take others' handlers"),
        "k.pyc": ("", "cannot be reviewed"),
    }
    spoilt = shutil.copy(archive, tmp_path)
    with ZipFile(spoilt, "a") as files:
        for name, (text, _) in added.items():
            files.writestr(name, text)
    assert set(offences(spoilt)) - set(offences(archive)) == {
        f"{name} {fault}" for name, (_, fault) in added.items()
    }
