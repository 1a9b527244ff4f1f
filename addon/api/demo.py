"""Both products at work on a generated scene."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..atlas.maps import ALBEDO
from ..formats.screen_settings import AnnotationSettings
from ..steps import Progress
from .impostor.baking import bake
from .impostor.demo_scene import build_scene
from .impostor.handle import viewer_path
from .impostor.placing import add_impostor
from .screen.projecting import project


class Demo(NamedTuple):
    table: str  # of screen positions
    picture: Path
    atlas: Path
    viewer: Path


def make_demo(directory: Path, on_progress: Callable[[Progress], None]) -> Demo:
    """Replace the open file with a small scene, bake its tree, and annotate a picture of both."""
    tree, labelled = build_scene()
    picture = directory / "annotated.png"
    # Unfitted, so that it takes seconds, and with frames as large as the tree is in the picture.
    atlas = {"fit": "off", "grid": 12, "size": 4096, "samples": 8}
    settings = {"target": ["blender", "threejs"], "quality": "best", **atlas}
    impostor = bake(directory, [tree], name=tree.name, preset=None, on_progress=on_progress, **settings)
    beside_tree = add_impostor(impostor, [tree], quality="best", towards=(1, 0, 0))
    table = project(
        [*labelled, beside_tree], annotate=picture, drawing=AnnotationSettings(render="final")
    ).text()
    return Demo(table, picture.absolute(), impostor.map_path(ALBEDO.name), viewer_path(impostor.path))
