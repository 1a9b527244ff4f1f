"""The operators as scripts call them: results, files, errors, and what they leave behind."""

import json

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from octaview import api
from octaview.blender.scratch import Scratch
from octaview.blender.screen.lettering import Lettering
from octaview.blender.screen.live import LivePoints
from octaview.core import View
from octaview.errors import OctaviewError
from octaview.files.png import encode_png
from octaview.formats.screen_settings import AnnotationSettings, UnrealViewport
from octaview.ui.screen import state
from shots import add, add_camera, animate, assign, box_of, centre_of, data_blocks, link, read_image

NOTHING = {"names": False, "numbers": False, "boxes": False, "arrows": False}


@pytest.fixture
def cube():
    add_camera(size=(160, 90))
    cube = add("cube", "Cube")
    cube.select_set(True)
    return cube


def grey_png(path, width, height):
    path.write_bytes(encode_png(np.full((height, width, 3), 128, np.uint8)))
    return path


def test_the_button_shows_its_result(cube, capfd):
    assert bpy.ops.octaview.project() == {"FINISHED"}
    assert state.last.table.rows == [("Cube", "80.0, 45.0")]
    assert "55.31 20.31 104.69 69.69" in capfd.readouterr().out


def test_a_call_overrides_the_panel_for_that_call_only(scene, cube, tmp_path):
    assign(scene.octaview_screen, coords="opencv", span="CUSTOM", first=3, last=4)
    bpy.ops.octaview.project(filepath=str(tmp_path / "a.json"), coords="ndc", frames="7")
    bpy.ops.octaview.project(filepath=str(tmp_path / "b.json"))
    for name, x, frames in (("a.json", 0, [7]), ("b.json", 79.5, [3, 4])):
        result = json.loads((tmp_path / name).read_text())["frames"]
        assert (result[0]["objects"][0]["x"], [frame["frame"] for frame in result]) == (x, frames)


def test_a_text_block_never_replaces_the_users(cube):
    bpy.data.texts.new("Result").write("mine")
    for _ in range(2):
        bpy.ops.octaview.project(text_block="Result", format="csv")
    assert [text.as_string()[:5] for text in bpy.data.texts] == ["mine", "frame"]


def test_an_unkeyed_move_is_pointed_out(scene, cube):
    animate(cube, "location", {1: (0, 0, 0), 3: (1, 0, 0)})
    scene.frame_set(2)
    assert api.project().notes == []
    cube.location.x = 3
    track = api.project()
    assert track.rows()[0]["x"] == pytest.approx(80 + 222.222 * 0.05, abs=0.01)
    assert "not keyed" in track.notes[0] and "Cube" in track.notes[0]


def test_the_scene_comes_back_as_it_was(scene, cube, tmp_path):
    animate(cube, "location", {1: (0, 0, 0), 3: (1, 0, 0)})
    scene.timeline_markers.new("Cut", frame=2).camera = add_camera("Second")
    scene.frame_set(2, subframe=0.5)
    cube.location.z = 0.25  # not keyed

    def snapshot():
        bpy.context.view_layer.update()
        render = [scene.render.engine, scene.render.filepath, scene.render.resolution_x, scene.cycles.samples]
        users = [obj.users for obj in bpy.data.objects]
        moved = cube.location[:], cube.matrix_world.translation[:]
        return (
            data_blocks(),
            users,
            render,
            moved,
            scene.frame_float,
            scene.camera,
            bpy.context.selected_objects,
        )

    before = snapshot()
    options = {"frames": "1-3", "visibility": True, "renderer": "cycles"}
    steps = api.ProjectJob(annotate=tmp_path / "a.png", output=tmp_path / "a.csv", **options).steps()
    while next(steps) != ("Annotating", 2, 3):
        pass
    steps.close()
    assert (snapshot(), list(tmp_path.iterdir())) == (before, [])
    with pytest.raises(OctaviewError):
        api.project(points="bones")
    assert snapshot() == before
    bpy.ops.octaview.project(annotate=str(tmp_path / "a.png"), **options)
    api.export_camera(frames="1-3")
    assert snapshot() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a_0001.png", "a_0002.png", "a_0003.png"]


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (lambda scene, cube: setattr(scene, "camera", None), {}, "no active camera"),
        (lambda scene, cube: cube.select_set(False), {}, "Nothing is selected"),
        (lambda scene, cube: setattr(scene.camera, "scale", (0, 0, 0)), {}, "scale of zero"),
        (lambda scene, cube: assign(scene.render, resolution_x=4, resolution_percentage=1), {}, "0 x 0"),
        (
            lambda scene, cube: assign(scene.render, resolution_x=60000, resolution_y=60000),
            {},
            "60000 x 60000",
        ),
        (lambda scene, cube: cube.data.clear_geometry(), {"points": "vertices"}, "no rendered geometry"),
        (None, {"camera": "Camra"}, "Did you mean 'Camera'"),
        (None, {"frames": "9-2"}, "backwards"),
        (None, {"points_file": "/no/such.csv"}, "no file"),
        (None, {"background": "/no/such.png"}, "no file"),
        (None, {"points_file": "//points.csv"}, "Save that first"),
        (None, {"format": "coco", "points": "bones"}, "COCO holds boxes"),
    ],
)
def test_one_clear_error_and_no_files(scene, cube, tmp_path, spoil, options, message):
    if spoil:
        spoil(scene, cube)
    with pytest.raises(RuntimeError, match=message) as caught:
        bpy.ops.octaview.project(
            filepath=str(tmp_path / "a.json"), annotate=str(tmp_path / "a.png"), **options
        )
    assert "Traceback" not in str(caught.value)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", ["table", "json", "csv", "coco", "yolo"])
def test_only_our_own_files_are_replaced(cube, tmp_path, format):
    path = tmp_path / "result.txt"
    path.write_text("0 0.500000 0.500000 0.100000 0.100000\n")
    with pytest.raises(OctaviewError, match="did not write it"):
        api.project(output=path, format=format)
    api.project(output=path, format=format, overwrite=True)
    first = path.read_text()
    cube.location.x = 1
    api.project(output=path, format=format)
    assert path.read_text() != first


def test_inputs_are_never_replaced(cube, tmp_path):
    photo = grey_png(tmp_path / "photo.png", 160, 90)
    with pytest.raises(OctaviewError, match="is an input"):
        api.project(annotate=photo, background=photo, overwrite=True)
    with pytest.raises(OctaviewError, match="did not write it"):
        api.project(annotate=photo)
    for _ in range(2):
        api.project(annotate=tmp_path / "ours.png", background=photo)


def test_yolo_classes_keep_their_numbers(cube, tmp_path):
    cube["category"] = "crate"
    api.project([cube], format="yolo", output=tmp_path / "labels", frames="1-2")
    api.project([cube, add("cube", "Barrel.002")], format="yolo", output=tmp_path / "labels", frames=3)
    line = "0.500000 0.500000 0.308642 0.548697\n"
    assert (tmp_path / "labels/0002.txt").read_text() == f"0 {line}"
    assert (tmp_path / "labels/0003.txt").read_text() == f"0 {line}1 {line}"
    assert (tmp_path / "labels/octaview-classes.yaml").read_text().endswith('  0: "crate"\n  1: "Barrel"\n')


@pytest.mark.parametrize("zoom", [1, 2])
def test_markers_and_boxes_on_an_image_sequence(cube, tmp_path, zoom):
    animate(cube, "location", {1: (0, 0, 0), 2: (1.3, 0, 0.4)})
    for frame in (1, 2):
        grey_png(tmp_path / f"shot{frame:02}.png", 160 * zoom, 90 * zoom)
    files = {"frames": "1-2", "background": tmp_path / "shot##.png", "annotate": tmp_path / "drawn#.png"}
    for boxes in (False, True):
        track = api.project(drawing=AnnotationSettings(**NOTHING | {"boxes": boxes}), **files)
        picture = read_image(tmp_path / "drawn2.png")
        colour = np.maximum(picture[..., 0] - picture[..., 2], 0)
        assert_allclose(picture[0, 0], (128 / 255,) * 3 + (1,), atol=1e-6)
        if boxes:
            # The middle of each side, across a row and a column that miss the marker.
            left, top, right, bottom = box = track.frames[1].box[0] * zoom
            sides = [(colour[int(top) + 6], left), (colour[:, int(left) + 6], top)]
            sides += [(sides[0][0], right), (sides[1][0], bottom)]
            found = [centre_of(line[None] * (np.abs(np.arange(len(line)) - at) < 5))[0] for line, at in sides]
            assert_allclose(found, box, atol=0.2)
        else:
            assert_allclose(centre_of(colour), track.frames[1].xy[0] * zoom, atol=0.1)


@pytest.mark.parametrize(("format", "depth"), [("PNG", "16"), ("OPEN_EXR", "32"), ("JPEG", "8")])
def test_backgrounds_keep_their_brightness(scene, cube, tmp_path, format, depth):
    scene.view_settings.view_transform = "Standard"
    assign(scene.render.image_settings, file_format=format, color_depth=depth)
    image = bpy.data.images.new("Grey", 160, 90, float_buffer=True)
    image.pixels = [0.2159, 0.2159, 0.2159, 1] * (160 * 90)
    path = tmp_path / f"grey{scene.render.file_extension}"
    image.save_render(str(path))
    api.project(background=path, annotate=tmp_path / "a.png")
    assert_allclose(read_image(tmp_path / "a.png")[-1, 0, :3], 128 / 255, atol=0.01)


def test_unfit_backgrounds_are_refused(cube, tmp_path):
    (tmp_path / "text.png").write_text("no image")
    for path, message in (
        (grey_png(tmp_path / "square.png", 90, 90), "90 x 90"),
        (tmp_path / "text.png", "as an image"),
    ):
        with pytest.raises(OctaviewError, match=message):
            api.project(background=path, annotate=tmp_path / "a.png", output=tmp_path / "a.json")
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("viewport", [None, UnrealViewport(width=120, height=120)])
def test_a_fresh_render_shows_the_frame_that_was_projected(scene, cube, tmp_path, viewport):
    scene.render.film_transparent = True
    animate(cube, "location", {5: (-1.5, 0, 0.5), 1: (0, 0, 0)})
    options = {"frames": 5, "viewport": viewport, "drawing": AnnotationSettings(**NOTHING)}
    positions = api.project(annotate=tmp_path / "a.png", **options).frames[0]
    alpha = read_image(tmp_path / "a.png")[..., 3]
    if viewport:
        assert alpha[:26].all() and alpha[94:].all()
        alpha[:26] = alpha[94:] = 0
    assert_allclose(box_of(alpha > 0.5), positions.box[0], atol=1)


def test_korean_and_chinese_are_real_glyphs():
    with Scratch() as scratch:
        lettering = Lettering(scratch, 20, 26)
        glyphs = [lettering.coverage(text) for text in ("한", "글", "中", "\u1112\u1161\u11ab")]
        stroke = lettering.coverage("一")
    assert len({glyph.tobytes() for glyph in glyphs[:3]}) == 3
    assert np.array_equal(glyphs[0], glyphs[3])
    left, top, right, bottom = box_of(stroke > 0.3)  # the character for "one" is a single level stroke
    assert right - left > 14 and bottom - top < 4


def test_camera_operators(scene, cube, tmp_path):
    bpy.ops.octaview.camera_from_unreal(
        location="(X=-500.0,Y=100.0,Z=0.0)", rotation="(Pitch=0,Yaw=0,Roll=0)", fov=90
    )
    assert api.project([cube]).rows()[0]["x"] == pytest.approx(80 - 80 / 5, abs=0.01)
    bpy.ops.octaview.export_camera(filepath=str(tmp_path / "camera.json"))
    values = json.loads((tmp_path / "camera.json").read_text())["frames"][0]
    assert_allclose(
        [*values["location"], *values["rotation"], values["fov"]], (-500, 100, 0, 0, 0, 0, 90), atol=1e-4
    )
    with pytest.raises(RuntimeError, match="holds no rotation"):
        bpy.ops.octaview.camera_from_unreal(rotation="(X=1,Y=2,Z=3)")
    assert len(bpy.data.cameras) == 2


def test_the_overlays_cache_follows_every_change(scene, cube):
    live, view = LivePoints(), View.from_blender(np.eye(4), ortho_scale=40, clip=(-50, 50))

    def notice(_, depsgraph):
        live.notice(depsgraph)

    def boxes(source):
        return source.get(
            bpy.context.evaluated_depsgraph_get(), bpy.context.view_layer.objects.selected, "centers"
        ).boxes(view)

    prefab, leaf = bpy.data.collections.new("Prefab"), link("Leaf", cube.data.copy())
    prefab.objects.link(leaf)
    copy = link("Copy", instance_type="COLLECTION", instance_collection=prefab)
    changes = [
        lambda: assign(cube, location=(1, 2, 3), rotation_euler=(1, 1, 0)),
        lambda: cube.modifiers.new("Twice", "ARRAY"),
        lambda: assign(cube, scale=(0, 1, 1)) or live.forget(),
        lambda: assign(cube, scale=(2, 1, 1)),
        lambda: copy.select_set(True),
        lambda: assign(copy, location=(4, 0, 0)),
        lambda: assign(leaf, location=(0, 3, 0)),
        lambda: prefab.objects.link(link("Another", cube.data, location=(5, 5, 0))),
    ]
    bpy.app.handlers.depsgraph_update_post.append(notice)
    try:
        previous = boxes(live)
        for change in changes:
            change()
            current = boxes(live)
            assert not np.array_equal(current, previous)
            assert_allclose(current, boxes(LivePoints()), atol=0.01)
            previous = current
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(notice)
