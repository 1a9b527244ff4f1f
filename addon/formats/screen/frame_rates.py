"""Frame rates as text."""

from fractions import Fraction


def fps_text(rate: Fraction) -> str:
    """As programs show it: 24, 23.976, 29.97."""
    return f"{round(float(rate), 3):g}"
