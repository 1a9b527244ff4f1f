# Prints, for each map that a material uses, whether it is compressed and the bytes of all its mip levels.
extends SceneTree


func _initialize() -> void:
	var material: ShaderMaterial = load(OS.get_cmdline_user_args()[0])
	for kind in ["albedo", "normal", "orm", "emission", "translucency"]:
		var image: Image = material.get_shader_parameter(kind + "_map").get_image()
		print("map ", kind, " ", image.is_compressed() and image.has_mipmaps(), " ", image.get_data().size())
	quit()
