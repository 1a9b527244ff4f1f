# Written by Octaview with every bake, so make your changes in the scene. MIT licence: see LICENSE.txt.
@tool
extends MeshInstance3D


func _ready() -> void:
	position = Vector3($center)
	extra_cull_margin = $radius
	var material := get_active_material(0) as ShaderMaterial
	material.set_shader_parameter("imposterFrames", Vector2($grid, $grid))
	material.set_shader_parameter("isFullSphere", $full)
	material.set_shader_parameter("scale", $radius)
