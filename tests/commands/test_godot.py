"""The Godot folder, against the mesh in the same engine."""

import shutil

import engines
import pytest
from engine_cases import (
    CASES,
    FROM_BELOW,
    USUAL,
    assert_nearest_is_close,
    assert_pairs_match,
    assert_whole_from_below,
    body,
    pairs,
    sidecar,
)
from octaview.formats.impostor.sidecar import read_sidecar

pytestmark = pytest.mark.linux


@pytest.mark.parametrize("method", ["gl_compatibility", "forward_plus"])
def test_godot(assets, method):
    project = assets / "project"
    if not project.exists():
        shutil.copytree(assets / "godot", project / "some/where else")
        shutil.copy(assets / "model.glb", project)

    def scene(layout, suffix=""):
        name = next((project / "some/where else" / layout).glob("*_lod.tscn")).name.removesuffix("_lod.tscn")
        return f"res://some/where else/{layout}/{name}{suffix}.tscn"

    ranged = {**USUAL, "scene": scene("full", "_lod"), "near": "res://model.glb"}
    far = {"eye": [70, 60, 90], "size": [640, 640]}
    shots = [
        *pairs(scene, "res://model.glb", CASES | FROM_BELOW),
        ranged,
        {**ranged, **far},
        {**USUAL, **far, "scene": scene("full")},
        {**USUAL, "scene": scene("hemi"), "quality": 0},
    ]
    pictures, _ = engines.godot_shots(project, shots, method)
    assert_pairs_match(CASES, pictures)
    assert_nearest_is_close(pictures)
    assert_whole_from_below(map(body, pictures[2 * len(CASES) :][: 2 * len(FROM_BELOW)]))
    near, far_away, impostor_alone = pictures[-4:-1]
    assert (near == pictures[0]).all() and (far_away == impostor_alone).all() and body(far_away).any()
    held = engines.godot_maps(project, scene("hemi").removesuffix("tscn") + "tres").values()
    assert all(is_compressed for is_compressed, _ in held)
    assert (
        sum(size for _, size in held) / 2**20
        < 1.001 * read_sidecar(assets / sidecar(assets, "hemi")).mebibytes
    )
