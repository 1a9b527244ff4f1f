"""three.js: a module that loads and scatters impostors, and a viewer page that needs nothing else."""

import json
import math
import shutil
from collections.abc import Iterator
from dataclasses import replace

from ...atlas.card import CARD_TRIANGLES, SQUARE_CARD
from ...atlas.clips import MOST_CLIPS
from ...atlas.layout import LAYOUTS, AtlasLayout
from ...atlas.maps import COLOUR_MAPS, SAMPLED_MAPS
from ...atlas.packed import COVERAGE_GAIN, CROP_TERMS, LOD_BIAS
from ...atlas.quality import QUALITIES
from ...core.impostor.switching import USUAL_VIEW
from ...files.names import SIDECAR_SUFFIX, mesh_file
from ...formats.impostor.sidecar import DEFAULT_CUTOFF, DEFAULT_EMISSION_STRENGTH, Sidecar
from ...shader.constants import ASPECT_POWER, ASPECTS, MOST_MIP_LEVELS, PARALLAX_REACH
from ...shader.controls import CONTROLS, FADE_MARGIN, PLAYBACK
from ...shader.source import controls_source, engine_source, playback_source
from ..package import Asset, Package
from ..templates import template
from .textures import COMPRESSIONS, write_compressed
from .viewer import viewer_page

VIEWER = "viewer.html"
EDITABLE = ("octaview.js", "octaview-sampling.js")
STANDALONE = (VIEWER,)
LOADERS = dict.fromkeys(EDITABLE, b"packed")
PLAYERS = {"octaview.js": b"ov_pose_shift"}
# They are joined into octaview.js, so that a project has two files to copy.
_PARTS = (
    "loading",
    "impostor",
    "crowd",
    "table",
    "materials",
    "card_shader",
    "mesh_shader",
    "prefab",
    "scatter",
    "chunks",
)


def write(package: Package) -> Iterator[None]:
    if package.sidecar.packed:
        for kind in package.sampled_maps:
            yield from write_compressed(package, kind)
    package.copy_maps()
    package.copy_lit_map()
    package.write_licence()
    for asset in package.assets:
        _write_asset(package, asset)
    sampling = sampling_module()
    package.write("octaview-sampling.js", sampling)
    package.write("octaview.js", "\n".join(template(__name__, f"module/{part}.js") for part in _PARTS))
    sidecars = {asset.name: _sampled(asset.sidecar) for asset in package.assets}
    package.write(VIEWER, (yield from viewer_page(package, sidecars, sampling)))


def _write_asset(package: Package, asset: Asset) -> None:
    sidecar = _sampled(asset.sidecar)
    if sidecar.packed:
        sidecar = replace(sidecar, qualities={"threejs": package.quality})
    if asset.mesh:
        file = mesh_file(asset.name)
        shutil.copyfile(asset.mesh, package.folder / file)
        sidecar = replace(sidecar, mesh=file)
    (package.folder / (asset.name + SIDECAR_SUFFIX)).write_bytes(sidecar.encode())


def _sampled(sidecar: Sidecar) -> Sidecar:
    return replace(sidecar, maps={name: file for name, file in sidecar.maps.items() if name in SAMPLED_MAPS})


def sampling_module() -> str:
    """It serves any sidecar, so which maps there are is left to the preprocessor."""
    values = {
        "source": engine_source(lambda name: f"OV_READ_{name.upper()}"),
        "controls_source": controls_source() + playback_source(),
        "most_clips": MOST_CLIPS,
        "controls": {
            **{each.name: each.default for each in (*CONTROLS, *PLAYBACK)},
            "fade_margin": FADE_MARGIN,
        },
        "usual_width": USUAL_VIEW.size[0],
        "kinds": SAMPLED_MAPS,
        "linear_maps": [name for name in SAMPLED_MAPS if name not in COLOUR_MAPS],
        "qualities": sorted(QUALITIES, key=lambda name: QUALITIES[name].number),
        "layouts": sorted(LAYOUTS, key=lambda name: LAYOUTS[name].number),
        "most_mip_levels": MOST_MIP_LEVELS,
        "aspect_power": ASPECT_POWER,
        "aspects": ASPECTS,
        "parallax_reach": math.radians(PARALLAX_REACH),
        "coverage_gain": COVERAGE_GAIN,
        "lod_bias": LOD_BIAS,
        "crop_terms": CROP_TERMS,
        "compressions": {name: each.extensions for name, each in COMPRESSIONS.items()},
        "card_triangles": [corner for triangle in CARD_TRIANGLES for corner in triangle],
        "square_card": [list(map(round, corner)) for corner in SQUARE_CARD],
    }
    defaults = {
        "cutoff": DEFAULT_CUTOFF,
        "emission_strength": DEFAULT_EMISSION_STRENGTH,
        "views": AtlasLayout.views,
        "elevation": AtlasLayout.elevation,
    }
    return template(
        __name__,
        "sampling.js",
        **{key: json.dumps(value) for key, value in values.items()},
        **{f"default_{key}": f"{value:g}" for key, value in defaults.items()},
    )
