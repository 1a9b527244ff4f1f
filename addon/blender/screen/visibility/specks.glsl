/* Each invocation draws a few triangles of one instance.
 * An instance has 6 rows: 4 of its matrix to its window's pixels, with the depth as z, its window, and its handedness. */

/* Edges count as inside, and a little more: an overlap is harmless, a crack is not. */
#define EDGE 0.00001

float cross2(vec2 a, vec2 b)
{
  return a.x * b.y - a.y * b.x;
}

/* Its pixel, and its depth and 1, both over w. */
vec4 corner(float vertex, mat4 matrix)
{
  vec4 placed = fetch(meshes, int(vertex)) * matrix;
  return vec4(placed.xyz, 1.0) / placed.w;
}

void main()
{
  vec4 job = fetch(jobs, int(gl_GlobalInvocationID.x));
  int row = int(job.x) * 6;
  mat4 matrix = mat4(fetch(instances, row), fetch(instances, row + 1), fetch(instances, row + 2), fetch(instances, row + 3));
  vec4 window = fetch(instances, row + 4);
  float hand = fetch(instances, row + 5).x;

  for (int index = int(job.y); index < int(job.z); index++) {
    vec4 triangle = fetch(meshes, index); /* its vertices, and 1 if it is culled from behind */
    vec4 a = corner(triangle.x, matrix);
    vec4 b = corner(triangle.y, matrix);
    vec4 c = corner(triangle.z, matrix);
    float area = cross2(b.xy - a.xy, c.xy - a.xy);
    vec2 low = max(ceil(min(a.xy, min(b.xy, c.xy)) - 0.5), 0.0) + 0.5;
    vec2 high = min(max(a.xy, max(b.xy, c.xy)), window.zw - window.xy);
    bool drawn = area != 0.0 && area * hand * triangle.w >= 0.0 && low.x <= high.x;

    /* One flat loop over pixels and rows keeps the invocations in step. */
    vec2 pixel = low;
    while (drawn && pixel.y <= high.y) {
      vec2 to_a = a.xy - pixel, to_b = b.xy - pixel, to_c = c.xy - pixel;
      vec3 weights = vec3(cross2(to_b, to_c), cross2(to_c, to_a), cross2(to_a, to_b)) / area;
      vec2 over_w = weights.x * a.zw + weights.y * b.zw + weights.z * c.zw;
      if (min(weights.x, min(weights.y, weights.z)) >= -EDGE && over_w.x <= farthest * over_w.y) {
        /* Positive floats are ordered as their bits are. */
        imageAtomicMin(page, ivec2(window.xy) + ivec2(pixel), floatBitsToUint(over_w.x / over_w.y));
      }
      pixel = pixel.x + 1.0 > high.x ? vec2(low.x, pixel.y + 1.0) : vec2(pixel.x + 1.0, pixel.y);
    }
  }
}
