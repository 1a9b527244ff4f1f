"""Split a material into the values that Cycles works out, and a rest that reads them from swatches."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, replace
from functools import cache, reduce
from operator import or_

from .....atlas.maps import SAMPLED_MAPS
from ....gpu.errors import Unsupported
from ....gpu.image_code import is_missing_alpha, sharply_used
from ....gpu.masks import image_links
from ....gpu.program import refusal_of
from ....materials.graph import (
    Link,
    Op,
    Rewiring,
    Value,
    channels,
    combine,
    is_triple,
    links_below,
    math,
    minus,
    op_of,
    times,
    vector_math,
)
from ....materials.mixing import SHADING_NORMAL
from ....materials.surface import ReducedMaterial, Surface, is_cut_out
from ....materials.variation import Variation, variation_of
from ....scene.meshes import Attribute, attribute_of

_BACKFACING = Link(Op("NewGeometry"), "Backfacing", "VALUE")


@dataclass(frozen=True, eq=False)
class Split:
    source: ReducedMaterial
    rest: ReducedMaterial
    values: list[Value]  # three numbers each
    sides: int  # 2 if the back needs values of its own
    by_instance: bool
    is_exact: bool  # whether the values must not be blurred


def split_material(material: ReducedMaterial, unreadable: Container[Attribute | None] = ()) -> Split | None:
    """None if GLSL has all of it. Raises Unsupported if swatches cannot hold what it lacks."""
    if material.moves_geometry:
        raise Unsupported(f"material '{material.name}' uses displacement")
    try:
        return _Splitter(material, unreadable).split()
    except RecursionError:
        raise Unsupported(f"material '{material.name}' has too long a chain of nodes") from None


class _Splitter:
    def __init__(self, material: ReducedMaterial, unreadable: Container[Attribute | None]) -> None:
        self._material, self._surface = material, material.surface
        is_bumped = material.displacement is not None
        if is_bumped:
            self._surface = _rewired(self._surface, _stating_normals())
        # The links that GLSL lacks, and why.
        self._lacking: dict[Link, Unsupported | None] = {}
        for link in links_below(*self._surface.values()):
            reads_bumps = is_bumped and (_is_shading_normal(link) or link.op.kind == "NormalMap")
            refusal = refusal_of(material, link)
            if refusal or reads_bumps or attribute_of(link) in unreadable:
                self._lacking[link] = refusal
        self._variation, self._least = cache(self._find_variation), cache(self._find_least)

    def split(self) -> Split | None:
        if not self._lacking:
            return None
        surface = self._surface
        self._has_holes = not (surface.alpha == 1.0 or is_missing_alpha(surface.alpha))
        traced = list(dict.fromkeys(self._traced(*surface.values())))
        sided = [link for link in traced if Variation.SIDE in self._variation(link)]
        sides = 1 if self._material.culls or all(map(self._behind, sided)) else 2
        layers = [surface.layer(name) for name in SAMPLED_MAPS]
        # Blurred, a value gives a wrong mean before a step, and spreads what its alpha cuts away.
        blunted = Rewiring(lambda link: stand_ins.get(link))
        stand_ins = {link: link._replace(op=Op("Swatch")) for link in traced}
        sharp = sharply_used([blunted(_unnormalised(layer)) for layer in layers])
        is_exact = (
            any(link.op in sharp for link in stand_ins.values())
            or self._least(surface.alpha) is not None
            or (self._has_holes and any(map(image_links, traced)))
        )
        values, reads = _packed(traced, sides, is_exact=is_exact)
        if sides == 1:
            reads |= {link: turn(reads[link]) for link in sided if (turn := self._behind(link))}
        # Bumps have unit length already, and the length of their mean says how rough they are.
        if _unnormalised(surface.normal) in reads and self._behind(_unnormalised(surface.normal)):
            surface = replace(surface, normal=_unnormalised(surface.normal))
        rest = _rewired(surface, Rewiring(reads.get))
        if is_cut_out(surface.alpha) and not is_cut_out(rest.alpha):
            rest = replace(rest, alpha=math("GREATER_THAN", rest.alpha, 0.5))
        by_instance = any(Variation.INSTANCE in self._variation(link) for link in traced)
        material = replace(self._material, surface=rest, solid=None, displacement=None)
        return Split(self._material, material, values, sides, by_instance, is_exact)

    def _traced(self, *values: Value) -> Iterator[Link]:
        """As near to the results as they can be without varying with more than they must."""
        pending, seen = list(values), set()
        for link in pending:
            if not isinstance(link, Link) or link in seen or (least := self._least(link)) is None:
                continue
            seen.add(link)
            variation = self._variation(link)
            if link in self._lacking or link.op.kind == "TexImage":  # coordinates would be too coarse
                if Variation.VIEW in variation:
                    raise self._refusal(link)
                yield link
            elif variation == least and Variation.VIEW not in least and not self._spreads_holes(link):
                yield link
            else:
                pending += link.op.inputs.values()

    def _spreads_holes(self, link: Link) -> bool:
        """An image that GLSL reads is filtered over the part that shows."""
        return self._has_holes and any(self._least(image) is None for image in image_links(link))

    def _refusal(self, link: Link) -> Unsupported:
        lacking = (self._lacking.get(each) for each in links_below(link))
        reason = next(filter(None, lacking), f"material '{self._material.name}' uses the {link.op}")
        return Unsupported(f"{reason}, whose result may change with the view")

    def _find_variation(self, value: Value | None) -> Variation:
        if not isinstance(value, Link):
            return Variation.NONE
        found = reduce(or_, map(self._variation, value.op.inputs.values()), variation_of(value))
        if Variation.SIDE in variation_of(value) and (moves := self._material.displacement) is not None:
            found |= reduce(or_, map(variation_of, links_below(moves)))
        return found

    def _find_least(self, value: Value) -> Variation | None:
        """What the nodes that GLSL lacks vary with, among those that lead to it. None if there are none."""
        if not isinstance(value, Link):
            return None
        if value in self._lacking:
            return self._variation(value) & ~(Variation.SIDE if self._behind(value) else Variation.NONE)
        below = [each for each in map(self._least, value.op.inputs.values()) if each is not None]
        return reduce(or_, below) if below else None

    def _behind(self, value: Value) -> Callable[[Value], Value] | None:
        """For a normal that heights bend: what turns it into the one that Cycles has on the back."""
        heights: list[Value] = []
        while bump := op_of(value, "Bump"):
            heights += [each for name, each in bump.inputs.items() if name != "Normal"]
            value = bump.inputs.get("Normal", SHADING_NORMAL)
        if (moves := self._material.displacement) is not None:
            heights += node.inputs.values() if (node := op_of(moves, "Displacement")) else [_BACKFACING]
        if not _is_shading_normal(value) or any(Variation.SIDE in self._variation(each) for each in heights):
            return None
        ways = {way for way in map(_way_behind, links_below(*heights)) if way} or {_negated_behind}
        return ways.pop() if len(ways) == 1 else None


def _is_shading_normal(value: Value) -> bool:
    return isinstance(value, Link) and (value.op.kind, value.output) == ("NewGeometry", "Normal")


def _unnormalised(value: Value) -> Value:
    op = op_of(value, "VectorMath")
    return op.inputs["Vector"] if op and op.setting("operation") == "NORMALIZE" else value


def _rewired(surface: Surface, rewiring: Rewiring) -> Surface:
    return Surface(*map(rewiring, surface.values()))


def _stating_normals() -> Rewiring:
    """Links the normal to the nodes that GLSL would give the unbent one."""

    def stated(link: Link) -> Link | None:
        if link.op.kind not in ("Fresnel", "LayerWeight") or "Normal" in link.op.inputs:
            return None
        inputs = {name: rewiring(value) for name, value in link.op.inputs.items()}
        return link._replace(
            op=replace(link.op, inputs={**inputs, "Normal": SHADING_NORMAL}, is_rewired=True)
        )

    rewiring = Rewiring(stated)
    return rewiring


def _packed(traced: list[Link], sides: int, *, is_exact: bool) -> tuple[list[Value], dict[Link, Value]]:
    """The values to trace, with single numbers in threes, and what reads each link from them."""
    numbers = [link for link in traced if not is_triple(link)]
    groups = [[link] for link in traced if is_triple(link)]
    groups += [numbers[first : first + 3] for first in range(0, len(numbers), 3)]
    values: list[Value] = []
    reads: dict[Link, Value] = {}
    for index, group in enumerate(groups):
        op = Op("Swatch", settings={"layout": (index, len(groups), sides), "is_exact": is_exact})
        read = Link(op, "Vector", "VECTOR")
        padded: list[Value] = [*group, 0.0, 0.0]
        values.append(group[0] if is_triple(group[0]) else combine(*padded[:3]))
        reads.update(zip(group, [read] if is_triple(group[0]) else channels(read), strict=False))
    return values, reads


def _way_behind(link: Link) -> Callable[[Value], Value] | None:
    """Heights over the position rise on both sides. Those over mesh attributes are hollows behind."""
    op = link.op
    if (op.kind, link.output) in (("TexCoord", "Object"), ("NewGeometry", "Position")):
        return _mirrored_behind
    is_bare_texture = op.kind.startswith("Tex") and "Vector" not in op.inputs
    return _negated_behind if is_bare_texture or op.kind == "NewGeometry" or attribute_of(link) else None


def _negated_behind(normal: Value) -> Value:
    return times(normal, minus(1.0, times(_BACKFACING, 2.0)))


def _mirrored_behind(normal: Value) -> Value:
    along = times(vector_math("DOT_PRODUCT", normal, SHADING_NORMAL), times(_BACKFACING, 2.0))
    return minus(normal, times(SHADING_NORMAL, along))
