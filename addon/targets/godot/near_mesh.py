"""The near mesh, with its images in files of their own, which Godot compresses and species share."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from ...formats.impostor.glb import glb_file, read_glb
from ..package import Package
from .import_settings import mesh_settings, mesh_texture_settings

_TRANSMISSION = "KHR_materials_diffuse_transmission"


def write_mesh(
    package: Package, source: Path, file: str, images: dict[bytes, str], passes_light: bool
) -> None:
    """`images` has the file of each image that the folder holds so far."""
    content, buffer = read_glb(source)
    views = [buffer[view.get("byteOffset", 0) :][: view["byteLength"]] for view in content["bufferViews"]]
    for number, image in enumerate(content.get("images", ())):
        view, ending = image.pop("bufferView"), image.pop("mimeType").removeprefix("image/")
        data, views[view] = views[view], b"\0"  # the view stays, so that the others keep their numbers
        if data not in images:
            images[data] = f"{file.removesuffix('.glb')}_{number}.{ending}"
            (package.folder / images[data]).write_bytes(data)
            package.write(f"{images[data]}.import", mesh_texture_settings())
        image["uri"] = quote(images[data])
    for material in content.get("materials", ()):
        if transmission := material.get("extensions", {}).get(_TRANSMISSION):
            _as_backlight(material, transmission, passes_light)
    length, chunks = 0, [data + bytes(-len(data) % 4) for data in views]
    for view, data, chunk in zip(content["bufferViews"], views, chunks, strict=True):
        view.update(byteOffset=length, byteLength=len(data))
        length += len(chunk)
    (package.folder / file).write_bytes(b"".join(glb_file(content, chunks)))
    package.write(f"{file}.import", mesh_settings())


def _as_backlight(material: dict[str, Any], transmission: dict[str, Any], passes_light: bool) -> None:
    """As the impostor has it: one albedo, and the share of it that passes through if that was baked."""
    surface, share = material["pbrMetallicRoughness"], transmission["diffuseTransmissionFactor"]
    *colour, alpha = surface["baseColorFactor"]
    passing = np.multiply(transmission["diffuseTransmissionColorFactor"], share)
    albedo = np.multiply(colour, 1 - share) + passing
    surface["baseColorFactor"] = [*albedo.tolist(), alpha]
    if passes_light:
        material.setdefault("extras", {})["backlight"] = (passing / np.maximum(albedo, 1e-6)).tolist()
