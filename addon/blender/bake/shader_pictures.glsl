/* Orthographic pictures of an impostor, in the layers that a bake's renderers give, and the sunlight that it takes. */

bool is_on_card(OvPose pose, vec3 position)
{
  float least = 0.0, most = 0.0;
  vec3 start = ov_card(pose, float(CARD_CORNERS - 1), 0.0);
  for (int index = 0; index < CARD_CORNERS; index++) {
    vec3 end = ov_card(pose, float(index), 0.0);
    float side = dot(cross(end - start, position - start), towards);
    least = min(least, side);
    most = max(most, side);
    start = end;
  }
  return min(-least, most) < 1e-6;
}

void main()
{
  OvPose pose;
  pose.x = vec3(1.0, 0.0, 0.0);
  pose.y = vec3(0.0, 1.0, 0.0);
  pose.z = vec3(0.0, 0.0, 1.0);
  pose.camera = pose.backward = towards;
  pose.parallel = 1.0;
  vec3 position = picture_corner + picture_across * gl_FragCoord.x + picture_down * gl_FragCoord.y;
  out_albedo = out_normal = out_sunlight = vec4(0.0);
  if (is_on_card(pose, position)) {
    OvHit hit = ov_shade(pose, position, picture_across, picture_down, QUALITY, 0.0);
    if (hit.margin >= 0.0) {
      out_albedo = vec4(hit.albedo, 1.0);
      out_normal = vec4(hit.normal, dot(hit.offset, towards) * 0.5 + 0.5);
      if (is_lit != 0) {
        vec4 sunlight = vec4(0.0);
        for (int index = 0; index < 4; index++) {
          vec3 sun = SUN(index);
          sunlight[index] = ov_mean_cosine(hit.normal, hit.flatness, towards, sun) * ov_unshadowed(pose, hit, sun);
        }
        out_sunlight = sunlight;
      }
    }
  }
}
