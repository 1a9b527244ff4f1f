/* Shared by every stage of the baker: the tables that hold the subject. */

/* More about the point that a material's code is evaluated at. */
int g_material;
vec3 g_to_viewer;

/* w holds the first instance (corner 0), the sheet if its alpha is blended (corner 1), and the material (corner 2).
 * The last two count from 1. A negative material asks for every sample to be shaded. */
vec4 corner_position(int triangle, int corner)
{
  return fetch(corners, triangle * 3 + corner);
}

vec4 corner_attribute(int triangle, int slot, int corner)
{
  return fetch(attributes, (triangle * slots + slot) * 3 + corner);
}

/* Rows 0 to 2 are the matrix to the subject's space, then come the object's colour and its Object Info numbers. */
vec4 instance_row(int instance, int row)
{
  return fetch(instances, instance * 5 + row);
}

/* These matrices multiply row vectors: vec4(point, 1) * matrix. */
mat4 instance_matrix(int instance)
{
  return mat4(instance_row(instance, 0), instance_row(instance, 1), instance_row(instance, 2),
              vec4(0.0, 0.0, 0.0, 1.0));
}

/* From the subject's space to a patch's pixel x, pixel y and height. Row 3 has its corner in the page, and its origin. */
vec4 patch_row(int index, int row)
{
  return fetch(patches, index * 4 + row);
}

mat4 patch_matrix(int index)
{
  return mat4(patch_row(index, 0), patch_row(index, 1), patch_row(index, 2), vec4(0.0, 0.0, 0.0, 1.0));
}

/* Snapped as a GPU snaps vertices, so that both ways of drawing agree on a shared edge. */
vec3 to_pixel(vec3 position, mat4 matrix)
{
  vec3 pixel = (vec4(position, 1.0) * matrix).xyz;
  return vec3(floor(pixel.xy * 256.0 + 0.5) / 256.0, pixel.z);
}

/* How the visibility buffer names a triangle of an instance. For most subjects y is zero, and is not stored. */
vec2 name_of(int triangle, int repeat)
{
  return vec2(float(triangle | ((repeat << triangle_bits) & 0xFFFFFF)), float(repeat >> (24 - triangle_bits)));
}

int named_triangle(vec2 name)
{
  return int(name.x) & ((1 << triangle_bits) - 1);
}

int named_repeat(vec2 name)
{
  return (int(name.x) >> triangle_bits) | (int(name.y) << (24 - triangle_bits));
}

float cross2(vec2 a, vec2 b)
{
  return a.x * b.y - a.y * b.x;
}

vec3 barycentric(vec2 point, vec2 a, vec2 b, vec2 c)
{
  vec2 uv = vec2(cross2(point - a, c - a), cross2(b - a, point - a)) / cross2(b - a, c - a);
  vec3 weights = clamp(vec3(1.0 - uv.x - uv.y, uv), 0.0, 1.0);
  return weights / (weights.x + weights.y + weights.z);
}

/* Blended alpha keeps that share of a texel's samples. Each layer takes them in its own order. */
float alpha_threshold(vec2 pixel, float height, float sheet)
{
  vec2 place = UNSHEAR * floor(pixel) / float(SAMPLES) + FIRST_POSITION;
  uvec2 texel = uvec2(ivec2(floor(place)) + 65536);
  /* A sheet can still wind round, and come back at another height. */
  int layer = int(sheet) * 32 + int(height * 8.0) * 2 + int(g_backfacing);
  uint hash = (uint(layer) * 0x9E3779B1u) ^ (uint(g_instance) * 0x85EBCA6Bu) ^ (texel.x * 0xC2B2AE35u) ^
              (texel.y * 0x27D4EB2Fu);
  hash = (hash ^ (hash >> 15u)) * 0x2C1B3C6Du;
  hash ^= hash >> 13u;
  float column = floor(fract(place.x) * float(SAMPLES));
  float stride = STRIDES[int((hash >> 16u) & 3u)] * ((hash & 0x40000u) == 0u ? 1.0 : -1.0);
  return fract(column * stride / float(SAMPLES) + (float(hash & 0xFFFFu) + 0.5) / 65536.0);
}
