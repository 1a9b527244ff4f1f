"""Presets, stored settings, exports and the add-on's life cycle."""

import json

import bpy
import models
import octaview
import pytest
from octaview import api
from octaview.blender.bake.forecast import forecast
from octaview.settings.presets import bake_settings
from octaview.ui.impostor.presets import preset_label


@pytest.fixture
def cube(scene):
    cube = bpy.context.view_layer.objects.active = models.add()
    cube.select_set(True)
    scene.octaview_bake.grid, scene.octaview_bake.size = 2, 32
    return cube


def test_a_saved_preset_serves_the_panel_and_the_api(scene, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    panel = scene.octaview_bake
    panel.grid, panel.maps = 9, {"lit", "depth"}
    bpy.ops.octaview.save_preset(preset="내 나무")
    assert bake_settings("내 나무") == bake_settings(grid=9, maps=["depth", "lit"])
    bpy.ops.octaview.use_preset(preset="mobile")
    bpy.ops.octaview.use_preset(preset="내 나무")
    assert (panel.grid, panel.size, panel.maps) == (9, 2048, {"lit", "depth"})
    for operator in (bpy.ops.octaview.save_preset, bpy.ops.octaview.remove_preset):
        with pytest.raises(RuntimeError, match="of your own"):
            operator(preset="mobile")
    bpy.ops.octaview.remove_preset(preset="내 나무")
    assert not list(tmp_path.rglob("*.json"))


def test_the_panel_names_its_preset_and_keeps_its_target(scene):
    panel = scene.octaview_bake
    assert preset_label(scene) == "Choose..."
    panel.target = {"godot", "unity"}
    bpy.ops.octaview.use_preset(preset="foliage")
    assert (preset_label(scene), panel.target) == ("Foliage", {"godot", "unity"})
    panel.samples += 1
    assert preset_label(scene) == "Foliage (changed)"
    bpy.ops.octaview.use_preset(preset="threejs")
    assert (preset_label(scene), panel.target) == ("three.js", {"threejs"})


def test_no_two_sections_of_the_tab_have_one_name():
    panels = [getattr(bpy.types, name) for name in dir(bpy.types) if name.startswith("OCTAVIEW_PT_")]
    labels = [panel.bl_label.casefold() for panel in panels if panel.bl_region_type == "UI"]
    assert len(set(labels)) == len(labels) > 10


def test_settings_and_relative_paths_survive_saving(cube, scene, tmp_path):
    panel = scene.octaview_bake
    panel.layout, panel.target, panel.directory = "full", {"godot"}, "//made"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.octaview.bake()
    sidecar = json.loads((tmp_path / "made/cube/cube.octaview.json").read_text())
    assert (sidecar["layout"], list(sidecar["targets"])) == ("full", ["godot"])
    assert [obj.name for obj in bpy.data.objects] == ["cube"]


def test_a_namesake_from_another_file_is_not_replaced(cube, tmp_path):
    for file in ("summer", "winter", "summer"):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / f"{file}.blend"))
        bpy.ops.octaview.bake()
    assert sorted(path.name for path in (tmp_path / "impostors").glob("[!.]*")) == ["cube", "winter_cube"]


def test_bake_check_and_swap_from_edit_mode(cube, scene, tmp_path):
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.octaview.bake(directory=str(tmp_path), place="IN_PLACE")
    assert cube.mode == "EDIT" and bpy.data.objects["cube impostor"].location == cube.location
    bpy.ops.octaview.check()
    assert "Turntable" in (tmp_path / "cube/cube_report.html").read_text()
    scene.camera = models.link("Camera", bpy.data.cameras.new("Camera"))
    with pytest.raises(RuntimeError, match="Leave Edit Mode"):
        bpy.ops.octaview.swap()
    bpy.ops.object.mode_set(mode="OBJECT")
    scene.octaview_bake.swap_distance = 10
    bpy.ops.octaview.swap()
    assert len(cube.modifiers) == 1
    bpy.ops.octaview.unswap()
    assert not cube.modifiers


def test_a_rebake_keeps_its_pivot(cube, tmp_path):
    other = models.add(location=(5, 0, 0))
    other.select_set(True)
    bpy.ops.octaview.bake(directory=str(tmp_path))
    bpy.context.view_layer.objects.active = other
    bpy.ops.octaview.rebake()
    assert api.Impostor.open(tmp_path / "cube/cube.octaview.json").sidecar.pivot == [0, 0, 0]


def test_an_export_adds_targets_and_ships_no_local_path(cube, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    baked = api.bake(tmp_path, grid=2, size=32, target=["godot"])
    for _ in range(2):
        exported = api.export(baked.path, "threejs", "blender")
    assert set(exported.sidecar.targets) == {"godot", "threejs", "blender"}
    files = [baked.path.parent / name for name in exported.sidecar.files()]
    assert {*files, baked.path} == {path for path in baked.path.parent.rglob("*") if path.is_file()}
    assert not [path for path in files if str(tmp_path).encode() in path.read_bytes()]


def test_the_forecast_names_the_node_and_bounds_the_selection(cube):
    cube.data.materials.append(models.material(lambda nodes: nodes.TexNoise(nodes.TexCoord(out="Window"))))
    models.add(location=(50, 0, 0))
    expected = forecast(bpy.context.evaluated_depsgraph_get(), [cube])
    assert "Noise Texture" in expected.needs_cycles and expected.hull.radius == pytest.approx(3**0.5)


def test_every_setting_has_a_tooltip(scene):
    for group in (scene.octaview_bake, scene.octaview_screen, scene.octaview_library):
        for setting in group.bl_rna.properties:
            described = setting.description or (
                setting.type == "ENUM" and all(i.description for i in setting.enum_items)
            )
            assert described or setting.type == "POINTER" or setting.identifier == "name", setting.identifier


def test_disabling_leaves_nothing_behind():
    def handlers():
        lists = (getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers))
        return [
            f for each in lists if isinstance(each, list) for f in each if f.__module__.startswith("octaview")
        ]

    count = len(handlers())
    octaview.unregister()
    try:
        assert count and not handlers()
        assert not [
            name
            for name in (*dir(bpy.types), *bpy.types.Scene.bl_rna.properties.keys())
            if "octaview" in name.lower()
        ]
    finally:
        octaview.register()
    assert len(handlers()) == count
