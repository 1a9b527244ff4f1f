"""Read a bake back as a user would, from the files and the documented format alone."""

import json
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector


def read_png(path):
    """(height, width, 4) in 0..1 as stored, top row first."""
    picture = bpy.data.images.load(str(path))
    picture.colorspace_settings.name, picture.alpha_mode = "Non-Color", "CHANNEL_PACKED"
    pixels = np.empty((picture.size[1], picture.size[0], 4), np.float32)
    picture.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(picture)
    return pixels[::-1]


def srgb(linear):
    linear = np.asarray(linear, float)
    return np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


class Bake:
    def __init__(self, path):
        path = Path(getattr(path, "path", path))
        vars(self).update(json.loads(path.read_text(encoding="utf-8")))
        self.images = {name: read_png(path.parent / file) for name, file in self.maps.items()}
        vars(self).update(self.images)
        self.coverage = self.albedo[..., 3]
        self.vectors = self.normal[..., :3] * 2 - 1
        self.solid = self.coverage == 1

    def frames(self):
        """Each frame's rows and columns, its direction, and each texel's point on its central plane."""
        n, centres = self.grid, (np.arange(self.size) + 0.5) / self.size * self.grid
        for index in range(getattr(self, "views", n * n)):
            j, i = divmod(index, n)
            rows, columns = (np.flatnonzero(centres.astype(int) == k) for k in (j, i))
            direction = self._direction(index, 2 * i / max(n - 1, 1) - 1, 2 * j / max(n - 1, 1) - 1)
            right = np.array([-direction[1], direction[0], 0])
            right = right / np.linalg.norm(right) if np.linalg.norm(right) > 1e-9 else np.array([1.0, 0, 0])
            across = (centres[columns] - i - 0.5)[None, :, None] * right
            down = (centres[rows] - j - 0.5)[:, None, None] * np.cross(right, direction)
            points = np.add(self.pivot, self.center) + 2 * self.radius * (across + down)
            yield np.ix_(rows, columns), direction, points

    def _direction(self, index, a, b):
        if self.layout == "ring":
            turn, tilt = 2 * np.pi * index / self.views, np.radians(self.elevation)
            return np.array([np.sin(turn) * np.cos(tilt), -np.cos(turn) * np.cos(tilt), np.sin(tilt)])
        x, y = ((a + b) / 2, (a - b) / 2) if self.layout == "hemi" else (a, b)
        z = 1 - abs(x) - abs(y)
        if z < -1e-9:
            x, y = np.copysign(1 - abs(y), x), np.copysign(1 - abs(x), y)
        return np.array([x, -y, z]) / np.linalg.norm([x, y, z])

    def touches_a_border(self):
        cells = (self.coverage[window] for window, _, _ in self.frames())
        return any(cell[[0, -1]].any() or cell[:, [0, -1]].any() for cell in cells)

    def area(self, frame=0):
        """What a frame covers, in square units."""
        window = list(self.frames())[frame][0]
        return self.coverage[window].sum() * (2 * self.radius * self.grid / self.size) ** 2

    def at(self, point, frame=0):
        """The texel that shows a point of the world."""
        window, direction, points = list(self.frames())[frame]
        miss = np.linalg.norm(np.cross(points - point, direction), axis=-1)
        row, column = np.unravel_index(miss.argmin(), miss.shape)
        return window[0][row, 0], window[1][0, column]


def wrong_pixels(a, b):
    """Among texels that either covers, the share where coverage or an sRGB channel disagrees."""
    in_a, in_b = a.coverage >= 0.5, b.coverage >= 0.5
    off_colour = np.abs(a.albedo - b.albedo)[..., :3].max(-1) > 0.1
    return ((in_a ^ in_b) | (in_a & in_b & off_colour)).sum() / (in_a | in_b).sum()


def ray_cast(bake):
    """For each texel centre: the object hit or None, its normal, and its height towards the viewer."""
    objects = np.full(bake.coverage.shape, None)
    normals, heights = np.zeros((*objects.shape, 3)), np.zeros(objects.shape)
    depsgraph, cast = bpy.context.evaluated_depsgraph_get(), bpy.context.scene.ray_cast
    for (rows, columns), direction, points in bake.frames():
        for (y, x), _ in np.ndenumerate(points[..., 0]):
            start = points[y, x] + 2 * bake.radius * direction
            hit, location, _, face, obj, matrix = cast(depsgraph, start, Vector(-direction))
            if hit:
                # Blender 4.3's own normal is wrong under an uneven scale.
                normal = (obj.data.polygons[face].normal @ matrix.inverted().to_3x3()).normalized()
                texel = rows[y, 0], columns[0, x]
                objects[texel], heights[texel] = obj, (np.array(location) - points[y, x]) @ direction
                normals[texel] = np.array(normal) * np.sign(np.dot(normal, direction))
    return objects, normals, heights


def uniform_around(values):
    """Texels whose eight neighbours hold nearly the same vector."""
    shifted = (np.roll(values, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1))
    return np.all([np.abs(other - values).max(-1) < 1e-3 for other in shifted], axis=0)
