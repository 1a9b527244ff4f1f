"""Locks and progress, where systems differ."""

import errno
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from octaview.cli.progress import StatusLine
from octaview.files import locks

COUNT_UNDER_A_LOCK = """
import pathlib, runpy, sys
lock, count = runpy.run_path(sys.argv[1])["lock"], pathlib.Path(sys.argv[2])
input()
for _ in range(300):
    with lock(count.with_name("lock")):
        count.write_text(str(int(count.read_text()) + 1))
"""
with_flock = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no flock")


def test_three_processes_take_turns_at_a_lock_that_each_deletes(tmp_path):
    count = tmp_path / "count"
    count.write_text("0")
    command = [sys.executable, "-c", COUNT_UNDER_A_LOCK, locks.__file__, count]
    processes = [subprocess.Popen(command, stdin=subprocess.PIPE) for _ in range(3)]
    for process in processes:
        with process.stdin:
            process.stdin.write(b"\n")
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert count.read_text() == "900" and list(tmp_path.iterdir()) == [count]


def refuse_locks(monkeypatch, number):
    def flock(*_):
        raise OSError(number, "refused")

    monkeypatch.setattr("fcntl.flock", flock)


@with_flock
def test_a_macos_share_without_locks_is_not_waited_for(tmp_path, monkeypatch):
    monkeypatch.setattr(errno, "ENOTSUP", 45)
    monkeypatch.setattr(errno, "EOPNOTSUPP", 102)
    refuse_locks(monkeypatch, 45)
    with runpy.run_path(locks.__file__)["try_lock"](tmp_path / "lock") as held:
        assert held


@with_flock
def test_an_error_that_waiting_cannot_cure_is_raised(tmp_path, monkeypatch):
    refuse_locks(monkeypatch, errno.EIO)
    with pytest.raises(OSError, match="refused"), locks.try_lock(tmp_path / "lock"):
        pass


def test_the_null_device_is_no_terminal(monkeypatch):
    with Path(os.devnull).open("w") as null, monkeypatch.context() as patch:
        patch.setattr(null, "isatty", lambda: True)  # as it is on Windows
        patch.setattr(sys, "stderr", null)
        line = StatusLine()
        line.show("Baking")
    assert not line.on_terminal
