"""The answer to whether an impostor is good enough, which the report, panel and command line all repeat."""

from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from ...errors import OctaviewError
from ...settings.bake import BakeSettings
from .findings import FEWEST_PIXELS, MOST_WRONG, MOST_WRONG_LIT, Findings
from .remedies import Remedy, remedies
from .sidecar import Sidecar

# From the worst to the best. "far" is good enough only from farther away than an impostor should need.
Grade = Literal["out_of_date", "poor", "far", "good"]
GRADES: tuple[Grade, ...] = get_args(Grade)
_HEADLINES: dict[Grade, str] = {
    "out_of_date": "Out of date",
    "poor": "Not good enough",
    "far": "Good enough only from far away",
    "good": "Good enough",
}


@dataclass(frozen=True)
class Verdict:
    """Plain values: `Verdict(**asdict(verdict))` survives JSON."""

    grade: Grade
    headline: str  # a few words, with no full stop
    detail: str  # sentences: from what size and distance, and in how much memory
    advice: str  # a sentence: what would help most
    mebibytes: float
    wrong_pixels: float | None = None  # at the level that ships. None if it is out of date.
    pixels: int | None = None  # the largest size on screen at which it is good enough, if any
    distance: float | None = None  # where it has that size, in metres
    settings: dict[str, Any] = field(default_factory=dict)  # those that the advice names
    lit_wrong_pixels: float | None = None  # None too where Cycles drew the impostor

    @property
    def text(self) -> str:
        return f"{self.headline}. {self.detail} {self.advice}"

    @property
    def is_out_of_date(self) -> bool:
        return self.grade == "out_of_date"

    @property
    def rank(self) -> tuple[int, float]:
        """Sorts the worst first: by grade, and then by the figure that is worse for its limit."""
        unlit, lit = (self.wrong_pixels or 0) / MOST_WRONG, (self.lit_wrong_pixels or 0) / MOST_WRONG_LIT
        return GRADES.index(self.grade), -max(unlit, lit)


class OutOfDateError(OctaviewError):
    """The source has changed so much that it cannot even be compared."""

    def __init__(self, sidecar: Sidecar, how: str) -> None:
        self.verdict = out_of_date(sidecar, how)
        super().__init__(self.verdict.text)


def out_of_date(sidecar: Sidecar, how: str = "The source no longer looks as it did in the bake.") -> Verdict:
    advice = "Bake it again, unless this is the wrong source."
    return Verdict("out_of_date", _HEADLINES["out_of_date"], how, advice, round(sidecar.mebibytes, 3))


def verdict_of(sidecar: Sidecar, found: Findings) -> Verdict:
    sizes = {found.pixels: found.wrong, **found.wrong_by_size}
    good_at = [size for size, wrong in sizes.items() if wrong <= MOST_WRONG]
    pixels = good_at[0] if good_at and (found.wrong_lit or 0) <= MOST_WRONG_LIT else None
    grade: Grade = "poor" if not pixels else "good" if pixels == found.pixels >= FEWEST_PIXELS else "far"
    remedy = next(iter(remedies(sidecar, found)), None)
    return Verdict(
        grade,
        _HEADLINES[grade],
        _detail(sidecar, found, pixels),
        _advice(remedy, grade),
        round(sidecar.mebibytes, 3),
        round(found.wrong, 4),
        pixels,
        pixels and _metres(sidecar, pixels),
        remedy.settings if remedy else {},
        found.wrong_lit and round(found.wrong_lit, 4),
    )


def _detail(sidecar: Sidecar, found: Findings, pixels: int | None) -> str:
    def away(size: int) -> str:
        return f"{_metres(sidecar, size):,g} m away in a 90-degree view at 1920 x 1080"

    def beyond(share: float, most: float) -> str:
        return f" (the limit is {most:.0%})" if share > most else ""

    wrong = f"{_percent(found.wrong)} of its pixels are wrong{beyond(found.wrong, MOST_WRONG)}"
    if found.wrong_lit is not None:
        wrong += f", and {_percent(found.wrong_lit)} in sunlight{beyond(found.wrong_lit, MOST_WRONG_LIT)}"
    if not pixels:
        use = f"At {found.pixels} pixels across, which is {away(found.pixels)}, {wrong}."
    else:
        where = "There," if pixels == found.pixels else f"At {found.pixels} pixels, where it takes over,"
        use = f"Use it at up to {pixels} pixels across, which is from {away(pixels)}. {where} {wrong}."
    return f"{use} It takes {_mebibytes(sidecar.mebibytes)}."


def _advice(remedy: Remedy | None, grade: Grade) -> str:
    if not remedy:
        return "No setting is likely to improve it."
    given = {name: value for name, value in remedy.settings.items() if value is not None}
    labels = ", ".join(f"{BakeSettings.declared()[name].label} to {value}" for name, value in given.items())
    options = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in given.items())
    words = f"{'To do better still, what' if grade == 'good' else 'What'} would help most is {remedy.name}"
    if given:
        words += f": set {labels} ({options})"
    if given != remedy.settings:
        words += ", with no Grid or Size"
    return words + (f", for {_mebibytes(remedy.mebibytes)}." if remedy.mebibytes else ".")


def _metres(sidecar: Sidecar, pixels: int) -> float:
    from ...core.impostor.switching import switch_distance  # it needs numpy, which showing a verdict does not

    return float(f"{switch_distance(sidecar.radius, pixels) * sidecar.unit_scale:.3g}")


def _percent(share: float) -> str:
    return f"about {share:.0%}" if share >= 0.01 else "under 1%"


def _mebibytes(amount: float) -> str:
    return f"{float(f'{amount:.3g}'):,g} MiB"
