"""Work out a recipe's layers."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from ....steps import Steps
from ...materials.graph import Link, Value, combine
from ..cycles.plate import SQUARE
from ..cycles.probing import Found
from .layers import COLOURS, TRIPLES, Images, Layer, Role, in_rec709, layer_of
from .looks import Coat
from .plates import Plates
from .recipes import TINTED, Recipe
from .tinting import telling_channels, tints
from .unwrapping import Unwrapped


class Bundle:
    """Values by name, with numbers in threes, since Cycles takes its time for each triple."""

    def __init__(self, named: Iterable[tuple[str, Value]]) -> None:
        values = dict(named)
        self._triples = [name for name in values if name.split()[0] in TRIPLES]
        self._numbers = [name for name in values if name not in self._triples]
        numbers = [*(values[name] for name in self._numbers), 0.0, 0.0]
        self.values = [values[name] for name in self._triples]
        self.values += [combine(*numbers[first : first + 3]) for first in range(0, len(self._numbers), 3)]

    def opened(self, results: list[np.ndarray]) -> dict[str, np.ndarray]:
        """Each as (..., 3) or (..., 1)."""
        opened = dict(zip(self._triples, results, strict=False))
        for index, name in enumerate(self._numbers):
            opened[name] = results[len(self._triples) + index // 3][..., index % 3, None]
        return opened


class Coating:
    """Have its `probe` answered, if it has one, and then take its `coat`."""

    def __init__(self, recipe: Recipe, texel: float, unwrapped: Unwrapped | None) -> None:
        self._recipe, self._texel, self._unwrapped = recipe, texel, unwrapped
        self._values: dict[Role, Value] = {role: recipe.products[role].rest for role in recipe.dependences}
        self._loose = list(self._values) if unwrapped else [role for role in recipe.loose if role != "normal"]
        self._parts = {
            role: recipe.part_on_sheet(role) for role in TINTED if role in self._loose and not unwrapped
        }
        asked: dict[str, Value] = {role: self._values[role] for role in self._loose}
        if asked and not unwrapped:
            asked["alpha"] = recipe.products["alpha"].rest
            asked |= {f"{role} part": part for role, part in self._parts.items()}
        self._bundle, self.probe = Bundle(asked.items()), None
        if asked:
            skin, spots = (
                (unwrapped.skin, unwrapped.spots) if unwrapped else (recipe.skin, recipe.skin.spots_on_each())
            )
            self.probe, self._spots = skin.probe(recipe.material, self._bundle.values, spots), spots

    def coat(self, found: Found | None, plates: Plates, images: Images) -> Steps[Coat]:
        recipe = self._recipe
        skin, sheet = recipe.skin, recipe.sheet
        layers = {role: Layer(role, self._factor(role)) for role in recipe.products}
        uvs = sheet.coordinates if sheet else np.zeros((len(skin.positions), 2))
        coat = Coat(
            recipe.material.name, recipe.two_sided, skin, layers, self._own_colours(), recipe.cutoff, uvs
        )
        held = {role: value for role, value in self._values.items() if role not in recipe.loose}
        on_sheet = held | self._parts
        # If all of it lies under another surface, the values at any place will do.
        if found and not found.is_hit.any():
            found, on_sheet = None, self._values
        if found and self._unwrapped:
            return self._on_new_map(coat, self._unwrapped, found)
        yield from self._add_sheet(coat, on_sheet, plates, images)
        if found:
            self._add_tints_and_means(coat, found)
        return coat

    def _factor(self, role: Role) -> np.ndarray:
        factor = self._recipe.products[role].factor
        return in_rec709(factor) if role in COLOURS else factor

    def _layer(self, role: Role, values: np.ndarray) -> Layer:
        """From what Cycles gave for the rest of its product."""
        values = values * self._recipe.products[role].factor.astype(np.float32)[: values.shape[-1]]
        return layer_of(role, in_rec709(values) if role in COLOURS else values)

    def _own_colours(self) -> np.ndarray:
        skin, products = self._recipe.skin, self._recipe.products
        colours = np.ones((len(skin.positions), 4), np.float32)
        for attribute, channels in products["albedo"].tints:
            colours[:, :3] *= in_rec709(skin.attributes[attribute][:, channels])
        for attribute, channels in products["alpha"].tints:
            colours[:, 3] *= skin.attributes[attribute][:, channels[0]]
        return colours

    def _add_sheet(
        self, coat: Coat, values: Mapping[Role, Value], plates: Plates, images: Images
    ) -> Steps[None]:
        recipe, sheet, links = self._recipe, self._recipe.sheet, self._recipe.material.links()
        for_cycles: dict[Role, Value] = {}
        for role, value in values.items():
            layer = None
            if direct := recipe.reading(role, value):
                reading, strength = direct
                alpha_used = any((link.op.node, link.output) == (reading.op.node, "Alpha") for link in links)
                layer = images.layer(role, reading, self._factor(role) * strength, alpha_used=alpha_used)
            if layer:
                coat.layers[role] = layer
            elif isinstance(value, Link):
                for_cycles[role] = value
        if sheet:
            filters = {link.op.setting("interpolation") for link in links if link.op.kind == "TexImage"}
            coat.wrap, coat.is_closest = sheet.placement.wrap, filters == {"Closest"}
        if for_cycles:
            bundle, uvs, size, texel = Bundle(for_cycles.items()), SQUARE, (4, 4), self._texel
            if sheet:
                size = sheet.size([recipe.dependence(*each) for each in for_cycles.items()], texel)
                uvs, texel = sheet.corner_uvs, min(sheet.width / max(size), 1e3 * texel)
            results = bundle.opened(
                (yield from plates.render(recipe.material, bundle.values, uvs, size, texel))
            )
            coat.layers |= {role: self._layer(role, results[role]) for role in for_cycles}

    def _on_new_map(self, coat: Coat, unwrapped: Unwrapped, found: Found) -> Coat:
        results, filling = self._bundle.opened(found.values), unwrapped.filling(found.is_hit)
        for role in self._loose:
            values = unwrapped.in_tangent_space(results[role]) if role == "normal" else results[role]
            coat.layers[role] = self._layer(role, values.take(filling, axis=0))
        return replace(coat, skin=unwrapped.skin, uvs=unwrapped.uvs, colours=coat.colours[unwrapped.vertices])

    def _add_tints_and_means(self, coat: Coat, found: Found) -> None:
        skin, spots, cutoff = coat.skin, self._spots, self._recipe.cutoff
        results = {
            name: np.nan_to_num(each.astype(np.float32))
            for name, each in self._bundle.opened(found.values).items()
        }
        everywhere = found.is_hit * (skin.areas[spots.triangles] / skin.areas.mean() + 1e-9)
        alphas = results["alpha"][:, 0] * self._factor("alpha")[0]
        shown = everywhere * ((alphas > cutoff if cutoff else alphas.clip(0, 1)) + 1e-9)
        for role in self._loose:
            if role == "alpha":
                coat.colours[:, 3:] *= tints(
                    skin, spots, everywhere, results[role].clip(0, 1), results["alpha part"]
                )
            elif role == "albedo":
                wholes, parts = (in_rec709(results[name]).clip(0) for name in (role, "albedo part"))
                channels = telling_channels(parts, shown)
                coat.layers[role] = coat.layers[role].with_channels(channels.tolist())
                coat.colours[:, :3] *= tints(skin, spots, shown, wholes, parts[:, channels])
            else:
                coat.layers[role] = self._layer(role, np.average(results[role], 0, shown)[None, None])
