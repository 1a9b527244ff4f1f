"""How EEVEE's mip levels tint distant leaves, by mixing in the colour of what their textures cut away."""

import copy
from collections.abc import Sequence

import numpy as np
from bpy.types import Object, ShaderNodeTexImage

from ...core.colour import as_floats, srgb_to_linear, to_bytes
from ...errors import OctaviewError
from ..gpu.image_code import lookup_of
from ..gpu.lookups import Lookup, image_problem
from ..gpu.masks import image_links, mask_of
from ..gpu.texels import alpha_applied, straight_pixels
from ..materials.graph import Op
from ..materials.surface import Surface
from ..scene.image_pixels import facts_of, has_pixels
from ..scene.meshes import PlacedMesh
from ..scratch import Scratch
from ..typed import expect, present
from .near_mesh.opacity import Samples, from_afar, looked_up
from .near_mesh.skin import Skin, skin_of
from .subject import Subject, capture

_TRIANGLES, _SAMPLES, _TEXELS_ACROSS = 20_000, 4_000, 512
_DARKEST = 0.005  # a colour's ratio to less than this means nothing


def mip_tint(objects: Sequence[Object], pixels: float) -> np.ndarray:
    """The mean colour of a model that is so many pixels across, over its colour from near."""
    with Scratch() as scratch:
        try:
            return _mean_tint(capture(scratch, objects), pixels)
        except OctaviewError:  # it has changed into what cannot be baked, and its impostor is still of use
            return np.ones(3)


def _mean_tint(subject: Subject, pixels: float) -> np.ndarray:
    meshes = _thinned(subject.meshes, _TRIANGLES / max(subject.triangle_count, 1))
    pixel = 2 * subject.hull.radius / pixels
    tints, areas = [np.ones(3)], [1e-30]
    for material in subject.materials:
        if material.surface.alpha != 0.0 and (skin := skin_of(meshes, material)):
            tint, shown = _tint_of(material.surface, skin, pixel)
            tints.append(tint)
            areas.append(shown * skin.areas.sum())
    return np.average(tints, axis=0, weights=areas)


def _thinned(meshes: Sequence[PlacedMesh], share: float) -> list[PlacedMesh]:
    """About that share of the triangles of each, and of their instances first."""
    random, thinned = np.random.default_rng(0), [copy.copy(mesh) for mesh in meshes]
    for mesh in thinned:
        count = len(mesh.matrices)
        instances = random.permutation(count)[: max(round(share * count), 1)]
        kept = random.random(len(mesh.triangles)) < share * count / len(instances)
        mesh.matrices, mesh.details = mesh.matrices[instances], mesh.details[instances]
        mesh.triangles, mesh.corners, mesh.slots = mesh.triangles[kept], mesh.corners[kept], mesh.slots[kept]
    return thinned


def _tint_of(surface: Surface, skin: Skin, pixel: float) -> tuple[np.ndarray, float]:
    """Also the share of the skin that is not cut away."""
    cutters = {link.op for link in image_links(surface.alpha)}
    painters = [link.op for link in image_links(surface.albedo) if link.output == "Color"]
    if len(cutters) != 1 or not painters:
        return np.ones(3), 1.0
    (cutter,) = cutters
    painter = cutter if cutter in painters else painters[0]
    if not (_is_mixed(cutter) and _is_mixed(painter)):
        return np.ones(3), 1.0
    paint = lookup_of(painter, alpha_used=painter is cutter)
    mask = mask_of(surface.alpha, lookup_of(cutter, alpha_used=True))
    if not mask or paint.uv not in skin.attributes or paint.uv != mask.lookup.uv or paint.is_closest:
        return np.ones(3), 1.0
    uvs, wrap = skin.attributes[paint.uv] * paint.stretch, paint.extension
    samples = Samples.on(skin, skin.even_spots(_SAMPLES), uvs, "EXTEND" if wrap == "CLIP" else wrap, pixel)
    colours = _light(paint)
    numbers = (colours if painter is cutter else _light(mask.lookup)) @ np.array(mask.channels, np.float32)
    opacities = np.frombuffer(mask.opacities, np.uint8) / 255
    near, far = (
        (opacities[to_bytes(read(numbers, samples))], read(colours[..., :3], samples))
        for read in (_nearest, from_afar)
    )
    true, tinted = (shown @ colour / max(shown.sum(), 1e-9) for shown, colour in (near, far))
    return 1 + (tinted - true) / np.maximum(true, _DARKEST), float(min(near[0].mean(), far[0].mean()))


def _is_mixed(op: Op) -> bool:
    """Blender keeps floats multiplied by their alpha, which keeps what is cut away out of their levels."""
    node = expect(op.node, ShaderNodeTexImage)
    return (
        not image_problem(node) and has_pixels(image := present(node.image)) and not facts_of(image).is_float
    )


def _nearest(texels: np.ndarray, samples: Samples) -> np.ndarray:
    """Unblended, as a bake keeps what is cut away out of an edge's colour."""
    sizes = np.array(texels.shape[1::-1])
    return looked_up(texels, (np.floor(samples.uvs * sizes) + 0.5) / sizes, samples.wrap)


def _light(lookup: Lookup) -> np.ndarray:
    """Linear RGBA, of so few texels as still lie closer together than the pixels do."""
    pixels = straight_pixels(lookup.image)
    step = max(max(pixels.shape[:2]) // _TEXELS_ACROSS, 1)
    light = alpha_applied(lookup, as_floats(pixels[::step, ::step])).copy()
    if lookup.is_srgb:
        light[..., :3] = srgb_to_linear(light[..., :3])
    return light
