"""The source mesh in the viewer's forest, drawn cheaply: one alpha-tested texture and diffuse light."""

import json
from pathlib import Path
from urllib.parse import unquote

import moderngl
import numpy as np

from .viewer import Viewer
from .viewer_textures import texture

_COMPONENTS = {5121: np.uint8, 5123: np.uint16, 5125: np.uint32, 5126: np.float32}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3}
_ATTRIBUTES = ("POSITION", "NORMAL", "TEXCOORD_0")

_VERTEX = """
in vec3 POSITION, NORMAL;
in vec2 TEXCOORD_0;
out vec3 normal;
out vec2 uv;
void main() {
  mat4 modelView;
  %s
  normal = mat3(modelView) * NORMAL;
  uv = TEXCOORD_0;
  gl_Position = projection * (modelView * vec4(POSITION, 1.0));
}"""

_FRAGMENT = """
uniform sampler2D image;
in vec3 normal;
in vec2 uv;
out vec4 colour;
void main() {
  vec4 albedo = texture(image, uv);
  %s
  float facing = dot(normalize(gl_FrontFacing ? normal : -normal), mat3(view) * sun);
  colour = vec4(pow(albedo.rgb * (max(facing, 0.0) + 0.3), vec3(1.0 / 2.2)), 1.0);
}"""


class Mesh:
    """A .gltf with its files beside it, a colour texture in each material, and no node transforms."""

    def __init__(self, gl: moderngl.Context, path: Path, viewer: Viewer) -> None:
        self._folder, self._gltf = path.parent, json.loads(path.read_bytes())
        gltf = self._gltf
        moved = any(node.keys() & {"matrix", "translation", "rotation", "scale"} for node in gltf["nodes"])
        if moved or any("byteStride" in view for view in gltf["bufferViews"]):
            raise SystemExit(f"{path} has node transforms or interleaved data. Export it without them.")
        placing = viewer.vertex.partition("void main() {")[2].partition("OvPose pose")[0]
        meshes = [gltf["meshes"][node["mesh"]] for node in gltf["nodes"] if "mesh" in node]
        self.triangles = 0
        self._parts = []
        for primitive in (primitive for mesh in meshes for primitive in mesh["primitives"]):
            material = gltf["materials"][primitive["material"]]
            # An opaque material gets no discard at all, so that it keeps the early depth test.
            alpha_test = ""
            if material.get("alphaMode", "OPAQUE") != "OPAQUE":
                alpha_test = f"if (albedo.a < {material.get('alphaCutoff', 0.5):f}) discard;"
            program = gl.program(viewer.head + _VERTEX % placing, viewer.head + _FRAGMENT % alpha_test)
            columns = {name: self._accessor(primitive["attributes"][name]) for name in _ATTRIBUTES}
            content = [(gl.buffer(values), f"{values.shape[1]}f", name) for name, values in columns.items()]
            indices = self._accessor(primitive["indices"])
            array = gl.vertex_array(program, content, gl.buffer(indices), indices.itemsize)
            colour = gltf["textures"][material["pbrMetallicRoughness"]["baseColorTexture"]["index"]]
            image = texture(gl, self._file(gltf["images"][colour["source"]]), is_colour=True)
            self._parts.append((array, image))
            self.triangles += len(indices) // 3

    def draw(self, uniforms: dict[str, tuple], count: int) -> None:
        for array, image in self._parts:
            image.use(0)
            for name, value in uniforms.items():
                array.program[name] = value
            array.render(instances=count)

    def _file(self, entry: dict) -> Path:
        return self._folder / unquote(entry["uri"])

    def _accessor(self, index: int) -> np.ndarray:
        accessor = self._gltf["accessors"][index]
        view = self._gltf["bufferViews"][accessor["bufferView"]]
        width = _WIDTHS[accessor["type"]]
        return np.fromfile(
            self._file(self._gltf["buffers"][view["buffer"]]),
            _COMPONENTS[accessor["componentType"]],
            count=accessor["count"] * width,
            offset=view.get("byteOffset", 0) + accessor.get("byteOffset", 0),
        ).reshape(-1, width)
