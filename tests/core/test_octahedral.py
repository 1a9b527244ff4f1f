import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from octaview.atlas.layout import AtlasLayout
from octaview.core import octahedral
from octaview.core.impostor.directions import ring_directions
from strategies import directions, number_arrays, rows_of

LAYOUTS = ["hemi", "full"]
DIRECTIONS = {"hemi": rows_of(directions(upwards=True), 20), "full": rows_of(directions(), 20)}


@pytest.mark.parametrize("layout", LAYOUTS)
@given(data=st.data())
def test_encoding_goes_both_ways(layout, data):
    unit = data.draw(DIRECTIONS[layout])
    assert octahedral.decode(octahedral.encode(3 * unit, layout), layout) == pytest.approx(unit)
    # The full layout folds its border, where two places have one direction.
    square = data.draw(number_arrays(-0.9999, 0.9999, (2, 3, 2)))
    assert octahedral.encode(octahedral.decode(square, layout), layout) == pytest.approx(square)


def test_worked_frames():
    hemi, full = octahedral.frame_directions("hemi", 5), octahedral.frame_directions("full", 5)
    assert hemi[[0, 0, 4, 2], [0, 4, 4, 2]] == pytest.approx(
        np.array([(-1, 0, 0), (0, -1, 0), (1, 0, 0), (0, 0, 1)])
    )
    assert full[[2, 0, 2], [4, 2, 2]] == pytest.approx(np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1)]))
    for grid in (2, 7, 16):
        assert (octahedral.frame_directions("full", grid)[:: grid - 1, :: grid - 1] == (0, 0, -1)).all()


def test_straight_below_is_never_the_top_view():
    assert octahedral.nearest_frame((0, 0, -1), "full", 9).tolist() == [8, 8]
    i, j = octahedral.nearest_frame((0, 0, -1), "hemi", 9)
    assert octahedral.frame_directions("hemi", 9)[j, i, 2] == 0


@given(above=directions(upwards=True).filter(lambda direction: direction[:2].any()))
def test_hemi_shows_the_horizon_from_below(above):
    below = above * (1, 1, -1)
    assert octahedral.encode(below, "hemi") == pytest.approx(octahedral.encode(below * (1, 1, 0), "hemi"))


def test_frame_basis():
    right, up = octahedral.frame_basis([(0, -1, 0), (0, 0, 1), (0, 0, -1)])
    assert (right == (1, 0, 0)).all()
    assert up.tolist() == [[0, 0, 1], [0, 1, 0], [0, -1, 0]]


@given(unit=DIRECTIONS["full"])
def test_a_basis_faces_its_direction_and_is_level(unit):
    right, up = octahedral.frame_basis(unit)
    assert np.cross(right, up) == pytest.approx(unit)
    assert right[:, 2] == pytest.approx(0)


@pytest.mark.parametrize("layout", LAYOUTS)
@given(data=st.data())
def test_three_frames_surround_the_direction(layout, data):
    unit = np.vstack([data.draw(DIRECTIONS[layout]), np.eye(3)])
    frames, weights = octahedral.three_frames(unit, layout, 12)
    assert frames.min() == 0 and frames.max() == 11 and weights.min() >= 0
    assert weights.sum(1) == pytest.approx(1)
    assert np.einsum("nk,nkd->nd", weights, frames * 2 / 11 - 1) == pytest.approx(
        octahedral.encode(unit, layout)
    )
    nearest = octahedral.nearest_frame(unit, layout, 12)
    assert np.abs(nearest - (octahedral.encode(unit, layout) + 1) * 5.5).max() <= 0.5


def test_three_frames_worked():
    frames, weights = octahedral.three_frames(octahedral.decode((-0.15, -0.4), "full"), "full", 5)
    assert frames.tolist() == [[1, 1], [2, 1], [2, 2]]
    assert weights == pytest.approx([0.3, 0.5, 0.2])


def test_an_unknown_layout_is_refused():
    with pytest.raises(ValueError, match="ring"):
        octahedral.encode((0, 0, 1), "ring")


@pytest.mark.parametrize(("grid", "size"), [(12, 2048), (16, 2048), (2, 17), (6, 51)])
def test_a_texel_belongs_to_the_cell_that_holds_its_centre(grid, size):
    layout = AtlasLayout("hemi", grid, size)
    owners = [cell for cell in range(grid) for _ in range(size)[layout.window(cell)[1]]]
    assert owners == [(2 * texel + 1) * grid // (2 * size) for texel in range(size)]


def test_the_isometric_ring_holds_the_diagonal():
    assert ring_directions(8, 35.264)[3] == pytest.approx(np.ones(3) / 3**0.5, abs=1e-5)
