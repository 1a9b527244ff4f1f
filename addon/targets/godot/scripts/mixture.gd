# Draws the impostors of several species that share their textures. MIT licence: see LICENSE.txt.
@tool
extends ShaderMaterial

var _plants: Array


## An instance's custom data then gives its index among them.
func mix(plants: Array) -> void:
	_plants = plants
	var first: ShaderMaterial = plants[0].species
	shader = first.variant(first.shader, ["OV_MANY"])
	next_pass = first.next_pass
	render_priority = first.render_priority
	for plant in plants:
		plant.species.parameter_changed.connect(_take, CONNECT_REFERENCE_COUNTED)
	var values: Dictionary = first.parameters()
	for key: StringName in values.keys() + [&"ov_fade_distance"]:
		_take(key, values.get(key))


func _take(key: StringName, value: Variant) -> void:
	if key == &"ov_table":
		var table := PackedFloat32Array()
		for plant in _plants:
			table.append_array(plant.species.parameters()[key])
		set_shader_parameter(key, table)
	elif key in _plants[0].species.DEFAULTS:
		var values := _plants.map(func(plant): return plant.species.parameters().get(key, plant.distance))
		set_shader_parameter(key + "_of", values)
	else:
		set_shader_parameter(key, value)
