"""A material's surface without what depends on the viewer, of whom glTF knows nothing."""

from dataclasses import replace

from ...materials.graph import Link, Op, Rewiring, Value, links_below, op_of, plus, times, vector_math
from ...materials.mixing import SHADING_NORMAL, Surface
from ...materials.surface import ReducedMaterial

_INCOMING = Link(Op("NewGeometry"), "Incoming", "VECTOR")
_ACROSS = vector_math("NORMALIZE", vector_math("CROSS_PRODUCT", _INCOMING, (0.31, 0.53, 0.79)))
# Half of what is seen of a round thing is turned further from the viewer than this.
_TYPICAL_NORMAL = vector_math("NORMALIZE", plus(_INCOMING, _ACROSS))
_TYPICAL_FACING = 0.7
# There its rim is as opaque as glass is on average, which keeps clear glass from vanishing.
_FACING_OF_GLASS = 0.33


def sides_of(material: ReducedMaterial, scale: float) -> list[Surface]:
    """The front, and the back if that shows and differs. `scale` is that of the objects that wear it."""
    surface = material.surface
    if material.displacement is not None:
        surface = replace(surface, normal=_built_on(_bumped(material.displacement, scale), surface.normal))
    differ = not material.culls and any(
        link.output == "Backfacing" for link in links_below(*surface.values())
    )
    facing = _FACING_OF_GLASS if material.has_glass else _TYPICAL_FACING
    return [_seen(surface, facing, backfacing) for backfacing in ((0.0, 1.0) if differ else (0.0,))]


def _seen(surface: Surface, facing: float, backfacing: float) -> Surface:
    def fixed(link: Link) -> Value | None:
        op = link.op
        if link.output == "Backfacing":
            return backfacing
        if op.kind in ("Fresnel", "LayerWeight"):
            inputs = {name: rewired(value) for name, value in op.inputs.items()}
            return link._replace(
                op=replace(op, inputs={**inputs, "Normal": _TYPICAL_NORMAL}, is_rewired=True)
            )
        outputs = {value.output for value in op.inputs.values() if isinstance(value, Link)}
        return facing if op.setting("operation") == "DOT_PRODUCT" and "Incoming" in outputs else None

    rewired = Rewiring(fixed)
    return Surface(*map(rewired, surface.values()))


def _built_on(base: Link, normal: Value) -> Value:
    """That normal, where the surface's own is `base`."""

    def replacement(link: Link) -> Value | None:
        op = link.op
        if op.kind == "Bump" and "Normal" not in op.inputs:
            return link._replace(op=replace(op, inputs={**op.inputs, "Normal": base}, is_rewired=True))
        return base if (op.kind, link.output) == ("NewGeometry", "Normal") else None

    return Rewiring(replacement)(normal)


def _bumped(displacement: Value, scale: float) -> Link:
    height: Value = vector_math("DOT_PRODUCT", displacement, SHADING_NORMAL)
    if op := op_of(displacement, "Displacement"):
        height = times(
            times(op.inputs["Height"], op.inputs["Scale"]), scale if op.setting("space") == "OBJECT" else 1.0
        )
    return Link(Op("Bump", {"Strength": 1.0, "Distance": 1.0, "Height": height}), "Normal", "VECTOR")
