"""`octaview bake --share`: wrong usage, several processes, a kill, and what Godot makes of the set."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import engines
import godot_views
import numpy as np
import pytest
from octaview.core.impostor import inspection
from octaview.formats.impostor.sidecar import read_sidecar

COMMAND = [sys.executable, "-S", Path(__file__).parents[2] / "scripts/octaview", "bake", "lib", "-o", "out"]
SMALL = ["--layout", "ring", "--views", "8", "--on-screen", "64", "--samples", "4", "--memory", "0.5"]
COLOURS = {"a": (1, 0, 0), "b": (0, 1, 0), "c": (0, 0, 1)}


@pytest.fixture(autouse=True)
def library(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lib").mkdir()
    for name, (red, green, blue) in COLOURS.items():
        Path(f"lib/{name}.mtl").write_text(f"newmtl paint\nKd {red} {green} {blue}\n")
        faces = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n"
        Path(f"lib/{name}.obj").write_text(f"mtllib {name}.mtl\nusemtl paint\n{faces}")


def bake(*options, env):
    return subprocess.run([*COMMAND, *options], env=env, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--share", "meadow", "--memory", "0.01"], "0.01 MiB cannot hold 3 impostors"),
        (["--target", "godot", "--memory", "0.001"], "0.001 MiB cannot hold 64 frames"),
        (["--share", " "], "needs a name"),
        (["--share", "meadow", "--shard", "1/2"], "cannot be split"),
    ],
)
def test_wrong_usage_needs_no_blender(options, message):
    done = bake(*options, env={**os.environ, "BLENDER": "missing"})
    assert done.returncode == 2 and message in done.stderr and not Path("out").exists()


@pytest.mark.slow
@pytest.mark.linux
def test_a_killed_run_is_finished_by_the_next_and_godot_holds_the_budget(blender5, tmp_path):
    options, env = [*SMALL, "--share", "meadow", "--target", "godot"], blender5.environment()
    with subprocess.Popen([*COMMAND, *options], env=env, start_new_session=True) as killed:
        while not list(Path("out").glob(".*.pieces/a/a.octaview.json")):
            assert killed.poll() is None
            time.sleep(0.01)
        os.killpg(killed.pid, signal.SIGKILL)
    assert not Path("out/meadow").exists()

    done = bake(*options, "--jobs", "2", env=env)
    assert done.returncode == 0 and "a.obj: fitted in an earlier run" in done.stderr, done.stderr
    assert [Path(line).name for line in done.stdout.splitlines()] == [
        f"{name}.octaview.json" for name in (*COLOURS, "meadow")
    ]
    assert not list(Path("out").glob(".octaview-*"))
    assert bake(*options, env={**env, "BLENDER": "missing"}).returncode == 0
    assert json.loads(Path("out/octaview-summary.json").read_bytes())["current"] == 3

    project = tmp_path / "project"
    shutil.copytree("out/meadow/godot", project / "meadow")
    shader = project / "meadow/meadow.gdshader"
    shader.write_bytes(godot_views.unlit(shader.read_bytes()))
    engines.run_godot(project, "--headless", "--import")
    sidecar = read_sidecar(Path("out/meadow/a.octaview.json"))
    directions = inspection.between_cells(sidecar.atlas_layout, 8)
    near = inspection.scored_views(np.array(sidecar.center), sidecar.radius, 64, directions)
    views = [inspection.shrunk(view, times) for times in (1, 4, 8) for view in near]
    drawn = godot_views.draw(
        project, [f"res://meadow/{name}.tscn" for name in COLOURS], views, "forward_plus"
    )
    assert sum(each.mebibytes for each in drawn) == pytest.approx(0.5, abs=0.01)
    for each, colour in zip(drawn, COLOURS.values(), strict=True):
        for picture in each.pictures:
            shown = picture.colour[picture.colour[..., 3] > 127][:, :3]
            assert len(shown) and np.abs(shown - np.multiply(colour, 255)).max() < 25
