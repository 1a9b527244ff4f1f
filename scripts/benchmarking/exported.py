"""Write an impostor's Godot folder again: -- SIDECAR LEVEL"""

import sys

from octaview import api

api.export(sys.argv[-2], "godot", quality=sys.argv[-1])
