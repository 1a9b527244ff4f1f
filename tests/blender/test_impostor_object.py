"""The impostor object in Cycles and EEVEE, against renders of its source."""

import bpy
import models
import numpy as np
import pytest
from atlases import Bake
from mathutils import Matrix, Vector
from octaview import api
from octaview.blender.bake.measuring import ImpostorCamera
from octaview.core.impostor.inspection import between_cells, shrunk, square_views
from octaview.core.impostor.scores import Score
from octaview.core.octahedral import decode
from octaview.steps import finish
from scene_pictures import assert_alike, iou, render, sun

SMALL = {"grid": 12, "size": 768}
# On software GL, EEVEE 4.3 draws no shadows for any object, so it could prove nothing.
ENGINES = ["CYCLES", *["EEVEE"] * (bpy.app.version >= (5, 0))]


@pytest.fixture
def group(tmp_path):
    root, parts = models.lopsided_group()
    baked = api.bake(tmp_path, [root], **SMALL)
    return root, parts, baked, np.add(baked.sidecar.pivot, baked.sidecar.center)


@pytest.mark.parametrize(("quality", "least"), [("nearest", 0.8), ("blend", 0.92), ("best", 0.95)])
def test_it_stands_where_its_source_stood(group, quality, least):
    _, parts, baked, middle = group
    impostor = api.add_impostor(baked, quality=quality)
    assert 50 < sum(len(face.vertices) - 2 for face in impostor.data.polygons) <= 360
    for camera in ({"eye": middle + (6, -7, 4)}, {"eye": middle + (-9, 3, 2), "ortho": 5}):
        assert_alike(
            *(render(objects, target=middle + 0.3, **camera) for objects in (parts, [impostor])), least
        )


def test_close_to_a_wide_lens(group):
    _, parts, baked, middle = group
    camera = {
        "eye": middle + 1.3 * baked.sidecar.radius * np.array([-0.6, -0.64, 0.48]),
        "target": middle,
        "lens": 14,
    }
    assert_alike(render(parts, **camera), render([api.add_impostor(baked)], **camera), 0.93)


def test_moved_rotated_scaled_mirrored_and_instanced(group):
    root, parts, baked, middle = group
    impostor, change = (
        api.add_impostor(baked),
        Matrix.LocRotScale((1, 2, 3), Vector((0.2, 0.1, 1)).to_track_quat("Z", "Y"), (-2, 1.6, 2.2)),
    )
    kit = bpy.data.collections.new("Kit")
    kit.objects.link(impostor)
    holder = models.link(
        "Holder", None, instance_type="COLLECTION", instance_collection=kit, matrix_world=change
    )
    root.parent = models.link("Parent", None, matrix_world=change)
    middle = np.array(change @ Vector(middle))
    assert_alike(*(render(objects, middle + (9, 12, 9), middle) for objects in (parts, [holder])), 0.94)


def test_a_source_scaled_twice_gives_an_impostor_twice_the_size(tmp_path):
    cone = models.add("cone", (3, 0, 0), models.paint((1, 0, 0)), scale=(2, 2, 2))
    for vertex in cone.data.vertices:
        vertex.co.y += 20
    impostor = api.add_impostor(api.bake(tmp_path, [cone], **SMALL))
    assert_alike(*(render([obj], (12, 30, 4), (3, 40, 0)) for obj in (cone, impostor)))


def test_in_a_mirror(group):
    _, parts, baked, middle = group
    mirror = models.add(
        "card",
        middle + (0, 4, 0),
        models.material(lambda n: n.BsdfAnisotropic((1, 1, 1), 0.0)),
        scale=(9, 1, 9),
    )
    pictures = [
        render([mirror, *objects], middle + (6, -1, 2), middle + (0, 8, 0), lens=70)
        for objects in (parts, [api.add_impostor(baked)])
    ]
    a, b = (picture[..., :3].min(-1) < 0.6 for picture in pictures)
    assert a.sum() > 500 and iou(a, b) > 0.9


@pytest.mark.parametrize("engine", ENGINES)
def test_it_looks_right_and_casts_its_sources_shadow(tmp_path, engine):
    red = models.paint((1, 0, 0))
    parts = [
        models.add("cube", (0, 0, 1), red, scale=(0.2, 0.2, 1)),
        models.add("cone", (0.5, 0, 2.5), red),
        models.add("cube", (-1.5, 0.3, 0.2), red, scale=(0.2,) * 3),
    ]
    impostor = api.add_impostor(api.bake(tmp_path, **SMALL), quality="best")
    rest = [
        sun((-1, -0.5, 1)),
        models.add(
            "card", material=models.paint((1, 1, 1)), rotation_euler=(-np.pi / 2, 0, 0), scale=(9, 1, 9)
        ),
    ]
    pictures = [
        render(
            [*rest, *objects],
            (3, -8, 7),
            (0.8, 0, 1),
            engine=engine,
            sky=0.05,
            samples=16 if engine == "CYCLES" else 4,
        )
        for objects in (parts, [impostor])
    ]
    bodies = [picture[..., 0] > 2.5 * picture[..., 1] + 0.1 for picture in pictures]
    shadows = [
        (picture[..., 1] < 0.3) & ~bodies[0] & ~bodies[1] & (picture[..., 3] > 0.9) for picture in pictures
    ]
    assert iou(*bodies) > 0.85
    assert shadows[0].sum() > 200 and iou(*shadows) > 0.85


@pytest.mark.parametrize(
    ("engine", "light"), [("CYCLES", (1, 0, 0.1)), *((engine, (1, 0.8, 0.3)) for engine in ENGINES)]
)
@pytest.mark.long
def test_a_sphere_has_a_smooth_terminator_and_no_line_from_its_shell(tmp_path, engine, light):
    ball = models.add("sphere", material=models.paint((0.8, 0.8, 0.8), Roughness=1.0), smooth=True)
    # The specks make the shell far larger than the ball, and turn its faces away from the ball's own.
    specks = [
        models.add("cube", corner, scale=(0.01,) * 3)
        for corner in ((2, -2, 2), (-2, -2, -2), (2, -2, -2), (-2, -2, 2))
    ]
    baked = api.bake(tmp_path, layout="full", grid=8, size=1024)
    impostor, lamp = api.add_impostor(baked, quality="best"), sun(light)
    camera = {
        "eye": (0.5, -9, 0.7),
        "target": (0, 0, 0),
        "ortho": 2.4,
        "engine": engine,
        "sky": 0,
        "size": 48,
        "samples": 4,
    }
    source, stand_in = (render([lamp, *objects], **camera) for objects in ([ball, *specks], [impostor]))
    inside = np.hypot(*(np.indices((48, 48)) - 23.5)) < 18
    assert source[inside, 0].max() > 0.2
    assert np.abs(source - stand_in)[inside, 0].max() < 0.08


@pytest.mark.parametrize(("layout", "side"), [("hemi", -1), ("ring", 1)])
def test_it_shows_its_last_frames_from_beyond_them(tmp_path, layout, side):
    def upper_half(n):
        return n.Emission(n.Math(n.SeparateXYZ(n.NewGeometry(), out="Z"), 0.0, operation="GREATER_THAN"))

    ball = models.add("sphere", smooth=True, material=models.material(upper_half))
    impostor = api.add_impostor(api.bake(tmp_path, layout=layout, grid=6, size=384))
    # Near the pole, a lens has rays of every bearing.
    for eye, camera in (((0, -3, 9 * side), {"ortho": 2.4}), ((0, -0.1, 4 * side), {})):
        last = np.linalg.norm(eye) * np.array([0, -np.cos(0.14), side * np.sin(0.14)])
        level, beyond = (
            render([obj], place, (0, 0, 0), samples=4, **camera)
            for obj, place in ((ball, last), (impostor, eye))
        )
        assert iou(level[..., 0] > 0.5, beyond[..., 0] > 0.5) > 0.9


def test_emission_and_translucency_reach_the_material(tmp_path):
    def build(n):
        return n.AddShader(n.BsdfTranslucent((0, 0.8, 0)), n.Emission((1, 0, 0), 3.0))

    card = models.add("card", material=models.material(build))
    impostor, lamp = api.add_impostor(api.bake(tmp_path, maps=["translucency"], **SMALL)), sun((0, 1, 0.3))
    source, stand_in = (
        render([lamp, obj], (1, -6, 1), (0, 0, 0), sky=0)[40:56, 40:56].mean((0, 1))
        for obj in (card, impostor)
    )
    assert source[1] > 0.5 and stand_in == pytest.approx(source, abs=0.05)


@pytest.mark.parametrize(
    ("quality", "settings"),
    [
        ("nearest", {}),
        ("blend", {"layout": "full", "grid": 7}),
        ("best", {"alpha": "distance"}),
        ("best", {"layout": "full"}),
        ("best", {"layout": "ring", "views": 13, "elevation": 25}),
    ],
)
def test_the_nodes_and_the_shader_source_agree(tmp_path, scene, quality, settings):
    models.lopsided_group()
    baked = api.bake(tmp_path, **{**SMALL, **settings})
    sidecar, images = baked.sidecar, baked.read_maps("albedo", "normal")
    camera = ImpostorCamera(sidecar, images, np.zeros(3))
    layout = sidecar.atlas_layout
    directions = between_cells(layout, 4)
    if quality == "nearest":  # engines stagger the change of cell, so the two agree only near one
        directions = decode(
            (np.array([(2, 3), (9, 4), (5, 8)]) + 0.2) / (layout.grid - 1) * 2 - 1, layout.name
        )
    large = square_views(np.zeros(3), sidecar.radius, 256, directions)
    score = Score.of(
        [picture.shrunk(4) for picture in finish(camera.pictures(large, quality))],
        finish(camera.pictures_of_nodes("", [shrunk(view, 4) for view in large], quality)),
    )
    assert score.wrong_pixels < 0.04 and score.normal_error < 2


def test_the_blend_file_works_alone_with_plain_nodes(tmp_path, scene):
    root, parts = models.lopsided_group()
    root.name = 'a"b <c>'
    before = {
        kind: len(getattr(bpy.data, kind))
        for kind in ("objects", "meshes", "materials", "images", "node_groups", "scenes")
    }
    baked = api.bake(tmp_path / "bakes", [root], target=["blender"], **SMALL)
    assert before == {kind: len(getattr(bpy.data, kind)) for kind in before}
    middle = np.add(baked.sidecar.pivot, baked.sidecar.center)
    source = render(parts, middle + (6, -7, 4), middle)
    alone = (baked.path.parent / f"blender/{baked.name}.blend").rename(tmp_path / "alone.blend")
    for kind in baked.sidecar.maps:
        baked.map_path(kind).unlink()
    bpy.ops.wm.open_mainfile(filepath=str(alone))
    (impostor,) = bpy.context.scene.objects
    trees = [*bpy.data.node_groups, *(material.node_tree for material in bpy.data.materials)]
    drivers = [curve.driver for tree in trees if tree.animation_data for curve in tree.animation_data.drivers]
    assert {driver.type for driver in drivers} == {"SUM"}, "none needs Python"
    assert_alike(source, render([impostor], middle + (6, -7, 4), middle))


def test_adding_again_updates_the_impostor_and_its_copies(group, scene):
    _, _, baked, _ = group
    first = api.add_impostor(baked, towards=(1, 0, 0))
    copy = models.link("Copy", first.data)
    counts = [
        len(kind) for kind in (bpy.data.objects, bpy.data.meshes, bpy.data.images, bpy.data.node_groups)
    ]
    assert api.add_impostor(baked.path) == first and copy.data == first.data
    assert first.location.x == pytest.approx(5 + 2 * baked.sidecar.radius)
    assert counts == [
        len(kind) for kind in (bpy.data.objects, bpy.data.meshes, bpy.data.images, bpy.data.node_groups)
    ]


@pytest.mark.parametrize("layout", ["hemi", "full", "ring"])
def test_the_card_holds_every_frame_and_saves_area(tmp_path, layout):
    models.add("cone", scale=(0.3, 0.6, 1), rotation_euler=(0.1, 0, 0))
    result = api.bake(tmp_path, layout=layout, grid=5, size=321)
    baked, card = Bake(result), np.array(result.sidecar.card)
    assert len(card) == 8 and result.overdraw_saved > 0.15
    for (rows, columns), _, _ in baked.frames():
        y, x = np.nonzero(baked.coverage[rows, columns])
        places = [
            (np.stack([columns[0, x] + dx, rows[y, 0] + dy], 1) * baked.grid / baked.size)
            for dx in (0, 1)
            for dy in (0, 1)
        ]
        points = (np.concatenate(places) - np.floor(places[0].mean(0))) * (2, -2) + (-1, 1)
        for a, b in zip(card, np.roll(card, -1, axis=0), strict=True):
            assert ((points - a) @ (a[1] - b[1], b[0] - a[0])).min() >= 0
