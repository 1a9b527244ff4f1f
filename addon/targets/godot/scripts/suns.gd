# Finds the sun that casts shadows, of which Compatibility tells a shader too little. MIT licence: see LICENSE.txt.
@tool
extends RefCounted

const _NONE := {&"ov_sun": Vector3.ZERO, &"ov_shadow_reach": Vector2(80, 100)}

var _suns: Array[int] = []


## For the shader: the direction to it, and the distances at which its shadows start to fade, and are gone.
static func parameters() -> Dictionary:
	var tree := Engine.get_main_loop() as SceneTree
	if not tree or not tree.root or RenderingServer.get_current_rendering_method() != "gl_compatibility":
		return _NONE
	if not tree.has_meta(&"octaview_suns"):  # one for all folders
		var watcher := new()
		tree.set_meta(&"octaview_suns", watcher)
		tree.node_added.connect(watcher._note)
		for sun in tree.root.find_children("*", "DirectionalLight3D", true, false):
			watcher._note(sun)
	var sun: DirectionalLight3D = tree.get_meta(&"octaview_suns")._chosen(tree.root.world_3d)
	if not sun:
		return _NONE
	var end := sun.directional_shadow_max_distance
	return {
		&"ov_sun": sun.global_basis.z.normalized(),
		&"ov_shadow_reach": Vector2(minf(sun.directional_shadow_fade_start, 0.999), 1) * (end if end > 0 else 1e9),
	}


func _note(node: Node) -> void:
	if node is DirectionalLight3D and node.get_instance_id() not in _suns:
		_suns.assign(_suns.filter(is_instance_id_valid) + [node.get_instance_id()])


# The first in that world, or else the latest in any.
func _chosen(world: World3D) -> DirectionalLight3D:
	var found: DirectionalLight3D
	for id in _suns:
		var sun := instance_from_id(id) as DirectionalLight3D
		if sun and sun.is_inside_tree() and sun.is_visible_in_tree() and sun.shadow_enabled:
			found = sun
			if sun.get_world_3d() == world:
				break
	return found
