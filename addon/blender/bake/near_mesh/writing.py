"""From a subject to its .glb file."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ....errors import OctaviewError
from ....formats.impostor.glb import Primitive, glb_chunks
from ....steps import Progress, Steps
from ...materials.surface import ReducedMaterial
from ...scratch import Scratch
from ..neutral_images import with_neutral_images
from ..subject import Subject
from .coating import Coating
from .displacing import displaced, spots_at_vertices
from .layers import Images
from .looks import primitives_of
from .plates import Plates
from .probing import Probe, probe
from .recipes import Recipe
from .sides import sides_of
from .skin import skin_of

MOST_TRIANGLES = 2_000_000
_STAGE = "Making the near mesh"
_TEXELS_ACROSS = 768  # the whole subject, in the textures that are made for it
_MOST_UNWRAPPED_TEXELS = 2_000_000  # for all materials together


def write_mesh(subject: Subject, path: Path, switch_pixels: float = 128) -> Steps[bool]:
    """Gives whether it was written. If not, the subject's notes say why.

    `switch_pixels` are those across the bounding sphere where the impostor takes over.
    """
    try:
        _require_plain_enough(subject)
        primitives = yield from with_neutral_images(subject, _primitives(subject, switch_pixels))
    except OctaviewError as error:  # the impostor is of use without it
        subject.notes.append(no_mesh_note(error))
        return False
    shift = subject.origin - subject.pivot
    with path.open("wb") as file:
        file.writelines(glb_chunks([each._replace(positions=each.positions + shift) for each in primitives]))
    return True


def no_mesh_note(cause: object) -> str:
    return f"The targets have no near mesh. {cause}"


def _require_plain_enough(subject: Subject) -> None:
    if subject.others:
        raise OctaviewError(f"A glTF mesh cannot hold {subject.others[0][0]}: convert that to a mesh.")
    if subject.triangle_count > MOST_TRIANGLES:
        raise OctaviewError(
            f"It would have {subject.triangle_count:,} triangles, and the limit is {MOST_TRIANGLES:,}: "
            "use a lighter mesh of your own."
        )


def _primitives(subject: Subject, switch_pixels: float) -> Steps[list[Primitive]]:
    width = 2 * subject.hull.radius
    texel, recipes, sides = width / _TEXELS_ACROSS, [], []
    for done, material in enumerate(subject.materials):
        yield Progress(_STAGE, done, len(subject.materials))
        own = list(_recipes(subject, material, texel))
        recipes += own
        sides += [len(own) == 1 and not material.culls] * len(own)
    coarser = max(texel, (sum(recipe.area_to_unwrap for recipe in recipes) / _MOST_UNWRAPPED_TEXELS) ** 0.5)
    coatings = []
    for done, recipe in enumerate(recipes):
        yield Progress(_STAGE, done, len(recipes))
        coatings.append(Coating(recipe, texel, recipe.unwrapped(coarser)))
    answers = iter((yield from probe(subject, [each.probe for each in coatings if each.probe], coarser)))
    primitives = []
    with Scratch() as scratch:
        plates, images = Plates(scratch, subject), Images()
        for done, (coating, recipe, two_sided) in enumerate(zip(coatings, recipes, sides, strict=True)):
            yield (progress := Progress(_STAGE, done, len(recipes)))
            coat = yield from coating.coat(
                next(answers) if coating.probe else None, plates, images, two_sided=two_sided
            )
            if (move := recipe.material.displacement) is not None and recipe.material.moves_geometry:
                asked = Probe(recipe.material, [move], coat.skin, spots_at_vertices(coat.skin))
                (found,) = yield from probe(subject, [asked], texel)
                coat = replace(
                    coat, skin=displaced(coat.skin, found, keeps_normals=bool(coat.layers["normal"].read))
                )
            primitives += yield from primitives_of(coat, width / switch_pixels, progress)
    if not primitives:
        raise OctaviewError("Nothing of the model shows from its front.")
    return primitives


def _recipes(subject: Subject, material: ReducedMaterial, texel: float) -> Iterator[Recipe]:
    if material.surface.alpha != 0.0 and (skin := skin_of(subject.meshes, material)):
        matrix = next(mesh.matrices[0] for mesh in subject.meshes if material in mesh.materials)
        scale = float(np.linalg.norm(matrix[:, :3], axis=0).mean())
        for surface, side in zip(sides_of(material, scale), (skin, skin.from_behind()), strict=False):
            yield Recipe(material, surface, side, texel)
