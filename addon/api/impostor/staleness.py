"""Tell an impostor that is out of date from a poor one.

Pictures decide, and not files: a source that was only moved, saved again or copied looks the same.
"""

from collections.abc import Sequence

import numpy as np

from ...atlas.packed import COVERAGE_GAIN
from ...core.camera.view import View
from ...core.impostor.cropping import extents
from ...core.impostor.directions import cell_directions
from ...core.impostor.likeness import Cutout, changed_share
from ...core.impostor.scores import Picture
from ...formats.impostor.sidecar import Sidecar
from .stages import Stage

_MOST_CHANGED = 0.1  # of a cell
_BENT_PER_WRONG = 0.25
_FITTED_AS_SAMPLES = 4  # a fit and its compression leave single texels as noisy as this many would


def has_changed(
    stage: Stage, cells: Sequence[int], views: Sequence[View], sources: Sequence[Picture]
) -> bool:
    """Each source is from its square view, in its cell's own direction."""
    changed = sum(_differs(stage, *each) for each in zip(cells, views, sources, strict=True))
    # A fit may repaint one cell to make up for its neighbours.
    return changed > (1 if stage.sidecar.fit and len(cells) > 1 else 0)


def _differs(stage: Stage, cell: int, view: View, source: Picture) -> bool:
    sidecar, texels = stage.sidecar, stage.sidecar.atlas_layout.cell_texels
    middle = 1 - 2 * view.project(stage.center).xy / view.size
    now = Cutout(source.colour[..., :3], source.colour[..., 3] / 255, middle, np.ones(2))
    samples = sidecar.samples or 1
    if sidecar.fit:
        samples = min(samples, _FITTED_AS_SAMPLES)
    return changed_share(_baked(stage, cell), now, texels, samples, _leeway(sidecar)) > _MOST_CHANGED


def _leeway(sidecar: Sidecar) -> float:
    """A fit bends its cells the more, the fewer it has. Distance alpha holds an outline to the texel."""
    if sidecar.fit:
        wrong = sidecar.fit.get("wrong_pixels_after")
        return _BENT_PER_WRONG * (wrong if isinstance(wrong, float) else 1) + 1e-3
    return 1 / sidecar.atlas_layout.cell_texels if sidecar.alpha == "distance" else 0


def _baked(stage: Stage, cell: int) -> Cutout:
    sidecar, layout = stage.sidecar, stage.sidecar.atlas_layout
    texels = stage.albedo[(sidecar.packed or layout).window(cell)]
    alpha = texels[..., 3] / 255
    if sidecar.packed:
        (middle,), (half,) = extents(sidecar.packed.crop, cell_directions(layout)[[cell]])
        return Cutout(texels[..., :3], np.clip((alpha - 0.5) * COVERAGE_GAIN + 0.5, 0, 1), middle, half)
    ends = np.array([(span.start, span.stop) for span in layout.window(cell)])[::-1]
    middle = (ends.mean(1) - layout.middle(cell)[::-1]) * 2 / layout.cell_texels
    coverage = alpha >= 0.5 if sidecar.alpha == "distance" else alpha
    return Cutout(texels[..., :3], coverage, middle, np.ptp(ends, axis=1) / layout.cell_texels)
