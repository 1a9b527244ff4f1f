
// The card, and what a pixel of it shows. The wrapper also provides OV_LAST_MIP, OV_LOD_BIAS, OV_CUTOFFS_LOW
// and OV_CUTOFFS_HIGH (vec4: the alpha test of mip levels 0 to 7), and OV_CORNER_0 to OV_CORNER_7 (vec2).

// In any one orthonormal space, such as the world's or the view's. `x`, `y` and `z` are unit space's axes,
// as long as the impostor's radius. `camera` leads from its centre to the camera, and `backward` is the
// camera's own axis, pointing behind it. `parallel` is 1 for an orthographic camera or a sun, else 0.
struct OvPose {
  vec3 x;
  vec3 y;
  vec3 z;
  vec3 camera;
  vec3 backward;
  float parallel;
};

// In the pose's space. `offset` leads from the centre to the surface. Discard where `margin` is negative.
// `grain` is for ov_dappled_normal: an even noise from 0 to 1, and how much of it shows.
struct OvHit {
  vec3 albedo;
  vec3 normal;
  float flatness;
  vec3 orm;
  vec3 emission;
  vec3 translucency;
  vec3 offset;
  float alpha;
  float margin;
  float lod;
  vec2 grain;
};

vec3 ov_from_unit(OvPose pose, vec3 v) {
  return pose.x * v.x + pose.y * v.y + pose.z * v.z;
}

vec3 ov_to_unit(OvPose pose, vec3 v) {
  vec3 yz = cross(pose.y, pose.z);
  return vec3(dot(yz, v), dot(cross(pose.z, pose.x), v), dot(cross(pose.x, pose.y), v)) / dot(yz, pose.x);
}

vec3 ov_viewer(OvPose pose) {
  return normalize(ov_to_unit(pose, mix(pose.camera, pose.backward, pose.parallel)));
}

// Tipped over for a camera beyond the last frames.
OvPose ov_shown(OvPose pose) {
  OvPose shown = pose;
  vec3 viewer = ov_viewer(pose);
  float angle = ov_tilt_angle(viewer);
  if (angle != 0.0) {
    OvTilt tilt = ov_tilt(viewer, -angle);
    shown.x = ov_from_unit(pose, ov_tilted(tilt, vec3(1.0, 0.0, 0.0)));
    shown.y = ov_from_unit(pose, ov_tilted(tilt, vec3(0.0, 1.0, 0.0)));
    shown.z = ov_from_unit(pose, ov_tilted(tilt, vec3(0.0, 0.0, 1.0)));
  }
  return shown;
}

// In radii, right and up.
vec2 ov_corner(vec3 viewer, float index) {
  vec2 corner = OV_CORNER_0;
  corner = mix(corner, OV_CORNER_1, step(0.5, index));
  corner = mix(corner, OV_CORNER_2, step(1.5, index));
  corner = mix(corner, OV_CORNER_3, step(2.5, index));
  corner = mix(corner, OV_CORNER_4, step(3.5, index));
  corner = mix(corner, OV_CORNER_5, step(4.5, index));
  corner = mix(corner, OV_CORNER_6, step(5.5, index));
  corner = mix(corner, OV_CORNER_7, step(6.5, index));
  // A crowd's cards are so small that their triangles count, so they shrink to the frames' crop, which takes two.
  // three.js' crowd.js draws only those.
  // Between frames the model reaches beyond that, most of all in a coarse grid and near a pole.
  if (OV_POSE_STEP.x > 0.0 && OV_GRID > 7.5 && OV_LAYOUT < 1.5) {
    vec3 right = ov_right(viewer);
    vec3 down = cross(right, viewer);
    vec2 side = 1.0 - 2.0 * vec2(step(0.5, index) * step(index, 6.5), step(3.5, index));
    float steep = viewer.z * viewer.z;
    vec2 reach = ov_crop_reach(right, down) + (4.0 + 18.0 * steep * steep) / (OV_GRID * OV_GRID);
    corner = side * max(side * ov_crop_middle(right, down) * vec2(1.0, -1.0) + reach, 0.0);
  }
  return corner;
}

// From the centre to corner `index` of a card that faces the camera. `lift` moves the card from the centre (0)
// to the front of the bounding sphere (1). It is as large as perspective can make the nearest part look.
vec3 ov_card(OvPose placed, float index, float lift) {
  OvPose pose = ov_shown(placed);
  vec3 viewer = ov_viewer(pose);
  float away = length(ov_to_unit(pose, pose.camera));
  float raised = mix(min(lift, 0.5 * away), lift, pose.parallel);
  vec2 corner = ov_corner(viewer, index) * mix((away - raised) / max(away - 1.0, 0.1 * away), 1.0, pose.parallel);
  vec3 right = ov_right(viewer);
  return ov_from_unit(pose, right * corner.x + cross(viewer, right) * corner.y + viewer * raised);
}

// Specks two or three pixels wide, as leaves are at the switch. They travel with the card, and change as the view turns.
float ov_specks(vec3 position, vec3 viewer, float pixel) {
  vec3 right = ov_right(viewer);
  vec2 at = vec2(dot(position, right), dot(position, cross(viewer, right))) * (0.12 / pixel);
  vec3 waves = vec3(0.71, -0.23, 0.37) * at.x + vec3(0.33, 0.61, -0.41) * at.y + viewer * 0.7;
  vec3 warp = abs(fract(waves) - 0.5) * 1.8;
  float bend = abs(fract(at.y + warp.y - warp.z) * 2.0 - 1.0);
  return abs(fract(0.6 * at.x + warp.x + bend) * 2.0 - 1.0);
}

// `offset` leads from the centre to the pixel on the card, and `dx` and `dy` to the pixels beside it.
// `quality` is 0 for nearest, 1 for blend and 2 for best. `shadow` is 1 while a shadow map is drawn.
OvHit ov_shade(OvPose placed, vec3 offset, vec3 dx, vec3 dy, float quality, float shadow) {
  OvPose pose = ov_shown(placed);
  vec3 position = ov_to_unit(pose, offset);
  vec3 view = normalize(ov_to_unit(pose, mix(pose.camera - offset, pose.backward, pose.parallel)));
  float texel = 2.0 * OV_GRID / OV_SIZE;
  float footprint = max(length(ov_to_unit(pose, dx)), length(ov_to_unit(pose, dy)));
  float lod = clamp(log2(footprint / texel) + OV_LOD_BIAS, 0.0, OV_LAST_MIP);

  // Far back in a crowd, neighbouring frames differ by under a pixel, and less than one pose does from the next.
  bool is_tiny = OV_POSE_STEP.x > 0.0 && footprint * min(OV_GRID, 10.0) > 1.25;
  OvSurface surface;
  if (quality < 0.5 || (is_tiny && quality < 1.5)) {
    surface = ov_staggered(position, view, lod);
  } else if (quality < 1.5 || shadow > 0.5) {
    surface = ov_blend(position, view, lod);
  } else {
    surface = ov_best(position, view, lod);
  }

  // The light sees other frames than the camera does, and their heights disagree by a few texels.
  float height = surface.height - shadow * 2.5 * texel * exp2(lod);
  vec3 n = surface.normal;
  vec3 viewer = ov_viewer(placed);
  float angle = ov_tilt_angle(viewer);
  if (angle != 0.0) {
    n = ov_tilted_normal(n, surface.flatness, angle);
  }
  vec3 xy = cross(placed.x, placed.y);
  vec3 cofactors = cross(placed.y, placed.z) * n.x + cross(placed.z, placed.x) * n.y + xy * n.z;
  vec4 low = max(1.0 - abs(lod - vec4(0.0, 1.0, 2.0, 3.0)), 0.0);
  vec4 high = max(1.0 - abs(lod - vec4(4.0, 5.0, 6.0, 7.0)), 0.0);
  OvHit hit;
  hit.albedo = surface.albedo;
  hit.normal = normalize(cofactors / dot(xy, placed.z));
  hit.flatness = surface.flatness;
  hit.orm = surface.orm;
  hit.emission = surface.emission;
  hit.translucency = surface.translucency;
  hit.offset = ov_from_unit(pose, position + view * (height - dot(position, view)));
  hit.alpha = surface.alpha;
  hit.margin = surface.alpha - dot(low, OV_CUTOFFS_LOW) - dot(high, OV_CUTOFFS_HIGH);
  hit.lod = lod;
  float leafy = clamp(3.5 - 4.0 * surface.flatness, 0.0, 0.85) * max(1.0 - 0.15 * lod, 0.0);
  hit.grain = vec2(ov_specks(position, viewer, max(footprint, texel)), leafy);
  return hit;
}

// `colour` is from ov_colour. The others are as the artist sets them.
OvHit ov_adjusted(OvHit hit, vec3 colour, float occlusion_strength, float alpha_cutoff) {
  OvHit result = hit;
  result.albedo = hit.albedo * colour;
  result.translucency = hit.translucency * colour;
  result.orm.x = mix(1.0, hit.orm.x, occlusion_strength);
  result.margin = hit.margin - (alpha_cutoff - 0.5) * step(0.0001, hit.alpha);
  return result;
}

// The share of a light that the impostor itself lets through to the hit. `light` points to it, in the pose's space.
float ov_unshadowed(OvPose pose, OvHit hit, vec3 light) {
  vec3 to_light = normalize(ov_to_unit(pose, light));
  // What is seen is open to a light from the viewer's side, and a twig has one from behind on its other side.
  float lift = dot(to_light, ov_viewer(pose)) * 0.016;
  return ov_sunlight(ov_to_unit(pose, hit.offset) + to_light * lift, to_light, hit.lod);
}

// How many of a pixel's normals face the light, each counted by its cosine. `taken` is ov_mean_cosine.
float ov_facing_share(float taken, float mean_of_cosines) {
  return clamp(taken / max(2.0 * taken - mean_of_cosines, 0.0001), 0.0, 1.0);
}

// A game draws one leaf in each pixel of a crown, lit or not, where an impostor has their mean and so looks blurred.
// This is ov_lit_normal with the same light in all, given only to as many pixels as there are leaves that face it.
vec3 ov_dappled_normal(vec3 normal, float flatness, vec2 grain, vec3 view, vec3 light) {
  float taken = ov_mean_cosine(normal, flatness, view, light);
  // Normals that all but cancel are the fronts and backs of leaves, and then few take the light, but fully.
  float few = taken / clamp(1.3 - 1.5 * flatness, 0.0001, 0.9);
  float share = clamp(min(ov_facing_share(taken, flatness * dot(normal, light)), few), 0.001, 0.999);
  float faces_it = clamp((share - grain.x) / (2.0 * share * (1.0 - share)) + 0.5, 0.0, 1.0);
  return ov_lit_normal(normal, flatness, view, light, mix(1.0, faces_it / share, grain.y));
}
