"""Run in Blender: saves the scenes that the command-line tests project."""

import sys
from pathlib import Path

import bpy

folder = Path(sys.argv[-1])
scene, cube = bpy.context.scene, bpy.data.objects["Cube"]
scene.render.resolution_x, scene.render.resolution_y = 320, 180
scene.camera.data.shift_x, scene.render.pixel_aspect_y = 0.05, 1.25
cube.keyframe_insert("location", frame=1)
cube.location.z = 1
cube.keyframe_insert("location", frame=3)
scene.frame_set(1)
for name, location in (("=1+1", (-3, 1, 0)), ('나무, "1"', (1, 3, 0)), ("Behind", (20, -20, 9))):
    bpy.ops.mesh.primitive_cube_add(location=location, size=1)
    bpy.context.object.name = name
bpy.ops.object.select_all(action="DESELECT")
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "scene.blend"))

script = bpy.data.texts.new("startup.py")
script.write("import bpy\nbpy.app.driver_namespace['away'] = lambda: 50")
script.use_module = True
cube.driver_add("location", 0).driver.expression = "away()"
cube.select_set(True)
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "scripted.blend"))
bpy.ops.wm.read_homefile(use_empty=True)  # the bpy module cannot quit with that driver
