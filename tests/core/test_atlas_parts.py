import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from octaview.atlas.layout import AtlasLayout
from octaview.atlas.maps import DISTANCE_SPREAD
from octaview.core.impostor.cutoffs import alpha_cutoffs
from octaview.core.impostor.dilation import distance_alpha, nearest_covered
from octaview.core.impostor.hull import Hull
from octaview.core.impostor.lattice import Lattice
from strategies import directions, number_arrays, rows_of


@pytest.mark.parametrize(("shape", "most"), [((40, 55), 110), ((90, 7), 4), ((1, 9), 4), ((70, 70), 4)])
@settings(max_examples=20)
@given(data=st.data())
def test_nearest_covered_against_brute_force(shape, most, data):
    places = st.tuples(*(st.integers(0, length - 1) for length in shape))
    count = data.draw(st.integers(1, most))
    covered = np.zeros(shape, bool)
    covered[tuple(data.draw(rows_of(places, count, least=count)).T)] = True
    number, _ = nearest_covered(covered)
    texels, sources = np.moveaxis(np.indices(shape), 0, -1), np.argwhere(covered)
    found = np.linalg.norm(texels - sources[number], axis=-1)
    best = np.linalg.norm(texels[:, :, None] - sources, axis=-1).min(-1)
    assert found[best <= 10] == pytest.approx(best[best <= 10])
    assert (found <= 1.5 * best).all()


def test_distance_alpha_is_the_distance_to_a_disc():
    fine = np.hypot(*(np.indices((512, 512)) + 0.5 - 256)) / 8
    coverage = (fine < 20.3).reshape(64, 8, 64, 8).mean((1, 3))
    inwards = 20.3 - np.hypot(*(np.indices((64, 64)) + 0.5 - 32))
    measured = (distance_alpha(coverage) - 0.5) * 2 * DISTANCE_SPREAD
    assert measured == pytest.approx(np.clip(inwards, -DISTANCE_SPREAD, DISTANCE_SPREAD), abs=0.6)
    assert ((measured >= 0) == (coverage >= 0.5)).all()
    assert not distance_alpha(np.zeros((8, 8))).any()


def test_mip_levels_stop_at_cells_of_eight_texels():
    layouts = [AtlasLayout("hemi", grid, size) for grid, size in ((16, 2048), (12, 2048), (2, 16))]
    assert [layout.mip_levels for layout in layouts] == [5, 5, 1]


def test_alpha_cutoffs_of_a_solid_shape_are_a_half():
    alpha = np.zeros((64, 64), np.uint8)
    alpha[16:48, 16:48] = 255
    assert alpha_cutoffs(alpha, 0.25, 3) == pytest.approx([0.5] * 3, abs=0.01)


@given(cloud=rows_of(number_arrays(-15, 15, 3), 40, least=2), axes=rows_of(directions(), 10))
def test_a_hull_holds_its_points_tightly(cloud, axes):
    assume(np.ptp(cloud, axis=0).max() > 1)  # single precision cannot hold a speck to these tolerances
    points = (cloud + 7).astype(np.float32)
    hull = Hull.around(points)
    assert np.linalg.norm(points - hull.center, axis=1).max() == pytest.approx(hull.radius, rel=1e-5)
    along, (low, high) = axes @ (points - hull.center).T, hull.extent(axes)
    spare = np.concatenate([along.min(1) - low, high - along.max(1)])
    assert spare.min() > -1e-5 and spare.max() < 0.03 * hull.radius


def test_a_hull_finds_a_smaller_sphere_than_the_box_gives():
    hull = Hull.around(np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1)], np.float32))
    assert hull.radius == pytest.approx((2 / 3) ** 0.5, rel=0.01)


@pytest.mark.parametrize("samples", [1, 2, 3, 4, 6, 8, 15, 16, 17, 21, 32, 64, 1024])
def test_a_lattice_gives_each_texel_its_own_pixels(samples):
    lattice = Lattice.of(samples)
    origin, size = lattice.placement((5, 3))
    texels = np.indices((5, 3)).reshape(2, -1, 1).transpose(1, 2, 0)
    pixels = origin + texels @ lattice.shear.T + lattice.offsets
    assert len(np.unique(pixels.reshape(-1, 2), axis=0)) == 15 * samples == 15 * sum(lattice.group_sizes)
    assert (pixels.min((0, 1)) == 0).all() and (pixels.max((0, 1)) == size - 1).all()
    matrix = lattice.to_pixels(np.eye(3, 4), origin)
    assert (texels + lattice.positions) @ matrix[:2, :2].T + matrix[:2, 3] == pytest.approx(pixels + 0.5)
    assert lattice.positions.mean(0) == pytest.approx(0.5)
    assert len(set(lattice.positions[:, 0])) == samples
    assert (np.gcd(lattice.strides, samples) == 1).all()


@pytest.mark.parametrize("samples", [5, 6, 8, 16, 22, 64])
def test_most_samples_are_on_the_same_side_of_an_edge_as_the_middle(samples):
    positions, random = Lattice.within(samples).positions, np.random.default_rng(0)
    assert samples - 1 <= len(positions) <= samples
    normals, margins = random.normal(size=(2, 500)), random.normal(0, 0.05, 500)
    assert ((((positions - 0.5) @ normals < margins).mean(0) >= 0.5) == (margins > 0)).all()
