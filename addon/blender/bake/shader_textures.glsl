/* textureLod with trilinear filtering and clamped edges, for the mip levels that `stacked` lays out. */

vec4 trilinear(sampler2D map, ivec2 full, vec2 uv, float lod)
{
  lod = min(lod, float(findMSB(min(full.x, full.y))));
  vec4 sum = vec4(0.0);
  for (int level = int(lod); float(level) < lod + 1.0; level++) {
    ivec2 size = full >> level;
    ivec2 start = level == 0 ? ivec2(0) : ivec2(full.x - (full.x >> (level - 1)), full.y);
    vec2 place = clamp(uv * vec2(size) - 0.5, vec2(0.0), vec2(size - 1));
    ivec2 low = start + ivec2(place);
    ivec2 high = min(low + 1, start + size - 1);
    vec2 t = fract(place);
    vec4 upper = mix(texelFetch(map, low, 0), texelFetch(map, ivec2(high.x, low.y), 0), t.x);
    vec4 lower = mix(texelFetch(map, ivec2(low.x, high.y), 0), texelFetch(map, high, 0), t.x);
    sum += mix(upper, lower, t.y) * (1.0 - abs(lod - float(level)));
  }
  return sum;
}
