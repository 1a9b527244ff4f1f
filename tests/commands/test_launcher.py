"""Finding a Blender."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from octaview.errors import OctaviewError
from octaview.launcher import find, provision

SCRIPTS = Path(__file__).parents[2] / "scripts"


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.delenv("BLENDER", raising=False)
    monkeypatch.delenv("BPY_PYTHON", raising=False)
    monkeypatch.setattr(find, "_candidates", lambda: tmp_path.glob("blender*"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def program(path, text="", ending=""):
    path.write_text(f"#!/bin/sh\necho '{text}'\n{ending}\n")
    path.chmod(0o755)


def doctor_in(blender, ending):
    program(blender, ending=ending)
    command = [sys.executable, SCRIPTS / "octaview", "doctor"]
    return subprocess.run(
        command, env={**os.environ, "BLENDER": str(blender)}, capture_output=True, text=True
    )


def test_an_installed_blender_is_used_if_it_is_new_enough(blender, tmp_path):
    program(tmp_path / "blender-old", "Blender 3.4.1")
    assert find.installed_blender() is None
    (tmp_path / "blender-new").symlink_to(blender.executable)
    assert find.blender_command(Path("script.py"))[0] == str(tmp_path / "blender-new")


@pytest.mark.parametrize("variable", ["BLENDER", "BPY_PYTHON"])
def test_a_wrong_variable_is_named(monkeypatch, variable):
    monkeypatch.setenv(variable, "/nowhere/blender")
    with pytest.raises(OctaviewError, match=f"{variable} is '/nowhere/blender'"):
        find.blender_command(Path("script.py"))


@pytest.mark.linux
@pytest.mark.parametrize(
    ("ending", "cause"), [("kill -SEGV $$", "died as it started (SIGSEGV)"), ("exit 1", "4.2 or later")]
)
def test_a_crash_at_the_start_is_not_blamed_on_the_version(tmp_path, ending, cause):
    result = doctor_in(tmp_path / "blender", ending)
    assert result.returncode == 1 and cause in result.stderr


@pytest.mark.linux
def test_a_cancel_at_the_start_is_no_crash(tmp_path):
    result = doctor_in(tmp_path / "blender", "exit 130")
    assert result.returncode == 130 and not result.stderr.strip()


def test_a_chosen_python_comes_before_an_installed_blender_and_after_a_chosen_one(tmp_path, monkeypatch):
    program(tmp_path / "blender.exe", "Blender 4.5.0")
    monkeypatch.setenv("BPY_PYTHON", sys.executable)
    assert find.blender_command(Path("script.py"))[0] == sys.executable
    monkeypatch.setenv("BLENDER", str(tmp_path / "blender.exe"))
    assert find.blender_command(Path("script.py"))[0] == str(tmp_path / "blender.exe")


@pytest.mark.linux
def test_without_root_rights_it_says_what_to_install(tmp_path, monkeypatch):
    program(tmp_path / "apt-get")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(OctaviewError, match="sudo apt-get install --yes mmdebstrap bubblewrap"):
        provision.debian_blender()


def test_a_bake_is_supervised_with_the_standard_library_alone():
    modules = "checkout, octaview.cli.main, octaview.batch.run, octaview.settings.presets"
    code = f"import sys, {modules}; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], cwd=SCRIPTS, check=True)
