"""The answer to whether an impostor is good enough, which the report, panel and command line all repeat."""

from dataclasses import dataclass
from typing import Literal, get_args

# From the worst to the best. "far" is good enough only from farther away than an impostor should need.
Grade = Literal["out_of_date", "poor", "far", "good"]
GRADES: tuple[Grade, ...] = get_args(Grade)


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

    @property
    def text(self) -> str:
        return f"{self.headline}. {self.detail} {self.advice}".rstrip()

    @property
    def rank(self) -> tuple[int, float]:
        """Sorts the worst first."""
        return GRADES.index(self.grade), -(self.wrong_pixels or 0)
