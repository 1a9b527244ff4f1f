"""Importing this makes the checkout's add-on importable as `octaview`."""

import runpy
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
runpy.run_path(str(ROOT / "addon/launcher/inside.py"))["import_octaview"]()
