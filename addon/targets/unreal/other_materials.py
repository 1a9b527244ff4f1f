"""What to enter in other people's impostor materials, which read a plain atlas."""

from ...core.camera.axes import CENTIMETRES_PER_METRE, blender_to_unreal
from ...formats.impostor.sidecar import Sidecar


def sphere_in_unreal(sidecar: Sidecar) -> tuple[list[float], float]:
    """The centre and the radius, in centimetres."""
    center = blender_to_unreal(sidecar.center, unit_scale=sidecar.unit_scale).tolist()
    return center, sidecar.radius * sidecar.unit_scale * CENTIMETRES_PER_METRE


def other_materials(sidecar: Sidecar, albedo: str, normal: str) -> dict[str, object]:
    """`albedo` and `normal` are the textures' names."""
    grid, is_full = sidecar.grid, sidecar.atlas_layout.is_whole_sphere
    center, radius = sphere_in_unreal(sidecar)
    maps = {"BaseColor": albedo, "Normal": normal}
    layout = "Full Sphere" if is_full else "Upper Hemisphere"
    values: dict[str, object] = {
        "Impostor Baker": {
            "layout": layout,
            "parameters": {"FramesXY": grid, "Default Mesh Size": 2 * radius, "Pivot Offset": center, **maps},
        },
        "Impostor Baker, C++ port": {
            "layout": layout,
            "parameters": {"FramesNum": grid, "MeshSize": 2 * radius, "PivotOffset": center, **maps},
        },
    }
    if is_full:
        values["Nearest-frame actor"] = {
            "plane width": 2 * radius,
            "plane location": center,
            "parameters": {"FramesX": grid, "FramesY": grid, "AtlasTexture": albedo},
        }
    return values
