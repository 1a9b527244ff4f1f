"""What other back ends and real graphics cards ask of us."""

import subprocess
import sys
from functools import cache

import bpy
import gpu
import models
import pytest
from octaview.blender.bake.raster.self_test import PIPELINE
from octaview.blender.gpu import context, drawing, probe
from octaview.blender.gpu.compiling import Uniforms, covering_viewport, drawing_shader
from octaview.blender.gpu.errors import Unsupported
from octaview.blender.screen.visibility.self_test import DEPTHS


@pytest.fixture(autouse=True)
def gpu_context():
    context.require_context()


def shader(source, constants=(), **options):
    uniforms = Uniforms(textures=(), constants=dict.fromkeys(constants, "INT"))
    return drawing_shader(uniforms, covering_viewport(), source, **options)


def test_depth_is_declared_as_written():
    """GLSL refuses a second declaration that differs from Blender's own."""
    source = "layout(depth_any) out float gl_FragDepth;\nvoid main() { gl_FragDepth = 0.5; }"
    assert shader(source, writes_depth=True)
    if gpu.platform.backend_type_get() == "OPENGL":
        with pytest.raises(Unsupported):
            shader(source)


@pytest.mark.parametrize(
    "code",
    [
        "int twice(int first) { return 2 * first; }",
        "float a = 0.0, first = 1.0;",
        "struct Pair { Rows first; };",
    ],
)
def test_a_name_shared_with_a_push_constant_is_refused_on_every_back_end(code):
    with pytest.raises(ValueError, match="first"):
        shader(code + "void main() {}", ["first"])


def test_a_push_constant_may_be_read():
    source = "/* int first */ void main() { colour = vec4(first == 1 ? first : 0); }"
    assert shader(source, ["first"], outputs=["colour"])


@pytest.mark.parametrize(("test", "most"), [(PIPELINE, 5000), (DEPTHS, 5000), (DEPTHS, 1000)])
def test_many_triangles_are_drawn_in_pieces_with_flushes_between(monkeypatch, test, most):
    flushes = []
    monkeypatch.setattr(drawing, "_flush", lambda target, real=drawing._flush: flushes.append(real(target)))
    assert test.wrong_share() == 0 and not flushes
    monkeypatch.setattr(drawing, "TRIANGLES_PER_FLUSH", most)
    assert test.wrong_share() == 0
    assert len(flushes) >= 2 * (9216 // most)  # the walls' triangles, in at least two pictures


def test_the_probe_that_other_systems_use():
    assert probe.Probe([probe.blender_trial()]).problem() == ""


def test_a_probe_that_hangs_is_given_up(monkeypatch):
    monkeypatch.setattr(probe, "_MOST_SECONDS", 0.1)
    hanging = probe.Probe([[sys.executable, "-c", "import time; time.sleep(600)"]])
    assert "did not start within" in hanging.problem()


def test_a_probe_that_nobody_asks_leaves_no_process(monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1])
    waiting = [sys.executable, "-c", "import time; time.sleep(600)"]
    monkeypatch.setattr(context, "_probe", cache(lambda: probe.Probe([waiting])))
    monkeypatch.setattr(context, "_has_context", lambda: False)
    for _ in range(2):
        with context.look_ahead():
            pass
    assert [process.returncode is not None for process in started] == [True, True]


@pytest.mark.skipif(not hasattr(gpu, "init"), reason="A render starts the GPU")
def test_a_gpu_that_does_not_start(bake, monkeypatch):
    def fail():
        raise SystemError("Failed to initialize GPU")

    models.add()
    monkeypatch.setattr(context, "_has_context", lambda: False)
    monkeypatch.setattr(gpu, "init", fail)
    assert bake(size=32, samples=1).renderer == "cycles"


def test_the_render_that_frees_metals_buffers_changes_nothing(bake, monkeypatch):
    models.lopsided_group()
    before, scenes, renders = bake(renderer="raster", name="Before"), len(bpy.data.scenes), []
    monkeypatch.setattr(gpu.platform, "backend_type_get", lambda: "METAL")
    monkeypatch.setattr(context, "_SECONDS_PER_RECYCLING", 0)
    monkeypatch.setattr(
        context, "_render_nothing", lambda real=context._render_nothing: renders.append(real())
    )
    assert (bake(renderer="raster").albedo == before.albedo).all()
    assert renders and len(bpy.data.scenes) == scenes
