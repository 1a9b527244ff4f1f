"""Godot, Chromium with three.js, and shader tools, from a Debian root. A shot is a scene and a camera."""

import json
import os
import re
import shutil
import subprocess
from base64 import b64decode
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
from octaview.launcher.provision import cache_folder, debian_root
from PIL import Image
from playwright.sync_api import sync_playwright

SCENES = Path(__file__).with_name("engine_scenes")
THREE_VERSION = "0.188.0"
PACKAGES = [
    *("godot", "chromium", "glslang-tools", "spirv-cross", "python3-moderngl", "python3-numpy"),
    *("libgl1-mesa-dri", "libglx-mesa0", "libgl1", "libegl1", "libegl-mesa0", "libegl-dev", "libgl-dev"),
    *("mesa-vulkan-drivers", "libvulkan1", "xvfb", "xauth"),
    *("libxcursor1", "libxinerama1", "libxi6", "libxrandr2", "libxkbcommon0"),
]
# An arm64 editor would otherwise import only the phones' formats.
_GODOT_PROJECT = "config_version=5\n[rendering]\ntextures/vram_compression/import_s3tc_bptc=true\n"
_HIDE_EXTENSIONS = """{
  const context = WebGL2RenderingContext.prototype, { getExtension } = context;
  context.getExtension = function (name) {
    return %s.some((word) => name.includes(word)) ? null : getExtension.call(this, name);
  };
}"""


def in_engine_root():
    """The program that runs a command in it."""
    return debian_root("engines", "sid", PACKAGES) / "run"


def run_godot(project, *arguments, start=()):
    """Gives what it prints. An error about any file of the project fails the test."""
    (project / "project.godot").write_text(_GODOT_PROJECT)
    command = [in_engine_root(), *start, "godot", "--path", project, "--audio-driver", "Dummy", *arguments]
    home = {**os.environ, "HOME": str(project / ".home")}
    result = subprocess.run(command, env=home, capture_output=True, text=True, timeout=500)
    assert result.returncode == 0 and not re.search(r"(SHADER|SCRIPT) ERROR|res://", result.stderr), (
        result.stderr[-3000:]
    )
    return result.stdout


def godot_shots(project, shots, method):
    """Import the project and render shots with that rendering method. Gives pictures and frame times."""
    (project / "shots.json").write_text(json.dumps(shots))
    shutil.copy(SCENES / "shots.gd", project)
    if not (project / ".godot").exists():
        run_godot(project, "--headless", "--import")
    window = [
        "--rendering-method",
        method,
        "--resolution",
        "64x64",
        "--disable-vsync",
        "--script",
        "shots.gd",
    ]
    printed = run_godot(project, *window, start=["xvfb-run", "-a"])
    assert {"forward_plus": "Forward+", "mobile": "Mobile", "gl_compatibility": "Compatibility"}[
        method
    ] in printed
    pictures = [
        np.asarray(Image.open(project / f"{index}.png").convert("RGBA")) for index in range(len(shots))
    ]
    return pictures, [float(time) for time in re.findall(r"milliseconds (\S+)", printed)]


def godot_maps(project, material):
    """Of an imported project: for each map, whether it is compressed with mip levels, and its bytes."""
    shutil.copy(SCENES / "textures.gd", project)
    printed = run_godot(project, "--headless", "--script", "textures.gd", "--", material)
    return {
        kind: (is_so == "true", int(size))
        for kind, is_so, size in re.findall(r"map (\w+) (\w+) (\d+)", printed)
    }


@contextmanager
def browser_page(without=()):
    """A page in Debian's Chromium, `without` the WebGL extensions that have those words in their names.

    Any error in it fails the test.
    """
    launcher = in_engine_root().with_name("chromium")
    launcher.write_text('#!/bin/sh\nexec "$(dirname "$0")/run" chromium "$@"\n')
    launcher.chmod(0o755)
    flags = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=launcher, args=flags) as browser,
    ):
        page, errors = browser.new_page(viewport={"width": 640, "height": 400}), []
        page.add_init_script(_HIDE_EXTENSIONS % json.dumps(without))
        page.set_default_timeout(200_000)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        yield page
        assert not errors, errors[0][:3000]


def three_package():
    folder = cache_folder() / f"three-{THREE_VERSION}"
    if not (folder / "node_modules/three/package.json").exists():
        if not shutil.which("npm"):
            subprocess.run(["apt-get", "update", "-qq"], check=True)
            subprocess.run(["apt-get", "install", "--yes", "-qq", "npm"], check=True)
        subprocess.run(
            ["npm", "install", "--silent", "--prefix", folder, f"three@{THREE_VERSION}"], check=True
        )
    return folder / "node_modules/three"


def three_shots(folder, shots, without=(), requested=None):
    """Render shots of the files in a folder. Gives pictures and frame times.

    `without` is as for `browser_page`. The list `requested` gets each path that the page asks for.
    """
    places = {"three": three_package(), "shots.html": SCENES / "shots.html"}

    def serve(route):
        first, *rest = unquote(urlsplit(route.request.url).path).split("/")[1:]
        path = places.get(first, folder / first).joinpath(*rest)
        if requested is not None:
            requested.append(path)
        route.fulfill(path=path) if path.is_file() else route.fulfill(status=204)

    with browser_page(without) as page:
        page.route("**/*", serve)  # answered from disk: no request leaves the browser
        page.goto("http://localhost/shots.html")
        results = [page.evaluate("shot => shoot(shot)", shot) for shot in shots]
    pictures = [
        np.asarray(Image.open(BytesIO(b64decode(url.split(",")[1]))).convert("RGBA")) for url, _ in results
    ]
    return pictures, [time for _, time in results]
