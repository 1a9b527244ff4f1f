"""`octaview bake` and `demo`, the zip and the wheel."""

import json
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import numpy as np
import pytest
from blenders import NO_GRAPHICS
from PIL import Image

ROOT = Path(__file__).parents[2]
WEDGE = "o Wedge\nv 0 0 0\nv 2 0 0\nv 0 1 0\nv 0 0 3\nf 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n"
SMALL = ("--grid", "2", "--size", "32")


@pytest.fixture
def wedge(tmp_path):
    (tmp_path / "wedge.obj").write_text(WEDGE)
    return tmp_path / "wedge.obj"


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=600, **options)


@pytest.mark.long
def test_demo(octaview, tmp_path):
    result = octaview("demo", "-o", "demo")
    assert result.returncode == 0, result.stderr
    assert all(name in result.stdout for name in ("Tree", "Rock", "Crate"))
    assert Image.open(tmp_path / "demo/annotated.png").size == (960, 540)
    atlas = np.asarray(Image.open(tmp_path / "demo/Tree/Tree_albedo.png"))
    red, green, _ = atlas[atlas[..., 3] == 255][:, :3].mean(0)
    assert atlas.shape == (4096, 4096, 4) and 0.1 < atlas[..., 3].mean() / 255 < 0.5 and green > red


@pytest.mark.long
def test_every_format_gives_the_same_impostor(octaview, blender, tmp_path, wedge):
    export = (
        "bpy.ops.wm.read_homefile(use_empty=True); bpy.ops.wm.obj_import(filepath='wedge.obj');"
        "bpy.ops.export_scene.gltf(filepath='a.glb'); bpy.ops.export_scene.fbx(filepath='b.fbx');"
        "bpy.ops.wm.save_as_mainfile(filepath='./c.blend')"
    )
    blender.run_code(export, tmp_path)
    result = octaview("bake", wedge, "a.glb", "b.fbx", "c.blend", "-o", "out", *SMALL)
    assert result.returncode == 0, result.stderr
    sidecars = [json.loads(Path(line).read_text()) for line in result.stdout.splitlines()]
    assert [sidecar["renderer"] for sidecar in sidecars] == ["raster"] * 4
    assert np.ptp([[*sidecar["center"], sidecar["radius"]] for sidecar in sidecars], axis=0).max() < 1e-3


@pytest.mark.linux
def test_without_opengl_auto_takes_cycles(octaview, wedge):
    result = octaview("bake", wedge, "-o", "out", *SMALL, **NO_GRAPHICS)
    assert result.returncode == 0 and "cycles, because there is no usable OpenGL" in result.stderr
    result = octaview("bake", wedge, "-o", "other", "--renderer", "raster", *SMALL, **NO_GRAPHICS)
    assert result.returncode == 1 and "no usable OpenGL" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["gone.glb"], 1, "There is no file"),
        (["wedge.obj", "--objects", "Wedg"], 1, "Did you mean 'Wedge'"),
        (["wedge.obj", "--size", "99999"], 2, "nearest valid value is 16384"),
        (["wedge.obj", "--layout", "cube"], 2, "invalid choice"),
    ],
)
def test_a_failure_is_one_message_and_writes_nothing(octaview, tmp_path, wedge, arguments, status, message):
    result = octaview("bake", "-o", "out", *arguments)
    assert (result.returncode, result.stdout) == (status, "")
    assert result.stderr.count(message) == 1 and "Traceback" not in result.stderr
    assert not (tmp_path / "out").exists()


def test_the_zip_validates_installs_and_bakes(blender, tmp_path, wedge):
    profile, blender = (
        blender.environment(BLENDER_USER_RESOURCES=str(tmp_path / "profile")),
        blender.executable,
    )
    assert run(sys.executable, ROOT / "scripts/build", "-o", tmp_path, env=profile).returncode == 0
    (archive,) = tmp_path.glob("octaview-*.zip")
    names = zipfile.ZipFile(archive).namelist()
    assert {"__init__.py", "blender_manifest.toml", "LICENSE"} <= set(names)
    assert not [name for name in names if "__pycache__" in name or name.startswith(("tests", "launcher"))]
    for command in (["validate"], ["install-file", "-r", "user_default", "-e"]):
        assert run(blender, "-c", "extension", *command, archive, env=profile).returncode == 0
    result = run(
        blender, "-c", "octaview", "bake", wedge, "-o", tmp_path / "out", "--preset", "mobile", env=profile
    )
    assert (result.returncode, result.stdout) == (0, f"{tmp_path}/out/wedge/wedge.octaview.json\n"), (
        result.stderr
    )
    assert Image.open(tmp_path / "out/wedge/wedge_albedo.png").size == (512, 512)
    assert run(blender, "-c", "octaview", "bake", "gone.obj", "-o", tmp_path, env=profile).returncode == 1


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """An environment with the package, from a git URL of the working tree."""
    folder = tmp_path_factory.mktemp("pip")
    git = [
        "git",
        f"--git-dir={folder}/repository",
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.org",
    ]
    for command in (
        ["git", "init", "--bare", folder / "repository"],
        [*git, f"--work-tree={ROOT}", "add", "."],
        [*git, f"--work-tree={ROOT}", "commit", "-m", "Test"],
        [sys.executable, "-m", "venv", folder / "venv"],
        [folder / "venv/bin/pip", "install", f"git+file://{folder}/repository"],
    ):
        result = run(*command, cwd=ROOT)
        assert result.returncode == 0, result.stderr
    return folder / "venv/bin"


@pytest.mark.linux
def test_pip_gives_the_core_without_blender(installed, tmp_path):
    script = "from octaview.core import View; print(View.from_unreal().project([100, 50, 0]).xy.round())"
    assert run(installed / "python", "-c", script, cwd=tmp_path).stdout == "[1440.  540.]\n"


@pytest.mark.linux
def test_pip_gives_the_command(installed, blender, tmp_path, wedge):
    environment = blender.environment()
    result = run(
        installed / "octaview",
        "bake",
        wedge,
        "-o",
        "out",
        "--preset",
        "mobile",
        cwd=tmp_path,
        env=environment,
    )
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "out/wedge/wedge_orm.png").exists()
    blender.run_code("bpy.ops.wm.save_as_mainfile(filepath='./a.blend')", tmp_path)
    result = run(
        installed / "octaview", "project", "a.blend", "--format", "json", cwd=tmp_path, env=environment
    )
    assert json.loads(result.stdout)["frames"][0]["objects"][0]["name"] == "Cube"
    report = run(installed / "octaview", "doctor", cwd=tmp_path, env=environment).stdout
    assert report.split()[1] == tomllib.loads((ROOT / "blender_manifest.toml").read_text())["version"]
