"""The two renderers against each other and against worked values, with a card for each material."""

import bpy
import models
import numpy as np
import pytest
from atlases import srgb, wrong_pixels
from octaview import api
from octaview.blender.bake.measuring import subject_pictures
from octaview.blender.bake.subject import capture
from octaview.blender.gpu import formulas
from octaview.blender.scratch import Scratch
from octaview.core.colour import srgb_to_linear
from octaview.core.impostor.inspection import square_views
from octaview.errors import OctaviewError
from octaview.steps import finish

RED, GREEN, BLUE = (0.8, 0.1, 0.05), (0.1, 0.6, 0.2), (0.1, 0.2, 0.9)


def wall(cases):
    """Where each card stands. All have two UV maps, colours of each kind and a few other attributes."""
    random, across, places = np.random.default_rng(2), int(np.ceil(np.sqrt(len(cases)))), {}
    for index, (name, build) in enumerate(cases.items()):
        places[name] = np.array([index % across, 0, index // across]) * 2.2
        card = models.add(
            "card", places[name], models.material(build, name), color=(*BLUE, 0.4), pass_index=3
        )
        card.scale.x, data = -1 if index % 3 == 1 else 1, card.data
        data.uv_layers.new(name="Second").uv.foreach_set("vector", [0.9, 0.1, 0.8, 1.4, -0.3, 0.9, 0.1, 0.2])
        for layer, kind, domain, field, count in [
            ("Bytes", "BYTE_COLOR", "CORNER", "color", 16),
            ("Floats", "FLOAT_COLOR", "POINT", "color", 16),
            ("Wetness", "FLOAT", "FACE", "value", 1),
            ("Wind", "FLOAT_VECTOR", "POINT", "vector", 12),
        ]:
            data.attributes.new(layer, kind, domain).data.foreach_set(field, random.random(count))
        data.color_attributes.default_color_name = "Floats"
    return places


def assert_renderers_agree(bake, cases):
    places = wall(cases)
    size = 2 * 36 * int(np.ceil(np.sqrt(len(cases))))
    raster, cycles = (
        bake(renderer=renderer, views=2, size=size, maps=["translucency"], samples=32)
        for renderer in ("raster", "cycles")
    )
    assert set(raster.maps) == set(cycles.maps)
    assert getattr(raster, "emission_strength", 0) == pytest.approx(
        getattr(cycles, "emission_strength", 0), rel=0.05
    )
    assert wrong_pixels(raster, cycles) < 0.04
    errors = {}
    for name, place in places.items():
        card = np.zeros(raster.coverage.shape, bool)
        for window, _, points in raster.frames():
            card[window] = (np.abs(points - place)[..., ::2] < 0.9).all(-1)
        errors[name, "coverage"] = abs((raster.coverage - cycles.coverage)[card].mean())
        seen = card & (raster.coverage > 0.25) & (cycles.coverage > 0.25)
        for kind, pixels in raster.images.items():
            errors[name, kind] = np.abs(pixels - cycles.images[kind])[seen][:, :3].mean()
    assert {key: round(float(error) * 255, 1) for key, error in errors.items() if not error < 2.5 / 255} == {}


def uv(nodes):
    return nodes.TexCoord(out="UV")


def axis(nodes, name, scale=1.0, offset=0.0):
    return nodes.Math(nodes.SeparateXYZ(uv(nodes), out=name), scale, offset, operation="MULTIPLY_ADD")


def colours(nodes, layer="Floats"):
    return nodes.VertexColor(layer_name=layer)


def pattern(alpha=False, shape=(12, 20), **keywords):
    pixels = np.random.default_rng(3).random((*shape, 4))
    return models.image(pixels if alpha else np.maximum(pixels, (0, 0, 0, 1)), **keywords)


def test_math(bake):
    def case(operation):
        def build(n):
            value = n.Math(*(axis(n, "X", 3, -1), axis(n, "Y", 1.5, 0.3), 0.4), operation=operation)
            return n.Math(value, 0.2, 0.45, operation="MULTIPLY_ADD", use_clamp=True)

        return build

    assert_renderers_agree(bake, {operation: case(operation) for operation in formulas.MATH})


def test_vector_math(bake):
    def case(operation):
        def build(n):
            a, b = (
                n.Mapping(uv(n), (-0.8, -0.4, 0.6), Scale=(2, 2, 1)),
                n.VectorMath(colours(n), (0.3, 0.3, 0.3)),
            )
            value = n.VectorMath(a, 0.7 if operation == "SCALE" else b, (0.1, 0.2, 0.1), operation=operation)
            return n.VectorMath(value, (0.2,) * 3, (0.4,) * 3, operation="MULTIPLY_ADD")

        return build

    known = bpy.types.ShaderNodeVectorMath.bl_rna.properties["operation"].enum_items
    assert_renderers_agree(bake, {name: case(name) for name in formulas.VECTOR_MATH if name in known})


def test_blend_modes(bake):
    def case(mode):
        return lambda n: n.Mix(
            axis(n, "X", 1.4, -0.2), colours(n), colours(n, "Bytes"), data_type="RGBA", blend_type=mode
        )

    assert_renderers_agree(bake, {mode: case(mode) for mode in formulas.BLEND})


def ramp(nodes, value, interpolation="LINEAR", out="Color"):
    socket = nodes.ValToRGB(value, out=out)
    stops = socket.node.color_ramp
    stops.interpolation = interpolation
    stops.elements.new(0.3).color, stops.elements.new(0.7).color = (*RED, 0.2), (*GREEN, 0.7)
    return socket


def bend(socket):
    for index, curve in enumerate(socket.node.mapping.curves):
        curve.points.new(0.4, 0.25 + 0.12 * index)
    socket.node.mapping.update()
    return socket


def test_colour_nodes(bake):
    def swapped(mode):
        def build(n):
            parts = n.SeparateColor(colours(n), mode=mode).node.outputs
            return n.CombineColor(parts[1], parts[2], parts[0], mode=mode)

        return build

    def ranged(kind):
        return lambda n: n.MapRange(axis(n, "X"), 0.8, 0.2, 0.1, 0.9, interpolation_type=kind)

    assert_renderers_agree(
        bake,
        {
            **{mode: swapped(mode) for mode in ("RGB", "HSV", "HSL")},
            **{kind: ranged(kind) for kind in formulas.EASING},
            **{
                kind: lambda n, kind=kind: ramp(n, axis(n, "X"), kind)
                for kind in ("EASE", "CONSTANT", "B_SPLINE")
            },
            "ramp alpha": lambda n: ramp(n, axis(n, "Y"), out="Alpha"),
            "hue": lambda n: n.HueSaturation(axis(n, "X"), 1.3, 0.8, 0.9, colours(n)),
            "contrast": lambda n: n.BrightContrast(colours(n), 0.1, 0.6),
            "gamma": lambda n: n.Gamma(colours(n), 2.2),
            "invert": lambda n: n.Invert(0.8, colours(n)),
            "grey": lambda n: n.RGBToBW(colours(n)),
            "implicit grey": lambda n: n.Math(colours(n), 0.0),
            "implicit mean": lambda n: n.Math(uv(n), 0.0),
            "clamp": lambda n: n.Clamp(axis(n, "X"), 0.7, 0.2, clamp_type="RANGE"),
            "curves": lambda n: bend(n.RGBCurve(0.9, n.VectorMath(colours(n), 1.5, operation="SCALE"))),
            "float curve": lambda n: bend(n.FloatCurve(0.9, axis(n, "X"))),
            "mix floats": lambda n: n.Mix(axis(n, "X", 2, -0.5), 0.3, 0.6, clamp_factor=False),
            "mix vectors": lambda n: n.Mix(
                colours(n), uv(n), BLUE, data_type="VECTOR", factor_mode="NON_UNIFORM"
            ),
            "old mix": lambda n: n.MixRGB(0.7, colours(n), n.RGB(), blend_type="ADD", use_clamp=True),
            "value": lambda n: n.CombineXYZ(n.Value(), 0.1, axis(n, "X")),
        },
    )


def test_inputs(bake):
    def attribute(name, out):
        return lambda n: n.Attribute(attribute_name=name, out=out)

    def scaled(kind, out, scale):
        return lambda n: n.VectorMath(
            getattr(n, kind)(out=out), (scale,) * 3, (0.4,) * 3, operation="MULTIPLY_ADD"
        )

    assert_renderers_agree(
        bake,
        {
            "default colours": lambda n: colours(n, ""),
            "colour alpha": lambda n: n.VertexColor(layer_name="Bytes", out="Alpha"),
            "second uv": lambda n: n.UVMap(uv_map="Second"),
            "missing uv": lambda n: n.UVMap(uv_map="Gone"),
            "named colour": attribute("Bytes", "Color"),
            "named float": attribute("Wetness", "Color"),
            "named vector": attribute("Wind", "Fac"),
            "named uv": attribute("Second", "Vector"),
            "object coordinates": scaled("TexCoord", "Object", 0.3),
            **{
                out: scaled("NewGeometry", out, 0.05)
                for out in ("Position", "Normal", "True Normal", "Incoming")
            },
            "fresnel": lambda n: n.Fresnel(
                axis(n, "X", 3, 0.3), n.VectorMath(colours(n), operation="NORMALIZE")
            ),
            **{
                f"layer {out}": lambda n, out=out: n.LayerWeight(axis(n, "X"), colours(n), out=out)
                for out in ("Fresnel", "Facing")
            },
            "backfacing": lambda n: n.NewGeometry(out="Backfacing"),
            **{
                out: scaled("ObjectInfo", out, 0.05) for out in ("Location", "Object Index", "Material Index")
            },
            **{out: scaled("ObjectInfo", out, 0.6) for out in ("Color", "Alpha", "Random")},
        },
    )


def test_images(bake):
    def wrapped(extension, interpolation):
        def build(n):
            vector = n.Mapping(uv(n), (-0.4, -0.3, 0), (0, 0, 0.3), (1.8, 1.6, 1))
            return n.TexImage(
                vector, image=pattern(shape=(3, 5)), extension=extension, interpolation=interpolation
            )

        return build

    def mapped(kind):
        return lambda n: n.TexImage(
            n.Mapping(uv(n), Rotation=(0.2, 0.3, 0.5), Scale=(0.5, 0.7, 1), vector_type=kind),
            image=pattern(shape=(3, 4)),
        )

    def with_alpha(used, **keywords):
        def build(n):
            colour = n.TexImage(image=pattern(True, (4, 4), **keywords))
            return n.BsdfPrincipled(colour, Roughness=colour.node.outputs["Alpha"] if used else 0.5)

        return build

    def normal_map(space, strength=1.0, layer=""):
        def build(n):
            bumps = np.random.default_rng(4).random((4, 4, 4)) * (0.6, 0.6, 0, 0) + (0.2, 0.2, 0.9, 1)
            colour = n.TexImage(image=models.image(bumps, "Non-Color"))
            return n.BsdfPrincipled(Normal=n.NormalMap(strength, colour, space=space, uv_map=layer))

        return build

    def large(n):
        y, x = np.indices((500, 700))
        pixels = np.stack([(x + y) % 2 * 0.3 + 0.4, x / 700, y / 500, x * 0 + 1], axis=-1)
        return n.TexImage(image=models.image(pixels))

    extensions = ("REPEAT", "EXTEND", "CLIP", "MIRROR")
    assert_renderers_agree(
        bake,
        {
            **{f"{e} {i}": wrapped(e, i) for e in extensions for i in ("Linear", "Closest")},
            **{kind: mapped(kind) for kind in formulas.MAPPING},
            "second uv": lambda n: n.TexImage(n.UVMap(uv_map="Second"), image=pattern(shape=(4, 4))),
            "by position": lambda n: n.TexImage(n.TexCoord(out="Object"), image=pattern(shape=(2, 3))),
            "data": lambda n: n.TexImage(image=pattern(shape=(4, 4), space="Non-Color")),
            "linear": lambda n: n.TexImage(image=pattern(shape=(4, 4), space="Linear Rec.709")),
            "large": large,
            "alpha unused": with_alpha(False),
            "alpha used": with_alpha(True),
            "alpha packed": with_alpha(True, alpha_mode="CHANNEL_PACKED"),
            "alpha none": with_alpha(True, alpha_mode="NONE"),
            "float": lambda n: n.TexImage(
                image=models.image(np.linspace((*RED, 1), (*BLUE, 1), 64)[None], float_buffer=True),
                extension="EXTEND",
            ),
            "tangent normals": normal_map("TANGENT"),
            "mirrored weak normals": normal_map("TANGENT", 0.4),
            "strong normals": normal_map("TANGENT", 2.0),
            "object normals": normal_map("OBJECT", 0.7),
            "world normals": normal_map("WORLD"),
        },
    )


def test_an_extended_image_spreads_its_outermost_texels_however_small_it_is(bake):
    def framed(output, use=lambda n, value: value):
        def build(n):
            pixels = np.full((1100, 1100, 4), (*RED, 1.0))
            pixels[[0, -1]], pixels[:, 0], pixels[:, -1] = (*GREEN, 1), (*BLUE, 1), (*GREEN, 0)
            picture = models.image(pixels, alpha_mode="CHANNEL_PACKED")
            vector = n.Mapping(uv(n), (-1, -1, 0), (0, 0, 0), (3, 3, 1))
            return use(n, n.TexImage(vector, image=picture, extension="EXTEND", out=output))

        return build

    assert_renderers_agree(
        bake,
        {
            "mip levels": framed("Color"),
            "spots": framed("Color", lambda n, colour: n.Gamma(colour, 2.0)),
            "opacity": framed("Alpha", lambda n, alpha: n.BsdfPrincipled(GREEN, Alpha=alpha)),
        },
    )


def grouped(nodes):
    """Shaders inside nested groups, fed through a reroute, a muted node and a conversion."""
    trees = []
    for name in ("Inner", "Outer"):
        tree = bpy.data.node_groups.new(name, "ShaderNodeTree")
        tree.interface.new_socket("Colour", in_out="INPUT", socket_type="NodeSocketColor")
        tree.interface.new_socket("Amount", in_out="INPUT", socket_type="NodeSocketFloat")
        tree.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
        n = models.Nodes(tree)
        colour, amount = n.NodeGroupInput().node.outputs[:2]
        if trees:
            n.NodeGroupOutput(n.Group(n.Invert(1.0, colour), amount, node_tree=trees[0]))
        else:
            n.NodeGroupOutput(
                n.BsdfPrincipled(n.NodeReroute(colour), Roughness=n.Math(amount, 0.5, operation="MULTIPLY"))
            )
        trees.append(tree)
    muted = nodes.Gamma(nodes.CombineXYZ(*RED), 3.0, mute=True)
    return nodes.MixShader(
        0.25, nodes.Group(muted, 0.8, node_tree=trees[1]), nodes.Group(GREEN, nodes.RGB(), node_tree=trees[1])
    )


def leaf(nodes):
    shaded = nodes.MixShader(0.25, nodes.BsdfPrincipled(GREEN, Roughness=0.3), nodes.BsdfTranslucent(RED))
    return nodes.MixShader(
        nodes.TexImage(image=models.leaf_image(), out="Alpha"), nodes.BsdfTransparent(), shaded
    )


SHADERS = {
    "metal": lambda n: n.BsdfPrincipled(RED, Metallic=1.0, Roughness=0.2),
    "highlight": lambda n: n.AddShader(n.BsdfDiffuse(GREEN), n.BsdfAnisotropic((1, 1, 1), 0.2)),
    "diffuse": lambda n: n.BsdfDiffuse(GREEN),
    "mixed": lambda n: n.MixShader(0.25, n.BsdfDiffuse(RED), n.BsdfAnisotropic(BLUE, 0.2)),
    "glowing": lambda n: n.BsdfPrincipled(GREEN, EmissionColor=BLUE, EmissionStrength=5.0),
    "added glow": lambda n: n.AddShader(n.BsdfPrincipled(RED, Roughness=0.1), n.Emission(GREEN, 2.0)),
    "bare colour": lambda n: n.MixShader(0.5, n.CombineXYZ(*RED), None),
    "unlit": lambda n: n.MixShader(n.LightPath(), n.BsdfTransparent(), n.Emission(RED)),
    "leaf": leaf,
    "grouped": grouped,
    "two-sided": lambda n: n.MixShader(
        n.NewGeometry(out="Backfacing"), n.BsdfDiffuse(RED), n.BsdfDiffuse(BLUE)
    ),
    "blended": lambda n: n.BsdfPrincipled(BLUE, Alpha=0.75),
}


def test_shaders(bake):
    assert_renderers_agree(
        bake,
        {
            **SHADERS,
            "clipped": lambda n: n.BsdfPrincipled(colours(n), Alpha=n.Math(axis(n, "X"), operation="ROUND")),
            "fading": lambda n: n.BsdfPrincipled(RED, Alpha=n.VertexColor(layer_name="Bytes", out="Alpha")),
            "grey mask": lambda n: n.BsdfPrincipled(Alpha=n.TexImage(image=models.leaf_image())),
            "one-sided": lambda n: n.MixShader(
                n.NewGeometry(out="Backfacing"), n.BsdfDiffuse(), n.BsdfTransparent()
            ),
            "tinted": lambda n: n.MixShader(0.3, n.BsdfDiffuse(RED), n.BsdfTransparent((0.9, 0.6, 0.3))),
        },
    )


def test_shaders_give_their_worked_values(bake, renderer):
    places = wall(SHADERS)
    baked = bake(renderer=renderer, views=2, size=256, maps=["translucency"])
    red, green, blue = np.array([RED, GREEN, BLUE])
    expected = {  # albedo, roughness, metallic, emission
        "metal": (red, 0.2, 1, 0),
        "highlight": (green, 0.2, 0, 0),
        "diffuse": (green, 1, 0, 0),
        "mixed": (0.75 * red + 0.25 * blue, 0.8, 0.25, 0),
        "glowing": (green, 0.5, 0, 5 * blue),
        "added glow": (red, 0.1, 0, 2 * green),
        "bare colour": (0, 1, 0, red / 2),
        "unlit": (0, 1, 0, red),
        "leaf": (0.75 * green + 0.25 * red, 0.3, 0, 0),
        "grouped": (1 - 0.75 * red - 0.25 * green, 0.75 * 0.4 + 0.25 * 0.25, 0, 0),
        "two-sided": (red, 1, 0, 0),
        "blended": (blue, 0.5, 0, 0),
    }
    assert baked.emission_strength == pytest.approx(4.5, rel=0.01)
    for name, (albedo, roughness, metallic, emission) in expected.items():
        texel = baked.at(places[name])
        assert baked.albedo[texel][:3] == pytest.approx(srgb(albedo + np.zeros(3)), abs=1 / 255), name
        assert baked.orm[texel][:3] == pytest.approx((1, roughness, metallic), abs=1 / 255), name
        assert baked.emission[texel][:3] == pytest.approx(srgb(emission / np.full(3, 4.5)), abs=1.5 / 255), (
            name
        )
    assert baked.translucency[baked.at(places["leaf"])][:3] == pytest.approx(srgb(red / 4), abs=1 / 255)
    assert baked.albedo[baked.at(places["two-sided"], 1)][:3] == pytest.approx(srgb(blue), abs=1 / 255)
    assert baked.coverage[baked.at(places["blended"] + (0.5, 0, 0))] == pytest.approx(0.75, abs=0.07)


def test_blended_layers_add_up(bake, renderer):
    for y, colour in enumerate([(1, 0, 0), (0, 1, 0), (0, 0, 1)]):
        models.add("card", (0, y * 0.001, 0), models.paint(colour, Alpha=0.5))
    middle = bake(renderer=renderer).albedo[30:66, 30:66]
    assert middle[..., 3].mean() == pytest.approx(0.875, abs=0.01)
    light = srgb_to_linear(middle[..., :3]) * middle[..., 3:]
    assert light.mean((0, 1)) == pytest.approx([0.5, 0.25, 0.125], abs=0.01)


def test_a_ramp_after_a_fine_texture_is_not_blurred_first(bake, renderer):
    speckles = models.image(
        np.maximum(np.random.default_rng(5).random((1024, 1024, 1)) < 0.2, (0, 0, 0, 1)), "Non-Color"
    )

    def step(n):
        return n.Math(n.TexImage(image=speckles, interpolation="Closest"), 0.5, operation="GREATER_THAN")

    models.add("card", material=models.material(lambda n: n.BsdfPrincipled(Roughness=step(n))))
    baked = bake(renderer=renderer)
    assert baked.orm[baked.solid][:, 1].mean() == pytest.approx(0.2, abs=0.02)


def test_instances_keep_their_random_colours(bake):
    tint = models.material(lambda n: n.ObjectInfo(out="Random"))

    def build(nodes, card):
        return nodes.GeometryNodeInstanceOnPoints(
            nodes.GeometryNodeMeshLine(6, Offset=(2.2, 0, 0)), Instance=card
        )

    models.geometry_nodes(models.add("card", material=tint), build)
    raster, cycles = bake(renderer="raster"), bake(renderer="cycles")
    assert np.ptp(raster.albedo[raster.solid][:, 0]) > 0.1
    assert np.abs(raster.albedo - cycles.albedo)[raster.solid & cycles.solid].max() <= 1.5 / 255


def test_a_material_without_nodes_gives_its_display_colour(bake, renderer):
    if bpy.app.version >= (5, 0):
        pytest.skip("every material has nodes")
    plain = bpy.data.materials.new("Plain")
    plain.diffuse_color = (*RED, 1)
    models.add(material=plain)
    assert bake(renderer=renderer).albedo[48, 48, :3] == pytest.approx(srgb(RED), abs=1 / 255)
    assert not plain.use_nodes


@pytest.mark.parametrize("space", ["Linear Rec.2020", "ACEScg"])
def test_colours_are_right_in_any_working_space(bake, renderer, space):
    if bpy.app.version < (5, 0):
        pytest.skip("there is one working space")
    picture = models.image(np.full((4, 4, 4), (*srgb(GREEN), 1)))
    picture.pack()
    places = wall({"constant": lambda n: n.BsdfDiffuse(RED), "image": lambda n: n.TexImage(image=picture)})
    bpy.ops.wm.set_working_color_space(working_space=space, convert_colors=True)
    assert bpy.data.colorspace.working_space == space
    baked = bake(renderer=renderer)
    assert baked.albedo[baked.at(places["constant"])][:3] == pytest.approx(srgb(RED), abs=1.5 / 255)
    assert baked.albedo[baked.at(places["image"])][:3] == pytest.approx(srgb(GREEN), abs=1.5 / 255)


@pytest.mark.skipif(bpy.app.version < (5, 0), reason="There is one working space")
def test_the_pictures_that_judge_an_impostor_are_in_the_primaries_of_its_maps():
    card = models.add("card", material=models.material(lambda n: n.BsdfDiffuse(RED)))
    bpy.ops.wm.set_working_color_space(working_space="ACEScg", convert_colors=True)
    with Scratch() as scratch:
        subject = capture(scratch, [card])
        views = square_views(subject.hull.center, 2.0, 16, np.array([(0.0, -1.0, 0.0)]))
        (picture,) = finish(subject_pictures("", subject, views, 4))
    assert picture.colour[8, 8, :3] / 255 == pytest.approx(srgb(RED), abs=1.5 / 255)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (
            lambda n: n.TexChecker(n.NewGeometry(out="Incoming"), label="Tiles"),
            "Checker Texture node 'Tiles'",
        ),
        (lambda n: n.TexCoord(out="Window"), "Window output"),
        (lambda n: n.CameraData(), "Camera Data node"),
        (
            lambda n: n.TexImage(image=models.image(np.full((2, 2, 4), (3, 3, 3, 1)), float_buffer=True)),
            "8 bits",
        ),
    ],
)
def test_raster_never_guesses(tmp_path, build, cause):
    models.add(material=models.material(build))
    with pytest.raises(OctaviewError, match=cause):
        api.bake(tmp_path, renderer="raster", grid=2, size=16)
    assert not list(tmp_path.iterdir())
    result = api.bake(tmp_path, grid=2, size=16)
    assert result.sidecar.renderer == "cycles"
    assert cause in result.reason


def test_an_output_for_eevee_alone_is_used(bake, scene):
    scene.render.engine = "CYCLES"
    cube = models.add(material=models.paint(RED))
    cube.active_material.node_tree.nodes["Material Output"].target = "EEVEE"
    assert bake().albedo[48, 48, :3] == pytest.approx(srgb(RED), abs=1 / 255)


def test_a_menu_switch_between_shaders(bake, renderer):
    if bpy.app.version < (5, 0):
        pytest.skip("shaders have no menus")

    def build(n):
        shader = n.GeometryNodeMenuSwitch(None, n.BsdfDiffuse(RED), n.BsdfDiffuse(BLUE), data_type="SHADER")
        shader.node.inputs[0].default_value = "B"
        return shader

    models.add(material=models.material(build))
    assert bake(renderer=renderer).albedo[48, 48, :3] == pytest.approx(srgb(BLUE), abs=1 / 255)


def test_a_shader_that_does_not_compile_hands_over_to_cycles(bake, monkeypatch):
    monkeypatch.setitem(formulas.MATH, "GREATER_THAN", "this is no GLSL")
    models.add("card", material=models.cut_out(models.leaf_image()))
    assert bake().renderer == "cycles"
