"""A near mesh as binary glTF: one node, one mesh, and a primitive for each look."""

import json
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from ...files.ownership import PNG_START

Wrap = Literal["REPEAT", "EXTEND", "MIRROR"]
AlphaMode = Literal["OPAQUE", "MASK", "BLEND"]
Slot = Literal["albedo", "finish", "occlusion", "normal", "emission"]  # the finish is roughness and metallic

WRAPS: dict[Wrap, int] = {"REPEAT": 10497, "EXTEND": 33071, "MIRROR": 33648}
NEAREST, _LINEAR, _NEAREST_WITH_MIPS, _LINEAR_WITH_MIPS = 9728, 9729, 9986, 9987
_VERTICES, _INDICES = 34962, 34963
COMPONENTS = {"uint16": 5123, "uint32": 5125, "float32": 5126}


class Texture(NamedTuple):
    data: bytes  # a PNG or JPEG file
    wrap: Wrap = "REPEAT"
    is_closest: bool = False


@dataclass
class Look:
    """A glTF material. Its textures share one UV map, since Godot has no choice of map for most of them."""

    name: str
    two_sided: bool
    textures: dict[Slot, Texture] = field(default_factory=dict)
    albedo: Sequence[float] = (1.0, 1.0, 1.0)
    alpha: float = 1.0
    alpha_mode: AlphaMode = "OPAQUE"
    cutoff: float = 0.5
    roughness: float = 1.0
    metallic: float = 0.0
    normal_strength: float = 1.0
    emission: Sequence[float] = (0.0, 0.0, 0.0)  # of any strength
    translucency: float = 0.0  # the share of the diffuse light that passes through
    translucent_colour: Sequence[float] = (1.0, 1.0, 1.0)  # times the albedo's texture
    # For engines that average mip levels in sRGB: how much brighter the albedo's texture should be where
    # a pixel has a certain width, and then that width.
    mip_gain: Sequence[float] = ()


class Primitive(NamedTuple):
    """In Blender's axes, with v upwards."""

    look: Look
    triangles: np.ndarray
    positions: np.ndarray
    normals: np.ndarray
    uvs: np.ndarray | None
    colours: np.ndarray | None  # linear RGBA

    def only(self, triangles: np.ndarray) -> "Primitive":
        used, renumbered = np.unique(self.triangles[triangles], return_inverse=True)
        uvs, colours = (None if each is None else each[used] for each in (self.uvs, self.colours))
        return Primitive(
            self.look, renumbered.reshape(-1, 3), self.positions[used], self.normals[used], uvs, colours
        )


def glb_chunks(primitives: Sequence[Primitive]) -> list[bytes]:
    """The file, in pieces."""
    file = _File()
    mesh = {"name": "Mesh", "primitives": [file.primitive(each) for each in primitives]}
    extensions = {name for each in file.lists["materials"] for name in each.get("extensions", ())}
    content = {
        "asset": {"version": "2.0", "generator": "Octaview"},
        **({"extensionsUsed": sorted(extensions)} if extensions else {}),
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "Mesh", "mesh": 0}],
        "meshes": [mesh],
        **file.lists,
    }
    return glb_file(content, file.chunks)


def glb_file(content: dict[str, Any], chunks: Sequence[bytes]) -> list[bytes]:
    """From the JSON, and the pieces of its one buffer."""
    length = sum(map(len, chunks))
    content = {**content, "buffers": [{"byteLength": length}]}
    text = json.dumps(content, separators=(",", ":"), allow_nan=False).encode()
    text += b" " * (-len(text) % 4)
    head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + length, len(text), b"JSON")
    return [head, text, struct.pack("<I4s", length, b"BIN"), *chunks]


def read_glb(path: Path) -> tuple[dict[str, Any], bytes]:
    """The JSON and the buffer of a file that `glb_file` made."""
    data = path.read_bytes()
    end = 20 + int.from_bytes(data[12:16], "little")
    return json.loads(data[20:end]), data[end + 8 :]


class _File:
    def __init__(self) -> None:
        self.lists: dict[str, list[dict[str, Any]]] = {}
        self.chunks: list[bytes] = []
        self.length = 0
        self._images: dict[bytes, int] = {}

    def primitive(self, primitive: Primitive) -> dict[str, Any]:
        positions = _y_up(primitive.positions)
        bounds = {"min": positions.min(0).tolist(), "max": positions.max(0).tolist()}
        attributes = {
            "POSITION": self._accessor(positions, **bounds),
            "NORMAL": self._accessor(_y_up(primitive.normals)),
        }
        if primitive.uvs is not None:
            attributes["TEXCOORD_0"] = self._accessor((primitive.uvs * (1, -1) + (0, 1)).astype(np.float32))
        if primitive.colours is not None:
            colours = (primitive.colours.clip(0, 1) * 0xFFFF + 0.5).astype(np.uint16)
            attributes["COLOR_0"] = self._accessor(colours, normalized=True)
        indices = primitive.triangles.astype(np.uint16 if len(positions) < 0xFFFF else np.uint32)
        return {
            "attributes": attributes,
            "indices": self._accessor(indices.ravel()),
            "material": self._add("materials", self._material(primitive.look)),
        }

    def _material(self, look: Look) -> dict[str, Any]:
        def texture(key: str, slot: Slot, **more: float) -> dict[str, Any]:
            found = look.textures.get(slot)
            return {key: {"index": self._texture(found, slot), **more}} if found else {}

        material = {
            "name": look.name,
            "doubleSided": look.two_sided,
            "alphaMode": look.alpha_mode,
            **({"alphaCutoff": round(look.cutoff, 6)} if look.alpha_mode == "MASK" else {}),
            "pbrMetallicRoughness": {
                "baseColorFactor": _shares([*look.albedo, look.alpha]),
                "roughnessFactor": _shares(look.roughness),
                "metallicFactor": _shares(look.metallic),
                **texture("baseColorTexture", "albedo"),
                **texture("metallicRoughnessTexture", "finish"),
            },
            **texture("normalTexture", "normal", scale=round(look.normal_strength, 6)),
            **texture("occlusionTexture", "occlusion"),
        }
        if look.mip_gain:
            material["extras"] = {"mip_gain": [float(f"{part:.4g}") for part in look.mip_gain]}
        extensions: dict[str, Any] = {}
        if (strength := float(max(look.emission))) > 0:
            material["emissiveFactor"] = _shares(np.divide(look.emission, strength))
            material.update(texture("emissiveTexture", "emission"))
            extensions["KHR_materials_emissive_strength"] = {"emissiveStrength": round(strength, 6)}
        if look.translucency > 0:
            extensions["KHR_materials_diffuse_transmission"] = {
                "diffuseTransmissionFactor": _shares(look.translucency),
                "diffuseTransmissionColorFactor": _shares(look.translucent_colour),
                **texture("diffuseTransmissionColorTexture", "albedo"),
            }
        return {**material, "extensions": extensions} if extensions else material

    def _texture(self, texture: Texture, slot: Slot) -> int:
        if texture.data not in self._images:
            image = {
                "name": f"{len(self._images)}_{slot}",  # an engine may name a file after it
                "mimeType": "image/png" if texture.data.startswith(PNG_START) else "image/jpeg",
                "bufferView": self._view(texture.data),
            }
            self._images[texture.data] = self._add("images", image)
        sampler = {
            "magFilter": NEAREST if texture.is_closest else _LINEAR,
            "minFilter": _NEAREST_WITH_MIPS if texture.is_closest else _LINEAR_WITH_MIPS,
            **dict.fromkeys(("wrapS", "wrapT"), WRAPS[texture.wrap]),
        }
        entry = {"source": self._images[texture.data], "sampler": self._add_once("samplers", sampler)}
        return self._add_once("textures", entry)

    def _accessor(self, values: np.ndarray, **more: object) -> int:
        are_indices = values.ndim == 1
        accessor = {
            "bufferView": self._view(values.tobytes(), target=_INDICES if are_indices else _VERTICES),
            "componentType": COMPONENTS[values.dtype.name],
            "count": len(values),
            "type": "SCALAR" if are_indices else f"VEC{values.shape[1]}",
        }
        return self._add("accessors", {**accessor, **more})

    def _view(self, data: bytes, **more: int) -> int:
        view = {"buffer": 0, "byteOffset": self.length, "byteLength": len(data), **more}
        padding = bytes(-len(data) % 4)
        self.chunks += [data, padding]
        self.length += len(data) + len(padding)
        return self._add("bufferViews", view)

    def _add(self, kind: str, entry: dict[str, Any]) -> int:
        self.lists.setdefault(kind, []).append(entry)
        return len(self.lists[kind]) - 1

    def _add_once(self, kind: str, entry: dict[str, Any]) -> int:
        entries = self.lists.get(kind, [])
        return entries.index(entry) if entry in entries else self._add(kind, entry)


def _y_up(vectors: np.ndarray) -> np.ndarray:
    return np.stack([vectors[:, 0], vectors[:, 2], -vectors[:, 1]], axis=1, dtype=np.float32)


def _shares(values: Sequence[float] | np.ndarray | float) -> list[float] | float:
    return np.nan_to_num(np.array(values, float)).clip(0, 1).round(6).tolist()
