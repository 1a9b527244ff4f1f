"""Beside another add-on's handlers, pictures are the same, and the handlers are neither called nor moved."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import bpy
import models
import near_meshes
import numpy as np
import pytest
import shots
from octaview import api
from octaview.blender.handlers import render_sets_off_handlers
from octaview.blender.like_this import backend_arguments
from octaview.blender.scene.elsewhere import worker_renders
from octaview.errors import OctaviewError
from octaview.settings.presets import bake_settings

RENDER_EVENTS = [name for name in dir(bpy.app.handlers) if name.startswith("render_")]


@contextmanager
def listening(events=RENDER_EVENTS):
    """Gives the names of the scenes that a handler is called for."""
    assert not render_sets_off_handlers()
    heard = []

    def listen(scene, *_):
        heard.append(getattr(scene, "name", scene))

    for event in events:
        getattr(bpy.app.handlers, event).append(listen)
    try:
        yield heard
    finally:
        for event in events:
            getattr(bpy.app.handlers, event).remove(listen)


def textured(picture):
    return models.material(lambda nodes: nodes.TexImage(image=picture))


def link_a_cone(folder, material=None):
    material = material or models.paint((0.1, 0.2, 0.9), Roughness=0.2)
    theirs = models.link("Theirs", models.mesh("cone", material))
    bpy.data.libraries.write(str(folder / "kit.blend"), {theirs})
    bpy.data.batch_remove([theirs.data.materials[0], theirs.data, theirs])
    with bpy.data.libraries.load(str(folder / "kit.blend"), link=True) as (_, loaded):
        loaded.objects = ["Theirs"]
    bpy.context.scene.collection.objects.link(loaded.objects[0])


def what_no_file_holds(folder):
    """A linked model, paint, an image that was never saved, and a driver that needs a script."""
    link_a_cone(folder)
    noise = np.random.default_rng(0).random((8, 8, 4))
    models.image(noise).save(filepath=str(folder / "paint.png"))
    painted = bpy.data.images.load(str(folder / "paint.png"))
    painted.pixels.foreach_set(noise[::-1].astype(np.float32).ravel())
    models.add("cube", (2.5, 0, 0), textured(painted))
    models.add("card", (-2.5, 0, 0), models.cut_out(models.leaf_image(colour=(0, 1, 0))))
    models.add("card", (0, 0, -2.5), textured(models.image(noise, float_buffer=True)))

    driven = models.add("cube", material=models.paint((1, 0, 0)))
    driven.driver_add("location", 2).driver.expression = "height()"


@pytest.fixture
def scripts(monkeypatch):
    monkeypatch.setitem(bpy.app.driver_namespace, "height", lambda: 2.5)
    paths = bpy.context.preferences.filepaths
    before, paths.use_scripts_auto_execute = paths.use_scripts_auto_execute, True
    yield
    paths.use_scripts_auto_execute = before


def test_a_cycles_bake(bake, tmp_path, scripts):
    what_no_file_holds(tmp_path)
    settings = {"renderer": "cycles", "views": 4, "size": 64, "samples": 2, "maps": ["lit"]}
    alone, before = bake(**settings), shots.data_blocks()
    with listening([*RENDER_EVENTS, "frame_change_pre", "frame_change_post"]) as heard:
        beside = bake(**settings)
    assert set(heard) <= {"Scene"} and shots.data_blocks() == before
    assert bpy.data.images["paint.png"].is_dirty
    for name in alone.maps:
        assert (alone.images[name] == beside.images[name]).all(), name


@pytest.mark.slow
def test_a_near_mesh_of_a_linked_material(tmp_path):
    link_a_cone(tmp_path, models.material(lambda n: n.TexChecker(n.TexCoord(out="UV"), (1, 0, 0, 1))))
    before = shots.data_blocks()
    near_meshes.written(tmp_path / "alone.glb")
    with listening() as heard:
        near_meshes.written(tmp_path / "beside.glb")
    assert not heard and shots.data_blocks() == before
    alone, beside = ((tmp_path / name).read_bytes() for name in ("alone.glb", "beside.glb"))
    assert b"baseColorTexture" in alone and alone == beside


@pytest.mark.filterwarnings("ignore:load.*does not contain")
def test_a_library_that_has_lost_the_model_is_named(bake, tmp_path):
    link_a_cone(tmp_path)
    bpy.data.libraries.write(str(tmp_path / "other.blend"), {models.mesh()})
    (tmp_path / "other.blend").replace(tmp_path / "kit.blend")
    with listening(), pytest.raises(OctaviewError, match=r"kit\.blend"):
        bake(renderer="cycles")


def test_visibility_and_an_annotated_picture(tmp_path):
    shots.add_camera(size=(64, 48))
    shots.animate(models.add("cube", (0, -2, 0)), "location", {1: (0, -2, 0), 2: (1, -2, 0)})
    models.add("sphere", (1, 1, 0), models.paint((0, 1, 0)))
    shots.link("Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=(1, 0, 0))

    def project(name):
        options = {"frames": "1-2", "visibility": True, "renderer": "cycles", "annotate": tmp_path / name}
        return api.project(**options).text("json"), shots.read_image(tmp_path / name.replace("#", "2"))

    alone = project("alone#.png")
    with listening() as heard:
        beside = project("beside#.png")
    assert not heard and beside[0] == alone[0] and (beside[1] == alone[1]).all()


def test_a_cancel_ends_the_other_blender(tmp_path, monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1])
    models.add()
    before = shots.data_blocks()
    with listening():
        steps = api.bake_steps(tmp_path / "out", None, bake_settings(renderer="cycles", grid=2, size=16))
        while not any("render" in process.args for process in started):
            next(steps)
        steps.close()
    assert started[-1].returncode is not None
    assert shots.data_blocks() == before and not (tmp_path / "out").exists()


def test_another_blender_that_fails_is_named(bake, monkeypatch):
    monkeypatch.setattr(worker_renders, "worker_like_this_blender", lambda: [sys.executable, "-c", ""])
    models.add()
    with listening(), pytest.raises(OctaviewError, match="did not start"):
        bake(renderer="cycles")


def test_the_gpu_starts_unheard(tmp_path):
    script = f"""import bpy, runpy
runpy.run_path({str(Path(__file__).parents[1] / "conftest.py")!r})
from octaview import api
heard = []
for event in {[*RENDER_EVENTS, "frame_change_pre"]}:
    getattr(bpy.app.handlers, event).append(lambda scene, *_: heard.append(scene))
api.bake({str(tmp_path)!r}, renderer="raster", grid=2, size=16, samples=1)
assert set(heard) <= {{bpy.context.scene}}, heard
"""
    options = ["-b", "--factory-startup", *backend_arguments(), "--python-exit-code", "1", "--python-expr"]
    start = [bpy.app.binary_path, *options] if bpy.app.binary_path else [sys.executable, "-c"]
    subprocess.run([*start, script], check=True, stdin=subprocess.DEVNULL)
    assert list(tmp_path.glob("*/*_albedo.png"))
