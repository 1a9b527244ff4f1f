/* Shader nodes that take more than one expression. They follow Cycles, also where a formula is undefined. */

float safe_over(float a, float b)
{
  return b == 0.0 ? 0.0 : a / b;
}

vec3 safe_over(vec3 a, vec3 b)
{
  return vec3(safe_over(a.x, b.x), safe_over(a.y, b.y), safe_over(a.z, b.z));
}

vec3 safe_unit(vec3 v)
{
  float squared = dot(v, v);
  return squared > 0.0 ? v * inversesqrt(squared) : v;
}

float safe_power(float a, float b)
{
  if (b == 0.0) {
    return 1.0;
  }
  if (a == 0.0 || (a < 0.0 && b != floor(b))) {
    return 0.0;
  }
  return pow(abs(a), b) * (a < 0.0 && mod(b, 2.0) != 0.0 ? -1.0 : 1.0);
}

float smooth_minimum(float a, float b, float reach)
{
  float overlap = safe_over(max(reach - abs(a - b), 0.0), reach);
  return min(a, b) - overlap * overlap * overlap * reach / 6.0;
}

vec3 srgb_decode(vec3 c)
{
  return mix(pow((c + 0.055) / 1.055, vec3(2.4)), c / 12.92, step(c, vec3(0.04045)));
}

vec3 rgb_hsv(vec3 c)
{
  float high = max(c.r, max(c.g, c.b));
  float range = high - min(c.r, min(c.g, c.b));
  float sector = c.r == high ? c.g - c.b : c.g == high ? 2.0 * range + c.b - c.r : 4.0 * range + c.r - c.g;
  return vec3(fract(safe_over(sector, 6.0 * range)), safe_over(range, high), high);
}

vec3 pure_hue(float hue)
{
  return clamp(abs(fract(hue + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0);
}

vec3 hsv_rgb(vec3 hsv)
{
  return hsv.z * mix(vec3(1.0), pure_hue(hsv.x), hsv.y);
}

vec3 rgb_hsl(vec3 c)
{
  float high = max(c.r, max(c.g, c.b));
  float low = min(c.r, min(c.g, c.b));
  float lightness = min((high + low) / 2.0, 1.0);
  return vec3(rgb_hsv(c).x, safe_over(high - low, lightness > 0.5 ? 2.0 - high - low : high + low), lightness);
}

vec3 hsl_rgb(vec3 hsl)
{
  return (pure_hue(hsl.x) - 0.5) * (1.0 - abs(2.0 * hsl.z - 1.0)) * hsl.y + hsl.z;
}

vec3 adjust_hsv(vec3 colour, float hue, float saturation, float value)
{
  vec3 hsv = rgb_hsv(colour);
  return hsv_rgb(vec3(hsv.x + hue + 0.5, clamp(hsv.y * saturation, 0.0, 1.0), hsv.z * value));
}

/* `a`, with the channels of its HSV that `which` selects taken from `b`. A grey has no hue to give. */
vec3 take_hue(vec3 a, vec3 b, vec3 which)
{
  vec3 other = rgb_hsv(b);
  return other.y == 0.0 ? a : hsv_rgb(mix(rgb_hsv(a), other, which));
}

mat3 euler_matrix(vec3 angles)
{
  vec3 s = sin(angles);
  vec3 c = cos(angles);
  return mat3(c.z, s.z, 0.0, -s.z, c.z, 0.0, 0.0, 0.0, 1.0) *
         mat3(c.y, 0.0, -s.y, 0.0, 1.0, 0.0, s.y, 0.0, c.y) *
         mat3(1.0, 0.0, 0.0, 0.0, c.x, s.x, 0.0, -s.x, c.x);
}

/* A ramp or a curve, sampled RAMP_STEPS + 1 times into the material's parameters. */
vec4 ramp(int first, float position, bool stepped)
{
  float place = clamp(position, 0.0, 1.0) * float(RAMP_STEPS);
  int index = min(int(place), RAMP_STEPS - (stepped ? 0 : 1));
  return stepped ? param(first + index) :
                   mix(param(first + index), param(first + index + 1), place - float(index));
}

/* Curves go on beyond their ends, with the slopes stored after the samples. */
vec4 curve(int first, float x)
{
  vec4 range = param(first + RAMP_STEPS + 3);
  float position = (x - range.x) / (range.y - range.x);
  return ramp(first, position, false) + param(first + RAMP_STEPS + 1) * min(position, 0.0) +
         param(first + RAMP_STEPS + 2) * max(position - 1.0, 0.0);
}

vec3 to_world_normal(vec3 normal)
{
  mat4 m = instance_matrix(g_instance);
  vec3 x = m[0].xyz, y = m[1].xyz, z = m[2].xyz;
  vec3 cofactors = vec3(dot(cross(y, z), normal), dot(cross(z, x), normal), dot(cross(x, y), normal));
  return safe_unit(cofactors) * (g_backfacing ? -1.0 : 1.0) * handedness(m);
}

/* Fresnel's equations for unpolarised light, where the front of the surface is the side with the air. */
float reflected_share(float cosine, float ior)
{
  float ratio = g_backfacing ? 1.0 / ior : ior;
  float beyond = sqrt(max(1.0 - (1.0 - cosine * cosine) / (ratio * ratio), 0.0));
  float across = safe_over(cosine - ratio * beyond, cosine + ratio * beyond);
  float along = safe_over(ratio * cosine - beyond, ratio * cosine + beyond);
  return beyond == 0.0 ? 1.0 : (across * across + along * along) / 2.0;
}

/* Images lie in the pool row after row, with a one-texel rim that does the wrapping.
 * A level is (first pool row, width, height, how its texels blend). */

vec2 locate_texel(vec4 level, vec2 uv, int extension, bool closest, out vec2 between)
{
  uv = extension == REPEAT ? fract(uv) : extension == MIRROR ? 1.0 - abs(1.0 - 2.0 * fract(uv / 2.0)) : uv;
  vec2 place = uv * level.yz + 0.5;
  if (extension == EXTEND) { /* its rim shows everywhere outside the image, and nowhere inside */
    place = clamp(place, vec2(1.0), level.yz) + step(1.0, uv) - step(0.0, -uv);
  }
  place = clamp(place, vec2(0.0), level.yz + 0.998);
  between = closest || level.w == NO_BLEND ? step(0.5, fract(place)) : fract(place);
  return floor(place);
}

vec4 pool_texel(int index, bool weighted, bool squared)
{
  vec4 texel = fetch(pool, index);
  return vec4(texel.rgb * (squared ? texel.rgb : vec3(1.0)) * (weighted ? texel.a : 1.0), texel.a);
}

/* With `weighted`, the colour of a transparent texel does not spread. */
vec4 sample_image(vec4 level, vec2 uv, int extension, bool closest, bool weighted, bool srgb)
{
  vec2 t;
  ivec2 place = ivec2(locate_texel(level, uv, extension, closest, t));
  int low = (int(level.x) << TABLE_SHIFT) + place.y * (int(level.y) + 2) + place.x;
  int high = low + int(level.y) + 2;
  bool squared = srgb && level.w == BLEND_AS_LIGHT;
  vec4 texel = mix(mix(pool_texel(low, weighted, squared), pool_texel(low + 1, weighted, squared), t.x),
                   mix(pool_texel(high, weighted, squared), pool_texel(high + 1, weighted, squared), t.x), t.y);
  vec3 colour = weighted ? texel.rgb / max(texel.a, 1e-8) : texel.rgb;
  return vec4(squared ? sqrt(colour) : colour, texel.a);
}

/* One channel. An entry holds four texels of a row, and the next one starts with the last of them. So a read takes
 * one fetch for each row that it blends, and the image stays small enough for a processor's cache. */
float sample_channel(vec4 level, vec2 uv, int extension, bool closest)
{
  vec2 t;
  vec2 place = locate_texel(level, uv, extension, closest, t);
  ivec2 thirds = ivec2((vec2(place.x, level.y) + 0.5) / 3.0);
  int index = (int(level.x) << TABLE_SHIFT) + (int(place.y) + int(t.y)) * (thirds.y + 1) + thirds.x;
  vec4 four = fetch(pool, index);
  if (fract(t.y) > 0.0) {
    four = mix(four, fetch(pool, index + thirds.y + 1), t.y);
  }
  int first = int(place.x) - 3 * thirds.x;
  vec2 pair = first == 0 ? four.xy : first == 1 ? four.yz : four.zw;
  return mix(pair.x, pair.y, t.x);
}
