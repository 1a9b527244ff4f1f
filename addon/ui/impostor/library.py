"""The library sections of the Impostor and Sprites panels: a collection, marked assets or a folder."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import bpy
from bpy import props
from bpy.types import Collection, Context, Scene, UILayout

from ...api.impostor.library import (
    LibraryRun,
    ProductSettings,
    collection_steps,
    files_steps,
    marked_assets_steps,
)
from ...api.impostor.scene_baking import output_folder
from ...api.path_fields import field_path, path_property
from ...errors import OctaviewError
from ...settings.batch import BatchSettings
from ...settings.sprites import SpriteSettings
from ...steps import Steps
from ..context import scene_of
from ..handlers import Handlers, add_handlers, remove_handlers
from ..jobs import draw_progress
from ..layout import SidePanel, big_row, fields, pass_arguments
from ..properties import properties_for, values_of
from ..running import StepsOperator
from .sprites import sprite_panel, sprite_values
from .state import bake_panel, panel_settings

_MOST_FAILURES_SHOWN = 5
_SCENE_PROPERTY = "octaview_library"
_last_runs: dict[type, LibraryRun] = {}  # by operator


class OctaviewLibrarySettings(bpy.types.PropertyGroup):
    __annotations__ = {
        **properties_for(BatchSettings),
        "source": props.EnumProperty(
            name="Source",
            items=[
                ("COLLECTION", "Collection", "A collection of this file", "OUTLINER_COLLECTION", 0),
                (
                    "ASSETS",
                    "Marked Assets",
                    "Each object and collection marked as an asset",
                    "ASSET_MANAGER",
                    1,
                ),
                ("FOLDER", "Folder", "Every model in a folder and the folders inside it", "FILE_FOLDER", 2),
            ],
            options=set(),
        ),
        "collection": props.PointerProperty(
            type=bpy.types.Collection, name="Collection", description="Leave empty for the active collection"
        ),
        "as_one": props.BoolProperty(
            name="As One",
            description="Take the collection whole, instead of each object and collection in it on its own",
            options=set(),
        ),
        "library": path_property("Models", "The folder to search", "DIR_PATH"),
    }
    if TYPE_CHECKING:  # Blender would take these for properties
        source: Literal["COLLECTION", "ASSETS", "FOLDER"]
        collection: Collection | None
        as_one: bool
        library: str
        share: str


def library_panel(scene: Scene) -> OctaviewLibrarySettings:
    return getattr(scene, _SCENE_PROPERTY)


class _LibraryOperator(StepsOperator[LibraryRun]):
    """Subclasses give `wishes`."""

    cancelled = "Cancelled. What was finished stays"
    __annotations__ = {"directory": path_property("Folder", subtype="DIR_PATH", for_scripts=True)}
    if TYPE_CHECKING:
        directory: str

    def wishes(self, scene: Scene, options: BatchSettings) -> tuple[Path, ProductSettings, BatchSettings]:
        """The output folder, and the settings and options to run with."""
        raise NotImplementedError

    def steps(self, context: Context) -> Steps[LibraryRun]:
        scene = scene_of(context)
        panel = library_panel(scene)
        wishes = self.wishes(scene, BatchSettings.from_values(values_of(panel, BatchSettings)))
        _last_runs.pop(type(self), None)
        if panel.source == "FOLDER":
            if not (library := field_path(panel.library)):
                raise OctaviewError("No folder of models is chosen. Choose one.")
            return files_steps([library], *wishes)
        if panel.source == "ASSETS":
            return marked_assets_steps(*wishes)
        collection = panel.collection or context.collection
        assert collection
        return collection_steps(collection, *wishes, as_one=panel.as_one)

    def show(self, context: Context, result: LibraryRun) -> None:
        _last_runs[type(self)] = result
        self.report_notes(f"{failure.asset.label}: {failure.message}" for failure in result.failures)
        self.report_notes(result.notes)
        self.report({"WARNING" if result.failures else "INFO"}, f"{result.tally}, in {result.directory}")


class OCTAVIEW_OT_bake_library(_LibraryOperator):
    """Bake an impostor for each asset, with the settings above. One that fails does not stop the others"""

    bl_idname = "octaview.bake_library"
    bl_label = "Bake Library"

    def wishes(self, scene: Scene, options: BatchSettings) -> tuple[Path, ProductSettings, BatchSettings]:
        return output_folder(self.directory or bake_panel(scene).directory), panel_settings(scene), options


class OCTAVIEW_OT_sprite_library(_LibraryOperator):
    """Render a sheet for each asset, with the settings above. One that fails does not stop the others"""

    bl_idname = "octaview.sprite_library"
    bl_label = "Render Library"

    def wishes(self, scene: Scene, options: BatchSettings) -> tuple[Path, ProductSettings, BatchSettings]:
        panel = sprite_panel(scene)
        folder = output_folder(self.directory or panel.directory, "sprites")
        return folder, SpriteSettings.from_values(sprite_values(panel)), replace(options, share="")


class _Panel(SidePanel[OctaviewLibrarySettings]):
    """Both have the same assets."""

    bl_options = {"DEFAULT_CLOSED"}

    def settings(self, scene: Scene) -> OctaviewLibrarySettings:
        return library_panel(scene)


class OCTAVIEW_PT_library(_Panel):
    bl_parent_id = "OCTAVIEW_PT_impostor"
    bl_label = "Library"

    def fill(self, layout: UILayout, panel: OctaviewLibrarySettings) -> None:
        _draw_assets(layout, panel, "verdicts", "share")
        if panel.share:
            fields(layout, bake_panel(scene_of(bpy.context)), "memory")
        _draw_run(layout, OCTAVIEW_OT_bake_library)


class OCTAVIEW_PT_sprite_library(_Panel):
    bl_parent_id = "OCTAVIEW_PT_sprites"
    bl_label = "Sprite Library"

    def fill(self, layout: UILayout, panel: OctaviewLibrarySettings) -> None:
        _draw_assets(layout, panel)
        _draw_run(layout, OCTAVIEW_OT_sprite_library)


def _draw_assets(layout: UILayout, panel: OctaviewLibrarySettings, *more: str) -> None:
    own = {"COLLECTION": ("collection", "as_one"), "FOLDER": ("library", "per")}.get(panel.source, ())
    fields(layout, panel, "source", *own, "jobs", "timeout", "force", *more)


def _draw_run(layout: UILayout, operator: type[_LibraryOperator]) -> None:
    if not draw_progress(layout, operator):
        big_row(layout).operator(operator.bl_idname, icon="RENDER_ANIMATION")
    run = _last_runs.get(operator)
    if not (run and run.outcomes):
        return
    column = layout.column(align=True)
    column.label(text=run.tally)
    if run.not_good_enough:
        column.label(text=f"{run.not_good_enough} not good enough", icon="INFO")
    if run.set_mebibytes:
        column.label(text=f"The set takes {run.set_mebibytes:.3g} MiB")
    for failure in run.failures[:_MOST_FAILURES_SHOWN]:
        column.label(text=failure.asset.short_label, icon="ERROR", translate=False)
    sheet = layout.operator("wm.path_open", text="Open Contact Sheet", icon="URL")
    pass_arguments(sheet, filepath=str(run.contact_sheet))


_CLASSES = (
    OctaviewLibrarySettings,
    OCTAVIEW_OT_bake_library,
    OCTAVIEW_OT_sprite_library,
    OCTAVIEW_PT_library,
    OCTAVIEW_PT_sprite_library,
)
_HANDLERS: Handlers = {"load_pre": lambda *_: _last_runs.clear()}


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    setattr(Scene, _SCENE_PROPERTY, props.PointerProperty(type=OctaviewLibrarySettings))
    add_handlers(_HANDLERS)


def unregister() -> None:
    remove_handlers(_HANDLERS)
    delattr(Scene, _SCENE_PROPERTY)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
