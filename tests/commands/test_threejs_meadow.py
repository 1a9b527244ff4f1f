"""Prefabs, controls and scatters in three.js. engine_scenes/meadow.js draws what is judged here."""

from functools import partial
from itertools import pairwise
from urllib.parse import quote

import browser
import numpy as np
import pytest
from engine_cases import body, iou
from engines import SCENES
from lit_match import crispness, match
from threejs_light import cast_shadows, direction, lights, matches, pictures

pytestmark = pytest.mark.linux


@pytest.fixture(scope="module")
def meadow(blender5, tmp_path_factory):
    folder = tmp_path_factory.mktemp("meadow")
    blender5.run_script(SCENES / "make_meadow.py", folder)
    return folder


@pytest.fixture(scope="module")
def page(meadow):
    with browser.three_page(meadow) as page:
        yield page


@pytest.fixture(scope="module")
def latest(page):
    return partial(browser.call, page, "meadow.js")


@pytest.fixture(scope="module")
def lowest(meadow):
    with browser.three_page(meadow, version=browser.LOWEST_THREE) as page:
        yield partial(browser.call, page, "meadow.js")


# A software driver takes seconds to compile each program, so the usual run has little of the lowest version.
@pytest.fixture(params=["latest", pytest.param("lowest", marks=pytest.mark.slow)])
def run(request):
    return request.getfixturevalue(request.param)


def differs(a, b, by=3):
    return np.abs(a.astype(int) - b).max(-1) > by


def shadow(picture, *others):
    """How dark the ground is, where no picture shows a plant."""
    ground = ~np.any([body(each) for each in (picture, *others)], axis=0)
    return (np.median(picture[..., 0]) - picture[..., 0]).clip(0) * ground


def assert_same(a, b, name=""):
    assert body(a).sum() > 200 and differs(a, b).mean() < 0.002, name


def test_a_set_shares_its_textures_and_all_bakes_their_programs(meadow):
    requested = []
    with browser.three_page(meadow, requested=requested) as page:
        counts = browser.call(page, "meadow.js", "sharing")
    maps = [path for path in requested if path.suffix == ".ktx"]
    assert len(maps) == len(set(maps)) == 3
    assert counts["one"] == counts["set"] and counts["all"]["programs"] == counts["one"]["programs"]
    assert counts["all"]["textures"] == counts["some"]["textures"] == counts["none"]["textures"] + len(maps)


def test_clones_look_the_same_and_cast_shadows(run):
    for name, (original, clone) in run("clones").items():
        assert (original == clone).all() and (shadow(clone) > 40).sum() > 200, name


def test_a_batched_mesh_shows_each_species_in_its_place_and_colour(run):
    for pair in run("batches"):
        assert_same(*pair)


def test_logarithmic_depth_in_the_lowest_version(lowest):
    assert_same(*lowest("depths", {"logarithmicDepthBuffer": True}))


@pytest.mark.slow
@pytest.mark.parametrize("option", ["logarithmicDepthBuffer", "reversedDepthBuffer"])
def test_other_depth_buffers(latest, option):
    assert_same(*latest("depths", {option: True}))


def assert_lit_alike(page, sidecar, shots):
    for name, found in matches(page, sidecar, shots).items():
        assert found.brightness == pytest.approx(1, abs=0.15), (name, found)
        assert found.area == pytest.approx(1, abs=0.08), (name, found)
        # Single leaves glint against the sun, and a mean normal cannot say which.
        assert found.shade < (0.45 if name == "behind, no shadows" else 0.3), (name, found)
    for name, (amount, overlap) in cast_shadows(page, sidecar, shots).items():
        assert amount == pytest.approx(1, abs=0.08) and overlap > 0.85, name


def test_a_tree_is_lit_as_its_mesh_is(page):
    names = "front", "beside", "behind", "beside, no shadows", "hemisphere"
    assert_lit_alike(page, "tree/threejs/tree.octaview.json", {name: lights(30)[name] for name in names})


def test_a_crown_is_as_dappled_as_its_mesh_and_flickers_no_more(page):
    shot = lights(30)["front, no shadows"]
    shots = {"first": shot, "turned": {**shot, "eye": direction(30.5, 13)}}
    first, turned = pictures(page, "crown/threejs/crown.octaview.json", shots).values()
    assert crispness(*first) == pytest.approx(1, abs=0.25)
    assert match(*first).brightness == pytest.approx(1, abs=0.15)
    mesh, impostor = abs(np.array(first, int) - turned).mean((1, 2, 3))
    assert impostor < mesh


def test_no_haze_covers_a_glossy_head_against_the_sun(page):
    shots = {"behind": lights(30)["behind, no shadows"]}
    found = matches(page, "glossy/threejs/glossy.octaview.json", shots)["behind"]
    assert found.shade < 0.3, found


def test_edges_are_soft_under_anti_aliasing_and_the_canvas_stays_opaque(page):
    shot = {**lights(30)["front, no shadows"], "antialias": True}
    shots = {colour: {**shot, "background": colour} for colour in ("white", "black", "")}
    white, black, bare = map(np.array, pictures(page, "tree/threejs/tree.octaview.json", shots).values())
    mesh, soft = 1 - (white[..., 1] / 255 - black[..., 1] / 255)
    assert (white[..., 3] == 255).all() and soft.sum() == pytest.approx(mesh.sum(), rel=0.05)
    assert (abs(soft - 0.5) < 0.3).sum() > 200
    assert (abs(bare[1, ..., 3] / 255 - 0.5) < 0.3).sum() < 10  # with no background, nothing may show through


def test_a_normal_bias_does_not_put_the_backs_of_leaves_in_shadow(page):
    shots = {"front": {**lights(30)["front"], "bias": 0, "normalBias": 0.05}}
    unaided, near, far = pictures(page, "tree/threejs/tree.octaview.json", shots, (0, 1))["front"]
    assert match(unaided, near).brightness > 1.15
    assert match(near, far).brightness == pytest.approx(1, abs=0.15)


def assert_unstriped(page, lamp=None):
    shots = {"front": {**lights(30)["front"], "bias": 0, "lamp": lamp}}
    unaided, near, far = pictures(page, "tree/threejs/tree.octaview.json", shots, (0, 1))["front"]
    assert match(unaided, near).brightness > 1.3
    assert match(near, far).brightness == pytest.approx(1, abs=0.15)


def test_a_sun_without_a_bias_does_not_stripe_the_mesh(page):
    assert_unstriped(page)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lamp", "version"), [("spot", browser.THREE_VERSION), ("point", browser.LOWEST_THREE)]
)
def test_nor_does_a_lamp(meadow, lamp, version):
    with browser.three_page(meadow, version=version) as page:
        assert_unstriped(page, lamp)


@pytest.fixture(scope="module")
def default_bake(blender5, tmp_path_factory):
    folder = tmp_path_factory.mktemp("default")
    blender5.run_script(SCENES / "make_default_tree.py", folder)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("version", [browser.THREE_VERSION, browser.LOWEST_THREE])
def test_a_default_bake_is_lit_as_its_mesh_is_under_every_light(default_bake, version):
    with browser.three_page(default_bake, version=version) as page:
        for bearing in (30, 200):
            assert_lit_alike(page, "tree/threejs/tree.octaview.json", lights(bearing))


def test_the_fade_gives_each_pixel_to_one_and_keeps_the_shadow(run):
    drawn = run("fade", "tree")
    near, *steps, far = drawn["bare"]
    telling = differs(near, far)
    for share, step in zip((0.25, 0.5, 0.75), steps, strict=True):
        assert (differs(step, near) & differs(step, far)).sum() <= 1
        assert differs(step, near)[telling].mean() == pytest.approx(share, abs=0.06)
    assert_same(drawn["large"], steps[1])
    shadows = np.array([shadow(each, *drawn["grounded"]).sum() for each in drawn["grounded"]])
    assert shadows[0] > 20_000 and shadows / shadows[0] == pytest.approx(1, abs=0.1)


def test_controls_act_alike_on_mesh_and_impostor(latest):
    settings = {
        "usual": {},
        "tint": {"tint": [1, 0.3, 1]},
        "brightness": {"brightness": 1.6},
        "variation": {"variation": 1},
        "sway": {"sway": 0.2},
        "later": {"sway": 0.2, "seconds": 2.4},
        "thin": {"alphaCutoff": 0.8},
    }
    drawn = latest("controls", "tree", settings)
    changes = {name: list(map(match, drawn["usual"], pair)) for name, pair in drawn.items()}
    for name in ("tint", "brightness", "variation"):
        near, far = (change.brightness for change in changes[name])
        assert abs(near - 1) > 0.1 and far == pytest.approx(near, rel=0.05), name
    assert all(0.5 < change.area < 0.95 for change in changes["thin"])
    still, *swayed = ([each[..., 3] > 0 for each in drawn[name]] for name in ("usual", "sway", "later"))
    for before, after in pairwise([still, *swayed]):
        assert iou(*after) > iou(*still) - 0.03 > iou(before[0], after[0]) + 0.1


@pytest.mark.slow
def test_baked_occlusion_and_translucency_reach_the_mesh_too(page, latest):
    settings = {"full": {}, "none": {"occlusionStrength": 0}}
    overcast = latest("controls", "foliage", settings, {"sky": "hemisphere"})
    near, far = (change.brightness for change in map(match, overcast["none"], overcast["full"]))
    assert near < 0.9 and far == pytest.approx(near, rel=0.05)
    shots = {"back": lights(0)["behind, no shadows"]}
    opaque, near, far = pictures(page, "foliage/threejs/foliage.octaview.json", shots, (0, 1))["back"]
    assert match(opaque, near).brightness > 1.5 and match(near, far).brightness == pytest.approx(1, abs=0.15)


def test_a_scatter_shows_what_prefabs_do(run):
    result = run("scatter")
    prefabs, *scatters = result["pictures"]
    for picture in scatters:
        assert_same(prefabs, picture)
    assert result["hit"] == 5


def test_a_scatter_takes_over_an_instanced_or_a_batched_mesh(run):
    meshes, *scatters = run("adopted")
    for near, far in scatters:
        assert_same(meshes, near)
        assert match(meshes, far)[:2] == pytest.approx((1, 1), abs=0.1) and differs(near, far).any()


def test_a_forest_takes_a_draw_call_for_each_chunk_in_view(latest):
    counts = latest("forest", 100_000)
    assert counts["above"]["calls"] == counts["chunks"] <= 2 * 100_000 / 4096
    assert counts["above"]["triangles"] == 6 * 100_000
    assert counts["parts"] < counts["within"]["calls"] < counts["parts"] + counts["chunks"] / 2
    assert counts["away"]["calls"] == 0


def test_the_viewer_shows_and_links_each_asset_of_a_set(meadow, tmp_path):
    name, path = "50% a+b & #나무", tmp_path / "viewer.html"
    text = (meadow / "set/threejs/viewer.html").read_text(encoding="utf-8")
    path.write_text(text.replace('["blocks",', f'["{name}",'), encoding="utf-8")
    with browser.browser_page() as page:
        blocks = browser.open_viewer(page, path, "#" + quote(name))
        assert page.locator("#asset option").all_inner_texts() == ["ball", name]
        assert page.input_value("#asset") == name
        page.select_option("#asset", "ball")
        page.wait_for_url("**#ball")
        ball = browser.viewer_picture(page)
        page.goto(f"{path.as_uri()}#{name}")  # as a person types it
        assert (browser.viewer_picture(page) == blocks).all() and page.is_hidden("#message")
        page.goto(f"{path.as_uri()}#<b>gone")
        assert (browser.viewer_picture(page) == ball).all()
        assert page.inner_text("#message") == "This set has no asset '<b>gone'."
    assert differs(ball, blocks, 25).mean() > 0.1
    assert all(differs(each, each[0, 0], 25).mean() > 0.05 for each in (ball, blocks))


@pytest.mark.slow
def test_the_viewer_shades_a_crown_from_within(meadow, tmp_path):
    shipped, without = meadow / "tree/threejs/viewer.html", tmp_path / "viewer.html"
    without.write_text(shipped.read_text().replace("sunlit * ov_unshadowed(pose, hit, light)", "sunlit"))
    with browser.browser_page() as page:
        shaded, flat = (browser.open_viewer(page, path) for path in (shipped, without))
    assert (shaded <= flat + 1).all() and 0.01 < differs(shaded, flat, 15).mean() < 0.1
