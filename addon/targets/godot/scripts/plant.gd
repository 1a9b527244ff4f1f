# What a scatter takes from one of its scenes. MIT licence: see LICENSE.txt.
@tool
extends RefCounted

const Near := preload("octaview_near.gd")

var species: Material
var card: Mesh
var bounds: AABB
var mesh: Mesh  # null if it has none
var distance := 0.0  # of the switch, or 0 without a mesh
var far_settings: Dictionary
var near_settings: Dictionary


## Null for an empty slot, and for a scene that holds no impostor.
static func of(scene: PackedScene, distance_scale: float) -> RefCounted:
	if not scene:
		return null
	var root := scene.instantiate()
	var far := root.get_node(^"Far") if root.has_node(^"Far") else root
	var near := root.get_node_or_null(^"Mesh")
	var plant := new()
	plant.species = Near.species_of(far)
	if plant.species:
		plant.card = far.mesh
		plant.bounds = plant.species.bake.get_meta(&"bounds")
		plant.far_settings = _settings(far)
		if near and near.has_method(&"fading_mesh"):
			plant.mesh = near.fading_mesh(plant.species, far.visibility_range_begin * distance_scale)
			plant.distance = far.visibility_range_begin * distance_scale if plant.mesh else 0.0
			plant.near_settings = _settings(near)
	else:
		push_error("'%s' is no Octaview impostor. Give Plants scenes that end in _lod.tscn." % scene.resource_path)
	root.free()
	return plant if plant.species else null


## Plants with the same one can share a draw call.
func draw_key() -> Array:
	var values: Dictionary = species.parameters()
	for key: StringName in species.DEFAULTS.keys() + [&"ov_table"]:
		values.erase(key)
	return [species.shader.code, species.next_pass, values, far_settings]


static func _settings(node: GeometryInstance3D) -> Dictionary:
	return {"cast_shadow": node.cast_shadow, "layers": node.layers, "gi_mode": node.gi_mode}
