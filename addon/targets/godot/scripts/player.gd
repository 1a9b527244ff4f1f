# One animated Octaview impostor. Its shader does the playing. MIT licence: see LICENSE.txt.
@tool
extends MeshInstance3D

## Which action plays. It is added to the material's.
@export var clip := 0:
	set(value):
		clip = value
		_send()
## Multiplies the material's.
@export_range(0.0, 4.0, 0.01, "or_greater", "or_less") var speed := 1.0:
	set(value):
		speed = value
		_send()
## How far into the action it is at the start. It is added to the material's.
@export_range(0.0, 1.0, 0.001) var phase := 0.0:
	set(value):
		phase = value
		_send()

var _own: ShaderMaterial


func _enter_tree() -> void:
	_send()


## The names of the actions, by their numbers.
func clips() -> PackedStringArray:
	return PackedStringArray(mesh.material.bake.get_meta(&"clips", [])) if mesh else PackedStringArray()


func _validate_property(property: Dictionary) -> void:
	if property.name == &"clip":
		property.hint = PROPERTY_HINT_ENUM
		property.hint_string = ",".join(Array(clips()).map(func(each): return each.replace(",", " ").replace(":", " ")))


# A material of its own, as Godot has instance uniforms for only 256 nodes in Compatibility. It goes straight to
# the renderer, so that it is never saved with the scene.
func _send() -> void:
	var own := Vector3(clip, speed - 1.0, phase)
	if not is_inside_tree() or material_override or (not _own and own == Vector3.ZERO):
		return
	if not _own:
		_own = mesh.material.lead(mesh.material.copy_with(mesh.material.shader), 0.0)
	_own.set_shader_parameter(&"ov_own", own)
	RenderingServer.instance_geometry_set_material_override(get_instance(), _own.get_rid())
