"""The manual's examples run, its links lead somewhere, and its settings are the product's."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from octaview.settings.bake import BakeSettings
from octaview.settings.presets import is_built_in, preset_files

ROOT = Path(__file__).parents[2]


@pytest.mark.long
def test_the_scripting_examples_run_from_a_clean_profile(blender, tmp_path):
    profile, blender = (
        blender.environment(BLENDER_USER_RESOURCES=str(tmp_path / "profile")),
        blender.executable,
    )

    def run(*command):
        done = subprocess.run(command, env=profile, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(sys.executable, ROOT / "scripts/build", "-o", tmp_path)
    run(blender, "-c", "extension", "install-file", "-r", "user_default", "-e", *tmp_path.glob("*.zip"))
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/scripting.md").read_text(), re.S)
    own_preset = (
        "import bpy; bpy.context.scene.octaview_bake.size = 160; bpy.ops.octaview.save_preset(preset='Mine')"
    )
    for example in [*examples, own_preset]:
        (tmp_path / "script.py").write_text(example)
        run(blender, "--background", "--python-exit-code", "1", "--python", "script.py")
    for written in ("report.html", "track.csv", "impostors/Cube/blender/Cube.blend"):
        assert (tmp_path / written).stat().st_size

    # The saved preset outlives a new installation, and the command line of the checkout finds it.
    run(blender, "-c", "extension", "install-file", "-r", "user_default", "-e", *tmp_path.glob("*.zip"))
    made = run(
        sys.executable,
        ROOT / "scripts/octaview",
        "bake",
        "impostors/Cube/blender/Cube.blend",
        "-o",
        "again",
        "--preset",
        "Mine",
        "--grid",
        "2",
        "--samples",
        "1",
    )
    assert '"size": 160' in Path(made.strip()).read_text()


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.is_file(), (page, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings], (
                    page,
                    anchor,
                )


def test_every_setting_choice_and_preset_is_described():
    words = set(
        re.findall(
            r"`(\w+)`", (ROOT / "docs/baking.md").read_text() + (ROOT / "docs/impostors.md").read_text()
        )
    )
    for name, setting in BakeSettings.declared().items():
        assert {name, *(setting.choices or ())} <= words
    assert set(filter(is_built_in, preset_files())) <= words
