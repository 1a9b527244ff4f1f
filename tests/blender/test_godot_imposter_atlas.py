"""The atlases for the Godot Imposter add-on, against worked values in its conventions."""

import models
import numpy as np
import pytest
from atlases import read_png
from octaview import api


@pytest.mark.parametrize(("fit", "normal_error"), [("auto", 0.02), ("on", 0.05)])
def test_frames_normals_and_depth(tmp_path, fit, normal_error):
    models.add(
        "sphere",
        material=models.material(
            lambda n: n.VectorMath(n.NewGeometry(), (0.5,) * 3, (0.5,) * 3, operation="MULTIPLY_ADD")
        ),
        smooth=True,
    )
    baked = api.bake(tmp_path, name="ball", grid=3, size=195, fit=fit, target=["godot_imposter"])
    assert bool(baked.sidecar.packed) == (fit == "on")
    albedo, normal, depth, orm = (
        read_png(baked.path.parent / f"godot_imposter/ball_{kind}.png")
        for kind in ("albedo", "normal", "depth", "orm")
    )
    assert orm[32, 32, :3] == pytest.approx((1, 0.5, 0), abs=0.01)
    # Its frame (0, 0) views from Godot's -Z, which is Blender's +Y.
    assert albedo[32, 32, :3] == pytest.approx((0.735, 1, 0.735), abs=0.01)
    assert depth[32, 32, 0] == pytest.approx(0.5 - 0.5 / baked.sidecar.radius, abs=0.01)
    # Up and to the right in a frame, a normal is stored with x negated.
    lean = 12 * baked.sidecar.texel
    assert normal[32 - 12, 32 + 12, :2] * 2 - 1 == pytest.approx(np.array([-lean, lean]), abs=normal_error)
    # At the pole, the frame's right is -X.
    assert albedo[97, 97 + 20, 0] < 0.6 < albedo[97, 97 - 20, 0]
