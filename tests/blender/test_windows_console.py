"""A console of Windows, which Python writes to in a way of its own."""

import subprocess
import sys
from pathlib import Path

import bpy
import pytest

pytestmark = pytest.mark.skipif(
    sys.platform != "win32" or bool(bpy.app.binary_path), reason="needs the bpy module on Windows"
)
IN_A_CONSOLE = """
import os, runpy, sys
runpy.run_path(sys.argv[1])
from octaview.blender.silence import quiet
from octaview.cli.main import main
os.get_terminal_size(1)
with quiet():
    print("an importer's chatter", flush=True)
print("still in order", flush=True)
os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
sys.stderr = open(2, "w")
assert main(["--help"]) == 0
print("chatter, with standard error redirected", flush=True)
open(sys.argv[2], "w").close()
"""


def test_printing_works_while_and_after_standard_output_is_diverted(tmp_path):
    checkout, reached = Path(__file__).parents[2] / "scripts/checkout.py", tmp_path / "the end"
    command = [sys.executable, "-c", IN_A_CONSOLE, checkout, reached]
    subprocess.run(command, creationflags=subprocess.CREATE_NO_WINDOW, timeout=300)
    assert reached.exists()
