"""Nodes for a ray that meets the shell."""

from bpy.types import NodeSocket

from .fading import is_faded_out
from .node_groups import as_numeric, as_struct
from .node_maths import Numeric
from .shading import Shading
from .shell import FLOOR_ATTRIBUTE, floor_height
from .spaces import transformed, unit_space, world_normal
from .wiring import Wiring

# Of a crown's leaves behind its shell, in radii.
_USUAL_DEPTH = 0.25
# Sideways rays may miss a neighbour's shell only by starting on their own. So those that do meet it pass
# this much nearer to its middle.
_CLOSER = 0.6


def rays(wire: Wiring, shading: Shading) -> None:
    (lean,) = wire.take(lean="Vector")
    incoming = shading.call(wire, unit_space, wire.geometry("Position"), _light_side(wire), lean).outputs
    position, view = incoming["point"], incoming["direction"]
    camera = camera_place(wire, shading, lean)
    to_viewer = viewer(wire, camera, position, view)
    sight = as_struct(shading.groups.call(wire, "ov_sight", position, view, to_viewer))
    wire.give(
        position=sight["position"],
        position_in_cycles=_for_neighbours(wire, shading, sight["position"], view, camera, lean),
        view=sight["view"],
        viewer=to_viewer,
        tilt=sight["angle"],
        scatter=_scatter(wire),
        is_sharp=is_sharp(wire),
        **{
            f"hidden_in_{engine.lower()}": wire.math("MAXIMUM", value, is_faded_out(wire))
            for engine, value in hidden(wire).items()
        },
        bump=_bump(wire, shading, lean, view),
    )


def camera_place(wire: Wiring, shading: Shading, lean: NodeSocket) -> NodeSocket:
    """In unit space."""
    eye = transformed(wire, (0.0, 0.0, 0.0), "POINT", "CAMERA", "WORLD")
    return shading.call(wire, unit_space, eye, None, lean).outputs["point"]


def _for_neighbours(
    wire: Wiring, shading: Shading, position: Numeric, view: NodeSocket, camera: NodeSocket, lean: NodeSocket
) -> NodeSocket:
    """A neighbour's ray starts on its shell, and should have started deeper, where a forest is darker.

    A ray from anything else has passed this wrap, and four faces of each impostor before it.
    """
    origin = shading.call(wire, unit_space, ray_origin(wire), None, lean).outputs["point"]
    height = wire("ShaderNodeSeparateXYZ", origin).outputs["Z"]
    is_raised = wire.math(
        "GREATER_THAN", height, floor_height(shading.sidecar) / shading.sidecar.radius + 0.1
    )
    is_even = wire.math("COMPARE", wire.math("MODULO", wire.light_path("Transparent Depth"), 4.0), 1.0, 0.5)
    is_neighbours = wire.math(
        "GREATER_THAN", is_raised, wire.math("MAXIMUM", is_even, wire.light_path("Is Camera Ray"))
    )
    deeper = wire.math("MULTIPLY", is_neighbours, -_USUAL_DEPTH)
    outward = wire.vector("NORMALIZE", camera)
    sideways = wire.math("POWER", wire.vector("LENGTH", wire.vector("CROSS_PRODUCT", outward, view)), 8.0)
    closer = wire.math("MULTIPLY_ADD", wire.math("MULTIPLY", is_neighbours, sideways), -_CLOSER, 1.0)
    return wire.vector("SCALE", wire.vector("MULTIPLY_ADD", outward, deeper, position), closer)


def ray_origin(wire: Wiring) -> NodeSocket:
    return wire.vector(
        "MULTIPLY_ADD", wire.geometry("Incoming"), wire.light_path("Ray Length"), wire.geometry("Position")
    )


def _scatter(wire: Wiring) -> NodeSocket:
    """A random direction for each ray, which bump mapping leaves the same."""
    return random_direction(wire, unbumped_position(wire))


def random_direction(wire: Wiring, seed: NodeSocket) -> NodeSocket:
    noise = wire("ShaderNodeTexWhiteNoise", seed).outputs["Color"]
    return wire.vector("NORMALIZE", wire.vector("SUBTRACT", noise, 0.5))


def _light_side(wire: Wiring) -> NodeSocket:
    return wire.vector("SCALE", wire.geometry("Incoming"), flip(wire))


def flip(wire: Wiring) -> NodeSocket:
    """Shadows want the cells on the light's side. In Cycles their rays come from the other, and get -1."""
    from_behind = wire.math("GREATER_THAN", wire.light_path("Is Shadow Ray"), wire.geometry("Backfacing"))
    return wire.math("MULTIPLY_ADD", from_behind, -2.0, 1.0)


def viewer(wire: Wiring, camera: NodeSocket, position: NodeSocket, view: NodeSocket) -> NodeSocket:
    """From the centre to the camera for a ray that comes from there. Other rays keep their direction."""
    along = wire.vector("NORMALIZE", wire.vector("SUBTRACT", camera, position))
    from_camera = wire.math("LESS_THAN", wire.vector("DISTANCE", along, view), 3e-4)
    return wire.out("ShaderNodeMix", from_camera, view, wire.vector("NORMALIZE", camera), data_type="VECTOR")


def is_sharp(wire: Wiring) -> NodeSocket:
    """Whether the ray shows the impostor, and not only its light or its shadow."""
    mirrored = wire.math("MAXIMUM", wire.light_path("Is Glossy Ray"), wire.light_path("Is Singular Ray"))
    sharp = wire.math("MAXIMUM", wire.light_path("Is Camera Ray"), mirrored)
    return wire.math("GREATER_THAN", sharp, wire.light_path("Is Shadow Ray"))


def hidden(wire: Wiring) -> dict[str, NodeSocket]:
    """By engine. A ray meets the shell once, from outside, and so leaves its own impostor unhindered.

    EEVEE draws shadows from the light, and sees those same faces from behind.
    """
    back, shadow = wire.geometry("Backfacing"), wire.light_path("Is Shadow Ray")
    floor = wire("ShaderNodeAttribute", attribute_name=FLOOR_ATTRIBUTE).outputs["Fac"]
    unseen_floor = wire.math("GREATER_THAN", floor, shadow)
    wrong_side = wire.math("ABSOLUTE", wire.math("SUBTRACT", back, shadow))
    return {
        "EEVEE": wire.math("MAXIMUM", wrong_side, unseen_floor),
        "CYCLES": wire.math("MAXIMUM", back, unseen_floor),
    }


def _bump(wire: Wiring, shading: Shading, lean: NodeSocket, view: NodeSocket) -> NodeSocket:
    """A slope that turns Cycles' idea of the surface to the baked normal.

    Cycles drops light from behind the shell's face, whatever the shader's normal, which would cut off a
    side-lit impostor along the shell's edges. It runs three times, so one read has to do.
    """
    fixed = unbumped_position(wire)
    position = shading.call(wire, unit_space, fixed, None, lean).outputs["point"]
    to_viewer = viewer(wire, camera_place(wire, shading, lean), position, view)
    baked = as_numeric(shading.groups.call(wire, "ov_bump_normal", position, view, to_viewer, _scatter(wire)))
    return slope(wire, fixed, shading.call(wire, world_normal, baked).outputs[0])


def unbumped_position(wire: Wiring) -> NodeSocket:
    """Bump mapping moves Position but not Camera Data, so their difference is the step that it takes."""
    camera = wire("ShaderNodeCameraData").outputs
    in_camera_space = wire.vector("SCALE", camera["View Vector"], camera["View Distance"])
    return transformed(wire, in_camera_space, "POINT", "CAMERA", "WORLD")


def slope(wire: Wiring, fixed: NodeSocket, normal: NodeSocket) -> NodeSocket:
    face = wire.geometry("True Normal")
    rise = wire.vector("DOT_PRODUCT", wire.vector("SUBTRACT", fixed, wire.geometry("Position")), normal)
    height = wire.math("DIVIDE", rise, wire.math("MAXIMUM", wire.vector("DOT_PRODUCT", normal, face), 0.05))
    return wire.vector("SCALE", face, height)
