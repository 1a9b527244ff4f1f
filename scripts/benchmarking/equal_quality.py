"""Wrong pixels of both renderers at the default samples, against Cycles at many: -- INPUT"""

import sys
from pathlib import Path

import bpy
from octaview.blender.bake.measuring import subject_pictures
from octaview.blender.bake.subject import capture
from octaview.blender.scene.opening import open_asset
from octaview.blender.scratch import Scratch
from octaview.core.impostor.directions import sphere_directions
from octaview.core.impostor.framing import Framing
from octaview.core.impostor.scores import Score
from octaview.settings.bake import BakeSettings, RendererName
from octaview.steps import finish

open_asset(Path(sys.argv[-1]))
settings = BakeSettings(grid=16, size=2048)
with Scratch() as scratch:
    subject = capture(scratch, [obj for obj in bpy.context.scene.objects if obj.visible_get()])
    views = Framing(subject.hull, settings.atlas_layout).views_from(sphere_directions(18)[:9])
    reference = finish(subject_pictures("", subject, views, 256, "cycles"))
    renderers: list[RendererName] = ["raster", "cycles"]
    for renderer in renderers:
        pictures = finish(subject_pictures("", subject, views, settings.samples, renderer))
        print("RESULT", f"{Score.of(reference, pictures).wrong_pixels:.1%}")
