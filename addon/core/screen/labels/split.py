"""Which frames are for validation."""

import math
from random import Random


def held_out(count: int, share: float, stretch: int, seed: int) -> set[int]:
    """That share of range(count), in stretches of up to that length which are spread over it.

    Neighbouring frames look alike, so single ones would only test what was trained on. Neither side is left
    empty, if it can be helped.
    """
    wanted = min(max(round(share * count), 1), count - 1) if share else 0
    stretches, random = math.ceil(wanted / stretch), Random(seed)
    chosen: set[int] = set()
    for number in range(stretches):
        held, next_held = (wanted * n // stretches for n in (number, number + 1))
        trained, next_trained = ((count - wanted) * n // stretches for n in (number, number + 1))
        # Of Random's methods, only this one is the same in every Python.
        skipped = trained + int(random.random() * (next_trained - trained + 1))
        chosen.update(range(held + skipped, next_held + skipped))
    return chosen
