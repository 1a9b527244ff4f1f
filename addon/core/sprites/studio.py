"""The default light of sprites: a warm sun that keeps its place in the picture, and a cool sky."""

import numpy as np

from ...atlas.maps import ALBEDO, EMISSION, NORMAL, ORM
from ..camera.view import View
from ..geometry import unit_vectors
from ..impostor.layers import Layers, coverage_in, covered_means
from ..impostor.occlusion import DepthPicture, ShadowMaps, facing_viewer

# Right, up and towards the viewer.
_SUN, _FILL = unit_vectors(np.array([[-0.52, 0.55, 0.65], [0.8, 0.0, 0.6]]))
_SUNS_RIGHT, _HALF_WAY = unit_vectors(np.array([np.cross((0, 1, 0), _SUN), np.add(_SUN, (0, 0, 1))]))
# On a white surface that faces them. Together they come to about 1, so colours stay as they were painted.
_SUN_LIGHT, _FILL_LIGHT = np.array([[0.80, 0.75, 0.65], [0.13, 0.14, 0.16]])[..., None]
_SKY_LIGHT, _GROUND_LIGHT = np.array([[0.33, 0.36, 0.43], [0.19, 0.17, 0.16]])[..., None]
_SMOOTHEST = 0.3  # a sharper highlight would flicker from pose to pose
# Where a soft shadow is looked up, in pixels across the sun's rays.
_SOFTENING = np.array([[-0.6, 0.2], [0.2, 0.6], [0.6, -0.2], [-0.2, -0.6]])


def sun_bases(bases: np.ndarray) -> np.ndarray:
    """The sun's own view for each of the bases (n, 3, 3)."""
    return np.array([_SUNS_RIGHT, np.cross(_SUN, _SUNS_RIGHT), _SUN]) @ bases


def normals_in(layers: Layers, view: View) -> np.ndarray:
    """(n, 3): of each covered pixel, row by row."""
    normals = np.nan_to_num(layers[NORMAL.name][coverage_in(layers) > 0, :3]) - 1e-6 * np.array(view.forward)
    return facing_viewer(unit_vectors(normals), view)


def studio_colours(
    layers: Layers,
    normals: np.ndarray,
    view: View,
    basis: np.ndarray,
    from_sun: DepthPicture,
    *,
    is_hard: bool,
) -> np.ndarray:
    """(n, 3): the linear colour of each covered pixel. Emission is in the layers where there is any."""
    coverage = coverage_in(layers)
    means = covered_means(layers, coverage, coverage > 0)
    albedo, (occlusion, roughness, metallic) = means[ALBEDO.name].T[:3], means[ORM.name].T[:3]
    points = DepthPicture.of_layers(view, layers).surface_points()
    across = np.zeros((1, 3)) if is_hard else _SOFTENING @ sun_bases(basis)[:2] / abs(view.focal[0])
    looked_up = (points + across[:, None]).reshape(-1, 3)
    shadow = ShadowMaps([from_sun]).shadows(looked_up, np.tile(normals, (len(across), 1)))
    to_sun, to_fill, to_half_way = np.maximum(np.array([_SUN, _FILL, _HALF_WAY]) @ basis @ normals.T, 0)

    sun = _SUN_LIGHT * to_sun * (1 - shadow.reshape(len(across), -1).mean(0))
    sky = _GROUND_LIGHT + (_SKY_LIGHT - _GROUND_LIGHT) * (0.5 + 0.5 * normals[:, 2])
    ambient = (sky + _FILL_LIGHT * to_fill) * occlusion
    spread = (np.maximum(roughness, _SMOOTHEST) ** 2) ** 2
    highlight = spread / (to_half_way**2 * (spread - 1) + 1) ** 2 / 4
    # A metal has nothing here to mirror, so it keeps some of the diffuse light.
    reflectance = 0.04 + (albedo - 0.04) * metallic
    lit = albedo * (ambient + sun * (1 - 0.6 * metallic)) + reflectance * sun * highlight
    return lit.T + means[EMISSION.name][:, :3] if EMISSION.name in means else lit.T
