// Octaview impostor sampling. MIT licence: see LICENSE.txt beside this shader.
//
// Everything is in unit space: the bake's axes (Z up, right-handed), the impostor's centre at the origin and
// its radius 1. A view vector has length 1 and points to the viewer. UV runs from the atlas's top-left.
//
// The wrapper provides OV_LAYOUT (0 hemi, 1 full, 2 ring), OV_GRID, OV_SIZE, OV_VIEWS, OV_ELEVATION (radians),
// and ov_albedo, ov_normal, ov_orm, ov_emission and ov_translucency, which read a linear OvTexel at (uv, lod).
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

// A ray as one frame sees it. At t along the ray it is at uv + t * slope, and a stored height a is at
// t = base + a * gain.
struct OvFrame {
  vec2 uv;
  vec2 slope;
  vec2 low;
  vec2 high;
  float base;
  float gain;
  float weight;
};

// While frames are added up, `weight` and `alpha` are sums, and the rest is summed by alpha.
struct OvSurface {
  vec3 albedo;
  vec3 normal;
  vec3 orm;
  vec3 emission;
  vec3 translucency;
  float height;
  float alpha;
  float weight;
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
    vec3 covered = ov_covered(view);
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

// Parallax carries a ray some 20 degrees past the last frames. Beyond that the ray is turned about the centre,
// so that a hemi impostor shows its horizon view from below.
OvRay ov_ray(vec3 position, vec3 view) {
  vec3 covered = ov_covered(view);
  float turn = clamp((0.94 - dot(covered, view)) / 0.2, 0.0, 1.0);
  vec3 right = ov_right(view);
  OvRay ray;
  ray.view = normalize(mix(view, covered, turn));
  ray.origin = right * dot(position, right) + cross(ray.view, right) * dot(position, cross(view, right));
  ray.place = ov_place(view);
  return ray;
}

// The ray meets the frame's own plane, whatever the card that it came through.
OvFrame ov_frame(OvRay ray, vec2 index, float weight, float lod) {
  vec2 cell = index;
  vec3 direction = ray.view;
  if (OV_LAYOUT == 2.0) {
    float number = index.x - OV_VIEWS * floor((index.x + 0.5) / OV_VIEWS);
    float row = floor((number + 0.5) / OV_GRID);
    float angle = 6.2831853 * number / OV_VIEWS;
    cell = vec2(number - row * OV_GRID, row);
    direction = vec3(sin(angle) * cos(OV_ELEVATION), -cos(angle) * cos(OV_ELEVATION), sin(OV_ELEVATION));
  } else {
    // In whole numbers, so that a pole is met exactly.
    float last = OV_GRID - 1.0;
    cell = clamp(index, vec2(0.0, 0.0), vec2(last, last));
    vec2 p = cell * 2.0 - last;
    if (OV_LAYOUT == 0.0) {
      p = vec2(p.x + p.y, p.x - p.y) * 0.5;
    }
    float up = last - abs(p.x) - abs(p.y);
    p = ov_fold(p, last, 1.0 - step(0.0, up));
    direction = normalize(vec3(p.x, -p.y, up));
  }
  vec3 right = ov_right(direction);
  vec3 down = cross(right, direction);
  float half_frame = 0.5 / OV_GRID;
  // Filtering stays inside the frame, at every mip level.
  float reach = half_frame - exp2(lod) / OV_SIZE;
  vec2 middle = (cell + 0.5) / OV_GRID;
  float facing = max(dot(ray.view, direction), 0.25);
  OvFrame frame;
  frame.uv = middle + vec2(dot(ray.origin, right), dot(ray.origin, down)) * half_frame;
  frame.slope = vec2(dot(ray.view, right), dot(ray.view, down)) * half_frame;
  frame.low = middle - reach;
  frame.high = middle + reach;
  frame.base = (-1.0 - dot(ray.origin, direction)) / facing;
  frame.gain = 2.0 / facing;
  frame.weight = weight;
  return frame;
}

vec2 ov_uv(OvFrame frame, float t) {
  return clamp(frame.uv + frame.slope * t, frame.low, frame.high);
}

// Where along the ray the surface lies that the frame shows at t.
float ov_height(OvFrame frame, float t, float lod) {
  return frame.base + frame.gain * ov_normal(ov_uv(frame, t), lod).a;
}

OvSurface ov_nothing() {
  OvSurface surface;
  surface.albedo = vec3(0.0, 0.0, 0.0);
  surface.normal = vec3(0.0, 0.0, 0.0);
  surface.orm = vec3(0.0, 0.0, 0.0);
  surface.emission = vec3(0.0, 0.0, 0.0);
  surface.translucency = vec3(0.0, 0.0, 0.0);
  surface.height = 0.0;
  surface.alpha = 0.0;
  surface.weight = 0.0;
  return surface;
}

OvSurface ov_add(OvSurface sum, OvTexel albedo, vec3 normal, vec2 uv, float t, float weight, float lod) {
  // Never quite zero, so that an empty texel's dilated colour still counts where all are empty.
  float share = weight * max(albedo.a, 0.0001);
  OvSurface result;
  result.albedo = sum.albedo + albedo.rgb * share;
  result.normal = sum.normal + (normal * 2.0 - 1.0) * share;
  result.orm = sum.orm + ov_orm(uv, lod).rgb * share;
  result.emission = sum.emission + ov_emission(uv, lod).rgb * share;
  result.translucency = sum.translucency + ov_translucency(uv, lod).rgb * share;
  result.height = sum.height + t * share;
  result.alpha = sum.alpha + share;
  result.weight = sum.weight + weight;
  return result;
}

OvSurface ov_add_at(OvSurface sum, OvFrame frame, float t, float lod) {
  vec2 uv = ov_uv(frame, t);
  OvTexel normal = ov_normal(uv, lod);
  return ov_add(sum, ov_albedo(uv, lod), normal.rgb, uv, frame.base + frame.gain * normal.a, frame.weight, lod);
}

OvSurface ov_mean(OvSurface sum, OvRay ray) {
  float scale = 1.0 / max(sum.alpha, 0.000000000001);
  float alpha = clamp((sum.alpha / max(sum.weight, 0.00000001) - 0.0002) * 1.0004, 0.0, 1.0);
  OvSurface surface;
  surface.albedo = max(sum.albedo * scale, vec3(0.0, 0.0, 0.0));
  surface.normal = normalize(sum.normal * scale + ray.view * 0.0001);
  surface.orm = sum.orm * scale;
  surface.emission = sum.emission * scale;
  surface.translucency = sum.translucency * scale;
  surface.height = sum.height * scale;
  surface.alpha = alpha * step(dot(ray.origin, ray.origin), 1.0);
  surface.weight = 1.0;
  return surface;
}

// One frame, on a card through the centre that faces `viewer`, the direction from there to the camera.
OvSurface ov_nearest(vec3 position, vec3 view, vec3 viewer, float lod) {
  OvRay ray = ov_ray(position - view * (dot(position, viewer) / max(dot(view, viewer), 0.0001)), viewer);
  OvFrame frame = ov_frame(ray, floor(ray.place + 0.5), 1.0, lod);
  return ov_mean(ov_add_at(ov_nothing(), frame, 0.0, lod), ray);
}

// One corner of the triangle of frames around the ray. A frame keeps its slot until its weight is zero,
// because a jump in UV would make automatic mip selection draw a line.
OvSurface ov_add_corner(OvSurface sum, OvRay ray, float slot, float lod) {
  vec2 corner = floor(ray.place);
  vec2 f = ray.place - corner;
  float turn = slot - corner.x - corner.y;
  turn = turn - 3.0 * floor((turn + 0.5) / 3.0);
  float past_first = step(0.5, turn);
  float past_second = step(1.5, turn);
  float across = step(f.y, f.x);
  vec2 index = corner + mix(vec2(across, 1.0 - across) * past_first, vec2(1.0, 1.0), past_second);
  float weight = mix(mix(1.0 - max(f.x, f.y), abs(f.x - f.y), past_first), min(f.x, f.y), past_second);
  OvFrame frame = ov_frame(ray, index, weight, lod);
  return ov_add_at(sum, frame, ov_height(frame, frame.base + frame.gain * 0.5, lod), lod);
}

// The standard method: three frames, each with one step of parallax.
OvSurface ov_blend(vec3 position, vec3 view, float lod) {
  OvRay ray = ov_ray(position, view);
  OvSurface sum = ov_add_corner(ov_nothing(), ray, 0.0, lod);
  sum = ov_add_corner(sum, ray, 1.0, lod);
  return ov_mean(ov_add_corner(sum, ray, 2.0, lod), ray);
}

// One corner of the square of frames around the ray: the one whose column and row have that parity.
OvFrame ov_square_corner(OvRay ray, vec2 parity, float lod) {
  vec2 index = floor((ray.place - parity + 1.0) * 0.5) * 2.0 + parity;
  vec2 nearness = 1.0 - abs(ray.place - index);
  return ov_frame(ray, index, max(nearness.x * nearness.y, 0.0), lod);
}

// A frame's vote, as (height * strength, strength), for a surface within `spacing` of t.
vec2 ov_vote(OvFrame frame, float t, float spacing, float lod) {
  vec2 uv = ov_uv(frame, t);
  float height = frame.base + frame.gain * ov_normal(uv, lod).a;
  float strength = frame.weight * max(1.0 - abs(height - t) / spacing, 0.0) * (ov_albedo(uv, lod).a + 0.02);
  return vec2(height, 1.0) * strength;
}

// Adds a frame near t. It counts for less where its own height leads away from the ray, which is where
// something hides the surface from it. It is sharpened by as much as resampling blurs it.
OvSurface ov_add_agreeing(OvSurface sum, OvFrame frame, float t, float lod) {
  float texel = exp2(lod) / OV_SIZE;
  float height = ov_height(frame, t, lod);
  vec2 uv = ov_uv(frame, height);
  OvTexel normal = ov_normal(uv, lod);
  float miss = length(frame.slope) / texel * (frame.base + frame.gain * normal.a - height);
  OvTexel albedo = ov_albedo(uv, lod);
  OvTexel a = ov_albedo(min(uv + vec2(0.0, 0.7) * texel, frame.high), lod);
  OvTexel b = ov_albedo(max(uv - vec2(0.6, 0.35) * texel, frame.low), lod);
  OvTexel c = ov_albedo(clamp(uv + vec2(0.6, -0.35) * texel, frame.low, frame.high), lod);
  albedo.rgb = albedo.rgb * 2.2 - (a.rgb + b.rgb + c.rgb) * 0.4;
  albedo.a = albedo.a * 2.2 - (a.a + b.a + c.a) * 0.4;
  return ov_add(sum, albedo, normal.rgb, uv, height, pow(frame.weight, 0.75) / (1.0 + 8.0 * miss * miss), lod);
}

// Four frames vote on where the ray first meets a surface, from the front of the bounding sphere to its back.
OvSurface ov_best(vec3 position, vec3 view, float lod) {
  OvRay ray = ov_ray(position, view);
  OvFrame a = ov_square_corner(ray, vec2(0.0, 0.0), lod);
  OvFrame b = ov_square_corner(ray, vec2(1.0, 0.0), lod);
  OvFrame c = ov_square_corner(ray, vec2(0.0, 1.0), lod);
  OvFrame d = ov_square_corner(ray, vec2(1.0, 1.0), lod);
  float spacing = 0.5 * sqrt(max(1.0 - dot(ray.origin, ray.origin), 0.0001));
  vec2 votes = vec2(0.0, 0.0);
  for (int i = 0; i < 4; i++) {
    float t = spacing * (1.5 - float(i));
    vec2 more = ov_vote(a, t, spacing, lod) + ov_vote(b, t, spacing, lod);
    more = more + ov_vote(c, t, spacing, lod) + ov_vote(d, t, spacing, lod);
    votes = votes + more * min((0.7 - votes.y) / max(more.y, 0.000001), 1.0);
  }
  float found = votes.x / max(votes.y, 0.000001);
  OvSurface sum = ov_add_agreeing(ov_nothing(), a, found, lod);
  sum = ov_add_agreeing(sum, b, found, lod);
  sum = ov_add_agreeing(sum, c, found, lod);
  return ov_mean(ov_add_agreeing(sum, d, found, lod), ray);
}
