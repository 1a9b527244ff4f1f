"""Masks as COCO's runs and as outlines, and the split."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from octaview.core.screen.labels.keypoints import Skeleton
from octaview.core.screen.labels.outlines import outlines
from octaview.core.screen.labels.runs import Runs
from octaview.core.screen.labels.split import held_out
from octaview.formats.screen.dataset import rle

pictures = arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=12), elements=st.integers(0, 3))


def masks_of(owners):
    return [owners == owner for owner in np.unique(owners) if owner]


@given(pictures)
def test_runs_come_back_from_their_code(owners):
    masks, codes = masks_of(owners), rle.encode(Runs.of(owners, (0, 0)), owners.shape[::-1])
    found = np.zeros((len(codes), owners.size), bool)
    for mask, start, end in zip(*rle.decode(codes), strict=True) if codes else ():
        found[mask, start:end] = True
    assert found.tolist() == [mask.ravel("F").tolist() for mask in masks]


@given(pictures)
def test_an_outline_winds_once_around_each_pixel_of_its_mask(owners):
    x, y, ends = outlines(Runs.of(owners, (0, 0)))
    rows, columns = np.indices(owners.shape)[..., None] + [[[[0.5]]], [[[0.5 + np.pi / 100]]]]  # off any cut
    assert len(ends) == len(masks_of(owners))
    for mask, start, end in zip(masks_of(owners), [0, *ends], ends, strict=False):
        spokes = x[start:end] // 2 - columns + 1j * (y[start:end] // 2 - rows)
        turns = np.angle(np.roll(spokes, -1, axis=2) / spokes).sum(axis=2) / (2 * np.pi)
        assert np.allclose(turns, mask)


@given(st.integers(2, 500), st.floats(0.01, 0.9), st.integers(1, 50), st.integers(0, 9))
def test_the_split_has_its_share_and_two_sides(count, share, stretch, seed):
    held = held_out(count, share, stretch, seed)
    assert set() < held < set(range(count)) and abs(len(held) - share * count) <= 1


def test_the_seed_alone_chooses_the_split():
    splits = [held_out(200, 0.2, 10, seed) for seed in (0, 0, 1)]
    assert splits[0] == splits[1] != splits[2]
    assert sum(frame + 1 not in splits[0] for frame in splits[0]) == 4


def test_twins_are_found_by_name():
    names = ("b_LeftHand_011", "b_RightHand_08", "ear.R", "ear.L", "tail", "left_over")
    assert Skeleton(names).mirrored == [1, 0, 3, 2, 4, 5]
