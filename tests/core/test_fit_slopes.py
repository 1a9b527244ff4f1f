"""The fit's slopes, against differences of its own pictures."""

import numpy as np
import pytest
from octaview.atlas.layout import AtlasLayout
from octaview.atlas.quality import QUALITIES
from octaview.core.impostor import planning
from octaview.core.impostor.fitting import sampling
from octaview.core.impostor.fitting.judging import samples_needed
from octaview.core.impostor.fitting.taps import Taps
from octaview.core.impostor.hull import Hull
from octaview.core.octahedral import frame_basis


def test_spreading_is_the_transpose_of_reading():
    random = np.random.default_rng(0)
    taps = Taps(*random.uniform(-2, 12, (2, 3, 200)).astype(np.float32), (3, 7, 9), (0, 0.5))
    texels, amounts, spread = (
        random.random((3, 7, 9), np.float32),
        random.random((3, 200), np.float32),
        np.empty((3, 7, 9)),
    )
    taps.spread(amounts, spread)
    assert (taps.read(texels) * amounts).sum() == pytest.approx((texels * spread).sum(), rel=1e-5)


@pytest.mark.parametrize("quality", ["nearest", "blend"])
@pytest.mark.parametrize("changed", ["albedo", "height", "normal"])
def test_slopes_predict_a_small_change(quality, changed, monkeypatch):
    monkeypatch.setattr(sampling, "_SOFTENING", 0.0)
    random, level = np.random.default_rng(1), QUALITIES[quality]
    hull = Hull.around(random.normal(size=(50, 3)))
    layout, packed, _ = planning.plan_atlas(
        hull, planning.Wishes(AtlasLayout("hemi", 4, 64), quality, True, 4096, True)
    )
    direction = np.array([0.48, -0.6, 0.64])
    right, up = frame_basis(direction)
    cells = sampling.CellFinder(layout, packed, level).around(np.array([right, -up, direction]))
    albedo = random.uniform(0.3, 0.9, (4, len(cells.numbers), 16, 16))
    normal = random.random((4, len(cells.numbers), 8, 16))
    normal[3] = 0.55  # flat, so that moving the votes changes nothing
    points = np.vstack([random.uniform(-0.3, 0.3, (2, 300)), np.ones(300)])
    by_colour, by_coverage, by_normal = (
        random.normal(size=(3, 200)),
        random.normal(size=300),
        random.normal(size=(3, 200)),
    )

    def loss():
        shown = sampling.Sampling(cells, level, albedo, normal, points, 200)
        if changed == "normal":
            return shown, (shown.normals() * by_normal).sum()
        return shown, (shown.colour * by_colour).sum() + shown.coverage @ by_coverage

    shown, before = loss()
    slopes = [
        *shown.albedo_and_height_slopes(by_colour, by_coverage, np.zeros(200)),
        shown.normal_slopes(by_normal),
    ]
    values, slope = dict(
        zip(
            ("albedo", "height", "normal"),
            zip((albedo, normal[3], normal[:3]), slopes, strict=True),
            strict=True,
        )
    )[changed]
    change = 1e-6 * random.normal(size=values.shape)
    values += change
    assert loss()[1] - before == pytest.approx((slope * change).sum(), rel=0.02)


def test_a_noisy_source_gets_more_samples():
    assert [samples_needed(8, noise, 0.08) for noise in (0, 0.05, 0.07, 0.13)] == [8, 8, 16, 64]
