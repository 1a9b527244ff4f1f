"""Print what each remedy makes of some bakes, at their own size on screen: -- SOURCE FOLDER"""

import sys
from pathlib import Path
from typing import Any

from octaview import api
from octaview.api.impostor.checking import references
from octaview.api.impostor.judging import References, drawn, judgement_steps
from octaview.api.impostor.stages import Stage, on_stages
from octaview.blender.scene.opening import open_asset
from octaview.core.impostor.scores import Score
from octaview.formats.impostor.remedies import remedies
from octaview.steps import Steps, finish

# Frames of 48 pixels keep the fits short.
BAKES: dict[str, dict[str, Any]] = {
    "few frames": {"grid": 4, "size": 192},
    "unfitted": {"grid": 12, "size": 576},
    "nearest": {"grid": 12, "size": 576, "quality": "nearest"},
    "fitted, few frames": {"grid": 4, "size": 192, "fit": "on"},
    "fitted, nearest": {"on_screen": 48, "memory": 0.7, "fit": "on", "quality": "nearest"},
    "fitted": {"on_screen": 48, "memory": 0.7, "fit": "on"},
}
DIRECTIONS = 24


def wrong_pixels(impostor: api.Impostor, seen: References) -> float:
    def measure(stage: Stage) -> Steps[float]:
        pictures = yield from drawn([seen._replace(camera=stage.camera)], impostor.sidecar.shipped_quality)
        return Score.of(seen.sources, pictures).wrong_pixels

    return finish(on_stages(impostor, None, measure))[0]


def bake(name: str, settings: dict[str, Any]) -> api.Impostor:
    return api.bake(folder, name=name, **settings)


source, folder = map(Path, sys.argv[-2:])
open_asset(source)
for label, settings in BAKES.items():
    first = bake("first", settings)
    judgement, (seen,) = finish(judgement_steps(first, None)), finish(references(first, None, DIRECTIONS))
    options = remedies(first.sidecar, judgement.findings)
    shares = [wrong_pixels(bake("again", settings | each.settings), seen) for each in options]
    tried = "; ".join(
        f"{next(iter(each.settings))} {share:.1%} ({each.expected:.1%})"
        for each, share in zip(options, shares, strict=True)
    )
    outcome = "the best" if shares[0] == min(shares) else f"{shares[0] / min(shares):.2f} of the best"
    print(
        "RESULT",
        f"{label} | {judgement.verdict.grade} | {wrong_pixels(first, seen):.1%} | {tried} | {outcome}",
    )
