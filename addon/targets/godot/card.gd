# Written by Octaview with every bake, so make your changes in the mesh. MIT licence: see LICENSE.txt.
@tool
extends PlaneMesh


func _init() -> void:
	custom_aabb = custom_aabb.merge(AABB(Vector3($corner), Vector3.ONE * $width))
