
uniform vec3 ov_center;

// A material's alpha test, as the artist's cutoff moves it. It stays 0 where nothing is cut out.
float ov_threshold(float own) {
  return own > 0.0 ? mix(max(own * 2.0 * min(alpha_cutoff, 0.5), 0.002), 1.0, max(2.0 * alpha_cutoff - 1.0, 0.0)) : 0.0;
}

// Godot averages mip levels in sRGB, so a detailed texture darkens with distance where its impostor does not.
// `gain` makes up for that where a pixel is gain.w wide in the mesh's own units.
vec3 ov_mip_gain(vec4 gain, vec3 vertex, float size, mat4 projection, float rows) {
  float pixel = 2.0 * mix(abs(vertex.z), 1.0, projection[3][3]) / (abs(projection[1][1]) * rows * size);
  return mix(vec3(1.0), gain.rgb, min(pixel / gain.w, 1.2));
}
