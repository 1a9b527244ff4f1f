"""The Godot and three.js folders, against the mesh in the same engine."""

import shutil
from functools import partial
from io import BytesIO
from itertools import pairwise

import engines
import numpy as np
import pytest
from octaview.formats.impostor.sidecar import read_sidecar
from PIL import Image

AS_BAKED = [[0, 0, 0], [0, 0, 0], [1, 1, 1]]
TURNED = [[-1, 0.5, 1], [0.2, 2.1, -0.1], [1.3, 1.5, 1.2]]
USUAL = {
    "size": [160, 160],
    "eye": [7, 6, 9],
    "target": [1.5, 1.6, -0.8],
    "sun": [-1, 1, 1],
    "places": [AS_BAKED],
}
# Name: layout, and the shot.
CASES = {
    "hemi": ("hemi", {}),
    "hemi from behind": ("hemi", {"eye": [-6, 3, -9], "sun": [1, 0.3, -1]}),
    "hemi from above": ("hemi", {"eye": [2, 14, -1.7]}),
    "full from below": ("full", {"eye": [8, -7, 4], "sun": [1, -1, -1]}),
    "orthographic": ("full", {"ortho": 5.5}),
    "blend": ("hemi", {"quality": 1}),
    "rotated and scaled": ("hemi", {"places": [TURNED], "eye": [9, 9, 9], "target": [-2.5, 3, -0.5]}),
    "instanced": (
        "full",
        {"places": [AS_BAKED, TURNED], "instanced": True, "eye": [5, 9, 19], "target": [-1, 2, 0]},
    ),
    "cut by the ground": ("hemi", {"ground": 1.2}),
    "shadow": ("hemi", {"ground": 0, "shadows": True, "eye": [9, 11, 9], "sun": [-1, 1.1, 0.8]}),
}


@pytest.fixture(scope="module")
def assets(blender5, tmp_path_factory):
    folder = tmp_path_factory.mktemp("engines")
    blender5.run_script(engines.SCENES / "make_assets.py", folder)
    return folder


def sidecar(assets, layout):
    return next((assets / "threejs" / layout).glob("*.json")).relative_to(assets).as_posix()


def pairs(impostor_of, mesh, cases):
    """The mesh and the impostor for each case, in turn."""
    for layout, shot in cases.values():
        yield {**USUAL, **{key: value for key, value in shot.items() if key != "quality"}, "scene": mesh}
        yield {**USUAL, "quality": 2, **shot, "scene": impostor_of(layout)}


def body(picture):
    """The model is coloured, and the ground and its shadows are grey."""
    return (picture[..., 3] > 127) & (np.ptp(picture[..., :3], axis=-1) > 15)


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def assert_pairs_match(cases, pictures):
    for name, mesh, impostor in zip(cases, pictures[::2], pictures[1::2], strict=False):
        both = body(mesh) & body(impostor)
        assert both.sum() > 1000 and iou(body(mesh), body(impostor)) >= 0.92, name
        error = np.abs(mesh[both].astype(int) - impostor[both]).max(1)
        assert np.median(error) <= 4 and (error > 25).mean() < 0.2, name
        if "shadow" in name:
            shadows = [~body(mesh) & ~body(impostor) & (p[..., 0] < 140) for p in (mesh, impostor)]
            assert shadows[0].sum() > 500 and iou(*shadows) > 0.85, name


def assert_nearest_is_close(pictures):
    mesh, best, nearest = (body(picture) for picture in (*pictures[:2], pictures[-1]))
    assert 0.8 < iou(mesh, nearest) < iou(mesh, best)


@pytest.mark.parametrize("method", ["gl_compatibility", "forward_plus"])
def test_godot(assets, method):
    project = assets / "project"
    if not project.exists():
        shutil.copytree(assets / "godot", project / "some/where else")
        shutil.copy(assets / "model.glb", project)

    def scene(layout, suffix=""):
        name = next((project / "some/where else" / layout).glob("*.gdshader")).stem
        return f"res://some/where else/{layout}/{name}{suffix}.tscn"

    ranged = {**USUAL, "scene": scene("full", "_lod"), "near": "res://model.glb"}
    far = {"eye": [70, 60, 90], "size": [640, 640]}
    shots = [
        *pairs(scene, "res://model.glb", CASES),
        ranged,
        {**ranged, **far},
        {**USUAL, **far, "scene": scene("full")},
        {**USUAL, "scene": scene("hemi"), "quality": 0},
    ]
    pictures, _ = engines.godot_shots(project, shots, method)
    assert_pairs_match(CASES, pictures)
    assert_nearest_is_close(pictures)
    near, far_away, impostor_alone = pictures[-4:-1]
    assert (near == pictures[0]).all() and (far_away == impostor_alone).all() and body(far_away).any()
    held = engines.godot_maps(project, scene("hemi").removesuffix("tscn") + "tres").values()
    assert all(is_compressed for is_compressed, _ in held)
    assert (
        sum(size for _, size in held) / 2**20
        < 1.001 * read_sidecar(assets / sidecar(assets, "hemi")).mebibytes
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
    shots = [*pairs(scene, "model.glb", cases), {**USUAL, "scene": scene("hemi"), "quality": 0}]
    pictures, _ = engines.three_shots(assets, shots, requested=requested)
    assert fitted_maps(requested) == {"s3tc.ktx"}
    assert_pairs_match(cases, pictures)
    assert_nearest_is_close(pictures)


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
    assert_pairs_match(cases, engines.three_shots(tmp_path, shots, without, requested)[0])
    assert fitted_maps(requested) == taken


def test_the_viewer_shows_the_same_on_a_phone_and_for_a_plain_atlas(assets):
    seen = []
    for layout, without in (("hemi", []), ("hemi", ["s3tc"]), ("full", [])):
        with engines.browser_page(without) as page:
            page.goto((assets / "threejs" / layout / "viewer.html").as_uri())
            page.wait_for_selector("body[data-ready]", state="attached")
            seen.append(screenshot(page))
    desktop, phone, plain = seen
    assert (desktop != phone).any() and (np.abs(desktop - phone).max(-1) > 25).mean() < 0.005
    assert (np.abs(desktop - plain).max(-1) > 25).mean() < 0.04


def screenshot(page):
    """Of the viewer, beside its controls."""
    return np.asarray(Image.open(BytesIO(page.screenshot())).convert("RGB"))[:, 260:].astype(int)


def test_the_viewer_works_alone_from_disk(assets, tmp_path):
    shutil.copy(assets / "threejs/hemi/viewer.html", tmp_path)
    with engines.browser_page() as page:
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
            seen.append(screenshot(page))
    assert len(requests) == 1
    shown = [(np.abs(picture - (120, 143, 173)).max(-1) > 8).mean() for picture in seen]
    assert 0.05 < shown[0] < 0.5 < shown[-1]
    assert all((np.abs(a - b).max(-1) > 10).mean() > 0.005 for a, b in pairwise(seen))
