"""The viewer page, in Chromium. Those of a set and of an animation are tested beside their bakes."""

import shutil
from itertools import pairwise

import numpy as np
import pytest
from browser import browser_page, open_viewer, viewer_picture
from engine_cases import iou

pytestmark = pytest.mark.linux

SKY = (120, 143, 173)
PHONE = {"size": (320, 560), "has_touch": True, "is_mobile": True}


@pytest.fixture
def fitted(assets):
    return assets / "threejs/hemi/viewer.html"


@pytest.fixture
def page():
    with browser_page() as page:
        yield page


def differs(a, b, by=8):
    return np.abs(a - b).max(-1) > by


def width_of(picture):
    """Of what is not sky, as the side of a square of its area."""
    return np.sqrt(differs(picture, SKY).sum())


def press(page, key, times=1):
    for _ in range(times):
        page.keyboard.press(key)
    return viewer_picture(page)


def test_it_works_alone_from_disk(page, fitted, tmp_path):
    requests = []
    page.on("request", lambda request: request.url.startswith("data:") or requests.append(request.url))
    shutil.copy(fitted, tmp_path)
    seen = [open_viewer(page, tmp_path / "viewer.html")]
    assert page.inner_text("h1") == "_i_$a #1 50% 나무" and page.is_hidden("#message")

    def drag():
        page.mouse.move(400, 200)
        page.mouse.down()
        page.mouse.move(500, 220, steps=2)
        page.mouse.up()

    for action in (
        drag,
        lambda: page.fill("#bearing", "120"),
        lambda: page.select_option("#quality", "nearest"),
        lambda: page.check("#forest"),
    ):
        action()
        seen.append(viewer_picture(page))
    assert len(requests) == 1
    assert 0.05 < differs(seen[0], SKY).mean() < 0.5 < differs(seen[-1], SKY).mean()
    assert all(differs(a, b, 10).mean() > 0.005 for a, b in pairwise(seen))


def test_it_is_smaller_than_one_form_of_its_textures(fitted):
    assert fitted.stat().st_size < 0.7 * sum(path.stat().st_size for path in fitted.parent.glob("*.s3tc.ktx"))


def test_it_shows_the_same_without_s3tc_and_for_a_plain_atlas(assets, fitted):
    seen = []
    for path, without in ((fitted, []), (fitted, ["s3tc"]), (assets / "threejs/full/viewer.html", [])):
        with browser_page(without) as page:
            seen.append(open_viewer(page, path))
    desktop, phone, plain = seen
    assert width_of(desktop) > 100 and differs(desktop, phone).mean() < 0.002
    assert differs(desktop, plain, 25).mean() < 0.025


def test_the_keys_and_the_wheel_move_the_camera(page, fitted):
    first = open_viewer(page, fitted)
    assert "Shown 300 pixels across" in page.inner_text("#size")
    assert width_of(press(page, "-", 2)) == pytest.approx(width_of(first) / 1.44, rel=0.05)
    assert "Shown 208 pixels across" in page.inner_text("#size")
    assert not differs(press(page, "+", 2), first).any()
    assert not differs(press(page, "Control+-"), first).any()
    assert differs(press(page, "ArrowLeft", 3), first).mean() > 0.02
    assert not differs(press(page, "ArrowRight", 3), first).any()

    page.focus("#bearing")  # which keeps the arrows for itself
    assert iou(*(differs(each, SKY) for each in (press(page, "ArrowLeft", 3), first))) > 0.99
    assert page.input_value("#bearing") == "-43"
    page.mouse.move(400, 200)
    page.mouse.wheel(0, 600 * np.log(2))
    page.get_by_text("Shown 150 pixels").wait_for()
    assert width_of(viewer_picture(page)) == pytest.approx(width_of(first) / 2, rel=0.07)


def test_a_phone_has_fingers_and_a_folded_panel(fitted):
    with browser_page(**PHONE) as page:
        first, session = open_viewer(page, fitted), page.context.new_cdp_session(page)

        def swipe(*moments):
            """Each moment has every finger's place across the screen."""
            for kind, places in zip(("Start", "Move", "End"), (*moments, ()), strict=True):
                points = [{"id": finger, "x": x, "y": 450} for finger, x in enumerate(places)]
                session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
            return viewer_picture(page)

        assert page.is_hidden("#quality") and page.locator("details").bounding_box()["height"] < 70
        page.tap("summary")
        left, top, width, height = map(
            page.locator("details").bounding_box().get, ("x", "y", "width", "height")
        )
        assert page.is_visible("#quality") and left + width < 320 and top + height < 450

        assert width_of(swipe((60, 260), (110, 210))) == pytest.approx(width_of(first) / 2, rel=0.07)
        assert differs(swipe((110, 210), (60, 260)), first).mean() < 0.001
        assert differs(swipe((100,), (200,)), first).mean() > 0.02
        assert page.evaluate("visualViewport.scale") == 1


def test_each_level_has_its_word_and_the_panel_folds(page, fitted):
    open_viewer(page, fitted)
    shipped, words = page.input_value("#quality"), {}
    for level in ("nearest", "blend", "best"):
        page.select_option("#quality", level)
        viewer_picture(page)
        words[level] = page.inner_text("#level")
    assert "cheapest: 4 texture reads" in words["nearest"] and "faithful: 24 texture reads" in words["best"]
    assert [level for level, word in words.items() if "The export uses" in word] == [shipped]
    assert page.eval_on_selector("details", "panel => panel.scrollWidth <= panel.clientWidth")
    page.click("summary")
    assert page.is_hidden("#quality")


def test_the_ground_takes_a_shadow_and_gives_way_below(page, fitted):
    def shadow_under(bearing):
        page.fill("#bearing", str(bearing))
        picture = viewer_picture(page)
        is_dark = ~body & (picture.max(-1) < 0.8 * picture[-5, 320].max())
        assert is_dark.sum() > 1000
        return is_dark.nonzero()[1].mean()

    bare = open_viewer(page, fitted)
    body = differs(bare, SKY, 0)
    page.check("#ground")
    grounded = viewer_picture(page)
    assert differs(grounded, SKY)[-20:].mean() > 0.9 and differs(grounded, bare)[body].mean() < 0.02
    assert shadow_under(120) < 290 and shadow_under(-60) > 350

    page.mouse.click(500, 200)
    level, below = (differs(press(page, "ArrowDown", times), SKY) for times in (7, 4))
    assert max(level.mean(), below.mean()) < 0.2 and iou(level, below) > 0.7


def test_it_tells_of_a_lost_context_and_comes_back(page, fitted):
    open_viewer(page, fitted, ground=True)
    page.click("summary")
    before = press(page, "ArrowLeft", 4)
    extension = page.evaluate_handle(
        "document.querySelector('canvas').getContext('webgl2').getExtension('WEBGL_lose_context')"
    )
    extension.evaluate("extension => extension.loseContext()")
    page.wait_for_selector("#message")
    press(page, "+")
    press(page, "-")
    assert "graphics were lost" in page.inner_text("#message")
    extension.evaluate("extension => extension.restoreContext()")
    page.wait_for_selector("body[data-ready]", state="attached")
    assert not differs(viewer_picture(page), before).any() and page.is_hidden("#message")


@pytest.mark.parametrize(
    ("device", "message"),
    [
        ("HTMLCanvasElement.prototype.getContext = () => null", "no WebGL 2"),
        ("WebGL2RenderingContext.prototype.getParameter = () => 256", "this device takes 256 x 256"),
    ],
)
def test_it_says_what_a_device_lacks(page, fitted, device, message):
    page.add_init_script(device)
    page.goto(fitted.as_uri())
    page.locator("#message", has_not_text="Loading").wait_for()
    assert message in page.inner_text("#message")
