"""Format 2: its crop, its plan, its channels and its sidecar."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from octaview.atlas.layout import AtlasLayout
from octaview.core.colour import srgb_to_linear, to_srgb_bytes
from octaview.core.impostor import planning
from octaview.core.impostor.channel_packing import pack_channels
from octaview.core.impostor.cropping import extents, fit_crop
from octaview.core.impostor.directions import cell_directions
from octaview.core.impostor.hull import Hull
from octaview.core.impostor.repacking import laid_out, to_slots, unpacked
from octaview.core.octahedral import frame_basis
from octaview.errors import OctaviewError
from octaview.formats.impostor.sidecar import Sidecar, read_sidecar
from strategies import number_arrays, numbers

HEMI = AtlasLayout("hemi", 16, 2048)
LAYOUTS = [AtlasLayout("hemi", 5, 320), AtlasLayout("full", 4, 256), AtlasLayout("ring", 3, 192, 7, 30.0)]


def blob(*radii):
    points = np.random.default_rng(0).normal(size=(400, 3))
    return Hull.around(points / np.linalg.norm(points, axis=1, keepdims=True) * radii)


def planned(hull, layout=HEMI, quality="blend", area=planning.USUAL_AREA, *, keeps_grid=False):
    return planning.plan_atlas(hull, planning.Wishes(layout, quality, keeps_grid, area, spends_all=False))


@settings(max_examples=25, deadline=None)
@given(number_arrays(-1, 1, (6, 3)), st.tuples(*[numbers(0, 1)] * 3), st.sampled_from(LAYOUTS))
def test_the_crop_holds_every_point_with_its_margin(points, squash, layout):
    points = np.vstack([points * squash, (0, 0, 2)])
    hull, directions = Hull.around(points), cell_directions(layout)
    middle, half = extents(fit_crop(hull, hull.radius, directions, 0.02), directions)
    right, up = frame_basis(directions)
    seen = np.stack([right, -up], axis=1) @ (points - hull.center).T / hull.radius
    assert (np.abs(seen - middle[..., None]) <= half[..., None] - 0.0199).all()


@settings(max_examples=25, deadline=None)
@given(number_arrays(-1, 1, (6, 3)), st.sampled_from(["hemi", "full"]), st.integers(8, 14))
def test_a_crowds_card_holds_the_model_between_frames(points, name, grid):
    """As `ov_corner` widens the crop."""
    points = np.vstack([points, (0, 0, 2)])
    hull, between = Hull.around(points), cell_directions(AtlasLayout(name, 37, 2048))
    crop = fit_crop(hull, hull.radius, cell_directions(AtlasLayout(name, grid, 2048)), 0.02)
    middle, half = extents(crop, between)
    right, up = frame_basis(between)
    seen = np.stack([right, -up], axis=1) @ (points - hull.center).T / hull.radius
    reach = half + (4 + 18 * between[:, 2:] ** 4) / grid**2
    assert (np.abs(seen - middle[..., None]) <= reach[..., None]).all()


def test_the_crop_of_an_ellipsoid_is_tight():
    hull, directions = blob(1, 0.6, 0.7), cell_directions(HEMI)
    right, up = frame_basis(directions)
    true = np.linalg.norm(np.stack([right, up], axis=1) * (1, 0.6, 0.7), axis=2)
    assert (extents(fit_crop(hull, 1.0, directions, 0), directions).half / true).max() < 1.06


@pytest.mark.parametrize("layout", [HEMI, AtlasLayout("full", 16, 2048), *LAYOUTS])
@pytest.mark.parametrize("area", [16**2, 2**17, planning.USUAL_AREA])
def test_slots_lie_apart_on_whole_blocks_in_a_power_of_two(layout, area):
    layout, packed, _ = planned(blob(1, 0.5, 2), layout, area=area)
    width, height = packed.sizes["albedo"]
    assert width.bit_count() == height.bit_count() == 1 and not np.any(np.mod(packed.slot, 4))
    assert width * height <= max(area, 64 * 2 * layout.cell_count)
    uses = np.zeros((height, width), int)
    for cell in range(layout.cell_count):
        uses[packed.window(cell)] += 1
    assert uses.max() == 1 and uses.sum() == layout.cell_count * np.prod(packed.slot)


def test_the_room_that_cropping_saves_goes_to_views_and_then_to_less_memory():
    ball, tree, pole = (planned(blob(width, width, 1)) for width in (1, 0.55, 0.1))
    assert ball.layout.grid == 16 and tree.layout.grid >= 21 and pole.layout.grid >= 19
    assert 2 * tree.packed.mebibytes == pytest.approx(10.67, abs=0.01)
    assert pole.packed.mebibytes <= tree.packed.mebibytes / 2
    assert {plan.layout.cell_texels for plan in (ball, tree, pole)} == {128}
    assert planned(blob(1, 1, 1), quality="nearest").layout.grid > 16


def test_little_memory_moves_the_switch_rather_than_leave_few_views():
    layout, packed, _ = planned(blob(1, 1, 1), area=planning.area_for(0.7))
    assert (layout.grid, packed.sizes["albedo"]) == (8, [512, 512]) and 56 <= layout.cell_texels <= 68


def test_packing_and_unpacking_keeps_each_cell_in_its_place():
    layout, packed, _ = planned(blob(0.7, 0.5, 1), LAYOUTS[0], keeps_grid=True)
    rows, columns = np.indices((320, 320))
    plain = np.dstack([rows % 64 * 4, columns % 64 * 4, rows // 64 * 50 + columns // 64 * 10]).astype(
        np.uint8
    )
    for size in (packed.sizes["albedo"], [side // 2 for side in packed.sizes["albedo"]]):
        sized = replace(packed, sizes={**packed.sizes, "orm": size})
        again = unpacked(laid_out(to_slots(plain, "orm", layout, sized), "orm", sized), "orm", layout, sized)
        central = (np.abs(rows % 64 - 32) < 10) & (np.abs(columns % 64 - 32) < 10)
        assert np.abs(again.astype(int) - plain)[central].max() <= 1


def plain_maps():
    albedo = np.random.default_rng(0).integers(60, 256, (64, 64, 4), np.uint8)
    albedo[:8, :, 3] = 0
    orm = np.full((64, 64, 3), (255, 128, 0), np.uint8)
    orm[:8] = 7  # where nothing shows
    return {"albedo": albedo, "normal": albedo, "orm": orm}


def test_constant_and_empty_maps_are_dropped():
    maps = {
        **plain_maps(),
        "translucency": np.zeros((64, 64, 3), np.uint8),
        "emission": np.full((64, 64, 3), 188, np.uint8),
    }
    images, packed = pack_channels(maps, planned(blob(1, 1, 1)).packed)
    assert packed.sizes == {"albedo": [2048, 2048], "normal": [2048, 2048]} and list(images) == [
        "albedo",
        "normal",
    ]
    assert packed.constants == {"orm": [1, 0.502, 0, 1], "emission": [0.5029, 0.5029, 0.5029, 1]}
    assert packed.translucency is None


def test_every_map_together_stays_within_the_memory_and_translucency_survives_in_one_channel():
    maps, share = plain_maps(), np.linspace(0, 0.6, 64)[:, None]
    albedo = srgb_to_linear(maps["albedo"][..., :3] / 255)
    maps["translucency"] = to_srgb_bytes(albedo * share * (0.8, 1, 0.3))
    maps["emission"] = np.zeros((64, 64, 3), np.uint8)
    maps["emission"][30, 30] = 255  # one small lamp
    images, packed = pack_channels(maps, planned(blob(1, 1, 1)).packed)
    assert list(images) == ["albedo", "normal", "orm", "emission"] and packed.mebibytes <= 10.7
    rebuilt = albedo * packed.translucency * images["orm"][..., 3:] / 255
    assert np.abs(rebuilt - albedo * share * (0.8, 1, 0.3)).max() < 0.02


@pytest.fixture
def sidecar():
    layout, packed, _ = planned(blob(1, 1, 1), LAYOUTS[0], keeps_grid=True)
    images, packed = pack_channels(plain_maps(), packed)
    maps = {name: f"{name}.png" for name in images}
    return Sidecar("hemi", layout.grid, layout.size, [0, 0, 0], [0, 0, 1], 2.0, maps, packed)


def test_the_sidecar_reads_back(sidecar, tmp_path):
    (tmp_path / "a.json").write_bytes(sidecar.encode())
    again, values = read_sidecar(tmp_path / "a.json"), json.loads(sidecar.encode())
    assert again == sidecar and again.own_checksum() == sidecar.own_checksum()
    assert (values["format"], values["frame_pixels"]) == (2, 64) and "size" not in values
    assert (
        replace(sidecar, packed=replace(sidecar.packed, columns=1)).own_checksum() != sidecar.own_checksum()
    )


def test_reads_stay_within_each_levels_limit(sidecar):
    varying = replace(sidecar, maps={**sidecar.maps, "orm": "orm.png"})
    levels = ("nearest", "blend", "best")
    assert [[each.reads(level) for level in levels] for each in (sidecar, varying)] == [
        [3, 9, 20],
        [4, 12, 24],
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"slot": [0, 8]}, "'slot' in 'packed' must be a width and a height"),
        ({"slot": [4096, 8]}, "25 frames do not fit"),
        ({"origin": [0, 4000]}, "25 frames do not fit"),
        ({"colums": 3}, "no key 'colums'.*columns"),
        ({"crop": {"x_middle": [0, 0, 0]}}, "'crop' in 'packed' must be"),
        ({"constants": {}}, "orm unless that is among the constants"),
        ({"constants": {"orm": ["1); discard; (", 0, 0, 0]}}, "four numbers"),
        ({"sizes": {"albedo": [512, 512]}}, "lacks normal"),
    ],
)
def test_a_bad_layout_names_the_cause(sidecar, tmp_path, change, message):
    values = json.loads(sidecar.encode())
    values["packed"].update(change)
    (tmp_path / "a.json").write_text(json.dumps(values))
    with pytest.raises(OctaviewError, match=message):
        read_sidecar(tmp_path / "a.json")
