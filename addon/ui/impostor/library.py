"""The "Library" section of the Impostor panel: bake a collection, the marked assets or a folder."""

from typing import TYPE_CHECKING, Literal

import bpy
from bpy import props
from bpy.types import Collection, Context, Scene, UILayout

from ...api.impostor.library import LibraryRun, collection_steps, files_steps, marked_assets_steps
from ...api.impostor.scene_baking import output_folder
from ...api.path_fields import field_path, path_property
from ...errors import OctaviewError
from ...settings.batch import BatchSettings
from ...steps import Steps
from ..context import scene_of
from ..handlers import Handlers, add_handlers, remove_handlers
from ..jobs import draw_progress
from ..layout import SidePanel, big_row, fields, pass_arguments
from ..properties import properties_for, values_of
from ..running import StepsOperator
from .state import bake_panel, panel_settings

_MOST_FAILURES_SHOWN = 5
_SCENE_PROPERTY = "octaview_library"
_last_run: LibraryRun | None = None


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
            name="As One Impostor",
            description="Bake the collection whole, instead of each object and collection in it on its own",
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


class OCTAVIEW_OT_bake_library(StepsOperator[LibraryRun]):
    """Bake an impostor for each asset, with the settings above. One that fails does not stop the others"""

    bl_idname = "octaview.bake_library"
    bl_label = "Bake Library"
    cancelled = "Cancelled. The impostors that were finished stay"
    __annotations__ = {"directory": path_property("Folder", subtype="DIR_PATH", for_scripts=True)}
    if TYPE_CHECKING:
        directory: str

    def steps(self, context: Context) -> Steps[LibraryRun]:
        scene = scene_of(context)
        panel, settings = library_panel(scene), panel_settings(scene)
        options = BatchSettings.from_values(values_of(panel, BatchSettings))
        folder = output_folder(self.directory or bake_panel(scene).directory)
        _keep_run(None)
        if panel.source == "FOLDER":
            if not (library := field_path(panel.library)):
                raise OctaviewError("No folder of models is chosen. Choose one.")
            return files_steps([library], folder, settings, options)
        if panel.source == "ASSETS":
            return marked_assets_steps(folder, settings, options)
        collection = panel.collection or context.collection
        assert collection
        return collection_steps(collection, folder, settings, options, as_one=panel.as_one)

    def show(self, context: Context, result: LibraryRun) -> None:
        _keep_run(result)
        self.report_notes(f"{failure.asset.label}: {failure.message}" for failure in result.failures)
        self.report_notes(result.notes)
        self.report({"WARNING" if result.failures else "INFO"}, f"{result.tally}, in {result.directory}")


class OCTAVIEW_PT_library(SidePanel[OctaviewLibrarySettings]):
    bl_parent_id = "OCTAVIEW_PT_impostor"
    bl_label = "Library"
    bl_options = {"DEFAULT_CLOSED"}

    def settings(self, scene: Scene) -> OctaviewLibrarySettings:
        return library_panel(scene)

    def fill(self, layout: UILayout, panel: OctaviewLibrarySettings) -> None:
        own = {"COLLECTION": ("collection", "as_one"), "FOLDER": ("library", "per")}.get(panel.source, ())
        fields(layout, panel, "source", *own, "jobs", "timeout", "force", "share")
        if panel.share:
            fields(layout, bake_panel(scene_of(bpy.context)), "memory")
        if not draw_progress(layout, OCTAVIEW_OT_bake_library):
            big_row(layout).operator(OCTAVIEW_OT_bake_library.bl_idname, icon="RENDER_ANIMATION")
        if _last_run and _last_run.outcomes:
            column = layout.column(align=True)
            column.label(text=_last_run.tally)
            if _last_run.set_mebibytes:
                column.label(text=f"The set takes {_last_run.set_mebibytes:.3g} MB")
            for failure in _last_run.failures[:_MOST_FAILURES_SHOWN]:
                column.label(text=failure.asset.short_label, icon="ERROR", translate=False)
            sheet = layout.operator("wm.path_open", text="Open Contact Sheet", icon="URL")
            pass_arguments(sheet, filepath=str(_last_run.contact_sheet))


def _keep_run(run: LibraryRun | None) -> None:
    global _last_run
    _last_run = run


_CLASSES = (OctaviewLibrarySettings, OCTAVIEW_OT_bake_library, OCTAVIEW_PT_library)
_HANDLERS: Handlers = {"load_pre": lambda *_: _keep_run(None)}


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
