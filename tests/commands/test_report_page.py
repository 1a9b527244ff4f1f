"""`octaview check` and its page, in Chromium."""

import json
import subprocess
import sys
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from browser import browser_page
from PIL import Image

pytestmark = pytest.mark.linux

PHONE, DESKTOP = {"width": 360, "height": 640}, {"width": 1280, "height": 800}
NAME = "a_long_name_with_nowhere_to_break_it_on_the_screen_of_a_phone"
# A box with a spire.
CORNERS = [(x, y, z) for x in (-1, 1) for y in (-0.4, 0.4) for z in (0, 1)] + [(0.8, 0, 2)]
FACES = ["1 2 4 3", "5 7 8 6", "1 5 6 2", "3 4 8 7", "2 6 9", "6 8 9", "8 4 9", "4 2 9"]


@pytest.fixture(scope="module")
def checked(blender5, tmp_path_factory):
    """The page, the JSON and the standard error of a copied source, and of a recoloured one."""
    folder = tmp_path_factory.mktemp("report")

    def run(*arguments):
        command = [sys.executable, Path(__file__).parents[2] / "scripts/octaview", *map(str, arguments)]
        return subprocess.run(
            command, env=blender5.environment(), cwd=folder, capture_output=True, text=True, check=True
        )

    def check(page):
        done = run("check", f"out/{NAME}/{NAME}.octaview.json", "--source", "copy.obj", "-o", page)
        return folder / page, json.loads(done.stdout), done.stderr

    lines = ["mtllib paint.mtl", "usemtl paint", *(f"v {x} {z} {y}" for x, y, z in CORNERS)]
    (folder / f"{NAME}.obj").write_text("\n".join([*lines, *(f"f {face}" for face in FACES), ""]))
    (folder / "paint.mtl").write_text("newmtl paint\nKd 0.1 0.6 0.1\n")
    run("bake", f"{NAME}.obj", "-o", "out", "--grid", 8, "--size", 384, "--samples", 4)
    (folder / "copy.obj").write_text((folder / f"{NAME}.obj").read_text() + "# saved again\n")
    current = check("current.html")
    (folder / "paint.mtl").write_text("newmtl paint\nKd 0.7 0.1 0.1\n")
    return {"current": current, "recoloured": check("recoloured.html")}


@contextmanager
def opened(checked, which="current", size=DESKTOP):
    with browser_page() as page:
        page.set_default_timeout(30_000)
        page.set_viewport_size(size)
        page.goto(checked[which][0].as_uri())
        yield page


@pytest.mark.parametrize(
    ("which", "headline"), [("current", "Good enough. "), ("recoloured", "Out of date. ")]
)
def test_the_page_leads_with_the_command_lines_verdict_and_fits_a_phone(checked, which, headline):
    _, report, said = checked[which]
    text = report["verdict"]["text"]
    assert text.startswith(headline) and text in said.splitlines()
    with opened(checked, which, PHONE) as page:
        assert " ".join(page.inner_text("body").split()).startswith(f"{NAME} {text}")
        box = page.locator(".verdict").bounding_box()
        assert box["y"] + box["height"] < PHONE["height"]
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        assert min(page.locator("figure img").evaluate_all("all => all.map(each => each.width)")) >= 100
        assert ("%" in page.inner_text("body").partition("Turntable")[2]) == (which == "current")


def test_figures_are_explained_and_the_shipped_level_is_marked(checked):
    report = checked["current"][1]
    with opened(checked) as page:
        rows = page.locator("tbody tr")
        assert rows.count() == rows.locator("th small").count() == 9
        shown = [f"{report[level]['wrong_pixels']:.1%}" for level in ("nearest", "blend", "best")]
        assert rows.first.locator("td").all_inner_texts() == shown
        marked = page.locator(":has(> .ships)").all_inner_texts()
        assert {" ".join(each.split()) for each in marked} == {"blend ships"}
        assert page.locator(".legend").is_visible() and page.locator("svg title").count() == 3 * 32


def test_the_turntables_show_one_angle(checked):
    def outlines():
        pictures = (Image.open(BytesIO(each.screenshot())) for each in page.locator(".turntable").all())
        colours = (np.asarray(each.convert("RGB").resize((96, 96))).astype(int) for each in pictures)
        return [each[..., 1] > each[..., 2] + 20 for each in colours]

    with opened(checked) as page:
        page.wait_for_function("document.getElementById('angle').value > 1")
        page.click("#pause")
        step, (source, *levels) = int(page.input_value("#angle")), outlines()
        neighbours = []
        for other in (step - 1, step + 1):
            page.fill("#angle", str(other % 24))
            neighbours.append(outlines()[0])
        for level in levels:
            assert (level ^ source).sum() < min((level ^ each).sum() for each in neighbours)


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_a_hard_view_is_enlarged_and_flipped_against_its_source(checked, size):
    with opened(checked, size=size) as page:
        small, large = page.locator(".compared").first.locator("img"), page.locator("dialog img")
        small.nth(1).click()
        box, whole = large.bounding_box(), page.locator("dialog").bounding_box()
        assert box["width"] > 2.5 * small.nth(1).bounding_box()["width"]
        assert whole["width"] <= size["width"] and whole["height"] <= size["height"]
        assert large.get_attribute("src") == small.nth(1).get_attribute("src")
        page.keyboard.press("ArrowLeft")
        assert large.get_attribute("src") == small.first.get_attribute("src")
        page.get_by_role("button", name="Close").click()
        assert large.is_hidden()
