/* Orthographic pictures of an impostor, unlit, in the layers that a bake's renderers give. */

void main()
{
  out_albedo = out_normal = vec4(0.0);
  for (int index = 0; index < samples; index++) {
    vec2 pixel = floor(gl_FragCoord.xy) + texelFetch(positions, ivec2(index, 0), 0).xy;
    vec3 position = picture_corner + picture_across * pixel.x + picture_down * pixel.y;
    if (dot(position, position) < 1.0) {
      OvSurface surface = SAMPLE;
      out_albedo += vec4(surface.albedo, 1.0) * surface.alpha / float(samples);
      out_normal += vec4(surface.normal, surface.height * 0.5 + 0.5) * surface.alpha / float(samples);
    }
  }
}
