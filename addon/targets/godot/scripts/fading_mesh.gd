# Turns a model into one mesh that fades out as an Octaview impostor fades in. MIT licence: see LICENSE.txt.
@tool
extends RefCounted

const Species := preload("octaview_material.gd")
const _CHANNELS: Array[Vector4] = [
	Vector4(1, 0, 0, 0), Vector4(0, 1, 0, 0), Vector4(0, 0, 1, 0), Vector4(0, 0, 0, 1), Vector4(1, 1, 1, 0) / 3
]
const _NEAREST := [
	BaseMaterial3D.TEXTURE_FILTER_NEAREST,
	BaseMaterial3D.TEXTURE_FILTER_NEAREST_WITH_MIPMAPS,
	BaseMaterial3D.TEXTURE_FILTER_NEAREST_WITH_MIPMAPS_ANISOTROPIC,
]


## `species` is the impostor's material. Gives null if the model has no mesh.
static func of(model: PackedScene, shader: Shader, species: Material, distance: float) -> ArrayMesh:
	var root := model.instantiate()
	var parts := root.find_children("*", "MeshInstance3D", true, false) + ([root] if root is MeshInstance3D else [])
	var mesh := ArrayMesh.new()
	for part: MeshInstance3D in parts.filter(func(each): return each.mesh and each.visible):
		var place := Transform3D()
		var node: Node = part
		while node:
			place = node.transform * place if node is Node3D else place
			node = node.get_parent()
		var is_whole := parts.size() == 1 and part.mesh is ArrayMesh and place.is_equal_approx(Transform3D())
		var first := mesh.get_surface_count()
		if is_whole:  # which keeps any LODs
			mesh = part.mesh.duplicate()
		for surface in part.mesh.get_surface_count():
			if not is_whole:
				var tool := SurfaceTool.new()
				tool.append_from(part.mesh, surface, place)
				tool.commit(mesh)
			var material := _converted(part.get_active_material(surface), shader)
			mesh.surface_set_material(first + surface, species.lead(material, distance))
	root.free()
	mesh.shadow_mesh = null
	return mesh if mesh.get_surface_count() else null


static func _converted(material: Material, shader: Shader) -> ShaderMaterial:
	if material is ShaderMaterial:
		return material.duplicate()
	var source: BaseMaterial3D = material if material is BaseMaterial3D else StandardMaterial3D.new()
	var maps := _maps(source)
	var transparency := source.transparency
	var is_cut_out := transparency in [source.TRANSPARENCY_ALPHA_SCISSOR, source.TRANSPARENCY_ALPHA_HASH]
	var features := {
		"OV_ONE_SIDED": source.cull_mode == source.CULL_BACK,
		"OV_BLENDED": transparency != source.TRANSPARENCY_DISABLED and not is_cut_out,
		"OV_NEAREST": source.texture_filter in _NEAREST,
		"OV_CLAMPED": not source.texture_repeat,
		"OV_NORMAL_MAP": maps.normal != null,
		"OV_MORE_MAPS": maps.emission or maps.roughness or maps.metallic or maps.ao,
	}
	var result := ShaderMaterial.new()
	result.shader = Species.variant(shader, features.keys().filter(func(name): return features[name]))
	var is_orm := source is ORMMaterial3D
	var albedo := source.albedo_color.srgb_to_linear()
	var gain: Array = source.get_meta(&"extras", {}).get("mip_gain", [1, 1, 1, 1])
	var values := {
		"mip_gain": Vector4(gain[0], gain[1], gain[2], gain[3]),
		"albedo_factor": Vector4(albedo.r, albedo.g, albedo.b, albedo.a),
		"alpha_threshold": source.alpha_scissor_threshold if is_cut_out else 0.0,
		"backlight_factor": _backlight(source),
		"emission_factor": _emission(source),
		"roughness_factor": 1.0 if is_orm else source.roughness,
		"metallic_factor": 1.0 if is_orm else source.metallic,
		"normal_scale": source.normal_scale,
		"ao_channel": _CHANNELS[0 if is_orm else source.ao_texture_channel],
		"roughness_channel": _CHANNELS[1 if is_orm else source.roughness_texture_channel],
		"metallic_channel": _CHANNELS[2 if is_orm else source.metallic_texture_channel],
		"uv_scale_offset": Vector4(source.uv1_scale.x, source.uv1_scale.y, source.uv1_offset.x, source.uv1_offset.y),
	}
	for key: String in values:
		result.set_shader_parameter(key, values[key])
	for kind: String in maps:
		result.set_shader_parameter(kind + "_texture", maps[kind])
	return result


static func _maps(source: BaseMaterial3D) -> Dictionary:
	var orm := source.orm_texture if source is ORMMaterial3D else null
	return {
		"albedo": source.albedo_texture,
		"normal": source.normal_texture if source.normal_enabled else null,
		"emission": source.emission_texture if source.emission_enabled else null,
		"roughness": orm if orm else source.roughness_texture,
		"metallic": orm if orm else source.metallic_texture,
		"ao": (orm if orm else source.ao_texture) if source.ao_enabled else null,
	}


static func _emission(source: BaseMaterial3D) -> Vector3:
	var adds_map := source.emission_texture and source.emission_operator == source.EMISSION_OP_ADD
	var colour := Color.WHITE if adds_map else source.emission
	return _linear(colour) * source.emission_energy_multiplier if source.emission_enabled else Vector3.ZERO


# Godot's glTF import has no translucency, so Octaview's mesh gives it among a material's extras.
static func _backlight(source: BaseMaterial3D) -> Vector3:
	var given: Array = source.get_meta(&"extras", {}).get("backlight", [0, 0, 0])
	return _linear(source.backlight) if source.backlight_enabled else Vector3(given[0], given[1], given[2])


static func _linear(colour: Color) -> Vector3:
	colour = colour.srgb_to_linear()
	return Vector3(colour.r, colour.g, colour.b)
