"""What is projected, and its boxes against rendered masks."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from octaview import api
from octaview.errors import OctaviewError
from shots import add, add_camera, animate, assign, box_of, link, rendered_coverage

FOCAL = 1920 * 50 / 36


def pixel(x, y, z):
    return 960 + FOCAL * x / (y + 10), 540 - FOCAL * z / (y + 10)


def instancer(name, **attributes):
    collection = bpy.data.collections.get("Prefab")
    if collection is None:
        collection, leaf = bpy.data.collections.new("Prefab"), add("cube", "Leaf.001", location=(0, 0, 1))
        bpy.context.scene.collection.objects.unlink(leaf)
        collection.objects.link(leaf)
    return link(name, instance_type="COLLECTION", instance_collection=collection, **attributes)


def with_nodes(kind, **inputs):
    """A cube that passes through one geometry node."""
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    source, node, result = (tree.nodes.new(name) for name in ("NodeGroupInput", kind, "NodeGroupOutput"))
    tree.links.new(source.outputs[0], node.inputs[0])
    tree.links.new(node.outputs[0], result.inputs[0])
    for name, value in inputs.items():
        if value is None:
            tree.links.new(source.outputs[0], node.inputs[name])
        else:
            node.inputs[name].default_value = value
    obj = add("cube", "Nodes", rotation_euler=(0.3, 0.2, 0.5), scale=(0.6,) * 3)
    obj.modifiers.new("Nodes", "NODES").node_group = tree
    return obj


def subdivided():
    cube = add("cube", "Cube", scale=(2, 2, 2))
    assign(cube.modifiers.new("Smooth", "SUBSURF"), levels=0, render_levels=2)
    assign(cube.modifiers.new("Viewport only", "ARRAY"), show_render=False)
    return cube


def text():
    curve = bpy.data.curves.new("Text", "FONT")
    assign(curve, body="HE", size=3, extrude=0.2)
    return link("Text", curve, rotation_euler=(1.2, 0, 0.2), location=(-2, 0, 0))


def stray_vertex():
    cube = add("cube", "Cube")
    cube.data.vertices.add(1)
    cube.data.vertices[-1].co = (3, 0, 0)
    return cube


def particles():
    emitter = add(
        "plane", "Emitter", rotation_euler=(1.5, 0, 0), show_instancer_for_render=False, scale=(2, 2, 2)
    )
    settings = emitter.modifiers.new("Scatter", "PARTICLE_SYSTEM").particle_system.settings
    source = add("cube", "Source", location=(0, -50, 0))
    assign(settings, type="HAIR", count=5, render_type="OBJECT", instance_object=source, particle_size=0.05)
    return emitter


SUBJECTS = {
    "through the camera plane": lambda: add("cube", "Cube", location=(1.2, -8, -0.3), scale=(0.5, 5, 0.2)),
    "close sphere": lambda: add("uv_sphere", "Ball", location=(0.2, -7.3, 0), scale=(0.55,) * 3),
    "over a corner": lambda: add(
        "torus", "Ring", location=(3.7, 0, 2.6), rotation_euler=(1, 0.6, 0), scale=(1.5,) * 3
    ),
    "past the far plane": lambda: add("plane", "Ground", location=(0, 0, -2), scale=(500, 500, 1)),
    "render levels": subdivided,
    "text": text,
    "stray vertex": stray_vertex,
    "collection": lambda: instancer(
        "Copy", location=(1, 0, -1), rotation_euler=(0, 0.5, 0.3), scale=(-1, 1, 0.5)
    ),
    "node instances": lambda: with_nodes("GeometryNodeInstanceOnPoints", Instance=None),
    "point cloud": lambda: with_nodes("GeometryNodeMeshToPoints", Radius=0.8),
    "particles": particles,
}


@pytest.mark.parametrize("name", SUBJECTS)
def test_boxes_agree_with_rendered_masks(name):
    add_camera(size=(120, 80), clip_end=30)
    subject = SUBJECTS[name]()
    assert_allclose(api.project([subject]).rows()[0]["box"], box_of(rendered_coverage(64)), atol=1)


def test_the_default_cube():
    add_camera()
    assert api.project([add("cube", "Cube")]).rows() == [
        {
            **{"name": "Cube", "x": 960, "y": pytest.approx(540, abs=1e-3), "depth": 10},
            **{"in_front": True, "on_screen": True, "visible": None},
            "box": pytest.approx([663.7, 243.7, 1256.3, 836.3], abs=0.01),
        }
    ]


@pytest.mark.parametrize(
    ("coords", "point", "box"),
    [
        ("blender", (960, 806.67), (663.7, 540, 1256.3, 1080)),
        ("opencv", (959.5, 272.83), (663.2, -0.5, 1255.8, 539.5)),
        ("ndc", (0, 0.4938), (-0.3086, 0, 0.3086, 1)),
    ],
)
def test_coordinates(coords, point, box):
    add_camera()
    row = api.project([add("cube", "Cube", location=(0, 0, 1))], coords=coords).rows()[0]
    assert_allclose([row["x"], row["y"], *row["box"]], [*point, *box], rtol=1e-4, atol=2e-4)


def test_many_shapes_keep_their_own_boxes():
    add_camera()
    kinds = ["cube", "uv_sphere", "cone", "monkey", "cube", "ico_sphere", "uv_sphere"]
    objects = [add(kind, kind, location=(1.5 * i - 4.5, i % 3, i % 2 - 1.2)) for i, kind in enumerate(kinds)]
    objects.append(link("Twin", objects[1].data, location=(3.6, 0, 2)))
    together = api.project(objects[::-1]).frames[0].box[::-1]
    assert_allclose(together, [api.project([obj]).frames[0].box[0] for obj in objects], atol=1e-3)


def test_the_selection_or_else_what_renders():
    add_camera()
    cube, late, _ = add("cube", "Cube"), add("cube", "Late"), add("cube", "Hidden", hide_render=True)
    link("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    instancer("Copy")
    animate(late, "hide_render", {2: False, 1: True})
    names = [list(frame.points.names) for frame in api.project(frames="1-2").frames]
    assert names == [["Copy", "Cube"], ["Copy", "Cube", "Late"]]
    cube.select_set(True)
    assert [row["name"] for row in api.project().rows()] == ["Cube"]


def test_objects_of_every_view_layer(scene):
    add_camera()
    cube, collection = add("cube", "Cube"), bpy.data.collections.new("Background")
    scene.collection.children.link(collection)
    collection.objects.link(cube)
    scene.collection.objects.unlink(cube)
    scene.view_layers.new("Second")
    scene.view_layers[0].layer_collection.children[0].exclude = True
    assert api.project().rows()[0]["box"] == pytest.approx([663.7, 243.7, 1256.3, 836.3], abs=0.01)


def test_centers_corners_and_vertices():
    add_camera()
    cone = add("cone", "Cone", location=(1, 0, 0), rotation_euler=(0.2, 0.4, 0.6), scale=(1, 2, 0.5))
    cone.data.transform(np.array([[1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 1, 0.5], [0, 0, 0, 1]]).T.tolist())
    bpy.context.view_layer.update()
    matrix = np.array(cone.matrix_world)

    def placed(local):
        return np.array(local) @ matrix[:3, :3].T + matrix[:3, 3]

    corners = placed(cone.bound_box)
    vertices = placed([vertex.co for vertex in cone.data.vertices])
    for kind, points in (("centers", [corners.mean(axis=0)]), ("corners", corners), ("vertices", vertices)):
        positions = api.project([cone], points=kind).frames[0]
        assert_allclose(positions.xy, [pixel(*point) for point in points], atol=0.01)
    assert positions.points.names[-1] == list(positions.points.names)[-1] == "Cone/32"


@pytest.mark.parametrize("hidden", [False, True])
def test_posed_bones(hidden):
    add_camera()
    bpy.ops.object.armature_add(location=(1, 0, 0))
    rig = bpy.context.object
    animate(rig.pose.bones[0], "scale", {5: (2, 2, 2), 1: (1, 1, 1)})
    rig.hide_render = hidden
    rig.select_set(False)
    rows = api.project(points="bones", frames=5).rows()
    assert [row["name"] for row in rows] == ["Armature/Bone/head", "Armature/Bone/tail"]
    assert_allclose([(row["x"], row["y"]) for row in rows], [pixel(1, 0, 0), pixel(1, 0, 2)], atol=0.01)


def test_instances():
    add_camera()
    objects = [
        instancer("A", location=(-2, 0, -1)),
        instancer("B", location=(0, 0, -1)),
        text(),
        add("cube", "Plain"),
    ]
    track = api.project(objects, points="instances")
    assert [row["name"] for row in track.rows()] == ["A/Leaf.001/0", "B/Leaf.001/0"]
    assert_allclose(track.frames[0].xy, [pixel(-2, 0, 0), pixel(0, 0, 0)], atol=0.01)
    assert_allclose(track.frames[0].box[1], (663.7, 243.7, 1256.3, 836.3), atol=0.01)
    assert list(track.frames[0].points.categories) == ["Leaf", "Leaf"]
    with pytest.raises(OctaviewError, match="instances"):
        api.project(["Plain"], points="instances")


def test_a_points_file_in_either_space(scene, tmp_path):
    add_camera()
    scene.unit_settings.scale_length = 2
    for space, line in (("blender", "P,1,2,0.5"), ("unreal", "P,200,-400,100")):
        (tmp_path / "points.csv").write_text(f"name,x,y,z\n{line}\n")
        positions = api.project(points_file=tmp_path / "points.csv", points_space=space).frames[0]
        assert_allclose(positions.xy, [pixel(1, 2, 0.5)], atol=0.01)


def test_edge_indicators():
    add_camera()
    rows = api.project([link("Left", location=(-5, -20, 0)), link("Ahead")], indicators=True).rows()
    assert_allclose(np.abs(rows[0]["indicator"]), (0, 540, 180), atol=0.01)
    assert rows[1]["indicator"] is None


def test_a_mesh_in_edit_mode():
    add_camera()
    cube = add("cube", "Cube")
    cube.select_set(True)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.transform.resize(value=(20, 1, 1))
    assert api.project().rows()[0]["box"] == pytest.approx([0, 243.7, 1920, 836.3], abs=0.01)
    assert cube.mode == "EDIT"


def test_baked_rigid_bodies(scene):
    add_camera(size=(96, 54))
    cube = add("cube", "Cube", scale=(0.3,) * 3)
    bpy.ops.rigidbody.object_add()
    assert "not baked" in api.project([cube]).notes[0]
    scene.rigidbody_world.point_cache.frame_end = 12
    bpy.ops.ptcache.bake_all()
    track = api.project([cube], frames=12, visibility=True, renderer="cycles")
    scene.frame_set(12)
    assert cube.matrix_world.translation.z < -0.5
    assert_allclose(track.frames[0].xy[0] * 20, pixel(*cube.matrix_world.translation), atol=0.01)
    assert (track.rows()[0]["visible"], track.notes) == (1, [])


@pytest.mark.parametrize(
    "change", ["modifier", "shape key", "swap", "swap in a collection", "ray visibility", "scale"]
)
def test_a_range_gives_what_its_single_frames_do(change):
    """Geometry is kept from frame to frame, unless it changes."""
    add_camera()
    first, second = add("cube", "First", location=(3, 0, 0)), add("cone", "Second", location=(-1, 0, 0))
    objects = [first, second, link("Twin", first.data)]
    if change == "modifier":
        animate(first.modifiers.new("Swell", "DISPLACE"), "strength", {1: 0, 3: 2})
    elif change == "shape key":
        first.shape_key_add()
        key = first.shape_key_add()
        key.data[0].co.z = -1.5
        animate(key, "value", {1: 0, 3: 1})
    elif change == "ray visibility":
        animate(first, "visible_camera", {3: False, 1: True})
    elif change == "scale":
        animate(first, "scale", {1: (0, 0, 0), 3: (1, 1, 1)})
    else:
        animate(first, "hide_render", {3: True, 1: False})
        animate(second, "hide_render", {3: False, 1: True})
    if change == "swap in a collection":
        prefab = bpy.data.collections.new("Prefab")
        for obj in (first, second):
            prefab.objects.link(obj)
            bpy.context.scene.collection.objects.unlink(obj)
        objects = [instancer("Copy")]
    together = [frame.box for frame in api.project(objects, frames="1-3").frames]
    assert_allclose(together, [api.project(objects, frames=frame).frames[0].box for frame in (1, 2, 3)])
    assert not np.allclose(together[0], together[2], equal_nan=True)
