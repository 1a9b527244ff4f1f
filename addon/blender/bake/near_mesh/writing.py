"""From a subject to its .glb file."""

from pathlib import Path

from ....core.colour import to_bytes
from ....files.png import encode_png
from ....formats.impostor.glb import Look, Primitive, Texture, glb_chunks
from ....steps import Progress, Steps
from ...gpu.texels import straight_pixels
from ...materials.surface import ReducedMaterial
from ...nodes import image_of
from ...typed import present
from ..neutral_images import with_neutral_images
from ..subject import Subject
from .products import product_of, reading_of, threshold_of
from .skin import Skin, skin_of

MOST_TRIANGLES = 2_000_000


def write_mesh(subject: Subject, path: Path) -> Steps[bool]:
    """Whether it was written. If not, the subject's notes say why."""
    if subject.others or subject.triangle_count > MOST_TRIANGLES:
        subject.notes.append("It has no near mesh, since it has hair or too many triangles.")
        return False
    primitives = yield from with_neutral_images(subject, _primitives(subject))
    with path.open("wb") as file:
        file.writelines(glb_chunks(primitives))
    return True


def _primitives(subject: Subject) -> Steps[list[Primitive]]:
    primitives = []
    for done, material in enumerate(subject.materials):
        yield Progress("Near mesh", done, len(subject.materials))
        if material.surface.alpha != 0.0 and (skin := skin_of(subject.meshes, material)):
            primitive = _primitive(skin, material)
            primitives.append(primitive._replace(positions=skin.positions + subject.origin - subject.pivot))
    return primitives


def _primitive(skin: Skin, material: ReducedMaterial) -> Primitive:
    surface = material.surface
    albedo, (alpha, cutoff) = product_of(surface.albedo, skin.attributes), threshold_of(surface.alpha)
    look = Look(material.name, not material.culls, albedo=albedo.factor.tolist(), cutoff=cutoff or 0.5)
    look.alpha_mode = "OPAQUE" if alpha == 1.0 else "MASK"
    look.roughness = product_of(surface.roughness).factor[0]
    look.metallic = surface.metallic if isinstance(surface.metallic, float) else 0.0
    uvs, colours = None, None
    if (reading := reading_of(albedo.rest)) and (maps := [k for k in skin.attributes if k[0] == "uv"]):
        pixels = straight_pixels(present(image_of(reading.op.node)))
        look.textures["albedo"], uvs = Texture(encode_png(to_bytes(pixels[::-1]))), skin.attributes[maps[0]]
    if albedo.tints:
        colours = skin.attributes[albedo.tints[0].attribute]
    return Primitive(look, skin.facing_triangles, skin.positions, skin.normals, uvs, colours)
