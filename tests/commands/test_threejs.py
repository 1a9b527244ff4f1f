"""The three.js folder, against the mesh in the same engine."""

import shutil
from functools import partial

import browser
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

pytestmark = pytest.mark.linux


def fitted_maps(paths):
    """The endings of those among the paths."""
    return {
        path.name.partition(".")[2]
        for path in paths
        if path.parent.name == "hemi" and path.suffix in (".png", ".ktx")
    }


def test_three(assets):
    cases = {
        **CASES,
        "lamp's shadow": ("hemi", {**CASES["shadow"][1], "lamp": True, "sun": [-0.6, 1.1, 0.5]}),
    }
    scene, requested = partial(sidecar, assets), []
    shots = [*pairs(scene, "model.glb", cases | FROM_BELOW), {**USUAL, "scene": scene("hemi"), "quality": 0}]
    pictures, _ = browser.three_shots(assets, shots, requested=requested)
    assert fitted_maps(requested) == {"s3tc.ktx"}
    assert_pairs_match(cases, pictures)
    assert_nearest_is_close(pictures)
    assert_whole_from_below(map(body, pictures[2 * len(cases) :][: 2 * len(FROM_BELOW)]))


@pytest.mark.parametrize(
    ("without", "missing", "taken"),
    [
        (["s3tc"], (), {"astc.ktx"}),
        (["s3tc_srgb", "astc"], (), {"png"}),
        ([], ["*.ktx"], {"s3tc.ktx", "png"}),
    ],
    ids=["phone", "no compression", "no files"],
)
def test_three_takes_what_there_is(assets, tmp_path, without, missing, taken):
    shutil.copytree(
        assets / "threejs/hemi", tmp_path / "threejs/hemi", ignore=shutil.ignore_patterns(*missing)
    )
    shutil.copy(assets / "model.glb", tmp_path)
    cases, requested = {"blend": CASES["blend"]}, []
    shots = list(pairs(partial(sidecar, tmp_path), "model.glb", cases))
    assert_pairs_match(cases, browser.three_shots(tmp_path, shots, without, requested)[0])
    assert fitted_maps(requested) == taken
