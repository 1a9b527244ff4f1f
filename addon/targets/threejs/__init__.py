"""three.js: a module that loads a sidecar, and a viewer page that needs no server and no library."""

import json
from base64 import b64encode
from dataclasses import replace
from html import escape

from ...atlas.maps import SAMPLED_MAPS
from ...files.names import SIDECAR_SUFFIX
from ..package import Package, engine_source, resource

VIEWER = "viewer.html"
EDITABLE = ("octaview.js", "octaview-sampling.js")
STANDALONE = (VIEWER,)


def write(package: Package) -> None:
    sidecar = replace(package.sidecar, maps=package.sampled_maps)
    package.copy_maps()
    package.write_licence()
    (package.folder / (package.name + SIDECAR_SUFFIX)).write_bytes(sidecar.encode())

    # The module serves any sidecar, so which maps there are is left to the preprocessor.
    reads = package.lookups(lambda kind: f"OV_READ_{kind.upper()}", every_map=True)
    sampling = resource(
        __name__, "sampling.js", source=json.dumps(engine_source(reads)), kinds=json.dumps(SAMPLED_MAPS)
    )
    package.write("octaview-sampling.js", sampling)
    package.write("octaview.js", resource(__name__, "octaview.js"))

    # A page opened from disk may neither import modules nor read images, so everything goes inside it.
    images = {
        kind: b64encode((package.maps / file).read_bytes()).decode() for kind, file in sidecar.maps.items()
    }
    data = {
        "sidecar": json.loads(replace(sidecar, maps={}).encode()),
        "images": images,
        "quality": package.quality,
    }
    script = f"{sampling}\nconst data = {json.dumps(data)};\n{resource(__name__, 'viewer.js')}"
    package.write(VIEWER, resource(__name__, VIEWER, name=escape(package.name), script=script))
