"""Save the pictures of an impostor's source that `check` would score it against: -- SIDECAR OUTPUT.npy"""

import sys
from pathlib import Path

import numpy as np
from octaview.api.impostor.checking import references
from octaview.api.impostor.handle import Impostor
from octaview.api.impostor.source_files import open_source
from octaview.settings.check import CheckSettings
from octaview.steps import finish

sidecar, output = map(Path, sys.argv[-2:])
objects = open_source(sidecar, None, None)
((_, sources, _),) = finish(references(Impostor.open(sidecar), objects, CheckSettings.directions))
np.save(output, [picture.colour for picture in sources])
