"""The layout, the maps and the quality levels, and that the shipped text agrees with them."""

import re
from importlib.resources import files
from typing import get_args

import numpy as np
import pytest
from octaview.atlas.layout import LAYOUTS, AtlasLayout, Layout
from octaview.atlas.maps import EXTRA_MAPS, SAMPLED_MAPS
from octaview.atlas.quality import QUALITIES, Quality
from octaview.core.impostor.directions import cell_directions, cells_around, sphere_directions
from octaview.core.octahedral import three_frames
from octaview.settings.bake import TARGETS, BakeSettings, Target
from octaview.shader.source import source


def shipped(path):
    return files("octaview").joinpath(path).read_text(encoding="utf-8")


@pytest.mark.parametrize(("names", "table"), [(Layout, LAYOUTS), (Quality, QUALITIES), (Target, TARGETS)])
def test_a_table_has_a_row_for_each_name(names, table):
    assert get_args(names) == tuple(table)


def test_extra_maps_keep_the_places_that_a_blend_stores():
    assert EXTRA_MAPS[:4] == ("occlusion", "translucency", "depth", "lit")


@pytest.mark.parametrize(("views", "grid"), [(1, 1), (4, 2), (5, 3), (16, 4), (17, 5)])
def test_a_ring_gets_the_smallest_grid_that_holds_it(views, grid):
    layout = BakeSettings(layout="ring", views=views).atlas_layout
    assert layout.grid == grid and len(cell_directions(layout)) == views


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_front_cell_is_seen_from_the_front(name):
    layout = BakeSettings(layout=name).atlas_layout
    _, y, z = cell_directions(layout)[layout.front_cell]
    assert y < -0.95 and z > -1e-9


def test_the_cells_around_a_direction_hold_its_triangle():
    layout = AtlasLayout("full", 7, 70)
    for direction in sphere_directions(50):
        triangle = {layout.cell_at(j, i) for i, j in three_frames(direction, "full", 7)[0].tolist()}
        square = cells_around(layout, np.array([direction]))
        assert len(square) == 4 and triangle < set(square)


def test_memory_counts_each_map_that_is_written():
    plain = BakeSettings(size=1024).megabytes()
    assert plain == 16
    assert BakeSettings(size=1024, maps=("occlusion",)).megabytes() == plain
    assert BakeSettings(size=1024, maps=EXTRA_MAPS).megabytes(emission=True) == pytest.approx(plain * 6.5 / 3)


def test_the_shader_source_reads_the_sampled_maps_and_numbers_the_layouts_alike():
    assert set(re.findall(r"ov_(\w+)\((?:uv, |ov_uv\()", source())) == set(SAMPLED_MAPS)
    assert ", ".join(f"{kind.number} {name}" for name, kind in LAYOUTS.items()) in source()


def test_text_that_is_not_filled_in_numbers_the_quality_levels_alike():
    levels = QUALITIES.values()
    assert [level.number for level in levels] == list(range(len(levels)))
    branches = re.findall(r"surface = (ov_\w+)\(", shipped("shader/card.glsl"))
    assert branches == [level.function.replace("nearest", "staggered") for level in levels]
