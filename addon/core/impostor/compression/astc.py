"""ASTC 4 x 4, for phones. Each block takes the better of two of the format's many modes.

Either RGBA lies at 8 steps along one line, or colour and alpha each lie at 4 steps along their own.
"""

from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from .blocks import in_batches
from .lines import line_ends, nearest_steps

BLOCK_TYPE = np.dtype([("low", "<u8"), ("high", "<u8")])

# Alpha is coverage or height, and an error there shows more than one in a colour.
_IMPORTANCE = np.array([1, 1, 1, 4], np.float32)
_RGBA_ENDS = 12 << 13  # with one partition
_ENDS_START = 17
_ALPHA_APART = 3 << 62
_TRIT_CODE_BITS = (2, 2, 1, 2, 1)  # after each of five values


class _Mode(NamedTuple):
    header: int
    lines: tuple[slice, ...]  # the channels of each
    step_bits: int
    end_bits: int  # beside a trit. A decoder infers this from the room that the steps leave.
    trit_scale: int


_ONE_LINE = _Mode(0x053 | _RGBA_ENDS, (slice(0, 4),), 3, 6, 5)
_TWO_LINES = _Mode(0x442 | _RGBA_ENDS | _ALPHA_APART, (slice(0, 3), slice(3, 4)), 2, 4, 22)


def encode(image: np.ndarray) -> np.ndarray:
    """(height, width, 3 or 4) of uint8, as blocks of BLOCK_TYPE in rows."""
    return in_batches(image, _encode)


def _encode(texels: np.ndarray) -> np.ndarray:
    blocks, errors = _in_mode(texels, _ONE_LINE)
    varied = np.flatnonzero(np.ptp(texels[3], axis=0))
    others, other_errors = _in_mode(texels.take(varied, -1), _TWO_LINES)
    is_better = other_errors < errors[varied]
    blocks[varied[is_better]] = others[is_better]
    return blocks


def _in_mode(texels: np.ndarray, mode: _Mode) -> tuple[np.ndarray, np.ndarray]:
    """The blocks, and the squared error of each."""
    last, (values, nearest) = 2**mode.step_bits - 1, _end_tables(mode.end_bits, mode.trit_scale)
    ends = np.concatenate([line_ends(texels[line], last) for line in mode.lines], axis=1)
    codes = nearest[np.clip(np.rint(ends), 0, 255).astype(np.intp)]
    # With the darker end second, a decoder would read both in another way.
    brightness = values[codes[:, :3]].sum(1)
    codes = np.where(brightness[0] > brightness[1], codes[::-1], codes)
    first, second = values[codes]
    steps = [nearest_steps(texels[line], first[line], second[line], last) for line in mode.lines]
    misses = texels - first[:, None]
    for line, each in zip(mode.lines, steps, strict=True):
        misses[line] -= (second - first)[line, None] * (each / last)
    in_order = codes.swapaxes(0, 1).reshape(8, -1), np.stack(steps, 1).reshape(16 * len(steps), -1)
    return _packed(*in_order, mode), ((misses * misses).sum(1) * _IMPORTANCE[:, None]).sum(0)


def _packed(codes: np.ndarray, steps: np.ndarray, mode: _Mode) -> np.ndarray:
    """The ends run up from the header, and the steps down from the last bit."""
    blocks = np.zeros(codes.shape[1], BLOCK_TYPE)
    ends = _trit_sequence(codes, mode.end_bits)
    blocks["low"] = np.uint64(mode.header) | ends << np.uint64(_ENDS_START)
    bits = mode.step_bits
    mirrored = np.array([int(f"{step:0{bits}b}"[::-1], 2) for step in range(2**bits)], np.uint64)
    places = (64 - bits * np.arange(1, len(steps) + 1)).astype(np.uint64)[:, None]
    blocks["high"] = (mirrored[steps.astype(np.intp)] << places).sum(0) | ends >> np.uint64(64 - _ENDS_START)
    return blocks


def _trit_sequence(codes: np.ndarray, bits: int) -> np.ndarray:
    """Eight codes in one word. The trits of five share a byte, whose pieces lie between their low bits."""
    word, place = np.zeros(codes.shape[1], np.int64), 0
    for group in (codes[:5], codes[5:]):
        shared = _trit_codes()[((group >> bits) * 3 ** np.arange(len(group))[:, None]).sum(0)]
        starts = accumulate(_TRIT_CODE_BITS, initial=0)
        for code, start, width in zip(group, starts, _TRIT_CODE_BITS, strict=False):
            word |= (code & 2**bits - 1 | (shared >> start & 2**width - 1) << bits) << place
            place += bits + width
    return word.astype(np.uint64)


@cache
def _trit_codes() -> np.ndarray:
    """For five trits as one number, the least byte that decodes to them."""
    numbers = [sum(trit * 3**place for place, trit in enumerate(_trits(byte))) for byte in range(256)]
    return np.array([numbers.index(number) for number in range(3**5)], np.int64)


def _trits(byte: int) -> tuple[int, ...]:
    if byte >> 2 & 7 == 7:
        low, high = byte >> 5 << 2 | byte & 3, (2, 2)
    else:
        low, high = byte & 31, (byte >> 7, 2) if byte >> 5 & 3 == 3 else (byte >> 5 & 3, byte >> 7)
    if low & 3 == 3:
        return min(low >> 2 & 3, 2), low >> 4, 2, *high
    if low >> 2 & 3 == 3:
        return low & 3, 2, 2, *high
    return low & 3, low >> 2 & 3, low >> 4, *high


@cache
def _end_tables(bits: int, trit_scale: int) -> tuple[np.ndarray, np.ndarray]:
    """The byte that each code of an end stands for, and the nearest code to each byte."""
    trits, low = np.divmod(np.arange(3 << bits), 1 << bits)
    flips, spread = (low & 1) * 511, low >> 1 << 10 - bits
    values = flips & 128 | (trits * trit_scale + (spread | spread >> bits + 2) ^ flips) >> 2
    return values.astype(np.float32), np.abs(values - np.arange(256)[:, None]).argmin(1).astype(np.int64)
