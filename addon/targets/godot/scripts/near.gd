# The mesh of an Octaview prefab. It cross-fades with the impostor beside it, Far, around the start of Far's
# visibility range. MIT licence: see LICENSE.txt.
@tool
extends MeshInstance3D

const FadingMesh := preload("octaview_fading_mesh.gd")

## What is shown nearby. It has the impostor's pivot, axes and size.
@export var model: PackedScene
@export var shader: Shader

var _fading_in: Material
var _state := []
var _is_checked := false


## The largest of its scales, by which the switch distance is multiplied.
static func size_of(axes: Basis) -> float:
	return maxf(axes.x.length(), maxf(axes.y.length(), axes.z.length()))


## An impostor's material, or null if the node shows none. Each folder has its own copy of that script.
static func species_of(far: Node) -> Material:
	if far is MeshInstance3D and far.mesh:
		for material: Material in [far.get_active_material(0), far.mesh.surface_get_material(0)]:
			if material and material.has_method(&"fading_in") and material.bake:
				return material
	return null


## The model as it fades into that impostor, or null if there is none.
func fading_mesh(species: Material, distance: float) -> Mesh:
	if not model or distance <= 0:
		return null
	return species.shared([model, shader, distance], FadingMesh.of.bind(model, shader, species, distance))


func _notification(what: int) -> void:
	if what in [NOTIFICATION_ENTER_TREE, NOTIFICATION_TRANSFORM_CHANGED]:
		_refresh.call_deferred()


func _validate_property(property: Dictionary) -> void:
	if property.name == "mesh":
		property.usage = PROPERTY_USAGE_NONE


# What it changes goes straight to the renderer, so that the scene is saved as the user has set it.
func _refresh() -> void:
	var far := get_node_or_null(^"../Far") as MeshInstance3D
	var species := species_of(far)
	if not species or not is_inside_tree():
		return
	if not _is_checked:
		_is_checked = true
		species.check_in_turn(_refresh)
	var users := get_node_or_null(^"../Near")
	var is_replaced := users and users.get_child_count() > 0
	var distance := far.visibility_range_begin
	var size := size_of(global_basis)
	var bounds: AABB = species.bake.get_meta(&"bounds")
	var state := [
		model, shader, species, species.shader, bounds, is_replaced, distance, size,
		far.visibility_range_end, far.material_override,
	]
	if state == _state:
		return
	_state = state

	mesh = null if is_replaced else fading_mesh(species, distance)
	var is_ours := far.get_active_material(0) == species
	_fading_in = species.fading_in(distance) if mesh and is_ours else far.material_override
	RenderingServer.instance_geometry_set_material_override(far.get_instance(), _fading_in.get_rid() if _fading_in else RID())
	# Godot measures a range to the middle of the bounds. The shaders fade within it, and hide the rest.
	var margin: float = species.FADE_MARGIN + 0.02
	for node: MeshInstance3D in [self, far]:
		RenderingServer.instance_set_custom_aabb(node.get_instance(), bounds if mesh else node.custom_aabb)
	RenderingServer.instance_geometry_set_visibility_range(
		get_instance(), 0, distance * size * (1 + margin), 0, 0, RenderingServer.VISIBILITY_RANGE_FADE_DISABLED
	)
	RenderingServer.instance_geometry_set_visibility_range(
		far.get_instance(),
		distance if is_replaced else distance * size * (1 - margin) if mesh else 0.0,
		far.visibility_range_end,
		far.visibility_range_begin_margin if is_replaced else 0.0,
		far.visibility_range_end_margin,
		far.visibility_range_fade_mode as RenderingServer.VisibilityRangeFadeMode
	)
