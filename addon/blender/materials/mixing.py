"""The values that the maps hold, and how those of two shaders combine."""

from dataclasses import dataclass, fields, replace

from ...atlas.maps import ORM
from .graph import (
    Link,
    Op,
    Value,
    combine,
    highest,
    is_zero,
    larger,
    math,
    minus,
    mix,
    over,
    plus,
    rising,
    saturate,
    times,
    vector_math,
)

BLACK = (0.0, 0.0, 0.0)
WHITE = (1.0, 1.0, 1.0)
SHADING_NORMAL = Link(Op("NewGeometry"), "Normal", "VECTOR")
# Light of this brightness, added to what is behind it, is taken to hide that.
_HIDING_GLOW = 0.5


@dataclass(frozen=True)
class Surface:
    """The defaults are what Blender shows where there is no material. All but alpha describe what is hit."""

    alpha: Value = 1.0
    albedo: Value = (0.8, 0.8, 0.8)
    normal: Value = SHADING_NORMAL
    occlusion: Value = 1.0
    roughness: Value = 0.5
    metallic: Value = 0.0
    emission: Value = BLACK
    translucency: Value = BLACK  # the part of the albedo that passes through

    def layer(self, name: str) -> Value:
        """The three values of one of the atlas's layers."""
        if name == ORM.name:
            return combine(*(getattr(self, channel) for channel in ORM.channels))
        return getattr(self, name)

    def values(self) -> list[Value]:
        return [getattr(self, field.name) for field in fields(self)]


UNSHADED = Surface(albedo=BLACK, roughness=1.0)
INVISIBLE = replace(UNSHADED, alpha=0.0)


def mixed(a: Surface, b: Surface, factor: Value) -> Surface:
    from_a, from_b = times(a.alpha, minus(1.0, factor)), times(b.alpha, factor)
    if is_zero(from_a) or is_zero(from_b):
        return replace(b if is_zero(from_a) else a, alpha=plus(from_a, from_b))
    alpha = mix(a.alpha, b.alpha, factor)
    share = factor if a.alpha == b.alpha else over(from_b, alpha)
    between = Surface(*(mix(x, y, share) for x, y in zip(a.values(), b.values(), strict=True)))
    return _with_finish(replace(between, alpha=alpha), a, b)


def added(a: Surface, b: Surface) -> Surface:
    if 0.0 in (a.alpha, b.alpha):
        # The maps cannot add light to what is behind, so it covers as much as it is bright.
        shown = b if a.alpha == 0.0 else a
        alpha = times(shown.alpha, saturate(highest(shown.albedo)))
        return with_glow(replace(shown, alpha=alpha, emission=BLACK), times(shown.emission, shown.alpha))
    # Transparencies add up, as Cycles counts them.
    alpha = (
        times(a.alpha, b.alpha) if 1.0 in (a.alpha, b.alpha) else saturate(minus(plus(a.alpha, b.alpha), 1.0))
    )
    metallic = a.metallic
    if a.metallic != b.metallic:
        metallic = mix(a.metallic, b.metallic, brighter_share(b.albedo, a.albedo))
    total = replace(
        mixed(replace(a, alpha=1.0), replace(b, alpha=1.0), 0.5),
        alpha=alpha,
        albedo=plus(a.albedo, b.albedo),
        metallic=metallic,
        emission=BLACK,
        translucency=plus(a.translucency, b.translucency),
    )
    total = _with_finish(total, a, b)
    for shader in sorted((a, b), key=lambda shader: shader.alpha != alpha):
        if shader.alpha == total.alpha:
            total = replace(total, emission=plus(total.emission, shader.emission))
        else:
            total = with_glow(total, times(shader.emission, shader.alpha))
    return total


def with_glow(surface: Surface, glow: Value) -> Surface:
    """Add light that also shines where the surface is transparent."""
    if is_zero(glow) or surface.alpha == 1.0:
        return replace(surface, emission=plus(surface.emission, glow))
    alpha = larger(surface.alpha, rising(highest(glow), 0.0, _HIDING_GLOW))
    thinning = over(surface.alpha, alpha)
    return replace(
        surface,
        alpha=alpha,
        albedo=times(surface.albedo, thinning),
        translucency=times(surface.translucency, thinning),
        emission=plus(times(surface.emission, thinning), over(glow, alpha)),
    )


def with_rim(clear: Surface, solid: Surface) -> Surface:
    """Glass reflects most where it is seen edge-on, which is what shows its shape."""
    to_viewer = Link(SHADING_NORMAL.op, "Incoming", "VECTOR")
    facing = math("ABSOLUTE", vector_math("DOT_PRODUCT", SHADING_NORMAL, to_viewer))
    return replace(clear, alpha=mix(clear.alpha, solid.alpha, rising(facing, 0.35, 0.1)))


def brighter_share(colour: Value, other: Value) -> Value:
    """How much of the two colours' brightness is the first's."""
    own = highest(colour)
    return over(own, plus(own, highest(other)))


def _with_finish(combined: Surface, a: Surface, b: Surface) -> Surface:
    """A shader that only glows or lets light through has no say in roughness, metal or normal."""
    reflecting = [
        shader for shader in (a, b) if shader.albedo is not BLACK and shader.albedo != shader.translucency
    ]
    if len(reflecting) != 1:
        return combined
    return replace(
        combined, **{name: getattr(reflecting[0], name) for name in ("normal", "roughness", "metallic")}
    )
