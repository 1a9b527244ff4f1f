"""Bake the selection, or bake the last impostor again."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from bpy import props

from ... import api
from ...api.impostor import placing
from ...api.impostor.checking import score_steps
from ...blender.bake.selection import select
from ...blender.compat import path_options
from ...core.impostor.scores import Score
from ...settings.bake import BakeSettings
from ...settings.presets import bake_settings
from ...steps import Steps
from ..properties import properties_for, values_of
from ..running import StepsOperator
from . import state
from .last import describe, objects_of, rebake_place

_FOR_SCRIPTS: Any = {"SKIP_SAVE", "HIDDEN"}


class _Result(NamedTuple):
    impostor: api.Impostor
    objects: list[Any]  # the root first
    settings: BakeSettings
    place: str
    score: Score | None
    replaces: str | None  # for a rebake, the sidecar's path as it was stored


def has_last_bake(operator: Any, context: Any) -> bool:
    if not context.scene.octaview_bake.last.sidecar:
        operator.poll_message_set("Nothing has been baked in this scene. Bake an impostor first")
    return bool(context.scene.octaview_bake.last.sidecar)


class BakeOperator(StepsOperator):
    bl_options = {"UNDO"}

    def bake(
        self,
        folder: Path,
        objects: list[Any],
        settings: BakeSettings,
        place: str,
        name: str | None = None,
        root: Any = None,
        replaces: str | None = None,
    ) -> Steps[_Result]:
        root = select(bpy.context.view_layer, objects, root).root
        impostor = yield from api.bake_steps(folder, objects, settings, name, root=root, by_name=False)
        score = None if place == "NONE" else (yield from score_steps(impostor, objects, settings.quality))
        return _Result(impostor, list(dict.fromkeys([root, *objects])), settings, place, score, replaces)

    def show(self, context: Any, result: _Result) -> None:
        impostor, objects, settings, place, score, replaces = result
        sidecar, last = impostor.sidecar, context.scene.octaview_bake.last
        viewport = context.space_data if getattr(context.space_data, "type", "") == "VIEW_3D" else None
        right = viewport.region_3d.view_matrix[0] if viewport else (1, 0)
        towards = {"BESIDE": (right[0], right[1], 0), "IN_PLACE": (0, 0, 0)}.get(place)
        changes = placing.place(
            impostor, objects, settings.quality, towards, replaces=replaces, in_place=place == "IN_PLACE"
        )
        if towards and viewport and viewport.shading.type == "SOLID":  # which would show only its grey shell
            viewport.shading.type = "MATERIAL"
        notes = [*impostor.notes, *changes.notes]
        last.sidecar, last.albedo = str(impostor.path), str(impostor.map_path("albedo"))
        last.blend, last.notes = bpy.data.filepath, "\n".join(notes)
        last.recipe = json.dumps({"settings": asdict(settings), "place": place, **describe(objects)})
        last.radius, last.frame_texels = sidecar.radius, sidecar.atlas_layout.cell_texels
        facts = {
            "Baked With": str(sidecar.renderer).title(),
            "Atlas": f"{sidecar.grid} x {sidecar.grid}, {sidecar.size} px",
        }
        if score:
            facts.update({"Wrong Pixels": f"{score.wrong_pixels:.1%}", "Outline Match": f"{score.iou:.1%}"})
        facts.update(
            {
                "Card Saves": f"{impostor.overdraw_saved:.0%} overdraw",
                "Screen Size": f"{sidecar.screen_size:.3f} in Unreal",
            }
        )
        last.summary = json.dumps(facts)
        state.forget_icons()
        summary = replace(impostor, notes=()).summary
        self.report({"INFO"}, f"'{impostor.name}' {summary}, in {impostor.path.parent}")
        for note in notes:  # last, so that the status bar shows them
            self.report({"WARNING"}, note)


class OCTAVIEW_OT_bake(BakeOperator):
    """Bake the selected objects into one impostor"""

    bl_idname = "octaview.bake"
    bl_label = "Bake Impostor"
    # What a script leaves out comes from the preset if it names one, and otherwise from the panel.
    __annotations__ = {
        **properties_for(BakeSettings, *_FOR_SCRIPTS),
        "directory": props.StringProperty(
            name="Folder", subtype="DIR_PATH", options=_FOR_SCRIPTS | path_options()
        ),
        "preset": props.StringProperty(name="Preset", options=_FOR_SCRIPTS),
        "place": props.EnumProperty(name="Add", items=state.PLACES, options=_FOR_SCRIPTS),
    }

    @classmethod
    def poll(cls, context: Any) -> bool:
        if not context.view_layer.objects.selected:
            cls.poll_message_set("Nothing is selected. Select the objects to bake")
        return bool(context.view_layer.objects.selected)

    def steps(self: Any, context: Any) -> Steps[_Result]:
        panel, own = context.scene.octaview_bake, self.properties
        given = {
            name: value for name, value in values_of(own, BakeSettings).items() if own.is_property_set(name)
        }
        values = given if own.preset else {**state.panel_values(panel), **given}
        folder = state.output_folder(own.directory or panel.directory)
        objects = list(context.view_layer.objects.selected)
        return self.bake(folder, objects, bake_settings(own.preset or None, **values), own.place)


class OCTAVIEW_OT_rebake(BakeOperator):
    """Bake the last impostor again, from the same objects and with the same settings"""

    bl_idname = "octaview.rebake"
    bl_label = "Rebake"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return has_last_bake(cls, context)

    def steps(self, context: Any) -> Steps[_Result]:
        last = context.scene.octaview_bake.last
        recipe, (directory, name) = json.loads(last.recipe), rebake_place(last)
        settings = BakeSettings.from_values(recipe["settings"])
        objects = objects_of(context.scene)
        return self.bake(directory, objects, settings, recipe["place"], name, objects[0], last.sidecar)


CLASSES = (OCTAVIEW_OT_bake, OCTAVIEW_OT_rebake)
