"""Depth pictures on Blender's gpu module, with the baker's alpha tests."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import gpu
import numpy as np

from ....core.camera.view import View
from ....core.camera.viewports import Rect
from ....core.geometry import Indices
from ....steps import finish
from ... import compat
from ...gpu import context, tables, textures
from ...gpu.drawing import bind
from ...gpu.errors import Unsupported
from ...gpu.program import Program, node_functions
from ...materials.graph import Link, Op, minus, times
from ...materials.surface import Material, Surface
from ...scene.meshes import POSITION, PlacedMesh
from .occluders import Occluder, is_clear, is_solid

_FOLDER = Path(__file__).parent
_FARTHEST = 1e12
_MOST_ATTRIBUTES = 12
_FRONT = minus(1.0, Link(Op("NewGeometry"), "Backfacing", "VALUE"))
# By whether it culls.
_SOLID = {False: Material(None, Surface()), True: Material(None, Surface(), culls=True)}


class _Cutter(NamedTuple):
    """A material's shader, and what it reads."""

    shader: Any
    attributes: list[Any]
    inputs: dict[str, Any]


class _Draw(NamedTuple):
    cutter: _Cutter
    batch: Any


class RasterDepths:
    """Shaders and textures last from frame to frame."""

    def __init__(self) -> None:
        context.require_context()
        self._shaders: dict[tuple[str, int], Any] = {}
        self._cutters: dict[Material, _Cutter] = {}

    def load(self, occluders: list[Occluder], view: View, silhouettes: Indices, entries: Indices) -> None:
        """Take a frame, in which the depsgraph's entry `entries[i]` belongs to `silhouettes[i]`."""
        self._view, self._silhouettes, self._entries = view, silhouettes, entries
        self._earlier, self._cutters = self._cutters, {}
        self._hiding, self._showing = [], []
        for occluder in occluders:
            hiding, showing = zip(*occluder.outlines, strict=True)
            self._hiding.append(self._upload(occluder.mesh, hiding))
            self._showing.append(
                self._hiding[-1] if hiding == showing else self._upload(occluder.mesh, showing)
            )
        self._mesh_of = np.repeat(np.arange(len(occluders)), [len(each.entries) for each in occluders])
        self._entry_of = np.concatenate([np.empty(0, np.intp), *(each.entries for each in occluders)])
        self._world = np.concatenate([np.empty((0, 4, 4)), *(each.matrices for each in occluders)])

    def close(self) -> None:
        """GPU objects go with their last reference, which a traceback might otherwise hold."""
        vars(self).clear()

    def depths(self, group: Indices | None, area: Rect) -> np.ndarray:
        chosen: Indices = np.arange(len(self._entry_of))
        if group is not None:
            chosen = np.flatnonzero(np.isin(self._entry_of, self._entries[np.isin(self._silhouettes, group)]))
        # Always the whole picture, so that a surface gets the same depths every time.
        view, (width, height) = self._view, self._view.size
        near, far = view.near, min(view.far, _FARTHEST)
        window = (int(area.x - view.rect.x), int(area.y - view.rect.y), int(area.width), int(area.height))
        # Pictures are drawn upside down, which turns their faces round, to be read top row first.
        constants = [near, far, -1.0 if view.is_right_handed else 1.0, float(view.perspective)]
        instances = tables.upload(self._instance_rows(chosen))
        meshes, firsts, counts = np.unique(self._mesh_of[chosen], return_index=True, return_counts=True)
        result = np.empty((window[3], window[2]), np.float32)
        target = gpu.types.GPUTexture((width, height), format="DEPTH_COMPONENT32F")
        framebuffer: Any = gpu.types.GPUFrameBuffer(depth_slot=target)
        with context.drawing_state(), framebuffer.bind():
            gpu.state.depth_test_set("LESS")
            gpu.state.depth_mask_set(True)
            framebuffer.clear(depth=1.0)
            for mesh, first, count in zip(meshes.tolist(), firsts.tolist(), counts.tolist(), strict=True):
                for cutter, batch in (self._hiding if group is None else self._showing)[mesh]:
                    bind(cutter.shader, **cutter.inputs, instances=instances, first=first, view=constants)
                    batch.draw_instanced(cutter.shader, instance_count=count)
            framebuffer.read_depth(*window, data=tables.shared_buffer(result))
        return np.where(result < 1, result * np.float32(far - near) + np.float32(near), np.float32(np.inf))

    def _instance_rows(self, chosen: Indices) -> np.ndarray:
        to_clip = self._view.world_to_clip("vulkan")
        to_clip[2] = self._view.view_matrix("direct3d")[2]
        world = self._world[chosen]
        return np.concatenate([to_clip @ world, world[:, :3]], axis=1).astype(np.float32)

    def _upload(self, mesh: PlacedMesh, materials: Sequence[Material]) -> list[_Draw]:
        if moved := next((material for material in materials if material.displacement is not None), None):
            raise Unsupported(f"material '{moved.name}' is displaced")
        materials = [_SOLID[material.culls] if is_solid(material) else material for material in materials]
        draws = []
        for material in dict.fromkeys(materials):
            chosen = np.isin(mesh.slots, [slot for slot, m in enumerate(materials) if m is material])
            if is_clear(material) or not chosen.any():
                continue
            cutter, triangles = self._cutter(material), mesh.triangles[chosen]
            if cutter.attributes:  # they belong to face corners, so no vertex is shared
                columns = {"position": mesh.positions[triangles.ravel()]}
                for slot, attribute in enumerate(cutter.attributes):
                    columns[f"given{slot}"] = _corner_values(mesh, attribute, chosen)
                draws.append(_Draw(cutter, gpu.types.GPUBatch(type="TRIS", buf=_vertex_buffer(columns))))
            else:
                indices = gpu.types.GPUIndexBuf(type="TRIS", seq=triangles)  # type: ignore[arg-type]
                vertices = _vertex_buffer({"position": mesh.positions})
                draws.append(_Draw(cutter, gpu.types.GPUBatch(type="TRIS", buf=vertices, elem=indices)))
        return draws

    def _cutter(self, material: Material) -> _Cutter:
        if material not in self._cutters:
            self._cutters[material] = self._earlier.get(material) or self._new_cutter(material)
        return self._cutters[material]

    def _new_cutter(self, material: Material) -> _Cutter:
        if material.culls:
            material = replace(material, surface=Surface(alpha=times(material.surface.alpha, _FRONT)))
        for link in material.links():
            image: Any = link.op.node.image if link.op.kind == "TexImage" else False
            if image is None or (image and not image.size[0]):
                raise Unsupported(f"an image behind the alpha of material '{material.name}' is missing")
        program = Program(material, (0.0, 0.0, 0.0))
        opacity = program.opacity or "return 1.0;"
        if "instance_row" in opacity or program.opacity_slots > _MOST_ATTRIBUTES:
            raise Unsupported(f"the alpha of material '{material.name}' reads object data or many attributes")
        pool = textures.Pool()
        finish(pool.load(dict.fromkeys(program.lookups.values(), 0.0)))
        parameters = np.array(program.parameters, np.float32)
        for first, lookup in program.lookups.items():
            parameters[first:][: len(pool.levels[lookup])] = pool.levels[lookup]
        key = opacity, program.opacity_slots
        if key not in self._shaders:
            self._shaders[key] = _compile(*key)
        inputs = {"pool": pool.upload(), "parameters": tables.upload(parameters)}
        return _Cutter(self._shaders[key], program.slots[: key[1]], inputs)


def _corner_values(mesh: PlacedMesh, attribute: Any, chosen: np.ndarray) -> np.ndarray:
    result = np.zeros((3 * np.count_nonzero(chosen), 4), np.float32)
    values = mesh.attributes.get(attribute)
    if attribute == POSITION:
        result[:, :3] = mesh.positions[mesh.triangles[chosen].ravel()]
    elif values is not None:
        result[:, 3] = 1
        result[:, : 3 if values.shape[1] == 1 else values.shape[1]] = values[mesh.corners[chosen].ravel()]
    elif attribute[0] != "uv" or attribute in mesh.attributes:  # a missing UV map reads as zero
        raise Unsupported(f"'{mesh.name}' has no numbers in the attribute '{attribute[1]}'")
    return result


def _vertex_buffer(columns: dict[str, Any]) -> Any:
    layout = gpu.types.GPUVertFormat()
    for name, values in columns.items():
        layout.attr_add(id=name, comp_type="F32", len=values.shape[1], fetch_mode="FLOAT")
    buffer = gpu.types.GPUVertBuf(layout, len(columns["position"]))
    for name, values in columns.items():
        buffer.attr_fill(name, values)
    return buffer


def _compile(opacity: str, attributes: int) -> Any:
    slots = range(attributes)
    info: Any = gpu.types.GPUShaderCreateInfo()
    passed: Any = gpu.types.GPUStageInterfaceInfo("octaview_depth")
    passed.smooth("FLOAT", "seen_depth")
    passed.flat("VEC2", "placed")  # the instance, and whether it is mirrored
    info.vertex_in(0, "VEC3", "position")
    for slot in slots:
        info.vertex_in(slot + 1, "VEC4", f"given{slot}")
        passed.smooth("VEC4", f"passed{slot}")
    info.vertex_out(passed)
    for slot, name in enumerate(("instances", "parameters", "pool")):
        info.sampler(slot, "FLOAT_2D", name)
    info.push_constant("VEC4", "view")  # near, far, -1 if faces are turned round, 1 in perspective
    info.push_constant("INT", "first")
    compat.declare_depth_write(info)
    defines = {
        **{name: number for number, name in enumerate(("REPEAT", "EXTEND", "MIRROR", "CLIP"))},
        **{name: getattr(tables, name) for name in ("TABLE_SHIFT", "TABLE_WIDTH", "RAMP_STEPS")},
        "PASS_ATTRIBUTES": " ".join(f"passed{slot} = given{slot};" for slot in slots),
        "PASSED_ATTRIBUTES": ", ".join(f"passed{slot}" for slot in slots),
    }
    head = "".join(f"#define {name} {value}\n" for name, value in defines.items()) + _source("depth")
    function = f"float opacity({', '.join(f'vec4 a{slot}' for slot in slots)})\n{{\n{opacity}\n}}\n"
    info.vertex_source(head + _source("depth_vertex"))
    info.fragment_source(head + node_functions() + function + _source("depth_fragment"))
    try:
        return gpu.shader.create_from_info(info)
    except Exception as error:  # Blender raises nothing narrower
        raise Unsupported("this graphics driver does not compile the depth shader") from error


def _source(name: str) -> str:
    return (_FOLDER / f"{name}.glsl").read_text(encoding="utf-8")
