"""A driver that draws wrongly, or fails, is found out, and Cycles takes over."""

import bpy
import data_dump
import gpu
import models
import numpy as np
import pytest
from octaview import api
from octaview.atlas.maps import MEASURED_MAPS
from octaview.blender.bake.measuring import ImpostorCamera
from octaview.blender.bake.raster import pages
from octaview.blender.bake.raster.renderer import RasterRenderer
from octaview.blender.bake.raster.self_test import PIPELINE, SCANLINES
from octaview.blender.bake.shader_self_test import IMPOSTOR_SHADER
from octaview.blender.gpu import compiling, context, drawing, self_tests, tables
from octaview.blender.gpu.errors import Unsupported
from octaview.blender.screen.visibility.self_test import DEPTHS
from octaview.core.impostor.inspection import square_views
from octaview.core.impostor.scores import Score
from octaview.errors import OctaviewError
from octaview.files.user_folders import SELF_TESTS_UNDER_WAY
from octaview.steps import finish
from shots import add_camera, add_card

SMALL = {"layout": "ring", "views": 1, "size": 32, "samples": 4}


@pytest.fixture(autouse=True)
def new_user(tmp_path, monkeypatch):
    """For whom no self-test has run."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(self_tests, "_passed_here", set())
    context.require_context()


@pytest.fixture
def miscompile(monkeypatch):
    """Have every shader compiled with one piece of its source changed."""

    def install(right, wrong):
        class Info:
            def __init__(self):
                self.real = gpu.types.GPUShaderCreateInfo()

            def __getattr__(self, name):
                method = getattr(self.real, name)
                is_source = name.endswith("_source")
                return (lambda source: method(source.replace(right, wrong))) if is_source else method

        monkeypatch.setattr(compiling, "GPUShaderCreateInfo", Info)
        monkeypatch.setattr(compiling, "_compiled", lambda info, real=compiling._compiled: real(info.real))

    return install


def break_state(monkeypatch, setter, value):
    real = getattr(gpu.state, setter)
    monkeypatch.setattr(gpu.state, setter, lambda _: real(value))


def half_hidden_card():
    add_camera(size=(80, 60), type="ORTHO", ortho_scale=8)
    card, screen = add_card("Card"), add_card("Screen")
    bpy.context.view_layer.update()
    camera = bpy.context.scene.camera.matrix_world
    screen.location += camera.col[0].xyz + camera.col[2].xyz
    return card


def test_the_doctor_passes_this_driver_and_leaves_the_file_alone():
    cube = models.add(material=models.cut_out(models.leaf_image()))
    cube.keyframe_insert("location")
    bpy.context.view_layer.update()
    cube.location.x = 3  # not keyed, so a careless update would lose it
    bpy.context.view_layer.update()
    before = data_dump.dump()
    diagnosis = api.doctor()
    assert diagnosis.passed, diagnosis.text()
    assert {"Baking", "Visibility", "Impostor shader"} <= diagnosis.problems.keys()
    for fact in (bpy.app.version_string, gpu.platform.backend_type_get(), gpu.platform.renderer_get()):
        assert fact in diagnosis.text()
    bpy.context.view_layer.update()
    assert cube.location.x == 3
    assert not data_dump.differences(before, data_dump.dump())


@pytest.mark.skipif(bpy.app.version < (5, 0), reason="There is one working space")
def test_the_files_working_space_fails_no_driver():
    bpy.ops.wm.set_working_color_space(working_space="ACEScg")
    assert PIPELINE.run() == 0


@pytest.mark.parametrize(
    ("test", "right", "wrong"),
    [
        (PIPELINE, "discard;", ""),
        (PIPELINE, "gl_InstanceID", "0"),
        (PIPELINE, "1.0 - gl_FragCoord.z", "1.0 - 0.9 * gl_FragCoord.z"),
        (PIPELINE, "vec3(2.4)", "vec3(2.0)"),
        (PIPELINE, "hash & 0xFFFFu) + 0.5) / 65536.0)", "0u)) / 65536.0) * 0.1"),
        (PIPELINE, "cross(normal, tangent)", "cross(tangent, normal)"),
        (SCANLINES, "height > imageLoad(page, pixel).x", "true"),
        (SCANLINES, "g_backfacing && culls != 0", "false"),
        (DEPTHS, "gl_FrontFacing", "!gl_FrontFacing"),
        (DEPTHS, "(seen_depth - view.x) / (view.y - view.x)", "gl_FragCoord.z"),
        (IMPOSTOR_SHADER, "frame.gain = 2.0", "frame.gain = 1.0"),
    ],
    ids=lambda value: getattr(value, "name", value)[:20],
)
def test_a_miscompiled_shader_is_caught(miscompile, test, right, wrong):
    miscompile(right, wrong)
    with pytest.raises(Unsupported, match=f"'{test.name}' wrongly"):
        test.require()


@pytest.mark.parametrize(
    ("test", "exact", "coarse"),
    [
        (PIPELINE, "2.0 * pixel.xy /", "2.0 * (round(pixel.xy * 16.0) / 16.0) /"),
        (DEPTHS, "vec4(clip.xy,", "vec4(round(clip.xy / clip.w * 640.0) / 640.0 * clip.w,"),
    ],
    ids=["baking", "visibility"],
)
def test_a_driver_may_snap_vertices_to_a_sixteenth_of_a_pixel(miscompile, test, exact, coarse):
    """That is the least precision that OpenGL and Vulkan allow."""
    miscompile(exact, coarse)
    assert test.wrong_share() <= test.allowed_share / 2


def test_a_broken_depth_test_hands_a_bake_to_cycles(tmp_path, monkeypatch):
    models.add()
    break_state(monkeypatch, "depth_test_set", "ALWAYS")
    impostor = api.bake(tmp_path / "auto", **SMALL)
    assert impostor.sidecar.renderer == "cycles" and "self-test 'Baking' wrongly" in impostor.summary
    with pytest.raises(OctaviewError, match=r"wrongly.*Use 'auto' or 'cycles'"):
        api.bake(tmp_path / "raster", renderer="raster", **SMALL)
    assert not (tmp_path / "raster").exists()


@pytest.mark.parametrize("height", ["0.5", "0.0"], ids=["a wrong picture", "an empty one"])
def test_a_self_test_that_another_process_began_still_decides(tmp_path, monkeypatch, miscompile, height):
    models.add()
    monkeypatch.setenv(SELF_TESTS_UNDER_WAY, "1")
    miscompile("1.0 - gl_FragCoord.z", height)
    impostor = api.bake(tmp_path, **SMALL)
    assert impostor.sidecar.renderer == "cycles" and "self-test 'Baking' wrongly" in impostor.summary


@pytest.mark.parametrize(("wrong_share", "raised"), [(1.0, Unsupported), (0.0, ValueError)])
def test_an_early_fault_is_blamed_on_a_driver_that_fails_the_self_test(monkeypatch, wrong_share, raised):
    monkeypatch.setenv(SELF_TESTS_UNDER_WAY, "1")
    drawn = []
    with pytest.raises(raised), self_tests.SelfTest("Made up", lambda: wrong_share, 0.5).required():
        drawn.append(np.nan)
        int(drawn[0])
    assert drawn


def test_a_broken_depth_test_hands_visibility_to_cycles(monkeypatch):
    card = half_hidden_card()
    break_state(monkeypatch, "depth_test_set", "ALWAYS")
    track = api.project([card], visibility=True)
    assert [row["visible"] for row in track.rows()] == [0.5]
    assert "self-test 'Visibility' wrongly" in track.notes[0]
    with pytest.raises(OctaviewError, match=r"wrongly.*Use Cycles"):
        api.project([card], visibility=True, renderer="raster")


def test_a_wrong_impostor_shader_does_not_decide_a_check(tmp_path, miscompile):
    models.add("sphere")
    impostor = api.bake(tmp_path, grid=4, size=128, samples=4)
    miscompile("vec4(hit.albedo, 1.0)", "vec4(0.0)")
    center = np.zeros(3)
    camera = ImpostorCamera(impostor.sidecar, impostor.read_maps(*MEASURED_MAPS), center)
    views = square_views(center, impostor.sidecar.radius, 16, np.array([(0.0, -1.0, 0.0)]))
    pictures = finish(camera.pictures(views, "nearest"))
    assert Score.of(finish(camera.pictures_of_nodes("", views, "nearest")), pictures).wrong_pixels == 0


def test_a_pass_is_remembered_for_one_driver_and_one_source(monkeypatch):
    runs = []
    test = self_tests.SelfTest("Counted", lambda: runs.append(1) or 0.0, 0.0)

    def runs_after_a_restart():
        self_tests._passed_here.clear()
        test.require()
        test.require()
        return len(runs)

    assert [runs_after_a_restart(), runs_after_a_restart()] == [1, 1]
    monkeypatch.setattr(gpu.platform, "version_get", lambda: "A newer driver")
    assert [runs_after_a_restart(), runs_after_a_restart()] == [2, 2]
    monkeypatch.setattr(self_tests, "_sources_digest", lambda: b"other shaders")
    assert [runs_after_a_restart(), runs_after_a_restart()] == [3, 3]
    monkeypatch.setenv("XDG_CACHE_HOME", __file__)  # nothing can be written below a file
    assert [runs_after_a_restart(), runs_after_a_restart()] == [4, 5]


def test_the_doctor_withdraws_a_pass(tmp_path, monkeypatch):
    models.add()
    assert api.bake(tmp_path / "before", **SMALL).sidecar.renderer == "raster"
    break_state(monkeypatch, "face_culling_set", "NONE")
    assert "FAILED" in api.doctor().text()
    assert api.bake(tmp_path / "after", **SMALL).sidecar.renderer == "cycles"


@pytest.mark.parametrize("module", [tables, drawing])
def test_a_texture_that_the_driver_refuses(tmp_path, monkeypatch, module):
    class TooLarge:
        def __new__(cls, size, **options):
            return gpu.types.GPUTexture((1 << 20, 1 << 20), format=options["format"])

    card = half_hidden_card()
    PIPELINE.require()
    DEPTHS.require()
    monkeypatch.setattr(module, "GPUTexture", TooLarge)
    impostor = api.bake(tmp_path, [models.add(location=(50, 0, 0))], **SMALL)
    assert impostor.sidecar.renderer == "cycles" and "the graphics driver failed" in impostor.summary
    track = api.project([card], visibility=True)
    assert [row["visible"] for row in track.rows()] == [0.5] and "driver failed" in track.notes[0]


def test_a_driver_that_stops_answering_in_the_middle_of_a_bake(bake, monkeypatch):
    models.lopsided_group()
    settings = {"views": 20, "size": 80, "samples": 1}
    monkeypatch.setattr(pages, "_MOST_PATCHES", 8)
    by_cycles = bake(renderer="cycles", name="Cycles", **settings)
    PIPELINE.require()

    def render(self, views, real=RasterRenderer.render):
        for layers in real(self, views):
            yield layers and {name: 1 - values for name, values in layers.items()}
            # After a reset, reads leave their buffers as they are.
            monkeypatch.setattr(drawing, "shared_buffer", lambda values: tables.shared_buffer(values.copy()))

    monkeypatch.setattr(RasterRenderer, "render", render)
    baked = bake(**settings)
    assert baked.renderer == "cycles" and (baked.albedo == by_cycles.albedo).all()
