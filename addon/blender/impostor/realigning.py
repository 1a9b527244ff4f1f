"""Keep impostor objects lined up with their source after a rebake."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from .record import Record
from .source_copies import SourceCopies


def stay_with_source(wearers: Sequence[Object], old: Record, new: Record, *, in_place: bool) -> None:
    """A new bake includes the source's rotation and scale, so an impostor that shared them sheds them.

    With `in_place`, one that stood exactly at its source goes to where that is now.
    """
    change = _change(old, new)
    for obj in wearers:
        world = obj.matrix_world.copy()
        if change and _alike(world.to_3x3(), change.to_3x3(), 1):
            shed = world @ change.inverted_safe() @ Matrix.Translation(new.pivot or (0, 0, 0))
            if not _alike(world.to_3x3(), shed.to_3x3(), 1):
                _move(obj, shed)
        if in_place and old.pivot and new.pivot and _alike(world, Matrix.Translation(old.pivot), old.radius):
            _move(obj, Matrix.Translation(new.pivot))


def _change(old: Record, new: Record) -> Matrix | None:
    """From the old bake space to the world, as the sources have carried it since."""
    still_sources = {source.original for source in SourceCopies(new).sources}
    carried = (
        source.original.matrix_world @ source.placement
        for source in SourceCopies(old).sources
        if source.original and source.original in still_sources
    )
    return next(carried, None)


def _alike(a: Matrix, b: Matrix, size: float) -> bool:
    return np.allclose(np.array(a), np.array(b), 1e-5, 1e-4 * min(size, 1))


def _move(obj: Object, world: Matrix) -> None:
    children = {child: child.matrix_world.copy() for child in obj.children}
    obj.matrix_world = world
    for child, matrix in children.items():
        child.matrix_parent_inverse = world.inverted_safe() @ matrix @ child.matrix_basis.inverted_safe()
