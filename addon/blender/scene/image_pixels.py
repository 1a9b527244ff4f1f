"""Images' sizes and pixels, without Blender holding every one of them decoded."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import Image

from ...errors import OctaviewError
from ...files.image_headers import ImageFacts, header_facts, is_cut_jpeg
from ...formats.models.finding import is_file
from .. import compat
from ..arrays import read_pixels
from ..typed import untyped
from .image_files import file_of, named_file, stored_bytes, tile_files

# Small images stay decoded, up to this much in all, since a fit or a check will read them again.
_MOST_KEPT_BYTES, _LARGEST_KEPT_BYTES = 128 << 20, 16 << 20
_MOST_REMEMBERED = 4096
_remembered: dict[tuple[object, ...], ImageFacts] = {}


def facts_of(image: Image) -> ImageFacts:
    if not _is_only_stored(image):
        return _decoded_facts(image)
    key = image.session_uid, image.alpha_mode, *_stamp(image)
    if key not in _remembered:
        if len(_remembered) > _MOST_REMEMBERED:
            _remembered.clear()
        data = stored_bytes(image)
        if is_cut_jpeg(data):
            return ImageFacts(0, 0, False, False)
        if not (facts := header_facts(data)):
            with _decoding(image):
                facts = _decoded_facts(image)
        if not facts.width:  # it may be repaired, or found
            return facts
        _remembered[key] = facts
    return _remembered[key]


def has_pixels(image: Image) -> bool:
    """One that is missing or damaged has none."""
    return bool(facts_of(image).width)


def unreadable_files(image: Image) -> list[str]:
    """Each in quotes, with what is known about it."""
    is_on_disk = image.filepath and not image.packed_files and not image.is_dirty
    tiles = tile_files(image) if image.source == "TILED" and is_on_disk else []
    if lost := [f"'{tile}'" for tile in tiles if not is_file(tile)]:
        return lost
    exists = is_on_disk and is_file(file_of(image))
    # A sequence has no size until a frame of it is asked for.
    if (exists and image.source == "SEQUENCE") or (has_pixels(image) and not _is_cut(image)):
        return []
    return [named_file(image)]


def stored_pixels(image: Image) -> np.ndarray:
    """(height, width, channels), bottom row first. Floats, or bytes where that saves much memory."""
    facts, pixels = facts_of(image), None
    if _is_only_stored(image) and not (facts.is_float or _has_room(facts)):
        data = stored_bytes(image)
        pixels = compat.decoded_bytes(data) if header_facts(data) else None
    if pixels is None:
        with _decoding(image):
            pixels = read_pixels(image)
    if not pixels.size:
        raise OctaviewError(f"The image '{image.filepath or image.name}' is damaged. Restore it.")
    return pixels


def _is_only_stored(image: Image) -> bool:
    return image.source == "FILE" and not image.has_data


def _is_cut(image: Image) -> bool:
    """Of one that Blender has decoded already. `facts_of` sees to the others."""
    return (
        image.source == "FILE"
        and image.has_data
        and image.file_format == "JPEG"
        and is_cut_jpeg(stored_bytes(image))
    )


def _stamp(image: Image) -> tuple[object, ...]:
    if image.packed_file:
        return image.packed_file.as_pointer(), image.packed_file.size
    try:
        status = file_of(image).stat()
    except (OSError, ValueError):
        return ()
    return file_of(image), status.st_mtime_ns, status.st_size


def _decoded_facts(image: Image) -> ImageFacts:
    width, height = untyped(image.size)
    opaque_depths = (32, 96) if image.is_float else (8, 24)
    return ImageFacts(width, height, image.is_float, image.depth not in opaque_depths)


@contextmanager
def _decoding(image: Image) -> Iterator[None]:
    """Around what makes Blender decode it."""
    was_stored = _is_only_stored(image)
    yield
    if was_stored and image.has_data and not _has_room(_decoded_facts(image)):
        image.buffers_free()


def _has_room(facts: ImageFacts) -> bool:
    held = (
        _bytes(_decoded_facts(each)) for each in bpy.data.images if each.source == "FILE" and each.has_data
    )
    return _bytes(facts) <= _LARGEST_KEPT_BYTES and sum(held) < _MOST_KEPT_BYTES


def _bytes(facts: ImageFacts) -> int:
    return facts.width * facts.height * (16 if facts.is_float else 4)
