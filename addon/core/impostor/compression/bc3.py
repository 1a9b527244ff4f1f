"""BC3, or DXT5: in each block, colours lie at 4 steps along one line, and alpha at 8 along another."""

import numpy as np

from .blocks import from_blocks, in_batches
from .lines import line_ends, nearest_steps

BLOCK_TYPE = np.dtype(
    [("alphas", "u1", 2), ("alpha_codes", "u1", 6), ("colours", "<u2", 2), ("colour_codes", "<u4")]
)

# The code of each step, from the first end to the second.
_COLOUR_CODES, _ALPHA_CODES = np.array([0, 2, 3, 1]), np.array([0, 2, 3, 4, 5, 6, 7, 1])
_MOST = np.array([31, 63, 31], np.float32)[:, None]
_SHIFTS = np.array([11, 5, 0])[:, None]
_TEXELS = np.arange(16, dtype=np.uint64)[:, None]


def encode(image: np.ndarray) -> np.ndarray:
    """(height, width, 3 or 4) of uint8, as blocks of BLOCK_TYPE in rows."""
    return in_batches(image, _encode)


def decode(blocks: np.ndarray) -> np.ndarray:
    """As (height, width, 4) of uint8."""
    return from_blocks(blocks, _decode)


def _encode(texels: np.ndarray) -> np.ndarray:
    blocks = np.zeros(texels.shape[-1], BLOCK_TYPE)
    alpha = texels[3]
    high, low = alpha.max(0), alpha.min(0)
    steps = np.rint((high - alpha) * (7 / np.maximum(high - low, 1))).astype(np.intp)
    codes = (_ALPHA_CODES.astype(np.uint64)[steps] << np.uint64(3) * _TEXELS).sum(0)
    blocks["alphas"] = np.column_stack([high, low])
    blocks["alpha_codes"] = codes.astype("<u8")[:, None].view(np.uint8)[:, :6]

    colours = texels[:3]
    line, flat = (_tried(colours, ends(colours)) for ends in (_colour_ends, _flat_ends))
    words, steps, _ = (np.where(flat[2] < line[2], *pair) for pair in zip(flat, line, strict=True))
    blocks["colours"] = words.T
    blocks["colour_codes"] = (_COLOUR_CODES.astype(np.uint64)[steps] << np.uint64(2) * _TEXELS).sum(0)
    return blocks


def _tried(colours: np.ndarray, ends: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The two words of each block, each texel's step, and the squared error."""
    words = np.array([(end.astype(np.uint16) << _SHIFTS).sum(0) for end in ends])
    # Some decoders have no fourth step unless the first end is the greater.
    words = np.sort(words, axis=0)[::-1]
    first, second = map(_expanded, words)
    steps = nearest_steps(colours, first, second, 3)
    errors = first[:, None] + (second - first)[:, None] * (steps / 3) - colours
    return words, steps.astype(np.intp), (errors * errors).sum((0, 1))


def _flat_ends(colours: np.ndarray) -> list[np.ndarray]:
    """With the mean a third of the way between them, which is three times as exact as an end can be."""
    thirds = np.rint(colours.mean(1) * (3 * _MOST / 255))
    near = (thirds + 1) // 3
    return [near, thirds - 2 * near]


def _colour_ends(colours: np.ndarray) -> list[np.ndarray]:
    """Two of (3, blocks) in 5, 6 and 5 bits, for colours (3, 16, blocks)."""
    return [np.clip(np.rint(end * (_MOST / 255)), 0, _MOST) for end in line_ends(colours, 3)]


def _expanded(words: np.ndarray) -> np.ndarray:
    return np.rint((words >> _SHIFTS & _MOST.astype(int)) * (255 / _MOST)).astype(np.float32)


def _decode(blocks: np.ndarray) -> np.ndarray:
    first, second = (_expanded(words)[:, None] for words in blocks["colours"].T)
    codes = blocks["colour_codes"] >> np.uint64(2) * _TEXELS & np.uint64(3)
    colours = (
        first + (second - first) * (np.argsort(_COLOUR_CODES) / 3).astype(np.float32)[codes.astype(np.intp)]
    )
    high, low = blocks["alphas"].T.astype(np.float32)
    codes = np.pad(blocks["alpha_codes"], ((0, 0), (0, 2))).view("<u8")[:, 0] >> np.uint64(
        3
    ) * _TEXELS & np.uint64(7)
    alpha = high + (low - high) * (np.argsort(_ALPHA_CODES) / 7).astype(np.float32)[codes.astype(np.intp)]
    return np.concatenate([colours, alpha[None]])
