# Draws the poses that shots.json lists in a row, each with its node at (32 + 64 n, 96), and saves 0.png.
extends SceneTree


func _initialize() -> void:
	var shots: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://shots.json"))
	var viewport := SubViewport.new()
	viewport.size = Vector2i(64 * shots.poses.size(), 128)
	viewport.transparent_bg = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	root.add_child(viewport)
	var frames: SpriteFrames = load(shots.resource)
	for pose in shots.poses:
		var sprite := AnimatedSprite2D.new()
		sprite.sprite_frames = frames
		sprite.animation = pose[0]
		sprite.frame = pose[1]
		sprite.position = Vector2(32 + 64 * viewport.get_child_count(), 96)
		sprite.scale *= shots.scale
		viewport.add_child(sprite)
		prints("plays", pose[0], frames.get_animation_speed(pose[0]), frames.get_animation_loop(pose[0]))
	await process_frame
	await RenderingServer.frame_post_draw
	viewport.get_texture().get_image().save_png("res://0.png")
	quit()
