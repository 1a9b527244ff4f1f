"""The version of this copy of Octaview."""

import re
from functools import cache
from pathlib import Path


@cache
def version() -> str:
    package = Path(__file__).parents[1]
    # Inside the package in the zip, beside it in a checkout, and absent after pip.
    for manifest in (package / "blender_manifest.toml", package.parent / "blender_manifest.toml"):
        if manifest.is_file():
            return re.findall(r'(?m)^version = "(.+)"', manifest.read_text(encoding="utf-8"))[0]
    from importlib import metadata

    return next(iter(metadata.distributions(name="octaview", path=[str(package.parent)]))).version
