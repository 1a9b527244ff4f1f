"""`bpy.ops.octaview.dataset`, and its section of the "Screen positions" panel."""

from typing import TYPE_CHECKING, Any, Literal

from bpy import props
from bpy.types import Collection, Context, Object, PropertyGroup, Scene, UILayout

from ...api.path_fields import field_path, path_property
from ...api.screen.datasets import Dataset, DatasetJob
from ...errors import OctaviewError
from ...settings.dataset import DatasetSettings
from ...steps import Steps
from ..context import scene_of, selection
from ..handlers import Handlers, add_handlers, remove_handlers
from ..jobs import draw_progress
from ..layout import SidePanel, big_row, facts, fields, pass_arguments
from ..properties import OctaviewName, properties_for
from ..running import StepsOperator
from .delivery import DELIVERY_PROPERTIES, argument, given

_SCENE_PROPERTY = "octaview_dataset"
_DECLARED = DatasetSettings.declared()
_PLAIN = [name for name, setting in _DECLARED.items() if not setting.holds_names]
_RESUME = "Keep the images that are done. The scene must not have changed since"
_last: list[Dataset] = []


class OctaviewDatasetSettings(PropertyGroup):
    __annotations__ = {
        **{name: each for name, each in properties_for(DatasetSettings).items() if name in _PLAIN},
        "directory": path_property("Folder", "Gets the data set", "DIR_PATH"),
        "frames": props.StringProperty(
            name="Frames",
            description="A range such as 1-250, or 'all' for the scene's",
            default="all",
            options=set(),
        ),
        "cameras": props.EnumProperty(
            name="Cameras",
            items=[
                ("ACTIVE", "Active", "The active camera, or the timeline markers'"),
                ("SELECTED", "Selected", "Each selected camera"),
                ("ALL", "All", "Each camera of the scene"),
            ],
            options=set(),
        ),
        "classes": props.StringProperty(
            name="Classes",
            description="Label only these, with commas between them. Empty for all",
            options=set(),
        ),
        "exclude": props.PointerProperty(
            type=Collection, name="Leave Out", description="Its objects are in the images and get no label"
        ),
        "resume": props.BoolProperty(name="Resume", description=_RESUME, options=set()),
        "overwrite": DELIVERY_PROPERTIES["overwrite"],
    }
    if TYPE_CHECKING:  # Blender would take these for properties
        directory: str
        cameras: Literal["ACTIVE", "SELECTED", "ALL"]
        classes: str
        exclude: Collection | None
        images: bool


def _panel(scene: Scene) -> OctaviewDatasetSettings:
    return getattr(scene, _SCENE_PROPERTY)


class OCTAVIEW_OT_dataset(StepsOperator[Dataset]):
    """Render the frames, and label them with masks, boxes, keypoints and poses, for COCO and Ultralytics"""

    bl_idname = "octaview.dataset"
    bl_label = "Make Data Set"
    cancelled = "Cancelled. The images that are done stay, and Resume goes on from there"
    # What a call leaves out comes from the panel.
    __annotations__ = {
        **properties_for(DatasetSettings, "HIDDEN", "SKIP_SAVE"),
        **{name: DELIVERY_PROPERTIES[name] for name in ("frames", "overwrite")},
        "directory": path_property("Folder", subtype="DIR_PATH", for_scripts=True),
        "cameras": props.CollectionProperty(type=OctaviewName, options={"HIDDEN", "SKIP_SAVE"}),
        "resume": props.BoolProperty(name="Resume", description=_RESUME),
    }

    def steps(self, context: Context) -> Steps[Dataset]:
        panel = _panel(scene_of(context))
        directory = field_path(argument(self, "directory", panel.directory))
        if not directory:
            raise OctaviewError("No folder is chosen. Choose one for the data set.")
        options: dict[str, Any] = {
            name: argument(self, name, getattr(panel, name))
            for name in (*_PLAIN, "frames", "resume", "overwrite")
        }
        options["classes"] = [name.strip() for name in panel.classes.split(",") if name.strip()]
        options["exclude"] = panel.exclude.all_objects.keys() if panel.exclude else []
        options["cameras"] = _cameras(context, panel)
        for name in ("classes", "exclude", "cameras"):
            if given(self, name):
                options[name] = getattr(self, name).keys()
        return DatasetJob(directory, **options).steps()

    def show(self, context: Context, result: Dataset) -> None:
        _last[:] = [result]
        self.report({"INFO"}, result.summary)
        self.report_notes(result.notes)


def _cameras(context: Context, panel: OctaviewDatasetSettings) -> list[Object] | None:
    if panel.cameras == "ACTIVE":
        return None
    objects = selection(context) if panel.cameras == "SELECTED" else scene_of(context).objects
    return [obj for obj in objects if obj.type == "CAMERA"]


class OCTAVIEW_PT_screen_dataset(SidePanel[OctaviewDatasetSettings]):
    bl_label = "Data Set"
    bl_parent_id = "OCTAVIEW_PT_screen"
    bl_options = {"DEFAULT_CLOSED"}

    def settings(self, scene: Scene) -> OctaviewDatasetSettings:
        return _panel(scene)

    def fill(self, layout: UILayout, panel: OctaviewDatasetSettings) -> None:
        fields(layout, panel, "directory", "frames", "cameras")
        fields(layout, panel, "images", *(("render",) if panel.images else ()), "depth", "resume")
        if not draw_progress(layout, OCTAVIEW_OT_dataset):
            big_row(layout).operator(OCTAVIEW_OT_dataset.bl_idname, icon="RENDERLAYERS")
        for made in _last:
            counts = {"Training": made.train, "Validation": made.val, "Labels": made.labels}
            facts(layout, {name: f"{count:,}" for name, count in counts.items()})
            opener = layout.operator("wm.path_open", text="Open Contact Sheet", icon="IMAGE_DATA")
            pass_arguments(opener, filepath=str(made.contact_sheet))


class OCTAVIEW_PT_screen_dataset_options(SidePanel[OctaviewDatasetSettings]):
    bl_label = "Labels and Split"
    bl_parent_id = "OCTAVIEW_PT_screen_dataset"
    bl_options = {"DEFAULT_CLOSED"}

    def settings(self, scene: Scene) -> OctaviewDatasetSettings:
        return _panel(scene)

    def fill(self, layout: UILayout, panel: OctaviewDatasetSettings) -> None:
        fields(layout, panel, "classes", "exclude", "min_visible", "min_size", "keypoints", "instances")
        fields(layout, panel, "validation", "stretch", "seed")
        fields(layout, panel, "renderer", "depth_of_field", "overwrite")


CLASSES = (
    OctaviewDatasetSettings,
    OCTAVIEW_OT_dataset,
    OCTAVIEW_PT_screen_dataset,
    OCTAVIEW_PT_screen_dataset_options,
)
_HANDLERS: Handlers = {"load_post": lambda *_: _last.clear()}


def register() -> None:
    setattr(Scene, _SCENE_PROPERTY, props.PointerProperty(type=OctaviewDatasetSettings))
    add_handlers(_HANDLERS)


def unregister() -> None:
    remove_handlers(_HANDLERS)
    delattr(Scene, _SCENE_PROPERTY)
