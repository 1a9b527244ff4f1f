"""What the first release filled into its shader and its builder."""

import json
import re

from ...atlas.card import SQUARE_CARD
from ...atlas.maps import COLOUR_MAPS
from ...shader.constants import defines
from ..names import plain_name
from ..package import Package


def filled_in(package: Package) -> list[str]:
    """All but the sampling's constants and its lookups."""
    sidecar, maps, name = package.sidecar, package.sampled_maps, package.name
    center, radius = _sphere(package)
    corners = ", ".join(f"new Vector2({_floats(*corner)})" for corner in sidecar.card or SQUARE_CARD)
    rows = (
        f'("_Ov{kind.title()}", {json.dumps(file)}, {json.dumps(kind in COLOUR_MAPS)}),'
        for kind, file in maps.items()
    )
    identity = _identity(package)
    menu = f"{plain_name(name)} ({identity[:4]})"
    return [
        f'Name = {json.dumps(name)};\n        const string Menu = "Tools/Octaview/" + {json.dumps(menu)};',
        f"AtlasSize = {sidecar.size};\n        const float Radius = {_floats(radius)};\n"
        f"        const float ScreenSize = {_floats(sidecar.screen_size or 0)};",
        f"Center = new Vector3({_floats(*center)});",
        f"Corners = {{ {corners} }}",
        "\n            ".join(rows),
        identity,
        f"Float) = {package.quality_number}\n",
        "\n        ".join(f'[NoScaleOffset] _Ov{k.title()}("{k.title()}", 2D) = "black" {{}}' for k in maps),
        f"Float) = {sidecar.emission_strength or 0:f}\n",
        f'"_QUALITY_{package.quality.upper()}"',
        "".join(f"TEXTURE2D(_Ov{kind.title()});\nSAMPLER(sampler_Ov{kind.title()});\n" for kind in maps),
    ]


def sphere_defines(package: Package) -> str:
    center, radius = _sphere(package)
    return defines({"OV_CENTER": center, "OV_RADIUS": radius})


def read_map(kind: str) -> str:
    return f"SAMPLE_TEXTURE2D_LOD(_Ov{kind.title()}, sampler_Ov{kind.title()}, vec2(uv.x, 1.0 - uv.y), lod)"


def _identity(package: Package) -> str:
    files = (package.published / name for name in ("ImpostorBuilder.cs", "Impostor.shader"))
    text = b"".join(file.read_bytes() for file in files if file.is_file())
    found = re.search(rb"Octaview[./]Impostor ?([0-9a-f]{12})", text)
    return found[1].decode() if found else "0" * 12


def _sphere(package: Package) -> tuple[list[float], float]:
    sidecar = package.sidecar
    x, y, z = (part * sidecar.unit_scale for part in sidecar.center)
    return [-x, z, -y], sidecar.radius * sidecar.unit_scale


def _floats(*values: float) -> str:
    return ", ".join(f"{value:.7g}f" for value in values)
