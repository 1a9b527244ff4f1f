"""How large things are, in the subject's units."""

from collections.abc import Sequence

import numpy as np

from ....core.camera.view import View


def finest_texel(views: Sequence[View]) -> float:
    return 1 / float(np.abs([view.focal for view in views]).max())


def largest_stretch(matrices: np.ndarray) -> np.ndarray:
    """(3, 3), which makes a length as long as any of the matrices (n, 3, 4) does, or longer."""
    linear = matrices[..., :3]
    if len(linear) == 1:
        return linear[0]
    # No eigenvalue of the Gram matrix passes its largest row sum.
    return np.eye(3, dtype=np.float32) * np.sqrt(np.abs(linear.swapaxes(1, 2) @ linear).sum(2).max())
