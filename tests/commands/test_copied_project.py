"""The command line in a copy of a project."""

import shutil


def test_check_finds_the_source_of_the_copy(octaview, tmp_path):
    (tmp_path / "one").mkdir()
    (tmp_path / "one/leaf.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n")
    assert octaview("bake", "one/leaf.obj", "-o", "one/out", "--grid", 2, "--size", 32).returncode == 0
    shutil.copytree(tmp_path / "one", tmp_path / "two")
    (tmp_path / "one/leaf.obj").write_text("no longer a model")
    result = octaview("check", "two/out/leaf/leaf.octaview.json", "--pixels", 16, "--directions", 4)
    assert result.returncode == 0 and '"name": "leaf"' in result.stdout, result.stderr
