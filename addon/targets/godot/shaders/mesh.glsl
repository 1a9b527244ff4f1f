
uniform vec3 ov_center;

// A material's alpha test, as the artist's cutoff moves it. It stays 0 where nothing is cut out.
float ov_threshold(float own) {
  return own > 0.0 ? mix(max(own * 2.0 * min(alpha_cutoff, 0.5), 0.002), 1.0, max(2.0 * alpha_cutoff - 1.0, 0.0)) : 0.0;
}
