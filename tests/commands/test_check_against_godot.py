"""What `check` reports is what Godot draws and holds, after its own import."""

import json
import shutil
from pathlib import Path

import engines
import godot_views
import pytest

pytestmark = pytest.mark.linux


def test_check_agrees_with_godot(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts")
    from benchmarking.processes import asset_file, in_blender, octaview
    from benchmarking.scoring import References

    small = "--grid", 5, "--size", 320, "--samples", 8
    octaview("bake", asset_file("tree", tmp_path), "-o", tmp_path, "--target", "godot", *small)
    sidecar, saved = tmp_path / "tree/tree.octaview.json", tmp_path / "references.npy"
    octaview("check", sidecar, "-o", tmp_path / "report.json")
    report = json.loads((tmp_path / "report.json").read_text())
    in_blender("references.py", sidecar, saved)
    references = References(sidecar, saved)

    project = shutil.copytree(tmp_path / "tree/godot", tmp_path / "project")
    shader = project / "tree.gdshader"
    shader.write_bytes(godot_views.unlit(shader.read_bytes()))
    engines.run_godot(project, "--headless", "--import")
    (drawn,) = godot_views.draw(project, ["res://tree.tscn"], references.views, "forward_plus")

    checked = [report[report["quality"]][f"wrong_pixels{size}"] for size in ("", "_half", "_quarter")]
    assert min(checked) > 0.02 and checked == pytest.approx(references.wrong_pixels(drawn.pictures), rel=0.1)
    # Godot holds an ORM map that has no alpha in half the room.
    assert 0.85 * report["mebibytes"] < drawn.mebibytes < 1.05 * report["mebibytes"]
