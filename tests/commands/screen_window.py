"""Run in a Blender window: presses the panel's operators, and photographs the overlay."""

import json
import runpy
from pathlib import Path

import bpy
from bpy_extras.object_utils import world_to_camera_view

driver = runpy.run_path(str(Path(__file__).with_name("window_driver.py")))
folder, press, photograph = driver["folder"], driver["press"], driver["photograph"]
report = {}


def session():
    from octaview.ui.screen import dataset, panels

    for section in (*panels.CLASSES[1:], *dataset.CLASSES[2:]):
        section.bl_options = set()  # open, so that they are drawn
    driver["octaview"].register()
    window, scene = bpy.context.window_manager.windows[0], bpy.context.scene
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    region = next(region for region in area.regions if region.type == "WINDOW")
    space, panel, cube = area.spaces[0], scene.octaview_screen, bpy.data.objects["Cube"]
    view = space.region_3d

    # A flat blue cube on grey, so that only the overlay is amber.
    space.shading.light, space.shading.color_type, cube.color = "FLAT", "OBJECT", (0, 0, 1, 1)
    for name in (
        "floor",
        "axis_x",
        "axis_y",
        "cursor",
        "text",
        "extras",
        "outline_selected",
        "object_origins",
    ):
        setattr(space.overlay, f"show_{name}", False)
    space.show_gizmo = space.show_region_toolbar = space.show_region_tool_header = False
    scene.camera.data.shift_x, scene.camera.data.lens = 0.05, 30
    panel.overlay, panel.names, panel.numbers = True, False, False
    view.view_perspective = "CAMERA"
    situations = {
        "plain": (0, (0, 0), 1),
        "zoomed": (22, (0.03, -0.02), 1),
        "scaled": (0, (0, 0), 1.5),
        "free": (0, (0, 0), 1),
    }
    for name, (
        view.view_camera_zoom,
        view.view_camera_offset,
        bpy.context.preferences.view.ui_scale,
    ) in situations.items():
        cube.location.y += 0.2
        if name == "free":
            view.view_perspective = "PERSP"
        yield from photograph(name)
        clip = view.perspective_matrix @ cube.location.to_4d()
        x, y = (
            region.x + region.width * (1 + clip.x / clip.w) / 2,
            region.y + region.height * (1 + clip.y / clip.w) / 2,
        )
        report[name] = {"origin": [x, y], "region": [region.x, region.y, region.width, region.height]}

    panel.names = panel.numbers = space.show_region_ui = True
    cube.location.y, view.view_perspective = 0, "CAMERA"
    for scale in (1.5, 1):
        bpy.context.preferences.view.ui_scale = scale
        report["modal"] = list(
            press(bpy.ops.octaview.project, "INVOKE_DEFAULT", clipboard=True, format="json", visibility=True)
        )
        while window.modal_operators:
            yield
        report[f"clipboard {scale}"] = json.loads(bpy.context.window_manager.clipboard)

    report["x"] = 1920 * world_to_camera_view(scene, scene.camera, cube.location).x

    press(bpy.ops.octaview.copy_for_unreal, value="location")
    press(bpy.ops.octaview.paste_from_unreal)
    press(bpy.ops.octaview.copy_for_unreal, value="rotation")
    press(bpy.ops.octaview.paste_from_unreal)
    original = scene.camera
    press(bpy.ops.octaview.camera_from_unreal)
    report["cameras"] = [[list(row) for row in camera.matrix_world] for camera in (original, scene.camera)]

    scene.render.engine, scene.render.resolution_percentage = "BLENDER_WORKBENCH", 10
    press(bpy.ops.octaview.save_annotation, filepath=str(folder / "annotated"))
    while window.modal_operators:
        yield
    scene.octaview_dataset.directory, scene.octaview_dataset.frames = str(folder / "set"), "1-2"
    report["dataset"] = list(press(bpy.ops.octaview.dataset, "INVOKE_DEFAULT"))
    while window.modal_operators:
        yield
    panel.use_viewport, panel.viewport.width = True, 1200
    yield
    next(region for region in area.regions if region.type == "UI").active_panel_category = "Octaview"
    yield from photograph("panel")

    panel.use_viewport, panel.points, panel.format = False, "pins", "after-effects"
    bpy.ops.mesh.primitive_plane_add(location=(2, 0, 0), rotation=(0, 1.57, 0))
    press(bpy.ops.octaview.project, "INVOKE_DEFAULT", clipboard=True)
    while window.modal_operators:
        yield
    report["keyframes"] = bpy.context.window_manager.clipboard
    yield from photograph("pin")
    bpy.data.objects.remove(bpy.context.object)
    cube.select_set(True)
    bpy.context.view_layer.objects.active, panel.points = cube, "origins"

    # A copy of a scene with rigid bodies once took Blender down at the next File > New.
    scene.frame_end = 6
    press(bpy.ops.rigidbody.object_add)
    press(bpy.ops.octaview.project, "INVOKE_DEFAULT", frames="all", annotate=str(folder / "falling.png"))
    while window.modal_operators:
        yield
    bpy.ops.wm.read_homefile()
    yield
    yield
    report["falling"] = len(list(folder.glob("falling_*.png")))
    (folder / "report.json").write_text(json.dumps(report))


driver["drive"](session())
