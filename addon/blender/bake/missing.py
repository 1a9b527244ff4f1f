"""Refuse to bake what has lost its textures or its linked data."""

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import ID

from ...errors import OctaviewError
from ..materials.surface import ReducedMaterial
from ..nodes import image_of
from ..scene.image_files import IS_UNREAD, LOST_LIBRARIES, LOST_TEXTURES, REMARK, named_file
from ..scene.image_pixels import unreadable_files
from ..typed import present
from .neutral_images import image_ops
from .subject import Subject


def require_textures(subject: Subject, *, allow_missing: bool) -> None:
    """Only those that reach the maps count. The notes name what `with_neutral_images` will replace."""
    missing: list[str] = []
    notes: list[str] = []
    shown = _shown_materials(subject)
    for material in shown:
        source = present(material.source)
        libraries = source.get(LOST_LIBRARIES)
        if libraries:
            missing.append(libraries)
        elif libraries is not None:
            notes.append(f"No .mtl file defines the material '{material.name}', so it is plain.")
        for op in image_ops(material):
            image = image_of(op.node)
            if image is None and source.get(LOST_TEXTURES):
                missing.append(source[LOST_TEXTURES])
            elif image is None:  # no file is lost, and the engines disagree: black in EEVEE, pink in Cycles
                notes.append(f"The {op} of material '{material.name}' has no image, so it is neutral.")
            elif lost := unreadable_files(image):
                missing += lost
            elif remark := image.get(REMARK):
                notes.append(remark)
    names = ", ".join(sorted(set(missing)))
    if missing and not allow_missing:
        raise OctaviewError(
            f"Textures are missing or unreadable: {names}. Restore them, or use File > External Data > "
            "Find Missing Files. To bake without them, use --missing-textures (Advanced > Allow Missing "
            "Textures, or missing_textures=True)."
        )
    if missing:
        notes.append(f"Neutral values stand in for the missing {names}.")
    subject.notes += sorted({*notes, *_unread_notes(shown, allow=allow_missing)})


def _unread_notes(materials: list[ReducedMaterial], *, allow: bool) -> list[str]:
    names = sorted({f"'{each.name}'" for each in materials if present(each.source).get(IS_UNREAD)})
    if not names:
        return []
    cause = (
        f"Blender reads neither MaterialX nor MDL, and there is no UsdPreviewSurface in {', '.join(names)}"
    )
    if not allow:
        raise OctaviewError(
            f"{cause}. Export it with preview surfaces, or bake it plain with --missing-textures."
        )
    return [f"{cause}, so that is plain."]


def _shown_materials(subject: Subject) -> list[ReducedMaterial]:
    """All but those in slots that no face uses."""
    in_slots = {material for mesh in subject.meshes for material in mesh.materials}
    used = {mesh.materials[slot] for mesh in subject.meshes for slot in np.unique(mesh.slots)}
    idle = set() if subject.others else in_slots - used
    return [material for material in subject.materials if material.source and material not in idle]


def require_libraries(subject: Subject) -> None:
    missing = [block for library in bpy.data.libraries for block in library.users_id if block.is_missing]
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


def require_present(blocks: Iterable[ID]) -> None:
    """What is linked from a lost library loads as an empty placeholder."""
    if lost := sorted(f"'{b.name}' from {named_file(present(b.library))}" for b in blocks if b.is_missing):
        raise OctaviewError(f"Linked data is missing: {', '.join(lost)}. Restore or relocate the library.")
