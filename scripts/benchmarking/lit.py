"""An impostor's brightness, area and shade beside its mesh's: -- INPUT SIDECAR ENGINE ROWS."""

import sys
from pathlib import Path

import bpy
import numpy as np
from lit_scenes import Stage, matches, shadow_share
from octaview import api
from octaview.blender.scene.opening import open_asset
from octaview.blender.scratch import Scratch

source, sidecar, engine, rows = sys.argv[-4:]
open_asset(Path(source))
meshes, baked = list(bpy.context.scene.objects), api.Impostor.open(sidecar)
impostor = api.add_impostor(baked)
with Scratch() as scratch:
    stage = Stage(scratch, baked.sidecar, engine, rows=int(rows), samples=16 if engine == "CYCLES" else 2)
    brightness, area, shade = np.transpose(list(matches(stage, meshes, [impostor]).values()))
    shadow = [shadow_share(stage, meshes, [impostor])] if rows == "1" else []
for figure in (*brightness, area.mean(), shade.mean(), *shadow):
    print(f"RESULT {figure:.2f}")
