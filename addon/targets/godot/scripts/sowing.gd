# Chooses the places of a scatter's plants. The same settings give the same places. MIT licence: see LICENSE.txt.
@tool
extends RefCounted

const Ground := preload("octaview_ground.gd")
const _TRIES := 20  # for each plant, where the ground or the density map refuses most places
const _PATCH_CONTRAST := 8.0


## Their transforms, species and colours. A null among `plants` gets none.
static func sown(scatter: Node3D, plants: Array) -> Dictionary:
	var weights := PackedFloat32Array()
	for kind in plants.size():
		var weight: float = scatter.weights[kind] if kind < scatter.weights.size() else 1.0
		weights.append(maxf(weight, 0) if plants[kind] else 0.0)
	var transforms: Array[Transform3D] = []
	var species := PackedInt32Array()
	var count: int = scatter.count if weights.count(0) < weights.size() else 0
	var size: Vector2 = scatter.size.abs()
	var scales: Vector2 = scatter.scales
	var follow_slope: float = scatter.follow_slope
	var patch_size: float = scatter.patch_size
	var least_upright := cos(deg_to_rad(scatter.steepest_slope)) - 0.0001
	var ground: Ground = Ground.new(scatter.ground, scatter, size) if scatter.ground else null
	var density := _readable(scatter.density_map)
	var random := RandomNumberGenerator.new()
	random.seed = scatter.random_seed
	var patches := FastNoiseLite.new()
	patches.seed = scatter.random_seed
	patches.frequency = 0.5
	patches.fractal_type = FastNoiseLite.FRACTAL_NONE

	for attempt in count * _TRIES:
		if transforms.size() == count:
			break
		var spot := Vector2(random.randf(), random.randf())
		if density and density.get_pixelv(Vector2i(spot * 0.99999 * Vector2(density.get_size()))).v <= random.randf():
			continue
		spot = (spot - Vector2(0.5, 0.5)) * size
		var under := ground.under(spot) if ground else Vector4(0, 1, 0, 0)
		if under.y <= 0 or under.y < least_upright:
			continue
		var up := Vector3.UP.lerp(Vector3(under.x, under.y, under.z), follow_slope).normalized()
		var axes := Basis(Quaternion(Vector3.UP, up) * Quaternion(Vector3.UP, random.randf() * TAU))
		transforms.append(Transform3D(axes * random.randf_range(scales.x, scales.y), Vector3(spot.x, under.w, spot.y)))
		species.append(random.rand_weighted(_in_patches(weights, patches, spot / patch_size) if patch_size > 0 else weights))
	if count and transforms.is_empty():
		push_warning("'%s' found no place for a plant. Check its Ground, Steepest Slope and Density Map." % scatter.name)
	return {"transforms": transforms, "species": species, "colours": PackedColorArray()}


static func _in_patches(weights: PackedFloat32Array, patches: Noise, spot: Vector2) -> PackedFloat32Array:
	var here := weights.duplicate()
	for kind in here.size():
		here[kind] *= exp(_PATCH_CONTRAST * patches.get_noise_3d(spot.x, spot.y, kind * 10.0))
	return here


static func _readable(texture: Texture2D) -> Image:
	var image := texture.get_image() if texture else null
	if image and image.is_compressed():
		image = image.duplicate()
		image.decompress()
	return image
