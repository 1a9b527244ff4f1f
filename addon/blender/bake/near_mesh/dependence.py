"""What a value varies with, which decides how glTF can hold it."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from bpy.types import Image
from mathutils import Euler, Matrix

from ....formats.impostor.glb import Wrap
from ...materials.graph import Link, Op, Value
from ...materials.variation import FORMULAS
from ...nodes import image_of
from ...scene.meshes import Attribute, attribute_of
from .products import product_of
from .skin import Skin

_FORMULAS = (*FORMULAS, "Bump", "LightPath", "Fresnel", "LayerWeight")
_OF_THE_MESH = ("Generated", "Object", "Pointiness", "Parametric")
_EDGE = 2e-3  # UVs may overshoot an image by this much, and still count as inside it


class Placement(NamedTuple):
    """How a texture lies on the surface."""

    uv: Attribute
    matrix: tuple[float, ...]  # (2, 3) from that UV map to the texture
    wrap: Wrap  # "EXTEND" wherever the UVs stay inside the texture

    @property
    def linear(self) -> np.ndarray:
        return np.reshape(self.matrix, (2, 3))[:, :2]

    def coordinates(self, skin: Skin) -> np.ndarray:
        return skin.attributes[self.uv][:, :2] @ self.linear.T + self.matrix[2::3]


@dataclass
class Dependence:
    images: list[tuple[Image, Placement | None]] = field(default_factory=list)  # the most direct first
    maps: list[Attribute] = field(default_factory=list)  # every UV map that is read
    on_uv: bool = False  # other than through the placed images
    on_place: bool = False  # in the mesh, other than through UVs
    on_instance: bool = False

    @property
    def placements(self) -> list[Placement]:
        return [placement for _, placement in self.images if placement]

    @property
    def is_flat(self) -> bool:
        """Whether one UV map says all."""
        return not (self.on_place or self.on_instance) and len(set(self.maps)) <= 1


class Analysis:
    """Of the values of one skin's material."""

    def __init__(self, skin: Skin) -> None:
        self.skin = skin
        self._placements: dict[Op, Placement | None] = {}
        self._maps: dict[Attribute, Attribute] = {}

    def dependence(self, value: Value, *, is_normal: bool = False) -> Dependence:
        found, pending = Dependence(), [value] if isinstance(value, Link) else []
        seen = set(pending)
        for link in pending:
            if not (is_normal and (link.op.kind, link.output) == ("NewGeometry", "Normal")) and self._add(
                link, found
            ):
                below = [
                    each for each in link.op.inputs.values() if isinstance(each, Link) and each not in seen
                ]
                seen.update(below)
                pending += below
        return found

    def placement(self, op: Op) -> Placement | None:
        """Of an image node that is a plain texture on a UV map."""
        if op not in self._placements:
            self._placements[op] = self._placed(op)
        return self._placements[op]

    def uv_map(self, link: Link) -> Attribute | None:
        """The one that it reads, by one name for all that hold the same."""
        attribute, stored = attribute_of(link), self.skin.attributes
        if attribute not in stored or attribute[0] == "color" or stored[attribute][:, 2:3].any():
            return None
        if link.op.setting("from_instancer") or link.op.setting("attribute_type", "GEOMETRY") != "GEOMETRY":
            return None
        if attribute not in self._maps:
            alike = (
                known
                for known in self._maps
                if np.array_equal(stored[known][:, :2], stored[attribute][:, :2])
            )
            self._maps[attribute] = next(alike, attribute)
        return self._maps[attribute]

    def _add(self, link: Link, found: Dependence) -> bool:
        """Gives whether its inputs count too."""
        op, uv = link.op, self.uv_map(link)
        if op.kind == "TexImage" and (image := image_of(op.node)):
            found.images.append((image, placement := self.placement(op)))
            if placement:
                found.maps.append(placement.uv)
                return False
        is_texture = op.kind.startswith("Tex") and op.kind != "TexCoord"
        if op.setting("projection") == "BOX" or (op.kind == "NormalMap" and op.setting("space") != "TANGENT"):
            found.on_place = True
            found.on_instance |= op.kind == "NormalMap"
        elif uv:
            found.maps.append(uv)
            found.on_uv |= op.kind != "NormalMap"
        elif is_texture:
            found.on_place |= "Vector" not in op.inputs
        elif not (op.kind.startswith(_FORMULAS) or link.output == "Incoming"):
            is_stored = attribute_of(link) in self.skin.attributes
            is_foreign = op.setting("object") or op.setting("from_instancer")
            is_local = is_stored or op.kind == "Bevel" or (link.output in _OF_THE_MESH and not is_foreign)
            is_even = op.kind in ("ObjectInfo", "ParticleInfo") or link.output == "Random Per Island"
            found.on_place |= not (is_even or op.setting("attribute_type", "GEOMETRY") != "GEOMETRY")
            found.on_instance |= not is_local
        return True

    def _placed(self, op: Op) -> Placement | None:
        image, own = image_of(op.node), op.setting("texture_mapping")
        is_plain = (*own.translation, *own.rotation, *own.scale) == (0,) * 6 + (1,) * 3
        if not (image and is_plain) or image.source == "TILED" or op.setting("projection") != "FLAT":
            return None
        source, matrix = op.inputs.get("Vector", Link(op, "Color", "RGBA")), np.eye(4)
        while isinstance(source, Link) and (step := _fixed_mapping(source)):
            source, matrix = step[0], matrix @ step[1]
        is_uv = isinstance(source, Link) and (source.op is op or source.output in ("UV", "Vector"))
        if not (isinstance(source, Link) and is_uv and (uv := self.uv_map(source))):
            return None
        placement = Placement(uv, tuple(matrix[:2, (0, 1, 3)].round(7).ravel().tolist()), "EXTEND")
        if np.abs(placement.coordinates(self.skin) - 0.5).max() <= 0.5 + _EDGE:
            return placement
        return None if op.setting("extension") == "CLIP" else placement._replace(wrap=op.setting("extension"))


def _fixed_mapping(link: Link) -> tuple[Value, np.ndarray] | None:
    """What it maps, and by which matrix."""
    if link.op.kind != "Mapping":
        product = product_of(link)
        return None if product.rest == link else (product.rest, np.diag([*product.factor, 1]))
    mode, inputs = link.op.setting("vector_type"), link.op.inputs
    parts = [product_of(inputs.get(name, 0.0)) for name in ("Location", "Rotation", "Scale")]
    if mode == "NORMAL" or not all(part.is_constant for part in parts):
        return None
    location, rotation, scale = (part.factor.tolist() for part in parts)
    matrix = np.array(Matrix.LocRotScale(location, Euler(rotation), scale))
    return inputs["Vector"], np.linalg.pinv(matrix) if mode == "TEXTURE" else matrix
