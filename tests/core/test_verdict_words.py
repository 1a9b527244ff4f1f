"""The verdict's words, from figures."""

import json
from dataclasses import asdict, replace

import pytest
from octaview.formats.impostor.findings import Findings
from octaview.formats.impostor.sidecar import Sidecar
from octaview.formats.impostor.verdict import Verdict, out_of_date, verdict_of
from octaview.settings.bake import BakeSettings

MAPS = dict.fromkeys(("albedo", "normal", "orm"), "map.png")
PLAIN = Sidecar("hemi", 16, 2048, [0, 0, 0], [0, 0, 0], 400, MAPS, unit_scale=0.01, samples=16)
FINE = Findings(128, 0.048, 0.1, 0.021, {"best": 0.04}, {64: 0.05, 32: 0.07})


def test_it_gives_the_size_the_distance_the_memory_and_a_setting():
    # At 90 degrees, 1920 pixels show twice the distance, so 8 m take 128 of them at 60 m.
    assert verdict_of(PLAIN, FINE).text == (
        "Good enough. Use it at up to 128 pixels across, which is from 60 m away in a 90-degree view at "
        "1920 x 1080. There, about 5% of its pixels are wrong, and about 10% in sunlight. It takes 64 MiB. "
        "To do better still, what would help most is a fit, which also takes less memory: set Fit to on "
        "(--fit on)."
    )


@pytest.mark.parametrize(
    ("change", "grade", "pixels"),
    [
        ({"wrong": 0.48, "wrong_by_size": {64: 0.48, 32: 0.45}}, "poor", None),
        ({"wrong_lit": 0.33}, "poor", None),
        ({"wrong_lit": None, "wrong_by_size": {}}, "good", 128),
        ({"wrong": 0.17}, "far", 64),
        ({"pixels": 32, "wrong_by_size": {}}, "far", 32),
    ],
)
def test_grades(change, grade, pixels):
    verdict = verdict_of(PLAIN, FINE._replace(**change))
    assert (verdict.grade, verdict.pixels) == (grade, pixels)
    assert verdict.distance == (pixels and 60 * 128 / pixels)


def test_it_names_the_limit_that_is_passed():
    detail = verdict_of(PLAIN, FINE._replace(wrong_lit=0.33)).detail
    assert "about 5% of its pixels are wrong, and about 33% in sunlight (the limit is 25%)" in detail


def test_the_worst_sort_first_also_after_json():
    pairs = [(0.5, 0.6), (0.07, 0.4), (0.2, 0.1), (0.1, 0.1), (0.02, 0.1)]
    shares = [FINE._replace(wrong=wrong, wrong_lit=lit, wrong_by_size={}) for wrong, lit in pairs]
    verdicts = [out_of_date(PLAIN), *(verdict_of(PLAIN, each) for each in shares)]
    stored = [Verdict(**json.loads(json.dumps(asdict(each)))) for each in reversed(verdicts)]
    assert sorted(stored, key=lambda each: each.rank) == verdicts


@pytest.mark.parametrize("alpha", ["coverage", "distance"])
@pytest.mark.parametrize("wrong", [0.03, 0.6])
@pytest.mark.parametrize(
    "shape",
    [
        *({"grid": grid, "size": size} for grid, size in ((2, 16), (2, 16384), (64, 512), (64, 16384))),
        *({"layout": "ring", "views": n * n, "grid": n, "size": 64 * n} for n in (1, 2, 32)),
    ],
)
def test_what_is_advised_can_be_baked(shape, wrong, alpha):
    found = FINE._replace(pixels=min(shape["size"] // shape["grid"], 560), wrong=wrong, wrong_by_level={})
    advised = verdict_of(replace(PLAIN, **shape, alpha=alpha), found).settings
    settings = shape | {"alpha": alpha, "grid": max(shape["grid"], 2)}
    assert (BakeSettings(**settings | advised) != BakeSettings(**settings)) == bool(advised)
