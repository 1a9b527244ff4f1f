"""Take a view-projection matrix apart."""

import numpy as np
from numpy.typing import ArrayLike

from ..geometry import Floats
from . import clip_space
from .checks import finite_vector, unit
from .clip_space import Api, Vectors
from .lenses import Lens


def decompose(
    world_to_clip: ArrayLike, api: Api, vectors: Vectors, eye: ArrayLike | None
) -> tuple[ArrayLike, Floats, Lens]:
    """The eye, the rows right, up and forward, and the lens. The arguments are `View.from_matrix`'s."""
    matrix = np.asarray(world_to_clip, dtype=np.float64)
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all() or not np.linalg.det(matrix):
        raise ValueError("world_to_clip must be an invertible 4 x 4 matrix")
    ndc = clip_space.convention(api)
    matrix = clip_space.for_vectors(matrix, vectors) * [[1], [ndc.up], [1], [1]]
    perspective = bool(matrix[3, :3].any())
    if perspective:
        matrix /= np.linalg.norm(matrix[3, :3])
        forward = matrix[3, :3]
        origin = np.linalg.solve(matrix[[0, 1, 3], :3], -matrix[[0, 1, 3], 3])
        offset = -matrix[:2, :3] @ forward
        across = matrix[:2, :3] + np.outer(offset, forward)
    else:
        matrix /= matrix[3, 3]
        forward = unit(matrix[2, :3] * (ndc.far - ndc.near), "the depth row")
        on_near_plane = np.linalg.solve(matrix[:3, :3], [0, 0, ndc.near] - matrix[:3, 3])
        origin = on_near_plane if eye is None else np.array(finite_vector(eye, "eye"))
        offset = -matrix[:2] @ [*origin, 1]
        across = matrix[:2, :3]
    slope = float(matrix[2, :3] @ forward)
    near, far = clip_space.depth_range(api, slope, float(matrix[2] @ [*origin, 1]), perspective)
    oblique = np.linalg.norm(matrix[2, :3] - slope * forward) > 1e-4 * max(1, abs(slope))
    if oblique or not near < far or (perspective and near <= 0):
        raise ValueError(
            f"this is not an {api} matrix for {vectors} vectors with its near plane "
            "square to the view: check `api` and `vectors`"
        )
    scale = np.linalg.norm(across, axis=1)
    axes = np.array([*across / scale[:, None], forward])
    return origin, axes, Lens(scale.tolist(), offset.tolist(), (near, far), perspective)
