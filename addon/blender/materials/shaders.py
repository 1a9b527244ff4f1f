"""Reduce a tree of shaders to one Surface."""

from dataclasses import replace

from .bsdfs import GLOSSY, colourfulness, glass_opacity, metal_part, reflecting_surface, transmission
from .graph import (
    Link,
    Op,
    Rewiring,
    Value,
    is_shader,
    is_zero,
    links_below,
    mean,
    minus,
    mix,
    op_of,
    plus,
    saturate,
    times,
)
from .mixing import BLACK, INVISIBLE, UNSHADED, WHITE, Surface, added, mixed, with_glow

_FACE_ON_FRESNEL = 0.04


class ShaderReader:
    """`display_colour` serves shaders that have no colour, and `interior` is the tint of what glass holds."""

    def __init__(self, display_colour: Value, interior: Value, *, solid_glass: bool) -> None:
        self.glass_count = 0
        self._display_colour, self._interior, self._solid_glass = display_colour, interior, solid_glass
        self._in_full_light = Rewiring(self._shader_to_rgb)
        self._face_on = Rewiring(_face_on)

    def read(self, shader: Value | None, occlusion: Value = 1.0) -> Surface:
        surface = replace(self._surface(shader), occlusion=occlusion)
        return Surface(*map(self._in_full_light, surface.values()))

    def _surface_and_glass(self, shader: Value | None) -> tuple[Surface, bool]:
        """The surface, and whether there is glass in it."""
        before = self.glass_count
        return self._surface(shader), self.glass_count > before

    def _surface(self, shader: Value | None) -> Surface:
        if shader is None:
            return UNSHADED
        if not (isinstance(shader, Link) and is_shader(shader)):
            return _glowing(times(shader, WHITE))
        op = shader.op
        if op.kind == "MixShader":
            return self._mix(op)
        if op.kind == "AddShader":
            return self._add(op)
        if op.kind == "BsdfTransparent":
            return replace(UNSHADED, alpha=saturate(minus(1.0, mean(op.inputs["Color"]))))
        if op.kind in ("Emission", "Background"):
            return _glowing(times(op.inputs["Color"], op.inputs["Strength"]))
        if op.kind in ("Holdout", "BsdfRayPortal") or "Volume" in op.kind:
            return INVISIBLE
        surface = reflecting_surface(op, self._display_colour)
        return self._glass(surface, transmission(op, surface))

    def _glass(self, surface: Surface, share: Value = 1.0) -> Surface:
        if is_zero(share):
            return surface
        if self._interior != WHITE:
            surface = replace(surface, albedo=times(surface.albedo, mix(WHITE, self._interior, share)))
        opacity = mix(1.0, glass_opacity(surface.albedo, surface.roughness), share)
        self.glass_count += opacity != 1.0
        if self._solid_glass:
            return surface
        glass = with_glow(replace(surface, alpha=opacity, emission=BLACK), surface.emission)
        return replace(glass, alpha=times(glass.alpha, surface.alpha))

    def _pane(self, transparent: Op, gloss: Surface) -> Surface:
        """A Transparent BSDF under a reflection is glass."""
        return self._glass(Surface(albedo=transparent.inputs["Color"], normal=gloss.normal, roughness=0.0))

    def _mix(self, op: Op) -> Surface:
        first, second = op.inputs.get("Shader"), op.inputs.get("Shader_001")
        factor = op.inputs["Fac"]
        if isinstance(factor, Link) and factor.op.kind == "LightPath" and factor.output.startswith("Is "):
            factor = float(factor.output == "Is Camera Ray")
        if isinstance(factor, float) and not 0 < factor < 1:
            return self._surface(second if factor > 0 else first)
        if isinstance(factor, float) and factor > 0.5 and op_of(first, *GLOSSY):
            first, second, factor = second, first, 1 - factor
        (a, a_is_glass), (b, b_is_glass) = self._surface_and_glass(first), self._surface_and_glass(second)
        face_on = self._face_on(factor)
        if isinstance(factor, float):
            b_is_reflection = factor < 0.5 and op_of(second, *GLOSSY) is not None
        elif op_of(factor, "Fresnel"):
            b_is_reflection = is_zero(b.emission)
        else:
            b_is_reflection = face_on != factor and (b.metallic == 1.0 or b_is_glass)
        transparent = op_of(first, "BsdfTransparent")
        if not (b_is_reflection and (transparent or a_is_glass)):
            return mixed(a, b, saturate(factor))
        glass = self._pane(transparent, b) if transparent else a
        # Blended in, an even, faint reflection would only speckle what is behind.
        return glass if isinstance(face_on, float) else mixed(glass, b, saturate(face_on))

    def _add(self, op: Op) -> Surface:
        shaders = op.inputs.get("Shader"), op.inputs.get("Shader_001")
        if op_of(shaders[0], *GLOSSY):
            shaders = shaders[::-1]
        (base, base_is_glass), top = self._surface_and_glass(shaders[0]), self._surface(shaders[1])
        if not op_of(shaders[1], *GLOSSY):
            return added(base, top)
        if transparent := op_of(shaders[0], "BsdfTransparent"):
            return self._pane(transparent, top)
        if base_is_glass:
            return base
        if base.metallic == 1.0 or base.albedo is BLACK:
            return added(base, top)
        metal = times(top.albedo, metal_part(top.albedo, base.albedo))
        return replace(
            base if is_zero(metal) else added(base, replace(top, albedo=metal)), roughness=top.roughness
        )

    def _shader_to_rgb(self, link: Link) -> Value | None:
        if link.op.kind != "ShaderToRGB":
            return None
        shader = link.op.inputs.get("Shader")
        surface = self.read(shader)
        if link.output == "Alpha":
            return surface.alpha
        if op_of(shader, *GLOSSY):  # a grey one draws highlights, which are small
            return times(surface.albedo, colourfulness(surface.albedo))
        return plus(surface.albedo, surface.emission)


def _glowing(colour: Value) -> Surface:
    """A colour that follows the light is a toon shader's paint. Whoever draws the impostor will light it."""
    if any(link.op.kind == "ShaderToRGB" for link in links_below(colour)):
        return replace(UNSHADED, albedo=colour)
    return replace(UNSHADED, emission=colour)


def _face_on(link: Link) -> Value | None:
    return _FACE_ON_FRESNEL if link.op.kind in ("Fresnel", "LayerWeight") else None
