"""An impostor's brightness, area and shade beside its mesh's: -- INPUT SIDECAR ENGINE ROWS."""

import sys
from pathlib import Path

import bpy
import numpy as np
from lit_match import match
from lit_scenes import LIGHTS, Stage, swap_at_once
from octaview import api
from octaview.blender.scene.opening import open_asset
from octaview.blender.scratch import Scratch

source, sidecar, engine, rows = sys.argv[-4:]
open_asset(Path(source))
meshes, baked = list(bpy.context.scene.objects), api.Impostor.open(sidecar)
impostor = api.add_impostor(baked, meshes)


def drawn(objects: list[bpy.types.Object]) -> tuple[list[np.ndarray], float]:
    """Under each light, and the area of the shadow."""
    with Scratch() as scratch:
        samples = 16 if engine == "CYCLES" else 2
        stage = Stage(scratch, baked.sidecar, engine, rows=int(rows), size=None, samples=samples)
        pictures = [stage.picture(objects, light) for light in LIGHTS]
        return pictures, stage.shadow(objects, "side").sum() if rows == "1" else np.nan


near, near_shadow = drawn(meshes)
far, far_shadow = drawn([impostor] if engine == "CYCLES" else swap_at_once(meshes))
brightness, area, shade = np.transpose(list(map(match, near, far)))
for figure in (*brightness, area.mean(), shade.mean(), far_shadow / near_shadow):
    print("RESULT", "" if np.isnan(figure) else f"{figure:.2f}")
