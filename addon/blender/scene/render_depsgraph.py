"""Get hold of the depsgraph that a render would have.

The context's depsgraph has viewport levels and visibility. Only a render engine is handed a render's, and can
step it through frames, so the scene has an engine of ours for a moment. That engine is asked to bake a
triangle, not to render: a render needs a camera and a valid size, starts the compositor, sets off other
add-ons' handlers, and replaces the user's Render Result.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

import bpy
from bpy.types import (
    ArmatureModifier,
    Collection,
    CopyLocationConstraint,
    Depsgraph,
    Object,
    RenderEngine,
    Scene,
    ViewLayer,
)

from ...errors import OctaviewError
from ..properties import assigned
from ..scratch import Scratch
from ..silence import quiet
from ..typed import expect
from .members import top_collection

T = TypeVar("T")

_CONSTRAINTS_PER_ANCHOR = 32  # adding one takes time in proportion to those already there


def with_render_depsgraph(
    scene: Scene,
    view_layer: ViewLayer,
    use: Callable[[RenderEngine, Depsgraph], T],
    *,
    added: Sequence[Object],
    hidden: Sequence[Object],
    with_shapes: bool = False,
) -> T:
    """Call `use`. Meanwhile the view layer has the `added` objects, and evaluates the `hidden` ones.

    Of those, meshes get their modifiers only `with_shapes`.
    """
    if bpy.app.is_job_running("RENDER") or bpy.app.is_job_running("OBJECT_BAKE"):
        raise OctaviewError("Blender is busy with a render. Try again when that has finished.")
    results: list[T] = []
    failures: list[BaseException] = []

    class Reader(RenderEngine):
        bl_idname = "OCTAVIEW_READER"
        bl_label = "Octaview"

        # Blender counts the parameters.
        def bake(
            self,
            depsgraph: Depsgraph | None,
            _1: object,
            _2: object,
            _3: object,
            _4: object,
            _5: object,
        ) -> None:
            try:
                results.append(use(self, expect(depsgraph, Depsgraph)))
            except BaseException as error:  # Blender would print it and carry on
                failures.append(error)

    with Scratch() as scratch:
        triangle = _add_helpers(scratch, scene, added, hidden, with_shapes)
        bpy.utils.register_class(Reader)
        scratch.callback(bpy.utils.unregister_class, Reader)
        scratch.enter_context(assigned(scene.render, "engine", Reader.bl_idname))
        override = bpy.context.temp_override(
            scene=scene,
            view_layer=view_layer,
            object=triangle,
            active_object=triangle,
            selected_objects=[triangle],
        )
        with override, quiet():
            try:
                bpy.ops.object.bake(type="EMIT", target="VERTEX_COLORS", use_selected_to_active=False)
            except RuntimeError as error:
                # Errors of the scene's own, such as a modifier's, are reported but stop nothing.
                if not (results or failures):
                    raise OctaviewError(f"Blender cannot evaluate the scene: {str(error).strip()}") from error
    if failures:
        raise failures[0]
    return results[0]


def _add_helpers(
    scratch: Scratch, scene: Scene, added: Sequence[Object], hidden: Sequence[Object], with_shapes: bool
) -> Object:
    """Give the scene a collection that only renders have. Returns the triangle to bake."""
    collection = scratch.own(bpy.data.collections.new(".Octaview"))
    collection.hide_viewport = True
    mesh = scratch.own(bpy.data.meshes.new(".Octaview"))
    mesh.from_pydata([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [], [(0, 1, 2)])
    mesh.color_attributes.active_color = mesh.color_attributes.new("Unused", "FLOAT_COLOR", "POINT")
    helpers = [scratch.own(bpy.data.objects.new(".Octaview", mesh))]
    # A render skips a hidden object unless a visible one depends on it.
    for start in range(0, len(hidden), _CONSTRAINTS_PER_ANCHOR):
        anchor = scratch.own(bpy.data.objects.new(".Octaview", mesh))
        helpers.append(anchor)
        for obj in hidden[start : start + _CONSTRAINTS_PER_ANCHOR]:
            constraint = expect(anchor.constraints.new("COPY_LOCATION"), CopyLocationConstraint)
            constraint.target = obj
            if with_shapes and obj.type == "MESH":
                constraint.subtarget = ".Octaview"  # to look for a vertex group, it needs the geometry
            if obj.type == "ARMATURE":
                modifier = expect(anchor.modifiers.new("Pose", "ARMATURE"), ArmatureModifier)
                modifier.object, modifier.use_bone_envelopes = obj, True
    for obj in (*helpers, *added):
        collection.objects.link(obj)
    scene.collection.children.link(collection)
    scratch.callback(_unlink, scene, collection)
    return helpers[0]


def _unlink(scene: Scene, collection: Collection) -> None:
    scene.collection.children.unlink(collection)
    # Removing an object that a layer still lists counts as an edit, and outdates the rigid body cache.
    for layer in scene.view_layers:
        top_collection(layer)
