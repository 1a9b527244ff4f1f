"""Our maps, rearranged as the Godot Imposter add-on's shader expects them."""

from collections.abc import Mapping

import numpy as np

from ...atlas.layout import AtlasLayout
from ...atlas.maps import ALBEDO, HEIGHT, NORMAL, ORM, REQUIRED_MAPS
from ...core.impostor.directions import cell_directions
from ...core.impostor.encoding import decode_normals, encode_normals
from ...core.octahedral import frame_basis

# Where a direction's Z is beyond this, that shader takes the cell's up from another axis.
_POLE = 0.999


def converted_maps(layout: AtlasLayout, plain: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Its four images, by its names for them. `plain` holds our maps, as (size, size, 4) of uint8."""
    directions = cell_directions(layout)
    moved = {name: np.empty((layout.size, layout.size, 4), np.uint8) for name in REQUIRED_MAPS}
    for theirs in range(layout.capacity):
        ours, window = _our_cell(layout, theirs), layout.window(theirs)
        source = _source_texels(layout, theirs, ours, directions[ours])
        for name, image in moved.items():
            image[window] = plain[name][source]
        # Its normals are in each cell's own axes.
        right, up = frame_basis(directions[ours])
        normals = moved[NORMAL.name][window][..., :3]
        to_cell = np.column_stack([-right, up, directions[ours]])
        normals[:] = encode_normals(decode_normals(normals, np.float64) @ to_cell)
    return {
        "albedo": moved[ALBEDO.name],
        "normal": moved[NORMAL.name][..., :3],
        "orm": moved[ORM.name][..., :3],
        "depth": 255 - moved[HEIGHT.map][..., HEIGHT.index, None],
    }


def _our_cell(layout: AtlasLayout, theirs: int) -> int:
    """Its hemi grid runs the other way down the rows."""
    row, column = layout.row_and_column(theirs)
    return theirs if layout.is_whole_sphere else layout.cell_at(layout.grid - 1 - row, column)


def _source_texels(
    layout: AtlasLayout, theirs: int, ours: int, direction: np.ndarray
) -> tuple[np.ndarray, ...]:
    """For each texel of their cell, the row and the column of ours that shows the same point."""
    right, up = their_right, their_up = frame_basis(direction)
    if abs(direction[2]) > _POLE:
        their_right = np.cross((0, -1, 0), direction)
        their_right /= np.linalg.norm(their_right)
        their_up = np.cross(direction, their_right)
    # In cell widths, from the middle of the cell.
    middle = np.array(layout.row_and_column(theirs))[:, None, None] + 0.5
    down, across = (np.mgrid[layout.window(theirs)] + 0.5) * layout.grid / layout.size - middle
    points = across[..., None] * their_right - down[..., None] * their_up
    offsets = (-points @ up, points @ right)
    return tuple(
        np.clip(((line + 0.5 + offset) * layout.size / layout.grid).astype(int), span.start, span.stop - 1)
        for offset, line, span in zip(offsets, layout.row_and_column(ours), layout.window(ours), strict=True)
    )
