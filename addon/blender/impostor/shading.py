"""The images and node groups of one bake, from which its materials are made."""

import zlib
from collections.abc import Callable
from pathlib import Path

import bpy
from bpy.types import Image, Node, NodeTree

from ...atlas.maps import COLOUR_MAPS, COVERAGE, SAMPLED_MAPS, alpha_gain
from ...formats.impostor.sidecar import Sidecar
from ...shader.constants import (
    Constants,
    constant_texel,
    playback_constants,
    sampling_constants,
    tilt_constants,
)
from ...shader.source import controls_source, playback_source, source
from ..scratch import Scratch
from .group_marks import function_of, images_in, new_group, with_groups
from .map_images import load_map
from .node_groups import Lookup, NodeGroups, Struct
from .node_maths import Numeric
from .playback import ORIGIN, pass_origin_in
from .user_edits import is_intact
from .wiring import Feed, Wiring

# Fills a group with nodes that GLSL cannot name, such as a ray's origin. The group is marked with its name.
GroupBuilder = Callable[[Wiring, "Shading"], None]

# These choose between branches, so only assets that agree in them can share a group.
_BRANCHING = ("OV_LAYOUT", "OV_PACKED", "OV_PASSES_LIGHT", "OV_TRANSLUCENT")
# On a group that a set's assets share: what it was built from.
_SHARED = "octaview_shared"


class Shading:
    """An asset of a set, which `sidecar.shared` names, takes up the set's images and groups in the file."""

    def __init__(self, name: str, folder: Path, sidecar: Sidecar, scratch: Scratch) -> None:
        self.name, self.sidecar, self._scratch = name, sidecar, scratch
        files = {kind: folder / file for kind, file in sidecar.maps.items() if kind in SAMPLED_MAPS}
        self.images = {kind: self._image(kind, path) for kind, path in files.items()}
        lookups = {f"ov_{kind}": _lookup(kind, self.images.get(kind), sidecar) for kind in SAMPLED_MAPS}
        constants = _constants(sidecar)
        text = source() + controls_source() + Path(__file__).with_name("material.glsl").read_text("utf-8")
        passed = constants.keys() - _BRANCHING if sidecar.shared else set()
        if sidecar.clips:
            text, constants, passed = (
                text + playback_source(),
                {**constants, **playback_constants(sidecar)},
                {ORIGIN},
            )
        self.groups = NodeGroups(text, sidecar.shared or name, constants, lookups, scratch, passed)
        self._built: dict[GroupBuilder, NodeTree] = {}
        if sidecar.shared:
            recipe = text, [constants[name] for name in _BRANCHING], sorted(files), sidecar.alpha
            self._share_groups(f"{zlib.crc32(repr(recipe).encode()):08x}")

    def tree(self, builder: GroupBuilder) -> NodeTree:
        if builder not in self._built:
            wire = new_group(self.name, builder.__name__, self._scratch)
            builder(wire, self)
            if self.sidecar.clips:
                pass_origin_in(wire)
            wire.arrange()
            self._built[builder] = wire.tree
        return self._built[builder]

    def call(self, wire: Wiring, builder: GroupBuilder, *values: Feed) -> Node:
        return wire("ShaderNodeGroup", *values, node_tree=self.tree(builder))

    def _image(self, kind: str, path: Path) -> Image:
        if self.sidecar.shared and path.is_file():
            content = path.read_bytes()
            for image in bpy.data.images:
                packed = image.packed_file
                if packed and packed.size == len(content) and packed.data == content and is_intact(image):
                    return image
        image = load_map(path, self._scratch, is_colour=kind in COLOUR_MAPS)
        image.pack()
        image.packed_files[0].filepath = image.filepath_raw = f"//{path.name}"
        return image

    def _share_groups(self, recipe: str) -> None:
        self.groups.marks[_SHARED], images = recipe, set(self.images.values())
        alike = [tree for tree in bpy.data.node_groups if tree.get(_SHARED) == recipe]
        usable = {tree for tree in alike if is_intact(tree) and images_in(tree) <= images}
        self.groups.trees.update(
            (function, tree)
            for tree in usable
            if (function := function_of(tree)) and with_groups([tree]) <= usable
        )


def is_shared(tree: NodeTree) -> bool:
    return tree.get(_SHARED) is not None


def _constants(sidecar: Sidecar) -> Constants:
    constants = {
        **sampling_constants(sidecar),
        **tilt_constants(sidecar),
        "OV_PIVOT_HEIGHT": -sidecar.center[2] / sidecar.radius,
        "OV_TRANSLUCENT": float(sidecar.passes_light),
    }
    for kind in SAMPLED_MAPS:
        *rgb, a = map(float, constant_texel(sidecar, kind))
        constants.update(zip(_constant_lookup(kind).values(), (rgb, a), strict=True))
    return constants


def _constant_lookup(kind: str) -> dict[str, str]:
    return {field: f"OV_{kind}_{field}".upper() for field in ("rgb", "a")}


def _lookup(kind: str, image: Image | None, sidecar: Sidecar) -> Lookup:
    def read(wire: Wiring, uv: Numeric) -> Struct:
        upwards = wire.vector("MULTIPLY_ADD", uv, (1.0, -1.0, 0.0), (0.0, 1.0, 0.0))
        colour, alpha = wire("ShaderNodeTexImage", upwards, image=image, extension="EXTEND").outputs
        if kind == COVERAGE.map and (gain := alpha_gain(sidecar.alpha)) != 1:
            alpha = wire.math("MULTIPLY_ADD", alpha, gain, 0.5 - gain / 2)
            alpha = wire.math("MINIMUM", wire.math("MAXIMUM", alpha, 0.0), 1.0)
        return {
            "rgb": wire.out("ShaderNodeCombineXYZ", *wire("ShaderNodeSeparateColor", colour).outputs),
            "a": alpha,
        }

    return read if image else _constant_lookup(kind)
