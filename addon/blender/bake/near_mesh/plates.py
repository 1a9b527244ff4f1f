"""Have Cycles turn a material's values into textures on one of its UV maps."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ....steps import Steps
from ...handlers import render_sets_off_handlers
from ...materials.graph import Value, links_below
from ...materials.rig import rigged_for_values
from ...materials.surface import ReducedMaterial
from ...renders import Renders
from ...scene.elsewhere.worker_renders import WorkerRenders
from ...scene.meshes import attribute_of
from ...scratch import Scratch, set_frame
from ...typed import present, untyped
from ..cycles.plate import Plate, require_cycles
from ..subject import Subject

STAGE = "Texturing the near mesh"


class Plates:
    """For values that depend on one UV map at most."""

    def __init__(self, scratch: Scratch, subject: Subject) -> None:
        self._scratch, self._subject = scratch, subject

    def render(
        self,
        material: ReducedMaterial,
        values: Sequence[Value],
        uvs: np.ndarray,
        size: tuple[int, int],
        texel: float,
    ) -> Steps[list[np.ndarray]]:
        """`uvs` are at the corners of SQUARE. Bumps need the `texel`: its width on the real surface."""
        require_cycles(self._subject)
        reader, frame = self._subject.reader, self._subject.frame
        with Scratch() as scratch:
            scene = scratch.scene(reader.scene)
            set_frame(scene, frame, reader.subframe(frame))
            untyped(scene.render).engine = "CYCLES"
            names = {attribute[1] for attribute in map(attribute_of, links_below(*values)) if attribute}
            maps = dict.fromkeys(["Octaview", *sorted(names - {""})], uvs)
            plate = Plate(scratch, scene, present(material.source), maps, size, texel, np.zeros(3))
            with rigged_for_values(material, dict(enumerate(values)), scratch):
                return (yield from plate.pictures(STAGE, self._renders, len(values)))

    @cached_property
    def _renders(self) -> Renders:
        return (WorkerRenders if render_sets_off_handlers() else Renders)(self._scratch)
