"""Godot, Chromium and shader tools, from a Debian root. A shot is a scene and a camera."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
from octaview.launcher.provision import debian_root
from PIL import Image

SCENES = Path(__file__).with_name("engine_scenes")
PACKAGES = [
    *("godot", "chromium", "glslang-tools", "spirv-cross", "python3-moderngl", "python3-numpy"),
    *("libgl1-mesa-dri", "libglx-mesa0", "libgl1", "libegl1", "libegl-mesa0", "libegl-dev", "libgl-dev"),
    *("mesa-vulkan-drivers", "libvulkan1", "xvfb", "xauth"),
    *("libxcursor1", "libxinerama1", "libxi6", "libxrandr2", "libxkbcommon0"),
]
# An arm64 editor would otherwise import only the phones' formats.
_GODOT_PROJECT = "config_version=5\n[rendering]\ntextures/vram_compression/import_s3tc_bptc=true\n"
# Mobile deadlocks when every worker waits to build a pipeline while a shader is to be compiled.
_MOBILE_PROJECT = "[threading]\nworker_pool/max_threads=64\n"


def in_engine_root():
    """The program that runs a command in it."""
    return debian_root("engines", "sid", PACKAGES) / "run"


def run_godot(project, *arguments, start=()):
    """Gives what it prints. An error about any file of the project fails the test."""
    (project / "project.godot").write_text(_GODOT_PROJECT + _MOBILE_PROJECT * ("mobile" in arguments))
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


def godot_counts(project, index):
    """Of that shot of the latest `godot_shots`."""
    return json.loads((project / f"{index}.json").read_text())


def godot_maps(project, material):
    """Of an imported project: for each map, whether it is compressed with mip levels, and its bytes."""
    shutil.copy(SCENES / "textures.gd", project)
    printed = run_godot(project, "--headless", "--script", "textures.gd", "--", material)
    return {
        kind: (is_so == "true", int(size))
        for kind, is_so, size in re.findall(r"map (\w+) (\w+) (\d+)", printed)
    }
