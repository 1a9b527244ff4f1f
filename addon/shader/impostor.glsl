// Octaview impostor sampling. MIT licence: see LICENSE.txt beside this shader.
//
// Everything is in unit space: the bake's axes (Z up, right-handed), the impostor's centre at the origin and
// its radius 1. A view vector has length 1 and points to the viewer. UV runs from the atlas's top-left.
//
// The wrapper provides the OV_ constants, and ov_albedo, ov_normal, ov_orm, ov_emission and ov_translucency,
// which read a linear OvTexel at (uv, lod). OV_LAYOUT is 0 hemi, 1 full, 2 ring. OV_PACKED is 1
// for a fitted atlas, whose frames are cropped and which is only right through this very sampling.
//
// This file is also turned into HLSL and into Blender nodes, so it keeps to a small part of GLSL: no vec4,
// arrays, ternaries or early returns, and `if` only on the wrapper's constants.

struct OvTexel {
  vec3 rgb;
  float a;
};

// `origin` is the ray's point nearest the centre. `place` is where its direction lies among the frames.
struct OvRay {
  vec3 origin;
  vec3 view;
  vec2 place;
};

// A linear map: what it adds to a vector for each unit along `level`, and for each unit of height.
struct OvTilt {
  vec3 level;
  vec3 by_level;
  vec3 by_height;
};

// A ray as one frame sees it. At t along the ray it is at + t * slope from the frame's `middle`, in UV, and a
// stored height a is at t = base + a * gain. Filtering stays inside the frame within `reach`.
struct OvFrame {
  vec2 middle;
  vec2 at;
  vec2 slope;
  vec2 reach;
  float base;
  float gain;
  float weight;
};

// Frames, added up. `coverage` is summed by `weight`, and the rest by `share`.
struct OvSum {
  vec3 albedo;
  vec3 normal;
  vec3 orm;
  vec3 emission;
  vec3 translucency;
  float height;
  float share;
  float coverage;
  float weight;
};

// `flatness` is the length of the mean of the normals in the pixel: 1 on a plane, and 2/3 on a ball or many leaves.
// The roughness in `orm` is that of all those normals together, and `own_roughness` that of each.
struct OvSurface {
  vec3 albedo;
  vec3 normal;
  float flatness;
  vec3 orm;
  float own_roughness;
  vec3 emission;
  vec3 translucency;
  float height;
  float alpha;
};

vec3 ov_right(vec3 view) {
  return normalize(vec3(0.0000001 - view.y, view.x, 0.0));
}

// The lower half of the octahedron, unfolded into the corners of a square that reaches to `edge`.
vec2 ov_fold(vec2 p, float edge, float below) {
  vec2 side = vec2(step(0.0, p.x), step(0.0, p.y)) * 2.0 - 1.0;
  return mix(p, side * (edge - abs(vec2(p.y, p.x))), below);
}

// The nearest direction that the atlas covers.
vec3 ov_covered(vec3 view) {
  vec3 right = ov_right(view);
  vec3 level = vec3(right.y, -right.x, 0.0);
  vec3 covered = view;
  if (OV_LAYOUT == 0.0) {
    covered = mix(level, view, step(0.0, view.z));
  }
  if (OV_LAYOUT == 2.0) {
    covered = level * cos(OV_ELEVATION) + vec3(0.0, 0.0, sin(OV_ELEVATION));
  }
  return covered;
}

vec2 ov_place(vec3 view) {
  vec2 place = vec2(0.0, 0.0);
  if (OV_LAYOUT == 2.0) {
    vec3 right = ov_right(view);
    place = vec2(fract(atan(right.y, right.x) / 6.2831853) * OV_VIEWS, 0.0);
  } else {
    vec3 covered = view;
    if (OV_LAYOUT == 0.0) {
      covered = max(view - vec3(0.0, 0.0000001, 0.0), vec3(-1.0, -1.0, 0.0));
    }
    vec2 p = vec2(covered.x, -covered.y) / dot(abs(covered), vec3(1.0, 1.0, 1.0));
    if (OV_LAYOUT == 0.0) {
      p = vec2(p.x + p.y, p.x - p.y);
    } else {
      p = ov_fold(p, 1.0, 1.0 - step(0.0, covered.z));
    }
    place = (p * 0.5 + 0.5) * (OV_GRID - 1.0);
  }
  return place;
}

// Parallax carries a ray only a little past the last frames. For a viewer beyond that, the whole impostor tips over
// so as to show them. It turns as a ball would that is then stretched to the model's proportions, so it keeps its
// outline and its depth: a bush rolls, and a mast stays upright. `viewer` leads from the centre to the camera.
float ov_tilt_angle(vec3 viewer) {
  float elevation = atan(viewer.z * OV_ASPECT, length(viewer.xy));
  return clamp(elevation, OV_LOWEST, OV_HIGHEST) - elevation;
}

// Takes points and rays to where the model is at rest, and back again for the opposite angle.
OvTilt ov_tilt(vec3 viewer, float angle) {
  float shrink = cos(angle) - 1.0;
  float rise = sin(angle);
  OvTilt tilt;
  tilt.level = normalize(vec3(viewer.x, viewer.y - 0.0000001, 0.0));
  tilt.by_level = tilt.level * shrink + vec3(0.0, 0.0, rise / OV_ASPECT);
  tilt.by_height = vec3(0.0, 0.0, shrink) - tilt.level * (rise * OV_ASPECT);
  return tilt;
}

vec3 ov_tilted(OvTilt tilt, vec3 v) {
  return v + tilt.by_level * dot(v, tilt.level) + tilt.by_height * v.z;
}

// The frames show the tops of leaves, and a viewer below sees their undersides. So a normal swings to the viewer's
// side, and most of all a flat one that faced away. The numbers are fitted to trees.
vec3 ov_tilted_normal(vec3 normal, float flatness, float angle) {
  float away = abs(angle) * step(0.0, normal.z * angle) * flatness * flatness * flatness * flatness;
  return normalize(normal - vec3(0.0, 0.0, 4.5 * away * normal.z + 0.3 * angle));
}

OvRay ov_ray(vec3 position, vec3 view) {
  OvRay ray;
  ray.view = view;
  ray.origin = position - view * dot(position, view);
  ray.place = ov_place(view);
  return ray;
}

// A fitted frame's crop follows from its axes, so it takes no table.
vec2 ov_crop_middle(vec3 right, vec3 down) {
  return vec2(dot(OV_X_MIDDLE, right), dot(OV_Y_MIDDLE, down) + dot(OV_Y_BEND, down * down));
}

vec2 ov_crop_reach(vec3 right, vec3 down) {
  float wide = dot(OV_X_SPREAD, right.xyx * right.xyy);
  return sqrt(vec2(wide, dot(OV_Y_SPREAD, down * down) + dot(OV_Y_SKEW, down * down.yzx)));
}

// The ray meets the frame's own plane, whatever the card that it came through.
OvFrame ov_frame(OvRay ray, vec2 index, float weight, float lod) {
  float number = 0.0;
  vec3 direction = ray.view;
  if (OV_LAYOUT == 2.0) {
    number = index.x - OV_VIEWS * floor((index.x + 0.5) / OV_VIEWS);
    float angle = 6.2831853 * number / OV_VIEWS;
    direction = vec3(sin(angle) * cos(OV_ELEVATION), -cos(angle) * cos(OV_ELEVATION), sin(OV_ELEVATION));
  } else {
    // In whole numbers, so that a pole is met exactly.
    float last = OV_GRID - 1.0;
    vec2 cell = clamp(index, vec2(0.0, 0.0), vec2(last, last));
    number = cell.x + cell.y * OV_GRID;
    vec2 p = cell * 2.0 - last;
    if (OV_LAYOUT == 0.0) {
      p = vec2(p.x + p.y, p.x - p.y) * 0.5;
    }
    float up = last - abs(p.x) - abs(p.y);
    if (OV_LAYOUT == 1.0) {
      p = ov_fold(p, last, 1.0 - step(0.0, up));
    }
    direction = normalize(vec3(p.x, -p.y, up));
  }
  vec3 right = ov_right(direction);
  vec3 down = cross(right, direction);
  vec2 at = vec2(dot(ray.origin, right), dot(ray.origin, down));
  vec2 scale = OV_SLOT * 0.5;
  float rim = exp2(lod);
  if (OV_PACKED == 1.0) {
    at = at - ov_crop_middle(right, down);
    scale = scale / ov_crop_reach(right, down);
    rim = rim * 0.5 + 0.5;
  }
  float row = floor((number + 0.5) / OV_COLUMNS);
  float slant = 1.0 / max(dot(ray.view, direction), 0.25);
  OvFrame frame;
  frame.middle = OV_ORIGIN + (vec2(number - row * OV_COLUMNS, row) + 0.5) * OV_SLOT;
  frame.at = at * scale;
  frame.slope = vec2(dot(ray.view, right), dot(ray.view, down)) * scale;
  frame.reach = max(OV_SLOT * 0.5 - OV_TEXEL * rim, 0.0);
  frame.base = (-1.0 - dot(ray.origin, direction)) * slant;
  frame.gain = 2.0 * slant;
  frame.weight = weight;
  return frame;
}

vec2 ov_uv(OvFrame frame, vec2 offset) {
  return frame.middle + clamp(offset, -frame.reach, frame.reach);
}

OvTexel ov_normal_at(OvFrame frame, float t, float lod) {
  return ov_normal(ov_uv(frame, frame.at + frame.slope * t), lod);
}

// Where along the ray the surface lies that the frame shows at t, times the frame's weight. One mip level
// will do for this, and for ORM, at half the cost of two.
float ov_vote(OvFrame frame, float t, float lod) {
  return frame.weight * (frame.base + frame.gain * ov_normal_at(frame, t, floor(lod + 0.5)).a);
}

// The same, where the ray meets the frame's plane.
float ov_first_vote(OvFrame frame, float lod) {
  return ov_vote(frame, frame.base + frame.gain * 0.5, lod);
}

// From the alpha at `offset` in a frame. It is not clamped.
float ov_coverage(float alpha, vec2 offset) {
  float coverage = alpha;
  if (OV_PACKED == 1.0) {
    vec2 beyond = abs(offset) - OV_SLOT * 0.5;
    coverage = ((alpha - 0.5) * OV_COVERAGE_GAIN + 0.5) * step(max(beyond.x, beyond.y), 0.0);
  }
  return coverage;
}

OvSum ov_nothing() {
  OvSum sum;
  sum.albedo = vec3(0.0, 0.0, 0.0);
  sum.normal = vec3(0.0, 0.0, 0.0);
  sum.orm = vec3(0.0, 0.0, 0.0);
  sum.emission = vec3(0.0, 0.0, 0.0);
  sum.translucency = vec3(0.0, 0.0, 0.0);
  sum.height = 0.0;
  sum.share = 0.0;
  sum.coverage = 0.0;
  sum.weight = 0.0;
  return sum;
}

OvSum ov_add(OvSum sum, OvFrame frame, OvTexel albedo, vec3 normal, float t, float weight, float lod) {
  vec2 offset = frame.at + frame.slope * t;
  vec2 uv = ov_uv(frame, offset);
  float coverage = ov_coverage(albedo.a, offset);
  OvTexel orm = ov_orm(uv, floor(lod + 0.5));
  vec3 passing = ov_translucency(uv, lod).rgb;
  if (OV_PASSES_LIGHT == 1.0) {
    passing = albedo.rgb * OV_TRANSLUCENCY * orm.a;
  }
  // Never quite zero, so that an empty texel's dilated colour still counts where all are empty.
  float share = weight * max(coverage, 0.0001);
  OvSum result;
  result.albedo = sum.albedo + albedo.rgb * share;
  result.normal = sum.normal + normal * share;
  result.orm = sum.orm + orm.rgb * share;
  result.emission = sum.emission + ov_emission(uv, lod).rgb * share;
  result.translucency = sum.translucency + passing * share;
  result.height = sum.height + t * share;
  result.share = sum.share + share;
  result.coverage = sum.coverage + coverage * weight;
  result.weight = sum.weight + weight;
  return result;
}

// Adds a frame whose surface is near t. The one read that gives its height gives its normal too.
OvSum ov_add_near(OvSum sum, OvFrame frame, float t, float lod) {
  OvTexel normal = ov_normal_at(frame, t, lod);
  float height = frame.base + frame.gain * normal.a;
  OvTexel albedo = ov_albedo(ov_uv(frame, frame.at + frame.slope * height), lod);
  // Flatter weights than those that found t average out more of the frames' errors.
  return ov_add(sum, frame, albedo, normal.rgb, height, frame.weight * (2.0 - frame.weight), lod);
}

OvSurface ov_mean(OvSum sum, OvRay ray) {
  float scale = 1.0 / max(sum.share, 0.000000000001);
  OvSurface surface;
  surface.albedo = max(sum.albedo * scale, vec3(0.0, 0.0, 0.0));
  vec3 normal = sum.normal * (2.0 * scale) - 1.0 + ray.view * 0.0001;
  surface.normal = normalize(normal);
  // Rounding to 8 bits shortens a normal by about this much.
  surface.flatness = min(length(normal) * OV_FLATNESS + 0.005, 1.0);
  // Normals that differ spread a highlight as roughness does.
  vec3 orm = sum.orm * scale;
  float spread = 3.0 - 3.0 * surface.flatness;
  surface.orm = vec3(orm.x, min(sqrt(sqrt(orm.y * orm.y * orm.y * orm.y + spread * spread)), 1.0), orm.z);
  surface.own_roughness = orm.y;
  surface.emission = sum.emission * scale;
  surface.translucency = sum.translucency * scale;
  surface.height = sum.height * scale;
  surface.alpha = clamp(sum.coverage / max(sum.weight, 0.00000001), 0.0, 1.0) * step(dot(ray.origin, ray.origin), 1.0);
  return surface;
}

OvSurface ov_one_frame(OvRay ray, vec2 place, float lod) {
  OvFrame frame = ov_frame(ray, floor(place + 0.5), 1.0, lod);
  return ov_mean(ov_add_near(ov_nothing(), frame, ov_first_vote(frame, lod), lod), ray);
}

// The frame nearest to `viewer`, the direction from the centre to the camera. Blender takes this one, because
// its automatic mip levels would draw a line wherever the frame changes.
OvSurface ov_nearest(vec3 position, vec3 view, vec3 viewer, float lod) {
  return ov_one_frame(ov_ray(position, view), ov_place(viewer), lod);
}

// Roughly the normal, from one read.
vec3 ov_rough_normal(vec3 position, vec3 view, float lod) {
  OvRay ray = ov_ray(position, view);
  OvFrame frame = ov_frame(ray, floor(ray.place + 0.5), 1.0, lod);
  return normalize(ov_normal_at(frame, 0.0, lod).rgb * 2.0 - 1.0 + view * 0.0001);
}

// The frame nearest to each ray. Strips of the picture change frame one after another, so that it does not pop.
OvSurface ov_staggered(vec3 position, vec3 view, float lod) {
  OvRay ray = ov_ray(position, view);
  vec2 across = vec2(dot(ray.origin, ov_right(ray.view)), ray.origin.z) * 2.0;
  return ov_one_frame(ray, ray.place + abs(fract(across) - 0.5) - 0.25, lod);
}

// One corner of the triangle of frames around the ray. A frame keeps its slot until its weight is zero,
// because a jump in UV would make automatic mip selection draw a line.
OvFrame ov_triangle_corner(OvRay ray, float slot, float lod) {
  vec2 corner = floor(ray.place);
  vec2 f = ray.place - corner;
  float turn = slot - corner.x - corner.y;
  turn = turn - 3.0 * floor((turn + 0.5) / 3.0);
  float past_first = step(0.5, turn);
  float past_second = step(1.5, turn);
  float across = step(f.y, f.x);
  vec2 index = corner + mix(vec2(across, 1.0 - across) * past_first, vec2(1.0, 1.0), past_second);
  float weight = mix(mix(1.0 - max(f.x, f.y), abs(f.x - f.y), past_first), min(f.x, f.y), past_second);
  return ov_frame(ray, index, weight, lod);
}

// Three frames vote on where the surface is, and each then takes one step of parallax from there.
OvSurface ov_blend(vec3 position, vec3 view, float lod) {
  OvRay ray = ov_ray(position, view);
  OvFrame a = ov_triangle_corner(ray, 0.0, lod);
  OvFrame b = ov_triangle_corner(ray, 1.0, lod);
  OvFrame c = ov_triangle_corner(ray, 2.0, lod);
  float t = ov_first_vote(a, lod) + ov_first_vote(b, lod) + ov_first_vote(c, lod);
  OvSum sum = ov_add_near(ov_nothing(), a, t, lod);
  sum = ov_add_near(sum, b, t, lod);
  return ov_mean(ov_add_near(sum, c, t, lod), ray);
}

// One corner of the square of frames around the ray: the one whose column and row have that parity.
OvFrame ov_square_corner(OvRay ray, vec2 parity, float lod) {
  vec2 index = floor((ray.place - parity + 1.0) * 0.5) * 2.0 + parity;
  vec2 nearness = 1.0 - abs(ray.place - index);
  return ov_frame(ray, index, max(nearness.x * nearness.y, 0.0), lod);
}

// Adds a frame near t. It counts for less where its own height leads away from the ray, which is where
// something hides the surface from it.
OvSum ov_add_agreeing(OvSum sum, OvFrame frame, float t, float lod) {
  float height = frame.base + frame.gain * ov_normal_at(frame, t, lod).a;
  vec2 offset = frame.at + frame.slope * height;
  OvTexel normal = ov_normal(ov_uv(frame, offset), lod);
  OvTexel albedo = ov_albedo(ov_uv(frame, offset), lod);
  vec2 texel = OV_TEXEL * exp2(lod);
  vec2 miss = frame.slope / texel * (frame.base + frame.gain * normal.a - height);
  if (OV_PACKED == 0.0) {
    // True pictures are sharpened by as much as resampling blurs them. A fit has done that already.
    OvTexel a = ov_albedo(ov_uv(frame, offset + vec2(0.0, 0.7) * texel), lod);
    OvTexel b = ov_albedo(ov_uv(frame, offset - vec2(0.6, 0.35) * texel), lod);
    OvTexel c = ov_albedo(ov_uv(frame, offset + vec2(0.6, -0.35) * texel), lod);
    albedo.rgb = albedo.rgb * 2.2 - (a.rgb + b.rgb + c.rgb) * 0.4;
    albedo.a = albedo.a * 2.2 - (a.a + b.a + c.a) * 0.4;
  }
  float weight = frame.weight * (2.0 - frame.weight) / (1.0 + 3.0 * dot(miss, miss));
  return ov_add(sum, frame, albedo, normal.rgb, height, weight, lod);
}

// Four frames vote twice.
OvSurface ov_best(vec3 position, vec3 view, float lod) {
  OvRay ray = ov_ray(position, view);
  OvFrame a = ov_square_corner(ray, vec2(0.0, 0.0), lod);
  OvFrame b = ov_square_corner(ray, vec2(1.0, 0.0), lod);
  OvFrame c = ov_square_corner(ray, vec2(0.0, 1.0), lod);
  OvFrame d = ov_square_corner(ray, vec2(1.0, 1.0), lod);
  float t = ov_first_vote(a, lod) + ov_first_vote(b, lod) + ov_first_vote(c, lod) + ov_first_vote(d, lod);
  t = ov_vote(a, t, lod) + ov_vote(b, t, lod) + ov_vote(c, t, lod) + ov_vote(d, t, lod);
  OvSum sum = ov_add_agreeing(ov_nothing(), a, t, lod);
  sum = ov_add_agreeing(sum, b, t, lod);
  sum = ov_add_agreeing(sum, c, t, lod);
  return ov_mean(ov_add_agreeing(sum, d, t, lod), ray);
}

// The share of the light from the direction `light` that reaches `point`, for renderers whose own shadows cannot
// tell. The frame nearest the light is a shadow map. Its bias is in radii and not in texels, so that an impostor
// does not brighten with distance.
float ov_sunlight(vec3 point, vec3 light, float lod) {
  OvRay ray;
  ray.view = ov_covered(light);
  ray.place = ov_place(light);
  float t = dot(point, ray.view);
  ray.origin = point - ray.view * t;
  OvFrame frame = ov_frame(ray, floor(ray.place + 0.5), 1.0, lod);
  vec2 offset = frame.at + frame.slope * t;
  float above = frame.base + frame.gain * ov_normal(ov_uv(frame, offset), lod).a - t;
  float coverage = ov_coverage(ov_albedo(ov_uv(frame, offset), lod).a, offset);
  return 1.0 - clamp(coverage, 0.0, 1.0) * clamp((above - 0.008) / 0.047, 0.0, 1.0);
}

// The mean of max(n . light, 0) over a pixel's normals. It is half of the mean of n . light, which is exact, and
// half of that of its size, which is fitted to trees and props. What is seen faces the viewer, so a light from
// straight behind finds none of it.
float ov_mean_cosine(vec3 normal, float flatness, vec3 view, vec3 light) {
  float cosine = dot(normal, light);
  float mean = flatness * cosine;
  float seen = sqrt(clamp(3.5 + 3.5 * dot(view, light), 0.0, 1.0));
  float sideways = 0.8 * flatness * (1.0 - flatness) * max(1.0 - cosine * cosine, 0.0) * seen;
  return 0.5 * (mean + sqrt(mean * mean + sideways + max(0.2 - 0.3 * flatness, 0.0)));
}

// One normal that takes as much of a light as the pixel's many do, when the share `unshadowed` reaches them.
// Where only some of them face the light, it leans to the viewer as those do: edge-on, it would glare.
vec3 ov_lit_normal(vec3 normal, float flatness, vec3 view, vec3 light, float unshadowed) {
  float taken = ov_mean_cosine(normal, flatness, view, light);
  vec3 leaning = normal + view * (10.0 - 10.0 * max(flatness * dot(normal, light), 0.0) / max(taken, 0.000001));
  vec3 aside = normalize(leaning - light * dot(leaning, light) + vec3(light.y, light.z, -light.x) * 0.0001);
  float cosine = taken * unshadowed;
  return light * cosine + aside * sqrt(max(1.0 - cosine * cosine, 0.0));
}
