"""The engines' shader from directions that were never baked, against the mesh."""

import models
import numpy as np
import pytest
from octaview import api
from octaview.api.impostor.stages import on_stages
from octaview.atlas.quality import QUALITIES
from octaview.blender.bake.measuring import subject_pictures
from octaview.core.impostor.inspection import square_views
from octaview.core.impostor.scores import Score, jumps
from octaview.steps import finish
from shots import centre_of

PIXELS = 58
DEGREES = np.array([0, 5, 15, 25, 35, 60, 90])


def views_at(stage, degrees):
    up, flat = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    return square_views(stage.center, stage.radius, PIXELS, np.column_stack([0.6 * flat, -0.8 * flat, up]))


def raggedness(picture):
    """The outline's length, across the picture's rows, for each pixel inside it."""
    return np.count_nonzero(np.diff(picture.covered, axis=1)) / picture.covered.sum()


@pytest.mark.parametrize(
    ("settings", "last", "side"),
    [({"grid": 8}, 0, -1), ({"layout": "ring", "views": 32, "elevation": 20}, 20, 1)],
    ids=["hemi from below", "ring from above"],
)
def test_a_tree_stays_whole_and_in_place(tmp_path, settings, last, side):
    tree = models.leafy_tree()
    baked = api.bake(tmp_path, [tree], size=512, samples=4, **settings)

    def check(stage):
        views = views_at(stage, np.minimum(last + side * DEGREES, 90))
        meshes = yield from subject_pictures("Mesh", stage.subject, views, 16)
        for quality in QUALITIES:
            pictures = yield from stage.camera.pictures(views, quality)
            overlaps = [Score.of([a], [b]).iou for a, b in zip(meshes, pictures, strict=True)]
            ragged = np.array(list(map(raggedness, pictures)))
            # Across the last frames, and across where the tilt sets in.
            steps = jumps(
                (yield from stage.camera.pictures(views_at(stage, last + side * np.arange(-8, 16)), quality))
            )
            assert overlaps[1] > overlaps[0] - 0.05 and min(overlaps[:5]) > 0.55
            for mesh, picture in zip(meshes, pictures, strict=True):
                assert (
                    np.hypot(*np.subtract(centre_of(mesh.covered), centre_of(picture.covered)))
                    < 0.15 * PIXELS
                )
            assert ragged.max() < 1.2 * ragged[0]
            assert steps[8:].max() < 1.3 * steps[:8].max()

    finish(on_stages(baked, [tree], check))
