/* Small triangles on software GL, where its own pipeline spends far more on a triangle than on a pixel.
 * Each invocation draws into a patch of its own, so no two ever write to one pixel. */

/* Edges count as inside, and a little more: an overlap is harmless, a crack is not. */
#define EDGE 0.0002

float slope(vec3 from, vec3 to)
{
  return to.y > from.y ? (to.x - from.x) / (to.y - from.y) : 0.0;
}

void main()
{
  int patch_index = int(gl_GlobalInvocationID.x);
  if (patch_index >= patch_count) {
    return;
  }
  mat4 to_patch = patch_matrix(patch_index);
  vec4 place = patch_row(patch_index, 3);
  int triangle = first_triangle + first_element % triangle_count;
  int repeat = first_element / triangle_count;
  g_to_viewer = normalize(to_patch[2].xyz);
  g_instance = -1;
  mat4 matrix = to_patch;
  float hand = 1.0;

  for (int element = first_element; element < end_element; element++) {
    vec4 lead = corner_position(triangle, 0);
    vec4 second = corner_position(triangle, 1);
    if (int(lead.w) + repeat != g_instance) {
      g_instance = int(lead.w) + repeat;
      matrix = instance_matrix(g_instance) * to_patch;
      hand = handedness(matrix);
    }
    vec3 a = to_pixel(lead.xyz, matrix);
    vec3 b = to_pixel(second.xyz, matrix);
    vec3 c = to_pixel(corner_position(triangle, 2).xyz, matrix);
    float area = cross2(b.xy - a.xy, c.xy - a.xy);
    g_backfacing = area * hand < 0.0;
    bool drawn = area != 0.0 && !(g_backfacing && culls != 0);
    LOAD_ATTRIBUTES

    vec3 top = a.y <= b.y ? a : b;
    vec3 other = a.y <= b.y ? b : a;
    vec3 middle = c.y < top.y ? top : c.y < other.y ? c : other;
    vec3 bottom = c.y < other.y ? other : c;
    top = c.y < top.y ? c : top;
    vec3 slopes = vec3(slope(top, bottom), slope(top, middle), slope(middle, bottom));

    /* One flat loop over pixels and rows keeps the invocations in step, whatever the shapes. */
    float y = ceil(top.y - 0.5) - 0.5;
    float x = 0.0;
    float row_end = -1.0;
    while (drawn && (x <= row_end || y + 1.0 <= bottom.y)) {
      if (x > row_end) {
        y += 1.0;
        float long_side = top.x + slopes.x * (y - top.y);
        float short_side = middle.x + (y < middle.y ? slopes.y : slopes.z) * (y - middle.y);
        x = ceil(min(long_side, short_side) - EDGE - 0.5) + 0.5;
        row_end = max(long_side, short_side) + EDGE;
      }
      if (x <= row_end) {
        vec3 weights = barycentric(vec2(x, y), a.xy, b.xy, c.xy);
        float height = dot(weights, vec3(a.z, b.z, c.z));
        ivec2 pixel = ivec2(place.xy + vec2(x, y));
        if (height > imageLoad(page, pixel).x) {
#ifdef HAS_OPACITY
          float threshold = IS_CUT_OUT ? 0.5 : alpha_threshold(vec2(x, y) - place.zw, height, second.w);
          if (opacity(WEIGHTED_ATTRIBUTES) > threshold)
#endif
          {
            imageStore(page, pixel, vec4(height, name_of(triangle, repeat), 0.0));
          }
        }
        x += 1.0;
      }
    }

    triangle++;
    if (triangle == first_triangle + triangle_count) {
      triangle = first_triangle;
      repeat++;
    }
  }
}
