"""Run in a Blender window: bakes from the panel, cancels, undoes, and photographs each state."""

import json
import runpy
from pathlib import Path

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d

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


def across(name):
    """Its leftmost and rightmost vertex, as shares of the width between the tools and the side panel."""
    _, area, window = driver["viewport"]().values()
    tools, side = (next(r for r in area.regions if r.type == kind) for kind in ("TOOLS", "UI"))
    obj = bpy.data.objects[name]
    points = [obj.matrix_world @ vertex.co for vertex in obj.data.vertices]
    xs = [location_3d_to_region_2d(window, window.data, point).x - tools.width for point in points]
    return [end(xs) / (window.width - tools.width - side.width) for end in (min, max)]


def session():
    from octaview.api.impostor.demo_scene import grow_tree
    from octaview.ui import jobs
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
    space.show_region_ui, space.region_3d.view_location, space.region_3d.view_distance = True, (0, 0, 2), 9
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

    panel.renderer, panel.fit, panel.grid, panel.size = "auto", "on", 8, 768
    press(bpy.ops.octaview.bake, "INVOKE_DEFAULT", place="BESIDE")
    while jobs._running[0].progress.stage != "Fitting":
        yield
    yield from photograph("fitting")
    window.event_simulate("ESC", "PRESS")
    yield from until_done()
    yield from photograph("fit cancelled")
    report["fit cancelled"] = [objects(), (folder / "out").exists()]

    panel.fit = "auto"
    press(bpy.ops.octaview.bake, "INVOKE_DEFAULT", True, place="BESIDE")
    report["redraws"] = yield from until_done()
    report["baked"], report["summary"] = objects(), json.loads(panel.last.summary)
    panel.target = {"threejs"}
    press(bpy.ops.octaview.export)
    for _ in range(10):
        yield
    yield from photograph("after")
    report["landed"] = [across("Tree"), across("Tree impostor")]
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

    bpy.data.objects.remove(bpy.data.objects["Tree impostor"])
    view = driver["viewport"]()["region"].data
    view.view_perspective, view.view_location, view.view_distance = "ORTHO", (2, 2, 2), 6
    yield from photograph("orthographic")
    press(bpy.ops.octaview.rebake)
    yield from photograph("orthographic")
    report["landed"] += [across("Tree"), across("Tree impostor")]

    press(
        bpy.ops.octaview.bake, "INVOKE_DEFAULT", renderer="cycles", grid=16, directory=str(folder / "never")
    )
    yield
    octaview.unregister()
    yield from photograph("disabled")
    report["disabled"] = [objects(), (folder / "never").exists()]
    (folder / "report.json").write_text(json.dumps(report))


driver["drive"](session())
