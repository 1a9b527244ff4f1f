"""An exported three.js viewer's shaders and camera, in moderngl. It needs no Blender."""

import json
import re
from pathlib import Path
from typing import NamedTuple

import checkout  # noqa: F401
import moderngl
import numpy as np
from octaview.atlas.maps import COLOUR_MAPS
from octaview.formats.impostor.sidecar import read_sidecar
from octaview.shader.constants import defines, engine_constants

from .viewer_textures import compressed_texture, texture


class Orbit(NamedTuple):
    bearing: float  # radians
    height: float  # radians
    radii: float  # from the first impostor's centre


class Viewer:
    """The GLSL is read from the page. The constants, which its JavaScript writes, are the add-on's."""

    def __init__(self, gl: moderngl.Context, folder: Path, form: str) -> None:
        """`form` is that of a fitted impostor's textures. A plain one has only PNG."""
        sidecar = next(folder.glob("*.octaview.json"))
        self.name = sidecar.name.removesuffix(".octaview.json")
        self.sidecar = read_sidecar(sidecar)
        self._page = (folder / "viewer.html").read_text(encoding="utf-8")
        self.qualities = self._json("QUALITIES")
        pose = re.findall(r'"(.*)",', self._text(r'("OvPose ov_pose.*?)\]\.join'))
        posed = self._text(r"const posed = `(.*?)`")
        self.head = self._text(r"const head = `(.*?)`") + "\n".join(
            [*self._declarations(), self._json("SOURCE"), *pose, self._json("CONTROLS_SOURCE"), posed]
        )
        self.vertex = self.head + self._text(r"const vertex = `(.*?)`")
        fragment = self.head + self._text(r"const fragment = `(.*?)`")
        self._program = gl.program(vertex_shader=self.vertex, fragment_shader=fragment)
        corners = gl.buffer(np.array(self._json("CARD_TRIANGLES"), np.uint32))
        self._card = gl.vertex_array(self._program, [], corners)
        self.form = form if self.sidecar.packed else "png"
        self._atlases = {
            kind: texture(gl, folder / file, is_colour=kind in COLOUR_MAPS)
            if self.form == "png"
            else compressed_texture(gl, (folder / file).with_suffix(f".{form}.ktx"))
            for kind, file in self.sidecar.maps.items()
        }

    def draw(self, quality: str, uniforms: dict[str, tuple], count: int) -> None:
        for unit, (kind, atlas) in enumerate(self._atlases.items()):
            atlas.use(unit)
            self._program[kind + "Atlas"] = unit
        for name, value in {**uniforms, "quality": self.qualities.index(quality)}.items():
            self._program[name] = value
        self._card.render(instances=count)

    def uniforms(self, orbit: Orbit, size: tuple[int, int]) -> dict[str, tuple]:
        """The camera and the sun."""
        bearing, height, radii = orbit
        radius = self.sidecar.radius
        view = np.eye(4)
        view[0, :3] = _direction(bearing + np.pi / 2, 0)
        view[1, :3] = _direction(bearing, height + np.pi / 2)
        view[2, :3] = _direction(bearing, height)
        view[:3, 3] = -view[:3, :3] @ self._center() - [0, 0, radii * radius]
        projection = np.diag([*(3 * min(size) / np.array(size)), -1, 0])
        projection[2, 3], projection[3, 2] = -0.2 * radius, -1
        return {"view": tuple(view.T.flat), "projection": tuple(projection.T.flat), "sun": _direction(1, 0.8)}

    def _center(self) -> list[float]:
        x, y, z = self.sidecar.center
        return [x, z, -y]

    def _declarations(self) -> list[str]:
        sidecar = self.sidecar
        lines = [defines(engine_constants(sidecar)), "vec2 ovShift;"]
        for kind in self._json("KINDS"):
            if kind in sidecar.maps:
                lines.append(f"uniform sampler2D {kind}Atlas;")
            value = f"textureLod({kind}Atlas, uv + ovShift, lod)" if kind in sidecar.maps else "vec4(0.0)"
            lines.append(f"#define OV_READ_{kind.upper()} {value}")
        return lines

    def _text(self, pattern: str) -> str:
        found = re.search(pattern, self._page, re.S)
        if not found:
            raise SystemExit(f"viewer.html has nothing like {pattern}. Export it with this checkout.")
        return found[1]

    def _json(self, constant: str) -> list | str:
        return json.loads(self._text(rf"const {constant} = ([^\n]*);\n"))


def _direction(bearing: float, height: float) -> tuple[float, float, float]:
    return np.sin(bearing) * np.cos(height), np.sin(height), np.cos(bearing) * np.cos(height)
