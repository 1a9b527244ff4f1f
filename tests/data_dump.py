"""Every value in bpy.data, to show that something has left the open file as it was."""

import bmesh
import bpy
import numpy as np

_INTERFACE = ("window_managers", "screens", "workspaces", "all_ids")
# Scratch for any tool, timings, ways back up, and what is worked out from the rest when it is read.
_SKIPPED = {
    *("rna_type", "tag", "execution_time", "original", "preview", "depsgraph", "id_data"),
    *("loop_triangles", "loop_triangle_polygons", "bindcode", "has_data", "tool_settings"),
}
# The edited mesh is read in their place. From 5.3, any render brings these up to date, as saving does.
_STALE_IN_EDIT_MODE = {"vertices", "polygons"}


def dump():
    _read()  # Blender makes some data when it is first read, such as the pins of a UV map
    return _read()


def _read():
    values, seen = {}, set()
    for collection in bpy.data.bl_rna.properties:
        if collection.type == "COLLECTION" and collection.identifier not in _INTERFACE:
            for block in getattr(bpy.data, collection.identifier):
                _add(block, f"{collection.identifier}[{block.name_full}]", values, seen)
    for layer in (layer for scene in bpy.data.scenes for layer in scene.view_layers):
        for obj in layer.objects:
            values[layer.name, obj.name] = obj.select_get(view_layer=layer), obj.hide_get(view_layer=layer)
    return values


def differences(before, after):
    return {
        key: (before.get(key), after.get(key))
        for key in {*before, *after}
        if before.get(key) != after.get(key)
    }


def _add(struct, path, values, seen):
    identity = struct.bl_rna.identifier, struct.as_pointer()
    if identity in seen:
        return
    seen.add(identity)
    if isinstance(struct, bpy.types.ID | bpy.types.ViewLayer):
        values[f"{path}{{}}"] = {
            key: _plain(value) for key, value in struct.items() if not hasattr(value, "keys")
        }
    skipped = _SKIPPED
    if isinstance(struct, bpy.types.Mesh) and struct.is_editmode:
        skipped = _SKIPPED | _STALE_IN_EDIT_MODE
        edited = bmesh.from_edit_mesh(struct)
        values[f"{path} in Edit Mode"] = (
            [(*vertex.co, vertex.select, vertex.hide) for vertex in edited.verts],
            [(len(face.verts), face.material_index, face.select) for face in edited.faces],
        )
    for declared in struct.bl_rna.properties:
        name = declared.identifier
        if name in skipped:
            continue
        value = getattr(struct, name)
        if declared.type not in ("POINTER", "COLLECTION"):
            values[f"{path}.{name}"] = _plain(value)
            continue
        for index, each in enumerate(value if declared.type == "COLLECTION" else [value]):
            if each is None or (isinstance(each, bpy.types.ID) and not each.is_embedded_data):
                values[f"{path}.{name}[{index}]"] = each and each.name_full
            else:
                _add(each, f"{path}.{name}[{index}]", values, seen)


def _plain(value):
    if isinstance(value, str | int | float | set | bytes | None):
        return "nan" if value != value else value
    return np.array(value).tobytes()
