"""`camera --format fbx`, read back as Sequencer does and by Blender's importer, and held to our pixels."""

import json
import math
import re

import bpy
import numpy as np
import pytest
from data_dump import differences, dump
from numpy.testing import assert_allclose
from octaview import api
from octaview.errors import OctaviewError, UsageError
from sequencer import Sequence, read_fbx
from shots import add_camera, animate, assign, link

FRAMES = range(-2, 7)


@pytest.fixture
def camera(scene):
    assign(scene, frame_start=0, frame_end=6)
    camera = add_camera(size=(1920, 1080))
    # It loops over the zenith, where a rotator turns round.
    animate(camera, "rotation_euler", {-2: (1.2, 0.1, 0.2), 2: (math.pi, 0, 0.4), 6: (5, 0.3, 4)})
    animate(camera, "location", {-2: (1, -10, 2), 6: (-3, -4, 1)})
    animate(camera.data, "lens", {-2: 18, 6: 35})
    return camera


@pytest.fixture
def path(tmp_path):
    return tmp_path / "camera.fbx"


def our_views(frames=FRAMES):
    return {each.frame: each.shot.view for each in api.project([link("Probe")], frames=frames).pixels}


def assert_shows(view, ours, stretch=1):
    """At the picture's corners, near and far."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)] * 2) * ours.size
    points = ours.unproject(corners, [2] * 4 + [500] * 4)
    assert_allclose(view.project(points).xy / (stretch, 1), corners, atol=0.02)


def add_cuts(scene, *cuts):
    for frame, camera in cuts:
        scene.timeline_markers.new("", frame=frame).camera = camera


@pytest.mark.parametrize(
    ("lens", "render", "unit"),
    [
        ({}, {}, 1),
        ({"sensor_fit": "VERTICAL"}, {"fps": 24, "fps_base": 1.001}, 0.01),
        ({}, {"resolution_x": 600, "fps": 13}, 1),
        ({}, {"pixel_aspect_x": 2, "resolution_percentage": 50}, 0.3048),
        ({"type": "ORTHO", "ortho_scale": 9}, {"resolution_x": 600}, 0.1),
        ({"sensor_width": 1}, {}, 1),
    ],
)
def test_sequencer_shows_our_pixels(scene, camera, path, lens, render, unit):
    assign(camera.data, **lens)
    assign(scene.render, **render)
    scene.unit_settings.scale_length = unit
    camera.parent = link("Rig", location=(1, 2, 3), rotation_euler=(0, 0, 1), scale=(2, 2, 2))
    track = api.export_camera(frames=FRAMES, output=path)
    size = [int(n) for n in re.search(r"render at (\d+) x (\d+)", " ".join(track.notes)).groups()]
    fps = scene.render.fps / scene.render.fps_base
    sequence = Sequence(path, fps)
    assert (sequence.names, sequence.cuts) == (["Camera"], None)
    assert sequence.settings["CustomFrameRate"] == pytest.approx(fps)
    assert sequence.settings["TimeMode"] == {24: 11, 23: 13, 13: 14}[int(fps)]
    for frame, ours in our_views().items():
        assert_shows(
            sequence.view(frame, size).to_blender_world(unit_scale=unit), ours, scene.render.pixel_aspect_x
        )


def test_one_camera_plays_the_cuts_and_another_lens_takes_another(scene, camera, path):
    close, plan = add_camera("Close", lens=85, sensor_width=24), add_camera('Plan "1"', type="ORTHO")
    add_cuts(scene, (-2, camera), (1, close), (3, plan), (5, camera))
    api.export_camera(frames=FRAMES, output=path)
    sequence = Sequence(path, 24)
    assert (sequence.names, sequence.cuts.keys) == (["Scene Cuts", 'Plan "1"'], {-2: 1, 1: 1, 3: 2, 5: 1})
    views = our_views()
    for frame, ours in [*views.items(), (0.9, views[0]), (2.9, views[2])]:
        assert_shows(sequence.view(frame, (1920, 1080)).to_blender_world(), ours)


def test_cuts_fall_where_the_users_own_scene_has_them(scene, camera):
    """The cameras are read in another scene, to spare evaluating the rest."""
    hidden, first, tied = add_camera("Hidden"), add_camera("First"), add_camera("Tied")
    hidden.hide_render, scene.render.frame_map_new = True, 200
    add_cuts(scene, (2, first), (2, tied), (1, camera), (3, hidden), (4, tied))
    found = [frame["camera"] for frame in api.export_camera(frames="0-10").frames]
    assert found == [(scene.frame_set(frame), scene.camera.name)[1] for frame in range(11)]
    assert len(set(found)) == 3


def test_focus_follows_its_target_along_the_view_axis(scene, path):
    camera, target = add_camera(), link("Target", hide_render=True)
    scene.unit_settings.scale_length = 0.5
    animate(target, "location", {1: (3, 0, 2), 3: (3, -6, 2)})
    assign(camera.data.dof, use_dof=True, focus_object=target, aperture_fstop=1.4)
    track = api.export_camera(frames="1-3", output=path)
    assert_allclose([Sequence(path, 24).lens(frame, "FocusDistance") for frame in (1, 2, 3)], [500, 350, 200])
    assert "f/2.8 from frame 1." in track.notes[-1]  # the same opening, in a world of half the size


def test_a_shift_is_in_the_file_and_the_note_gives_what_sequencer_needs(camera, path):
    assign(camera.data, shift_x=0.1, shift_y=-0.2, sensor_fit="VERTICAL")
    (note,) = (note for note in api.export_camera(frames=FRAMES, output=path).notes if "shift" in note)
    offsets, sequence = list(map(float, re.findall(r"(\S+) mm", note))), Sequence(path, 24)
    assert_allclose([25.4 * sequence.lens(0, f"FilmOffset{axis}") for axis in "XY"], offsets, atol=1e-4)
    for frame, ours in our_views().items():
        assert_shows(sequence.view(frame, (1920, 1080), offsets).to_blender_world(), ours)


@pytest.mark.parametrize(("kind", "setting"), [("PERSP", "shift_x"), ("ORTHO", "ortho_scale")])
def test_keys_that_sequencer_would_drop_are_refused(camera, path, kind, setting):
    camera.data.type = kind
    animate(camera.data, setting, {0: 0.5, 6: 1})
    with pytest.raises(OctaviewError, match="at frame 1, and Sequencer imports no keys"):
        api.export_camera(output=path)
    with pytest.raises(UsageError, match="binary"):
        api.export_camera("fbx")
    assert not list(path.parent.iterdir())


def test_blenders_importers_show_our_pixels(scene, camera, path):
    assign(camera.data, shift_x=0.1, shift_y=0.05)
    add_cuts(
        scene, (0, camera), (4, add_camera("Close", lens=85, sensor_width=24, shift_x=0.1, shift_y=0.05))
    )
    bpy.ops.octaview.save_camera(filepath=str(path.with_suffix(".json")), format="fbx")
    views = our_views("all")
    for importer in [
        bpy.ops.import_scene.fbx,
        *([bpy.ops.wm.fbx_import] if "fbx_import" in dir(bpy.ops.wm) else []),
    ]:
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        importer(filepath=str(path), anim_offset=0)
        (bpy.context.scene.camera,) = (obj for obj in bpy.data.objects if obj.type == "CAMERA")
        for frame, view in our_views("0-6").items():
            assert_shows(view, views[frame])


def test_the_keys_are_laid_out_as_blenders_own_bake_has_them(camera, path):
    def layout(node, above=""):
        here = f"{above}/{node.kind}({','.join(type(value).__name__ for value in node.values)})"
        return {here}.union(*(layout(child, here) for child in node.children))

    def animation(file):
        return {line for line in layout(read_fbx(file)) if "Animation" in line or "Takes" in line}

    api.export_camera(output=path)
    theirs = path.with_name("theirs.fbx")
    bpy.ops.export_scene.fbx(
        filepath=str(theirs), bake_anim_use_nla_strips=False, bake_anim_use_all_actions=False
    )
    assert animation(path) == animation(theirs)
    root = read_fbx(path)
    counted = {
        kind.values[0]: kind.one("Count").values[0] for kind in root.one("Definitions").all("ObjectType")
    }
    assert counted.pop("GlobalSettings") == 1
    assert counted == {
        node.kind: len(root.one("Objects").all(node.kind)) for node in root.one("Objects").children
    }


def test_the_scene_comes_back_and_no_handler_meets_another(scene, camera, path):
    add_cuts(scene, (0, camera), (3, add_camera("Other")))
    scene.frame_set(2, subframe=0.5)
    bpy.ops.wm.save_as_mainfile(filepath=str(path.with_name("secret.blend")))
    met, before = set(), dump()
    bpy.app.handlers.frame_change_pre.append(lambda scene, *_: met.add(scene.name))
    for _ in range(2):  # the second replaces the first
        api.export_camera(output=path)
    assert not differences(before, dump()) and met == {"Scene"}
    assert b"secret" not in path.read_bytes()


def test_the_json_has_the_frame_rate(scene, camera):
    assign(scene.render, fps=30, fps_base=1.001)
    for format in ("unreal", "opencv", "matrices"):
        result = json.loads(api.export_camera(format).text())
        assert (result["fps"], result["frame_rate"]) == (30000 / 1001, [30000, 1001])
