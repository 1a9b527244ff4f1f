"""Sprite sheets, and the choice of motion."""

import bpy
import data_dump
import models
import numpy as np
import pytest
from moving_models import GREEN, RED, Sheet, box, centres, keyed, picture, shelve, signal
from octaview import api
from octaview.blender.bake.raster import renderer as raster_renderer
from octaview.blender.gpu import tables
from octaview.blender.scene.opening import open_asset
from octaview.core.colour import linear_to_srgb
from octaview.errors import OctaviewError
from octaview.settings.sprites import SpriteSettings


@pytest.fixture
def sprites(tmp_path):
    """By default one unlit view from the front."""

    def render(objects=None, **settings):
        made = api.sprites(
            tmp_path, objects, **{"views": 1, "elevation": 0, "cell": 64, "light": "none", **settings}
        )
        sheet = Sheet(made.path)
        sheet.path, sheet.summary = made.path, made.summary
        return sheet

    return render


def ray_cast_coverage(sheet, animation, right, up, towards):
    """Of the scene as it stands, with the world's origin at the anchor."""
    scene, depsgraph = bpy.context.scene, bpy.context.evaluated_depsgraph_get()
    side = sheet.frames(animation)[0]["sourceSize"]["w"]
    y, x = (np.indices((2 * side, 2 * side)) + 0.5) / 2 - sheet.anchor(animation)[::-1, None, None]
    starts = (x[..., None] * right - y[..., None] * up) / sheet.ours["pixels_per_unit"] + 20 * towards
    hits = [scene.ray_cast(depsgraph, start, -towards)[0] for start in starts.reshape(-1, 3)]
    return np.reshape(hits, (side, 2, side, 2)).mean((1, 3))


def test_each_pose_is_where_rays_find_it(sprites, scene, renderer):
    rig = signal()
    sheet = sprites(action=["Wave"], poses=3, views=4, elevation=30, renderer=renderer)
    frames = sheet.ours["actions"]["Wave"]["frames"]
    assert frames == pytest.approx([1, 1 + 8 / 3, 1 + 16 / 3], abs=1e-3)
    rig.animation_data.action = bpy.data.actions["Wave"]
    rig.pose.bones["root"].location = (0, 0, 0)
    towards = np.array([np.cos(np.pi / 6), 0, 0.5])
    for frame, cell in zip(frames, sheet.cells("Wave_1"), strict=True):
        scene.frame_set(int(frame), subframe=frame % 1)
        truth = ray_cast_coverage(sheet, "Wave_1", np.array([0, 1, 0]), np.cross(towards, (0, 1, 0)), towards)
        assert np.abs(cell[..., 3] - truth).max() < 0.4 and abs(cell[..., 3].sum() / truth.sum() - 1) < 0.06
        red = cell[48:][cell[48:, :, 3] > 0]
        assert np.abs(red[:, :3] - linear_to_srgb(np.array(RED))).max() < 2 / 255  # straight, at its rim too


def test_what_stands_still_keeps_its_place_in_every_action(sprites, renderer):
    signal()
    sheet = sprites(action="all", poses=3, renderer=renderer)
    cells = np.concatenate([sheet.cells(f"{name}_0") for name in ("Drop", "Walk", "Wave")])
    assert np.ptp(centres(cells, 0), axis=0).max() < 0.05 < 8 < np.ptp(centres(cells, 1), axis=0).max()
    expected = sheet.anchor("Wave_0") - (0, 0.7 * sheet.ours["pixels_per_unit"])
    assert centres(cells, 0)[0] == pytest.approx(expected, abs=0.1)
    assert not cells[:, [0, -1]][..., 3].any() and cells[:, :3, :, 3].any() and cells[:, -3:, :, 3].any()


@pytest.mark.parametrize("scanlines", [False, True])
def test_what_does_not_change_is_uploaded_once(sprites, scene, monkeypatch, scanlines):
    """The flag comes first and grows, which would shift the rest of every table."""
    flag = box("A flag", GREEN, (0, 0, 0), (0.02, 0.02, 0.02))
    flag.location.z = 2
    flag.shape_key_add()
    wide = flag.shape_key_add()
    for vertex in wide.data:
        vertex.co *= 6
    keyed(wide, "value", {1: 0, 4: 1})
    bpy.ops.mesh.primitive_uv_sphere_add(segments=200, ring_count=100)
    bpy.context.object.data.materials.append(models.paint(RED))
    monkeypatch.setattr(raster_renderer, "_FEWEST_FOR_SCANLINES", 0 if scanlines else np.inf)
    sent, make = [], tables.GPUTexture
    monkeypatch.setattr(tables, "GPUTexture", lambda size, **more: sent.append(size[1]) or make(size, **more))

    def rows_and_cells(frames):
        sent.clear()
        sheet = sprites(frames=frames, loop="off", renderer="raster", samples=4, pixels_per_unit=20)
        return sum(sent), sheet.cells("default_0")

    rows_and_cells("4")  # with any self-test
    (for_one, (alone,)), (for_four, cells) = rows_and_cells("4"), rows_and_cells("1-4")
    assert for_one > 30 and for_four <= for_one + 3 * 3  # a row each of corners, normals and views
    assert np.abs(cells[-1] - alone).max() < 0.01 and np.abs(cells[0] - alone).max() > 0.9


def test_loops_and_travel_are_found(sprites):
    signal()
    actions = sprites(action="all").ours["actions"]
    assert actions["Wave"] == {"fps": 24, "loop": True, "frames": [*range(1, 9)], "travel": [0, 0, 0]}
    assert actions["Walk"] == {**actions["Wave"], "travel": [2, 0, 0]}
    assert actions["Drop"] == {"fps": 24, "loop": False, "frames": [*range(1, 6)], "travel": [0, 0, 0]}
    assert sprites(action="Wave", loop="off", poses=3).ours["actions"]["Wave"]["frames"] == [1, 5, 9]
    kept = sprites(action="Walk", root_motion="keep", poses=4)
    steps = np.diff(centres(kept.cells("Walk_0"), 0)[:, 0])
    assert steps == pytest.approx([0.5 * kept.ours["pixels_per_unit"]] * 3, abs=0.15)


@pytest.mark.parametrize(
    ("frames", "loops", "taken"), [("1-9", True, 8), ("1-8", True, 8), ("1-4", False, 4)]
)
def test_a_range_loops_with_or_without_its_repeated_frame(sprites, frames, loops, taken):
    signal()
    action = sprites(frames=frames).ours["actions"]["default"]
    assert (action["loop"], action["frames"]) == (loops, [*range(1, taken + 1)])


def test_a_slide_travels_unless_asked(sprites):
    keyed(box("crate", RED, (0, 0, 0), (1, 1, 1)), "location", {1: (0, 0, 0), 2: (0.5, 0, 0), 4: (6, 0, 1)})
    assert np.ptp(centres(sprites(frames="1-4").cells("default_0"), 0)[:, 0]) > 40
    across, down = np.ptp(centres(sprites(frames="1-4", root_motion="remove").cells("default_0"), 0), axis=0)
    assert across < 0.05 and down > 15


@pytest.mark.parametrize("kind", ["glb", "fbx"])
def test_the_clips_of_a_game_file_are_the_actions_that_went_in(sprites, tmp_path, kind):
    signal()
    before = sprites(action=["Drop", "Wave"], poses=4, name="before")
    bpy.context.scene.frame_set(1)  # the FBX exporter would write where Walk has the root into every clip
    file = str(tmp_path / f"signal.{kind}")
    (bpy.ops.export_scene.gltf if kind == "glb" else bpy.ops.export_scene.fbx)(filepath=file)
    open_asset(tmp_path / f"signal.{kind}")
    assert api.actions() == ["Drop", "Walk", "Wave"]
    after = sprites(action=["drop", "Wave"], poses=4, name="after")
    for name in ("Drop_0", "Wave_0"):
        assert np.abs(after.cells(name)[..., 3] - before.cells(name)[..., 3]).max() < 0.1
    with pytest.raises(OctaviewError, match=r"no action 'Run'. It has 'Drop', 'Walk', 'Wave'"):
        sprites(action="Run")


def test_a_track_plays_on_all_that_have_it(sprites, renderer):
    lamp = box("lamp", RED, (0, 0, 0), (1, 1, 1))
    lamp.shape_key_add()
    swell = lamp.shape_key_add()
    for point in swell.data:
        point.co.x *= 2
    keyed(swell, "value", {1: 0, 3: 1})
    colour = lamp.active_material.node_tree.nodes["Principled BSDF"].inputs["Base Color"]
    keyed(colour, "default_value", {1: (*RED, 1), 3: (*GREEN, 1)})
    for block in (swell.id_data, colour.id_data):
        action = shelve(block, "Part")
        track = block.animation_data.nla_tracks.new()
        track.strips.new("Strip", 11, action).scale = 2
        track.name, track.mute = "Go", True
    assert api.actions() == ["Go"]
    sheet = sprites(action="Go", poses=3, renderer=renderer)
    cells = sheet.cells("Go_0")
    assert sheet.ours["actions"]["Go"]["frames"] == [11, 13, 15]
    assert cells[..., 3].sum((1, 2)) / cells[0, ..., 3].sum() == pytest.approx([1, 1.5, 2], abs=0.02)
    assert cells[:, 32, 32, :3] == pytest.approx(linear_to_srgb(np.linspace(RED, GREEN, 3)), abs=0.01)


def test_cloth_falls_though_nobody_has_played_it(sprites, scene, renderer):
    cloth = models.add("card", material=models.paint(RED))
    cloth.modifiers.new("Cloth", "CLOTH")
    sheet = sprites(frames="5-15", poses=3, renderer=renderer)
    assert scene.frame_current == 1
    heights = []
    for frame in range(1, 16):
        scene.frame_set(frame)
        vertices = cloth.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
        heights.append(np.mean([vertex.co.z for vertex in vertices]))
    drops = (centres(sheet.cells("default_0"), 0) - sheet.anchor("default_0"))[:, 1]
    assert heights[-1] < -0.5
    assert drops == pytest.approx(-np.array(heights[4::5]) * sheet.ours["pixels_per_unit"], abs=0.2)


def test_a_pose_in_which_nothing_shows_is_empty(sprites):
    keyed(box("puff", RED, (0, 0, 0), (1, 1, 1)), "scale", {1: (0, 0, 0), 3: (1, 1, 1)})
    areas = sprites(frames="1-3").cells("default_0")[..., 3].sum((1, 2))
    assert areas / areas[2] == pytest.approx([0, 0.25, 1], abs=0.01)


def test_the_light_and_the_normals_keep_their_place_in_the_picture(sprites):
    models.add("sphere", material=models.paint((0.5, 0.5, 0.5)), smooth=True)
    sheet = sprites(views=3, elevation=40, light="studio", normals=True)
    cells = np.concatenate([sheet.cells(f"default_{view}") for view in range(3)])
    assert np.abs(cells[1:, 14:50, 14:50] - cells[0, 14:50, 14:50]).max() < 0.06
    assert cells[0, 18, 18, 0] > 0.7 > 0.5 > cells[0, 46, 46, 0] > 0.3
    normals = (
        sheet.cells("default_1", picture(sheet.path.with_name(sheet.meta["normalMap"])))[0, ..., :3] * 2 - 1
    )
    y, x = (np.indices((64, 64)) + 0.5 - 32) / sheet.ours["pixels_per_unit"]
    inside = x**2 + y**2 < 0.8
    truth = np.stack([x, -y, np.sqrt(np.abs(1 - x**2 - y**2))], -1)
    assert np.abs(normals - truth)[inside].max() < 0.03


def test_the_studio_sun_casts_a_shadow_down_and_to_the_right(sprites):
    box("wall", (0.5, 0.5, 0.5), (0, 0.1, 0), (3, 0.1, 3))
    box("knob", RED, (0, -1.3, 0), (0.4, 0.05, 0.4))
    cell = sprites(light="studio").cells("default_0")[0, ..., 1]
    assert cell[43, 42] < 0.75 * cell[21, 22] and cell[21, 22] == pytest.approx(cell[43, 22], abs=0.01)


def test_the_scenes_own_light_can_be_had(sprites):
    models.add("sphere", material=models.paint((0.5, 0.5, 0.5)), smooth=True)
    models.link("Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=(0, np.pi / 2, 0))
    sheet = sprites(views=2, light="scene", samples=2)
    front, back = (sheet.cells(f"default_{view}")[0, 32, [10, 54], 0] for view in range(2))
    assert front[0] < 0.05 < 0.3 < front[1] and back[1] < 0.05 < 0.3 < back[0]


def test_pixel_art_mixes_nothing(sprites, renderer):
    signal()
    pixels = sprites(action="Wave", poses=2, elevation=30, pixel_art=True, renderer=renderer).pixels
    assert (
        set(np.unique(pixels[..., 3])) == {0, 1} and len(np.unique(pixels[pixels[..., 3] > 0], axis=0)) == 2
    )


def test_a_scale_serves_models_of_any_size_and_place(sprites):
    crate = box("crate", RED, (0, 0, 1), (2, 1, 1))
    assert sprites(pixels_per_unit=10).cells("default_0")[..., 3].sum() == pytest.approx(800, rel=0.01)
    with pytest.raises(OctaviewError, match=r"4,0.. pixels across"):
        sprites(pixels_per_unit=1000)
    crate.location.x = 500
    far = sprites(views=4)
    assert far.cells("default_2")[..., 3].sum() > 1700
    assert (centres(far.cells("default_0"), 0) - far.anchor("default_0"))[0, 0] == pytest.approx(
        500 * far.ours["pixels_per_unit"], abs=0.2
    )


@pytest.mark.parametrize("stage", ["Reading poses", "Rendering poses", None])
def test_the_scene_comes_back_as_it_was(tmp_path, renderer, stage):
    rig = signal()
    rig.pose.bones["arm"].rotation_euler.x = 0.3  # not keyed
    bpy.context.view_layer.update()
    before = data_dump.dump()
    settings = SpriteSettings(action=("Drop", "Wave"), poses=2, views=1, cell=16, renderer=renderer)
    steps = api.sprite_steps(tmp_path / "out", None, settings)
    for progress in steps:
        bpy.context.view_layer.update()  # as a window would
        if progress.stage == stage:
            steps.close()
    bpy.context.view_layer.update()
    assert not data_dump.differences(before, data_dump.dump())
    assert (tmp_path / "out").exists() == (stage is None)


def test_a_second_run_replaces_only_what_is_ours(sprites, tmp_path):
    crate = box("crate", RED, (0, 0, 0), (1, 1, 1))
    folder = sprites([crate], normals=True).path.parent
    api.bake(tmp_path, [crate], grid=2, size=16)
    (folder / "notes.txt").write_text("mine")
    assert sprites([crate], views=2).path.parent == folder
    left = {file.name.removeprefix("crate") for file in folder.iterdir()}
    assert {
        ".json",
        ".png",
        ".tres",
        "_animated.png",
        "_normal.png",
        "notes.txt",
    } <= left and "_n.png" not in left
    assert "source" not in Sheet(folder / "crate.json").ours
    for file in (folder / "crate.json", folder / "crate.tres"):
        ours = file.read_bytes()
        file.write_bytes(ours.replace(b"default", b"idle"))
        with pytest.raises(OctaviewError, match=f"{file.name}' was changed"):
            sprites([crate])
        file.write_bytes(ours)


def test_too_much_is_refused_before_any_rendering(tmp_path):
    signal()
    for settings, message in (
        ({"poses": 1000, "views": 20}, "20,000 sprites"),
        ({"cell": 2048, "views": 32}, "sheet"),
    ):
        stages = []
        with pytest.raises(OctaviewError, match=message):
            api.sprites(tmp_path / "out", action="Wave", on_progress=stages.append, **settings)
        assert (
            all("Rendering" not in progress.stage for progress in stages) and not (tmp_path / "out").exists()
        )


def test_the_button_takes_every_action_of_the_selection(tmp_path, scene):
    signal().select_set(True)
    panel = scene.octaview_sprites
    panel.views, panel.cell, panel.poses = 1, 16, 2

    def animations(**given):
        assert bpy.ops.octaview.sprites(directory=str(tmp_path), **given) == {"FINISHED"}
        return list(Sheet(tmp_path / "Rig/Rig.json").content["animations"])

    assert animations() == ["Drop_0", "Walk_0", "Wave_0"]
    panel.action.add().name = "Wave"
    assert animations() == ["Wave_0"]
    assert animations(action=[{"name": "Drop"}], views=2) == ["Drop_0", "Drop_1"]
    assert animations(frames="1-2") == ["default_0"]
    assert len(animations(preset="isometric", cell=16)) == 8
