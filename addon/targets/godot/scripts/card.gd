# The mesh on which an Octaview impostor is drawn. MIT licence: see LICENSE.txt.
@tool
extends PlaneMesh

const Species := preload("octaview_material.gd")

## The latest bake, which a card that you have edited then follows.
@export var bake: Resource:
	set(value):
		bake = value
		if not bake:
			return
		custom_aabb = custom_aabb.merge(bake.get_meta(&"bounds"))
		if material is ShaderMaterial and not material.get_script():  # an edited one of version 0.1
			material.set_script(Species)
			material.set(&"bake", bake)
