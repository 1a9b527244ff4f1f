"""Generated assets for the benchmarks: -- FOLDER NAME..."""

import sys
from pathlib import Path
from typing import Any

import bmesh
import bpy
import models
import numpy as np
from octaview.api.impostor.demo_scene import grow_tree
from octaview.files.png import encode_png


def blended_tree() -> None:
    tree = grow_tree(seed=9).data.materials["Leaves"].node_tree
    tree.nodes["Math"].operation, tree.nodes["Math"].inputs[1].default_value = "MULTIPLY", 0.8


def rock(triangles: int, material: Any = None) -> None:
    shape, side = bmesh.new(), round((triangles / 2) ** 0.5)
    shape.loops.layers.uv.new()
    bmesh.ops.create_grid(shape, x_segments=side, y_segments=side, size=1, calc_uvs=True)
    mesh = bpy.data.meshes.new("Rock")
    shape.to_mesh(mesh)
    flat = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", flat.ravel())
    turn, tilt = flat[:, 0] * np.pi, flat[:, 1] * np.pi / 2
    unit = np.column_stack([np.cos(turn) * np.cos(tilt), np.sin(turn) * np.cos(tilt), np.sin(tilt)])
    bumps = 1 + 0.15 * np.sin(5 * unit).prod(1) + 0.02 * np.sin(23 * unit).sum(1)
    mesh.vertices.foreach_set("co", (unit * bumps[:, None] * (1, 0.6, 0.5)).astype(np.float32).ravel())
    mesh.shade_smooth()
    y, x = np.indices((1024, 1024)) / 40
    picture = models.image(
        np.stack([0.5 + 0.2 * np.sin(x), 0.4 + 0.1 * np.sin(y), x * 0 + 0.3, x * 0 + 1], -1)
    )
    picture.pack()
    mesh.materials.append(material or models.material(lambda nodes: nodes.TexImage(image=picture)))
    models.link("Rock", mesh)


def crates(count: int, side: int) -> None:
    """Each has a texture of its own, in a file."""
    y, x = np.ogrid[:side, :side]
    planks = np.broadcast_arrays(x // 3 % 256, y // 5 % 256, (x // 64 + y // 64) % 2 * 200)
    content = encode_png(np.stack([channel.astype(np.uint8) for channel in planks], -1))
    for number in range(count):
        path = Path(folder, f"crate_{side}_{number}.png")
        path.write_bytes(content)
        picture = bpy.data.images.load(str(path))
        worn = models.material(lambda nodes, picture=picture: nodes.TexImage(image=picture))
        models.add("cube", 2.5 * np.array(np.unravel_index(number, (5, 2, 2))), worn)


ASSETS = {
    "tree": grow_tree,
    "blended_tree": blended_tree,
    "rock_50k": lambda: rock(50_000),
    "rock_500k": lambda: rock(500_000),
    "rock_2m": lambda: rock(2_000_000),
    "procedural_rock": lambda: rock(50_000, models.material(lambda nodes: nodes.TexNoise(out="Color"))),
    "bush_10k": lambda: models.bush(10_000),
    "bush_100k": lambda: models.bush(100_000),
    "bush_1m": lambda: models.bush(1_000_000),
    "fine_leaves": lambda: models.bush(150, picture=models.sprig_image()),
    "berries_10k": lambda: models.bush(10_000, "sphere"),
    "cones_1m": lambda: models.bush(1_000_000, "cone"),
    "berries_1m": lambda: models.bush(1_000_000, "sphere"),
    "textures_20x4k": lambda: crates(20, 4096),
    "textures_4x8k": lambda: crates(4, 8192),
}

if __name__ == "__main__":
    folder, *names = sys.argv[sys.argv.index("--") + 1 :]
    for name in names:
        bpy.ops.wm.read_homefile(use_empty=True)
        ASSETS[name]()
        bpy.ops.wm.save_as_mainfile(filepath=str(Path(folder, name + ".blend").absolute()))
