
// What an artist sets, and the cross-fade. They need no map and no constant, so a mesh's material can take them
// too, and then looks the same on both sides of the switch. `ground` is the x and y of an instance's pivot in
// the world, in Blender's axes and in metres.

// From -1 to 1. It changes smoothly, as a mesh's shader and a card's round the same place differently.
float ov_noise(vec2 ground) {
  return sin(dot(ground, vec2(12.3, 7.9)) + 3.0 * sin(dot(ground, vec2(-5.3, 9.1))));
}

// What an instance's colour is multiplied by. `variation` makes it lighter or darker, and warmer or cooler.
vec3 ov_colour(vec3 tint, float brightness, float variation, vec2 ground) {
  vec3 change = vec3(0.4, 0.4, 0.4) * ov_noise(ground) + vec3(0.3, 0.0, -0.2) * ov_noise(vec2(ground.y, -ground.x));
  return tint * brightness * (1.0 + change * variation);
}

// How far each unit of height moves along the world's x and y, in Blender's axes. Gusts travel along x.
vec2 ov_lean(float sway, vec2 ground, float seconds) {
  float phase = seconds * 1.3 - ground.x * 0.15 + ov_noise(ground);
  return sway * vec2(0.7 * sin(phase) + 0.3 * sin(phase * 2.3), 0.4 * sin(phase * 1.7));
}

// The impostor's share of the pixels, at that distance from the camera. `margin` is a share of `switch_distance`.
float ov_far_share(float away, float switch_distance, float margin) {
  return clamp((away - switch_distance) / max(2.0 * margin * switch_distance, 0.000001) + 0.5, 0.0, 1.0);
}

// From 0 to 1, for a pixel's coordinates. The impostor shows where its share is above this, and the mesh elsewhere.
float ov_dither(vec2 pixel) {
  return fract(dot(floor(pixel), vec2(0.75487767, 0.56984029))) * 0.998 + 0.001;
}
