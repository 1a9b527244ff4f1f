"""The contact sheet in Chromium, opened from disk."""

import json
import shlex
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from browser import browser_page
from engines import SCENES
from octaview.batch.contact_sheet import contact_sheet
from octaview.batch.entries import Entry
from octaview.batch.summary import CONTACT_SHEET, SUMMARY
from PIL import Image

pytestmark = pytest.mark.linux

NAMES = ["first", "second é", "hemi", "full", "ring", "distance", "earlier", "fitted", "animated", "sprites"]


@pytest.fixture(scope="module")
def out(blender5, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheet")
    blender5.run_script(SCENES / "make_contact_sheet.py", folder)
    return folder / "out #1"


@pytest.fixture
def page(out):
    with browser_page() as page:
        page.set_viewport_size({"width": 1000, "height": 700})
        page.goto((out / CONTACT_SHEET).as_uri())
        yield page


def card(page, name):
    return page.locator("figure", has=page.get_by_alt_text(name, exact=True))


def entries(out):
    return {entry["name"]: entry for entry in json.loads((out / SUMMARY).read_bytes())["assets"]}


def test_every_kind_of_atlas_shows_the_ball_at_its_true_size(out, page):
    assert page.locator("figure").count() == len(NAMES)
    for name in NAMES:
        frame = card(page, name).locator("a").first
        frame.scroll_into_view_if_needed()
        page.wait_for_function("image => image.naturalWidth", arg=frame.locator("img").element_handle())
        picture = np.asarray(Image.open(BytesIO(frame.screenshot())).convert("RGB")).astype(int)
        radius = json.loads((out / entries(out)[name]["sidecar"]).read_bytes()).get("radius", 1 / 0.87)
        is_ball = picture[..., 1] < 65  # half-way from the background's green to the ball's
        assert is_ball.mean() == pytest.approx(np.pi / 4 / radius**2, rel=0.08), name
        is_ghost = (picture[..., 0] > picture[..., 1] + 15) & (picture[..., 1] > 30)
        assert name == "sprites" or is_ghost.mean() < 0.13, name
        assert name == "earlier" or np.ptp(np.percentile(picture[is_ball, 0], [15, 85])) > 30, (
            name
        )  # it is lit


def test_a_card_has_memory_and_verdict_and_says_if_its_source_is_gone(out, page):
    assert page.locator("section").evaluate_all("all => all.map(each => each.id)")[:2] == ["failed", "gone"]
    assert "first.blend" in page.locator("#gone figure").text_content()
    assert "0.25 MiB" in card(page, "hemi").text_content()  # three maps of 128 x 128, with mip levels
    for name in set(NAMES) - {"sprites"}:
        assert entries(out)[name]["verdict"]["headline"] in card(page, name).text_content()


def test_links_open_the_viewer_or_say_how_to_get_one(out, page):
    for link in page.locator("figure a").evaluate_all("all => all.map(each => each.pathname)"):
        assert Path(page.evaluate("decodeURIComponent", link)).is_file()
    card(page, "full").get_by_text("Details").click()
    _, command, sidecar, *options = shlex.split(card(page, "full").locator("code").inner_text())
    assert (command, options) == ("export", ["--target", "threejs"]) and (out / sidecar).is_file()
    card(page, "hemi").get_by_role("link", name="Viewer").click()
    page.wait_for_selector("canvas")
    page.go_back()
    card(page, "second é").locator("img").click()
    page.wait_for_selector("canvas")
    assert page.locator("option:checked", has_text="second é").count() == 1


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for figure in page.locator("figure").all():
        figure.scroll_into_view_if_needed()
        assert figure.evaluate("each => each.scrollWidth <= each.clientWidth && each.clientWidth < 180")


def test_thousands_of_cards_load_only_the_pictures_in_reach(out, tmp_path):
    one = entries(out)["hemi"]
    many = [
        Entry.from_json({**one, "name": f"{n}", "sidecar": f"{n}/hemi.octaview.json"}) for n in range(2000)
    ]
    (tmp_path / CONTACT_SHEET).write_text(contact_sheet("many", many), encoding="utf-8")
    asked = set()

    def serve(route):
        asked.add(route.request.url.split("/")[-2])
        route.fulfill(path=out / "hemi/hemi_preview.png")

    with browser_page() as page:
        page.route("**/*.png", serve)
        page.goto((tmp_path / CONTACT_SHEET).as_uri())
        last = page.locator("img").last
        last.scroll_into_view_if_needed()
        page.wait_for_function("image => image.naturalWidth", arg=last.element_handle())
    assert "1999" in asked and len(asked) < 200
