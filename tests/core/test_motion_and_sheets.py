"""The timing of poses, and the framing and packing of sprites."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from octaview.atlas.sheet import PoseSheet, Sheet, possible_sizes
from octaview.core.impostor.figures import Figure, common_hull
from octaview.core.impostor.hull import Hull
from octaview.core.impostor.timing import Landmarks, plan_timing, telling_moments
from octaview.core.sprites.cells import make_sprite
from octaview.core.sprites.framing import SpriteFraming, ring_bases
from octaview.core.sprites.sheets import pack

seeds = st.integers(0, 2**16)


def timing_of(last, period, speed=0.0):
    """Of an action from frame 1, in which one point of three goes round. It holds its last pose."""

    def at(frame):
        time = min(frame, last) - 1
        turn = 2 * np.pi * time / period
        points = np.array([[0, 0, 0], [0, 0, 2], [0, 0.3 * np.cos(turn), 1 + 0.3 * np.sin(turn)]]) + (
            speed * time,
            0,
            0,
        )
        return Landmarks(points, points[:1], None)

    marks = list(map(at, telling_moments(1, last)))
    return plan_timing(
        1, last, marks, is_action=True, poses=0, usual_poses=99, loop="auto", root_motion="auto"
    )


@given(st.integers(16, 60), st.booleans(), st.sampled_from([0, 0.1]))
def test_a_cycle_has_each_pose_once_whether_or_not_its_keys_repeat_the_first(period, repeats, speed):
    timing = timing_of(period + repeats, period, speed)
    assert timing.loops and timing.moments == [*range(1, period + 1)]
    assert timing.travel == pytest.approx([speed * period, 0, 0], abs=0.01)


@given(st.integers(16, 60), st.floats(0.2, 0.8))
def test_part_of_a_cycle_is_no_loop(period, share):
    last = 1 + round(share * period)
    timing = timing_of(last, period)
    assert not timing.loops and timing.moments == [*range(1, last + 1)]


@settings(max_examples=8)
@given(seeds, st.integers(1, 9), st.floats(-90, 90), st.integers(8, 200))
def test_every_point_of_every_pose_lands_in_its_cell_where_the_anchor_says(seed, views, elevation, cell):
    random = np.random.default_rng(seed)
    clouds, pivots = random.normal(size=(2, 20, 3)), random.normal(size=(2, 3))
    figures = [Figure(Hull.around(points), pivot) for points, pivot in zip(clouds, pivots, strict=True)]
    framing, whole = SpriteFraming.around(figures, ring_bases(views, elevation), cell), common_hull(figures)
    for figure, points in zip(figures, clouds, strict=True):
        assert np.linalg.norm(points - figure.pivot - whole.center, axis=1).max() <= whole.radius
        for shot, anchor in zip(framing.shots(figure, framing.bases), framing.anchors, strict=True):
            hit = shot.view.project(points)
            in_cell = hit.xy + shot.corner + anchor
            assert (hit.xy > -1e-4).all() and (hit.xy < np.add(shot.view.size, 1e-4)).all()
            assert 0.99 < in_cell.min() <= in_cell.max() < cell - 0.99
            assert shot.view.project(figure.pivot).xy == pytest.approx(-shot.corner, abs=1e-4)


@given(seeds, st.integers(1, 30))
def test_packed_sprites_come_back_whole_and_touch_no_other(seed, count):
    random, sprites = np.random.default_rng(seed), []
    for size in random.integers(1, 20, (count, 2)):
        coverage = random.random(size) * (random.random(size) < 0.6)
        colours = random.random((np.count_nonzero(coverage), 3))
        sprites.append(make_sprite(coverage, colours, None, np.zeros(2, int), is_hard=False))
    packed = pack([*sprites, sprites[0]], with_normals=False)
    assert packed.places[-1] == packed.places[0]
    for sprite, (x, y) in zip(sprites, packed.places, strict=False):
        padded = packed.colours[y - 1 : y + sprite.size[1] + 1, x - 1 : x + sprite.size[0] + 1]
        assert (padded[1:-1, 1:-1] == sprite.colours).all()
        assert (padded[..., 3] == np.pad(sprite.colours[..., 3], 1)).all()


@given(st.integers(1, 200), st.sampled_from(possible_sizes(())[20:]), st.integers(1, 5))
def test_the_regions_of_poses_lie_apart_in_whole_tiles(poses, sizes, mip_levels):
    sheet = PoseSheet.of(Sheet(sizes, mip_levels), poses)
    regions, whole = list(map(sheet.region, range(poses))), sheet.sheet.whole
    assert all(each.right <= whole.right and each.bottom <= whole.bottom for each in regions)
    assert not np.mod(sheet.step, sheet.sheet.tile).any()
    assert not any(each.overlaps(regions[-1]) for each in regions[:-1])
