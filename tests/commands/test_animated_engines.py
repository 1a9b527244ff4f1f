"""Animated impostors in Godot and three.js, and in the stand-ins for Unreal and Unity."""

import json
import shutil

import numpy as np
import pytest
from browser import LOWEST_THREE, THREE_VERSION, browser_page, call, three_page, with_pictures
from engines import SCENES, run_godot
from hlsl_engines.pictures import Shot, Stage
from hlsl_engines.unity_project import unity_parts
from hlsl_engines.unreal_editor import Editor
from hlsl_engines.unreal_graph import unreal_parts
from PIL import Image
from signal_poses import DROP, STILL_CASES, TIMED_CASES, WAVE, arm_angle, slope

pytestmark = pytest.mark.linux


@pytest.fixture(scope="module")
def signal(blender5, tmp_path_factory):
    folder = tmp_path_factory.mktemp("animated")
    blender5.run_script(SCENES / "make_animated.py", folder)
    return folder / "signal"


def assert_poses(pictures, angles):
    """The arm, and its shadow, which lies in the upper right."""
    assert list(map(arm_angle, pictures)) == pytest.approx(angles, abs=0.06)
    shadows = [picture[:60, 128:, :3].max(-1) < 0.6 * picture[2, -2, 0] for picture in pictures]
    assert list(map(slope, shadows)) == pytest.approx(angles, abs=0.15)


@pytest.mark.parametrize(
    "method",
    [
        "gl_compatibility",
        *(pytest.param(each, marks=pytest.mark.slow) for each in ("forward_plus", "mobile")),
    ],
)
def test_godot_plays_them(signal, tmp_path, method):
    cases, angles = zip(*STILL_CASES, strict=True)
    running = [{"material": {"clip": 1, "speed": 1, "phase": 0.1}}, {}, {}, {}]
    shutil.copytree(signal / "godot", tmp_path / "signal")
    shutil.copy(SCENES / "animated.gd", tmp_path)
    (tmp_path / "cases.json").write_text(json.dumps([*cases, *running]))
    run_godot(tmp_path, "--headless", "--import")
    window = (
        "--rendering-method",
        method,
        "--resolution",
        "64x64",
        "--fixed-fps",
        "12",
        "--script",
        "animated.gd",
    )
    assert 'clips ["Drop", "Wave"]' in run_godot(tmp_path, *window, start=["xvfb-run", "-a"])
    pictures = [np.asarray(Image.open(tmp_path / f"{index}.png")) for index in range(len(cases) + 4)]
    assert_poses(pictures[:-4], angles)
    played = np.array(list(map(arm_angle, pictures[-4:])))
    assert np.roll(played, -played.argmax()) == pytest.approx(WAVE, abs=0.06)


@pytest.mark.parametrize("many", ["instancedMesh", "crowd"])
def test_threejs_plays_them(signal, many):
    named = {"material": {"clip": "Wave", "speed": 0, "phase": 0.25}}, WAVE[1]
    cases, angles = zip(*STILL_CASES, *TIMED_CASES, named, strict=True)
    with three_page(signal) as page:
        assert_poses(call(page, "animated.js", "play", cases, many), angles)


@pytest.mark.parametrize(("grid", "version"), [(8, THREE_VERSION), (7, THREE_VERSION), (8, LOWEST_THREE)])
def test_a_crowd_looks_as_instances_do(signal, tmp_path, grid, version):
    """With a grid of 8 the shader crops a card to four corners, and with a coarser one it does not."""
    shutil.copytree(signal / "threejs", tmp_path / "threejs")
    path = tmp_path / "threejs/signal.octaview.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"grid": grid}))
    with three_page(tmp_path, version=version) as page:
        crowd, instances = (
            call(page, "animated.js", "gather", f"threejs/{path.name}", many)
            for many in ("crowd", "instancedMesh")
        )
    none, three, two, clone = pictures = np.array(crowd["pictures"], int)
    assert (abs(pictures - instances["pictures"]).max(-1) > 2).sum() < 10
    assert (three != none).any(-1).sum() > (two != none).any(-1).sum() > 200
    assert (clone == two).all() and crowd["box"] == pytest.approx(instances["box"], abs=1e-4)


def test_the_viewer_plays_them_and_can_stop(signal):
    def angle_after(milliseconds):
        page.clock.run_for(milliseconds)
        return arm_angle(with_pictures(page.evaluate("document.querySelector('canvas').toDataURL()")))

    with browser_page() as page:
        page.clock.install()
        page.goto((signal / "threejs/viewer.html").as_uri())
        page.wait_for_selector("body[data-ready]", state="attached")
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 5)
        page.select_option("#clip", "Wave")
        # The page draws every 16 ms, so steps as long as a pose (83 ms) could pass over one.
        played = [angle_after(48) for _ in range(7)]
        assert np.ptp(played) > 0.9 > np.ptp(DROP)
        page.uncheck("#play", force=True)
        assert angle_after(20) == angle_after(83) == angle_after(83)


@pytest.mark.parametrize("engine", ["unreal", "unity"])
def test_the_hlsl_shaders_play_them(signal, tmp_path, engine):
    if engine == "unity":
        axes, parts = np.array([[-1, 0, 0], [0, 0, 1], [0, -1, 0]]), unity_parts(tmp_path, signal / engine)
    else:
        card = Editor().run(signal / engine).asset("SM_signal_Impostor")
        axes, parts = np.diag([100, -100, 100]), unreal_parts(tmp_path, card)
    cases, angles = zip(*STILL_CASES, *TIMED_CASES, strict=True)
    shots = [
        Shot(
            (0, -1, 0),
            parallel=True,
            seconds=case.get("seconds", 0),
            own=np.subtract(case.get("own", (0, 1, 0)), (0, 1, 0)),
            controls={key.title(): value for key, value in case["material"].items()},
        )
        for case in cases
    ]
    pictures = Stage(tmp_path, axes, np.array([[-1, 0, 0], [1, 0, 3]])).draw(
        [(shot, parts) for shot in shots]
    )
    assert list(map(arm_angle, pictures[:, ::-1, :, :3])) == pytest.approx(angles, abs=0.06)
