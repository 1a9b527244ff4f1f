"""The command line in a copy of a project, and a script that runs again."""

import shutil
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2] / "scripts/checkout.py"


def test_check_finds_the_source_of_the_copy(octaview, tmp_path):
    (tmp_path / "one").mkdir()
    (tmp_path / "one/leaf.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n")
    assert octaview("bake", "one/leaf.obj", "-o", "one/out", "--grid", 2, "--size", 32).returncode == 0
    shutil.copytree(tmp_path / "one", tmp_path / "two")
    (tmp_path / "one/leaf.obj").write_text("no longer a model")
    result = octaview("check", "two/out/leaf/leaf.octaview.json", "--pixels", 16, "--directions", 4)
    assert result.returncode == 0 and '"name": "leaf"' in result.stdout, result.stderr


@pytest.mark.long
def test_a_script_finds_its_impostor_again_unless_it_builds_another_model(blender, tmp_path):
    for width in (1, 1, 2):
        blender.run_code(
            f"import runpy; runpy.run_path({str(CHECKOUT)!r}); from octaview import api\n"
            f"cube = bpy.data.objects['Cube']; cube.data.vertices[0].co.x = {width}\n"
            "api.bake('out', [cube], grid=2, size=16, samples=1)",
            tmp_path,
        )
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["Cube", "unsaved_Cube"]
