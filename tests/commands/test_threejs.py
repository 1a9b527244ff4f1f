"""The three.js folder, against the mesh in the same engine."""

import shutil
from functools import partial
from itertools import pairwise

import browser
import numpy as np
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


def test_the_viewer_shows_the_same_on_a_phone_and_for_a_plain_atlas(assets):
    seen = []
    for layout, without in (("hemi", []), ("hemi", ["s3tc"]), ("full", [])):
        with browser.browser_page(without) as page:
            page.goto((assets / "threejs" / layout / "viewer.html").as_uri())
            page.wait_for_selector("body[data-ready]", state="attached")
            seen.append(browser.viewer_picture(page))
    desktop, phone, plain = seen
    assert (desktop != phone).any() and (np.abs(desktop - phone).max(-1) > 25).mean() < 0.005
    assert (np.abs(desktop - plain).max(-1) > 25).mean() < 0.04


def test_the_viewer_works_alone_from_disk(assets, tmp_path):
    shutil.copy(assets / "threejs/hemi/viewer.html", tmp_path)
    with browser.browser_page() as page:
        requests, seen = [], []
        page.on("request", lambda request: request.url.startswith("data:") or requests.append(request.url))
        page.goto((tmp_path / "viewer.html").as_uri())
        page.wait_for_selector("body[data-ready]", state="attached")
        assert page.inner_text("h1") == "_i_$a #1 50% 나무"

        def drag():
            page.mouse.move(400, 200)
            page.mouse.down()
            page.mouse.move(500, 220, steps=2)
            page.mouse.up()

        for action in (
            lambda: None,
            drag,
            lambda: page.fill("#bearing", "120"),
            lambda: page.select_option("#quality", "nearest"),
            lambda: page.check("#forest"),
        ):
            action()
            seen.append(browser.viewer_picture(page))
    assert len(requests) == 1
    shown = [(np.abs(picture - (120, 143, 173)).max(-1) > 8).mean() for picture in seen]
    assert 0.05 < shown[0] < 0.5 < shown[-1]
    assert all((np.abs(a - b).max(-1) > 10).mean() > 0.005 for a, b in pairwise(seen))
