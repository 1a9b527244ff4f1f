"""A point for each particle, Geometry Nodes instance or collection instance."""

import numpy as np

from ...core.geometry import Indices
from ...core.screen.positions import NamedPoints
from ..scene.instances import Drawable, Instances
from ..typed import original
from .groups import category
from .shape_reader import InstanceShapes


class InstancePoints:
    """Names the instances once, and places them frame after frame. `group_of` has each row's group."""

    def __init__(self, instances: Instances, group_of: Indices) -> None:
        kept = np.array([_is_instance(drawable) for drawable in instances.drawables], bool)
        self._rows = np.flatnonzero(kept[instances.drawable_of])
        # An instance's first row: its hair has a row of its own, with the same entry.
        self._firsts = self._rows[np.unique(instances.entries[self._rows], return_index=True)[1]]
        self._group_of = group_of[self._firsts]
        sources = [original(drawable.source) for drawable in instances.drawables]
        stems = [
            drawable.owner.name if source == drawable.owner else f"{drawable.owner.name}/{source.name}"
            for drawable, source in zip(instances.drawables, sources, strict=True)
        ]
        categories, numbers = list(map(category, sources)), instances.drawable_of[self._firsts].tolist()
        places = instances.only(self._firsts).places()
        self._names = [f"{stems[number]}/{place}" for number, place in zip(numbers, places, strict=True)]
        self._categories = [categories[number] for number in numbers]

    def at(self, shapes: InstanceShapes) -> NamedPoints:
        kept = np.isin(shapes.row_of, self._rows)
        return NamedPoints(
            self._names,
            shapes.matrices[self._firsts, :3, 3],
            self._group_of,
            self._categories,
            shapes.placed.only(kept),
            np.searchsorted(self._firsts, shapes.row_of[kept], side="right") - 1,
        )


def _is_instance(drawable: Drawable) -> bool:
    """The depsgraph lists a curve's, a text's or a metaball's own mesh as an instance too."""
    owner = drawable.owner
    is_converted = owner.type in ("CURVE", "FONT", "SURFACE", "META") and not owner.modifiers
    return drawable.is_instanced and not (is_converted and original(drawable.source) == owner)
