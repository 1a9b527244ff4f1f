"""The two renderers behind one interface, and the choice between them."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import NamedTuple, Protocol, TypeVar

from ...atlas.maps import ALBEDO
from ...core.camera.view import View
from ...core.impostor.layers import Layers
from ...core.impostor.occlusion import DepthPicture
from ...errors import OctaviewError
from ...settings.bake import RendererChoice, RendererName
from ...steps import Progress, Steps
from .. import colour_space
from ..gpu.errors import Unsupported
from .cycles.renderer import CyclesRenderer
from .raster.cost import require_faster
from .raster.renderer import Kept, RasterRenderer
from .raster.self_test import PIPELINE, SCANLINES
from .raster.subject_tables import require_drawable
from .raster.swatches.tracing import plan_swatches
from .subject import Subject

Item = TypeVar("Item")
Result = TypeVar("Result")


class Renderer(Protocol):
    name: RendererName

    def prepare(self) -> Steps[None]: ...

    def render(self, views: Sequence[View]) -> Generator[Layers | None, None, None]:
        """The layers of each view in turn. A None in between is a chance to pause."""

    def close(self) -> None: ...


class Chosen(NamedTuple):
    name: RendererName
    reason: str  # why `auto` took Cycles, if it did


def with_renderer(
    subject: Subject,
    views: Sequence[View],
    layers: Sequence[str],
    samples: int,
    choice: RendererChoice,
    work: Callable[[Renderer], Steps[Result]],
    kept: Kept | None = None,
) -> Steps[tuple[Result, Chosen]]:
    """Do `work` with a renderer for views like these. If the GPU fails on the way, Cycles starts it again."""

    def using(renderer: Renderer, reason: str) -> Steps[tuple[Result, Chosen]]:
        with closing(renderer):
            yield from renderer.prepare()
            return (yield from work(renderer)), Chosen(renderer.name, reason)

    reason = ""
    if choice != "cycles":
        try:
            require_drawable(subject)
            swatches = plan_swatches(subject, views, samples)
            raster = RasterRenderer(
                swatches.drawn if swatches else subject, layers, samples, views, kept, swatches
            )
            if choice == "auto":
                require_faster(raster, samples, views)
            with (SCANLINES if raster.uses_scanlines else PIPELINE).required():
                return (yield from using(raster, ""))
        except Unsupported as error:
            reason = str(error)
        if choice == "raster":
            raise OctaviewError(f"The raster renderer cannot bake this: {reason}. Use 'auto' or 'cycles'.")
    return (yield from using(CyclesRenderer(subject, layers, samples), reason))


def in_rec709(results: Generator[Layers | None, None, None]) -> Generator[Layers | None, None, None]:
    """A renderer's results, with the albedo in the maps' primaries."""
    matrix = colour_space.to_rec709()
    with closing(results):
        for layers in results:
            if layers is not None and matrix is not None:
                layers[ALBEDO.name][..., :3] = layers[ALBEDO.name][..., :3] @ matrix.T
            yield layers


def for_each(
    stage: str,
    results: Generator[Result | None, None, None],
    items: Sequence[Item],
    use: Callable[[Item, Result], None],
) -> Steps[None]:
    """Hand each item and its result to `use`. A None among the results is only a chance to pause."""
    done = 0
    with closing(results):
        for result in results:
            if result is not None:
                use(items[done], result)
                done += 1
            yield Progress(stage, done, len(items))


def depth_pictures(stage: str, renderer: Renderer, views: Sequence[View]) -> Steps[list[DepthPicture]]:
    pictures: list[DepthPicture] = []

    def keep(view: View, layers: Layers) -> None:
        pictures.append(DepthPicture.of_layers(view, layers))

    if views:
        yield from for_each(stage, renderer.render(views), views, keep)
    return pictures
