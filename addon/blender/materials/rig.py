"""Make a material write its Surface to AOVs, or take light as its own engine would, while a bake lasts.

The nodes are added to the material itself and removed afterwards. A copy would not do: linked objects,
instances and Geometry Nodes all name the original.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from bpy.types import ID

from ..scratch import Scratch
from ..typed import present
from .builder import building_in
from .graph import Link, Op, Value, combine, math, minus, plus, times, vector_math
from .surface import ReducedMaterial, Surface, is_cut_out

# A surface with no material writes no AOV, so an AOV holds the difference from such a surface.
PLAIN = Surface()
TEXEL_PROPERTY = "octaview_texels"
# Cycles lets a ray skip the face that it left only if a portal moves it by less than 3.16e-5.
_STEP_BACK = 2.5e-5

_GEOMETRY, _LIGHT_PATH = Op("NewGeometry"), Op("LightPath")
_BACKFACING = Link(_GEOMETRY, "Backfacing", "VALUE")
_CLEAR = Link(Op("BsdfTransparent"), "BSDF", "SHADER")
# A shader that reflects nothing ends the path at once. Pure black would be optimised away.
_BLACK = Link(Op("Emission", {"Color": (0.001, 0.001, 0.001)}), "Emission", "SHADER")


def aov_name(layer: str) -> str:
    return f"octaview_{layer}"


@contextmanager
def rigged(material: ReducedMaterial, layers: Sequence[str], scratch: Scratch) -> Iterator[None]:
    with building_in(present(material.source), scratch) as builder:
        hit = _hit(material.surface.alpha)
        shown = times(hit, minus(1.0, _BACKFACING)) if material.culls else hit
        for layer in layers:
            difference = minus(material.surface.layer(layer), PLAIN.layer(layer))
            if material.surface.layer(layer) != PLAIN.layer(layer):
                builder.node(
                    Op("OutputAOV", {"Color": times(difference, shown)}, {"aov_name": aov_name(layer)})
                )
        shader = _BLACK if hit == 1.0 else _either(hit, _CLEAR, _BLACK)
        builder.node(_output(material, _culled(shader, _BACKFACING) if material.culls else shader))
        yield


@contextmanager
def rigged_for_values(
    material: ReducedMaterial, values: Mapping[int, Value], scratch: Scratch, *, keeps_bumps: bool = False
) -> Iterator[None]:
    """Write each value to the AOV of its number, opaque and in its place. With none, it lets rays pass."""
    is_culled: Value = 1.0 if not values else _BACKFACING if material.culls else 0.0
    with building_in(present(material.source), scratch) as builder:
        for number, value in values.items():
            shown = times(value, minus(1.0, is_culled))
            builder.node(Op("OutputAOV", {"Color": shown}, {"aov_name": aov_name(str(number))}))
        smooth = replace(material, displacement=None)
        builder.node(_output(material if keeps_bumps else smooth, _culled(_BLACK, is_culled)))
        yield


@contextmanager
def rigged_for_light(
    materials: Sequence[ReducedMaterial], hulls: Container[ID | None], scratch: Scratch
) -> Iterator[None]:
    """Make Cycles show the materials as the maps do. Those whose source is in `hulls` let the light in."""
    is_camera = Link(_LIGHT_PATH, "Is Camera Ray", "VALUE")
    with ExitStack() as undo:
        for material in (material for material in materials if material.source):
            shader = _principled(material.surface) if material.shader is None else material.shader
            if material.culls:
                shader = _culled(shader, times(_BACKFACING, is_camera))
            if material.source in hulls:
                shader = _either(is_camera, _CLEAR, shader)
            output = _output(material, shader)
            if material.volume is not None:
                output.inputs["Volume"] = material.volume
            undo.enter_context(building_in(present(material.source), scratch)).node(output)
        yield


def _output(material: ReducedMaterial, shader: Value) -> Op:
    inputs = {"Surface": shader}
    if material.displacement is not None:
        inputs["Displacement"] = material.displacement
    return Op("OutputMaterial", inputs, {"target": "CYCLES", "is_active_output": True})


def _either(choice: Value, if_zero: Value, if_one: Value) -> Link:
    return Link(Op("MixShader", {"Fac": choice, "Shader": if_zero, "Shader_001": if_one}), "Shader", "SHADER")


def _culled(shader: Value, is_culled: Value) -> Link:
    """Past a transparent face a ray misses any other in the same place, so a portal sets it back a little.

    It does so once in each place, or two back faces would pass the ray to and fro.
    """
    step = times(Link(_GEOMETRY, "Incoming", "VECTOR"), _STEP_BACK)
    start = plus(Link(_GEOMETRY, "Position", "VECTOR"), step)
    portal = Link(Op("BsdfRayPortal", {"Position": start}), "BSDF", "SHADER")
    has_moved_on = math("GREATER_THAN", Link(_LIGHT_PATH, "Ray Length", "VALUE"), 8 * _STEP_BACK)
    return _either(is_culled, shader, _either(has_moved_on, _CLEAR, portal))


def _principled(surface: Surface) -> Link:
    inputs = {
        "Base Color": surface.albedo,
        "Metallic": surface.metallic,
        "Roughness": surface.roughness,
        "Alpha": surface.alpha,
        "Normal": surface.normal,
        "Emission Color": surface.emission,
        "Emission Strength": 1.0,
    }
    return Link(Op("BsdfPrincipled", inputs), "BSDF", "SHADER")


def _hit(alpha: Value) -> Value:
    """1 for that share of a texel's samples, else 0. AOVs are not weighted by transparency.

    The threshold runs across the texel, in another direction for each layer that the ray has passed, so
    Cycles' stratified samples give each layer its share with little noise.
    """
    if is_cut_out(alpha):
        return alpha
    texels = Op("Attribute", settings={"attribute_type": "VIEW_LAYER", "attribute_name": TEXEL_PROPERTY})
    place = times(Link(Op("TexCoord"), "Window", "VECTOR"), Link(texels, "Vector", "VECTOR"))
    layer = Link(_LIGHT_PATH, "Transparent Depth", "VALUE")
    noise = Op("TexWhiteNoise", {"Vector": plus(vector_math("FLOOR", place), combine(0.0, 0.0, layer))})
    slope = combine(minus(layer, 1.0), math("MINIMUM", layer, 1.0), 0.0)
    threshold = math("FRACT", plus(vector_math("DOT_PRODUCT", place, slope), Link(noise, "Value", "VALUE")))
    return math("LESS_THAN", times(threshold, 0.99999), alpha)
