"""From a material's layers to its glTF material and primitive."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ....files.png import png_steps
from ....formats.impostor.glb import Look, Primitive, Slot, Texture, Wrap
from ....steps import Progress, Steps
from .layers import Layer, Role, layer_of
from .opacity import Samples, kept_from_afar, looked_up, mip_gain, mode_of, with_colours_spread
from .products import RGB
from .skin import Skin, Spots

_SAMPLES = 20_000
_WHITE = np.full((1, 1, 1), 255, np.uint8)
_OPAQUE = 0.98


@dataclass
class Coat:
    """A skin with all that is worked out for it."""

    name: str
    two_sided: bool
    skin: Skin
    layers: dict[Role, Layer]
    colours: np.ndarray  # (vertices, 4) that multiply the albedo and the alpha
    cutoff: float | None  # if the source tests the alpha
    uvs: np.ndarray
    wrap: Wrap = "EXTEND"
    is_closest: bool = False


def primitives_of(coat: Coat, pixel: float, progress: Progress) -> Steps[list[Primitive]]:
    """`pixel` is the width of one at the switch."""
    layers, colours = _with_even_colours(coat)
    finisher = _Finisher(replace(coat, layers=layers, colours=colours), pixel)
    look = Look(coat.name, coat.two_sided)
    if finisher.is_invisible:
        return []
    alpha = finisher.set_opacity(look)
    finisher.set_factors(look)
    for slot, content in finisher.contents(look, alpha).items():
        if slot == "albedo":
            finisher.set_mip_gain(look, content)
        if isinstance(content, np.ndarray):
            content = yield from png_steps(content[::-1], progress)
        look.textures[slot] = Texture(content, coat.wrap, coat.is_closest)
    skin, uvs = coat.skin, coat.uvs if look.textures else None
    tints = None if (colours == 1).all() else colours
    whole = Primitive(look, skin.facing_triangles, skin.positions, skin.normals, uvs, tints)
    if look.alpha_mode != "BLEND":
        return [whole]
    # An engine does not sort blended triangles, so the walls around a window must not be among them.
    is_solid, solid = finisher.solid_triangles(), whole._replace(look=replace(look, alpha_mode="OPAQUE"))
    return [part.only(chosen) for part, chosen in ((solid, is_solid), (whole, ~is_solid)) if chosen.any()]


def _with_even_colours(coat: Coat) -> tuple[dict[Role, Layer], np.ndarray]:
    """The brightest vertex becomes white: an engine may keep only 8 linear bits, and none above 1."""
    layers, colours = dict(coat.layers), coat.colours.clip(0)
    highest = colours.max(0)
    gains: dict[Role, np.ndarray] = {"albedo": highest[:3], "alpha": highest[3:]}
    for role, gain in gains.items():
        layer = layers[role]
        factor = layer.factor * gain
        is_too_bright = layer.read and factor.max() > 1.002
        layers[role] = (
            layer_of(role, layer.values() * factor.astype(np.float32))
            if is_too_bright
            else replace(layer, factor=factor)
        )
    return layers, np.divide(colours, highest, out=np.ones_like(colours), where=highest > 0)


class _Finisher:
    def __init__(self, coat: Coat, pixel: float) -> None:
        self._coat, self._layers, self._pixel, skin = coat, coat.layers, pixel, coat.skin
        spots = skin.even_spots(_SAMPLES)
        self._samples = Samples.on(skin, spots, coat.uvs, coat.wrap, pixel)
        self._colours = skin.at(spots, coat.colours)
        self._alphas = self._alphas_at(spots)

    @property
    def is_invisible(self) -> bool:
        alpha = self._layers["alpha"]
        return alpha.factor[0] * alpha.values().max() <= (self._coat.cutoff or 0.002)

    def set_opacity(self, look: Look) -> np.ndarray | None:
        """Gives the alpha's texels, if it needs any."""
        layer, cutoff, least_tint = self._layers["alpha"], self._coat.cutoff, self._coat.colours[:, 3].min()
        texels = layer.read()[..., 0] if layer.read else None
        if layer.factor[0] * least_tint * (1 if texels is None else texels.min() / 255) > (cutoff or _OPAQUE):
            return None
        look.alpha = layer.factor[0]
        look.alpha_mode, look.cutoff = ("MASK", cutoff) if cutoff else mode_of(self._alphas)
        if look.alpha_mode == "MASK" and texels is not None and least_tint > _OPAQUE:
            texels, look.cutoff = kept_from_afar(texels, look.cutoff / look.alpha, self._samples)
            look.alpha = 1.0
        return texels

    def set_factors(self, look: Look) -> None:
        factors = {role: layer.factor for role, layer in self._layers.items()}
        look.albedo, look.emission = factors["albedo"].tolist(), factors["emission"].clip(0).tolist()
        look.roughness, look.metallic = factors["roughness"][0], factors["metallic"][0]
        look.normal_strength = factors["normal"][0]
        if factors["translucency"].any():
            shown = self._alphas > self._coat.cutoff if self._coat.cutoff else self._alphas
            weights, texture = (shown + 1e-9) / (shown + 1e-9).sum(), self._sampled("albedo")
            passed = weights @ self._sampled("translucency") * factors["translucency"]
            whole = weights @ (texture * self._colours[:, :3]) * factors["albedo"]
            look.translucency = min(float((passed / np.maximum(whole, 0.1 * whole.max() + 1e-6)).max()), 1.0)
            look.translucent_colour = (
                passed / np.maximum(look.translucency * (weights @ texture), 1e-6)
            ).tolist()

    def set_mip_gain(self, look: Look, albedo: bytes | np.ndarray) -> None:
        if read := self._layers["albedo"].read:
            texels = albedo if isinstance(albedo, np.ndarray) else read()
            gain = mip_gain(texels, look.cutoff if look.alpha_mode == "MASK" else 0, self._samples)
            look.mip_gain = [*gain, self._pixel] if np.abs(np.subtract(gain, 1)).max() > 0.02 else ()

    def contents(self, look: Look, alpha: np.ndarray | None) -> dict[Slot, bytes | np.ndarray]:
        """Of each texture: a file, or texels."""
        layers = self._layers
        whole: dict[Slot, Role] = {"albedo": "albedo", "normal": "normal", "emission": "emission"}
        contents: dict[Slot, bytes | np.ndarray] = {}
        for slot, role in whole.items():
            layer = layers[role]
            if slot == "albedo" and alpha is not None:
                texels = _side_by_side(
                    [layer.read() if layer.read else _WHITE.repeat(3, 2), alpha[..., None]]
                )
                cut = look.cutoff if look.alpha_mode == "MASK" else 0
                texels[..., :3] = with_colours_spread(texels[..., :3], texels[..., 3] > cut * 255)
                contents[slot] = texels
            elif layer.read:
                contents[slot] = layer.file if layer.file and layer.channels == RGB else layer.read()
        return contents | _packed_finish(layers)

    def solid_triangles(self) -> np.ndarray:
        skin = self._coat.skin
        return self._alphas_at(skin.spots_on_each()).reshape(len(skin.triangles), -1).min(1) > _OPAQUE

    def _alphas_at(self, spots: Spots) -> np.ndarray:
        coat, layer = self._coat, self._layers["alpha"]
        texels = looked_up(layer.values(), coat.skin.at(spots, coat.uvs), coat.wrap)
        return (texels * layer.factor[0] * coat.skin.at(spots, coat.colours[:, 3:]))[:, 0]

    def _sampled(self, role: Role) -> np.ndarray:
        return looked_up(self._layers[role].values(), self._samples.uvs, self._samples.wrap)


def _packed_finish(layers: Mapping[Role, Layer]) -> dict[Slot, bytes | np.ndarray]:
    """Occlusion is read from red, roughness from green and metallic from blue."""
    parts = [layers["occlusion"], layers["roughness"], layers["metallic"]]
    channels: dict[Slot, tuple[int, ...]] = {"occlusion": (0,), "finish": (1, 2)}
    contents: dict[Slot, bytes | np.ndarray] = {}
    packed = cache(lambda: _side_by_side([part.read() if part.read else _WHITE for part in parts]))
    for slot, indices in channels.items():
        if any(parts[index].read for index in indices):
            files = {
                parts[i].file if parts[i].channels[0] == i else None for i in indices if parts[i].factor[0]
            }
            file = files.pop() if len(files) == 1 else None
            contents[slot] = file or packed()
    return contents


def _side_by_side(parts: list[np.ndarray]) -> np.ndarray:
    """As the channels of one picture, at the size of the largest."""
    height, width = np.max([part.shape[:2] for part in parts], axis=0)
    return np.dstack([_stretched(part, height, width) for part in parts])


def _stretched(texels: np.ndarray, height: int, width: int) -> np.ndarray:
    for axis, count in enumerate((height, width)):
        if texels.shape[axis] != count:
            texels = texels.take((2 * np.arange(count) + 1) * texels.shape[axis] // (2 * count), axis)
    return texels
