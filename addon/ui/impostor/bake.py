"""Bake the selection, or bake the last impostor again."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING

from bpy import props
from bpy.types import Context, Operator, SpaceView3D
from mathutils import Vector

from ...api.impostor.first_look import Onlooker
from ...api.impostor.last_bake import Placement, keep_verdict
from ...api.impostor.scene_baking import SceneBake, adopt, output_folder, rebake_steps, scene_bake_steps
from ...api.path_fields import path_property
from ...atlas.clips import pose_count
from ...settings.bake import BakeSettings
from ...settings.presets import bake_settings
from ...steps import Steps
from ..context import has_selection, scene_of, selection
from ..properties import given_values, properties_for
from ..running import StepsOperator
from .first_look import forget_first_look, keep_first_look
from .landing import Clearing
from .state import PLACES, bake_panel, forget_icons, panel_values


def has_last_bake(operator: type[Operator], context: Context) -> bool:
    """For a `poll`."""
    has_one = bool(bake_panel(scene_of(context)).last.sidecar)
    if not has_one:
        operator.poll_message_set("Nothing has been baked in this scene. Bake an impostor first")
    return has_one


class BakeOperator(StepsOperator[SceneBake]):
    bl_options = {"UNDO"}

    @property
    def onlooker(self) -> Onlooker | None:
        """A script has no panel to look at."""
        return keep_first_look if self.options.is_invoke else None

    def cancel(self, context: Context) -> None:
        super().cancel(context)
        forget_first_look()

    def show(self, context: Context, result: SceneBake) -> None:
        impostor, last = result.impostor, bake_panel(scene_of(context)).last
        viewport = context.space_data if isinstance(context.space_data, SpaceView3D) else None
        clearing, sidecar = Clearing.of(context.area) if viewport and context.area else None, impostor.sidecar
        center, known = Vector(sidecar.center), set(scene_of(context).objects)
        source = Vector(sidecar.pivot) + center
        objects, notes = adopt(result, last, clearing.roomier_side(source)[:] if clearing else (1, 0, 0))
        if clearing and (added := [obj.location + center for obj in objects if obj not in known]):
            clearing.bring_in([source, *added], sidecar.radius)
        if result.placement != "NONE" and viewport and viewport.shading.type == "SOLID":
            viewport.shading.type = "MATERIAL"  # solid shading would show only its grey shell
        last.notes, last.summary = "\n".join(notes), json.dumps(_facts(result))
        keep_verdict(last, result.judgement and result.judgement.verdict)
        forget_icons()
        summary = replace(impostor, notes=()).summary
        self.report({"INFO"}, f"'{impostor.name}' {summary}, in {impostor.path.parent}")
        if result.judgement:
            self.report({"INFO"}, result.judgement.verdict.text)
        self.report_notes(notes)  # last, so that the status bar shows them


def _facts(baked: SceneBake) -> dict[str, str]:
    sidecar, scores = baked.impostor.sidecar, baked.judgement
    kind = (
        f"{pose_count(sidecar.clips)} poses"
        if sidecar.clips
        else "fitted"
        if sidecar.packed
        else f"{sidecar.size} px"
    )
    facts = {
        "Baked With": str(sidecar.renderer).title(),
        "Atlas": f"{sidecar.grid} x {sidecar.grid}, {kind}",
        "Memory": f"{sidecar.mebibytes:.3g} MiB",
    }
    if scores:
        facts["Wrong Pixels"] = f"{scores.unlit.wrong_pixels:.1%}"
        if scores.lit:
            facts["Wrong Pixels"] += f", lit {scores.lit.lit_wrong_pixels:.1%}"
            facts["Lit Brightness"] = f"within {scores.lit.brightness_error:.0%}"
        facts["Outline Match"] = f"{scores.unlit.iou:.1%}"
    facts["Card Saves"] = f"{baked.impostor.overdraw_saved:.0%} overdraw"
    facts["Screen Size"] = f"{sidecar.screen_size:.3f} in Unreal"
    return facts


class OCTAVIEW_OT_bake(BakeOperator):
    """Bake the selected objects into one impostor"""

    bl_idname = "octaview.bake"
    bl_label = "Bake Impostor"
    # What a script leaves out comes from the preset if it names one, and otherwise from the panel.
    __annotations__ = {
        **properties_for(BakeSettings, "SKIP_SAVE", "HIDDEN"),
        "directory": path_property("Folder", subtype="DIR_PATH", for_scripts=True),
        "preset": props.StringProperty(name="Preset", options={"SKIP_SAVE", "HIDDEN"}),
        "place": props.EnumProperty(name="Add", items=PLACES, options={"SKIP_SAVE", "HIDDEN"}),
    }
    if TYPE_CHECKING:
        directory: str
        preset: str
        place: Placement

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not has_selection(context):
            cls.poll_message_set("Nothing is selected. Select the objects to bake")
        return has_selection(context)

    def steps(self, context: Context) -> Steps[SceneBake]:
        panel, given = bake_panel(scene_of(context)), given_values(self.properties, BakeSettings)
        settings = (
            bake_settings(self.preset, **given)
            if self.preset
            else BakeSettings.over(panel_values(panel), given)
        )
        folder = output_folder(self.directory or panel.directory)
        objects = selection(context)
        return scene_bake_steps(folder, objects, settings, self.place, onlooker=self.onlooker)


class OCTAVIEW_OT_rebake(BakeOperator):
    """Bake the last impostor again, from the same objects and with the same settings"""

    bl_idname = "octaview.rebake"
    bl_label = "Rebake"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return has_last_bake(cls, context)

    def steps(self, context: Context) -> Steps[SceneBake]:
        scene = scene_of(context)
        return rebake_steps(scene, bake_panel(scene).last, self.onlooker)


CLASSES = (OCTAVIEW_OT_bake, OCTAVIEW_OT_rebake)
