"""Turn rendered sprites into the files of their folder."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from ...atlas.clips import Clip
from ...core.sprites.cells import Sprite
from ...core.sprites.framing import SpriteFraming
from ...core.sprites.sheets import pack, preview, thumbnail
from ...files.png import assemble_animation, compressed_bands, encode_png
from ...formats.sprites.folder import SpriteFolder, preview_path, thumbnail_path
from ...formats.sprites.sheet import Action, Cell, Sheet, encode_sheet
from ...formats.sprites.sprite_frames import encode_sprite_frames
from ...settings.sprites import SpriteSettings
from ...steps import Progress, Steps
from .baking import write_map


def write_sheet(
    folder: SpriteFolder,
    staging: Path,
    framing: SpriteFraming,
    clips: Sequence[Clip],
    poses: Sequence[Sequence[Sprite]],
    settings: SpriteSettings,
) -> Steps[tuple[int, int]]:
    """`poses` are those of one clip after another, each from every view. Gives the sheet's size."""
    packed = pack([sprite for views in poses for sprite in views], with_normals=settings.normals)
    places = iter(packed.places)
    cells = iter([[Cell(next(places), sprite.size, sprite.corner) for sprite in views] for views in poses])
    actions = [Action(clip, list(zip(*islice(cells, len(clip.frames)), strict=True))) for clip in clips]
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
    for views, fps in zip(poses, (clip.fps for clip in clips for _ in clip.frames), strict=True):
        yield Progress("Writing", 2, 3)
        picture = preview(views, framing.size, framing.anchors)
        pictures.append((b"".join(compressed_bands(picture)), 1 / fps))
    (staging / preview_path(folder.path).name).write_bytes(assemble_animation(picture, pictures))
    small = thumbnail(poses, is_hard=settings.pixel_art)
    (staging / thumbnail_path(folder.path).name).write_bytes(encode_png(small))
    (staging / f"{sheet.name}.tres").write_bytes(encode_sprite_frames(sheet))
    (staging / folder.path.name).write_bytes(encode_sheet(sheet))
    return sheet.size
