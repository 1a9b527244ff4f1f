"""Whatever interrupts a job in a real window, none of its temporary data stays or is saved."""

import json

import pytest
from windows import run_window


@pytest.mark.long
def test_the_job_is_cancelled_first(blender, tmp_path):
    run_window(blender, "interrupting_window.py", tmp_path, height=400)
    report = json.loads((tmp_path / "report.json").read_text())
    assert len(report) == 11
    assert report == dict.fromkeys(report, report["start"])
