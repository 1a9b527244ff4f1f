# Renders each shot of shots.json to <index>.png with its counts in <index>.json, and prints the time of any
# that has `frames`.
extends SceneTree

var viewport := SubViewport.new()
var camera := Camera3D.new()
var sun := DirectionalLight3D.new()
var lamp := OmniLight3D.new()
var ground := MeshInstance3D.new()
var kept := {}  # scenes, so that their shaders are compiled once
var undo: Array[Callable] = []


func vector(values: Array) -> Vector3:
	return Vector3(values[0], values[1], values[2])


func colour(values: Array) -> Color:
	return Color(values[0], values[1], values[2])


func placement(values: Array) -> Transform3D:
	var basis := Basis.from_euler(vector(values[1]), EULER_ORDER_XYZ) * Basis.from_scale(vector(values[2]))
	return Transform3D(basis, vector(values[0]))


func scene(path: String) -> PackedScene:
	return kept.get_or_add(path, load(path))


func set_parameters(material: ShaderMaterial, values: Dictionary) -> void:
	for key: String in values:
		undo.append(material.set_shader_parameter.bind(key, material.get_shader_parameter(key)))
		material.set_shader_parameter(key, colour(values[key]) if values[key] is Array else values[key])


func one(shot: Dictionary, place: Array) -> Node3D:
	var node: Node3D = scene(shot.scene).instantiate()
	node.transform = placement(place)
	if shot.has("near"):
		node.get_node("Near").add_child(scene(shot.near).instantiate())
	if shot.has("distance"):
		node.get_node("Far").visibility_range_begin = shot.distance
	if shot.has("model"):
		node.get_node("Mesh").model = scene(shot.model)
	if shot.has("hidden"):
		node.get_node(shot.hidden).hide()
	if shot.has("quality"):
		set_parameters(node.mesh.material, {"quality": int(shot.quality)})
	return node


func many(mesh: Mesh, transforms: Array) -> MultiMeshInstance3D:
	var node := MultiMeshInstance3D.new()
	node.multimesh = MultiMesh.new()
	node.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	node.multimesh.mesh = mesh
	node.multimesh.instance_count = transforms.size()
	for index in transforms.size():
		node.multimesh.set_instance_transform(index, transforms[index])
	return node


func instanced(shot: Dictionary) -> Array:
	var node := one(shot, [[0, 0, 0], [0, 0, 0], [1, 1, 1]])
	var result := []
	for part in [node] if node is MeshInstance3D else node.find_children("*", "MeshInstance3D"):
		var own: Transform3D = part.transform
		if part.get_parent() is Node3D:
			own = part.get_parent().transform * own
		result.append(many(part.mesh, shot.places.map(func(place): return placement(place) * own)))
	node.free()
	return result


func scatter(shot: Dictionary) -> Node3D:
	var node: Node3D = scene(shot.scene).instantiate()
	if shot.has("plants"):
		node.plants.assign(shot.plants.map(scene))
	for key: String in shot.scatter:
		var value: Variant = shot.scatter[key]
		node.set(key, Vector2(value[0], value[1]) if node.get(key) is Vector2 else value)
	if shot.has("places"):
		node.place(shot.places.map(placement), shot.get("species", []), shot.get("colours", []).map(colour))
	return node


# What a scatter would sow, as meshes with standard materials: a MultiMesh for each species and chunk.
func plain_meshes(source: Node3D) -> Node3D:
	var group := Node3D.new()
	var placed: Dictionary = source.Sowing.sown(source, source.plants)
	for kind in source.plants.size():
		var model := scene(source.plants[kind].resource_path.replace("_lod.tscn", "_mesh.glb")).instantiate()
		var members := range(placed.species.size()).filter(func(index): return placed.species[index] == kind)
		var sides := Vector3(source.chunk_size, INF, source.chunk_size)
		for indices: Array in source.Batches._cells(placed.transforms, members, sides).values():
			var node := many(model.get_child(0).mesh, indices.map(func(index): return placed.transforms[index]))
			node.visibility_range_end = source.view_distance + source.chunk_size / sqrt(2)
			group.add_child(node)
		model.free()
	source.free()
	return group


func subject(shot: Dictionary) -> Node3D:
	var group := Node3D.new()
	if shot.has("scatter"):
		group.add_child(plain_meshes(scatter(shot)) if shot.has("plain_meshes") else scatter(shot))
	elif shot.get("instanced", false):
		instanced(shot).map(group.add_child)
	elif shot.has("scenes"):
		for index in shot.places.size():
			group.add_child(one({"scene": shot.scenes[shot.species[index]]}, shot.places[index]))
	else:
		for place: Array in shot.places:
			group.add_child(one(shot, place))
	if shot.has("shadows_only"):
		for part in group.find_children("*", "MeshInstance3D", true, false):
			part.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY
	group.scale = Vector3.ONE * shot.get("scale", 1)
	return group


func stage(shot: Dictionary) -> void:
	viewport.size = Vector2i(shot.size[0], shot.size[1])
	camera.projection = Camera3D.PROJECTION_ORTHOGONAL if shot.has("ortho") else Camera3D.PROJECTION_PERSPECTIVE
	camera.size = shot.get("ortho", 1)
	camera.fov = shot.get("fov", 30)
	camera.near = 0.5
	camera.look_at_from_position(vector(shot.eye), vector(shot.target))
	var is_overcast: bool = not shot.sun
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_SKY if is_overcast else Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.4, 0.4, 0.4) * shot.get("ambient", 1)
	if is_overcast and not camera.environment.sky:
		camera.environment.sky = Sky.new()
		camera.environment.sky.radiance_size = Sky.RADIANCE_SIZE_32
		camera.environment.sky.process_mode = Sky.PROCESS_MODE_QUALITY
		camera.environment.sky.sky_material = ProceduralSkyMaterial.new()
		camera.environment.sky.sky_material.sky_top_color = Color.WHITE
	sun.visible = not is_overcast and not shot.has("lamp")
	lamp.visible = shot.has("lamp")
	if shot.sun:
		sun.look_at_from_position(vector(shot.sun), Vector3.ZERO)
		lamp.position = vector(shot.sun)
	sun.shadow_enabled = shot.get("shadows", false)
	lamp.shadow_enabled = sun.shadow_enabled
	sun.directional_shadow_max_distance = shot.get("shadow_reach", 40)
	sun.directional_shadow_mode = shot.get("splits", DirectionalLight3D.SHADOW_ORTHOGONAL)
	RenderingServer.directional_shadow_atlas_set_size(shot.get("shadow_size", 2048), true)
	ground.visible = shot.has("ground")
	ground.position.y = shot.get("ground", 0)
	for path: String in shot.get("materials", {}):
		set_parameters(load(path), shot.materials[path])


func counts(seconds_to_build: float) -> Dictionary:
	var kind := Viewport.RENDER_INFO_TYPE_VISIBLE
	return {
		"seconds_to_build": seconds_to_build,
		"draw_calls": viewport.get_render_info(kind, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME),
		"primitives": viewport.get_render_info(kind, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME),
	}


func _initialize() -> void:
	var shots: Array = JSON.parse_string(FileAccess.get_file_as_string("res://shots.json"))
	Engine.time_scale = 0  # so that the wind is the same in every shot
	viewport.transparent_bg = true
	viewport.own_world_3d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	camera.environment = Environment.new()
	lamp.omni_range = 60
	lamp.omni_attenuation = 0
	ground.mesh = PlaneMesh.new()
	ground.mesh.size = Vector2(2000, 2000)
	ground.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	for node in [camera, sun, lamp, ground]:
		viewport.add_child(node)
	root.add_child(viewport)
	await process_frame
	for index in shots.size():
		var shot: Dictionary = shots[index]
		var started := Time.get_ticks_usec()
		var node := subject(shot)
		viewport.add_child(node)
		stage(shot)
		await RenderingServer.frame_pre_draw
		var seconds_to_build := (Time.get_ticks_usec() - started) / 1e6
		for frame in 2:
			await RenderingServer.frame_post_draw
		var picture := viewport.get_texture().get_image()
		var side: int = shot.get("crop", picture.get_width())
		picture.get_region(Rect2i((picture.get_width() - side) / 2, 0, side, picture.get_height())).save_png("res://%d.png" % index)
		FileAccess.open("res://%d.json" % index, FileAccess.WRITE).store_string(JSON.stringify(counts(seconds_to_build)))
		if shot.has("frames"):
			started = Time.get_ticks_usec()
			for frame in int(shot.frames):
				await RenderingServer.frame_post_draw
				viewport.get_texture().get_image()
			print("milliseconds ", (Time.get_ticks_usec() - started) / 1000.0 / shot.frames)
		node.free()
		while undo:
			undo.pop_back().call()
	quit()
