"""The near mesh looks as its source does. Cycles renders both, and Blender's glTF importer reads ours."""

import bpy
import models
import near_meshes
import numpy as np
from models import add, image, leaf_image, material, paint
from octaview.files.png import encode_png

COLUMNS, PIXELS = 6, 48
# Soft edges become hard ones.
TOLERANCES = {"separate alpha": 0.06, "shaded leaves": 0.06}


def blotches(seed=0, size=8, space="sRGB", low=0.0, high=1.0):
    pixels = np.random.default_rng(seed).uniform(low, high, (size, size, 4))
    pixels[..., 3] = 1
    return image(pixels.repeat(4, 0).repeat(4, 1), space)


def bumps():
    picture = blotches(1, space="Non-Color", low=0.2, high=0.8)
    picture.pixels[2::4] = [0.9] * (len(picture.pixels) // 4)
    return picture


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


def displaced(method):
    surface = paint((0.5, 0.5, 0.5))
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
    near_meshes.written(tmp_path / "b.glb", list(objects.values()))
    assert (tmp_path / "a.glb").read_bytes() == (tmp_path / "b.glb").read_bytes()
    mesh = near_meshes.passes([near_meshes.imported(tmp_path / "a.glb")], **view)
    found = {}
    for index, name in enumerate(objects):
        top, left = (PIXELS * each for each in divmod(index, COLUMNS))
        found[name] = near_meshes.errors(source, mesh, np.s_[top : top + PIXELS, left : left + PIXELS])
    assert {name: each for name, each in found.items() if not max(each) < TOLERANCES.get(name, 0.02)} == {}
