// The mesh that fades into an Octaview impostor. It is the same for every bake, and you may edit it.
// MIT licence: see LICENSE.txt. octaview_near.gd fills it in from each of the mesh's standard materials.
shader_type spatial;
render_mode skip_vertex_transform, diffuse_burley;
#ifndef OV_ONE_SIDED
render_mode cull_disabled;
#endif
#ifdef OV_BLENDED
render_mode depth_prepass_alpha;
#endif

#include "./octaview_mesh.gdshaderinc"

#ifdef OV_NEAREST
#define FILTER filter_nearest_mipmap
#else
#define FILTER filter_linear_mipmap
#endif
#ifdef OV_CLAMPED
#define WRAP repeat_disable
#else
#define WRAP repeat_enable
#endif

// Colours are linear.
uniform vec4 albedo_factor = vec4(1.0);
uniform vec4 mip_gain = vec4(1.0);
uniform float alpha_threshold = 0.0; // 0 where nothing is cut out
uniform vec3 backlight_factor;
uniform vec3 emission_factor;
uniform float roughness_factor = 1.0;
uniform float metallic_factor = 0.0;
uniform float normal_scale = 1.0;
uniform vec4 roughness_channel;
uniform vec4 metallic_channel;
uniform vec4 ao_channel;
uniform vec4 uv_scale_offset = vec4(1.0, 1.0, 0.0, 0.0);

uniform sampler2D albedo_texture : source_color, hint_default_white, FILTER, WRAP;
#ifdef OV_NORMAL_MAP
uniform sampler2D normal_texture : hint_normal, FILTER, WRAP;
#endif
#ifdef OV_MORE_MAPS
uniform sampler2D emission_texture : source_color, hint_default_white, FILTER, WRAP;
uniform sampler2D roughness_texture : hint_default_white, FILTER, WRAP;
uniform sampler2D metallic_texture : hint_default_white, FILTER, WRAP;
uniform sampler2D ao_texture : hint_default_white, FILTER, WRAP;
#endif

varying flat float far_share;

void vertex() {
  mat3 axes = ov_swayed(mat3(MODELVIEW_MATRIX), MODEL_MATRIX, VIEW_MATRIX, TIME);
  far_share = ov_share(MODEL_MATRIX, ov_center, MAIN_CAM_INV_VIEW_MATRIX[3].xyz);
  VERTEX = MODELVIEW_MATRIX[3].xyz + (far_share < 1.0 ? axes * VERTEX : vec3(0.0));
  // Cofactors turn the normal of a mirrored instance round, as Godot takes its faces for back faces.
  NORMAL = normalize(mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])) * NORMAL);
#ifdef OV_ONE_SIDED
  NORMAL *= sign(determinant(axes));
#endif
#ifdef OV_NORMAL_MAP
  TANGENT = normalize(axes * TANGENT);
  BINORMAL = normalize(axes * BINORMAL);
#endif
  UV = UV * uv_scale_offset.xy + uv_scale_offset.zw;
  COLOR = ov_vertex_colour(COLOR) * albedo_factor * vec4(ov_instance_colour(MODEL_MATRIX), 1.0);
  COLOR.rgb *= ov_mip_gain(mip_gain, VERTEX, length(axes[0]), PROJECTION_MATRIX, VIEWPORT_SIZE.y);
}

void fragment() {
  // The alpha test suits the mip levels at the switch. In a shadow map's coarser ones, fine leaves would thin out.
  vec4 texel = texture(albedo_texture, UV, IN_SHADOW_PASS ? -1.0 : 0.0);
  bool is_cut = texel.a * COLOR.a < ov_threshold(alpha_threshold) || far_share > ov_fade_noise(FRAGCOORD.xy, IN_SHADOW_PASS);
  ALBEDO = ov_gained(texel.rgb, ov_gain(COLOR.rgb));
  BACKLIGHT = backlight_factor;
  ROUGHNESS = roughness_factor;
  METALLIC = metallic_factor;
  vec3 glow = vec3(1.0);
#ifdef OV_BLENDED
  ALPHA = is_cut ? 0.0 : texel.a * COLOR.a;
#else
  // Under a sky, Mobile blackens the pixels beside those that `discard` drops.
  ALPHA = is_cut ? 0.0 : 1.0;
  ALPHA_SCISSOR_THRESHOLD = 0.5;
#endif
#ifdef OV_NORMAL_MAP
  NORMAL_MAP = texture(normal_texture, UV).rgb;
  NORMAL_MAP_DEPTH = normal_scale;
#endif
#ifdef OV_MORE_MAPS
  glow = texture(emission_texture, UV).rgb;
  ROUGHNESS *= dot(texture(roughness_texture, UV), roughness_channel);
  METALLIC *= dot(texture(metallic_texture, UV), metallic_channel);
  AO = mix(1.0, dot(texture(ao_texture, UV), ao_channel), occlusion_strength);
#endif
  EMISSION = ov_gained(glow, ov_gain(emission_factor * emission_strength / max(emission_as_baked, 0.000001)));
}
