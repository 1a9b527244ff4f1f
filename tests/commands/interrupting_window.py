"""Run in a Blender window: interrupts a Cycles bake in every way, and records what is left each time."""

import json
import runpy
from pathlib import Path

import bpy

driver = runpy.run_path(str(Path(__file__).with_name("window_driver.py")))
folder, press, octaview = (driver[name] for name in ("folder", "press", "octaview"))
KINDS = ("scenes", "objects", "meshes", "materials", "node_groups", "worlds", "cameras")
report = {}


def state():
    nodes = len(bpy.data.materials["Material"].node_tree.nodes)
    names = {kind: sorted(getattr(bpy.data, kind).keys()) for kind in KINDS}
    return [names, nodes, (folder / "never").exists()]


def windows():
    return bpy.context.window_manager.windows


def is_busy():
    return any(
        "OCTAVIEW" in operator.bl_idname for window in windows() for operator in window.modal_operators
    )


def start_bake():
    press(
        bpy.ops.octaview.bake, "INVOKE_DEFAULT", renderer="cycles", grid=32, directory=str(folder / "never")
    )
    while state()[:2] == report["start"][:2]:
        yield
    yield
    assert is_busy()


def save():
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "saved.blend"))
    yield


def keys_in_second_window():
    second = windows()[1]
    for event in (("MOUSEMOVE", "NOTHING"), ("DEL", "PRESS")):
        second.event_simulate(*event, x=200, y=200)
        yield
        yield
    assert is_busy()
    (folder / "saved.blend").unlink()
    second.event_simulate("S", "PRESS", x=200, y=200, ctrl=True)
    for _ in range(10):
        yield
    assert (folder / "saved.blend").exists()


def undo():
    press(bpy.ops.ed.undo)
    yield


def render(*mode):
    press(bpy.ops.render.render, *mode)
    yield
    while bpy.app.is_job_running("RENDER"):
        yield


def second_job():
    from octaview import api

    api.bake(folder / "second", grid=2, size=32, renderer="cycles", samples=1)
    yield


def switch_scene():
    window = windows()[0]
    window.scene = bpy.data.scenes["Other"]
    while is_busy():
        yield
    window.scene = bpy.data.scenes["Scene"]


def session():
    octaview.register()
    scene = bpy.context.scene
    scene.render.engine, scene.render.resolution_percentage = "CYCLES", 2
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
    bpy.context.preferences.view.render_display_type = "NONE"
    bpy.context.preferences.filepaths.save_version = 0
    bpy.data.orphans_purge()  # which a saved file would lack
    bpy.data.scenes.new("Other")
    driver["viewport"]()["area"].spaces[0].overlay.show_overlays = False  # the floor is slow to draw
    press(bpy.ops.wm.window_new)
    yield
    press(bpy.ops.ed.undo_push)
    report["start"] = state()
    for name, interrupt in {
        "save": save(),
        "second window": keys_in_second_window(),
        "undo": undo(),
        "render": render(),
        "render in a thread": render("INVOKE_DEFAULT"),
        "second job": second_job(),
        "switch scene": switch_scene(),
    }.items():
        press(bpy.ops.ed.undo_push)
        yield from start_bake()
        yield from interrupt
        report[name] = state()
        while is_busy():
            yield

    press(bpy.ops.ed.undo_push)
    press(bpy.ops.ed.undo)
    yield from start_bake()
    press(bpy.ops.ed.redo)
    report["redo"] = state()
    while is_busy():
        yield
    yield from start_bake()
    octaview.unregister()
    yield
    yield
    report["disable"] = state()
    bpy.ops.wm.open_mainfile(filepath=str(folder / "saved.blend"), load_ui=False)
    yield
    report["saved file"] = state()
    (folder / "report.json").write_text(json.dumps(report))


driver["drive"](session())
