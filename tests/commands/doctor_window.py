"""Run in a Blender window: presses the doctor's button, and photographs its panel."""

import json
import runpy
from pathlib import Path

import bpy

driver = runpy.run_path(str(Path(__file__).with_name("window_driver.py")))


def session():
    from octaview.ui.doctor import OCTAVIEW_PT_doctor as Panel

    drawn, draw = [], Panel.draw
    Panel.draw = lambda self, context: drawn.append(draw(self, context))
    Panel.bl_options, Panel.bl_category = set(), "Item"  # open, on the tab that shows first
    driver["octaview"].register()
    driver["viewport"]()["area"].spaces[0].show_region_ui = True
    yield
    driver["press"](bpy.ops.octaview.doctor)
    drawn.clear()
    yield from driver["photograph"]("doctor")
    report = {"clipboard": bpy.context.window_manager.clipboard, "drawn": bool(drawn)}
    (driver["folder"] / "report.json").write_text(json.dumps(report))


driver["drive"](session())
