"""Results as text blocks of the open file."""

import bpy
from bpy.types import Text

from ...files.ownership import fingerprint

# Custom properties: the name that was asked for, and a fingerprint of what we wrote.
_MADE_BY_US, _WRITTEN = "octaview_result", "octaview_written"


def write_text_block(name: str, text: str) -> Text:
    """An earlier result of that name is replaced, but never a text that the user wrote or changed."""
    earlier = (block for block in bpy.data.texts if block.get(_MADE_BY_US) == name and not block.library)
    block = next((block for block in earlier if block.get(_WRITTEN) == _fingerprint(block)), None)
    block = block or bpy.data.texts.new(name)
    block.from_string(text.replace("\r\n", "\n"))
    block[_MADE_BY_US], block[_WRITTEN] = name, _fingerprint(block)
    return block


def _fingerprint(block: Text) -> str:
    return fingerprint(block.as_string().encode())
