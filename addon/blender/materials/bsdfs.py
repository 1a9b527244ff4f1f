"""What one reflecting shader node puts into the maps, and how much glass hides."""

from dataclasses import replace

from ..typed import present
from .graph import (
    Op,
    Value,
    channels,
    combine,
    highest,
    is_triple,
    is_zero,
    larger,
    lowest,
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
from .mixing import BLACK, SHADING_NORMAL, WHITE, Surface, brighter_share

GLOSSY = ("BsdfAnisotropic", "BsdfGlossy")
_METALS = ("BsdfMetallic", *GLOSSY)
_MATTE = ("BsdfDiffuse", "BsdfTranslucent", "SubsurfaceScattering", "BsdfToon", "BsdfSheen")
_GLASS = ("BsdfGlass", "BsdfRefraction")
# No clear substance has a higher index. Importers go beyond it to set a specular colour freely.
_HIGHEST_REAL_IOR = 3.0
# A colour alone leaves glass below the half at which it counts as hiding things.
_MOST_TINT = 0.45


def reflecting_surface(op: Op, fallback_colour: Value) -> Surface:
    """Glass comes out opaque. `fallback_colour` serves a node that has no colour."""
    kind, inputs = op.kind, op.inputs
    albedo = _base_colour(op, fallback_colour)
    normal = inputs.get("Normal", BLACK)
    surface = Surface(
        alpha=saturate(_number(op, "Alpha", minus(1.0, _number(op, "Transparency", 0.0)))),
        albedo=albedo,
        normal=SHADING_NORMAL if is_zero(normal) else vector_math("NORMALIZE", normal),
        roughness=1.0 if kind in _MATTE else saturate(_number(op, "Roughness", 0.5)),
        metallic=saturate(_number(op, "Metallic", float(kind in _METALS))),
        emission=times(inputs.get("Emission Color", BLACK), inputs.get("Emission Strength", 0.0)),
        translucency=albedo if kind == "BsdfTranslucent" else BLACK,
    )
    if kind == "EeveeSpecular":
        return replace(_with_specular(surface, inputs["Specular"]), emission=inputs["Emissive Color"])
    return _with_principled_layers(surface, inputs) if kind == "BsdfPrincipled" else surface


def transmission(op: Op, surface: Surface) -> Value:
    """The share of the node that is glass to look through."""
    weight = saturate(op.inputs.get("Transmission Weight", float(op.kind in _GLASS)))
    ior = op.inputs.get("IOR")
    # A gem bends light too far to show what is behind it.
    clarity = rising(ior, 2.0, 1.7) if isinstance(ior, float) else 1.0
    return times(times(weight, clarity), minus(1.0, surface.metallic))


def glass_opacity(colour: Value, roughness: Value) -> Value:
    """0 for clear glass. It hides more as it is tinted, and all when it is black or frosted."""
    tint = times(rising(lowest(colour), 0.75, 0.0), _MOST_TINT)
    darkness = times(rising(highest(colour), 0.2, 0.0), 1 - _MOST_TINT)
    return mix(plus(tint, darkness), 1.0, rising(roughness, 0.15, 0.6))


def colourfulness(colour: Value) -> Value:
    """0 for a grey or nearly so, and 1 from the saturation of a pale metal on."""
    return rising(over(minus(highest(colour), lowest(colour)), highest(colour)), 0.15, 0.35)


def metal_part(gloss: Value, base: Value) -> Value:
    """How far a Glossy BSDF on a base is metal. A grey one is a highlight, unless the base is near black."""
    outshines = times(rising(highest(gloss), 0.25, 0.5), rising(highest(base), 0.06, 0.02))
    return larger(colourfulness(gloss), outshines)


def _number(op: Op, name: str, default: Value) -> Value:
    """Scripts and unknown nodes may give these names to sockets of any type."""
    value = op.inputs.get(name, default)
    return default if is_triple(value) else value


def _base_colour(op: Op, fallback: Value) -> Value:
    inputs = op.inputs
    if op.kind == "BsdfHairPrincipled":
        return _hair_colour(op)
    if op.setting("fresnel_type") == "PHYSICAL_CONDUCTOR":
        return _reflectance(inputs["IOR"], inputs["Extinction"])
    colours = (
        inputs[s.identifier] for s in present(op.node).inputs if s.type == "RGBA" and s.identifier in inputs
    )
    return inputs.get("Base Color", next(colours, fallback))


def _reflectance(ior: Value, extinction: Value = 0.0) -> Value:
    """Fresnel's, face-on."""
    below, above, absorbed = minus(ior, 1.0), plus(ior, 1.0), times(extinction, extinction)
    return over(plus(times(below, below), absorbed), plus(times(above, above), absorbed))


def _with_principled_layers(surface: Surface, inputs: dict[str, Value]) -> Surface:
    ior = inputs["IOR"]
    if isinstance(ior, float) and ior > _HIGHEST_REAL_IOR and is_zero(inputs["Transmission Weight"]):
        strength = times(times(inputs["Specular IOR Level"], _reflectance(ior)), 2.0)
        specular = times(inputs["Specular Tint"], times(strength, minus(1.0, surface.metallic)))
        surface = _with_specular(surface, specular)
    albedo = surface.albedo
    if (coat := mix(WHITE, inputs["Coat Tint"], saturate(inputs["Coat Weight"]))) != WHITE:
        albedo = times(albedo, coat)
    if not is_zero(inputs["Sheen Weight"]):
        albedo = _with_sheen(albedo, inputs)
    return replace(surface, albedo=albedo)


def _with_sheen(albedo: Value, inputs: dict[str, Value]) -> Value:
    tint = inputs["Sheen Tint"]
    # What a sheen reflects of an even sky, as a mean over a ball. Fitted to Cycles' renders.
    reflected = times(rising(inputs["Sheen Roughness"], 0.35, 1.0), 0.43)
    # Velvet is dark cloth that has its colour from the sheen, however narrow that is.
    velvet = times(times(colourfulness(tint), rising(highest(albedo), 0.1, 0.02)), 0.25)
    sheen = times(tint, times(inputs["Sheen Weight"], larger(reflected, velvet)))
    return plus(times(albedo, saturate(minus(1.0, highest(sheen)))), sheen)


def _with_specular(surface: Surface, specular: Value) -> Surface:
    """From specular and diffuse colours to metal: a reflection too strong for paint is a metal's colour."""
    strong = rising(highest(specular), 0.08, 0.25)
    metal = times(specular, strong)
    if is_zero(metal):
        return surface
    diffuse = times(surface.albedo, saturate(minus(1.0, highest(metal))))
    metallic = mix(surface.metallic, 1.0, times(strong, brighter_share(metal, diffuse)))
    return replace(surface, albedo=plus(diffuse, metal), metallic=metallic)


def _hair_colour(op: Op) -> Value:
    """The colour that an absorption gives, by the fit in Chiang et al. 2016 at a radial roughness of 0.3."""
    inputs = op.inputs
    if op.setting("parametrization") == "COLOR":
        return inputs["Color"]
    absorption = inputs.get("Absorption Coefficient", BLACK)
    if op.setting("parametrization") == "MELANIN":
        melanin = times(
            math("LOGARITHM", math("MAXIMUM", minus(1.0, inputs["Melanin"]), 1e-4), 2.718282), -1.0
        )
        absorption = times(
            mix((0.506, 0.841, 1.653), (0.343, 0.733, 1.924), inputs["Melanin Redness"]), melanin
        )
    reflected = (math("EXPONENT", times(math("SQRT", part), -5.888)) for part in channels(absorption))
    return times(combine(*reflected), inputs.get("Tint", 1.0))
