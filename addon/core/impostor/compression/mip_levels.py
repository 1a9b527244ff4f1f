"""Mip levels as engines make them: each texel is the mean of four, in linear light for colours."""

from collections.abc import Iterator

import numpy as np

from ...colour import LINEAR_OF_BYTE, to_srgb_bytes


def mip_levels(image: np.ndarray, *, is_srgb: bool) -> Iterator[np.ndarray]:
    """An image (height, width, channels) of uint8, and its levels down to one texel."""
    yield image
    while image.shape[:2] != (1, 1):
        smaller = (_halved(image.astype(np.uint16)) + 2 >> 2).astype(np.uint8)
        if is_srgb:
            smaller[..., :3] = to_srgb_bytes(_halved(LINEAR_OF_BYTE[image[..., :3]]) / 4)
        yield (image := smaller)


def _halved(image: np.ndarray) -> np.ndarray:
    """Sums of four. An odd row or column is dropped, and a single one counts twice."""
    for _ in range(2):
        even = len(image) // 2 * 2
        image = (image[:even:2] + image[1:even:2] if even else 2 * image).swapaxes(0, 1)
    return image
