"""The "Library" part of the Impostor panel: bake a collection, the marked assets or a folder."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy
from bpy import props

from ...api.impostor.library import files_steps, open_file_steps
from ...batch.summary import CONTACT_SHEET, Outcome, tally
from ...blender.bake.splitting import contents, list_parts, parts_of, without_extras
from ...blender.compat import path_options
from ...errors import OctaviewError
from ...settings.batch import BatchSettings
from ...steps import Steps
from ..layout import SidePanel, big_button, fields
from ..properties import properties_for, values_of
from ..running import StepsOperator, draw_progress
from ..screen.state import file_path
from .state import output_folder, panel_settings

_MOST_FAILURES_SHOWN = 5


@dataclass
class _LastRun:
    folder: Path | None = None
    outcomes: list[Outcome] = field(default_factory=list)


_last = _LastRun()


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
        "library": props.StringProperty(
            name="Models", description="The folder to search", subtype="DIR_PATH", options=path_options()
        ),
    }


class OCTAVIEW_OT_bake_library(StepsOperator):
    """Bake an impostor for each asset, with the settings above. One that fails does not stop the others"""

    bl_idname = "octaview.bake_library"
    bl_label = "Bake Library"
    cancelled = "Cancelled. The impostors that were finished stay"
    __annotations__ = {
        "directory": props.StringProperty(
            name="Folder", subtype="DIR_PATH", options={"SKIP_SAVE", "HIDDEN", *path_options()}
        )
    }

    def steps(self: Any, context: Any) -> Steps[list[Outcome]]:
        bake, panel = context.scene.octaview_bake, context.scene.octaview_library
        settings = panel_settings(context.scene)
        options = BatchSettings.from_values(values_of(panel, BatchSettings))
        folder = _last.folder = output_folder(self.directory or bake.directory)
        _last.outcomes = []
        if panel.source == "FOLDER":
            if not (library := file_path(panel.library)):
                raise OctaviewError("No folder of models is chosen. Choose one.")
            return files_steps([library], folder, settings, options)
        if panel.source == "ASSETS":
            return open_file_steps(list_parts("asset"), folder, settings, options)
        collection = panel.collection or context.collection
        if panel.as_one and collection.is_embedded_data:
            raise OctaviewError("The scene's own collection cannot be baked as one. Choose a collection.")
        if not (
            parts := parts_of(
                [collection] if panel.as_one else without_extras(contents(collection), settings.keep)
            )
        ):
            raise OctaviewError(
                f"'{collection.name}' has no geometry that renders. Choose another collection."
            )
        return open_file_steps(parts, folder, settings, options)

    def show(self, context: Any, result: list[Outcome]) -> None:
        _last.outcomes = result
        failures = _failures()
        for failure in failures:
            self.report({"WARNING"}, f"{failure.asset.label}: {failure.message}")
        self.report({"WARNING" if failures else "INFO"}, f"{tally(result)}, in {_last.folder}")


class OCTAVIEW_PT_library(SidePanel):
    bl_parent_id = "OCTAVIEW_PT_impostor"
    bl_label = "Library"
    bl_options = {"DEFAULT_CLOSED"}
    settings = "octaview_library"

    def fill(self, layout: Any, panel: Any) -> None:
        own = {"COLLECTION": ("collection", "as_one"), "FOLDER": ("library", "per")}.get(panel.source, ())
        fields(layout, panel, "source", *own, "jobs", "timeout", "force")
        if not draw_progress(layout, OCTAVIEW_OT_bake_library):
            big_button(layout, OCTAVIEW_OT_bake_library.bl_idname, icon="RENDER_ANIMATION")
        if _last.folder and _last.outcomes:
            column = layout.column(align=True)
            column.label(text=tally(_last.outcomes))
            for failure in _failures()[:_MOST_FAILURES_SHOWN]:
                column.label(text=failure.asset.short_label, icon="ERROR", translate=False)
            sheet = layout.operator("wm.path_open", text="Open Contact Sheet", icon="URL")
            sheet.filepath = str(_last.folder / CONTACT_SHEET)


def _failures() -> list[Outcome]:
    return [outcome for outcome in _last.outcomes if outcome.status == "failed"]


@bpy.app.handlers.persistent
def _forget(*_: Any) -> None:
    _last.outcomes = []


_CLASSES = (OctaviewLibrarySettings, OCTAVIEW_OT_bake_library, OCTAVIEW_PT_library)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    scene: Any = bpy.types.Scene
    scene.octaview_library = props.PointerProperty(type=OctaviewLibrarySettings)
    bpy.app.handlers.load_pre.append(_forget)


def unregister() -> None:
    bpy.app.handlers.load_pre.remove(_forget)
    delattr(bpy.types.Scene, "octaview_library")
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
