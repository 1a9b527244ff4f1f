"""Print what `check` makes of an impostor, at each size: -- SIDECAR LEVEL REFERENCE_SIDECAR REFERENCES.npy"""

import sys
from pathlib import Path

import numpy as np
from benchmarking.scoring import References
from octaview.api.impostor.handle import Impostor
from octaview.atlas.maps import MEASURED_MAPS
from octaview.blender.bake.measuring import ImpostorCamera
from octaview.steps import finish

path, level, *kept = sys.argv[-4:]
impostor, references = Impostor.open(path), References(*map(Path, kept))
camera = ImpostorCamera(
    impostor.sidecar, impostor.read_maps(*MEASURED_MAPS), np.array(impostor.sidecar.center)
)
for share in references.wrong_pixels(finish(camera.pictures(references.views, level))):
    print("RESULT", share)
if camera.reason:
    sys.exit(f"The engines' shader did not run, because {camera.reason}.")
