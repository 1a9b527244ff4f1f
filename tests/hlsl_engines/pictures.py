"""Compile HLSL, draw it on Mesa, and compare it with the mesh."""

import pickle
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np
from engines import in_engine_root
from PIL import Image

HERE = Path(__file__).parent
SIZE, SHADOW_SIZE = 160, 256
LIT, NORMALS, ORM = range(3)
_NEAR, _FAR = 0.5, 12  # in radii


def run(*command):
    result = subprocess.run(
        [in_engine_root(), *map(str, command)], capture_output=True, text=True, timeout=300
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@cache
def compile_hlsl(folder, code, vertex="Vertex", pixel="Pixel", defines=()):
    """Both stages as GLSL. The vertex inputs are named a0, a1 and so on."""
    stages, path = [], folder / "shader.hlsl"
    path.write_text(code, encoding="utf-8")
    for stage, entry in (("vert", vertex), ("frag", pixel)):
        binary = path.with_suffix(".spv")
        run(
            *("glslangValidator", "-D", "-V", "-S", stage, "-e", entry, "--auto-map-bindings", "-o", binary),
            *("--shift-texture-binding", 1, "--shift-sampler-binding", 16),
            *(f"-I{each}" for each in (HERE, folder)),
            *(f"-D{name}" for name in defines),
            path,
        )
        names = [word for i in range(6) for word in ("--rename-interface-variable", "in", i, f"a{i}")]
        depth_range = [] if "UNITY_REVERSED_Z=0" in defines else ["--fixup-clipspace"]
        options = depth_range + names if stage == "vert" else []
        stages.append(run("spirv-cross", "--version", 450, "--no-es", *options, binary))
    return tuple(stages)


@cache
def load_texture(path, srgb, bottom_up=False):
    pixels = np.asarray(Image.open(path).convert("RGBA"))
    return pixels.shape[1::-1], pixels[:: -1 if bottom_up else 1].tobytes(), srgb


def vertex_rows(*columns):
    """Each attribute is padded to four numbers."""
    count = len(columns[0])
    arrays = (np.broadcast_to(column, (count, np.shape(column)[-1])) for column in columns)
    return np.stack([np.pad(each, ((0, 0), (0, 4 - each.shape[1]))) for each in arrays], axis=1).astype("f4")


@dataclass(frozen=True)
class Part:
    """A mesh with one material."""

    shaders: Callable  # from whether they are for a shadow map
    vertices: np.ndarray  # (3 * triangles, attributes, 4), clockwise
    textures: dict = field(default_factory=dict)
    values: dict = field(default_factory=dict)  # by name, in the order of scene.hlsl's Values


@dataclass(frozen=True)
class Shot:
    """`direction` leads to the viewer and `sun` to the sun, in the asset's own Blender axes."""

    direction: tuple
    moved: bool = False  # turned, scaled unevenly and carried off
    mirrored: bool = False
    parallel: bool = False
    show: int = LIT
    sun: tuple | None = None  # by default beside the viewer
    shadows: bool = False
    is_shadow_map: bool = False
    place: tuple = (0, 0, 0)  # in Blender's axes and units
    seconds: float = 0
    own: tuple = (0, 0, 0)  # the instance's clip, speed less 1, and phase
    controls: dict = field(default_factory=dict)


class Stage:
    """An engine's world, around points in Blender's units and axes. `axes` takes those to the engine's."""

    def __init__(self, folder, axes, points):
        self.folder, self.axes, points = folder, axes, points @ axes.T
        self.center = (points.min(0) + points.max(0)) / 2
        self.radius = np.linalg.norm(points - self.center, axis=1).max()

    def true_mesh(self, rows):
        """Of position, albedo, ORM and emission."""
        vertices = vertex_rows(rows[:, :3] @ self.axes.T, *np.split(rows[:, 3:], 3, axis=1))
        return [Part(lambda _: compile_hlsl(self.folder, (HERE / "mesh.hlsl").read_text()), vertices)]

    def view(self, shot):
        """The object's rows, those to clip space (reversed Z), the eye, and the camera's back and right."""
        linear, place = np.eye(3), self.axes @ shot.place
        if shot.moved:
            turn = np.linalg.qr([[2, 1, 0.3], [-1, 2, 0.8], [0.4, -1, 3]])[0]
            linear, place = turn * np.linalg.det(turn) * (1.3, 0.9, 1.1), np.array([7, -3, 4]) * self.radius
        if shot.mirrored:
            linear = linear * (-1, 1, 1)
        back = _unit(linear @ self.axes @ shot.direction)
        right = _unit(np.cross(back, linear @ self.axes @ (0, 0, 1)))
        eye = linear @ self.center + place + 5 * self.radius * back
        x, y, depth = (
            np.append(axis, -axis @ eye) / self.radius for axis in (right, np.cross(right, back), -back)
        )
        one = np.array([0, 0, 0, 1])
        if shot.parallel:
            clip = [x / 1.2, y / 1.2, (_FAR * one - depth) / _FAR, one]
        else:
            clip = [x * 4, y * 4, _NEAR * one, depth]
        return np.column_stack([linear, place]), np.array(clip), eye, back, right

    def _scene(self, shot, values):
        """The values of scene.hlsl."""
        transform, clip, eye, back, right = self.view(shot)
        _, sun_clip, _, sun, _ = (
            self.view(_from_sun(shot)) if shot.sun else (0, clip, 0, _unit(back + right), 0)
        )
        rows = [
            *transform,
            *clip,
            [*eye, shot.parallel],
            [*-back, shot.show],
            [*sun, shot.shadows],
            *sun_clip[:3],
        ]
        rows += [[shot.seconds, 2.4 * self.radius / SHADOW_SIZE, 0, 0], [*shot.own, 0]]
        # The true mesh has no glow where it shows its normals or its ORM.
        values = (
            values | shot.controls | ({} if shot.show == LIT else {"EmissionStrength": 0}) if values else {}
        )
        rows += [np.resize(value, 4) for value in values.values()]
        return np.array(rows, "f4").tobytes() + bytes(16 * (64 - len(values)))

    def draw(self, pairs, reversed_z=True):
        """For each shot and its parts, (SIZE, SIZE, 4) of colour and depth, which is NaN where empty."""

        def drawn(shot, parts):
            return [
                {
                    "shaders": part.shaders(shot.is_shadow_map),
                    "vertices": part.vertices.tobytes(),
                    "attributes": [f"a{i}" for i in range(part.vertices.shape[1])],
                    "scene": self._scene(shot, part.values),
                    "textures": part.textures,
                }
                for part in parts
            ]

        jobs = [
            {
                "casters": drawn(_from_sun(shot), parts) if shot.shadows else [],
                "parts": drawn(shot, parts),
                "reversed_z": reversed_z or not parts[0].values,
            }
            for shot, parts in pairs
        ]
        exchange = self.folder / "jobs.pickle"
        exchange.write_bytes(pickle.dumps((SIZE, SHADOW_SIZE, jobs)))
        run("python3", HERE / "draw.py", exchange)
        pictures = np.frombuffer(b"".join(pickle.loads(exchange.read_bytes())), "f4")
        pictures = pictures.reshape(-1, SIZE, SIZE, 4).copy()
        upright = [not job["reversed_z"] for job in jobs]
        pictures[upright, ..., 3] = 1 - pictures[upright, ..., 3]
        return pictures

    def pairs(self, shots, first, second, reversed_z=True):
        """(shots, 2, SIZE, SIZE, 4), of two things."""
        pictures = self.draw([(shot, parts) for shot in shots for parts in (first, second)], reversed_z)
        pictures = pictures.reshape(-1, 2, SIZE, SIZE, 4)
        self._keep(pictures)
        return pictures

    def compare(self, shots, mesh, impostor, reversed_z=True):
        """For each shot, how the impostor differs from the mesh. Depth is in radii, positive behind it."""
        pictures = self.pairs(shots, mesh, impostor, reversed_z)
        return [Difference.between(*pair, shot.parallel) for pair, shot in zip(pictures, shots, strict=True)]

    def _keep(self, pictures):
        """For whoever looks into a failure: the mesh above, the impostor below."""
        sheet = np.vstack([np.hstack(row[:, ::-1, :, :3]) for row in pictures.swapaxes(0, 1)])
        number = len(list(self.folder.glob("sheet*.png")))
        Image.fromarray((np.abs(sheet).clip(0, 1) ** 0.45 * 255).astype("u1")).save(
            self.folder / f"sheet{number:02}.png"
        )


@dataclass(frozen=True)
class Difference:
    iou: float
    colour: float  # the share of common pixels with a channel off by more than 0.1
    depth: float  # the median of the error
    depth_spread: float  # what 90% of the errors stay within

    @classmethod
    def between(cls, mesh, impostor, parallel):
        a, b = np.isfinite(mesh[..., 3]), np.isfinite(impostor[..., 3])
        both = a & b
        assert both.mean() > 0.05
        truth, seen = (_FAR * (1 - z) if parallel else _NEAR / z for z in (mesh[both, 3], impostor[both, 3]))
        wrong = np.abs(mesh[both, :3] - impostor[both, :3]).max(1) > 0.1
        figures = (
            both.sum() / (a | b).sum(),
            wrong.mean(),
            np.median(seen - truth),
            np.quantile(abs(seen - truth), 0.9),
        )
        return cls(*(round(float(figure), 4) for figure in figures))


def _unit(vector):
    return vector / np.linalg.norm(vector)


def _from_sun(shot):
    return replace(shot, direction=shot.sun, parallel=True, shadows=False, is_shadow_map=True)


def with_coverage(picture):
    """Coverage in place of depth."""
    return np.dstack([picture[..., :3], np.isfinite(picture[..., 3])])
