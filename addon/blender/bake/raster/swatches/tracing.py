"""Plan a subject's swatches, and have Cycles fill them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import starmap
from typing import NamedTuple

import numpy as np

from .....core.camera.view import View
from .....steps import Progress, Steps, staged_as
from ....compat import BUMP_WIDTH
from ....gpu.attributes import is_readable
from ....gpu.errors import Unsupported
from ....gpu.tables import empty_table
from ....materials.surface import ReducedMaterial
from ....scene.meshes import SWATCH_PLACE, Attribute, PlacedMesh, attribute_of
from ...cycles.probing import Found, Probe, probe
from ...subject import Subject
from ..sizes import finest_texel, largest_stretch
from .grids import Grids
from .splitting import Split, split_material

_STAGE = "Tracing procedural textures"
# In samples. With these, sharp and fine patterns have less error than in Cycles' own views.
_WIDTH, _EXACT_WIDTH = 1.45, 0.4
_MOST_ENTRIES = 1 << 24  # the shaders count them in floats
SPOTS_AT_ONCE = 1 << 21
_SWATCHES_AT_ONCE = 1 << 16
# Of a material's spots: rays slip past slivers and edges.
_MISSED_SHARE = 0.005
_FAINT = 1e-6  # the weight of a value that only counts where there is no other


@dataclass(frozen=True, eq=False)
class _Piece:
    """The triangles of one mesh that wear one material."""

    split: Split
    grids: Grids
    first_instance: int  # or -1 if all share their swatches
    first_triangle: int  # among those of all pieces


class _Asked(NamedTuple):
    piece: _Piece
    swatches: np.ndarray
    probe: Probe


class Swatches:
    """`drawn` is the subject with materials that read the `table`."""

    def __init__(
        self, subject: Subject, splits: dict[ReducedMaterial, Split], texel: float, samples: int
    ) -> None:
        self._subject, self._splits, self._texel = subject, splits, texel
        self._sample_size = texel / samples**0.5
        self._pieces: list[_Piece] = []
        self._triangle_count = first_instance = 0
        meshes = []
        for mesh in subject.meshes:
            meshes.append(
                self._planned(mesh, first_instance) if self._splits.keys() & mesh.materials else mesh
            )
            first_instance += len(mesh.matrices)
        self.drawn = replace(subject, meshes=meshes)
        self.spot_count = sum(piece.grids.spot_count for piece in self._pieces)
        sizes = [piece.grids.swatch_count * len(piece.split.values) for piece in self._pieces]
        self._starts = np.cumsum([self._triangle_count, *sizes]).tolist()
        if self._starts[-1] > _MOST_ENTRIES:
            name = self._pieces[np.argmax(sizes)].split.source.name
            raise Unsupported(f"the procedural textures of material '{name}' are too large to hold at once")

    def table(self) -> Steps[np.ndarray]:
        """An entry for each triangle, which leads to its swatches. Those hold sums, and their weight."""
        table, sums = empty_table(self._starts[-1]), {}
        for piece, start in zip(self._pieces, self._starts, strict=False):
            grids, count = piece.grids, len(piece.split.values)
            leads = table[piece.first_triangle :][: len(grids.counts)]
            leads[:, 0], leads[:, 1:3], leads[:, 3] = (
                start + count * grids.firsts,
                grids.counts,
                piece.first_instance,
            )
            sums[piece] = table[start:][: count * grids.swatch_count].reshape(-1, count, 4)
        done = 0
        for batch in self._batches():
            progress = Progress(_STAGE, done, max(round(self.spot_count), done + 1))
            for asked, found in zip(batch, (yield from self._answers(batch, progress)), strict=True):
                _add(sums[asked.piece], asked.swatches, found)
                done += len(asked.swatches)
        for values in sums.values():
            total = values.sum(0, dtype=float)
            values += (_FAINT * total / np.maximum(total[:, 3:], 1)).astype(np.float32)
        return table

    def _planned(self, mesh: PlacedMesh, first_instance: int) -> PlacedMesh:
        """With a corner of its own for each triangle, since those that share one differ in their grids."""
        places = np.zeros((len(mesh.triangles), 3, 4), np.float32)
        for slot in np.unique(mesh.slots):
            if split := self._splits.get(mesh.materials[slot]):
                worn = np.flatnonzero(mesh.slots == slot)
                largest = np.abs(np.linalg.det(mesh.matrices[..., :3])).argmax()
                grids = Grids(
                    mesh.positions[mesh.triangles[worn]],
                    largest_stretch(mesh.matrices),
                    mesh.matrices if split.by_instance else mesh.matrices[largest, None],
                    split.sides,
                    self._sample_size * (_EXACT_WIDTH if split.is_exact else _WIDTH),
                    is_quartered=not split.is_exact,
                )
                first = first_instance if split.by_instance else -1
                self._pieces.append(_Piece(split, grids, first, self._triangle_count))
                # In two halves, which interpolation leaves exact enough.
                numbers = np.divmod(self._triangle_count + np.arange(len(worn)), 4096)
                places[worn, :, :2], places[worn, :, 2:] = (
                    grids.corner_places(),
                    np.stack(numbers, axis=1)[:, None],
                )
                self._triangle_count += len(worn)
        corners = mesh.corners.ravel()
        attributes = {key: None if each is None else each[corners] for key, each in mesh.attributes.items()}
        planned = copy(mesh)
        planned.corners = np.arange(len(corners), dtype=np.int32).reshape(-1, 3)
        planned.materials = [self._splits[m].rest if m in self._splits else m for m in mesh.materials]
        planned.attributes = {**attributes, SWATCH_PLACE: places.reshape(-1, 4)}
        return planned

    def _batches(self) -> Iterator[list[_Asked]]:
        batch, count = [], 0
        for piece in self._pieces:
            total = piece.grids.swatch_count
            for first in range(0, total, _SWATCHES_AT_ONCE):
                swatches, points, outwards = piece.grids.spots(
                    np.arange(first, min(first + _SWATCHES_AT_ONCE, total))
                )
                batch.append(
                    _Asked(piece, swatches, Probe(piece.split.source, piece.split.values, points, outwards))
                )
                count += len(swatches)
                if count >= SPOTS_AT_ONCE:
                    yield batch
                    batch, count = [], 0
        if count:
            yield batch

    def _answers(self, batch: list[_Asked], progress: Progress) -> Steps[list[Found]]:
        def traced(probes: list[Probe]) -> Steps[list[Found]]:
            width = BUMP_WIDTH * self._texel
            return staged_as(progress, probe(_STAGE, self._subject, probes, width, keeps_bumps=True))

        answers = yield from traced([asked.probe for asked in batch])
        by_material: dict[ReducedMaterial, list[tuple[Probe, Found]]] = defaultdict(list)
        for asked, found in zip(batch, answers, strict=True):
            by_material[asked.probe.material].append((asked.probe, found))
        for material, pairs in by_material.items():
            # Where two materials lie in one place, a ray stops at either. Alone, this one gets them all.
            if _misses_many(pairs) and len(by_material) > 1:
                missed = [
                    each._replace(points=each.points[~found.is_hit], outwards=each.outwards[~found.is_hit])
                    for each, found in pairs
                ]
                for (_, found), again in zip(pairs, (yield from traced(missed)), strict=True):
                    for values, new in zip(found.values, again.values, strict=True):
                        values[~found.is_hit] = new
                    found.is_hit[~found.is_hit] = again.is_hit
            if _misses_many(pairs):
                raise Unsupported(f"other faces lie in the same place as those of material '{material.name}'")
        return answers


def plan_swatches(subject: Subject, views: Sequence[View], samples: int) -> Swatches | None:
    """None if it needs none. Raises Unsupported if they cannot serve."""
    unreadable: dict[ReducedMaterial, set[Attribute | None]] = defaultdict(set)
    for mesh in subject.meshes:
        for slot in np.flatnonzero(np.bincount(mesh.slots)):
            read = filter(None, map(attribute_of, mesh.materials[slot].links()))
            unreadable[mesh.materials[slot]].update(each for each in read if not is_readable(mesh, each))
    splits = {split.source: split for split in starmap(split_material, unreadable.items()) if split}
    return Swatches(subject, splits, finest_texel(views), samples) if splits else None


def _misses_many(pairs: list[tuple[Probe, Found]]) -> bool:
    is_hit = np.concatenate([found.is_hit for _, found in pairs])
    return np.count_nonzero(~is_hit) > _MISSED_SHARE * len(is_hit) + 8


def _add(sums: np.ndarray, swatches: np.ndarray, found: Found) -> None:
    """To `sums` (swatches, values, 4), whose last channel counts the spots."""
    swatches = swatches[found.is_hit]
    if len(swatches):
        part, swatches = sums[swatches[0] : swatches[-1] + 1], swatches - swatches[0]
        part[..., 3] = np.bincount(swatches)[:, None]
        for index, values in enumerate(found.values):
            for channel in range(3):
                part[:, index, channel] = np.bincount(
                    swatches, np.nan_to_num(values[:, channel][found.is_hit])
                )
