"""Atlases in the conventions of the Godot Imposter add-on (zhangjt93/godot-imposter), for its own shader."""

import numpy as np

from ...core.colour import to_bytes
from ...core.impostor.framing import frame_span
from ...core.octahedral import frame_basis, frame_directions
from ...files.png import encode_png
from ..godot import node_name, texture_resources, to_godot, write_import_settings
from ..package import Package, resource

# Above this, that shader takes its frame's up from another axis.
_POLE = 0.999

EDITABLE = ("{name}.tscn",)
STANDALONE = ()


def write(package: Package) -> None:
    sidecar = package.sidecar
    atlases = _converted(package)
    files = {kind: f"{package.name}_{kind}.png" for kind in atlases}
    for kind, file in files.items():
        (package.folder / file).write_bytes(encode_png(atlases[kind]))
        write_import_settings(package, file)
    package.write_licence()
    values = {
        "name": package.name,
        "node": node_name(package.name),
        "textures": texture_resources(files),
        "grid": sidecar.grid,
        "full": str(sidecar.layout == "full").lower(),
        "radius": sidecar.radius,
        "center": ", ".join(map(str, to_godot(sidecar.center))),
    }
    package.write(f"{package.name}.tscn", resource(__name__, "impostor.tscn", **values))
    # It gives a scene that the user has edited the values of the latest bake.
    package.write(f"{package.name}_bake.gd", resource(__name__, "bake.gd", **values))


def _converted(package: Package) -> dict[str, np.ndarray]:
    grid, size = package.sidecar.grid, package.sidecar.size
    directions = frame_directions(package.sidecar.layout, grid)
    atlases = {kind: np.empty((size, size, 4), np.uint8) for kind in ("albedo", "normal", "orm")}
    for row, column in np.ndindex(grid, grid):
        # Its hemi grid runs the other way down the rows.
        ours = grid - 1 - row if package.sidecar.layout == "hemi" else row
        direction, cell = (
            directions[ours, column],
            (frame_span(row, grid, size), frame_span(column, grid, size)),
        )
        right, up = their_right, their_up = frame_basis(direction)
        if abs(direction[2]) > _POLE:
            their_right = np.cross((0, -1, 0), direction)
            their_right /= np.linalg.norm(their_right)
            their_up = np.cross(direction, their_right)
        down, across = (np.mgrid[cell] + 0.5) * grid / size - np.array([row + 0.5, column + 0.5])[
            :, None, None
        ]
        points = across[..., None] * their_right - down[..., None] * their_up
        source = _texels(-points @ up, ours, grid, size), _texels(points @ right, column, grid, size)
        for kind, atlas in atlases.items():
            atlas[cell] = package.pixels(kind)[source]
        normals = atlases["normal"][cell][..., :3] / 127.5 - 1
        atlases["normal"][cell][..., :3] = to_bytes(
            normals @ np.column_stack([-right, up, direction]) / 2 + 0.5
        )
    normal = atlases["normal"]
    return {
        **atlases,
        "normal": normal[..., :3],
        "orm": atlases["orm"][..., :3],
        "depth": 255 - normal[..., 3:],
    }


def _texels(from_middle: np.ndarray, frame: int, grid: int, size: int) -> np.ndarray:
    span = frame_span(frame, grid, size)
    return np.clip(((frame + 0.5 + from_middle) * size / grid).astype(int), span.start, span.stop - 1)
