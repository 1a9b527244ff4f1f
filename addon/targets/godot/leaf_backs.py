"""In Compatibility, a face shadows itself where the sun meets its back. An impostor has to be as dark."""

from collections.abc import Sequence

import numpy as np

from ...core.impostor.directions import ring_directions
from ...formats.impostor.glb import Primitive

_POINTS = 40_000
_CELLS = 32  # along a side of what a sun sees
_SUNS = [sun for above in (15, 40, 65) for sun in ring_directions(5, above)]


def share_of_backs(primitives: Sequence[Primitive]) -> float:
    """Of what the sun reaches, roughly. It is a half where leaves are turned at random."""
    corners = np.concatenate([each.positions[each.triangles] for each in primitives])
    # A one-sided face shows no back.
    normals = np.concatenate(
        [each.normals[each.triangles[:, 0]] * each.look.two_sided for each in primitives]
    )
    areas = np.linalg.norm(np.cross(*(corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)), axis=1) + 1e-30
    random = np.random.default_rng(0)
    chosen = random.choice(len(areas), _POINTS, p=areas.astype(float) / areas.sum(dtype=float))
    points = np.einsum("nc,ncx->nx", random.dirichlet(np.ones(3), _POINTS), corners[chosen])
    points *= _CELLS / max(np.ptp(points, axis=0).max(), 1e-30)
    backs = []
    for sun in _SUNS:
        across = np.linalg.svd([sun])[2][1:]
        nearest_first = np.argsort(-points @ sun)
        cells = np.floor(points[nearest_first] @ across.T) @ (1, 1j)
        reached = chosen[nearest_first[np.unique(cells, return_index=True)[1]]]
        backs.append(normals[reached] @ sun)
    # Twigs thinner than a cell give up to a fifth, although closed. The square leaves little of that.
    return min(2 * float(np.mean(np.concatenate(backs) < -0.1)) ** 2, 0.7)
