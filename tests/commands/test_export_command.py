"""`octaview export`: its results, messages and exit statuses."""

import pytest
from folders import first_release

SIDECAR = "library/leaf/leaf.octaview.json"


def test_it_prints_the_folders_and_says_what_they_lack(octaview, tmp_path):
    (first_release(tmp_path) / "lib/leaf.obj").rename(tmp_path / "moved.obj")
    folder, arguments = (tmp_path / SIDECAR).parent, ("export", SIDECAR, "--target", "godot,unity")
    result = octaview(*arguments)
    assert (result.returncode, result.stdout.splitlines()) == (
        0,
        [str(folder / "godot"), str(folder / "unity")],
    )
    assert "without its near mesh" in result.stderr and not list(folder.rglob("*.glb"))
    result = octaview(*arguments, "--source", "moved.obj")
    assert result.returncode == 0 and "near mesh" not in result.stderr and list(folder.glob("godot/*.glb"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([SIDECAR], 2, "--target"),
        ([SIDECAR, "--target", "godto"], 2, "godot"),
        (["none.json", "--target", "godot"], 1, "none.json"),
        ([SIDECAR, "--target", "godot", "--source", "lib/bad.glb"], 1, "bad.glb"),
    ],
)
def test_failures(octaview, tmp_path, arguments, status, message):
    first_release(tmp_path)
    result = octaview("export", *arguments)
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr and "Traceback" not in result.stderr
