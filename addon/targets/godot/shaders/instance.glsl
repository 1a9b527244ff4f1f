
// What the mesh and the impostor of one instance have in common. `model` is MODEL_MATRIX.

// Compatibility takes colours in sRGB, as its textures give them. A gain multiplies their linear values.
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
vec3 ov_linear(vec3 colour) {
  return mix(colour / 12.92, pow((colour + 0.055) / 1.055, vec3(2.4)), step(0.04045, colour));
}

vec3 ov_gain(vec3 factor) {
  return pow(max(factor, 0.0), vec3(1.0 / 2.4));
}

vec3 ov_gained(vec3 colour, vec3 gain) {
  return max((colour + 0.055) * gain - 0.055, 0.0);
}
#else
vec3 ov_linear(vec3 colour) {
  return colour;
}

vec3 ov_gain(vec3 factor) {
  return factor;
}

vec3 ov_gained(vec3 colour, vec3 gain) {
  return colour * gain;
}
#endif

// In Compatibility, a MultiMesh with custom data and no colours has zeros for them.
vec4 ov_vertex_colour(vec4 colour) {
  return colour == vec4(0.0) ? vec4(1.0) : colour;
}

vec2 ov_ground(mat4 model) {
  return vec2(model[3].x, -model[3].z);
}

vec3 ov_instance_colour(mat4 model) {
  return ov_colour(ov_linear(tint), brightness, variation, ov_ground(model));
}

// The instance's axes in view space, as the wind leans them.
mat3 ov_swayed(mat3 axes, mat4 model, mat4 view, float seconds) {
  vec2 lean = ov_lean(sway, ov_ground(model), seconds);
  vec3 along = view[0].xyz * lean.x - view[2].xyz * lean.y;
  return axes + mat3(along * model[0].y, along * model[1].y, along * model[2].y);
}

// The impostor's share of the pixels. `camera` is the player's, also while a shadow is drawn.
float ov_share(mat4 model, vec3 middle, vec3 camera) {
  float size = max(length(model[0].xyz), max(length(model[1].xyz), length(model[2].xyz)));
  float away = distance((model * vec4(middle, 1.0)).xyz, camera);
  return ov_fade_distance > 0.0 ? ov_far_share(away, ov_fade_distance * size, OV_FADE_MARGIN) : 1.0;
}

// Forward+ roughens a pixel whose neighbour is dropped, which would dim highlights. So there they go four at a time.
float ov_fade_noise(vec2 pixel, bool is_shadow) {
#if CURRENT_RENDERER == RENDERER_FORWARD_PLUS
  pixel *= is_shadow ? 1.0 : 0.5;
#endif
  return ov_dither(pixel);
}
