# An Octaview impostor's material. It gives the shader the latest bake, and passes its own parameters on to
# the materials that fade, so that the mesh and the impostor always look alike. MIT licence: see LICENSE.txt.
@tool
extends ShaderMaterial

signal parameter_changed(key: StringName, value: Variant)

const Suns := preload("octaview_suns.gd")
## The cross-fade reaches this share of the switch distance to either side of it.
const FADE_MARGIN := $margin
## The parameters in which the species of one draw call may differ, and how many species that takes.
const DEFAULTS := {$defaults}
const MOST_SPECIES := $most_species
const _CHECKS_PER_FRAME := 16

@export var bake: Resource:
	set(value):
		bake = value
		_follow_shader()
		_send(&"ov_table", _table())

var _keys: Array[StringName] = []
var _followed: Shader
var _common: Shader
var _sent := {}
var _made := {}
var _checks: Array[Callable] = []
var _next_check := 0


func _init() -> void:
	_start.call_deferred()  # a resource may be loaded on another thread


## The shader's parameters. Nothing tells of a change to one, so they are compared before every frame.
func parameters() -> Dictionary:
	_follow_shader()
	var values := DEFAULTS.duplicate()
	for key in _keys:
		var value: Variant = null if key.begins_with("ov_") else get_shader_parameter(key)
		if value != null or key not in DEFAULTS:
			values[key] = value
	values.erase(&"ov_fade_distance")
	values[&"ov_table"] = _table()
	return values.merged(Suns.parameters(), true)


## Makes another material take this one's parameters from now on, and fade at that distance.
func lead(follower: ShaderMaterial, distance: float) -> ShaderMaterial:
	var values := parameters()
	for key: StringName in values:
		follower.set_shader_parameter(key, values[key])
	follower.set_shader_parameter(&"ov_center", bake.get_meta(&"center"))
	follower.set_shader_parameter(&"ov_fade_distance", distance)
	parameter_changed.connect(follower.set_shader_parameter)
	return follower


## This impostor, fading in at that distance.
func fading_in(distance: float) -> ShaderMaterial:
	_follow_shader()
	return shared([shader, distance], func(): return lead(copy_with(_common), distance))


func copy_with(other_shader: Shader) -> ShaderMaterial:
	var copy := ShaderMaterial.new()
	copy.shader = other_shader
	copy.next_pass = next_pass
	copy.render_priority = render_priority
	return copy


## What `make` gave for that key, for as long as anything holds it.
func shared(key: Array, make: Callable) -> Resource:
	key = key.map(func(part): return part.get_instance_id() if part is Object else part)
	var found: Resource = _made[key].get_ref() if key in _made else null
	if not found:
		found = make.call()
		_made[key] = weakref(found)
	return found


## Has that called now and then, in turn with the others, so that thousands cost no more than a few.
func check_in_turn(check: Callable) -> void:
	_checks.append(check)


## The shader with those names defined. All folders share one for each text, so that it is compiled once.
static func variant(original: Shader, defines: PackedStringArray) -> Shader:
	var heading := "".join(Array(defines).map(func(each): return "#define %s\n" % each))
	var folder := original.resource_path.get_base_dir()
	var includes := RegEx.create_from_string('#include "(\\./[^"]*)"').search_all(original.code)
	var code := heading + original.code
	var key := [code.md5_text()]
	for found in includes:
		var path := folder.path_join(found.get_string(1)).simplify_path()
		code = code.replace(found.get_string(), '#include "%s"' % path)
		key.append((load(path) as ShaderInclude).code.md5_text())
	var known: Dictionary = Engine.get_meta(&"octaview_shaders", {})
	var result: Shader = instance_from_id(known.get(key, 0))
	if not result:
		result = Shader.new() if defines else original
		if defines:
			result.code = code
		known[key] = result.get_instance_id()
		Engine.set_meta(&"octaview_shaders", known)
	return result


# A game draws with the first copy of this shader that it has loaded. The editor shows each folder's own.
func _follow_shader() -> void:
	if shader == _followed:
		return
	_followed = shader
	_common = variant(shader, []) if shader and not Engine.is_editor_hint() else shader
	_keys.assign(_common.get_shader_uniform_list().map(func(each): return each.name) if shader else [])
	if _common != shader:
		RenderingServer.material_set_shader(get_rid(), _common.get_rid())


func _table() -> PackedFloat32Array:
	return PackedFloat32Array(bake.get_meta(&"table") if bake else [])


# Straight to the renderer, so that it is never saved with the material.
func _send(key: StringName, value: Variant) -> void:
	RenderingServer.material_set_param(get_rid(), key, value)


func _start() -> void:
	RenderingServer.frame_pre_draw.connect(_before_frame)


func _before_frame() -> void:
	var values := parameters()
	if values != _sent:
		for key: StringName in values:
			if [values[key]] != [_sent.get(key)]:
				parameter_changed.emit(key, values[key])
				if key.begins_with("ov_"):
					_send(key, values[key])
		_sent = values
	for turn in mini(_checks.size(), _CHECKS_PER_FRAME):
		_next_check = (_next_check + 1) % _checks.size()
		if _checks[_next_check].is_valid():
			_checks[_next_check].call()
		else:
			_checks[_next_check] = _checks[-1]
			_checks.pop_back()
