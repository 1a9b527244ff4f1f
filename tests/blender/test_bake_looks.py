"""A bake shows the asset as its own render engine does: culling, glass, and shaders that maps cannot hold."""

import json

import bpy
import models
import numpy as np
import pytest
from atlases import read_png, srgb
from octaview.blender import compat
from octaview.blender.bake.raster import renderer as raster_renderer
from octaview.blender.gpu.program import Program
from octaview.blender.materials.surface import read_material
from octaview.core.colour import srgb_to_linear

RED, GREEN, BLUE, GOLD = np.array([(0.8, 0.1, 0.05), (0.1, 0.6, 0.2), (0.1, 0.2, 0.9), (1, 0.77, 0.34)])
WHITE, BLACK = (1, 1, 1), (0, 0, 0)


def culled(colour):
    material = models.paint(colour)
    material.use_backface_culling = True
    return material


def albedo(baked, point=(0, 0, 0), frame=0):
    return srgb_to_linear(baked.albedo[baked.at(point, frame)][:3])


def row(cases):
    """A card for each material, and where it stands."""
    places = {name: np.array([index % 4, 0, index // 4]) * 2.2 for index, name in enumerate(cases)}
    for name, build in cases.items():
        models.add("card", places[name], models.material(build, name))
    return places


def front_render(baked, folder):
    """The scene's own render of the bake's first frame, under a white sky."""
    scene = bpy.context.scene
    place = np.add(baked.pivot, baked.center) - (0, 20, 0)
    scene.camera = models.link("Eye", bpy.data.cameras.new("Eye"), place, rotation_euler=(np.pi / 2, 0, 0))
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 2 * baked.radius
    scene.world = bpy.data.worlds.new("Sky")
    compat.set_uses_nodes(scene.world)
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (1, 1, 1, 1)
    scene.render.resolution_x = scene.render.resolution_y = baked.size // baked.grid
    scene.render.film_transparent, scene.render.filepath = True, str(folder / "render.png")
    scene.view_settings.view_transform = "Standard"
    scene.eevee.taa_render_samples, scene.cycles.samples, scene.cycles.use_denoising = 1, 32, False
    bpy.ops.render.render(write_still=True)
    return read_png(scene.render.filepath)


def through_gltf(folder, change=lambda material: None):
    path = folder / "model.gltf"
    bpy.ops.export_scene.gltf(filepath=str(path), export_format="GLTF_SEPARATE", export_apply=True)
    document = json.loads(path.read_text())
    change(document["materials"][0])
    path.write_text(json.dumps(document))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(path))


def toon_ball():
    ball = models.add("sphere", material=models.paint(RED), smooth=True)
    ball.data.materials.append(culled(BLACK))
    outline = ball.modifiers.new("Outline", "SOLIDIFY")
    outline.thickness, outline.use_flip_normals, outline.material_offset = -0.15, True, 1
    return ball


@pytest.mark.parametrize("kind", ["blend", "gltf", "mirrored"])
def test_a_toon_model_shows_inside_its_outline(bake, renderer, kind, tmp_path):
    toon_ball().scale.x = -1 if kind == "mirrored" else 1
    if kind == "gltf":
        through_gltf(tmp_path)
    baked = bake(renderer=renderer)
    assert albedo(baked) == pytest.approx(RED, abs=0.01)
    assert albedo(baked, (1.07, 0, 0)) == pytest.approx(BLACK, abs=0.01)
    assert baked.area() == pytest.approx(np.pi * 1.15**2, rel=0.02)
    assert baked.normal[48, 48] == pytest.approx((0.5, 0, 0.5, 0.5 + 0.5 / baked.radius), abs=0.02)


def test_an_outline_keeps_no_light_out(bake, renderer):
    toon_ball()
    baked = bake(renderer=renderer, size=32, samples=8, maps=["occlusion", "lit"])
    assert baked.orm[14:18, 14:18, 0].min() > 0.9
    assert srgb_to_linear(baked.lit[12:20, 12:20, :3]).mean((0, 1)) == pytest.approx(RED, abs=0.06)


def test_a_cycles_scene_culls_nothing(bake, renderer, scene):
    scene.render.engine = "CYCLES"
    toon_ball()
    assert albedo(bake(renderer=renderer)) == pytest.approx(BLACK, abs=0.01)


@pytest.mark.parametrize("way", ["raster", "scanlines", "cycles"])
def test_faces_back_to_back_show_their_own_sides(bake, way, monkeypatch):
    if way == "scanlines":
        monkeypatch.setattr(raster_renderer, "_FEWEST_FOR_SCANLINES", 0)
    pair = bpy.data.collections.new("Pair")
    for colour, turn in ((RED, 0), (BLUE, np.pi)):
        card = models.link("Card", models.mesh("card", culled(colour)), collection=pair)
        card.rotation_euler.z = turn
    for x, mirror in ((0, 1), (3, -1), (12, 1)):
        copy = models.link("Pair", None, (x + 20, 5, 0), instance_type="COLLECTION", instance_collection=pair)
        copy.scale.x, copy.rotation_euler = mirror, (0.3, 0.2, 0.1)
    baked = bake(renderer="cycles" if way == "cycles" else "raster", views=6, size=144, samples=8)
    facing = -np.array(copy.rotation_euler.to_matrix().col[1])
    for frame, (window, direction, _) in enumerate(baked.frames()):
        shown = baked.albedo[window][baked.coverage[window] > 0][:, :3]
        assert np.abs(shown - srgb(RED if direction @ facing > 0 else BLUE)).max() < 0.01
        assert baked.area(frame) == pytest.approx(12 * abs(direction @ facing), rel=0.08)


@pytest.mark.parametrize(("size", "distance"), [(1, 800), (1000, 0)])
def test_faces_back_to_back_in_cycles_at_large_coordinates(bake, size, distance):
    for colour in (RED, BLUE):
        mesh = models.mesh("card", culled(colour))
        if colour is BLUE:
            mesh.flip_normals()
        models.link("Card", mesh, (distance, distance, 0), scale=(size,) * 3, rotation_euler=(0.2, 0, 0.3))
    baked = bake(renderer="cycles", views=2)
    facing = np.cos(0.2) * np.cos(0.3)
    assert [baked.area(0), baked.area(1)] == pytest.approx([4 * size**2 * facing] * 2, rel=0.02)
    heights = (baked.normal[baked.solid][:, 3] - 0.5) * 2 * baked.radius
    assert heights.max() == pytest.approx(size * (np.sin(0.3) + np.sin(0.2) * np.cos(0.3)), rel=0.12)


def test_a_culled_cut_out_is_gone_from_behind(bake, renderer):
    leaf = models.cut_out(models.leaf_image())
    leaf.use_backface_culling = True
    models.add("card", material=leaf)
    baked = bake(renderer=renderer, views=2)
    assert (baked.area(0), baked.area(1)) == pytest.approx((np.pi * 0.6 * 0.9, 0), abs=0.05)


@pytest.mark.parametrize(("engine", "colour"), [(compat.EEVEE, RED), ("CYCLES", BLUE)])
def test_each_engine_has_its_own_output(bake, renderer, scene, engine, colour):
    scene.render.engine = engine
    material = models.material(lambda n: n.BsdfDiffuse(RED))
    material.node_tree.nodes["Material Output"].target = "EEVEE"
    nodes = models.Nodes(material.node_tree)
    nodes.OutputMaterial(nodes.BsdfDiffuse(BLUE), target="CYCLES")
    models.add("card", material=material)
    baked = bake(renderer=renderer, size=16, maps=["lit"])
    assert albedo(baked) == pytest.approx(colour, abs=0.01)
    assert srgb_to_linear(baked.lit[6:10, 6:10, :3]).mean((0, 1)) == pytest.approx(colour, abs=0.03)


def painted(nodes, colour):
    """A colour that is not known before it is drawn."""
    return nodes.TexImage(image=models.image(np.full((2, 2, 4), (*colour, 1)), "Non-Color"))


def test_shaders_keep_their_colour(bake, renderer):
    def metal(n):
        return n.BsdfPrincipled(GOLD, Metallic=1.0)

    def specular(tint):
        return lambda n: n.BsdfPrincipled(BLACK, IOR=1000.0, SpecularTint=tint(n))

    dim = GREEN / 4
    cases = {  # the shader; its albedo, metallic and emission
        "metal and diffuse": (
            lambda n: n.AddShader(n.BsdfPrincipled(GOLD / 2, 1.0), n.BsdfDiffuse(dim)),
            GOLD / 2 + dim,
            0.5 / 0.65,
            0,
        ),
        "gloss and diffuse": (
            lambda n: n.AddShader(n.BsdfDiffuse(dim), n.BsdfAnisotropic(painted(n, GOLD / 2))),
            GOLD / 2 + dim,
            0.5 / 0.65,
            0,
        ),
        "grey highlight": (
            lambda n: n.AddShader(n.BsdfAnisotropic(painted(n, WHITE)), n.BsdfDiffuse(RED)),
            RED,
            0,
            0,
        ),
        "glowing metal": (lambda n: n.AddShader(metal(n), n.Emission(BLUE)), GOLD, 1, BLUE),
        "glowing metal and paint": (
            lambda n: n.AddShader(
                n.BsdfPrincipled(GOLD / 2, 1.0, EmissionColor=BLUE, EmissionStrength=1.0), n.BsdfDiffuse(dim)
            ),
            GOLD / 2 + dim,
            0.5 / 0.65,
            BLUE,
        ),
        "flame": (lambda n: n.AddShader(n.Emission(painted(n, RED)), n.BsdfTransparent()), 0, 0, RED),
        "specular gold": (specular(lambda n: GOLD), GOLD, 1, 0),
        "specular map": (specular(lambda n: painted(n, GOLD)), GOLD, 1, 0),
        "specular paint": (lambda n: n.BsdfPrincipled(RED, IOR=1000.0, SpecularTint=(0.04,) * 3), RED, 0, 0),
        "specular node": (lambda n: n.EeveeSpecular(BLACK, GOLD, EmissiveColor=dim), GOLD, 1, dim),
        "tinted coat": (lambda n: n.BsdfPrincipled(WHITE, CoatWeight=1.0, CoatTint=RED), RED, 0, 0),
        "conductor": (
            lambda n: n.BsdfMetallic(
                IOR=(0.2, 1, 3), Extinction=(3, 2, 0), fresnel_type="PHYSICAL_CONDUCTOR"
            ),
            (9.64 / 10.44, 0.5, 0.25),
            1,
            0,
        ),
    }
    if bpy.app.version < (4, 3):  # it has no Metallic BSDF
        del cases["conductor"]
    places = row({name: case[0] for name, case in cases.items()})
    baked = bake(renderer=renderer)
    for name, (_, colour, metallic, emission) in cases.items():
        texel = baked.at(places[name])
        glow = srgb_to_linear(baked.emission[texel][:3]) * baked.emission_strength
        found = (*albedo(baked, places[name]), baked.orm[texel][2], *glow, baked.coverage[texel])
        assert found == pytest.approx(
            (*colour + np.zeros(3), metallic, *emission + np.zeros(3), 1), abs=0.015
        ), name


def test_added_light_covers_only_where_it_shines(bake, renderer):
    def flame(n):
        return n.AddShader(n.BsdfTransparent(), n.Emission(n.TexImage(image=models.leaf_image())))

    models.add("card", material=models.material(flame))
    assert bake(renderer=renderer).area() == pytest.approx(np.pi * 0.6 * 0.9, rel=0.05)


def test_specular_glossiness_gold_from_gltf(bake, renderer, tmp_path):
    def gild(material):
        gold = {"diffuseFactor": [0, 0, 0, 1], "specularFactor": GOLD.tolist(), "glossinessFactor": 0.8}
        material["extensions"] = {"KHR_materials_pbrSpecularGlossiness": gold}

    models.add(material=models.paint(RED))
    through_gltf(tmp_path, gild)
    baked = bake(renderer=renderer)
    assert albedo(baked) == pytest.approx(GOLD, abs=0.015)
    assert baked.orm[48, 48, 1:3] == pytest.approx((0.2, 1), abs=0.01)


def test_velvet_has_the_colour_that_cycles_shows(bake, scene, tmp_path):
    scene.render.engine = "CYCLES"
    velvet = models.paint(BLACK, SheenWeight=1.0, SheenTint=RED, SheenRoughness=0.8, SpecularIORLevel=0.0)
    models.add("sphere", material=velvet, smooth=True)
    baked = bake(size=32)
    shown = srgb_to_linear(front_render(baked, tmp_path)[baked.solid][:, :3]).mean(0)
    assert albedo(baked) == pytest.approx(shown, abs=0.03)


def bands(nodes, light):
    """Blue in the shade, and red in the light."""
    socket = nodes.ValToRGB(light)
    ramp = socket.node.color_ramp
    ramp.interpolation, ramp.elements[0].color = "CONSTANT", (*BLUE, 1)
    ramp.elements[1].position, ramp.elements[1].color = 0.2, (*GREEN, 1)
    ramp.elements.new(0.4).color = (*RED, 1)
    return socket


def toon_group(nodes):
    tree = bpy.data.node_groups.new("Toon", "ShaderNodeTree")
    tree.interface.new_socket("Paint", in_out="INPUT", socket_type="NodeSocketColor")
    tree.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    n = models.Nodes(tree)
    curved = n.RGBCurve(1.0, bands(n, n.ShaderToRGB(n.BsdfDiffuse())))
    curved.node.mapping.curves[0].points.new(0.8, 0.4)
    curved.node.mapping.update()
    n.NodeGroupOutput(
        n.Emission(n.Mix(1.0, curved, n.NodeGroupInput(), data_type="RGBA", blend_type="MULTIPLY"))
    )
    return nodes.Group(painted(nodes, GOLD), node_tree=tree)


@pytest.mark.long
def test_toon_shaders_look_as_in_eevee(bake, tmp_path):
    places = row(
        {
            "bands": lambda n: n.Emission(bands(n, n.ShaderToRGB(n.BsdfDiffuse()))),
            "plain": lambda n: n.Emission(n.ShaderToRGB(n.BsdfDiffuse(painted(n, GREEN)))),
            "grouped": toon_group,
            "specular": lambda n: n.EeveeSpecular(BLUE, BLACK),
        }
    )
    bakes = [bake(renderer=renderer, size=48, maps=["lit"]) for renderer in ("raster", "cycles")]
    shown = front_render(bakes[0], tmp_path)
    for baked in bakes:
        for name, place in places.items():
            texel = baked.at(place)
            assert baked.albedo[texel] == pytest.approx(shown[texel], abs=0.03), name
            assert baked.lit[texel][:3] == pytest.approx(shown[texel][:3], abs=0.15), name


def with_unknown_nodes(folder):
    """Cards whose nodes come from an add-on that is no longer there."""

    class NodeOfTheFuture(bpy.types.ShaderNode):
        bl_label = "Future"

        def init(self, _context):
            self.inputs.new("NodeSocketColor", "Diffuse")
            self.inputs.new("NodeSocketColor", "Roughness")
            self.outputs.new("NodeSocketShader", "Shader")
            self.outputs.new("NodeSocketColor", "Color")

    def unknown_colour(n):
        shader = n.BsdfDiffuse(BLUE)
        n.feed(shader.node.inputs[0], n.NodeOfTheFuture(RED, out="Color"))
        return shader

    bpy.utils.register_class(NodeOfTheFuture)
    places = row({"shader": lambda n: n.NodeOfTheFuture(painted(n, RED)), "colour": unknown_colour})
    for image in bpy.data.images:
        image.pack()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "future.blend"))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.utils.unregister_class(NodeOfTheFuture)
    bpy.ops.wm.open_mainfile(filepath=str(folder / "future.blend"))
    return places


def test_what_cannot_be_read_keeps_a_colour(bake, renderer, tmp_path):
    places = with_unknown_nodes(tmp_path)
    assert bpy.data.materials["shader"].node_tree.nodes["Future"].bl_idname == "NodeUndefined"

    def script(n):
        node = n.Script()
        node.outputs.new("NodeSocketShader", "Closure")
        return node.outputs[0]

    loose, bare, scripted = models.paint(GOLD), models.paint(RED), models.material(script)
    loose.node_tree.nodes.remove(loose.node_tree.nodes["Material Output"])
    bare.node_tree.nodes.clear()
    bare.diffuse_color = scripted.diffuse_color = (*GREEN, 1)
    expected = {(*places["shader"],): RED, (*places["colour"],): BLUE}
    for x, (material, colour) in enumerate([(loose, GOLD), (bare, GREEN), (scripted, GREEN)]):
        models.add("card", (2.2 * x, 0, 2.2), material)
        expected[2.2 * x, 0, 2.2] = colour
    baked = bake(renderer=renderer)
    for place, colour in expected.items():
        assert albedo(baked, place) == pytest.approx(colour, abs=0.01), place


@pytest.mark.parametrize("socket", ["NodeSocketFloat", "NodeSocketColor"])
def test_gltf_occlusion_takes_the_red_of_a_colour(bake, renderer, socket):
    settings = bpy.data.node_groups.new("glTF Material Output", "ShaderNodeTree")
    settings.interface.new_socket("Occlusion", in_out="INPUT", socket_type=socket)
    material = models.paint(RED)
    nodes = models.Nodes(material.node_tree)
    nodes.Group(painted(nodes, (0.4, 0.8, 1)), node_tree=settings)
    models.add("card", material=material)
    assert bake(renderer=renderer).orm[48, 48, 0] == pytest.approx(0.4, abs=0.01)


def mirror(nodes):
    return nodes.BsdfAnisotropic(WHITE, 0.0)


GLASS = {
    "glass": lambda n: n.BsdfGlass(WHITE, 0.0),
    "principled": lambda n: n.BsdfPrincipled(Roughness=0.05, TransmissionWeight=1.0),
    "refraction": lambda n: n.MixShader(n.Fresnel(), n.BsdfRefraction(WHITE, 0.0), mirror(n)),
    "fresnel": lambda n: n.MixShader(n.Fresnel(), n.BsdfTransparent(), mirror(n)),
    "layer weight": lambda n: n.MixShader(n.LayerWeight(out="Facing"), n.BsdfTransparent(), mirror(n)),
    "even": lambda n: n.MixShader(0.9, mirror(n), n.BsdfTransparent()),
    "added": lambda n: n.AddShader(n.BsdfTransparent(), mirror(n)),
    "no shadow": lambda n: n.MixShader(
        n.LightPath(out="Is Shadow Ray"), n.BsdfGlass(WHITE, 0.0), n.BsdfTransparent()
    ),
}


def test_a_model_shows_in_a_glass_case(bake, renderer):
    places = {name: np.array([index % 3, 0, index // 3]) * 2.5 for index, name in enumerate(GLASS)}
    for name, build in GLASS.items():
        models.add("cube", places[name], models.material(build, name))
        models.add("cone", places[name], models.paint(RED), scale=(0.5,) * 3)
    baked = bake(renderer=renderer, size=128)
    for name, place in places.items():
        texel = baked.at(place - (0, 0, 0.2))
        assert baked.albedo[texel] == pytest.approx((*srgb(RED), 1), abs=0.01), name
        assert baked.coverage[baked.at(place + (0.7, 0, 0.7))] == 0, name


def test_gltf_glass_is_seen_through_and_keeps_its_rim(bake, renderer, tmp_path):
    models.add("sphere", material=models.material(GLASS["principled"]), smooth=True)
    models.add("cube", material=models.paint(RED), scale=(0.3,) * 3)
    through_gltf(tmp_path)
    baked = bake(renderer=renderer, maps=["lit"], size=64, samples=8)
    assert albedo(baked) == pytest.approx(RED, abs=0.01)
    assert baked.lit[32, 32, :3] == pytest.approx(srgb(RED), abs=0.15)
    assert 0.05 < (baked.area() - 0.36) / np.pi < 0.15


def test_a_pane_hides_nothing_behind_it(bake):
    models.add("cube", material=models.material(GLASS["glass"]), scale=(2, 0.05, 2))
    models.add("cube", (0, 2, 0), models.paint(RED), scale=(0.5,) * 3)
    assert albedo(bake()) == pytest.approx(RED, abs=0.01)


def test_a_bottle_is_solid_despite_its_cork(bake, renderer):
    glass = models.material(lambda n: n.BsdfGlass((0.8, 1, 0.8), 0.0))
    models.add("sphere", material=glass, smooth=True, scale=(1, 1, 3))
    models.add("cube", (0, 0, 2.9), models.paint(RED), scale=(0.3,) * 3)
    baked = bake(renderer=renderer)
    assert baked.albedo[baked.at((0, 0, 0))] == pytest.approx((*srgb((0.8, 1, 0.8)), 1), abs=0.01)


def test_glass_hides_only_when_dark_or_frosted():
    def read(build):
        return read_material(models.material(build), compat.EEVEE)

    for name, build in GLASS.items():
        clear = read(build)
        assert (clear.has_glass, clear.surface.alpha, clear.solid.alpha) == (True, 0, 1), name
        assert Program(clear, (0, 0, 0)).opacity
    assert 0.2 < read(lambda n: n.BsdfGlass(GREEN, 0.0)).surface.alpha < 0.5
    assert read(lambda n: n.BsdfGlass((0.02,) * 3, 0.0)).surface.alpha > 0.9
    for hiding in ({"Roughness": 0.7}, {"Roughness": 0.0, "IOR": 2.42}):
        assert not read(lambda n, inputs=hiding: n.BsdfGlass(**inputs)).has_glass


def tree_state(material):
    tree = material.node_tree
    nodes = [(n.name, n.select, getattr(n, "is_active_output", None)) for n in tree.nodes]
    links = [(link.from_socket, link.to_socket) for link in tree.links]
    return nodes, links, tree.nodes.active


@pytest.mark.parametrize("linked", [False, True])
def test_cycles_leaves_materials_as_they_were(bake, linked, tmp_path):
    material = models.material(toon_group, "Toon")
    material.use_backface_culling = True
    material.node_tree.nodes.active = material.node_tree.nodes["Group"]
    for node in material.node_tree.nodes:
        node.select = node.type == "TEX_IMAGE"
    if linked:
        bpy.data.images["Image"].pack()
        bpy.data.libraries.write(str(tmp_path / "library.blend"), {material})
        with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
            wanted.materials = ["Toon"]
        material = wanted.materials[0]
    plain = bpy.data.materials.new("Plain")
    plain.use_fake_user = True
    models.add("card", material=material)
    card = models.add("card", (3, 0, 0), plain)

    def state():
        blocks = [(block.name, block.users) for block in (*bpy.data.materials, *bpy.data.node_groups)]
        return tree_state(material), blocks, plain.node_tree, plain.use_fake_user, card.active_material

    before = state()
    assert albedo(bake(renderer="cycles", size=32, maps=["lit"]))[1] == pytest.approx(
        RED[1] * GOLD[1], abs=0.01
    )
    assert state() == before
