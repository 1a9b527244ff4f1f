import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from octaview.core.geometry import BOX_EDGES, box_corners, transform_points
from strategies import number_arrays


@pytest.mark.parametrize("rows", [3, 4])
@given(points=number_arrays(-9, 9, (2, 3)), matrices=number_arrays(-9, 9, (2, 4, 4)))
def test_points_under_matrices(rows, points, matrices):
    expected = np.array([[(matrix @ (*point, 1))[:3] for point in points] for matrix in matrices])
    matrices = matrices[:, :rows]
    assert_allclose(transform_points(points, matrices), expected, atol=1e-12)
    assert_allclose(transform_points(points, matrices[0]), expected[0], atol=1e-12)
    assert_allclose(transform_points(points, matrices, pairwise=True), expected[[0, 1], [0, 1]], atol=1e-12)
    assert transform_points(points.astype(np.float32), matrices.astype(np.float32)).dtype == np.float32


def test_a_box_has_four_edges_along_each_axis():
    corners = box_corners(np.zeros((5, 3)), np.array([1, 2, 3]))
    assert corners.shape == (5, 8, 3)
    lengths = np.linalg.norm(np.diff(corners[0][BOX_EDGES], axis=1), axis=2).ravel()
    assert sorted(lengths) == [1] * 4 + [2] * 4 + [3] * 4
