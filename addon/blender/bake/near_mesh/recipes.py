"""Decide how glTF is to hold each value of a material.

The best is a sheet, which keeps the UV map and its tiling. What depends on more goes into a texture on a new
UV map if that is fine enough, and otherwise into vertex colours, or into a factor that holds its mean.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import get_args

import numpy as np

from ...materials.graph import Link, Value, op_of
from ...materials.mixing import SHADING_NORMAL, Surface
from ...materials.surface import ReducedMaterial
from .dependence import Analysis, Dependence
from .layers import Role
from .products import RGB, Product, Reading, product_of, reading_of, threshold_of
from .sheets import LARGEST_SIDE, Sheet
from .skin import Skin
from .unwrapping import Unwrapped

TINTED: tuple[Role, ...] = ("albedo", "alpha")
# In texels across a typical triangle: below this, its vertices say as much as a texture would.
_SMALL_TRIANGLE = 2
# And above this, they would lose more of a pattern than a blurred image is worth.
_LARGE_TRIANGLE = 24


class Recipe:
    """For one side of a material. `texel` is the width of one, in the textures that are made for it."""

    def __init__(
        self, material: ReducedMaterial, surface: Surface, skin: Skin, texel: float, *, two_sided: bool
    ) -> None:
        self.material, self.skin, self._texel, self.two_sided = material, skin, texel, two_sided
        self._analysis = Analysis(skin)
        alpha, self.cutoff = threshold_of(surface.alpha)
        values = {**vars(surface), "alpha": alpha}
        self.products: dict[Role, Product] = {
            role: product_of(values[role], skin.attributes if role in TINTED else ())
            for role in get_args(Role)
        }
        self.products["normal"] = Product(
            np.ones(3), (), 1.0 if surface.normal == SHADING_NORMAL else surface.normal
        )
        self.dependences = {
            role: self.dependence(role, product.rest)
            for role, product in self.products.items()
            if product.rest != 1.0
        }
        self.sheet = self._best_sheet()
        # Those that the sheet cannot hold.
        self.loose = [role for role, dependence in self.dependences.items() if not self._holds(dependence)]

    def dependence(self, role: Role, value: Value) -> Dependence:
        return self._analysis.dependence(value, is_normal=role == "normal")

    @property
    def area_to_unwrap(self) -> float:
        if not self._gains_by_unwrapping:
            return 0.0
        return float(
            self.skin.areas[slice(None) if self._each_instance else np.unique(self.skin.originals)].sum()
        )

    def unwrapped(self, texel: float) -> Unwrapped | None:
        """If that serves it better than vertex colours and means."""
        least = max(texel, self.area_to_unwrap**0.5 / LARGEST_SIDE)
        if not (self._gains_by_unwrapping and self._is_fine_enough(least)):
            return None
        found = Unwrapped.of(self.skin, texel, each_instance=self._each_instance)
        return found if found and self._is_fine_enough(found.charts.texel) else None

    def part_on_sheet(self, role: Role) -> Value:
        """Of a loose value: the first picture in it that the sheet holds, or 1."""
        pending = [self.products[role].rest]
        for value in pending:
            if isinstance(value, Link):
                dependence = self.dependence(role, value)
                is_held = self._holds(dependence)
                if is_held and dependence.images and value.type == ("RGBA" if role == "albedo" else "VALUE"):
                    return value
                is_mask = role == "albedo" and value.type == "VALUE"
                if dependence.images and not (is_mask or value.op.kind.startswith("Tex")):
                    pending += [each for each in value.op.inputs.values() if each not in pending]
        return 1.0

    def reading(self, role: Role, value: Value) -> tuple[Reading, float] | None:
        """If the value is an image just as it lies on the sheet. Also a normal map's strength."""
        strength = 1.0
        if role == "normal":
            unit = op_of(value, "VectorMath")
            link = unit.inputs["Vector"] if unit and unit.setting("operation") == "NORMALIZE" else None
            op = op_of(link, "NormalMap")
            if not (op and self.sheet) or op.setting("convention") == "DIRECTX":
                return None
            (across, skew), (shear, up) = self.sheet.placement.linear
            amount = product_of(op.inputs["Strength"])
            if skew or shear or min(across, up) <= 0 or not amount.is_constant:
                return None
            value, strength = op.inputs["Color"], float(amount.factor[0])
        reading = reading_of(value)
        if not (reading and self.sheet and self._analysis.placement(reading.op) == self.sheet.placement):
            return None
        return None if role == "normal" and reading.channels != RGB else (reading, strength)

    def _holds(self, dependence: Dependence) -> bool:
        return self.sheet.holds(dependence) if self.sheet else dependence.is_flat and not dependence.maps

    def _best_sheet(self) -> Sheet | None:
        every = list(self.dependences.values())
        # A cut-out suffers most from being resampled.
        first = [self.dependences[role] for role in ("alpha", "albedo") if role in self.dependences]
        placements = [placement for dependence in (*first, *every) for placement in dependence.placements]
        maps = [uv for dependence in every if dependence.is_flat for uv in dependence.maps]
        own = Sheet(self.skin, placements[0]) if placements else None
        flat = [dependence for dependence in every if dependence.is_flat]
        if (own and all(map(own.holds, flat))) or not maps:
            return own
        whole = Sheet.around(self.skin, own.placement.uv if own else maps[0])
        if not own:
            return whole
        is_sharp = whole.full_size(flat, self._texel).max() <= 2 * LARGEST_SIDE
        holds_more = sum(map(whole.holds, flat)) > sum(map(own.holds, flat))
        lacks_look = not all(own.holds(each) for each in first if each.is_flat)
        return whole if holds_more and (is_sharp or lacks_look) else own

    def _of(self, roles: Iterable[Role]) -> list[Dependence]:
        return [self.dependences[role] for role in roles if role in self.dependences]

    @property
    def _each_instance(self) -> bool:
        return any(dependence.on_instance for dependence in self.dependences.values())

    @property
    def _gains_by_unwrapping(self) -> bool:
        """Vertex colours do as well for a colour that only differs from one instance to the next."""
        return any(
            role not in (*TINTED, "translucency") or not _is_even(self.dependences[role])
            for role in self.loose
        )

    @cached_property
    def _triangle_width(self) -> float:
        return float(np.sqrt(np.average(self.skin.areas, weights=self.skin.areas)))

    def _is_fine_enough(self, texel: float) -> bool:
        images = [Dependence([each]) for dependence in self._of(TINTED) for each in dependence.images]
        if self.sheet and images:
            own_texel = self.sheet.width / max(self.sheet.full_size(images, self._texel).max(), 1)
            if texel > 2 * own_texel:
                is_cut = (
                    any(dependence.images for dependence in self._of(["alpha"])) and "alpha" not in self.loose
                )
                return (
                    "albedo" in self.loose and not is_cut and self._triangle_width > _LARGE_TRIANGLE * texel
                )
        return self._triangle_width > _SMALL_TRIANGLE * texel or not set(self.loose) <= set(TINTED)


def _is_even(dependence: Dependence) -> bool:
    return not (dependence.on_place or dependence.on_uv) and len(set(dependence.placements)) <= 1
