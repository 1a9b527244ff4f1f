
// What Blender's materials need besides the shared shader. The wrapper also provides OV_PIVOT_HEIGHT, in unit
// space, and OV_TRANSLUCENT. The offsets and slopes are fitted to renders of trees and bushes.

// Where a point of the leaning model is at rest.
vec3 ov_upright_point(vec3 point, vec3 lean) {
  return point - lean * (point.z - OV_PIVOT_HEIGHT);
}

vec3 ov_upright_view(vec3 view, vec3 lean) {
  return normalize(view - lean * view.z);
}

struct OvSight {
  vec3 position;
  vec3 view;
  float angle;
};

// A ray as the model has it, when that tips over for `viewer`.
OvSight ov_sight(vec3 position, vec3 view, vec3 viewer) {
  OvSight sight;
  sight.position = position;
  sight.view = view;
  sight.angle = 0.0;
  if (OV_LAYOUT != 1.0) {
    sight.angle = ov_tilt_angle(viewer);
    OvTilt tilt = ov_tilt(viewer, sight.angle);
    sight.position = ov_tilted(tilt, position);
    sight.view = normalize(ov_tilted(tilt, view));
  }
  return sight;
}

// Both renderers average their samples, so a soft edge stays soft. It stops short of 0 and 1, as a fit
// leaves a faint haze that it expects an alpha test to cut.
float ov_opacity(float alpha, float cutoff) {
  float width = max(0.92 - abs(cutoff * 2.0 - 1.0), 0.001);
  return clamp((alpha - cutoff) / width + 0.5, 0.0, 1.0);
}

// The way off a surface, so that it does not shadow itself. Light that passes through comes from the other side.
vec3 ov_clearance(vec3 normal, vec3 light) {
  vec3 away = normal;
  if (OV_TRANSLUCENT == 1.0) {
    away = normal * step(0.0, dot(normal, light));
  }
  return away;
}

// What EEVEE shades with.
struct OvLook {
  vec3 normal;
  float alpha;
  float specular;
};

// The normal takes from a light what the pixel's many normals and the model's shadow would leave. The sky gives as
// much as before. Without a light, which is zero then, nothing changes.
// While EEVEE draws a shadow map, `is_shadow` is 1 and `view` leads to a light. The frame that is read for the model's
// own shadow then gives the alpha, and the compiler drops all else.
OvLook ov_shadowed(
    vec3 normal, float flatness, float height, float alpha, vec3 position, vec3 view, vec3 light, float strength,
    float is_shadow, float own_roughness, float lod) {
  vec3 seen = position + view * (height - dot(position, view));
  vec3 point = mix(seen + ov_clearance(normal, light) * max(flatness * 0.1 - 0.07, 0.0), position, is_shadow);
  OvRay ray = ov_ray(point, mix(ov_covered(light), view, is_shadow));
  OvFrame frame = ov_frame(ray, floor(ray.place + 0.5), 1.0, lod);
  float depth = dot(point, ray.view);
  float t = mix(depth, 0.0, is_shadow);
  float top = ov_vote(frame, t, lod);
  vec2 offset = frame.at + frame.slope * mix(t, top, is_shadow);
  float coverage = clamp(ov_coverage(ov_albedo(ov_uv(frame, offset), lod).a, offset), 0.0, 1.0);
  // Normals that all but cancel are a crown's rounded ones, half of them on the backs of leaves.
  float rounded = max(0.65 - flatness, 0.0);
  float ahead = max(dot(view, light), 0.0);
  // Small leaves shade each other within a texel too. That does not show under a light from the viewer's side.
  float mutual = clamp(2.45 - 2.5 * flatness, 0.0, 0.11);
  // Only a fit tells one texel's flatness from another's. Where normals differ, some faces stand out into the light.
  float standing_out = 0.0;
  if (OV_PACKED == 1.0) {
    mutual = min(rounded, 0.2);
    standing_out = clamp(min(1.0 - flatness, flatness - 0.6), 0.0, 0.1);
  }
  // As in ov_sunlight.
  float unshadowed = 1.0 - strength * coverage * clamp((top - depth - 0.008) / (0.047 + standing_out), 0.0, 1.0);
  float gain = 1.0 + rounded * ahead * 3.0 - strength * mutual * (1.0 - ahead);
  vec3 lit = ov_lit_normal(normal, flatness, view, light, unshadowed * gain);
  // EEVEE's highlight does not end where a normal is edge-on to the light, so in shade it turns further.
  float behind = max(0.3 - 6.0 * dot(lit, light), 0.0);
  if (OV_TRANSLUCENT == 1.0) {
    behind = max(behind, -dot(normal, light) * unshadowed);
  }
  lit = normalize(lit - light * behind);
  OvLook look;
  look.normal = mix(normal, lit, dot(light, light));
  look.alpha = mix(alpha, coverage * step(dot(ray.origin, ray.origin), 1.0), is_shadow);
  // Some of the pixel's normals are seen edge-on, and mirror more than their mean does: against the light they glint.
  // 0.5 is the usual level.
  float glinting = clamp(min(0.87 - flatness, flatness - 0.6), 0.0, 0.1) * max(-dot(view, light), 0.0);
  look.specular = 0.5 + min(3.0 - 3.0 * flatness, 0.3) + 24.0 * glinting * unshadowed * min(10.0 - 10.0 * own_roughness, 1.0);
  return look;
}

// The rest is for Cycles. `scatter` is a random direction.

// One of the pixel's many normals.
vec3 ov_one_normal(vec3 normal, float flatness, vec3 scatter) {
  return normalize(normal + scatter * sqrt(max(2.98 - 3.0 * flatness, 0.0)));
}

// The surface behind a point of the shell, from one frame. `normal` is the mean, and as long as that is.
// `bent` is 1 where normals nearby face away from the viewer, which only those do that an artist has rounded.
struct OvSpot {
  vec3 point;
  vec3 albedo;
  vec3 normal;
  float bent;
};

// A short mean counts as facing away, since some of its normals must.
float ov_facing(vec3 normal, vec3 view) {
  return dot(normal, view) - 0.6 * (1.0 - length(normal));
}

OvSpot ov_spot(vec3 position, vec3 view, vec3 viewer, vec3 scatter, float lod) {
  OvSight sight = ov_sight(position, view, viewer);
  OvRay ray = ov_ray(sight.position, sight.view);
  OvFrame frame = ov_frame(ray, floor(ray.place + 0.5), 1.0, lod);
  float t = ov_vote(frame, ov_first_vote(frame, lod), lod);
  vec2 at = frame.at + frame.slope * t;
  OvSpot spot;
  spot.point = ray.origin + ray.view * t;
  spot.albedo = ov_albedo(ov_uv(frame, at), lod).rgb;
  spot.normal = (ov_normal_at(frame, t, lod).rgb * 2.0 - 1.0) * OV_FLATNESS + view * 0.0001;
  vec2 aside = scatter.xy * OV_SLOT * 0.04;
  float least = ov_facing(spot.normal, ray.view);
  for (int turn = 0; turn < 3; turn++) {
    least = min(least, ov_facing(ov_normal(ov_uv(frame, at + aside), lod).rgb * 2.0 - 1.0, ray.view));
    aside = vec2(-0.5 * aside.x - 0.87 * aside.y, 0.87 * aside.x - 0.5 * aside.y);
  }
  // The frame looks from a little aside, and so sees round a rim.
  float askew = sqrt(max(1.0 - 4.0 / (frame.gain * frame.gain), 0.0));
  spot.bent = clamp(-5.0 * (least + askew) - 0.15, 0.0, 1.0);
  return spot;
}

vec3 ov_bump_normal(vec3 position, vec3 view, vec3 viewer, vec3 scatter, float lod) {
  vec3 mean = ov_spot(position, view, viewer, scatter, lod).normal;
  return ov_one_normal(normalize(mean), length(mean) + 0.005, scatter);
}

// What becomes of a ray on its way out of the model: the weight that gets out, and the weight that meets it.
struct OvEscape {
  float passing;
  float blocked;
};

// `is_own` is 1 where the ray has left `spot`, and 0 where it has left something else at `origin`. Cycles bounces
// no ray into the shell's `face`, so those that it does bounce, with `stands_in` at 1, take the lost ones' place too.
OvEscape ov_escape(
    OvSpot spot, vec3 origin, float is_own, vec3 view, vec3 direction, vec3 face, vec3 scatter, float stands_in,
    float strength, float lod) {
  vec3 lost = normalize(normalize(spot.normal) + scatter);
  vec3 light = mix(direction, lost, stands_in * step(dot(lost, face), 0.0));
  float along = dot(light, view);
  // Where frames lie far apart, the light's is far from the light.
  float coarse = clamp(0.1 * (1.0 + OV_LAYOUT) / max(OV_GRID - 1.0, 1.0) - 0.011, 0.0, 0.02);
  float clearance = 0.03 + coarse + 0.05 * min(1.0 - length(spot.normal), 0.4) + 0.012 * spot.bent;
  vec3 lifted = spot.point + ov_clearance(spot.normal, light) * clearance - light * (0.02 * min(along, 0.2));
  vec3 point = mix(origin, lifted, is_own);
  float blocked = (1.0 - ov_sunlight(point, light, lod)) * strength;
  // A leaf with a bent normal is in the way of its own light, unless that comes from the viewer's side.
  float bent = spot.bent * is_own;
  float own_leaf = bent * strength * clamp(0.2 + 0.3 * stands_in - 1.15 * along, 0.0, 0.9);
  float kept = mix(1.0, max(0.5 + 0.5 * dot(spot.normal, face), 0.42), stands_in * (1.0 - bent));
  float weight = (1.0 - own_leaf) / kept;
  OvEscape escape;
  escape.passing = (1.0 - blocked) * weight;
  escape.blocked = blocked * weight;
  return escape;
}
