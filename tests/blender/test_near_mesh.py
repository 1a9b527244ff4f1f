"""The near mesh looks as its source does. Cycles renders both, and Blender's glTF importer reads ours."""

import bpy
import models
import near_meshes
import numpy as np
import pytest
from library_assets import SMALL
from models import add, image, leaf_image, material, paint
from octaview import api
from octaview.blender.bake.near_mesh import writing
from octaview.blender.impostor.map_images import read_map
from octaview.files.png import encode_png

COLUMNS, PIXELS = 6, 48
# Soft edges become hard ones.
TOLERANCES = {"separate alpha": 0.06, "shaded leaves": 0.06}


def blotches(seed=0, size=8, space="sRGB", low=0.0, high=1.0):
    pixels = np.random.default_rng(seed).uniform(low, high, (size, size, 4))
    pixels[..., 3] = 1
    return image(pixels.repeat(4, 0).repeat(4, 1), space)


def bumps():
    return blotches(1, space="Non-Color", low=(0.2, 0.2, 0.9, 1), high=(0.8, 0.8, 0.9, 1))


def mapped(n, picture, scale=(2, 3, 1), rotation=(0, 0, 0), **settings):
    uv = n.Mapping(n.TexCoord(out="UV"), (0.1, 0.3, 0), rotation, scale)
    return n.TexImage(uv, image=picture, **settings)


def multiplied(n, a, b):
    return n.MixRGB(1.0, a, b, blend_type="MULTIPLY")


def with_layers(obj):
    """A colour that runs along the object, and a second UV map at right angles to the first."""
    mesh = obj.data
    colours = mesh.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
    for vertex, item in zip(mesh.vertices, colours.data, strict=True):
        item.color = (vertex.co.x / 2 + 0.5, vertex.co.z / 2 + 0.5, 0.3, 1)
    second = mesh.uv_layers.new(name="Second")
    for item in second.data:
        item.uv = item.uv.y, 1 - item.uv.x
    return obj


def udims(folder):
    for number, colour in ((1001, (250, 30, 30)), (1002, (30, 30, 250))):
        (folder / f"tile.{number}.png").write_bytes(encode_png(np.full((32, 32, 3), colour, np.uint8)))
    picture = bpy.data.images.load(str(folder / "tile.1001.png"))
    picture.source = "TILED"
    picture.reload()
    obj = add("card", material=material(lambda n: n.TexImage(image=picture)))
    for item in obj.data.uv_layers[0].data:
        item.uv.x *= 2
    return obj


def scatter(build, count=5):
    leaf = add("card", material=material(build), hide_render=True)

    def place(n, _):
        grid = n.GeometryNodeMeshGrid(1.6, 1.6, count, count)
        upright = n.GeometryNodeTransform(grid, Rotation=(np.pi / 2, 0, 0))
        shape = n.GeometryNodeObjectInfo(leaf, out="Geometry")
        return n.GeometryNodeInstanceOnPoints(upright, Instance=shape, Scale=(0.9 / count,) * 3)

    return models.geometry_nodes(add(), place)


def shaded_leaf(n):
    leaf = n.TexImage(image=leaf_image(colour=(0.4, 0.7, 0.2)))
    hue = n.MapRange(n.ObjectInfo(out="Random"), 0, 1, 0.35, 0.6)
    return n.BsdfPrincipled(n.HueSaturation(hue, Color=leaf), Alpha=leaf.node.outputs["Alpha"])


def displaced(method, bump=0.0):
    def build(n):
        normal = n.Bump(Distance=bump, Height=n.TexNoise(Scale=1, Detail=0)) if bump else None
        return n.BsdfPrincipled((0.5, 0.5, 0.5), Normal=normal)

    surface = material(build)
    n, surface.displacement_method = models.Nodes(surface.node_tree), method
    output = next(node for node in surface.node_tree.nodes if node.type == "OUTPUT_MATERIAL")
    n.feed(output.inputs["Displacement"], n.Displacement(n.TexNoise(Scale=2, Detail=0), 0.7, 0.6))
    return add("sphere", material=surface, smooth=True)


def separate_alpha(n):
    mask = n.TexImage(image=leaf_image())
    return n.MixShader(mask, n.BsdfTransparent(), n.BsdfDiffuse(n.TexImage(image=blotches())))


def gallery(folder):
    def card(build, **properties):
        return with_layers(add("card", material=material(build), **properties))

    def ball(build, **properties):
        return with_layers(add("sphere", material=material(build), smooth=True, **properties))

    def bent(n, picture, **more):
        return n.BsdfPrincipled(Normal=n.NormalMap(Color=picture, **more))

    def noise(n, vector=None):
        return n.TexNoise(vector, Scale=3, Detail=1, out="Color")

    def texture(n, *vector):
        return n.TexImage(*vector, image=blotches())

    return {
        "plain": add("cone", material=paint((0.2, 0.5, 0.1), Metallic=1.0), scale=(-1, 0.5, 0.8)),
        "no material": add(rotation_euler=(0.3, 0, 0.6), scale=(0.6,) * 3),
        "mapped": card(lambda n: mapped(n, blotches(), rotation=(0, 0, 0.5), extension="MIRROR")),
        "clipped": card(lambda n: mapped(n, blotches(), (1.5, 1.5, 1), extension="CLIP")),
        "two tilings": card(lambda n: multiplied(n, texture(n), mapped(n, blotches(2, low=0.5)))),
        "two maps": card(lambda n: multiplied(n, texture(n), texture(n, n.UVMap(uv_map="Second")))),
        "second map": card(lambda n: texture(n, n.UVMap(uv_map="Second"))),
        "udims": udims(folder),
        "ramp": card(lambda n: n.ValToRGB(mapped(n, blotches()))),
        "vertex colours": ball(lambda n: multiplied(n, texture(n), n.VertexColor(layer_name="Paint"))),
        "object colour": card(lambda n: n.ObjectInfo(out="Color"), color=(0.9, 0.3, 0.1, 1)),
        "worked out": card(lambda n: n.HueSaturation(0.2, Color=(0.8, 0.1, 0.1))),
        "noise on uv": card(lambda n: noise(n, n.TexCoord(out="UV"))),
        "generated": ball(noise),
        "position": ball(lambda n: noise(n, n.NewGeometry(out="Position")), scale=(-1, 1, 0.7)),
        "box": ball(lambda n: n.TexImage(n.TexCoord(out="Object"), image=blotches(size=3), projection="BOX")),
        "mixed": ball(
            lambda n: n.MixShader(
                n.TexGradient(out="Fac"), n.BsdfPrincipled((0.8, 0, 0)), n.BsdfPrincipled(texture(n))
            )
        ),
        "glow": card(
            lambda n: n.BsdfPrincipled(
                EmissionColor=multiplied(n, texture(n), (1, 0.3, 0.1)), EmissionStrength=1.5
            )
        ),
        "glowing paint": ball(
            lambda n: n.BsdfPrincipled(EmissionColor=n.VertexColor(layer_name="Paint"), EmissionStrength=1)
        ),
        "normal map": ball(lambda n: bent(n, n.TexImage(image=bumps())), scale=(-1, 1, 1)),
        "turned normal map": card(lambda n: bent(n, mapped(n, bumps(), (-1, 1, 1), (0, 0, 1)))),
        "bump": card(
            lambda n: n.BsdfPrincipled(Normal=n.Bump(Distance=0.2, Height=noise(n, n.TexCoord(out="UV"))))
        ),
        "bump in space": ball(
            lambda n: n.BsdfPrincipled(Normal=n.Bump(Distance=0.5, Height=noise(n))), scale=(1, 1, -1)
        ),
        "displaced": displaced("BOTH"),
        "displaced and bumped": displaced("BOTH", 0.3),
        "only bumped": displaced("BUMP"),
        "separate alpha": card(separate_alpha),
        "veil": card(lambda n: n.BsdfPrincipled((0.9, 0.2, 0.2), Alpha=0.4)),
        "from behind": card(
            lambda n: n.MixRGB(n.NewGeometry(out="Backfacing"), (1, 0, 0), (0, 0, 1)),
            rotation_euler=(0, 0, np.pi),
        ),
        "shaded leaves": scatter(shaded_leaf),
        "patterned instances": scatter(noise, 2),
    }


def test_any_material_looks_as_its_source(scene, tmp_path):
    scene.render.engine, objects = "CYCLES", gallery(tmp_path)
    rows = -(-len(objects) // COLUMNS)
    for index, obj in enumerate(objects.values()):
        row, column = divmod(index, COLUMNS)
        obj.location = (2.2 * (column - (COLUMNS - 1) / 2), 0, -2.2 * (row - (rows - 1) / 2))
    view = {"center": (0, 0, 0), "width": 2.2 * COLUMNS, "size": (COLUMNS * PIXELS, rows * PIXELS)}
    source = near_meshes.passes(objects.values(), **view)
    assert near_meshes.written(tmp_path / "a.glb", list(objects.values())) == []
    mesh = near_meshes.passes([near_meshes.imported(tmp_path / "a.glb")], **view)
    found = {}
    for index, name in enumerate(objects):
        top, left = (PIXELS * each for each in divmod(index, COLUMNS))
        found[name] = near_meshes.errors(source, mesh, np.s_[top : top + PIXELS, left : left + PIXELS])
    assert {name: each for name, each in found.items() if not max(each) < TOLERANCES.get(name, 0.02)} == {}


def hair(rng):
    curves = bpy.data.hair_curves.new("Hair")
    curves.add_curves([6] * 40)
    points = rng.uniform(-1, 1, (40, 1, 3)) * (1, 1, 0) + np.linspace(0, 1, 6)[:, None] * (0.3, 0, 2)
    curves.attributes["position"].data.foreach_set("vector", points.ravel())
    curves.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", [0.015] * 240)
    curves.materials.append(material(lambda n: n.MixRGB(n.HairInfo(out="Intercept"), (1, 0, 0), (0, 1, 0))))
    return models.link("Hair", curves, (0, 0, -1))


def berries():
    def build(n, cube):
        points = n.GeometryNodeMeshToPoints(cube, Radius=0.3)
        return n.GeometryNodeSetMaterial(points, Material=paint((0, 0, 1)))

    return models.geometry_nodes(add(location=(3, 0, 0), scale=(0.7,) * 3, rotation_euler=(0, 0, 0.5)), build)


def test_hair_and_points_keep_their_area_and_colours(scene, tmp_path):
    scene.render.engine, objects = "CYCLES", [hair(np.random.default_rng(0)), berries()]
    view = {"center": (1.5, 0, 0), "width": 6, "size": (96, 48), "samples": 16}
    source = near_meshes.passes(objects, **view)
    near_meshes.written(tmp_path / "a.glb")
    mesh = near_meshes.passes([near_meshes.imported(tmp_path / "a.glb")], **view)
    for part in (np.s_[:24, :48], np.s_[24:, :48], np.s_[:, 48:]):
        assert mesh[0][part].sum() == pytest.approx(source[0][part].sum(), rel=0.06)
        ours, theirs = (each[1][part].sum((0, 1)) / each[0][part].sum() for each in (mesh, source))
        assert ours == pytest.approx(theirs, abs=0.05)


@pytest.mark.parametrize("density", [0.5, 1.5])
def test_a_fine_cut_out_covers_as_much_in_the_mip_level_of_the_switch(tmp_path, density):
    """Tested at 0.5, that level would lose the sparse one, and swell the dense one."""
    pixels = np.ones((512, 512, 4))
    shown = np.random.default_rng(0).random((512, 512)) < np.linspace(0, 1, 512) ** (1 / density**2.5) * 0.9
    pixels[..., 3] = shown
    add("card", material=models.cut_out(image(pixels)))
    near_meshes.written(tmp_path / "a.glb", switch_pixels=64 * 2**0.5)
    gltf, (file,) = near_meshes.content(tmp_path / "a.glb")
    (tmp_path / "a.png").write_bytes(file)
    alpha, cutoff = read_map(tmp_path / "a.png")[::-1, :, 3] / 255, gltf["materials"][0]["alphaCutoff"]
    assert ((alpha > cutoff) == shown).all()
    level = alpha.reshape(64, 8, 64, 8).mean((1, 3))
    assert (level > cutoff).mean() == pytest.approx(shown.mean(), rel=0.05)
    assert (level > 0.5).mean() != pytest.approx(shown.mean(), rel=0.05)


def test_leaves_are_two_sided_and_pass_light_and_culled_faces_stay_culled(tmp_path):
    def leaf(n):
        return n.MixShader(0.4, n.BsdfDiffuse((0.2, 0.5, 0.1, 1)), n.BsdfTranslucent((0.2, 0.5, 0.1, 1)))

    add("card", material=material(leaf, "Leaf"))
    add(material=(bark := paint((0.3, 0.2, 0.1), Roughness=0.7, Metallic=0.2)))
    bark.name, bark.use_backface_culling = "Bark", True
    near_meshes.written(tmp_path / "a.glb")
    looks = {each["name"]: each for each in near_meshes.content(tmp_path / "a.glb")[0]["materials"]}
    assert looks["Leaf"]["doubleSided"] and not looks["Bark"]["doubleSided"]
    passed = looks["Leaf"]["extensions"]["KHR_materials_diffuse_transmission"]
    assert passed["diffuseTransmissionFactor"] == pytest.approx(0.4, abs=1e-3)
    assert passed["diffuseTransmissionColorFactor"] == pytest.approx([0.2, 0.5, 0.1], abs=1e-3)
    finish = looks["Bark"]["pbrMetallicRoughness"]
    assert (finish["roughnessFactor"], finish["metallicFactor"]) == pytest.approx((0.7, 0.2))


def test_a_bake_goes_on_without_a_mesh_that_is_too_heavy(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "MOST_TRIANGLES", 49)
    scatter(shaded_leaf)
    baked = api.bake(tmp_path, target=["godot"], fit="off", **SMALL)
    assert "50 triangles, and the limit is 49" in baked.notes[0] and not list(tmp_path.rglob("*.glb"))


@pytest.mark.slow
def test_the_same_scene_gives_the_same_file(tmp_path):
    for index, obj in enumerate(gallery(tmp_path).values()):
        obj.location.x = 3 * index
    for name in ("a.glb", "b.glb"):
        near_meshes.written(tmp_path / name)
    assert (tmp_path / "a.glb").read_bytes() == (tmp_path / "b.glb").read_bytes()
