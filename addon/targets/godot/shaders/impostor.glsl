
vec3 ov_glow(OvHit hit) {
  // A constant is linear. A material of version 0.1 has no emission_as_baked, and its strength is the whole.
  vec3 colour = OV_EMISSION_SHIFT < 0.0 ? ov_gained(vec3(1.0), ov_gain(hit.emission)) : hit.emission;
  float strength = emission_strength * (emission_as_baked > 0.0 ? OV_EMISSION_STRENGTH / emission_as_baked : 1.0);
  return ov_gained(colour, ov_gain(vec3(strength)));
}

// Godot multiplies this by the albedo.
vec3 ov_backlight(OvHit hit) {
  if (OV_PASSES_LIGHT == 1.0) {
    return hit.translucency / max(hit.albedo, 0.001);
  }
  return ov_linear(hit.translucency) / max(ov_linear(hit.albedo), 0.001);
}

// Away from the camera, or from the light whose shadow is being drawn.
vec3 ov_onward(OvPose pose, vec3 offset) {
  return -normalize(mix(pose.camera - offset, pose.backward, pose.parallel));
}

// The light sees other frames than the camera does, and their heights disagree by a few texels.
vec3 ov_shadow_bias(OvPose pose, vec3 offset) {
  return ov_onward(pose, offset) * (length(pose.z) * 5.0 * OV_GRID / OV_SIZE);
}

// Godot's own bias covers a shadow map whose `texel` is coarse, where any more would sink a low plant's shadow into
// the ground.
float ov_bias_needed(OvPose pose, float texel) {
  return clamp(1.5 - texel * OV_SIZE / (length(pose.z) * 5.0 * OV_GRID), 0.0, 1.0);
}

#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
// This renderer looks shadows up on the card, where an impostor's own would fall in the wrong places. So the
// card is made to take only those of other things, and light() adds its own. For the sun, the lookup moves
// out in front. Any other light's shadow starts behind the card.
// `up` is the world's, and `rise` leads from the pivot to the centre.

// Where a corner's shadow is looked up: above the ground, into which the card may reach. `sun` is 0 if none.
vec3 ov_shadow_lookup(vec3 corner, vec3 up, vec3 rise, vec3 sun, mat3 axes) {
  float lowest = -max(dot(rise, up), 0.0) * mix(0.5, 0.9, length(sun));
  corner += up * max(lowest - dot(corner, up), 0.0);
  return corner + sun * (length(sun * axes) - dot(corner, sun));
}

// Along the light's ray from `offset`, to where it leaves the bounding sphere or is below every lookup.
vec3 ov_shadow_start(OvPose pose, vec3 offset, vec3 up, vec3 rise) {
  vec3 ray = ov_onward(pose, offset);
  vec3 start = ov_to_unit(pose, offset);
  vec3 onward = ov_to_unit(pose, ray);
  float square = dot(onward, onward);
  float ahead = dot(start, onward);
  float to_sphere = (sqrt(max(ahead * ahead - square * (dot(start, start) - 1.2), 0.0)) - ahead) / square;
  float to_floor = (dot(offset, up) + 0.75 * max(dot(rise, up), 0.0)) / max(-dot(ray, up), 0.0001);
  return offset + ray * max(min(to_sphere, to_floor), 0.0);
}

// `place` is the hit's offset and mip level, `normal` is not normalised, and `facing` is from ov_facing_share.
// The numbers are fitted to meshes of trees and props, in this renderer.
float ov_own_shadow(OvPose pose, vec4 place, vec3 normal, float facing, vec3 to_light, bool is_sun) {
  // Godot moves each face's lookup along its normal, and the lit ones face the light.
  float spread = 1.0 - length(normal);
  OvHit hit;
  hit.offset = place.xyz + normalize(normal + to_light * (2.0 * spread)) * (length(pose.z) * (is_sun ? 0.075 : 0.025));
  hit.lod = place.w;
  float lit = ov_unshadowed(pose, hit, to_light) * (1.0 + 0.2 * spread) * (1.0 - 0.8 * OV_LEAF_BACKS);
  // A sun's shadows end at a distance, and a mesh's own with them.
  float depth = (pose.camera.z - place.z) * (1.0 - pose.parallel);
  lit = is_sun ? mix(lit, 1.0, smoothstep(ov_shadow_reach.x, ov_shadow_reach.y, depth)) : lit;
  // Such a light is added in sRGB, where a few bright faces give less than many dim ones.
  return lit * pow(max(facing, 0.001), 0.2);
}
#endif

// A light() replaces Godot's own lighting, so these are what a standard material has: Burley's, and GGX.
float ov_grazing(float cosine) {
  float rest = 1.0 - cosine;
  return rest * rest * rest * rest * rest;
}

vec3 ov_diffuse(vec3 n, vec3 l, vec3 v, float rough, vec3 through) {
  float facing = clamp(dot(n, l), 0.0, 1.0);
  float at_edge = (1.0 + dot(l, v)) * rough - 0.5;
  float front = facing * (1.0 + at_edge * ov_grazing(facing)) * (1.0 + at_edge * ov_grazing(max(dot(n, v), 0.0)));
  return front + (1.0 - front) * through;
}

vec3 ov_specular(vec3 n, vec3 l, vec3 v, float rough, vec3 reflectance) {
  float facing = clamp(dot(n, l), 0.0, 1.0);
  vec3 halfway = normalize(l + v);
  float seen = max(dot(n, v), 0.0001);
  float aligned = clamp(dot(n, halfway), 0.0, 1.0);
  float width = max(rough * rough, 0.0001);
  float peak = width / (1.0 + aligned * aligned * (width * width - 1.0) + 0.00000001);
  float visible = 0.5 / mix(2.0 * facing * seen, facing + seen, width);
  vec3 fresnel = mix(reflectance, vec3(min(50.0 * reflectance.g, 1.0)), ov_grazing(max(dot(l, halfway), 0.0)));
#if CURRENT_RENDERER == RENDERER_FORWARD_PLUS
  // This renderer gives back what a rough surface loses to its own bumps.
  float lost = width * (0.4 + 0.2 * rough);
  fresnel *= 1.0 + reflectance * lost / (1.0 - lost);
#endif
  return fresnel * peak * peak * visible * facing;
}
