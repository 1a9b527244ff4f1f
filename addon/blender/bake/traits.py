"""A quick fingerprint of a subject, for a source that has no file to stand for it."""

import zlib

import numpy as np
from bpy.types import Image

from ...files.ownership import fingerprint
from ..materials.surface import ReducedMaterial
from ..nodes import image_of
from ..scene.image_files import file_of
from ..scene.materials import values
from ..scene.meshes import NORMAL, PlacedMesh
from .neutral_images import image_ops
from .subject import Subject

_STEPS = 1000  # across a radius, to which instances count as in the same place


def traits_of(subject: Subject) -> str:
    """Names do not count, nor where the whole stands."""
    looks = {material: _looks(material) for material in subject.materials}
    parts = [repr((_shape(mesh, subject), list(map(looks.get, mesh.materials)))) for mesh in subject.meshes]
    parts += [repr((len(each.strands.points), looks[each.material])) for each in subject.others]
    return fingerprint(repr(sorted(parts)).encode())


def _shape(mesh: PlacedMesh, subject: Subject) -> object:
    """Normals are left out, as they are worked out anew at each reading."""
    layers = [each for key, each in mesh.attributes.items() if key != NORMAL and each is not None]
    arrays = sorted(
        zlib.crc32(np.ascontiguousarray(each).data) for each in (mesh.positions, mesh.slots, *layers)
    )
    places = (mesh.matrices[..., 3] - subject.hull.center) / subject.hull.radius
    steps = np.hstack([places, mesh.matrices[..., :3].reshape(-1, 9), mesh.details[:, :4]]) * _STEPS
    return arrays, steps.round().astype(np.int64).sum(0).tolist()


def _looks(material: ReducedMaterial) -> object:
    nodes = sorted(f"{link.op.kind} {link.op.setting('operation')}" for link in material.links())
    images = sorted(map(_file_size, filter(None, (image_of(op.node) for op in image_ops(material)))))
    return nodes, images, material.source and values(material.source)


def _file_size(image: Image) -> int:
    if image.packed_file:
        return image.packed_file.size
    return file_of(image).stat().st_size if file_of(image).is_file() else 0
