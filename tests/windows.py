"""Run a script of tests/commands in a real Blender window, under Xvfb."""

import os
import subprocess
from pathlib import Path

import numpy as np


def run_window(blender, script, folder, height=800):
    display = [
        blender.executable.with_name("run"),
        "xvfb-run",
        "-a",
        "-s",
        f"-screen 0 1200x{height}x24 -fbdir {folder}",
    ]
    window = [
        "--factory-startup",
        "--enable-event-simulate",
        "--window-geometry",
        "0",
        "0",
        "1200",
        str(height),
    ]
    command = [*display, "blender", *window, "-P", Path(__file__).parent / "commands" / script, "--", folder]
    environment = {**os.environ, "XDG_CONFIG_HOME": str(folder / "config")}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=400)
    output = result.stderr + result.stdout
    assert result.returncode == 0 and "Traceback" not in output, output
    return folder


def screen(path, height=800):
    """Xvfb's frame buffer as RGB. Blender's own screenshots are black on software GL."""
    return np.frombuffer(path.read_bytes()[-height * 1200 * 4 :], np.uint8).reshape(height, 1200, 4)[
        ..., 2::-1
    ]
