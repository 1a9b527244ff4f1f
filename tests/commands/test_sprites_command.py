"""`octaview sprites`, and its sheets in PixiJS, Phaser and Godot."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
from browser import browser_page, npm_package, with_pictures
from engines import SCENES, run_godot
from PIL import Image

ROOT = Path(__file__).parents[2]
ODD = 'Wave "é" \\'
POSES = [("Drop_0", 0), ("Drop_1", 2), (f"{ODD}_0", 1), (f"{ODD}_2", 2)]
MAKE = f"""
import sys; sys.path[:0] = {[str(ROOT / "scripts"), str(ROOT / "tests")]}
import checkout, moving_models
bpy.ops.wm.read_homefile(use_empty=True)
moving_models.signal()
bpy.data.actions["Wave"].name = {ODD!r}
bpy.ops.wm.save_as_mainfile(filepath="library/signal.blend")
"""
PIXI = """async (poses) => {
  const sheet = await PIXI.Assets.load('/signal/signal.json'), app = new PIXI.Application();
  await app.init({ width: 64 * poses.length, height: 128, backgroundAlpha: 0, autoStart: false });
  poses.forEach(([name, pose], index) => {
    const sprite = app.stage.addChild(new PIXI.AnimatedSprite(sheet.animations[name]));
    sprite.updateAnchor = true;
    sprite.gotoAndStop(pose);
    sprite.position.set(32 + 64 * index, 96);
  });
  app.render();
  return app.canvas.toDataURL();
}"""
PHASER = """(poses) => new Promise((resolve) => new Phaser.Game({
  type: Phaser.WEBGL, width: 64 * poses.length, height: 128, transparent: true, audio: { noAudio: true },
  scene: {
    preload() { this.load.atlas('signal', '/signal/signal.png', '/signal/signal.json'); },
    create() {
      const { animations } = this.textures.get('signal').customData;
      poses.forEach(([name, pose], index) => {
        const frames = animations[name].map((frame) => ({ key: 'signal', frame }));
        this.anims.create({ key: `${index}`, frames });
        this.add.sprite(32 + 64 * index, 96).play({ key: `${index}`, startFrame: pose }).anims.pause();
      });
      this.game.events.once('postrender', () => resolve(this.game.canvas.toDataURL()));
    },
  },
}))"""


def sprites(blender, folder, *arguments):
    command = [sys.executable, ROOT / "scripts/octaview", "sprites", "library", *map(str, arguments)]
    return subprocess.run(
        command, env=blender.environment(), cwd=folder, capture_output=True, encoding="utf-8"
    )


USUAL = "--action", "Drop", "--action", ODD, "--poses", 3, "--preset", "isometric", "--views", 3, "--cell", 40


@pytest.fixture(scope="module")
def folder(blender5, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sprites")
    (folder / "library").mkdir()
    blender5.run_code(MAKE, folder)
    (folder / "library/broken.glb").write_text("no model")
    done = sprites(blender5, folder, "-o", "out", *USUAL)
    assert (done.returncode, done.stdout) == (1, f"{folder / 'out/signal/signal.json'}\n"), done.stderr
    return folder


def expected(folder):
    """Premultiplied, with the pivots where the engines are told to put them."""
    content = json.loads((folder / "signal.json").read_text("utf-8"))
    sheet, picture = Image.open(folder / "signal.png"), Image.new("RGBA", (64 * len(POSES), 128))
    for index, (name, pose) in enumerate(POSES):
        frame = content["frames"][content["animations"][name][pose]]
        x, y, w, h = frame["frame"].values()
        left, top = (round(frame["spriteSourceSize"][key] - 40 * frame["anchor"][key]) for key in "xy")
        picture.paste(sheet.crop((x, y, x + w, y + h)), (32 + 64 * index + left, 96 + top))
    assert picture.getbbox()[3] in range(97, 102)  # the post stands on the pivot
    return premultiplied(np.asarray(picture))


def premultiplied(picture):
    return np.dstack([picture[..., :3] * (picture[..., 3:] / 255), picture[..., 3]])


def test_a_rerun_skips_what_is_current_and_names_what_is_unknown(blender5, folder):
    assert "0 baked, 1 up to date, 1 failed" in sprites(blender5, folder, "-o", "out", *USUAL).stderr
    refused = sprites(blender5, folder, "-o", "out", "--action", "Fly")
    assert refused.returncode == 1 and "no action 'Fly'. It has 'Drop', 'Walk', 'Wave" in refused.stderr
    for wrong in (("--frames", "9-1"), ("--frames", "1-9", "--action", "Drop"), ("--preset", "godot")):
        assert sprites(blender5, folder, "-o", "out", *wrong).returncode == 2
    assert str(folder) not in (folder / "out/signal/signal.json").read_text("utf-8")


def test_the_preview_plays_every_pose_in_time(folder):
    preview, pictures, times = Image.open(folder / "out/signal/signal_animated.png"), set(), []
    for index in range(preview.n_frames):
        preview.seek(index)
        pictures.add(preview.tobytes())
        times.append(preview.info["duration"])
    assert preview.size == (120, 40) and times == [83] * 3 + [111] * 3 and len(pictures) >= 4


@pytest.mark.linux
@pytest.mark.parametrize(
    ("package", "version", "code"),
    [("pixi.js", "8.23.0", PIXI), ("phaser", "4.3.0", PHASER)],
    ids=["pixi", "phaser"],
)
def test_a_web_engine_shows_each_pose_on_its_pivot(folder, package, version, code):
    def serve(route):
        path = folder / "out" / unquote(urlsplit(route.request.url).path)[1:]
        route.fulfill(path=path) if path.is_file() else route.fulfill(content_type="text/html", body="<body>")

    with browser_page() as page:
        page.context.route("**/*", serve)  # answered from disk: no request leaves the browser
        page.goto("http://localhost/")
        page.add_script_tag(path=npm_package(package, version) / f"dist/{package.removesuffix('.js')}.min.js")
        picture = with_pictures(page.evaluate(code, POSES))
    assert np.abs(premultiplied(picture) - expected(folder / "out/signal")).max() <= 3


def in_godot(sheet, project, scale=1):
    shutil.copytree(sheet, project / "art/signal")
    shutil.copy(SCENES / "sprites.gd", project)
    shots = {"resource": "res://art/signal/signal.tres", "poses": POSES, "scale": scale}
    (project / "shots.json").write_text(json.dumps(shots))
    run_godot(project, "--headless", "--import")
    window = "--rendering-method", "gl_compatibility", "--resolution", "64x64", "--script", "sprites.gd"
    printed = run_godot(project, *window, start=["xvfb-run", "-a"])
    return np.asarray(Image.open(project / "0.png")), printed


@pytest.mark.linux
def test_godot_shows_each_pose_on_its_pivot(folder, tmp_path):
    picture, printed = in_godot(folder / "out/signal", tmp_path)
    assert np.abs(picture - expected(folder / "out/signal")).max() <= 3
    assert "plays Drop_0 12.0 false" in printed and f"plays {ODD}_2 9.0 true" in printed


@pytest.mark.slow
@pytest.mark.linux
def test_godot_does_not_filter_pixel_art(blender5, folder, tmp_path):
    sprites(blender5, folder, "-o", "hard", *USUAL, "--pixel-art", "--normals")
    picture, _ = in_godot(folder / "hard/signal", tmp_path, scale=1.7)
    assert set(np.unique(picture[..., 3])) == {0, 255}
