# For each sheet of sheets.json, draws copies of a scene into one picture, where a unit is a pixel.
# Prints the texture memory that loading the scene takes.
extends SceneTree

const DEPTH := 2000.0


func texture_bytes() -> int:
	return RenderingServer.get_rendering_info(RenderingServer.RENDERING_INFO_TEXTURE_MEM_USED)


func _initialize() -> void:
	var viewport := SubViewport.new()
	viewport.transparent_bg = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var camera := Camera3D.new()
	camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	camera.far = DEPTH
	viewport.add_child(camera)
	root.add_child(viewport)
	var kept := []  # so that nothing is freed while the next one is counted
	for sheet in JSON.parse_string(FileAccess.get_file_as_string("res://sheets.json")):
		viewport.size = Vector2i(sheet.size[0], sheet.size[1])
		camera.size = sheet.size[1]
		camera.position = Vector3(sheet.size[0], -sheet.size[1], DEPTH) / 2
		for frame in 5:  # until the viewport has all its own textures
			await RenderingServer.frame_post_draw
		var before := texture_bytes()
		var scene: PackedScene = load(sheet.scene)
		kept.append(scene)
		await RenderingServer.frame_post_draw
		print("bytes ", texture_bytes() - before)
		var group := Node3D.new()
		for columns in sheet.places:
			var node: Node3D = scene.instantiate()
			var axes: Array = columns.map(func(v): return Vector3(v[0], v[1], v[2]))
			node.transform = Transform3D(axes[0], axes[1], axes[2], axes[3])
			group.add_child(node)
		viewport.add_child(group)
		for frame in 2:
			await RenderingServer.frame_post_draw
		viewport.get_texture().get_image().save_png(sheet.picture)
		group.free()
	quit()
