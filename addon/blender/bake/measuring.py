"""Pictures of a source and of its impostor from the same views."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np

from ...atlas.maps import ALBEDO, MEASURED_MAPS, NORMAL
from ...atlas.quality import Quality
from ...core.camera.view import View
from ...core.impostor.inspection import cropped, enlarged, square_views
from ...core.impostor.layers import Layers
from ...core.impostor.lighting import SUNS, true_sunlight
from ...core.impostor.occlusion import ShadowMaps
from ...core.impostor.scores import Picture
from ...files.png import encode_png
from ...formats.impostor.sidecar import Sidecar
from ...settings.bake import RendererChoice
from ...steps import Steps
from ..gpu.errors import Unsupported
from ..gpu.pool import KeptPool
from ..impostor.building import build_mesh
from ..impostor.shading import Shading
from ..scratch import Scratch
from .raster.renderer import Kept
from .rendering import Renderer, depth_pictures, for_each, in_rec709, with_renderer
from .shader_pictures import SUNLIGHT, ShaderRenderer
from .shader_self_test import IMPOSTOR_SHADER
from .shader_textures import shipped_levels
from .subject import Subject, capture

_NODE_SAMPLES = 16
# Photographed leaves take some 200 samples to be free of noise. A larger picture has less detail in a pixel.
_MOST_SAMPLES, _LEAST_SAMPLES, _SAMPLES_PER_PICTURE = 200, 32, 200 * 128**2
_LIT_VIEWS = 8
# Light is worked out for each sample. There are up to 4 x 4 in a pixel, and about this many across a picture.
_MOST_LIT_SAMPLES, _LIT_SAMPLES_ACROSS = 4, 512


def clean_pictures(
    stage: str,
    subject: Subject,
    views: Sequence[View],
    choice: RendererChoice = "auto",
    textures: KeptPool | None = None,
) -> Steps[list[Picture]]:
    """With enough samples to judge single pixels by."""
    samples = np.clip(_SAMPLES_PER_PICTURE // np.prod(views[0].size), _LEAST_SAMPLES, _MOST_SAMPLES)
    return subject_pictures(stage, subject, views, int(samples), choice, textures)


def subject_pictures(
    stage: str,
    subject: Subject,
    views: Sequence[View],
    samples: int,
    choice: RendererChoice = "auto",
    textures: KeptPool | None = None,
) -> Steps[list[Picture]]:
    crops, corners = zip(*(cropped(view, subject.hull) for view in views), strict=True)

    def take(renderer: Renderer) -> Steps[list[Picture]]:
        return _pictures(stage, in_rec709(renderer.render(crops)), crops)

    pictures, _ = yield from with_renderer(
        subject, crops, MEASURED_MAPS, samples, choice, take, Kept(textures)
    )
    return [
        picture.placed(corner, view.size)
        for picture, corner, view in zip(pictures, corners, views, strict=True)
    ]


def with_sunlight(
    subject: Subject,
    views: Sequence[View],
    pictures: Sequence[Picture],
    textures: KeptPool,
    most: int = _LIT_VIEWS,
) -> Steps[list[Picture]]:
    """The subject's pictures from those views. Up to `most` of them, from all around, gain their sunlight."""
    times = int(np.clip(_LIT_SAMPLES_ACROSS // views[0].size[0], 1, _MOST_LIT_SAMPLES))
    chosen = range(0, len(views), -(-len(views) // most))
    fine = [enlarged(views[index], times) for index in chosen]
    from_suns = square_views(subject.hull.center, fine[0].far / 2, fine[0].size[0], SUNS)
    result = list(pictures)

    def take(renderer: Renderer) -> Steps[None]:
        shadows = ShadowMaps((yield from depth_pictures("Rendering shadows", renderer, from_suns)))

        def keep(item: tuple[int, View], layers: Layers) -> None:
            index, view = item
            result[index] = replace(result[index], sunlight=true_sunlight(view, layers, shadows, times))

        yield from for_each("Lighting", renderer.render(fine), list(zip(chosen, fine, strict=True)), keep)

    yield from with_renderer(subject, [*fine, *from_suns], MEASURED_MAPS, 1, "auto", take, Kept(textures))
    return result


class ImpostorCamera:
    """Takes pictures of an impostor whose centre is at `center` in the views' space."""

    def __init__(self, sidecar: Sidecar, images: Mapping[str, np.ndarray], center: np.ndarray) -> None:
        maps = {name: f"{name}.png" for name in MEASURED_MAPS}
        self._sidecar = replace(sidecar, maps=maps, occlusion=False)
        self._images, self._center = images, center
        self.reason = ""  # why Cycles has taken over from the engines' shader
        try:
            IMPOSTOR_SHADER.require()
            self._shader_renderer = ShaderRenderer(sidecar, images, center)
        except Unsupported as error:
            self.reason = str(error)

    def pictures(self, views: Sequence[View], quality: Quality, *, lit: bool = False) -> Steps[list[Picture]]:
        """With `lit` they have their sunlight, unless Cycles takes them."""
        stage = f"Measuring {quality}"
        if not self.reason:
            try:
                return (
                    yield from _pictures(stage, self._shader_renderer.render(views, quality, lit=lit), views)
                )
            except Unsupported as error:
                self.reason = str(error)
        return (yield from self.pictures_of_nodes(stage, views, quality))

    def pictures_of_nodes(self, stage: str, views: Sequence[View], quality: Quality) -> Steps[list[Picture]]:
        """The impostor object itself, rendered by Cycles."""
        with TemporaryDirectory(prefix="octaview-") as folder, Scratch() as scratch:
            for name, file in self._sidecar.maps.items():
                image = next(shipped_levels(self._sidecar, name, self._images[name]))
                Path(folder, file).write_bytes(encode_png(image))
            shading = Shading("Octaview", Path(folder), self._sidecar, scratch)
            mesh = build_mesh(shading, quality, scratch, is_lit=False)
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
    stage: str, results: Generator[Layers | None, None, None], views: Sequence[View]
) -> Steps[list[Picture]]:
    pictures = []

    def keep(_: View, layers: Layers) -> None:
        sunlight = layers[SUNLIGHT].astype(np.float16) if SUNLIGHT in layers else None
        picture = Picture.from_layers(layers[ALBEDO.name], layers[NORMAL.name])
        pictures.append(replace(picture, sunlight=sunlight))

    yield from for_each(stage, results, views, keep)
    return pictures
