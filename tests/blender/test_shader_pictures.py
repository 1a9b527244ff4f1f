"""The engines' shader as `check` runs it, and the fit's model of that shader."""

from dataclasses import replace

import numpy as np
import pytest
from octaview.atlas.maps import MEASURED_MAPS
from octaview.atlas.packed import PackedLayout
from octaview.atlas.quality import QUALITIES
from octaview.blender.bake.shader_pictures import ShaderRenderer
from octaview.blender.bake.shader_textures import shipped_levels
from octaview.core.colour import to_bytes
from octaview.core.impostor.directions import cell_directions
from octaview.core.impostor.fitting.descent import shown_by
from octaview.core.impostor.fitting.examples import Example, spread_directions
from octaview.core.impostor.fitting.slots import Slots
from octaview.core.impostor.framing import Framing
from octaview.core.impostor.hull import Hull
from octaview.core.impostor.inspection import square_views
from octaview.core.impostor.scores import Picture
from octaview.formats.impostor.sidecar import Sidecar

ORIGIN = np.zeros(3)
PIXELS = 29
CROP = {
    "x_middle": [0.08, -0.05, 0.0],
    "x_spread": [0.6, 0.35, 0.1],
    "y_middle": [0.03, -0.04, 0.1],
    "y_bend": [0.02, -0.05, 0.06],
    "y_spread": [0.5, 0.35, 0.7],
    "y_skew": [0.05, -0.1, 0.15],
}
LAYOUTS = {
    "hemi": {"layout": "hemi", "grid": 6},
    "full": {"layout": "full", "grid": 7},
    "ring": {"layout": "ring", "grid": 4, "views": 13, "elevation": 25.0},
}


def sidecar_of(layout, grid, **more):
    return Sidecar(layout, grid, 32 * grid, [0, 0, 0], [0, 0, 0], 1.0, {}, **more)


def drawn(sidecar, images, views, quality):
    layers = ShaderRenderer(sidecar, images, ORIGIN).render(views, quality)
    return [Picture.from_layers(each["albedo"], each["normal"]) for each in layers]


def waves(random, width, height):
    """Each channel has its own, so that no two slots are alike."""
    y, x = np.indices((height, width))[..., None]
    across, down, phase = random.uniform(0.15, 0.4, (3, 4))
    return 0.5 + 0.5 * np.sin(x * across + 20 * phase) * np.cos(y * down)


@pytest.mark.parametrize("quality", QUALITIES)
@pytest.mark.parametrize(
    ("layout", "normal_size", "origin"),
    [("hemi", [256, 256], [0, 0]), ("full", [256, 128], [16, 24]), ("ring", [128, 256], [40, 8])],
)
def test_the_fit_models_the_shader(quality, layout, normal_size, origin):
    random = np.random.default_rng(0)
    packed = PackedLayout({"albedo": [256, 256], "normal": normal_size}, [24, 32], 8, CROP, origin)
    sidecar = sidecar_of(**LAYOUTS[layout], packed=packed)
    atlas = sidecar.atlas_layout
    images = {
        "albedo": to_bytes(waves(random, 256, 256)),
        "normal": to_bytes(waves(random, *normal_size) * (1, 1, 0.3, 0.3) + (0, 0, 0.7, 0.35)),
    }
    if quality == "nearest":  # farther from a cell, each strip of the picture chooses its own
        directions = random.permutation(cell_directions(atlas))[:8] + random.uniform(-0.025, 0.025, (8, 3))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    else:
        directions = spread_directions(atlas, 12, random)
    views = square_views(ORIGIN, 1.0, PIXELS, directions)
    inside = np.hypot(*(np.indices((PIXELS, PIXELS)) + 0.5) * 2 / PIXELS - 1) < 0.999
    framing = Framing(Hull(ORIGIN[None], ORIGIN, ORIGIN, 0.9), atlas)  # with its margin, of radius 1
    filled = dict.fromkeys(MEASURED_MAPS, np.ones((PIXELS, PIXELS, 4), np.float32))
    examples = [Example.of(view, filled, framing) for view in views]
    shipped = {name: next(shipped_levels(sidecar, name, images[name])) for name in MEASURED_MAPS}
    modelled = shown_by(Slots.of_maps(shipped, atlas.cell_count, packed), atlas, QUALITIES[quality], examples)
    colour = np.concatenate([each.colour[0, inside.ravel()] for each in modelled]).astype(int)
    normal = np.concatenate([each.normal[0, inside.ravel()] for each in modelled]).astype(float)
    normal /= np.linalg.norm(normal, axis=1, keepdims=True)

    for cutoff in (0.2, 0.5, 0.8):
        pictures = drawn(replace(sidecar, alpha_cutoffs=[cutoff]), images, views, quality)
        real_colour = np.concatenate([each.colour[inside] for each in pictures])
        real_normal = np.concatenate([each.normal[inside] for each in pictures])
        covered = real_colour[:, 3] > 0
        differs = (covered != (colour[:, 3] > 255 * cutoff)) & (np.abs(colour[:, 3] - 255 * cutoff) > 2)
        differs |= covered & (np.abs(real_colour - colour)[:, :3].max(1) > 3)
        differs |= covered & (np.abs(real_normal - normal).max(1) > 0.02)
        assert covered.sum() > 50 and differs.sum() <= 0.003 * covered.sum()


def flat_atlas(sidecar, albedo):
    """From a pattern of texels that repeats. The surface lies in each cell's own plane."""
    repeats = sidecar.size // len(albedo)
    normal = np.full((sidecar.size, sidecar.size, 4), (128, 128, 255, 128), np.uint8)
    return {"albedo": np.tile(np.array(albedo, np.uint8), (repeats, repeats, 1)), "normal": normal}


def middle(sidecar, images, pixels):
    views = square_views(ORIGIN, 1.0, pixels, cell_directions(sidecar.atlas_layout)[[14]])
    (picture,) = drawn(sidecar, images, views, "nearest")
    return picture.colour[pixels // 4 : -pixels // 4, pixels // 4 : -pixels // 4].astype(int)


def test_mip_levels_are_blended_as_light():
    black, white = (0, 0, 0, 255), (255, 255, 255, 255)
    sidecar = sidecar_of("hemi", 6, alpha_cutoffs=[0.5] * 3)
    stripes = flat_atlas(sidecar, [[black, white]] * 2)
    contrasts = [np.ptp(middle(sidecar, stripes, pixels)[..., 0]) for pixels in (32, 23, 19, 15, 7)]
    assert contrasts[0] > 240 > contrasts[1] > contrasts[2] > 20 and contrasts[3:] == [0, 0]
    assert middle(sidecar, stripes, 7)[0, 0, 0] == 188
    # Halfway between texels, with no mip level to do it.
    assert np.abs(middle(replace(sidecar, alpha_cutoffs=[0.5]), stripes, 16)[..., 0] - 188).max() <= 3


def test_each_mip_level_has_its_own_alpha_test_and_the_card_cuts():
    sidecar = sidecar_of("hemi", 6, alpha_cutoffs=[0.5, 0.3, 0.5])
    faint = flat_atlas(sidecar, [[(255, 255, 255, 100)]])
    assert [middle(sidecar, faint, pixels)[..., 3].mean() for pixels in (32, 16, 8)] == [0, 255, 0]
    left_half = [[0, -1], [0, 0], [0, 1], [-0.5, 1], [-1, 1], [-1, 0], [-1, -1], [-0.5, -1]]
    assert middle(replace(sidecar, card=left_half), faint, 16)[0, :, 3].tolist() == [255] * 4 + [0] * 4


def test_only_a_packed_atlas_is_compressed_and_at_every_level():
    noise = np.random.default_rng(0).integers(0, 256, (192, 192, 4), np.uint8)
    plain = sidecar_of("hemi", 6, alpha_cutoffs=[0.5] * 3)
    packed = replace(
        plain, packed=PackedLayout({"albedo": [192, 192], "normal": [192, 192]}, [32, 32], 6, CROP)
    )

    def colours_in_a_block(sidecar):
        levels = shipped_levels(sidecar, "albedo", noise)
        return [len(np.unique(level[:4, :4, :3].reshape(-1, 3), axis=0)) for level in levels]

    assert colours_in_a_block(plain) == [16] * 3 and max(colours_in_a_block(packed)) <= 4
