"""What a node's output changes with, apart from its inputs and the point of the mesh."""

from enum import Flag, auto

from .graph import Link

# How the kinds of node begin that give the same wherever their inputs are the same.
FORMULAS = (
    *("Math", "Mix", "MapRange", "Mapping", "ValToRGB", "Value", "RGB", "FloatCurve"),
    *("Clamp", "Gamma", "Invert", "Blackbody", "Wavelength"),
    *("VectorMath", "VectorCurve", "VectorRotate", "Combine", "Separate", "HueSaturation", "BrightContrast"),
)


class Variation(Flag):
    NONE = 0
    INSTANCE = auto()
    SIDE = auto()  # front or back
    VIEW = auto()  # or anything that we do not know of


_NONE, _INSTANCE, _SIDE = Variation.NONE, Variation.INSTANCE, Variation.SIDE
_BY_KIND = {
    **dict.fromkeys(("UVMap", "VertexColor", "Attribute", "Normal", "RadialTiling"), _NONE),
    **dict.fromkeys(("TexNoise", "TexVoronoi", "TexWave", "TexMagic", "TexGabor", "TexWhiteNoise"), _NONE),
    **dict.fromkeys(("TexChecker", "TexBrick", "TexGradient", "TexImage"), _NONE),
    **dict.fromkeys(("ObjectInfo", "ParticleInfo", "HairInfo", "PointInfo", "Wireframe"), _INSTANCE),
    **dict.fromkeys(("TexEnvironment", "VectorTransform"), _INSTANCE),
    **dict.fromkeys(("Bump", "NormalMap", "Bevel", "AmbientOcclusion", "Tangent"), _INSTANCE | _SIDE),
    **dict.fromkeys(("Displacement", "VectorDisplacement"), _INSTANCE | _SIDE),
}
_BY_OUTPUT = {
    "TexCoord": {"Generated": _NONE, "UV": _NONE, "Object": _NONE, "Normal": _SIDE},
    "NewGeometry": {
        **dict.fromkeys(("Parametric", "Pointiness", "Random Per Island"), _NONE),
        **dict.fromkeys(("Normal", "True Normal", "Tangent"), _INSTANCE | _SIDE),
        "Position": _INSTANCE,
        "Backfacing": _SIDE,
    },
}


def variation_of(link: Link) -> Variation:
    op = link.op
    if op.kind.startswith(FORMULAS):
        return _NONE
    found = _BY_OUTPUT.get(op.kind, {}).get(link.output, _BY_KIND.get(op.kind, Variation.VIEW))
    if "CAMERA" in (op.setting("convert_from"), op.setting("convert_to")):
        found |= Variation.VIEW
    if op.setting("projection") == "BOX":
        found |= _SIDE
    is_foreign = op.setting("from_instancer") or op.setting("object")
    if is_foreign or op.setting("attribute_type", "GEOMETRY") != "GEOMETRY":
        found |= _INSTANCE
    return found
