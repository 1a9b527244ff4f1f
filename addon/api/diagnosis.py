"""The versions and the GPU's self-tests, for a bug report."""

import platform
from dataclasses import dataclass

import bpy
import numpy as np

from ..blender.bake.raster.self_test import PIPELINE, SCANLINES
from ..blender.bake.shader_self_test import IMPOSTOR_SHADER
from ..blender.gpu.context import require_context
from ..blender.gpu.errors import Unsupported
from ..blender.gpu.self_tests import describe_driver
from ..blender.installation import is_extension, own_version
from ..blender.screen.visibility.self_test import DEPTHS
from ..steps import make_way


@dataclass(frozen=True)
class Diagnosis:
    facts: dict[str, str]  # versions, platform and driver
    problems: dict[str, str]  # for each self-test: why it failed, or nothing

    @property
    def passed(self) -> bool:
        return not any(self.problems.values())

    @property
    def verdict(self) -> str:
        if self.passed:
            return "The graphics driver passes every self-test."
        return "Cycles takes over what failed, which is slower. Try another graphics driver or GPU back end."

    def text(self) -> str:
        results = {name: f"FAILED: {why}" if why else "passed" for name, why in self.problems.items()}
        rows = {**self.facts, **results}
        width = max(map(len, rows)) + 2
        return "".join(f"{name:{width}}{value}\n" for name, value in rows.items()) + f"\n{self.verdict}\n"


def doctor() -> Diagnosis:
    """Run every self-test afresh. Later bakes go by these results. The text names no path and no user."""
    make_way()
    kind = "program" if bpy.app.binary_path else "bpy module"
    facts = {
        "Octaview": own_version() + (", extension" if is_extension() else ""),
        "Blender": f"{bpy.app.version_string}, {kind}, build {bpy.app.build_hash.decode()}",
        "Window": "no" if bpy.app.background else "yes",
        "Python": f"{platform.python_version()}, numpy {np.__version__}",
        "Platform": platform.platform(),
    }
    try:
        require_context()
    except Unsupported as error:
        return Diagnosis(facts, {"Starting the GPU": str(error)})
    problems = {}
    for test in (test for test in (PIPELINE, SCANLINES, DEPTHS, IMPOSTOR_SHADER) if test.applies()):
        try:
            test.run()
            problems[test.name] = ""
        except Unsupported as error:
            problems[test.name] = str(error)
    return Diagnosis({**facts, **describe_driver()}, problems)
