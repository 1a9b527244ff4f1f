"""Runs in a Blender window: steps a generator between redraws."""

import os
import shutil
import sys
import time
import traceback
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parents[2] / "scripts"))
import checkout  # noqa: F401
import octaview  # noqa: F401

folder = Path(sys.argv[-1])


def viewport():
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    return {"window": window, "area": area, "region": next(r for r in area.regions if r.type == "WINDOW")}


def press(operator, *mode, **properties):
    with bpy.context.temp_override(**viewport()):
        return operator(*mode, **properties)


def photograph(name):
    viewport()["area"].tag_redraw()
    yield
    yield
    shutil.copy(folder / "Xvfb_screen0", folder / f"{name}.xwd")


def drive(steps):
    deadline = time.monotonic() + 360  # the test's own timeout would leave this Blender running

    def advance():
        try:
            assert time.monotonic() < deadline, "The session hangs"
            next(steps)
        except StopIteration:
            os._exit(0)
        except Exception:
            traceback.print_exc()
            os._exit(1)
        return 0.05

    bpy.context.preferences.view.show_splash = False
    # On a software driver, smoothing takes much of each redraw.
    system = bpy.context.preferences.system
    system.viewport_aa, system.use_overlay_smooth_wire = "OFF", False
    bpy.app.timers.register(advance, first_interval=0.5, persistent=True)
