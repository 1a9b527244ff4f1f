/* Resolve the visibility buffer into one texel of every layer. Coverage and height count every sample.
 * Neighbouring samples on the same triangle are shaded once, in their middle. */

void main()
{
  vec4 place = patch_row(patch_index, 3);
  vec2 origin = place.zw + SHEAR * floor(gl_FragCoord.xy - first_texel) + 0.5;
  mat4 to_patch = patch_matrix(patch_index);
  g_to_viewer = normalize(to_patch[2].xyz);
  float sample_area = 1.0 / abs(dot(cross(to_patch[0].xyz, to_patch[1].xyz), g_to_viewer));

  Surface sum;
  sum.albedo = sum.normal = sum.orm = sum.emission = sum.translucency = vec3(0.0);
  vec2 coverage_height = vec2(0.0);

  for (int group = 0; group < GROUPS; group++) {
    vec4 xs = origin.x + offsets.rows[group * 3];
    vec4 ys = origin.y + offsets.rows[group * 3 + 1];
    vec4 s0 = texelFetch(page, ivec2(place.xy + vec2(xs.x, ys.x)), 0);
    vec4 s1 = texelFetch(page, ivec2(place.xy + vec2(xs.y, ys.y)), 0);
    vec4 s2 = texelFetch(page, ivec2(place.xy + vec2(xs.z, ys.z)), 0);
    vec4 s3 = texelFetch(page, ivec2(place.xy + vec2(xs.w, ys.w)), 0);
    vec4 heights = vec4(s0.x, s1.x, s2.x, s3.x);
    vec4 name_xs = vec4(s0.y, s1.y, s2.y, s3.y);
    vec4 name_ys = vec4(s0.z, s1.z, s2.z, s3.z);
    vec4 pending = vec4(greaterThan(heights, vec4(0.0))) * offsets.rows[group * 3 + 2];
    coverage_height += vec2(dot(pending, vec4(1.0)), dot(pending, heights));

    /* Software GL runs the body of a plain `while` once more after its condition fails, but skips an `if`. */
    if (dot(pending, pending) > 0.0) do {
      vec4 lead = pending.x > 0.0 ? vec4(1.0, 0.0, 0.0, 0.0) :
                  pending.y > 0.0 ? vec4(0.0, 1.0, 0.0, 0.0) :
                  pending.z > 0.0 ? vec4(0.0, 0.0, 1.0, 0.0) :
                                    vec4(0.0, 0.0, 0.0, 1.0);
      vec2 name = s0.yz * lead.x + s1.yz * lead.y + s2.yz * lead.z + s3.yz * lead.w;
      g_triangle = named_triangle(name);
      vec4 p0 = corner_position(g_triangle, 0);
      vec4 p1 = corner_position(g_triangle, 1);
      vec4 p2 = corner_position(g_triangle, 2);
      g_instance = int(p0.w) + named_repeat(name);
      g_material = int(abs(p2.w)) - 1;

      vec4 alike = vec4(equal(name_xs, name.xxxx)) * vec4(equal(name_ys, name.yyyy));
      vec4 members = p2.w < 0.0 ? lead : pending * alike;
      pending -= members;
      float weight = dot(members, vec4(1.0));

      mat4 to_bake = instance_matrix(g_instance);
      mat4 matrix = to_bake * to_patch;
      vec2 a = to_pixel(p0.xyz, matrix).xy, b = to_pixel(p1.xyz, matrix).xy, c = to_pixel(p2.xyz, matrix).xy;
      float area = cross2(b - a, c - a);
      g_weights = area == 0.0 ? vec3(1.0 / 3.0) : barycentric(vec2(dot(members, xs), dot(members, ys)) / weight, a, b, c);
      g_backfacing = area * handedness(matrix) < 0.0;
      g_edge1 = p1.xyz - p0.xyz;
      g_edge2 = p2.xyz - p0.xyz;
      /* Face-on area: a footprint stretched by a grazing view would blur across UV islands. */
      vec3 spanned = cross((vec4(g_edge1, 0.0) * to_bake).xyz, (vec4(g_edge2, 0.0) * to_bake).xyz);
      g_area_share = min(weight, WIDEST_FOOTPRINT) * sample_area / max(length(spanned), 1e-30);

      Surface surface = shade();
      sum.albedo += weight * surface.albedo;
      sum.normal += weight * surface.normal;
      sum.orm += weight * surface.orm;
      sum.emission += weight * surface.emission;
      sum.translucency += weight * surface.translucency;
    } while (dot(pending, pending) > 0.0);
  }
  WRITE_LAYERS
}
