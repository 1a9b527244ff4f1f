# Prints, as JSON, where the scatter sows its plants on a roof: x, y, z, species and the y of each one's up.
extends SceneTree


func sown(scatter: Node3D, settings: Dictionary) -> Array:
	var sowing: Script = scatter.Sowing
	for key: String in settings:
		scatter.set(key, settings[key])
	var placed: Dictionary = sowing.sown(scatter, scatter.plants)
	var rows := []
	for index in placed.transforms.size():
		var place: Transform3D = placed.transforms[index]
		rows.append([place.origin.x, place.origin.y, place.origin.z, placed.species[index], place.basis.y.normalized().y])
	return rows


func _initialize() -> void:
	await process_frame
	var roof := MeshInstance3D.new()
	roof.mesh = PrismMesh.new()  # its ridge is at x = -30, with 45 degrees to the left and 14 to the right
	roof.mesh.size = Vector3(100, 20, 100)
	roof.mesh.left_to_right = 0.2
	roof.position.y = 13
	var scatter: Node3D = load(OS.get_cmdline_user_args()[0]).instantiate()
	scatter.position.y = 3
	root.add_child(roof)
	root.add_child(scatter)
	var map := Image.create_from_data(1, 2, false, Image.FORMAT_L8, PackedByteArray([0, 255]))
	var steps := [
		{"count": 600, "ground": roof, "weights": PackedFloat32Array([3, 1])},
		{},
		{"density_map": ImageTexture.create_from_image(map), "follow_slope": 1, "steepest_slope": 50},
	]
	print("sown ", JSON.stringify(steps.map(func(settings): return sown(scatter, settings))))
	quit()
