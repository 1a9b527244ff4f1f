"""Write a model as glTF, and its impostor for Godot and three.js: -- INPUT FOLDER"""

import sys
from pathlib import Path

import bpy
from octaview import api
from octaview.blender.scene.opening import open_asset

source, folder = map(Path, sys.argv[-2:])
open_asset(source)
bpy.ops.export_scene.gltf(filepath=str(folder / "model.glb"))
print("RESULT", api.bake(folder / "bake", name="tree", target=["godot", "threejs"]).sidecar.radius)
