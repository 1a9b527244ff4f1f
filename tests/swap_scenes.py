"""Scatters to swap, and what the viewport shows of them."""

import bpy
import models
import numpy as np
from octaview import api


def is_shell(mesh):
    return "octaview_floor" in mesh.attributes or "octaview_unfolding" in mesh.attributes


def shown():
    """The world matrices of what is drawn, by its number of vertices; impostors under "impostor"."""
    found = {}
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        data = instance.object.data
        if instance.object.type == "MESH" and data.polygons and instance.object.visible_camera:
            key = "impostor" if is_shell(data) else len(data.vertices)
            found.setdefault(key, []).append(np.array(instance.matrix_world))
    return {key: sorted(matrices, key=lambda matrix: matrix[1, 3]) for key, matrices in found.items()}


def places(key):
    return [round(float(matrix[1, 3]), 3) for matrix in shown().get(key, [])]


def with_impostor(tmp_path, sources):
    baked = api.bake(tmp_path, sources, grid=2, size=32)
    bpy.context.scene.collection.objects.unlink(api.add_impostor(baked, sources))
    return baked


def scatter(instance, pick=False):
    def build(nodes, _):
        line = nodes.GeometryNodeMeshLine(6, (0, 5, 0), (0, 10, 0))
        return nodes.GeometryNodeInstanceOnPoints(
            line, PickInstance=pick, Instance=instance(nodes), Rotation=(0, 0, 0.7), Scale=(1.1,) * 3
        )

    return models.geometry_nodes(models.add("card"), build)
