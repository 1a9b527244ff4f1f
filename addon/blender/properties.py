"""Set Blender's properties for a while, and copy them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from bpy.types import ID, ViewLayer, bpy_struct


@contextmanager
def assigned(owner: bpy_struct, name: str, value: object) -> Iterator[None]:
    """Give a property a value for the length of the block. Setting one that has it would tag its users."""
    before = getattr(owner, name)
    try:
        if before != value:
            setattr(owner, name, value)
        yield
    finally:
        if getattr(owner, name) != before:
            setattr(owner, name, before)


def plain_properties(block: ID | ViewLayer) -> dict[str, float | list[float]]:
    """The custom properties that drivers and Attribute nodes can read."""
    return {
        name: value if isinstance(value, int | float) else value.to_list()
        for name, value in block.items()
        if isinstance(value, int | float) or hasattr(value, "to_list")
    }


def copy_settings(source: bpy_struct, copy: bpy_struct, *left_out: str) -> None:
    """Every plain property, but those that all data-blocks have."""
    skipped = {*left_out, *ID.bl_rna.properties.keys()}
    for declared in source.bl_rna.properties:
        name = declared.identifier
        if not (declared.is_readonly or declared.type in ("POINTER", "COLLECTION") or name in skipped):
            # Some choices exist only while another setting has a certain value, and then do not matter.
            with suppress(TypeError):
                if getattr(copy, name) != getattr(source, name):
                    setattr(copy, name, getattr(source, name))
