# Draws a crowd as crowd.json says, and prints the milliseconds of a frame.
extends SceneTree


func skinned(job: Dictionary, places: Array) -> Node3D:
	var crowd := Node3D.new()
	var scene: PackedScene = load("res://model.glb")
	root.add_child(crowd)
	for place: Array in places:
		var one: Node3D = scene.instantiate()
		one.transform = placement(job, place)
		crowd.add_child(one)
		var player: AnimationPlayer = one.find_children("*", "AnimationPlayer")[0]
		player.get_animation(job.action).loop_mode = Animation.LOOP_LINEAR
		player.play(job.action)
		player.seek(place[3] * player.current_animation_length)
	return crowd


func impostors(job: Dictionary, places: Array, quality: int) -> Node3D:
	var crowd := MultiMeshInstance3D.new()
	crowd.multimesh = MultiMesh.new()
	crowd.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	crowd.multimesh.use_custom_data = true
	crowd.multimesh.mesh = load("res://impostor/%s_card.tres" % job.name)
	crowd.multimesh.mesh.material.set_shader_parameter("quality", quality)
	crowd.multimesh.instance_count = places.size()
	for index in places.size():
		crowd.multimesh.set_instance_transform(index, placement(job, places[index]))
		crowd.multimesh.set_instance_custom_data(index, Color(0, 0, places[index][3], 0))
	root.add_child(crowd)
	return crowd


func placement(job: Dictionary, place: Array) -> Transform3D:
	return Transform3D(Basis(Vector3.UP, place[2]).scaled(Vector3.ONE * job.scale), Vector3(place[0], 0, place[1]))


func _initialize() -> void:
	var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://crowd.json"))
	var camera := Camera3D.new()
	camera.fov = job.fov
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.6, 0.6, 0.6)
	camera.look_at_from_position(Vector3(0, job.eye[0], job.eye[1]), Vector3(0, 0, job.target))
	var sun := DirectionalLight3D.new()
	sun.look_at_from_position(Vector3(-2, 3, 2), Vector3.ZERO)
	RenderingServer.set_default_clear_color(Color(0.35, 0.45, 0.3))
	root.add_child(camera)
	root.add_child(sun)
	await process_frame
	for kind: String in job.kinds:
		var crowd := skinned(job, job.places) if job.kinds[kind] < 0 else impostors(job, job.places, job.kinds[kind])
		await create_timer(1.0).timeout  # of scene time: several frames, in which Godot compiles in the background
		await RenderingServer.frame_post_draw
		root.get_texture().get_image()
		var started := Time.get_ticks_usec()
		for frame in job.frames:
			await RenderingServer.frame_post_draw
			root.get_texture().get_image()
		print("milliseconds ", (Time.get_ticks_usec() - started) / 1000.0 / job.frames)
		root.get_texture().get_image().save_png("res://%s.png" % kind)
		crowd.free()
	quit()
