"""Run in a Blender window: bakes from the panel, cancels, undoes, and photographs each state."""

import json
import runpy
from pathlib import Path

import bpy

driver = runpy.run_path(str(Path(__file__).with_name("window_driver.py")))
folder, press, photograph, octaview = (driver[name] for name in ("folder", "press", "photograph", "octaview"))
report = {}


def until_done():
    redraws = 0
    while driver["viewport"]()["window"].modal_operators:
        redraws += 1
        yield
    return redraws


def objects():
    return sorted(obj.name for obj in bpy.data.objects)


def session():
    from octaview.api.impostor.demo_scene import grow_tree
    from octaview.ui.impostor import panels
    from octaview.ui.screen.panels import OCTAVIEW_PT_screen

    OCTAVIEW_PT_screen.bl_options = {"DEFAULT_CLOSED"}
    for section in panels.Section.__subclasses__():
        section.bl_options = set()  # open, so that they are drawn
    octaview.register()
    window, area, _ = driver["viewport"]().values()
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    tree, panel = grow_tree(), bpy.context.scene.octaview_bake
    tree.select_set(True)
    bpy.context.view_layer.objects.active = tree
    space = area.spaces[0]
    space.show_region_ui, space.region_3d.view_location, space.region_3d.view_distance = True, (4, 2, 2), 30
    space.shading.type = (
        "WIREFRAME"  # from Solid a bake goes to Material Preview, which takes long to compile
    )
    panel.directory, panel.preview = str(folder / "out"), True
    yield
    yield
    next(region for region in area.regions if region.type == "UI").active_panel_category = "Octaview"
    yield from photograph("before")
    press(bpy.ops.ed.undo_push)
    report["start"] = objects()

    panel.renderer, panel.preview = "cycles", False
    press(bpy.ops.octaview.bake, "INVOKE_DEFAULT", place="BESIDE")
    for _ in range(8):
        yield
    yield from photograph("during")
    window.event_simulate("ESC", "PRESS")
    yield from until_done()
    nodes = [len(material.node_tree.nodes) for material in tree.data.materials]
    report["cancelled"] = [objects(), (folder / "out").exists(), len(bpy.data.scenes), nodes]

    panel.renderer, panel.grid, panel.size = "auto", 8, 768
    press(bpy.ops.octaview.bake, "INVOKE_DEFAULT", True, place="BESIDE")
    report["redraws"] = yield from until_done()
    report["baked"], report["summary"] = objects(), json.loads(panel.last.summary)
    panel.target = {"threejs"}
    press(bpy.ops.octaview.export)
    for _ in range(10):
        yield
    yield from photograph("after")
    press(bpy.ops.ed.undo)
    yield
    report["undone"] = objects()
    press(bpy.ops.ed.redo)
    yield
    report["redone"] = objects()

    bpy.context.scene.octaview_bake.grid = 3
    press(bpy.ops.octaview.rebake, "INVOKE_DEFAULT")
    yield from until_done()
    report["rebaked"] = objects()

    press(
        bpy.ops.octaview.bake, "INVOKE_DEFAULT", renderer="cycles", grid=16, directory=str(folder / "never")
    )
    yield
    octaview.unregister()
    yield from photograph("disabled")
    report["disabled"] = [objects(), (folder / "never").exists()]
    (folder / "report.json").write_text(json.dumps(report))


driver["drive"](session())
