"""Small models and materials for tests that run inside Blender."""

import bmesh
import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector
from octaview.blender import compat


def link(name, data, location=(0, 0, 0), collection=None, **properties):
    obj = bpy.data.objects.new(name, data)
    (collection or bpy.context.scene.collection).objects.link(obj)
    obj.location = location
    for key, value in properties.items():
        setattr(obj, key, value)
    return obj


def mesh(shape="cube", material=None, smooth=False):
    """Each shape reaches 1 from its origin. A card stands upright and faces -Y."""
    bm = bmesh.new()
    bm.loops.layers.uv.new("UVMap")
    upright = Matrix.Rotation(np.pi / 2, 4, "X")
    operator, arguments = {
        "cube": (bmesh.ops.create_cube, {"size": 2}),
        "sphere": (bmesh.ops.create_uvsphere, {"u_segments": 48, "v_segments": 24, "radius": 1}),
        "cone": (bmesh.ops.create_cone, {"segments": 12, "radius1": 1, "depth": 2, "cap_ends": True}),
        "card": (bmesh.ops.create_grid, {"x_segments": 1, "y_segments": 1, "size": 1, "matrix": upright}),
    }[shape]
    operator(bm, calc_uvs=True, **arguments)
    for face in bm.faces:
        face.smooth = smooth
    data = bpy.data.meshes.new(shape)
    bm.to_mesh(data)
    bm.free()
    if material:
        data.materials.append(material)
    return data


def add(shape="cube", location=(0, 0, 0), material=None, smooth=False, **properties):
    return link(shape, mesh(shape, material, smooth), location, **properties)


class Nodes:
    """`nodes.Math(a, b, operation="ADD")` adds a node and gives its first output.

    Positional values and capitalised keywords feed sockets; other keywords set properties.
    """

    def __init__(self, tree):
        self.tree = tree

    def __getattr__(self, kind):
        def new(*values, out=None, **keywords):
            prefix = "" if kind.startswith(("Node", "Geometry")) else "ShaderNode"
            node = self.tree.nodes.new(prefix + kind)
            for name, value in keywords.items():
                if name.islower():
                    setattr(node, name, value)
            sockets = [socket for socket in node.inputs if socket.enabled]
            named = {socket.name.replace(" ", ""): socket for socket in sockets}
            feeds = [*zip(sockets, values, strict=False)]
            for socket, value in feeds + [(named[k], v) for k, v in keywords.items() if not k.islower()]:
                self.feed(socket, value)
            return (
                node.outputs[out]
                if out
                else next((socket for socket in node.outputs if socket.enabled), node)
            )

        return new

    def feed(self, socket, value):
        if isinstance(value, bpy.types.NodeSocket):
            self.tree.links.new(value, socket)
        elif value is not None:
            socket.default_value = (*value, 1)[:4] if socket.type == "RGBA" else value


def material(build, name="Material"):
    """`build(nodes)` gives a shader, or a colour to paint with."""
    result = bpy.data.materials.new(name)
    compat.set_uses_nodes(result)
    result.node_tree.nodes.clear()
    nodes = Nodes(result.node_tree)
    shader = build(nodes)
    nodes.OutputMaterial(shader if shader.type == "SHADER" else nodes.BsdfPrincipled(shader))
    return result


def paint(colour, **inputs):
    return material(lambda nodes: nodes.BsdfPrincipled(colour, **inputs))


def image(pixels, space="sRGB", float_buffer=False, **properties):
    """pixels: (height, width, 4), bottom row first."""
    result = bpy.data.images.new(
        "Image", pixels.shape[1], pixels.shape[0], alpha=True, float_buffer=float_buffer
    )
    if not float_buffer:
        result.colorspace_settings.name = space
    for key, value in properties.items():
        setattr(result, key, value)
    result.pixels.foreach_set(pixels.astype(np.float32).ravel())
    return result


def leaf_image(size=64, colour=(1, 1, 1), *, is_padded=False):
    """An ellipse of that colour. Where it is transparent it is black, or with padding that colour too."""
    y, x = (np.indices((size, size)) + 0.5) / size * 2 - 1
    inside = (x / 0.6) ** 2 + (y / 0.9) ** 2 < 1
    return image(np.where(inside[..., None], [*colour, 1.0], np.multiply([*colour, 0.0], is_padded)))


def sprig_image():
    """Hundreds of small leaves, light and dark, as in a photograph."""
    random, tiles, side = np.random.default_rng(1), 24, 32
    y, x = (np.indices((side, side))[:, None, :, None, :] + 0.5) / side * 2 - 1
    turn, shade, luck = random.random((3, tiles, 1, tiles, 1))
    along = x * np.cos(np.pi * turn) + y * np.sin(np.pi * turn)
    from_middle = np.hypot(*np.indices((tiles, tiles)) * 2 / (tiles - 1) - 1)[:, None, :, None]
    is_leaf = (1.8 * (x * x + y * y) - along**2 < 1) & (luck > from_middle**8)
    colours = (0.2 + 0.9 * shade)[..., None] * np.array([0.55, 0.7, 0.3]) * np.ones((*is_leaf.shape, 1))
    return image(np.concatenate([colours, is_leaf[..., None]], -1).reshape(tiles * side, -1, 4))


def cut_out(picture):
    def build(nodes):
        colour = nodes.TexImage(image=picture)
        alpha = nodes.Math(colour.node.outputs["Alpha"], 0.5, operation="GREATER_THAN")
        return nodes.BsdfPrincipled(colour, Alpha=alpha)

    return material(build)


def geometry_nodes(obj, build):
    """`build(nodes, geometry)` gives the modifier's result."""
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    nodes = Nodes(tree)
    nodes.NodeGroupOutput(build(nodes, nodes.NodeGroupInput()))
    obj.modifiers.new("Nodes", "NODES").node_group = tree
    return obj


def lopsided_group(origin=(5, -3, 2)):
    """Three colours and no symmetry. One part is mirrored, and none sits on the root's origin."""
    root = link("Root", None, origin, rotation_euler=(0, 0, 0.4))
    parts = [
        add("cube", (1.5, 0, 1), paint((0.8, 0.1, 0.05), Roughness=0.2), scale=(1, 0.5, 0.7)),
        add(
            "cone",
            (1, 0.6, 2.3),
            paint((0.1, 0.6, 0.2), Metallic=1.0),
            scale=(-0.8, 0.6, 1),
            rotation_euler=(0.5, 0.2, 0),
        ),
        add(
            "cube",
            (2.6, -0.7, 1.7),
            paint((0.1, 0.2, 0.9)),
            scale=(0.4, 0.9, 0.4),
            rotation_euler=(0.3, 0.9, 0.2),
        ),
    ]
    for part in parts:
        part.parent = root
    return root, parts


def leafy_tree(leaves=500, seed=0, *, is_padded=False):
    """One object, 4 high: a trunk under clumps of cut-out leaves, which shade each other a good deal."""
    random = np.random.default_rng(seed)
    clumps = random.normal((0, 0, 2.7), (0.6, 0.6, 0.45), (7, 3))
    bm = bmesh.new()
    bm.loops.layers.uv.new("UVMap")
    for place in random.normal(random.choice(clumps, leaves), 0.27):
        matrix = Matrix.LocRotScale(place, Quaternion(random.normal(size=4)).normalized(), None)
        bmesh.ops.create_grid(bm, x_segments=1, y_segments=1, size=0.2, matrix=matrix, calc_uvs=True)
    trunk = {"segments": 8, "radius1": 0.2, "radius2": 0.08, "depth": 2.6}
    for vertex in bmesh.ops.create_cone(bm, matrix=Matrix.Translation((0, 0, 1.3)), **trunk)["verts"]:
        for face in vertex.link_faces:
            face.material_index, face.smooth = 1, True
    data = bpy.data.meshes.new("Tree")
    bm.to_mesh(data)
    bm.free()
    data.materials.append(cut_out(leaf_image(colour=(0.45, 0.65, 0.25), is_padded=is_padded)))
    data.materials.append(paint((0.2, 0.12, 0.06), Roughness=0.9))
    return link("Tree", data)


def bush(leaves, leaf="card", picture=None):
    random = np.random.default_rng(0)
    cloud = bpy.data.meshes.new("Bush")
    spots = random.normal(size=(leaves, 3))
    spots *= (random.random(leaves) ** (1 / 3) / np.linalg.norm(spots, axis=1))[:, None] * (1, 1, 1.5)
    cloud.from_pydata(spots.tolist(), [], [])
    picture = picture or leaf_image(colour=(0.2, 0.5, 0.1))
    picture.pack()
    source = add(leaf, material=cut_out(picture), collection=bpy.data.collections.new("Leaf"))

    def scatter(nodes, points):
        turn = nodes.VectorMath(nodes.GeometryNodeInputPosition(), (900, 900, 900), operation="MULTIPLY")
        shape = nodes.GeometryNodeObjectInfo(source, out="Geometry")
        return nodes.GeometryNodeInstanceOnPoints(
            points, Instance=shape, Rotation=turn, Scale=(3 / leaves**0.5,) * 3
        )

    geometry_nodes(link("Bush", cloud), scatter)


def round_normals(obj, middle):
    """As artists do to a crown. Seen from behind, a leaf's normal then points inwards."""
    obj.data.shade_smooth()
    outwards = [(vertex.co - Vector(middle)).normalized() for vertex in obj.data.vertices]
    obj.data.normals_split_custom_set_from_vertices(outwards)
