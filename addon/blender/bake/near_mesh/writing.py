"""From a subject to its .glb file."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ....errors import OctaviewError
from ....formats.impostor.glb import Primitive, glb_chunks
from ....steps import Progress, Steps
from ...materials.surface import ReducedMaterial
from ...scene.meshes import PlacedMesh
from ...scratch import Scratch
from ..cycles.probing import probe
from ..neutral_images import with_neutral_images
from ..subject import Subject
from . import tubes
from .coating import Coating
from .displacing import displaced, spots_at_vertices
from .layers import Images
from .looks import primitives_of
from .plates import STAGE, Plates
from .recipes import Recipe
from .sides import sides_of
from .skin import skin_of

MOST_TRIANGLES = 1_000_000
_STAGE = "Making the near mesh"
_TEXELS_ACROSS = 768  # the whole subject, in the textures that are made for it
_MOST_UNWRAPPED_TEXELS = 2_000_000  # for all materials together


def write_mesh(subject: Subject, path: Path, pivot: np.ndarray, switch_pixels: float) -> Steps[None]:
    """`pivot` is in the subject's space. `switch_pixels` are those across it at the switch."""
    _require_few_triangles(subject)
    primitives = yield from with_neutral_images(subject, _primitives(subject, switch_pixels))
    with path.open("wb") as file:
        file.writelines(glb_chunks([each._replace(positions=each.positions - pivot) for each in primitives]))


def no_mesh_note(name: str, cause: OctaviewError) -> str:
    return f"The targets hold the impostor '{name}' without its near mesh. {cause}"


def _require_few_triangles(subject: Subject) -> None:
    count = subject.triangle_count + sum(map(tubes.triangle_count, subject.others))
    if count > MOST_TRIANGLES:
        raise OctaviewError(
            f"That would have {count:,} triangles, and the limit is {MOST_TRIANGLES:,}: "
            "export with a lighter model as --source."
        )


def _primitives(subject: Subject, switch_pixels: float) -> Steps[list[Primitive]]:
    width = 2 * subject.hull.radius
    texel = width / _TEXELS_ACROSS
    recipes: list[Recipe] = []
    groups = {False: subject.meshes, True: list(map(tubes.as_mesh, subject.others))}
    for done, material in enumerate(subject.materials):
        yield Progress(_STAGE, done, len(subject.materials))
        for stands_in, meshes in groups.items():
            recipes += _recipes(meshes, material, texel, stands_in=stands_in)
    coarser = max(texel, (sum(recipe.area_to_unwrap for recipe in recipes) / _MOST_UNWRAPPED_TEXELS) ** 0.5)
    coatings = []
    for done, recipe in enumerate(recipes):
        yield Progress(_STAGE, done, len(recipes))
        coatings.append(Coating(recipe, texel, recipe.unwrapped(coarser)))
    probes = [each.probe for each in coatings if each.probe]
    answers = iter((yield from probe(STAGE, subject, probes, coarser)))
    primitives = []
    with Scratch() as scratch:
        plates, images = Plates(scratch, subject), Images()
        for done, (coating, recipe) in enumerate(zip(coatings, recipes, strict=True)):
            yield (progress := Progress(_STAGE, done, len(recipes)))
            coat = yield from coating.coat(next(answers) if coating.probe else None, plates, images)
            if (move := recipe.material.displacement) is not None and recipe.material.moves_geometry:
                asked = coat.skin.probe(recipe.material, [move], spots_at_vertices(coat.skin))
                (found,) = yield from probe(STAGE, subject, [asked], texel)
                coat = replace(
                    coat, skin=displaced(coat.skin, found, keeps_normals=bool(coat.layers["normal"].read))
                )
            if not (recipe.two_sided or recipe.material.culls):  # a ray tracer culls neither of the two sides
                apart = coat.skin.positions + coat.skin.normals * np.float32(texel / 50)
                coat = replace(coat, skin=replace(coat.skin, positions=apart))
            primitives += yield from primitives_of(coat, width / switch_pixels, progress)
    if not primitives:
        raise OctaviewError("Nothing of the model shows from its front.")
    return primitives


def _recipes(
    meshes: list[PlacedMesh], material: ReducedMaterial, texel: float, *, stands_in: bool
) -> Iterator[Recipe]:
    if material.surface.alpha != 0.0 and (skin := skin_of(meshes, material)):
        skin = replace(skin, stands_in=stands_in)
        matrix = next(mesh.matrices[0] for mesh in meshes if material in mesh.materials)
        surfaces = sides_of(material, float(np.linalg.norm(matrix[:, :3], axis=0).mean()))
        for surface, side in zip(surfaces, (skin, skin.from_behind()), strict=False):
            yield Recipe(material, surface, side, texel, two_sided=len(surfaces) == 1 and not material.culls)
