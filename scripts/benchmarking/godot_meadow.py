"""Impostors that are baked for Godot, beside their meshes: under its lights, and in its scatter."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import engines
import godot_light
import numpy as np
from lit_match import crispness, match
from octaview.files.names import name_of
from octaview.formats.impostor.sidecar import read_sidecar
from PIL import Image

from .processes import heading, row

_MESH_ONLY = 1e4  # times the switch distance
_FIELD = {"count": 100_000, "size": [2000, 2000]}
_NEARBY = 400  # a software driver takes minutes over all the meshes in view
_IN_THE_FIELD = {"size": [960, 540], "fov": 59, "eye": [0, 12, 0], "target": [0, 0, -100], "sun": [-1, 1, 1]}


def light(sidecars: Sequence[Path], methods: Sequence[str], project: Path) -> None:
    """Leaves a sheet of pictures for each method in the project's parent."""
    shots = []
    for path in sidecars:
        sidecar, name = read_sidecar(path), name_of(path)
        shutil.copytree(path.with_name("godot"), project / path.parent.name, dirs_exist_ok=True)
        views = [
            *(godot_light.shot(sidecar, each) for each in godot_light.LIGHTS),
            godot_light.shadow_shot(sidecar),
        ]
        prefab = f"res://{path.parent.name}/{name}_lod.tscn"
        for times in (_MESH_ONLY, 1 / _MESH_ONLY):
            shots += [
                {**view, "scene": prefab, "distance": times * sidecar.switch_distance} for view in views
            ]
    for method in methods:
        heading(method, *godot_light.LIGHTS, "Shade", "Crispness", "Area", "Shadow", "Overlap")
        pictures, _ = engines.godot_shots(project, shots, method)
        rows = [pictures[start : start + len(views)] for start in range(0, len(shots), len(views))]
        for path, meshes, impostors in zip(sidecars, rows[::2], rows[1::2], strict=True):
            found = list(map(match, meshes[:-1], impostors[:-1]))
            figures = [each.brightness for each in found] + [
                np.mean([each.shade for each in found]),
                np.mean(list(map(crispness, meshes[:-2], impostors[:-2]))),  # under the suns
                found[0].area,
            ]
            figures += godot_light.shadow_match(meshes[-1], impostors[-1])
            row(name_of(path), *(f"{figure:.2f}" for figure in figures))
            Image.fromarray(np.vstack([np.hstack(meshes), np.hstack(impostors)])).save(
                project.with_name(f"{name_of(path)}_{method}.png")
            )


def scatter(sidecars: Sequence[Path], methods: Sequence[str], project: Path) -> None:
    """On uncompressed copies: a software driver decodes blocks slowly, where a graphics card gains."""
    shots: list[dict[str, Any]] = []
    for path in sidecars:
        folder = shutil.copytree(path.with_name("godot"), project / path.parent.name)
        for settings in folder.glob("*.import"):
            settings.write_text(re.sub(r"compress/mode=\d", "compress/mode=0", settings.read_text()))
        scene = f"res://{folder.name}/{name_of(path)}_scatter.tscn"
        whole = {**_IN_THE_FIELD, "scene": scene, "scatter": _FIELD, "frames": 2}
        near = {**whole, "scatter": {**_FIELD, "view_distance": _NEARBY}}
        shots += [
            {**whole, "title": "scatter"},
            {**near, "title": f"scatter to {_NEARBY} m"},
            {**near, "title": f"meshes to {_NEARBY} m", "plain_meshes": True, "frames": 1},
        ]
    heading("100,000 plants", "Frame", "Draw calls", "Triangles", "To build")
    for method in methods:
        pictures, times = engines.godot_shots(project, shots, method)
        for index, (shot, picture, time) in enumerate(zip(shots, pictures, times, strict=True)):
            title = f"{method}, {shot['title']}"
            counts = engines.godot_counts(project, index)
            built = "" if "plain_meshes" in shot else f"{counts['seconds_to_build']:.1f} s"
            row(title, f"{time:.0f} ms", counts["draw_calls"], f"{counts['primitives']:,}", built)
            Image.fromarray(picture).save(project.with_name(f"{title}.png"))
