# Finds where the sun's shadows end, which Compatibility does not tell a shader. MIT licence: see LICENSE.txt.
@tool
extends RefCounted

const _USUAL_REACH := Vector2(80, 100)

var _suns: Array[int] = []


## The distances at which they start to fade, and are gone.
static func shadow_reach() -> Vector2:
	var tree := Engine.get_main_loop() as SceneTree
	if not tree or RenderingServer.get_current_rendering_method() != "gl_compatibility":
		return _USUAL_REACH
	if not tree.has_meta(&"octaview_suns"):  # one for all folders
		var watcher := new()
		tree.set_meta(&"octaview_suns", watcher)
		tree.node_added.connect(watcher._note)
		for sun in tree.root.find_children("*", "DirectionalLight3D", true, false):
			watcher._note(sun)
	return tree.get_meta(&"octaview_suns")._reach()


func _note(node: Node) -> void:
	if node is DirectionalLight3D and node.get_instance_id() not in _suns:
		_suns.assign(_suns.filter(is_instance_id_valid) + [node.get_instance_id()])


func _reach() -> Vector2:
	for id in _suns:
		var sun := instance_from_id(id) as DirectionalLight3D
		if sun and sun.is_inside_tree() and sun.is_visible_in_tree() and sun.shadow_enabled:
			var end := sun.directional_shadow_max_distance
			return Vector2(minf(sun.directional_shadow_fade_start, 0.999), 1) * (end if end > 0 else 1e9)
	return _USUAL_REACH
