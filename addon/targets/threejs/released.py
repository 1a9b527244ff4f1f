"""What the first release filled into its viewer page."""

import json
from base64 import b64encode
from dataclasses import replace
from html import escape

from ..package import Package


def filled_in(package: Package) -> list[str]:
    maps, name = package.sampled_maps, escape(package.name)
    data = {
        "sidecar": json.loads(replace(package.sidecar, maps={}).encode()),
        "images": {
            kind: b64encode((package.maps / file).read_bytes()).decode() for kind, file in maps.items()
        },
        "quality": package.quality,
    }
    return [json.dumps(data), f"<title>{name}</title>", f"<h1>{name}</h1>"]
