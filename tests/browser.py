"""Chromium, from the engines' Debian root, and three.js in it."""

import atexit
import json
import shutil
import subprocess
from base64 import b64decode
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from urllib.parse import unquote, urlsplit

import numpy as np
from engines import SCENES, in_engine_root
from octaview.launcher.provision import cache_folder
from PIL import Image
from playwright.sync_api import sync_playwright

THREE_VERSION, LOWEST_THREE = "0.188.0", "0.170.0"
_HIDE_EXTENSIONS = """{
  const context = WebGL2RenderingContext.prototype, { getExtension } = context;
  context.getExtension = function (name) {
    return %s.some((word) => name.includes(word)) ? null : getExtension.call(this, name);
  };
}"""


@cache
def _chromium():
    launcher = in_engine_root().with_name("chromium")
    launcher.write_text('#!/bin/sh\nexec "$(dirname "$0")/run" chromium "$@"\n')
    launcher.chmod(0o755)
    flags = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update"]
    playwright = sync_playwright().start()
    atexit.register(playwright.stop)
    return playwright.chromium.launch(executable_path=launcher, args=flags)


@contextmanager
def browser_page(without=(), size=(640, 400), **options):
    """A page in Debian's Chromium, `without` the WebGL extensions that have those words in their names.

    Any error in it fails the test.
    """
    with _chromium().new_page(viewport={"width": size[0], "height": size[1]}, **options) as page:
        errors = []
        page.add_init_script(_HIDE_EXTENSIONS % json.dumps(without))
        page.set_default_timeout(200_000)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        yield page
        assert not errors, errors[0][:3000]


def open_viewer(page, path, link="", *, ground=False):
    """Gives its first picture."""
    page.goto(path.as_uri() + link)
    page.wait_for_selector("body[data-ready]", state="attached")
    if not ground:
        page.locator("#ground").dispatch_event("click")  # also where the panel is folded
    return viewer_picture(page)


def viewer_picture(page):
    """Of an exported viewer page, without its panel."""
    code = "new Promise(requestAnimationFrame).then(() => document.querySelector('canvas').toDataURL())"
    return with_pictures(page.evaluate(code))[..., :3].astype(int)


def three_package(version):
    return npm_package("three", version)


def npm_package(name, version):
    folder = cache_folder() / f"{name}-{version}"
    if not (folder / f"node_modules/{name}/package.json").exists():
        if not shutil.which("npm"):
            subprocess.run(["apt-get", "update", "-qq"], check=True)
            subprocess.run(["apt-get", "install", "--yes", "-qq", "npm"], check=True)
        subprocess.run(["npm", "install", "--silent", "--prefix", folder, f"{name}@{version}"], check=True)
    return folder / "node_modules" / name


@contextmanager
def three_page(folder, without=(), requested=None, version=THREE_VERSION, scripts=()):
    """shots.html, among the files of a folder, the scenes' scripts and those `scripts`.

    `without` is as for `browser_page`. The list `requested` gets each path that the page asks for.
    """
    places = {path.name: path for path in (SCENES / "shots.html", *SCENES.glob("*.js"), *scripts)}
    places["three"] = three_package(version)

    def serve(route):
        first, *rest = unquote(urlsplit(route.request.url).path).split("/")[1:]
        path = places.get(first, folder / first).joinpath(*rest)
        if requested is not None:
            requested.append(path)
        route.fulfill(path=path) if path.is_file() else route.fulfill(status=204)

    with browser_page(without) as page:
        page.route("**/*", serve)  # answered from disk: no request leaves the browser
        page.goto("http://localhost/shots.html")
        yield page


def three_shots(folder, shots, without=(), requested=None):
    """Render shots of the files in a folder. Gives pictures and frame times."""
    with three_page(folder, without, requested) as page:
        results = [page.evaluate("shot => shoot(shot)", shot) for shot in shots]
    return [with_pictures(url) for url, _ in results], [time for _, time in results]


def call(page, script, function, *arguments):
    """What that export of a script gives."""
    code = "async ([script, name, values]) => (await import(script))[name](...values)"
    return with_pictures(page.evaluate(code, [f"/{script}", function, list(arguments)]))


def with_pictures(value):
    """An array in place of each picture's data address."""
    if isinstance(value, dict):
        return {key: with_pictures(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(with_pictures, value))
    if isinstance(value, str) and value.startswith("data:"):
        return np.asarray(Image.open(BytesIO(b64decode(value.split(",")[1]))).convert("RGBA"))
    return value
