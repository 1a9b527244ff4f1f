"""Run in a Blender window: swaps a forest from the panel, and changes its distance and the shading."""

import json
import runpy
import time
from pathlib import Path

import bpy

driver = runpy.run_path(str(Path(__file__).with_name("window_driver.py")))
folder, press, photograph, octaview = (driver[name] for name in ("folder", "press", "photograph", "octaview"))


def until(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        yield


def plant(tree, scene):
    oak = bpy.data.collections.new("Oak")
    oak.objects.link(tree)
    for index in range(36):
        empty = bpy.data.objects.new("Oak", None)
        empty.instance_type, empty.instance_collection = "COLLECTION", oak
        empty.location = index % 6 * 5 - 12, index // 6 * 5 + 5, 0
        scene.collection.objects.link(empty)


def session():
    from octaview import api
    from octaview.api.impostor.demo_scene import grow_tree
    from octaview.ui.impostor import swap_panel
    from octaview.ui.screen.panels import OCTAVIEW_PT_screen

    OCTAVIEW_PT_screen.bl_options = {"DEFAULT_CLOSED"}
    swap_panel.OCTAVIEW_PT_impostor_swap.bl_options = set()
    octaview.register()
    scene, area, report = bpy.context.scene, driver["viewport"]()["area"], {}
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    tree = grow_tree()
    for material in tree.data.materials:  # So that whatever is green in Solid shading comes from the atlas.
        material.diffuse_color = (0.8, 0.8, 0.8, 1)
    api.add_impostor(api.bake(folder, [tree], grid=6, size=384, samples=2), [tree]).hide_viewport = True
    plant(tree, scene)
    tree.select_set(True)
    space = area.spaces[0]
    space.show_region_ui, space.region_3d.view_location, space.region_3d.view_distance = True, (4, 15, 0), 45
    scene.camera.location, scene.camera.data.clip_end = (0, 0, 2), 40
    yield
    yield
    next(region for region in area.regions if region.type == "UI").active_panel_category = "Octaview"
    yield from photograph("meshes")
    press(bpy.ops.octaview.swap)
    (swap,) = api.swaps()
    yield from photograph("clipped")
    swap.distance = 15
    yield from until(lambda: any(swap_panel._counts.switched.values()))
    report["counted"] = [*swap_panel._counts.switched.values(), swap.switched]
    yield from photograph("swapped")
    with bpy.context.temp_override(**driver["viewport"]()):  # Cycles' pause redraws the context's area
        scene.render.engine, scene.cycles.preview_pause, space.shading.type = "CYCLES", True, "RENDERED"
    yield from until(lambda: not swap.switched)
    report["rendered"] = swap.switched
    space.shading.type = "SOLID"
    yield from until(lambda: swap.switched)
    report["solid"] = swap.switched
    (folder / "report.json").write_text(json.dumps(report))


driver["drive"](session())
