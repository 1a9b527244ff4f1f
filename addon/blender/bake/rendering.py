"""The two renderers behind one interface, and the choice between them."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import Protocol, TypeVar

from ...core.camera.view import View
from ...core.impostor.layers import Layers, coverage_in, height_in
from ...core.impostor.occlusion import DepthPicture
from ...errors import OctaviewError
from ...settings.bake import RendererChoice, RendererName
from ...steps import Progress, Steps
from ..gpu.errors import Unsupported
from .cycles.renderer import CyclesRenderer
from .raster.cost import cycles_is_faster
from .raster.renderer import RasterRenderer
from .subject import Subject

Item = TypeVar("Item")
Result = TypeVar("Result")


class Renderer(Protocol):
    name: RendererName

    def prepare(self) -> Steps[None]: ...

    def render(self, views: Sequence[View]) -> Generator[Layers | None, None, None]:
        """The layers of each view in turn. A None in between is a chance to pause."""

    def close(self) -> None: ...


def prepared_renderer(
    subject: Subject, views: Sequence[View], layers: Sequence[str], samples: int, choice: RendererChoice
) -> Steps[tuple[Renderer, str]]:
    """A renderer for views like these, which the caller closes, and why `auto` took Cycles if it did."""
    reason = ""
    if choice != "cycles":
        try:
            raster = RasterRenderer(subject, layers, samples, views)
            if choice == "auto" and cycles_is_faster(raster, samples, views):
                raise Unsupported("so many triangles are quicker to trace than to draw")
            return (yield from _prepared(raster)), ""
        except Unsupported as error:
            reason = str(error)
        if choice == "raster":
            raise OctaviewError(f"The raster renderer cannot bake this: {reason}. Use 'auto' or 'cycles'.")
    return (yield from _prepared(CyclesRenderer(subject, layers, samples))), reason


def _prepared(renderer: Renderer) -> Steps[Renderer]:
    try:
        yield from renderer.prepare()
    except BaseException:
        renderer.close()
        raise
    return renderer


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
        pictures.append(DepthPicture(view, coverage_in(layers).copy(), height_in(layers)))

    if views:
        yield from for_each(stage, renderer.render(views), views, keep)
    return pictures
