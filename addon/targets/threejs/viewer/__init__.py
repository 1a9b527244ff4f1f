"""The viewer page. Opened from disk, a page may neither import modules nor read images, so it holds all."""

import json
import zlib
from base64 import b64encode
from collections.abc import Generator, Mapping
from html import escape

from ....atlas.quality import QUALITIES, Quality
from ....formats.impostor.sidecar import Sidecar
from ...package import Package
from ...templates import template
from ..textures import compressed_file

_PARTS = ("textures", "shaders", "orbit", "drawing", "panel")
_BYTES_AT_ONCE = 1 << 20


def viewer_page(
    package: Package, sidecars: Mapping[str, Sidecar], sampling: str
) -> Generator[None, None, str]:
    """`sampling` is the module's code. Yields between short pieces of work."""
    images = {}
    for kind, file in package.sampled_maps.items():
        if package.sidecar.packed:
            image = yield from _deflated((package.folder / compressed_file(file, "s3tc")).read_bytes())
        else:
            image = (package.maps / file).read_bytes()
        images[kind] = b64encode(image).decode()
    data = {
        "assets": [[name, json.loads(sidecar.encode())] for name, sidecar in sidecars.items()],
        "levels": {name: _description(package, name) for name in QUALITIES},
        "quality": package.quality,
        "images": images,
    }
    # A name must not end the page's script.
    declaration = "const data = " + json.dumps(data).replace("<", r"\u003c") + ";"
    script = "\n".join([sampling, declaration, *(template(__name__, f"{part}.js") for part in _PARTS)])
    return template(__name__, "page.html", name=escape(package.name), script=script)


def _description(package: Package, quality: Quality) -> str:
    reads = max(asset.sidecar.reads(quality) for asset in package.assets)
    shipped = " The export uses this level." if quality == package.quality else ""
    return f"{QUALITIES[quality].help}: {reads} texture reads for a pixel.{shipped}"


def _deflated(data: bytes) -> Generator[None, None, bytes]:
    deflate, pieces = zlib.compressobj(), []
    for start in range(0, len(data), _BYTES_AT_ONCE):
        yield
        pieces.append(deflate.compress(data[start : start + _BYTES_AT_ONCE]))
    return b"".join([*pieces, deflate.flush()])
