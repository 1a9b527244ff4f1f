/* What the generated material code can ask about the sample being shaded. */

int g_triangle;
vec3 g_weights;
vec3 g_edge1;
vec3 g_edge2;
/* The area that the sample stands for, over the triangle's. */
float g_area_share;

struct Surface {
  vec3 albedo;
  vec3 normal;
  vec3 orm;
  vec3 emission;
  vec3 translucency;
};

vec4 interpolated(int slot)
{
  return corner_attribute(g_triangle, slot, 0) * g_weights.x + corner_attribute(g_triangle, slot, 1) * g_weights.y +
         corner_attribute(g_triangle, slot, 2) * g_weights.z;
}

vec4 uv_edges(int slot)
{
  vec2 origin = corner_attribute(g_triangle, slot, 0).xy;
  return vec4(corner_attribute(g_triangle, slot, 1).xy - origin, corner_attribute(g_triangle, slot, 2).xy - origin);
}

/* Entry n of an image's levels serves a footprint of 2^-n in UV. */
int detail(int slot)
{
  vec4 edges = uv_edges(slot);
  float footprint_area = max(abs(cross2(edges.xy, edges.zw)) * g_area_share, 1e-20);
  return int(clamp(ceil(-0.5 * log2(footprint_area)), 0.0, float(DETAILS - 1)));
}

vec3 face_normal()
{
  return to_world_normal(cross(g_edge1, g_edge2));
}

vec3 from_tangent_space(vec3 bent, float strength, vec3 normal, int slot)
{
  vec4 edges = uv_edges(slot);
  float orientation = sign(cross2(edges.xy, edges.zw));
  if (orientation == 0.0) {
    return to_world_normal(normal);
  }
  vec3 along_u = (g_edge1 * edges.w - g_edge2 * edges.y) * orientation;
  normal = safe_unit(normal);
  vec3 tangent = safe_unit(along_u - normal * dot(normal, along_u));
  vec3 bitangent = cross(normal, tangent) * orientation;
  float outwards = mix(1.0, bent.z, clamp(strength, 0.0, 1.0));
  return to_world_normal((tangent * bent.x + bitangent * bent.y) * strength + normal * outwards);
}
