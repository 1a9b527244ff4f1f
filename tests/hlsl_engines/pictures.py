"""Compile HLSL, draw it on Mesa, and compare it with the mesh."""

import pickle
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from engines import in_engine_root
from PIL import Image

HERE = Path(__file__).parent
SIZE = 160
LIT, NORMALS, ORM = range(3)
_NEAR, _FAR = 0.5, 12  # in radii


def run(*command):
    result = subprocess.run(
        [in_engine_root(), *map(str, command)], capture_output=True, text=True, timeout=300
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def compile_hlsl(path, vertex, pixel, defines=(), includes=()):
    """Both stages as GLSL. The vertex inputs are named a0, a1 and so on."""
    stages = []
    for stage, entry in (("vert", vertex), ("frag", pixel)):
        binary = path.with_suffix(".spv")
        run(
            *("glslangValidator", "-D", "-V", "-S", stage, "-e", entry, "--auto-map-bindings", "-o", binary),
            *("--shift-texture-binding", 1, "--shift-sampler-binding", 16),
            *(f"-I{folder}" for folder in (HERE, *includes)),
            *(f"-D{name}" for name in defines),
            path,
        )
        names = [word for i in range(4) for word in ("--rename-interface-variable", "in", i, f"a{i}")]
        stages.append(run("spirv-cross", "--version", 450, "--no-es", *names * (stage == "vert"), binary))
    return tuple(stages)


def load_texture(path, srgb, bottom_up=False):
    pixels = np.asarray(Image.open(path).convert("RGBA"))
    return pixels.shape[1::-1], pixels[:: -1 if bottom_up else 1].tobytes(), srgb


@dataclass(frozen=True)
class Shot:
    """`direction` leads to the viewer, in the asset's own Blender axes."""

    direction: tuple
    moved: bool = False  # turned, scaled unevenly and carried off
    mirrored: bool = False
    parallel: bool = False
    show: int = LIT
    quality: int = 2


class Stage:
    """The mesh in an engine's world. `axes` takes Blender's units and axes to the engine's."""

    def __init__(self, folder, axes):
        self.folder, self.axes = folder, axes
        self.mesh = np.load(folder / "mesh.npy")
        self.mesh[:, :3] = self.mesh[:, :3] @ axes.T
        self.center = (self.mesh[:, :3].min(0) + self.mesh[:, :3].max(0)) / 2
        self.radius = np.linalg.norm(self.mesh[:, :3] - self.center, axis=1).max()
        (folder / "mesh.hlsl").write_bytes((HERE / "mesh.hlsl").read_bytes())
        self.mesh_shaders = compile_hlsl(folder / "mesh.hlsl", "Vertex", "Pixel")

    def scene(self, shot):
        """The values of scene.hlsl, with reversed Z."""
        linear, place = np.eye(3), np.zeros(3)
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
        rows = [*np.column_stack([linear, place]), *clip, [*eye, shot.parallel], [*-back, shot.show]]
        return np.array([*rows, [*_unit(back + right), shot.quality]], "f4").tobytes()

    def compare(self, shots, shaders, vertices, textures, reversed_z=True):
        """For each shot, how the impostor differs from the mesh. Depth is in radii, positive behind it."""
        jobs = [
            {
                "shaders": programs,
                "vertices": np.asarray(rows, "f4").tobytes(),
                "attributes": [f"a{i}" for i in range(len(rows[0]) // 3)],
                "scene": self.scene(shot),
                "textures": textures,
                "reversed_z": is_reversed,
            }
            for shot in shots
            for programs, rows, is_reversed in (
                (self.mesh_shaders, self.mesh, True),
                (shaders, vertices, reversed_z),
            )
        ]
        exchange = self.folder / "jobs.pickle"
        exchange.write_bytes(pickle.dumps((SIZE, jobs)))
        run("python3", HERE / "draw.py", exchange)
        pictures = np.frombuffer(b"".join(pickle.loads(exchange.read_bytes())), "f4")
        pictures = pictures.reshape(-1, 2, SIZE, SIZE, 4).copy()
        if not reversed_z:
            pictures[:, 1, ..., 3] = 1 - pictures[:, 1, ..., 3]
        self._keep(pictures)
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
