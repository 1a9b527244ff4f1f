"""Turn rendered sprites into the files of their folder."""

from collections.abc import Sequence
from pathlib import Path

from ...blender.bake.motion.poses import Motion
from ...core.sprites.cells import Sprite
from ...core.sprites.framing import SpriteFraming
from ...core.sprites.sheets import pack, preview
from ...files.png import assemble_animation, compressed_bands
from ...formats.sprites.folder import SpriteFolder, preview_path
from ...formats.sprites.sheet import Action, Cell, Sheet, encode_sheet
from ...formats.sprites.sprite_frames import encode_sprite_frames
from ...settings.sprites import SpriteSettings
from ...steps import Progress, Steps
from .baking import write_map


def write_sheet(
    folder: SpriteFolder,
    staging: Path,
    framing: SpriteFraming,
    motions: Sequence[Motion],
    rendered: Sequence[Sequence[Sequence[Sprite]]],
    settings: SpriteSettings,
) -> Steps[tuple[int, int]]:
    """`rendered` is by motion, pose and view. Gives the sheet's size."""
    packed = pack(
        [each for poses in rendered for views in poses for each in views], with_normals=settings.normals
    )
    places, actions = iter(packed.places), []
    for motion, poses in zip(motions, rendered, strict=True):
        cells = [[Cell(next(places), sprite.size, sprite.corner) for sprite in views] for views in poses]
        timing, by_view = motion.timing, list(zip(*cells, strict=True))
        travel = (timing.travel.round(5) + 0.0).tolist()
        actions.append(
            Action(motion.name, by_view, timing.moments, motion.poses_per_second, timing.loops, travel)
        )
    sheet = Sheet(
        name=folder.path.stem,
        size=(packed.colours.shape[1], packed.colours.shape[0]),
        cell_size=framing.size,
        anchors=[(x, y) for x, y in framing.anchors.tolist()],
        pixels_per_unit=framing.pixels_per_unit,
        actions=actions,
        has_normals=settings.normals,
        is_pixel_art=settings.pixel_art,
    )
    yield from write_map(staging / sheet.image, packed.colours, Progress("Writing", 0, 3))
    if packed.normals is not None:
        yield from write_map(staging / sheet.normal_image, packed.normals, Progress("Writing", 1, 3))
    pictures = []
    for motion, poses in zip(motions, rendered, strict=True):
        for views in poses:
            yield Progress("Writing", 2, 3)
            picture = preview(views, framing.size, framing.anchors)
            pictures.append((b"".join(compressed_bands(picture)), 1 / motion.poses_per_second))
    (staging / preview_path(folder.path).name).write_bytes(assemble_animation(picture, pictures))
    (staging / f"{sheet.name}.tres").write_bytes(encode_sprite_frames(sheet))
    (staging / folder.path.name).write_bytes(encode_sheet(sheet))
    return sheet.size
