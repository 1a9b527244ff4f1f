"""Pictures of a source and of its impostor from the same views."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np

from ...atlas.maps import ALBEDO, NORMAL, REQUIRED_MAPS
from ...atlas.quality import Quality
from ...core.camera.view import View
from ...core.impostor.layers import Layers
from ...core.impostor.scores import Picture
from ...files.png import encode_png
from ...formats.impostor.sidecar import Sidecar
from ...settings.bake import RendererChoice
from ...steps import Steps
from .. import colour_space
from ..gpu.errors import Unsupported
from ..impostor.building import build_mesh
from ..scratch import Scratch
from .rendering import Renderer, for_each, with_renderer
from .shader_pictures import MEASURED_MAPS, ShaderRenderer
from .shader_self_test import IMPOSTOR_SHADER
from .subject import Subject, capture

_NODE_SAMPLES = 16


def subject_pictures(
    stage: str, subject: Subject, views: Sequence[View], samples: int, choice: RendererChoice = "auto"
) -> Steps[list[Picture]]:
    def take(renderer: Renderer) -> Steps[list[Picture]]:
        return _pictures(stage, renderer.render(views), views, colour_space.to_rec709())

    pictures, _ = yield from with_renderer(subject, views, REQUIRED_MAPS, samples, choice, take)
    return pictures


class ImpostorCamera:
    """Takes pictures of an impostor whose centre is at `center` in the views' space."""

    def __init__(self, sidecar: Sidecar, images: Mapping[str, np.ndarray], center: np.ndarray) -> None:
        maps = {name: f"{name}.png" for name in MEASURED_MAPS}
        self._sidecar = replace(sidecar, maps=maps, occlusion=False)
        self._images, self._center = images, center
        try:
            IMPOSTOR_SHADER.require()
            self._shader_renderer: ShaderRenderer | None = ShaderRenderer(sidecar, images, center)
        except Unsupported:
            self._shader_renderer = None

    def pictures(self, views: Sequence[View], quality: Quality, samples: int = 5) -> Steps[list[Picture]]:
        stage = f"Measuring {quality}"
        if self._shader_renderer:
            results = self._shader_renderer.render(views, quality, samples)
            try:
                return (yield from _pictures(stage, results, views, None))
            except Unsupported:
                self._shader_renderer = None
        return (yield from self.pictures_of_nodes(stage, views, quality))

    def pictures_of_nodes(self, stage: str, views: Sequence[View], quality: Quality) -> Steps[list[Picture]]:
        """The impostor object itself, rendered by Cycles."""
        with TemporaryDirectory(prefix="octaview-") as folder, Scratch() as scratch:
            for name, file in self._sidecar.maps.items():
                Path(folder, file).write_bytes(encode_png(self._images[name]))
            mesh = build_mesh("Octaview", Path(folder), self._sidecar, quality, scratch)
            obj = scratch.own(bpy.data.objects.new(".Octaview", mesh))
            subject = capture(scratch, [obj])
            shift = self._sidecar.center - subject.origin - self._center
            # The shell reaches a little beyond the sphere, so the cameras step back.
            moved = [
                replace(v, eye=tuple(v.eye + shift - v.far * np.array(v.forward)), far=3 * v.far)
                for v in views
            ]
            return (yield from subject_pictures(stage, subject, moved, _NODE_SAMPLES, "cycles"))


def _pictures(
    stage: str,
    results: Generator[Layers | None, None, None],
    views: Sequence[View],
    to_rec709: np.ndarray | None,
) -> Steps[list[Picture]]:
    pictures = []

    def keep(_: View, layers: Layers) -> None:
        albedo = layers[ALBEDO.name]
        if to_rec709 is not None:
            albedo[..., :3] = albedo[..., :3] @ to_rec709.T
        pictures.append(Picture.from_layers(albedo, layers[NORMAL.name]))

    yield from for_each(stage, results, views, keep)
    return pictures
