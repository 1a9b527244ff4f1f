"""A square forest on a ground, with a sun and a camera at its edge."""

import bpy
import models
from bpy.types import Object


def plant(tree: Object, rows: int) -> None:
    height = max(tree.dimensions)
    width = rows * 0.8 * height

    def scatter(nodes: models.Nodes, _: object) -> object:
        ground = nodes.GeometryNodeMeshGrid(width, width, rows, rows)
        turn = nodes.CombineXYZ(Z=nodes.Math(nodes.GeometryNodeInputIndex(), 2.4, operation="MULTIPLY"))
        model = nodes.GeometryNodeObjectInfo(tree, True, out="Geometry")
        return nodes.GeometryNodeInstanceOnPoints(ground, Instance=model, Rotation=turn)

    models.geometry_nodes(models.add(), scatter)
    models.add("card", rotation_euler=(-1.5708, 0, 0), scale=(0.6 * width,) * 3)
    models.link("Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=(0.7, 0.4, 0)).data.energy = 4
    lens = bpy.data.cameras.new("Camera")
    lens.lens, lens.clip_end = 24, 2 * width
    place = 0, -0.5 * width, 3 * height
    bpy.context.scene.camera = models.link("Camera", lens, place, rotation_euler=(1.3, 0, 0.2))
