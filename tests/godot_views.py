"""Godot's unlit pictures of impostors from orthographic views, many to a sheet, as `check` takes them."""

import json
import math
import re
import shutil
from typing import NamedTuple

import engines
import numpy as np
from octaview.core.impostor.framing import pixel_matrix
from octaview.core.impostor.scores import Picture
from PIL import Image

_GAP = 4  # pixels between views
_FROM_GODOT = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


class Drawn(NamedTuple):
    pictures: list[Picture]  # with no normals
    mebibytes: float  # of textures, as Godot counts them


def unlit(shader):
    """The bytes of a .gdshader, changed to show its albedo."""
    return shader.replace(b"render_mode skip_vertex", b"render_mode unshaded, skip_vertex")


def colours_only(colour):
    return Picture(colour, np.zeros((*colour.shape[:2], 3)))


def draw(project, scenes, views, method):
    """One Drawn for each scene of an imported project. The views are in bake space."""
    columns, step = math.isqrt(len(views) - 1) + 1, max(max(view.size) for view in views) + _GAP
    corners = [(step * (index % columns), step * (index // columns)) for index in range(len(views))]
    sheet = {"size": [columns * step] * 2, "places": list(map(_place, views, corners))}
    sheets = [
        {**sheet, "scene": scene, "picture": str(project / f".sheet_{index}.png")}
        for index, scene in enumerate(scenes)
    ]
    (project / "sheets.json").write_text(json.dumps(sheets))
    shutil.copy(engines.SCENES / "views.gd", project)
    window = "--rendering-method", method, "--resolution", "64x64", "--disable-vsync", "--script", "views.gd"
    printed = engines.run_godot(project, *window, start=["xvfb-run", "-a"])
    results = []
    for each, size in zip(sheets, re.findall(r"bytes (\S+)", printed), strict=True):
        pixels = np.asarray(Image.open(each["picture"]).convert("RGBA"))
        tiles = [
            pixels[y:, x:][: view.size[1], : view.size[0]]
            for view, (x, y) in zip(views, corners, strict=True)
        ]
        results.append(Drawn(list(map(colours_only, tiles)), int(size) / 2**20))
    return results


def _place(view, corner):
    """The columns of the transform that shows a scene as that view does, from that pixel of the sheet."""
    x, y = pixel_matrix(view)[:2, 3] + corner
    basis = view.axes * [[1], [1], [-1]] * view.focal[0] @ _FROM_GODOT
    return [*basis.T.tolist(), [x, -y, 0]]
