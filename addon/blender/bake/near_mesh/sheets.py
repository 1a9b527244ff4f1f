"""The part of a UV map that a material's textures cover, and how many texels that takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...scene.image_pixels import facts_of
from ...scene.meshes import Attribute
from ..cycles.plate import SQUARE
from .dependence import Dependence, Placement
from .skin import Skin

LARGEST_SIDE = 2048  # of what Cycles works out
_SMALLEST_SIDE = 4


@dataclass(frozen=True)
class Sheet:
    skin: Skin
    placement: Placement

    @classmethod
    def around(cls, skin: Skin, uv: Attribute) -> "Sheet":
        """The whole of that UV map, however often it repeats an image."""
        low, high = skin.attributes[uv][:, :2].min(0), skin.attributes[uv][:, :2].max(0)
        (across, up), (left, bottom) = (1 / np.maximum(high - low, 1e-4)).tolist(), low.tolist()
        return cls(skin, Placement(uv, (across, 0, -left * across, 0, up, -bottom * up), "EXTEND"))

    def holds(self, dependence: Dependence) -> bool:
        if not (dependence.is_flat and set(dependence.maps) <= {self.placement.uv}):
            return False
        repeats_alike = not dependence.on_uv and set(dependence.placements) <= {self.placement}
        return repeats_alike or (self.placement.wrap == "EXTEND" and self._is_inside)

    @cached_property
    def coordinates(self) -> np.ndarray:
        return self.placement.coordinates(self.skin)

    @property
    def corner_uvs(self) -> np.ndarray:
        return (SQUARE - self.placement.matrix[2::3]) @ np.linalg.pinv(self.placement.linear).T

    @cached_property
    def width(self) -> float:
        """Of the sheet where it lies on the surface, as the side of a square."""
        return float(np.sqrt(self.skin.areas.sum() / max(self.skin.areas_in(self.coordinates).sum(), 1e-12)))

    def full_size(self, dependences: Sequence[Dependence], texel: float) -> np.ndarray:
        """As fine as its images are, but no finer than half that texel. Patterns take that texel."""
        spans = np.linalg.pinv(self.placement.linear)
        sizes = [np.zeros(2)]
        for dependence in dependences:
            for image, placement in dependence.images:
                in_texels = np.array(facts_of(image)[:2])[:, None] * (
                    placement.linear if placement else np.eye(2)
                )
                sizes.append(np.linalg.norm(in_texels @ spans, axis=0))
            if dependence.on_uv or not all(sizes[-1]):
                sizes.append(np.full(2, self.width / texel if dependence.maps else 0))
        size = np.max(sizes, axis=0)
        return size / 2 ** np.floor(np.log2(max(size.max() * texel / (2 * self.width), 1)))

    def size(self, dependences: Sequence[Dependence], texel: float) -> tuple[int, int]:
        width, height = self.full_size(dependences, texel).round().clip(_SMALLEST_SIDE, LARGEST_SIDE)
        return int(width), int(height)

    @cached_property
    def _is_inside(self) -> bool:
        return bool(np.abs(self.coordinates - 0.5).max() <= 0.51)
