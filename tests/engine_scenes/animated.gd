# Plays signal/ from the front, with its shadow on a wall. Each case of cases.json is saved as <index>.png.
extends SceneTree


func subject(case: Dictionary) -> Node3D:
	var own: Array = case.get("own", [0, 1, 0])
	if case.get("instanced", false):
		var many := MultiMeshInstance3D.new()
		many.multimesh = MultiMesh.new()
		many.multimesh.transform_format = MultiMesh.TRANSFORM_3D
		many.multimesh.use_custom_data = true
		many.multimesh.mesh = load("res://signal/signal_card.tres")
		many.multimesh.instance_count = 2
		many.multimesh.set_instance_transform(0, Transform3D(Basis(), Vector3(-9, 0, 0)))
		many.multimesh.set_instance_transform(1, Transform3D())
		many.multimesh.set_instance_custom_data(1, Color(own[0], own[1] - 1, own[2], 0))
		return many
	var one: Node3D = load("res://signal/signal.tscn").instantiate()
	one.clip = own[0]
	one.speed = own[1]
	one.phase = own[2]
	prints("clips", one.clips())
	return one


func _initialize() -> void:
	var viewport := SubViewport.new()
	viewport.size = Vector2i(256, 128)
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var camera := Camera3D.new()
	camera.set_orthogonal(3.4, 0.5, 30)
	camera.position = Vector3(1.7, 1.5, 8)
	var sun := DirectionalLight3D.new()
	sun.shadow_enabled = true
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	sun.basis = Basis.looking_at(Vector3(3, 0, -12))
	var wall := MeshInstance3D.new()
	wall.mesh = QuadMesh.new()
	wall.mesh.size = Vector2(30, 30)
	wall.position.z = -11.5
	for node in [camera, sun, wall]:
		viewport.add_child(node)
	root.add_child(viewport)
	var material: ShaderMaterial = load("res://signal/signal.tres")
	var cases: Array = JSON.parse_string(FileAccess.get_file_as_string("res://cases.json"))
	var node: Node3D
	for index in cases.size():
		var case: Dictionary = cases[index]
		if case:  # an empty one is the next frame of the last
			for key: String in case.material:
				material.set_shader_parameter(key, case.material[key])
			if node:
				node.free()
			node = subject(case)
			viewport.add_child(node)
			await RenderingServer.frame_post_draw
		await RenderingServer.frame_post_draw
		viewport.get_texture().get_image().save_png("res://%d.png" % index)
	quit()
