"""Read a data set as its users do, and cast rays for the truth about it."""

import json
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from mathutils.geometry import barycentric_transform


def decoded(segmentation):
    """COCO's rleFrString and rleDecode, letter by letter."""
    counts, value, shift = [], 0, 0
    for letter in segmentation["counts"].encode():
        value, shift = value | ((letter - 48) & 31) << shift, shift + 5
        if not (letter - 48) & 32:
            value -= bool((letter - 48) & 16) << shift
            counts.append(value + (counts[-2] if len(counts) > 2 else 0))
            value = shift = 0
    return np.repeat(np.arange(len(counts)) % 2 == 1, counts).reshape(segmentation["size"], order="F")


class Labelled:
    """`labels` has, for each of the `images`, its annotations by name, with their `mask` and `class`."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.coco = json.loads((self.folder / "annotations.json").read_bytes())
        self.images, self.categories = self.coco["images"], self.coco["categories"]
        classes = {category["id"]: category["name"] for category in self.categories}
        labels = {image["id"]: {} for image in self.images}
        for each in self.coco["annotations"]:
            more = {"mask": decoded(each["segmentation"]), "class": classes[each["category_id"]]}
            labels[each["image_id"]][each["name"]] = each | more
        self.labels = list(labels.values())

    def keypoints(self, name, image=0):
        values = np.reshape(self.labels[image][name]["keypoints"], (-1, 3))
        return dict(zip(self.categories[0]["keypoints"], values.tolist(), strict=True))


def pixel_rays(scene):
    """A perspective camera's eye, and unit directions (height, width, 3) through the pixels' centres."""
    bpy.context.view_layer.update()
    matrix, render = np.array(scene.camera.matrix_world), scene.render
    top_right, _, bottom_left, top_left = np.array(scene.camera.data.view_frame(scene=scene))
    y, x = np.indices((render.resolution_y, render.resolution_x))[..., None] + 0.5
    across, down = (
        (top_right - top_left) / render.resolution_x,
        (bottom_left - top_left) / render.resolution_y,
    )
    rays = (top_left + x * across + y * down) @ matrix[:3, :3].T
    return matrix[:3, 3], rays / np.linalg.norm(rays, axis=2, keepdims=True)


def mesh_distances(obj, eye, rays):
    """Along each ray to the object alone, through what its materials' images cut out. Else inf."""
    posed = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh, eye = posed.data, Vector(eye)
    points = [posed.matrix_world @ vertex.co for vertex in mesh.vertices]
    tree = BVHTree.FromPolygons(points, [triangle.vertices[:] for triangle in mesh.loop_triangles])
    alphas = [_alphas(slot.material) for slot in obj.material_slots] or [None]

    def distance(ray):
        start = eye
        while (hit := tree.ray_cast(start, ray))[0]:
            triangle = mesh.loop_triangles[hit[2]]
            if (alpha := alphas[triangle.material_index]) is not None:
                uvs = [mesh.uv_layers.active.data[loop].uv.to_3d() for loop in triangle.loops]
                uv = barycentric_transform(hit[0], *(points[n] for n in triangle.vertices), *uvs)
            if alpha is None or _bilinear(alpha, uv) > 0.5:
                return (hit[0] - eye).length
            start = hit[0] + ray * 1e-4
        return np.inf

    return np.reshape([distance(Vector(ray)) for ray in rays.reshape(-1, 3)], rays.shape[:2])


def _alphas(material):
    nodes = (node for node in material.node_tree.nodes if node.type == "TEX_IMAGE") if material else ()
    for image in (node.image for node in nodes if node.outputs["Alpha"].is_linked):
        return np.reshape(image.pixels[:], (*image.size[:][::-1], 4))[..., 3]
    return None


def _bilinear(pixels, uv):
    height, width = pixels.shape
    (x, across), (y, up) = divmod(uv[0] * width - 0.5, 1), divmod(uv[1] * height - 0.5, 1)
    four = pixels[np.ix_((int(y) + np.arange(2)) % height, (int(x) + np.arange(2)) % width)]
    return np.array([1 - up, up]) @ four @ (1 - across, across)


def strand_distances(strands, radius, eye, rays):
    """To straight ribbons (N, 2, 3) that face each ray."""
    nearest = np.full(rays.shape[:2], np.inf)
    for root, tip in strands:
        along, offset = tip - root, root - eye
        normals = np.cross(rays, along)
        squared = (normals**2).sum(axis=2)
        share, distance = ((np.cross(offset, v) * normals).sum(axis=2) / squared for v in (rays, along))
        is_hit = (np.abs(normals @ offset) <= radius * np.sqrt(squared)) & (share >= 0) & (share <= 1)
        nearest = np.where(is_hit, np.minimum(nearest, distance), nearest)
    return nearest


def nearest_masks(distances):
    nearest = np.min(list(distances.values()), axis=0)
    return {name: (own == nearest) & (own < np.inf) for name, own in distances.items()}


def iou(a, b):
    return (a & b).sum() / (a | b).sum()
