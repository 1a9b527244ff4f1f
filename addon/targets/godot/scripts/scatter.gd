# Many plants of several species: meshes nearby, and Octaview impostors in one draw call for each chunk.
# MIT licence: see LICENSE.txt.
@tool
extends Node3D

const Plant := preload("octaview_plant.gd")
const Batches := preload("octaview_batches.gd")
const Sowing := preload("octaview_sowing.gd")
const Near := preload("octaview_near.gd")
const _EDITOR_PAUSE := 0.3  # seconds, so that dragging a slider stays smooth

## Scenes that end in _lod.tscn, from any folders. An impostor's own scene has no mesh nearby.
@export var plants: Array[PackedScene] = []:
	set(value): plants = value; refresh()

@export_group("Sowing")
@export_range(0, 100000, 1, "or_greater") var count := 2000:
	set(value): count = value; refresh()
## Along x and z, around this node.
@export var size := Vector2(200, 200):
	set(value): size = value; refresh()
## The plants stand on the meshes and CSG shapes of that node and its children. Without it they stand level.
@export var ground: Node3D:
	set(value): ground = value; refresh()
## How common each of the plants is. Missing ones are 1.
@export var weights := PackedFloat32Array():
	set(value): weights = value; refresh()
## Laid over the area: plants grow where it is white, and none where it is black.
@export var density_map: Texture2D:
	set(value): density_map = value; refresh()
## How wide the patches are in which one species prevails. At 0 they mix evenly.
@export_range(0, 200, 0.1, "or_greater", "suffix:m") var patch_size := 0.0:
	set(value): patch_size = value; refresh()
## The least and the most.
@export var scales := Vector2(0.8, 1.2):
	set(value): scales = value; refresh()
@export_range(0, 90, 0.1, "degrees") var steepest_slope := 40.0:
	set(value): steepest_slope = value; refresh()
## From upright, to square with the ground.
@export_range(0, 1) var follow_slope := 0.0:
	set(value): follow_slope = value; refresh()
@export var random_seed := 0:
	set(value): random_seed = value; refresh()

@export_group("Drawing")
## Multiplies each plant's switch distance.
@export_range(0.1, 4, 0.01, "or_greater") var distance_scale := 1.0:
	set(value): distance_scale = value; refresh()
@export_range(1, 1024, 1, "or_greater", "suffix:m") var chunk_size := 128.0:
	set(value): chunk_size = value; refresh()
## Chunks beyond this are not drawn. At 0 all are.
@export_range(0, 4000, 1, "or_greater", "suffix:m") var view_distance := 0.0:
	set(value): view_distance = value; refresh()

@export_tool_button("Refresh", "Reload") var _refresh_button := refresh

var _placed := {}
var _batches: Batches
var _is_pending := false


## Draws these in place of sown plants. `transforms` are relative to this node, `species` are indices into
## `plants` (all 0 if left out), and `colours` multiply each one's own.
func place(transforms: Array, species := PackedInt32Array(), colours := PackedColorArray()) -> void:
	if species.size() not in [0, transforms.size()] or colours.size() not in [0, transforms.size()]:
		push_error("Give place() one species and one colour for each of its %d transforms, or none." % transforms.size())
		return
	_placed = {"transforms": transforms.duplicate(), "species": species.duplicate(), "colours": colours.duplicate()}
	if species.is_empty():
		_placed.species.resize(transforms.size())
	refresh()


## Goes back from place() to sowing.
func sow() -> void:
	_placed = {}
	refresh()


## Builds it again before the next frame. Call it when the ground or a plant's scene has changed.
func refresh() -> void:
	if _is_pending or not is_inside_tree():
		return
	_is_pending = true
	if Engine.is_editor_hint():
		get_tree().create_timer(_EDITOR_PAUSE).timeout.connect(_build)
	else:
		_build.call_deferred()


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE and not _batches:
		set_notify_transform(true)
		refresh()
	elif what == NOTIFICATION_TRANSFORM_CHANGED and _batches:
		_batches.scale_ranges(Near.size_of(global_basis))
		if Engine.is_editor_hint() and ground:
			refresh()


func _get_configuration_warnings() -> PackedStringArray:
	return [] if plants.any(func(scene): return scene != null) else ["Drag scenes that end in _lod.tscn into Plants."]


func _build() -> void:
	_is_pending = false
	if _batches:
		_batches.free()
		_batches = null
	if not is_inside_tree():
		return
	update_configuration_warnings()
	var kinds := plants.map(func(scene): return Plant.of(scene, distance_scale))
	var placed := _placed if _placed else Sowing.sown(self, kinds)
	for index: int in placed.species:
		if index < 0 or index >= kinds.size() or not kinds[index]:
			push_error("place() was given species %d, but Plants has no impostor with that index." % index)
			return
	_batches = Batches.new()
	_batches.fill(kinds, placed, chunk_size, view_distance)
	_batches.scale_ranges(Near.size_of(global_basis))
	add_child(_batches, false, INTERNAL_MODE_BACK)
