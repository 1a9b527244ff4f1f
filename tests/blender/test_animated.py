"""Baking and checking animated impostors."""

import json

import bpy
import data_dump
import models
import numpy as np
import pytest
from moving_models import RED, box, centres, keyed, signal
from octaview import api
from octaview.api.impostor.judging import judgement_steps, verdict_steps
from octaview.blender.bake.measuring import ImpostorCamera
from octaview.blender.impostor.controls import controls_of
from octaview.core.impostor.inspection import square_views
from octaview.errors import OctaviewError, UsageError
from octaview.formats.impostor.sidecar import read_sidecar
from octaview.steps import finish
from scene_pictures import render
from signal_poses import DROP, WAVE, arm_angle, slope

SMALL = {"poses": 4, "grid": 5, "size": 320, "samples": 4}


def from_the_front(baked):
    """(poses, h, w, 4), through the engines' shader."""
    sidecar, images = baked.sidecar, baked.read_maps("albedo", "normal")
    views = square_views(np.zeros(3), sidecar.radius, 96, np.array([[0.0, -1, 0]]))
    cameras = (
        ImpostorCamera(sidecar.at_pose(pose), images, np.zeros(3))
        for pose in range(sum(len(clip.frames) for clip in sidecar.clips))
    )
    return np.array([finish(camera.pictures(views, "blend"))[0].colour for camera in cameras]) / 255


def test_each_pose_shows_and_what_stands_still_stays(tmp_path, renderer):
    signal()
    before = data_dump.dump()
    ring = {"layout": "ring", "views": 2, "size": 128, "grid": None}
    baked = api.bake(tmp_path, action=["Drop", "Walk"], renderer=renderer, **SMALL | ring)
    assert not data_dump.differences(before, data_dump.dump())
    pictures = from_the_front(baked)
    assert list(map(arm_angle, pictures)) == pytest.approx(DROP + WAVE, abs=0.05)
    assert np.ptp(centres(pictures, 0), axis=0).max() < 0.1
    assert (
        "'Drop' (4 poses), 'Walk' (4 poses, a loop, kept in place), from 2 views of 64 pixels"
        in baked.summary
    )
    assert baked.sidecar.pivot == [0, 0, 0] and read_sidecar(baked.path) == baked.sidecar


def test_poses_match_their_source_as_a_still_does_and_a_changed_action_shows(tmp_path):
    rig = signal()
    still = api.bake(tmp_path, name="still", **SMALL | {"poses": 0})
    usual = finish(judgement_steps(still, None)).unlit
    baked = api.bake(tmp_path, action=["Wave", "Walk"], **SMALL)
    report = api.check(baked.path, directions=8, output=tmp_path)
    assert sorted(set(json.loads(report.json())["poses"])) == [1, 3, 5, 7] and b"4 poses are" in report.html()
    assert report.levels["blend"]["wrong_pixels"] < 1.15 * usual.wrong_pixels
    assert not report.verdict.is_out_of_date and finish(verdict_steps(baked, None)) == report.verdict
    keyed(rig.pose.bones["arm"], "rotation_euler", {3: (0, 0, 1.5), 7: (0, 0, -1.5)})
    changed = finish(judgement_steps(baked, None))
    assert changed.verdict.is_out_of_date and changed.unlit.iou < report.levels["blend"]["iou"] - 0.1
    keyed(rig.pose.bones["arm"], "rotation_euler", {20: (0, 0, 0)})
    with pytest.raises(OctaviewError, match="frames are now others"):
        api.check(baked.path)


def test_blend_takes_one_frame_only_for_what_moves_and_is_tiny(tmp_path):
    def blend_is_nearest(**motion):
        baked = api.bake(tmp_path, name=str(len(motion)), grid=8, size=384, samples=4, **motion)
        levels = api.check(baked.path, directions=8, pixels=32).levels
        return [
            levels["blend"][key] == levels["nearest"][key] for key in ("wrong_pixels", "wrong_pixels_quarter")
        ]

    models.lopsided_group()
    keyed(box("slider", RED, (5, -3, 2), (1, 1, 1)), "location", {1: (5, -3, 2), 2: (5, -3, 3)})
    assert blend_is_nearest(frames="1-2") == [False, True]
    assert blend_is_nearest() == [False, False]


def test_a_glow_keeps_its_strength_from_pose_to_pose_and_an_empty_pose_is_empty(tmp_path):
    lamp = models.add(material=models.paint(RED, EmissionColor=(1, 1, 1)))
    strength = lamp.active_material.node_tree.nodes["Principled BSDF"].inputs["Emission Strength"]
    keyed(strength, "default_value", {1: 0, 2: 0, 3: 2, 4: 8})
    keyed(lamp, "scale", {1: (0, 0, 0), 2: (1, 1, 1)})
    baked = api.bake(tmp_path, frames="1-4", layout="ring", views=1, size=32)
    images, sidecar = baked.read_maps("albedo", "emission"), baked.sidecar
    regions = [
        {name: image[sidecar.at_pose(pose).own_window(name)] for name, image in images.items()}
        for pose in range(4)
    ]
    glows = [
        (region["emission"][..., 0].max() / 255) ** 2.2 * sidecar.emission_strength for region in regions
    ]
    assert glows == pytest.approx([0, 0, 2, 8], abs=0.1)
    assert [picture[..., 3].any() for picture in from_the_front(baked)] == [False, True, True, True]


@pytest.mark.parametrize("memory", [0.5, 2, 3])
def test_the_budget_holds(tmp_path, memory):
    models.lopsided_group()
    keyed(box("slider", RED, (0, 0, 0), (1, 1, 1)), "location", {1: (0, 0, 0), 2: (0, 0, 1)})
    sidecar = api.bake(tmp_path, frames="1-2", grid=4, samples=1, memory=memory).sidecar
    assert "orm" in sidecar.maps and 0.7 * memory < sidecar.mebibytes <= memory * 1.001


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"poses": 1000}, "32 MiB cannot hold 1,000 poses of 64 frames"),
        ({"poses": 16, "memory": 0.5}, r"or a 'memory' of 2\."),
        ({"fit": "on"}, "cannot be fitted"),
        ({"frame": 3}, "does not go with 'frame'"),
        ({"target": ["godot_imposter"]}, "Godot Imposter"),
    ],
)
def test_what_cannot_be_had_is_refused_before_any_work(tmp_path, settings, message):
    signal()
    stages = []
    with pytest.raises(UsageError, match=message):
        api.bake(tmp_path / "out", action="Wave", on_progress=stages.append, **settings)
    assert not stages and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda values: values.pop("clips"), "go together"),
        (lambda values: values["clips"][0].update(fps=0), "'fps' in 'clips' must be"),
        (lambda values: values["clips"][0].update(frames=[1] * 99), "do not fit"),
    ],
)
def test_a_sidecar_that_contradicts_itself_is_refused(tmp_path, change, message):
    signal()
    path = api.bake(tmp_path, action="Wave", poses=2, grid=2, size=32).path
    values = json.loads(path.read_bytes())
    change(values)
    path.write_text(json.dumps(values))
    with pytest.raises(OctaviewError, match=message):
        api.export(path, "godot")


def test_the_panel_bakes_and_rebakes_the_chosen_actions(tmp_path, scene):
    signal().select_set(True)
    panel = scene.octaview_bake
    panel.motion, panel.poses, panel.grid, panel.size, panel.directory = "ACTIONS", 2, 2, 32, str(tmp_path)
    panel.action.add().name = "Wave"
    bpy.ops.octaview.bake(place="NONE")
    panel.motion = "STILL"
    bpy.ops.octaview.rebake()
    assert [clip.name for clip in read_sidecar(tmp_path / "Rig/Rig.octaview.json").clips] == ["Wave"]
    bpy.ops.octaview.bake(place="NONE")
    assert not read_sidecar(tmp_path / "Rig/Rig.octaview.json").clips


@pytest.mark.parametrize(
    ("file", "word", "message"),
    [
        ("godot/signal.gdshader", "OV_PLAY", "cannot play an animation"),
        ("threejs/octaview.js", "ov_pose_shift", "cannot play an animation"),
        ("unity/Shared/ImpostorPasses.hlsl.txt", "ov_pose_shift", "cannot play an animation"),
        ("unreal/Shared/master_material.py", "OwnClip", "cannot play an animation"),
        ("threejs/octaview-sampling.js", "packed", "too old to load"),
    ],
)
def test_an_edited_shader_stays_unless_it_cannot_play(tmp_path, file, word, message):
    signal()
    tiny = {"name": "signal", "target": [file.split("/")[0]], "grid": 2, "size": 32, "fit": "off"}
    shader = api.bake(tmp_path, **tiny).path.parent / file
    shader.write_text(shader.read_text() + "// mine")
    baked = api.bake(tmp_path, action="Wave", poses=2, **tiny)
    assert shader.read_text().endswith("// mine") and not list(baked.path.parent.rglob("*.glb"))
    shader.write_text(shader.read_text().replace(word, ""))
    with pytest.raises(OctaviewError, match=message):
        api.bake(tmp_path, action="Wave", poses=2, **tiny)


@pytest.mark.parametrize("engine", ["CYCLES", pytest.param("EEVEE", marks=pytest.mark.slow)])
def test_it_plays_in_blender_and_so_does_its_shadow(tmp_path, scene, engine):
    signal()
    settings = {"name": "signal", "quality": "nearest", **SMALL}
    impostor = api.add_impostor(api.bake(tmp_path, **settings | {"poses": 0}), quality="nearest")
    api.add_impostor(api.bake(tmp_path, action=["Drop", "Wave"], **settings), quality="nearest")
    wall = models.add("card", (0, 12, 0), models.paint((0.8, 0.8, 0.8)), scale=(20, 20, 20))
    lamp = models.link("Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=(np.pi / 2, 0, -0.245))
    lamp.data.angle, lamp.data.energy = 0, 3
    controls = controls_of(impostor.data.materials[0]).inputs

    def shows(angle, frame):
        scene.frame_set(frame)
        view = {"eye": (1.7, -8, 1.5), "target": (1.7, 0, 1.5), "ortho": 5, "size": 128, "samples": 2}
        picture = render([impostor, wall, lamp], engine=engine, sky=0, **view)[..., :3]
        assert arm_angle(picture) == pytest.approx(angle, abs=0.08)
        if engine == "CYCLES":
            assert slope(picture[:62, 80:, 0] < 0.5 * picture[2, -2, 0]) == pytest.approx(angle, abs=0.15)

    controls["Clip"].default_value = 1
    shows(WAVE[2], frame=5)
    impostor["speed"], impostor["phase"] = 0.5, 0.5
    shows(WAVE[3], frame=5)
    controls["Clip"].default_value = controls["Speed"].default_value = 0
    shows(DROP[2], frame=3)
    wall.hide_render = True
    baked = api.bake(tmp_path, action=["Wave"], **settings)
    wall.hide_render = False
    api.add_impostor(baked, quality="nearest")
    assert controls_of(impostor.data.materials[0]).inputs["Speed"].default_value == 0
    shows(WAVE[2], frame=7)
