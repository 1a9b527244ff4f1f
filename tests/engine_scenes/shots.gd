# Renders each shot of shots.json to <index>.png, and prints the time of any that has `frames`.
extends SceneTree


func vector(values: Array) -> Vector3:
	return Vector3(values[0], values[1], values[2])


func placement(values: Array) -> Transform3D:
	var basis := Basis.from_euler(vector(values[1]), EULER_ORDER_XYZ) * Basis.from_scale(vector(values[2]))
	return Transform3D(basis, vector(values[0]))


func subject(shot: Dictionary) -> Node3D:
	var node: Node3D = load(shot.scene).instantiate()
	if shot.has("near"):
		node.get_node("Near").add_child(load(shot.near).instantiate())
	if shot.has("quality"):
		node.mesh.material.set_shader_parameter("quality", int(shot.quality))
	if not shot.get("instanced", false):
		node.transform = placement(shot.places[0])
		return node
	var group := Node3D.new()
	for part in [node] if node is MeshInstance3D else node.find_children("*", "MeshInstance3D"):
		var many := MultiMeshInstance3D.new()
		many.multimesh = MultiMesh.new()
		many.multimesh.transform_format = MultiMesh.TRANSFORM_3D
		many.multimesh.mesh = part.mesh
		many.multimesh.instance_count = shot.places.size()
		var own: Transform3D = part.transform
		if part.get_parent() is Node3D:
			own = part.get_parent().transform * own
		for index in shot.places.size():
			many.multimesh.set_instance_transform(index, placement(shot.places[index]) * own)
		group.add_child(many)
	node.free()
	return group


func _initialize() -> void:
	var shots: Array = JSON.parse_string(FileAccess.get_file_as_string("res://shots.json"))
	var viewport := SubViewport.new()
	viewport.transparent_bg = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var camera := Camera3D.new()
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.4, 0.4, 0.4)
	var sun := DirectionalLight3D.new()
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	sun.directional_shadow_max_distance = 40
	var ground := MeshInstance3D.new()
	ground.mesh = PlaneMesh.new()
	ground.mesh.size = Vector2(2000, 2000)
	ground.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	for node in [camera, sun, ground]:
		viewport.add_child(node)
	root.add_child(viewport)
	await process_frame
	for index in shots.size():
		var shot: Dictionary = shots[index]
		var node := subject(shot)
		viewport.add_child(node)
		viewport.size = Vector2i(shot.size[0], shot.size[1])
		camera.projection = Camera3D.PROJECTION_ORTHOGONAL if shot.has("ortho") else Camera3D.PROJECTION_PERSPECTIVE
		camera.size = shot.get("ortho", 1)
		camera.fov = 30
		camera.near = 0.5
		camera.look_at_from_position(vector(shot.eye), vector(shot.target))
		sun.look_at_from_position(vector(shot.sun), Vector3.ZERO)
		sun.shadow_enabled = shot.get("shadows", false)
		ground.visible = shot.has("ground")
		ground.position.y = shot.get("ground", 0)
		for frame in 2:
			await RenderingServer.frame_post_draw
		viewport.get_texture().get_image().save_png("res://%d.png" % index)
		if shot.has("frames"):
			var started := Time.get_ticks_usec()
			for frame in int(shot.frames):
				await RenderingServer.frame_post_draw
				viewport.get_texture().get_image()
			print("milliseconds ", (Time.get_ticks_usec() - started) / 1000.0 / shot.frames)
		node.free()
	quit()
