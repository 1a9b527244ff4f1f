"""Cut an image into blocks of 4 x 4 texels, a batch at a time, and put it together again."""

from collections.abc import Callable

import numpy as np

from ....atlas.packed import BLOCK

_BLOCKS_AT_ONCE = 2048  # so that the work stays in the processor's cache
# Between float32 texels (4 channels, 16 in rows, blocks) from 0 to 255, and blocks in some format.
Codec = Callable[[np.ndarray], np.ndarray]


def in_batches(image: np.ndarray, encode: Codec) -> np.ndarray:
    """The blocks (rows, columns) of an image of uint8. Without alpha it is opaque, and its edges run on."""
    height, width, channels = image.shape
    image = np.pad(image, ((0, -height % BLOCK), (0, -width % BLOCK), (0, 0)), "edge")
    image = np.pad(image, ((0, 0), (0, 0), (0, 4 - channels)), constant_values=255)
    rows, columns = len(image) // BLOCK, image.shape[1] // BLOCK
    tiles = image.reshape(rows, BLOCK, columns, BLOCK, 4)
    bands = np.array_split(tiles, min(-(-rows * columns // _BLOCKS_AT_ONCE), rows))
    texels = (band.transpose(4, 1, 3, 0, 2).astype(np.float32, order="C") for band in bands)
    return np.concatenate([encode(each.reshape(4, BLOCK**2, -1)) for each in texels]).reshape(rows, columns)


def from_blocks(blocks: np.ndarray, decode: Codec) -> np.ndarray:
    rows, columns = blocks.shape
    bands = np.array_split(blocks, min(-(-blocks.size // _BLOCKS_AT_ONCE), rows))
    texels = (
        np.rint(decode(band.ravel())).astype(np.uint8).reshape(4, BLOCK, BLOCK, -1, columns) for band in bands
    )
    return np.concatenate([each.transpose(3, 1, 4, 2, 0).reshape(-1, BLOCK * columns, 4) for each in texels])
