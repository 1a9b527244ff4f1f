"""Files for library tests. Run in Blender, it writes a mixed library into the folder given last."""

import sys
from itertools import pairwise
from pathlib import Path

import bpy
import numpy as np

if __name__ == "__main__":
    sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parents[1] / "scripts")]
    import checkout  # noqa: F401

import models

SMALL = {"grid": 2, "size": 16, "samples": 1}


def start():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def save(path):
    """In the format that its suffix names."""
    path.parent.mkdir(parents=True, exist_ok=True)
    plain = path.with_suffix(path.suffix.lower())
    operator, options = {
        ".blend": (bpy.ops.wm.save_as_mainfile, {"compress": False}),
        ".glb": (bpy.ops.export_scene.gltf, {}),
        ".gltf": (bpy.ops.export_scene.gltf, {"export_format": "GLTF_SEPARATE"}),
        ".fbx": (bpy.ops.export_scene.fbx, {"path_mode": "STRIP"}),
        ".obj": (bpy.ops.wm.obj_export, {"path_mode": "STRIP"}),
    }[plain.suffix]
    operator(filepath=str(plain), **options)
    return plain.rename(path)


def texture(path, seed=0):
    pixels = np.random.default_rng(seed).random((64, 64, 4)) * (1, 1, 1, 0) + (0, 0, 0, 1)
    return save_picture(path, pixels)


def save_picture(path, pixels):
    picture = models.image(pixels)
    picture.file_format = {".png": "PNG", ".jpg": "JPEG"}[path.suffix]
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(filepath=str(path))
    bpy.data.images.remove(picture)
    return path


def textured(path):
    picture = bpy.data.images.load(str(texture(path)))
    models.add(material=models.material(lambda nodes: nodes.TexImage(image=picture)))
    return picture


def crasher():
    """Its faces point far past its vertices. Blender saves that, and crashes when it evaluates it."""
    models.add().data.loops.foreach_set("vertex_index", [2**31 - 9] * 24)


def hanger():
    """A repeat zone in a repeat zone in a repeat zone: 10**12 steps."""

    def repeated(inner):
        tree = bpy.data.node_groups.new("Repeat", "GeometryNodeTree")
        for side in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
        kinds = [
            "NodeGroupInput",
            "GeometryNodeRepeatInput",
            "GeometryNodeGroup" if inner else "GeometryNodeTransform",
        ]
        nodes = [tree.nodes.new(kind) for kind in (*kinds, "GeometryNodeRepeatOutput", "NodeGroupOutput")]
        nodes[1].pair_with_output(nodes[3])
        nodes[1].inputs["Iterations"].default_value = 10_000
        if inner:
            nodes[2].node_tree = inner
        for before, after in pairwise(nodes):
            tree.links.new(before.outputs["Geometry"], after.inputs["Geometry"])
        return tree

    modifier = models.add().modifiers.new("Forever", "NODES")
    modifier.show_viewport = False
    modifier.node_group = repeated(repeated(repeated(None)))


def mixed_library(folder):
    """45 good assets, which are cubes of 45 sizes under nine names, and five broken ones."""
    for number in range(45):
        suffix = (".blend", ".glb", ".gltf", ".FBX", ".Obj")[number % 5]
        path = folder / f"set {number // 9}" / f"{'deep/' * (number % 2)}rock {number % 9}{suffix}"
        start()
        textured(path.with_name("stone.png"))
        bpy.data.objects[0].scale = [number + 1] * 3
        save(path)
    for name, build in {"crashes": crasher, "hangs": hanger}.items():
        start()
        build()
        save(folder / f"set 3/{name}.blend")
    start()
    textured(folder / "lost.png")
    save(folder / "no texture.blend")
    cut = save(folder / "cut.glb")
    cut.write_bytes(cut.read_bytes()[:2000])
    (folder / "lost.png").unlink()
    (folder / "junk.fbx").write_bytes(bytes(range(256)))


if __name__ == "__main__":
    mixed_library(Path(sys.argv[-1]))
