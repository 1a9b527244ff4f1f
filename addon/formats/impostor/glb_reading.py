"""Read a near mesh back. It knows as much of glTF as `glb` writes."""

from pathlib import Path
from typing import Any

import numpy as np

from .glb import COMPONENTS, NEAREST, WRAPS, Look, Primitive, Slot, Texture, read_glb

_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}


def read_primitives(path: Path) -> list[Primitive]:
    file = _File(path)
    return [file.primitive(each) for each in file.content["meshes"][0]["primitives"]]


class _File:
    def __init__(self, path: Path) -> None:
        self.content, buffer = read_glb(path)
        self._buffer = memoryview(buffer)

    def primitive(self, entry: dict[str, Any]) -> Primitive:
        values = {name: self._accessor(index) for name, index in entry["attributes"].items()}
        return Primitive(
            self._look(self.content["materials"][entry["material"]]),
            self._accessor(entry["indices"]).reshape(-1, 3).astype(np.int32),
            _z_up(values["POSITION"]),
            _z_up(values["NORMAL"]),
            values["TEXCOORD_0"] * (1, -1) + (0, 1) if "TEXCOORD_0" in values else None,
            values["COLOR_0"] / np.float32(0xFFFF) if "COLOR_0" in values else None,
        )

    def _look(self, material: dict[str, Any]) -> Look:
        surface, extensions = material["pbrMetallicRoughness"], material.get("extensions", {})
        strength = extensions.get("KHR_materials_emissive_strength", {}).get("emissiveStrength", 1.0)
        passing = extensions.get("KHR_materials_diffuse_transmission", {})
        textures: dict[Slot, dict[str, Any] | None] = {
            "albedo": surface.get("baseColorTexture"),
            "finish": surface.get("metallicRoughnessTexture"),
            "occlusion": material.get("occlusionTexture"),
            "normal": material.get("normalTexture"),
            "emission": material.get("emissiveTexture"),
        }
        return Look(
            material["name"],
            material["doubleSided"],
            {slot: self._texture(found["index"]) for slot, found in textures.items() if found},
            albedo=surface["baseColorFactor"][:3],
            alpha=surface["baseColorFactor"][3],
            alpha_mode=material["alphaMode"],
            cutoff=material.get("alphaCutoff", 0.5),
            roughness=surface["roughnessFactor"],
            metallic=surface["metallicFactor"],
            normal_strength=material.get("normalTexture", {}).get("scale", 1.0),
            emission=[part * strength for part in material.get("emissiveFactor", (0.0, 0.0, 0.0))],
            translucency=passing.get("diffuseTransmissionFactor", 0.0),
            translucent_colour=passing.get("diffuseTransmissionColorFactor", [1.0, 1.0, 1.0]),
            mip_gain=material.get("extras", {}).get("mip_gain", ()),
        )

    def _texture(self, index: int) -> Texture:
        entry = self.content["textures"][index]
        sampler, image = self.content["samplers"][entry["sampler"]], self.content["images"][entry["source"]]
        (wrap,) = (name for name, number in WRAPS.items() if number == sampler["wrapS"])
        return Texture(bytes(self._view(image["bufferView"])), wrap, sampler["magFilter"] == NEAREST)

    def _accessor(self, index: int) -> np.ndarray:
        accessor = self.content["accessors"][index]
        (dtype,) = (name for name, number in COMPONENTS.items() if number == accessor["componentType"])
        return np.frombuffer(self._view(accessor["bufferView"]), dtype).reshape(-1, _WIDTHS[accessor["type"]])

    def _view(self, index: int) -> memoryview:
        view = self.content["bufferViews"][index]
        return self._buffer[view["byteOffset"] :][: view["byteLength"]]


def _z_up(vectors: np.ndarray) -> np.ndarray:
    return np.stack([vectors[:, 0], -vectors[:, 2], vectors[:, 1]], axis=1)
