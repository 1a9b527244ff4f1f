// An Octaview impostor. It is the same for every bake, and you may edit it. MIT licence: see LICENSE.txt.
shader_type spatial;
render_mode skip_vertex_transform, cull_disabled, diffuse_burley;

#include "./octaview_impostor.gdshaderinc"

// In view space.
varying flat vec3 axis_x;
varying flat vec3 axis_y;
varying flat vec3 axis_z;
varying flat vec3 center;

varying flat vec3 colour_gain;
varying flat float far_share;
varying float hit_flatness;
varying vec2 hit_grain;

#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
// This renderer looks shadows up at the vertices, so VERTEX is where to look, and this is the card.
varying vec3 on_card;
varying vec4 hit_place; // from the centre, and the mip level
#endif

OvPose pose_of(vec3 x, vec3 y, vec3 z, vec3 middle, mat4 projection) {
  return OvPose(x, y, z, -middle, vec3(0.0, 0.0, 1.0), step(0.5, projection[3][3]));
}

void vertex() {
#ifdef OV_MANY
  ov_species = int(INSTANCE_CUSTOM.x + 0.5);
#endif
  OV_PLAY
  vec3 middle = vec3(OV_CENTER.x, OV_CENTER.z, -OV_CENTER.y);
  mat3 axes = ov_swayed(mat3(MODELVIEW_MATRIX), MODEL_MATRIX, VIEW_MATRIX, TIME);
  axis_x = axes[0] * OV_RADIUS;
  axis_y = -axes[2] * OV_RADIUS;
  axis_z = axes[1] * OV_RADIUS;
  center = MODELVIEW_MATRIX[3].xyz + axes * middle;
  colour_gain = ov_gain(ov_instance_colour(MODEL_MATRIX) * ov_vertex_colour(COLOR).rgb);
  far_share = ov_share(MODEL_MATRIX, middle, MAIN_CAM_INV_VIEW_MATRIX[3].xyz);

  // The mesh is a strip of four by two vertices, which become the card's corners in turn.
  float along = round(UV.x * 3.0);
  float index = UV.y < 0.5 ? along : 7.0 - along;
  vec3 corner = ov_card(pose_of(axis_x, axis_y, axis_z, center, PROJECTION_MATRIX), index, 0.0);
  corner = far_share > 0.0 ? corner : vec3(0.0);
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
  on_card = corner;
  POSITION = PROJECTION_MATRIX * vec4(center + corner, 1.0);
  NORMAL = VIEW_MATRIX[1].xyz;
  VERTEX = center + ov_shadow_lookup(corner, NORMAL, axes * middle, mat3(VIEW_MATRIX) * ov_sun, mat3(axis_x, axis_y, axis_z));
#else
  VERTEX = center + corner;
  NORMAL = vec3(0.0, 0.0, 1.0);
#endif
}

void fragment() {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
  vec3 offset = on_card;
#else
  vec3 offset = VERTEX - center;
#endif
  OvPose pose = pose_of(axis_x, axis_y, axis_z, center, PROJECTION_MATRIX);
  float level = float(IN_SHADOW_PASS ? min(quality, 1) : quality);
  // A mesh is not filtered in a coarse shadow map, and keeps its thin parts.
  float sharper = IN_SHADOW_PASS ? 0.25 : 1.0;
  OvHit hit = ov_shade(pose, offset, dFdx(offset) * sharper, dFdy(offset) * sharper, level, 0.0);
  hit = ov_adjusted(hit, vec3(1.0), occlusion_strength, alpha_cutoff);
  // Under a sky, Mobile blackens the pixels beside those that `discard` drops.
  ALPHA = hit.margin < 0.0 || far_share <= ov_fade_noise(FRAGCOORD.xy, IN_SHADOW_PASS) ? 0.0 : 1.0;
  ALPHA_SCISSOR_THRESHOLD = 0.5;
  NORMAL = hit.normal;
  ALBEDO = ov_gained(hit.albedo, colour_gain);
  AO = hit.orm.r;
  ROUGHNESS = hit.orm.g;
  METALLIC = hit.orm.b;
  EMISSION = ov_glow(hit);
  BACKLIGHT = ov_backlight(hit);
  hit_flatness = hit.flatness;
  hit_grain = hit.grain;

#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
  if (IN_SHADOW_PASS && (mat3(VIEW_MATRIX) * ov_sun).z * pose.parallel < 0.999) {
    vec3 rise = (axis_x * OV_CENTER.x + axis_y * OV_CENTER.y + axis_z * OV_CENTER.z) / OV_RADIUS;
    hit.offset = ov_shadow_start(pose, hit.offset, VIEW_MATRIX[1].xyz, rise);
  }
  hit_place = vec4(hit.offset, hit.lod);
  // A trace of reflected sky. Only a light that casts shadows starts from none, which is how light() knows it.
  RADIANCE = vec4(1.0, 1.0, 1.0, 0.000001);
  IRRADIANCE = RADIANCE;
  AO = max(AO, 0.001);
#else
  if (IN_SHADOW_PASS) {
    hit.offset += ov_shadow_bias(pose, hit.offset) * ov_bias_needed(pose, length(dFdx(offset)));
  }
#endif
  vec4 projected = PROJECTION_MATRIX * vec4(center + hit.offset, 1.0);
  DEPTH = (projected.z / projected.w - CLIP_SPACE_FAR) / (1.0 - CLIP_SPACE_FAR);
  LIGHT_VERTEX = center + hit.offset;
}

// A pixel averages many normals, which take the light otherwise than their mean does.
void light() {
  vec3 n = ov_dappled_normal(NORMAL, hit_flatness, hit_grain, VIEW, LIGHT);
  float facing = ov_facing_share(ov_mean_cosine(NORMAL, hit_flatness, VIEW, LIGHT), hit_flatness * dot(NORMAL, LIGHT));
  vec3 arriving = LIGHT_COLOR * ATTENUATION / PI;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
  if (SPECULAR_LIGHT == vec3(0.0)) {
    OvPose pose = pose_of(axis_x, axis_y, axis_z, center, PROJECTION_MATRIX);
    float evenness = mix(facing, 1.0, hit_grain.y);
    arriving *= ov_own_shadow(pose, hit_place, NORMAL * hit_flatness, evenness, LIGHT, LIGHT_IS_DIRECTIONAL);
  }
#else
  // Fitted under suns: a mesh's leaves are lit at every angle, and Burley adds most to the slanting ones.
  arriving *= LIGHT_IS_DIRECTIONAL ? 1.0 + 0.1 * hit_grain.y : 1.0;
#endif
  DIFFUSE_LIGHT += arriving * ov_diffuse(n, LIGHT, VIEW, ROUGHNESS, BACKLIGHT);
  vec3 reflectance = mix(vec3(0.04), ALBEDO, METALLIC);
  float gloss = SPECULAR_AMOUNT * (0.65 + 0.35 * facing); // a few faces reflect less than one that takes as much
  SPECULAR_LIGHT += arriving * gloss * ov_specular(n, LIGHT, VIEW, ROUGHNESS, reflectance);
}
