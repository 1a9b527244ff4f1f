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
        self.in_full_light = Rewiring(self._shader_to_rgb)
        self._face_on = Rewiring(_face_on)

    def read(self, shader: Value | None) -> Surface:
        return Surface(*map(self.in_full_light, self._surface(shader).values()))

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
        glass_before = self.glass_count
        a = self._surface(first)
        is_glass = self.glass_count > glass_before
        b = self._surface(second)
        if (face_on := self._face_on(factor)) != factor:
            is_shiny = b.metallic == 1.0 or self.glass_count > glass_before
            if is_shiny and (transparent := _op_of(first, "BsdfTransparent")):
                a, is_glass = self._pane(transparent, b), True
            if is_glass and is_shiny:
                # Blended in, the faint reflection would only speckle what is behind.
                factor = 0.0 if face_on == _FACE_ON_FRESNEL else face_on
        return mixed(a, b, saturate(factor))

    def _add(self, op: Op) -> Surface:
        shaders = op.inputs.get("Shader"), op.inputs.get("Shader_001")
        if _op_of(shaders[0], *GLOSSY):
            shaders = shaders[::-1]
        glass_before = self.glass_count
        base, top = map(self._surface, shaders)
        if not _op_of(shaders[1], *GLOSSY):
            return added(base, top)
        if transparent := _op_of(shaders[0], "BsdfTransparent"):
            return self._pane(transparent, top)
        if self.glass_count > glass_before:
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
        if _op_of(shader, *GLOSSY):  # a grey one draws highlights, which are small
            return times(surface.albedo, colourfulness(surface.albedo))
        return plus(surface.albedo, surface.emission)


def _op_of(shader: Value | None, *kinds: str) -> Op | None:
    return shader.op if isinstance(shader, Link) and shader.op.kind in kinds else None


def _glowing(colour: Value) -> Surface:
    """A colour that follows the light is a toon shader's paint. Whoever draws the impostor will light it."""
    if any(link.op.kind == "ShaderToRGB" for link in links_below(colour)):
        return replace(UNSHADED, albedo=colour)
    return replace(UNSHADED, emission=colour)


def _face_on(link: Link) -> Value | None:
    return _FACE_ON_FRESNEL if link.op.kind in ("Fresnel", "LayerWeight") else None
