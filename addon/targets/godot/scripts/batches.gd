# A scatter's MultiMeshes: impostors by chunk, and meshes by small cells that show only near a camera.
# Nothing is done from frame to frame, so any number of cameras may look. MIT licence: see LICENSE.txt.
@tool
extends Node3D

const Mixture := preload("octaview_mixture.gd")
const Near := preload("octaview_near.gd")
# Neighbouring cells are joined while they have no more vertices than this, which cost about one draw call.
const _CELL_VERTICES := 50000
const _JOINS := 3

var _ranges := {}  # where each node's visibility ends, in this node's units
var _size := 0.0


## `placed` has transforms, species (indices into `plants`) and colours, which may be empty.
func fill(plants: Array, placed: Dictionary, chunk_size: float, view_distance: float) -> void:
	var members := plants.map(func(_plant): return [])
	var species: PackedInt32Array = placed.species
	for index in species.size():
		members[species[index]].append(index)
	var used := range(plants.size()).filter(func(kind): return not members[kind].is_empty())
	for group: Array in _groups(plants, used):
		var indices := []
		for kind: int in group:
			indices.append_array(members[kind])
		var chunks := _cells(placed.transforms, indices, Vector3(chunk_size, INF, chunk_size))
		_add_impostors(plants, group, placed, chunks.values(), view_distance)
	for kind: int in used:
		if plants[kind].mesh:
			_add_meshes(plants[kind], placed, members[kind])


## Godot's ranges are in the world's units.
func scale_ranges(size: float) -> void:
	if not is_equal_approx(size, _size):
		_size = size
		for node: GeometryInstance3D in _ranges:
			node.visibility_range_end = _ranges[node] * size


func _groups(plants: Array, kinds: Array) -> Array:
	var groups := []
	var open := {}
	for kind: int in kinds:
		var key: Array = plants[kind].draw_key()
		if key not in open or open[key].size() == plants[kind].species.MOST_SPECIES:
			open[key] = []
			groups.append(open[key])
		open[key].append(kind)
	return groups


func _add_impostors(plants: Array, group: Array, placed: Dictionary, chunks: Array, view_distance: float) -> void:
	var first: RefCounted = plants[group[0]]
	var material: Material = first.species.fading_in(first.distance) if group.size() == 1 else Mixture.new()
	if group.size() > 1:
		material.mix(group.map(func(kind): return plants[kind]))
	var transforms: Array = placed.transforms
	var species: PackedInt32Array = placed.species
	for indices: Array in chunks:
		var node := _add(first.card, first.far_settings, placed, indices, group.size() > 1)
		var multimesh := node.multimesh
		var bounds: AABB = transforms[indices[0]] * plants[species[indices[0]]].bounds
		for slot in indices.size():
			var index: int = indices[slot]
			bounds = bounds.merge(transforms[index] * plants[species[index]].bounds)
			if group.size() > 1:
				multimesh.set_instance_custom_data(slot, Color(group.find(species[index]), 0, 0, 0))
		multimesh.custom_aabb = bounds
		node.material_override = material
		if view_distance > 0:
			_ranges[node] = view_distance + bounds.size.length() / 2


func _add_meshes(plant: RefCounted, placed: Dictionary, members: Array) -> void:
	var transforms: Array = placed.transforms
	var own: AABB = plant.bounds
	var reach: float = plant.distance * (1.01 + plant.species.FADE_MARGIN)
	var vertices := 0
	for surface: int in plant.mesh.get_surface_count():
		vertices += plant.mesh.surface_get_array_len(surface)
	var side: float = reach / 2 * maxf(Near.size_of(transforms[members[0]].basis), 0.001)
	for indices: Array in _joined(_cells(transforms, members, Vector3.ONE * side), _CELL_VERTICES / float(vertices)):
		var node := _add(plant.mesh, plant.near_settings, placed, indices, false)
		var bounds: AABB = transforms[indices[0]] * own
		for index: int in indices:
			bounds = bounds.merge(transforms[index] * own)
		var end := 0.0  # from the middle of the bounds, as Godot measures it
		for index: int in indices:
			var place: Transform3D = transforms[index]
			end = maxf(end, reach * Near.size_of(place.basis) + bounds.get_center().distance_to(place * own.get_center()))
		node.multimesh.custom_aabb = bounds
		_ranges[node] = end


func _add(mesh: Mesh, settings: Dictionary, placed: Dictionary, indices: Array, is_mixed: bool) -> MultiMeshInstance3D:
	var transforms: Array = placed.transforms
	var colours: PackedColorArray = placed.colours
	var multimesh := MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.use_colors = not colours.is_empty()
	multimesh.use_custom_data = is_mixed
	multimesh.mesh = mesh
	multimesh.instance_count = indices.size()
	for slot in indices.size():
		multimesh.set_instance_transform(slot, transforms[indices[slot]])
		if colours:
			multimesh.set_instance_color(slot, colours[indices[slot]].srgb_to_linear())
	var node := MultiMeshInstance3D.new()
	node.multimesh = multimesh
	for key: String in settings:
		node.set(key, settings[key])
	add_child(node)
	return node


static func _cells(transforms: Array, indices: Array, sides: Vector3) -> Dictionary:
	var cells := {}
	for index: int in indices:
		var place: Transform3D = transforms[index]
		cells.get_or_add(Vector3i((place.origin / sides).floor()), []).append(index)
	return cells


# Up an octree, for as long as a cell has at most that many members.
static func _joined(cells: Dictionary, most: float) -> Array:
	var finished := []
	for level in _JOINS:
		var families := {}
		for key: Vector3i in cells:
			families.get_or_add(Vector3i(key.x >> 1, key.y >> 1, key.z >> 1), []).append(cells[key])
		cells = {}
		for key: Vector3i in families:
			var together: Array = families[key].reduce(func(all, each): return all + each)
			if together.size() <= most:
				cells[key] = together
			else:
				finished.append_array(families[key])
	return finished + cells.values()
