# Edits the impostor in res://used/ as a user would, and has Godot save each of its resources again.
extends SceneTree


func _initialize() -> void:
	var title: String = OS.get_cmdline_user_args()[0]
	var stem := "res://used/%s/godot/%s" % [title, title]
	var material: ShaderMaterial = load(stem + ".tres")
	material.set_shader_parameter("quality", 0)
	ResourceSaver.save(material)
	var card: PlaneMesh = load(stem + "_card.tres")
	card.resource_name = "Mine"
	ResourceSaver.save(card)
	for ending in [".tscn", "_lod.tscn"]:
		var node: Node = load(stem + ending).instantiate(PackedScene.GEN_EDIT_STATE_MAIN)
		if ending == "_lod.tscn":
			var near := MeshInstance3D.new()
			near.mesh = SphereMesh.new()
			node.get_node("Near").add_child(near)
			near.owner = node
		var scene := PackedScene.new()
		scene.pack(node)
		ResourceSaver.save(scene, stem + ending)
		node.free()
	quit()
