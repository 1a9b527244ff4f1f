// An Octaview impostor. MIT licence: see LICENSE.txt.
shader_type spatial;

#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
// This renderer looks shadows up at the card, not at the surface, so an impostor would shadow itself.
render_mode skip_vertex_transform, cull_disabled, shadows_disabled;
#else
render_mode skip_vertex_transform, cull_disabled;
#endif

// What depends on the bake. A new one replaces that file, and leaves your changes to this one.
#include "./$name.gdshaderinc"

uniform int quality : hint_enum($quality_names) = $default_quality;
uniform float emission_strength = 1.0;
// The emission_strength that gives the baked glow, also after a new bake.
uniform float emission_as_baked = OV_EMISSION_STRENGTH;

// In view space.
varying flat vec3 axis_x;
varying flat vec3 axis_y;
varying flat vec3 axis_z;
varying flat vec3 center;

OvPose pose_of(vec3 x, vec3 y, vec3 z, vec3 middle, mat4 projection) {
  return OvPose(x, y, z, -middle, vec3(0.0, 0.0, 1.0), step(0.5, projection[3][3]));
}

void vertex() {
  axis_x = MODELVIEW_MATRIX[0].xyz * OV_RADIUS;
  axis_y = -MODELVIEW_MATRIX[2].xyz * OV_RADIUS;
  axis_z = MODELVIEW_MATRIX[1].xyz * OV_RADIUS;
  center = (MODELVIEW_MATRIX * vec4(OV_CENTER.x, OV_CENTER.z, -OV_CENTER.y, 1.0)).xyz;
  // The mesh is a strip of four by two vertices, which become the card's corners in turn.
  float along = round(UV.x * 3.0);
  float index = UV.y < 0.5 ? along : 7.0 - along;
  VERTEX = center + ov_card(pose_of(axis_x, axis_y, axis_z, center, PROJECTION_MATRIX), index, 0.0);
  NORMAL = vec3(0.0, 0.0, 1.0);
}

void fragment() {
  OvPose pose = pose_of(axis_x, axis_y, axis_z, center, PROJECTION_MATRIX);
  OvHit hit = ov_shade(pose, VERTEX - center, dFdx(VERTEX), dFdy(VERTEX), float(quality), float(IN_SHADOW_PASS));
  if (hit.margin < 0.0) {
    discard;
  }
  vec4 clip = PROJECTION_MATRIX * vec4(center + hit.offset, 1.0);
  DEPTH = (clip.z / clip.w - CLIP_SPACE_FAR) / (1.0 - CLIP_SPACE_FAR);
  LIGHT_VERTEX = center + hit.offset;
  NORMAL = hit.normal;
  ALBEDO = hit.albedo;
  AO = hit.orm.r;
  ROUGHNESS = hit.orm.g;
  METALLIC = hit.orm.b;
  EMISSION = hit.emission * emission_strength * OV_EMISSION_STRENGTH / emission_as_baked;
  // Godot multiplies this by the albedo. In Compatibility, a plain atlas gives both colours in sRGB.
  BACKLIGHT = hit.translucency / max(hit.albedo, 0.001);
  if (OUTPUT_IS_SRGB && OV_PACKED == 0.0) {
    BACKLIGHT = pow(BACKLIGHT, vec3(2.2));
  }
}
