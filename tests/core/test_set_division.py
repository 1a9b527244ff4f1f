"""How a set's memory is divided, what its assets are called, and its sidecars."""

import json
import math
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from folders import edit_json
from hypothesis import given
from hypothesis import strategies as st
from octaview.atlas.packed import CROP_TERMS, PackedLayout
from octaview.batch.budget import Budget
from octaview.core.impostor.compression import bc3
from octaview.core.impostor.compression.mip_levels import mip_levels
from octaview.errors import OctaviewError, UsageError
from octaview.formats.impostor.member_names import MemberNames
from octaview.formats.impostor.set_sidecar import SetSidecar, read_index, read_set
from octaview.formats.impostor.sidecar import Sidecar
from octaview.settings.bake import BakeSettings
from octaview.settings.presets import bake_settings, batch_settings, save_preset

EXTRAS = [(), ("orm",), ("orm", "emission")]


def budget(count, memory=0.0, **settings):
    return Budget(BakeSettings(memory=memory, **settings), count)


def named(needs):
    return {f"asset {number}": need for number, need in enumerate(needs)}


def engine_mebibytes(sheet):
    """A byte for each texel of each level."""
    levels = (
        (width >> level, height >> level) for width, height in sheet.sizes.values() for level in range(14)
    )
    return sum(map(math.prod, levels)) / 2**20


def assert_divided(sheet, regions):
    for region in regions.values():
        assert min(region) >= 0 and region.right <= sheet.whole.right and region.bottom <= sheet.whole.bottom
        assert not np.any(np.array(region) % (sheet.tile * 2))
    assert not any(a.overlaps(b) for a, b in combinations(regions.values(), 2))


@given(st.floats(2, 170), st.sampled_from(EXTRAS), st.lists(st.floats(1e-3, 1e3), min_size=4, max_size=20))
def test_a_set_takes_most_of_its_memory_and_no_more(memory, extras, needs):
    sheet = budget(len(needs), memory).sheet(extras)
    assert memory / 1.51 < engine_mebibytes(sheet) <= 1.01 * memory
    assert sheet.sizes.keys() == {"albedo", "normal", *extras}
    regions = budget(len(needs), memory).regions(sheet, named(needs))
    assert regions.keys() == named(needs).keys()
    assert_divided(sheet, regions)


@pytest.mark.parametrize(("memory", "taken"), [(16, 16), (15.9, 10.67), (np.float32(21.3), 21.33), (0, 16)])
def test_only_a_third_may_be_rounded_off(memory, taken):
    assert engine_mebibytes(budget(4, float(memory)).sheet()) == pytest.approx(taken, abs=0.01)


def test_regions_follow_need_and_no_asset_takes_all():
    def areas(*needs):
        regions = budget(4, 16).regions(budget(4, 16).sheet(), named(needs))
        return np.array([regions[name].area for name in named(needs)]) / (4096 * 2048)

    assert areas(1, 2, 3, 4) == pytest.approx([0.1, 0.2, 0.3, 0.4], rel=0.1)
    assert areas(1, 1, 1, 1e6).min() > 0.07


@pytest.mark.parametrize("settings", [{}, {"grid": 24}, {"layout": "ring", "views": 5}, {"on_screen": 16}])
@pytest.mark.parametrize("count", [1, 7, 100])
def test_a_refusal_names_the_least_memory_that_will_do(count, settings):
    with pytest.raises(UsageError, match="cannot hold") as refusal:
        budget(count, 1e-4, **settings).sheet()
    least = float(str(refusal.value).split()[-1].rstrip("."))
    for extras in EXTRAS:
        assert engine_mebibytes(budget(count, least, **settings).sheet(extras)) <= 1.01 * least
    with pytest.raises(UsageError, match="cannot hold"):
        budget(count, 0.9 * least, **settings).sheet()


def test_no_memory_holds_more_than_the_largest_textures():
    with pytest.raises(UsageError, match="several sets"):
        budget(100, 16384, grid=64).sheet()


@pytest.mark.parametrize("count", [4, 40])
def test_a_new_asset_moves_one_other_at_most_and_never_a_fixed_one(count):
    needs = named(np.random.default_rng(0).uniform(1, 3, count))
    sheet = budget(count, 32).sheet()
    before = budget(count, 32).regions(sheet, needs)
    largest = max(before, key=lambda name: before[name].area)
    after = budget(count + 1, 32).regions(sheet, {**needs, "new": 1.5}, before, list(needs), [largest])
    assert_divided(sheet, after)
    assert sum(after[name] != before[name] for name in needs) == 1 and after[largest] == before[largest]
    assert after["new"].area > 0.3 * sheet.whole.area / count


@pytest.mark.parametrize("extras", EXTRAS)
@pytest.mark.parametrize("on_screen", [16, 128])
def test_no_texel_that_is_read_depends_on_another_region(extras, on_screen):
    """In each mip level, after compression, as far as a bilinear read from inside the gutter reaches."""
    shares, random = budget(3, 0.25, on_screen=on_screen, layout="ring", views=2), np.random.default_rng(0)
    sheet = shares.sheet(extras)
    assert sheet.mip_levels == {16: 2, 128: 3}[on_screen]
    layout = PackedLayout(sheet.sizes, [8, 8], 1, {})
    for region in shares.regions(sheet, named([1, 2, 2.5])).values():
        gutter = np.array(sheet.room(region).gutter)
        inside = region[:2] + gutter, (region.right, region.bottom) - gutter
        for kind, (width, height) in sheet.sizes.items():
            first, second = random.integers(0, 256, (2, height, width, 4), np.uint8)
            second[region.window(layout.scale(kind))] = first[region.window(layout.scale(kind))]
            levels = zip(mip_levels(first, is_srgb=False), mip_levels(second, is_srgb=False), strict=True)
            for level in range(max(sheet.mip_levels - layout.lod_shift(kind), 1)):
                low, high = (np.multiply(each, layout.scale(kind)) / 2**level - 0.5 for each in inside)
                (left, top), (right, bottom) = np.floor(low).astype(int), np.ceil(high).astype(int) + 1
                one, other = (bc3.decode(bc3.encode(each))[top:bottom, left:right] for each in next(levels))
                assert min(left, top) >= 0 and one.size and np.array_equal(one, other)


def test_names_whose_files_would_meet_are_numbered():
    names = MemberNames(["meadow"])
    wanted = [
        "oak",
        "OAK",
        "oak_lod",
        "Meadow",
        "pine_far",
        "pine",
        "oak_normal",
        "é",
        "e\u0301",
        *["x" * 120] * 2,
    ]
    assert list(map(names.take, wanted)) == [
        *("oak", "OAK_2", "oak_lod_2", "Meadow_2", "pine_far", "pine_2", "oak_normal", "é", "e\u0301_2"),
        *("x" * 120, "x" * 24 + "_2"),
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"assets": ["oak", "oak"]}, "different names"),
        ({"assets": ["../oak"]}, "different names"),
        ({"assets": []}, "different names"),
        ({"maps": {"albedo": "../a.png", "normal": "n.png"}}, "in its folder"),
        ({"written": {"..\\mine.txt": "0"}}, "in its folder"),
        ({"sizes": {"albedo": [64, 64]}}, "each of the maps"),
        ({"mip_level": 2}, "Did you mean 'mip_levels'"),
        ({"without": ["sizes"]}, "'sizes' is missing"),
        ({"format": 3}, "later Octaview"),
        ({"format": 1}, "format 2"),
    ],
)
def test_a_wrong_sidecar_of_a_set_is_refused_by_name(tmp_path, change, message):
    path, maps = tmp_path / "meadow.octaview.json", {"albedo": "a.png", "normal": "n.png"}
    sidecar = SetSidecar(["oak"], maps, {kind: [64, 64] for kind in maps}, 2)
    path.write_bytes(sidecar.encode())
    assert read_set(path) == sidecar
    edit_json(path, **change)
    with pytest.raises(OctaviewError, match=message):
        read_set(path)


def test_sidecars_that_an_engine_has_written_again_read_the_same(tmp_path):
    path, maps = tmp_path / "a.octaview.json", {"albedo": "a.png", "normal": "n.png"}
    sizes, crop = {kind: [64, 64] for kind in maps}, {term: [1, 1, 0] for term in CROP_TERMS}
    packed = PackedLayout(sizes, [8, 8], 2, crop, [36, 4], [32, 0, 32, 64], {"orm": [1, 1, 0, 1]})
    member = Sidecar("hemi", 2, 32, [0, 0, 0], [0, 0, 1], 1.5, maps, packed, shared="meadow")
    for sidecar in (SetSidecar(["oak"], maps, sizes, 2), member):
        path.write_text(json.dumps(json.loads(sidecar.encode(), parse_int=float)))
        assert read_index(path) == sidecar
    assert np.zeros((64, 64))[read_index(path).packed.window(3)].shape == (8, 8)
    path.write_bytes(replace(member, packed=replace(packed, region=[0, 0, 32, 64])).encode())
    with pytest.raises(OctaviewError, match="do not lie within its 'region'"):
        read_index(path)


def test_a_preset_can_name_a_set(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    path = save_preset("Meadow", BakeSettings(memory=16), "meadow")
    assert (bake_settings("Meadow").memory, batch_settings("Meadow", jobs=2).share) == (16, "meadow")
    assert batch_settings("Meadow", share="").share == batch_settings("foliage").share == ""
    assert "share" not in json.loads(save_preset("Plain", BakeSettings()).read_bytes())
    edit_json(path, share=3)
    with pytest.raises(UsageError, match=r"In the preset.*'share' must be text"):
        batch_settings(path)


def test_one_impostor_is_refused_a_memory_that_it_would_exceed():
    settings = BakeSettings(fit="on", grid=33, memory=0.3)
    with pytest.raises(UsageError, match=r"cannot hold 1089 frames.* is 0.333"):
        settings.require_memory()
    for fine in (replace(settings, memory=0.333), replace(settings, grid=32), replace(settings, fit="off")):
        fine.require_memory()
