"""Expected failures. Their message names the cause and the remedy, and is shown without a traceback."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches


class OctaviewError(Exception):
    """An input could not be processed."""

    exit_status = 1


class UsageError(OctaviewError):
    """The request itself is wrong, whatever the input holds."""

    exit_status = 2


def nearest_hint(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the valid name closest to a mistyped one."""
    by_folded = {each.casefold(): each for each in valid}
    nearest = get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.0)
    return f"Did you mean '{by_folded[nearest[0]]}'?" if nearest else "There are none."


def listed(names: Iterable[str], most: int = 8) -> str:
    """For a message: each once, and no more than can be read."""
    names = list(dict.fromkeys(names))
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
