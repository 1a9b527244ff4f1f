"""Measure a default bake, and the impostor object itself as Cycles renders it: -- INPUT FOLDER"""

import sys
from pathlib import Path

import numpy as np
from octaview import api
from octaview.blender.bake.measuring import ImpostorCamera
from octaview.blender.scene.opening import open_asset
from octaview.core.impostor.inspection import square_views
from octaview.core.impostor.scores import Score
from octaview.steps import finish

open_asset(Path(sys.argv[-2]))
baked = api.bake(sys.argv[-1])
report = api.check(baked.path, directions=16)
camera = ImpostorCamera(baked.sidecar, baked.read_maps("albedo", "normal"), np.zeros(3))
views = square_views(np.zeros(3), baked.sidecar.radius, 128, report.directions)
cycles = Score.of(report.source.between, finish(camera.pictures_of_nodes("", views, "best")))
nearest, blend, best = report.levels.values()
for cell in (
    *(f"{level['wrong_pixels']:.1%}" for level in (nearest, blend, best)),
    f"{cycles.wrong_pixels:.1%}",
    f"{cycles.wrong_pixels / blend['wrong_pixels']:.2f}",
    f"{blend['popping'] / nearest['popping']:.2f}",
    f"{baked.overdraw_saved:.0%}",
):
    print("RESULT", cell)
