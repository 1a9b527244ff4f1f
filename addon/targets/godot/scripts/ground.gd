# The topmost surface of some meshes, without the physics engine. MIT licence: see LICENSE.txt.
@tool
extends RefCounted

const _MOST_CELLS := 512  # along a side

var _corners := PackedVector3Array()
var _cells := {}  # the first corner of each triangle that may reach over a cell
var _cell_size: Vector2


## In the space of `scatter`, and within `size` around its origin.
func _init(root: Node3D, scatter: Node3D, size: Vector2) -> void:
	var to_scatter := scatter.global_transform.affine_inverse()
	for node: Node in root.find_children("*", "GeometryInstance3D", true, false) + [root]:
		if not node.is_inside_tree():
			continue
		if node is MeshInstance3D and node.mesh:
			_corners.append_array(to_scatter * node.global_transform * node.mesh.get_faces())
		elif node.is_class("CSGShape3D") and node.is_root_shape() and node.get_meshes():
			_corners.append_array(to_scatter * node.global_transform * node.get_meshes()[1].get_faces())
	_cell_size = size.maxf(0.001) / clampf(sqrt(_corners.size() / 3.0), 1, _MOST_CELLS)
	for first in range(0, _corners.size(), 3):
		var low := _corners[first].min(_corners[first + 1]).min(_corners[first + 2])
		var high := _corners[first].max(_corners[first + 1]).max(_corners[first + 2])
		var start := _cell_of(Vector2(low.x, low.z).max(-size / 2))
		var end := _cell_of(Vector2(high.x, high.z).min(size / 2))
		for x in range(start.x, end.x + 1):
			for y in range(start.y, end.y + 1):
				_cells.get_or_add(Vector2i(x, y), []).append(first)


## The surface's upward normal and its height, or zeros where there is none.
func under(spot: Vector2) -> Vector4:
	var found := Vector4.ZERO
	for first: int in _cells.get(_cell_of(spot), []):
		var corner := _corners[first]
		var b := _corners[first + 1] - corner
		var c := _corners[first + 2] - corner
		var normal := b.cross(c)
		if normal.y == 0:
			continue
		var x := spot.x - corner.x
		var z := spot.y - corner.z
		var towards_b := (z * c.x - x * c.z) / normal.y
		var towards_c := (x * b.z - z * b.x) / normal.y
		var height := corner.y + towards_b * b.y + towards_c * c.y
		if minf(towards_b, towards_c) >= 0 and towards_b + towards_c <= 1 and (found.y == 0 or height > found.w):
			normal = normal.normalized() * signf(normal.y)
			found = Vector4(normal.x, normal.y, normal.z, height)
	return found


func _cell_of(spot: Vector2) -> Vector2i:
	return Vector2i((spot / _cell_size).floor())
