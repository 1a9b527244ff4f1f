"""`octaview bake` over libraries: kills, crashes, full disks, terminals and farms."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]
# With no site-packages, since the launcher may count on none.
OCTAVIEW = [sys.executable, "-S", ROOT / "scripts/octaview"]
SMALL = ["--grid", "2", "--size", "32", "--samples", "1"]
BROKEN = {
    "crashes.blend": "Blender crashed (SIGSEGV)",
    "hangs.blend": "Blender hung",
    "no texture.blend": "lost.png",
    "cut.glb": "cut short",
    "junk.fbx": "cannot read",
}


@pytest.fixture(autouse=True)
def in_own_folder(blender4, tmp_path, monkeypatch):
    """Tests that ask for no particular Blender take the older."""
    monkeypatch.chdir(tmp_path)
    for name, value in blender4.choice.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="session")
def mixed(blender4, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    blender4.run_script(ROOT / "tests/library_assets.py", folder)
    return folder


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300, **options)


def bake(*arguments, **options):
    return run(*OCTAVIEW, "bake", "-o", "out", *SMALL, *arguments, **options)


def start(*arguments, **options):
    command = [*OCTAVIEW, "bake", "-o", "out", *SMALL, *arguments]
    return subprocess.Popen(command, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options})


def wedges(*names):
    """Each is larger than the last."""
    for size, name in enumerate(names, 1):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(
            f"v 0 0 0\nv {size} 0 0\nv 0 {size} 0\nv 0 0 {size}\nf 1 2 3\nf 1 2 4\nf 1 3 4\n"
        )


def summary():
    return json.loads(Path("out/octaview-summary.json").read_bytes())


def counts():
    return [summary()[status] for status in ("baked", "current", "failed")]


def whole_impostors():
    sidecars = {path.parent.name: json.loads(path.read_bytes()) for path in Path("out").glob("[!.]*/*.json")}
    assert set(sidecars) == {path.parent.name for path in Path("out").glob("[!.]*/*")}
    for name, sidecar in sidecars.items():
        for picture in sidecar["maps"].values():
            assert Image.open(Path("out", name, picture)).getbbox()
    return sidecars


def stamps():
    return {path: path.stat().st_mtime_ns for path in Path("out").glob("[!.]*/*")}


def counting(blender, start="exec"):
    """An environment in which each start of Blender adds a line to the file 'starts'."""
    wrapper = Path("blender").absolute()
    wrapper.write_text(f'#!/bin/sh\necho $$ >> starts\n{start} "{blender.program}" "$@"\n')
    wrapper.chmod(0o755)
    return replace(blender, program=wrapper).environment()


def starts():
    return Path("starts").read_text().split()


def wait_for_the_workers_to_end():
    deadline = time.monotonic() + 60
    while any(Path(f"/proc/{pid}/cwd").exists() for pid in starts()):
        assert time.monotonic() < deadline, "a worker outlives the run"
        time.sleep(0.05)


@pytest.mark.linux
def test_only_the_very_first_bake_starts_a_blender_for_the_self_tests(blender5, tmp_path):
    wedges("a.obj")
    environment = {**counting(blender5, start=""), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    for blenders_so_far in (2, 3):
        assert "baked with raster" in bake("a.obj", "--force", env=environment).stderr
        assert len(starts()) == blenders_so_far
        assert any(Path("cache/octaview/self-tests").iterdir())
    wait_for_the_workers_to_end()


@pytest.mark.linux
def test_a_hung_worker_ends_with_its_supervisor(mixed, blender4):
    screen, terminal = os.openpty()
    shown = b""
    # The shell stays in between, or the Debian root's own wrapper would end Blender along with its parent.
    environment = counting(blender4, start="")
    with start(mixed / "set 3/hangs.blend", env=environment, stderr=terminal) as process:
        os.close(terminal)
        while not re.search(rb"(hangs.blend: (?!Starting)[^\r]*\r[^\r]*){10}", shown):
            shown += os.read(screen, 4096)
        process.kill()
    os.close(screen)
    wait_for_the_workers_to_end()


def assert_causes(result, names):
    causes = {Path(a["file"]).name: a["message"] for a in summary()["assets"] if a["status"] == "failed"}
    for name in names:
        assert BROKEN[name] in causes[name] and f"{name}: {causes[name]}" in result.stderr


@pytest.mark.long
@pytest.mark.linux
def test_fifty_assets_five_broken_and_a_kill(mixed, blender):
    # The hang joins once the others are current: on a busy machine its short timeout could take any of them.
    library = shutil.copytree(mixed, "library", ignore=shutil.ignore_patterns("hangs.blend"))
    environment, arguments = counting(blender), [library, "--jobs", "2"]
    with start(*arguments, env=environment) as first:
        for _ in range(20):
            assert first.stdout.readline()
        first.kill()
    wait_for_the_workers_to_end()
    survivors = len(whole_impostors())
    assert 20 <= survivors < 45 and len(starts()) == 2

    second = bake(*arguments, env=environment)
    assert second.returncode == 1 and "Traceback" not in second.stderr
    assert counts() == [45 - survivors, survivors, 4]
    assert_causes(second, BROKEN.keys() - {"hangs.blend"})
    radii = sorted(sidecar["radius"] for sidecar in whole_impostors().values())
    assert [radius / radii[0] for radius in radii] == pytest.approx(range(1, 46), rel=0.01)
    assert len(starts()) <= 2 + 2 + 2  # and one more for each try of the crash
    assert not list(Path("out").glob(".*"))

    before = stamps()
    shutil.copy(mixed / "set 3/hangs.blend", "library/set 3")
    third = bake(*arguments, "--timeout", "1", env=environment)
    assert third.returncode == 1 and counts() == [0, 45, 5] and stamps() == before
    assert_causes(third, ["hangs.blend"])
    assert sorted(third.stdout.splitlines()) == sorted(second.stdout.splitlines())
    assert all(Path(line).is_file() for line in third.stdout.splitlines())


@pytest.mark.linux
def test_one_asset_costs_one_start_and_none_when_current(blender4):
    wedges("a.obj")
    environment = counting(blender4)
    assert "baked with" in bake("a.obj", env=environment).stderr
    assert "up to date" in bake("a.obj", env=environment).stderr
    assert len(starts()) == 1 and os.listdir("out") == ["a"]  # noqa: PTH208
    assert "baked with" in bake("a.obj", "--force", env=environment).stderr


@pytest.mark.long
def test_the_installed_command_survives_a_crash_and_a_hang(mixed, archive, blender, tmp_path):
    profile = {**os.environ, "BLENDER_USER_RESOURCES": str(tmp_path / "profile")}
    install = ["extension", "install-file", "-r", "user_default", "-e", archive]
    assert run(blender.executable, "-c", *install, env=profile).returncode == 0
    command = [blender.executable, "-c", "octaview", "bake", *SMALL, "-o", "out"]
    for name, options in {"crashes.blend": [], "hangs.blend": ["--timeout", 1]}.items():
        result = run(*command, mixed / "set 3" / name, *options, env=profile)
        assert result.returncode == 1 and f"{name}: {BROKEN[name]}" in result.stderr
        assert not Path("out").exists()
    wedges("a.obj")
    result = run(*command, mixed / "set 3/crashes.blend", "a.obj", env=profile)
    assert (result.returncode, result.stdout) == (1, f"{tmp_path}/out/a/a.octaview.json\n")
    assert counts() == [1, 0, 1] and not list(Path("out").glob(".*"))


def test_a_crash_of_the_only_input_writes_nothing(mixed):
    result = bake(mixed / "set 3/crashes.blend")
    # A slow machine logs its progress first.
    (message,) = [line for line in result.stderr.splitlines() if not line.startswith("0/1  ")]
    assert result.returncode == 1 and "crashes.blend: Blender crashed" in message
    assert not Path("out").exists()


def test_inputs_that_hold_nothing_fail_alone():
    wedges("a.obj", "empty/notes.txt")
    result = bake("empty", "gone.glb", "empty/notes.txt", "a.obj")
    assert result.returncode == 1 and counts() == [1, 0, 3]
    assert all(cause in result.stderr for cause in ("holds no assets", "no file", "no known format"))


@pytest.mark.linux
def test_a_program_that_is_no_blender_fails_once():
    wedges("a.obj", "b.obj")
    result = bake(".", env={**os.environ, "BLENDER": "false"})
    assert result.returncode == 1 and result.stderr.count("did not start Octaview") == 1
    assert not Path("out").exists()


@pytest.mark.linux
def test_a_blender_that_dies_as_it_starts_is_started_again(blender4):
    wedges("a.obj", "b.obj")
    result = bake(
        ".", "--jobs", "1", env=counting(blender4, "[ $(wc -l < starts) -lt 3 ] && kill -9 $$; exec")
    )
    assert result.returncode == 0 and counts() == [2, 0, 0] and len(starts()) == 3, result.stderr


@pytest.mark.linux
def test_a_blender_that_always_dies_as_it_starts_ends_the_run(blender4):
    wedges("a.obj", "b.obj")
    result = bake(".", "--jobs", "1", env=counting(blender4, "echo Last words; kill -SEGV $$;"))
    assert result.returncode == 1 and result.stderr.count("died as it started (SIGSEGV)") == 1
    assert "Last words" in result.stderr and len(starts()) == 3 and not Path("out").exists()


@pytest.mark.linux
def test_a_read_only_folder_fails_once_before_blender_starts(blender4, tmp_path):
    wedges("a.obj", "b.obj")
    Path("out").mkdir()
    read_only = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", tmp_path / "out", tmp_path / "out"]
    result = run(*read_only, *OCTAVIEW, "bake", ".", "-o", "out", env=counting(blender4))
    assert result.returncode == 1 and result.stderr.count("Read-only file system") == 1
    assert not Path("starts").exists()


@pytest.mark.linux
def test_a_full_disk_spares_the_earlier_impostor(tmp_path):
    wedges("a.obj")
    assert bake("a.obj").returncode == 0
    Path("out").rename("before")
    Path("out").mkdir()
    again = f'"$@" bake a.obj -o out {" ".join(SMALL)} --layout full'
    script = f"""
        cp -r before/a out; head -c 1M /dev/zero > out/filler; truncate -s -8192 out/filler
        {again}; echo "full: $?"; diff -r -x filler before out && echo whole
        rm out/filler; {again} > /dev/null; grep -c '^ *"layout": "full"' out/a/a.octaview.json
    """
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", 256 * 1024, "--tmpfs", tmp_path / "out"]
    result = run(*small_disk, "sh", "-c", script, "sh", *OCTAVIEW)
    assert result.stdout == "full: 1\nwhole\n1\n"
    assert "out/a': No space left on device" in result.stderr


@pytest.mark.parametrize(
    ("option", "limit"), [("--size", 16384), ("--grid", 64), ("--samples", 1024), ("--views", 1024)]
)
@pytest.mark.linux
def test_a_limit_is_refused_under_a_memory_cap_with_no_blender(blender4, option, limit):
    import resource

    wedges("a.obj")
    result = bake(
        *("a.obj", option, 10**9),
        env=counting(blender4),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (100 << 20, 100 << 20)),
    )
    assert result.returncode == 2 and f"nearest valid value is {limit}." in result.stderr
    assert not Path("starts").exists()


@pytest.mark.linux
def test_a_terminal_gets_a_bar_and_a_cancelled_run_reports(mixed):
    wedges("a.obj", "\x1b[2J.obj")
    screen, terminal = os.openpty()
    shown = b""
    with start(".", mixed / "set 3/hangs.blend", stderr=terminal) as process:
        os.close(terminal)
        while not re.search(rb"\[#{13}-{7}\] 2/3  \d:\d\d:\d\d left  hangs.blend: [^\n]*\r", shown):
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 130
    with suppress(OSError):
        os.close(screen)
    assert b"\x1b" not in shown and counts() == [2, 0, 0] and not list(Path("out").glob(".*"))


def test_separate_runs_at_once_keep_namesakes_apart():
    wedges(*(f"{place}/{name}.obj" for place in "xy" for name in "abc"))
    for process in [start("x"), start("y")]:
        log = process.communicate()[1]
        assert process.returncode == 0 and b"\r" not in log.replace(os.linesep.encode(), b"")
    assert len({sidecar["radius"] for sidecar in whole_impostors().values()}) == 6
    assert counts() == [6, 0, 0]
    shards = [bake("x", "y", "--shard", f"{k}/4").stdout.splitlines() for k in (1, 2, 3, 4)]
    assert list(map(len, shards)) == [2, 2, 1, 1] and counts() == [0, 6, 0]


@pytest.mark.linux
def test_a_job_template_runs_under_openjd():
    wedges("lib/{{Param.Output}} $(touch x).obj", "lib/깊은/'나무\" }}.obj")
    Path("lib/z.glb").write_text("broken")
    assert bake("lib", "--maps", "depth", "--job-template", "job.json").returncode == 0
    assert not Path("out").exists()
    openjd = [sys.executable, "-m", "openjd"]
    assert run(*openjd, "check", "job.json").returncode == 0
    shutil.move("lib", "mounted")
    task = [
        *openjd,
        "run",
        "job.json",
        "--step",
        "Bake",
        "-p",
        f"Library={Path('mounted').absolute()}",
        "-tp",
    ]
    tasks = [subprocess.Popen([*task, f"Asset={number}"]) for number in (1, 2, 3)]
    assert sorted(process.wait() for process in tasks) == [0, 0, 1] and counts() == [2, 0, 1]
    assert set(whole_impostors()) == {"{{Param.Output}} $(touch x)", "'나무_ }}"}
    Path("mounted/z.glb").unlink()
    assert bake("mounted", "--maps", "depth").returncode == 0 and counts() == [0, 2, 0]


@pytest.mark.linux
def test_a_job_of_parts_from_a_template_kept_elsewhere(mixed):
    assert (
        bake(mixed / "set 0/rock 0.blend", "--per", "object", "--job-template", "jobs/a.json").returncode == 0
    )
    result = run(sys.executable, "-m", "openjd", "run", "jobs/a.json")
    assert result.returncode == 0 and list(whole_impostors()) == ["cube"], result.stdout
