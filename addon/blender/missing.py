"""Refuse to bake what has lost its textures or its linked data."""

from collections.abc import Iterable
from typing import Any

import bpy

from ..errors import OctaviewError
from .image_files import unreadable_files
from .subject import Subject


def require_textures(subject: Subject) -> None:
    missing: dict[str, None] = {}
    for material in subject.materials:
        for op in {link.op for link in material.links() if link.op.kind in ("TexImage", "TexEnvironment")}:
            image = op.node.image
            if image is None:
                missing[f"no image in the {op} of material '{material.name}'"] = None
            else:
                missing.update(dict.fromkeys(f"'{name}'" for name in unreadable_files(image)))
    if missing:
        raise OctaviewError(
            f"Textures are missing or unreadable: {', '.join(missing)}. "
            "Restore them, or use File > External Data."
        )


def require_libraries(subject: Subject) -> None:
    missing: list[Any] = [
        block for library in bpy.data.libraries for block in library.users_id if block.is_missing
    ]
    if not missing:
        return
    users, baked = bpy.data.user_map(), set(subject.objects)
    needed = []
    for block in missing:
        reached = [block]
        for user in reached:
            reached.extend(users[user].difference(reached))
        if baked.intersection(reached):
            needed.append(block)
    require_present(needed)


def require_present(blocks: Iterable[Any]) -> None:
    """What is linked from a lost library loads as an empty placeholder."""
    if lost := sorted(f"'{b.name}' from '{b.library.filepath}'" for b in blocks if b.is_missing):
        raise OctaviewError(f"Linked data is missing: {', '.join(lost)}. Restore or relocate the library.")
