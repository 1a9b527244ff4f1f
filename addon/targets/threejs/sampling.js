// Octaview impostor sampling, as GLSL ES 3. MIT licence: see LICENSE.txt.

const SOURCE = $source;
export const KINDS = $kinds;
export const QUALITIES = $qualities;
export const CONTROLS_SOURCE = $controls_source;
export const CONTROLS = $controls;
// Of the picture for which a switch distance is given, which spans 90 degrees.
export const USUAL_WIDTH = $usual_width;

/** The shader's constants for a parsed sidecar, of whose maps the `kinds` are read. Each is a number or a vector. */
export function constantsFor(sidecar, kinds) {
  const cutoffs = (sidecar.alpha_cutoffs ?? [$default_cutoff]).slice(0, $most_mip_levels);
  const padded = [...cutoffs, 0, 0, 0, 0, 0, 0, 0];
  const card = sidecar.card ?? $square_card;
  // A plain atlas is as a packed one with square slots and no crop.
  const { packed, grid } = sidecar;
  const size = packed ? grid * sidecar.frame_pixels : sidecar.size;
  const [width, height] = packed?.sizes.albedo ?? [size, size];
  const inUv = ([across, down]) => [across / width, down / height];
  const constants = {
    LAYOUT: $layouts.indexOf(sidecar.layout),
    GRID: grid,
    SIZE: size,
    VIEWS: sidecar.views ?? $default_views,
    ELEVATION: ((sidecar.elevation ?? $default_elevation) * Math.PI) / 180,
    FLATNESS: sidecar.flatness ?? 1,
    PACKED: packed ? 1 : 0,
    COLUMNS: packed?.columns ?? grid,
    TEXEL: inUv([1, 1]),
    SLOT: inUv(packed?.slot ?? [size / grid, size / grid]),
    ORIGIN: inUv(packed?.origin ?? [0, 0]),
    COVERAGE_GAIN: $coverage_gain,
    PASSES_LIGHT: packed?.translucency ? 1 : 0,
    TRANSLUCENCY: packed?.translucency ?? [0, 0, 0],
    LOD_BIAS: packed ? $lod_bias : 0,
    LAST_MIP: cutoffs.length - 1,
    CUTOFFS_LOW: padded.slice(0, 4),
    CUTOFFS_HIGH: padded.slice(4, 8),
    CENTER: sidecar.center,
    RADIUS: sidecar.radius,
    EMISSION_STRENGTH: sidecar.emission_strength ?? $default_emission_strength,
  };
  const [x, y, z] = [0, 1, 2].map((axis) =>
    (sidecar.shell ?? []).reduce((sum, plane) => sum + (Math.abs(plane[axis]) === 1 ? plane[3] : 0), 0));
  const [least, most] = $aspects, aspect = z ? Math.min(Math.max(((x + y) / 2 / z) ** $aspect_power, least), most) : 1;
  const [low, high] = { hemi: [0, Math.PI / 2], full: [-Math.PI / 2, Math.PI / 2] }[sidecar.layout] ?? Array(2).fill(constants.ELEVATION);
  const asBall = (angle) => Math.atan2(aspect * Math.sin(angle), Math.cos(angle));
  Object.assign(constants, { ASPECT: aspect, LOWEST: asBall(low - $parallax_reach), HIGHEST: asBall(high + $parallax_reach) });
  // A still impostor has one clip of one pose.
  const clips = sidecar.clips ?? [{ frames: [0], fps: 0 }], [poseColumns, ...poseStep] = packed?.poses ?? [1, 0, 0];
  Object.assign(constants, { LAST_CLIP: clips.length - 1, POSE_COLUMNS: poseColumns, POSE_STEP: inUv(poseStep) });
  for (let index = 0, end = 0; index < $most_clips; index++) {
    const clip = clips[index], row = Math.floor(index / 3);
    (constants["CLIP_ENDS_" + row] ??= []).push(clip ? (end += clip.frames.length) : 0);
    (constants["CLIP_RATES_" + row] ??= []).push(clip ? clip.fps / clip.frames.length : 0);
  }
  card.forEach((corner, index) => (constants["CORNER_" + index] = corner));
  for (const term of $crop_terms) {
    constants[term.toUpperCase()] = packed?.crop[term] ?? [0, 0, 0];
  }
  for (const kind of KINDS) {
    const [across, down] = packed?.sizes[kind] ?? [width, height];
    const smaller = Math.floor(Math.log2(Math.min(width / across, height / down)));
    const name = kind.toUpperCase();
    if (kind !== "albedo") constants[name + "_SHIFT"] = kinds.includes(kind) ? smaller : -1;
    if (["orm", "emission"].includes(kind)) constants[name + "_CONSTANT"] = packed?.constants?.[kind] ?? [0, 0, 0, 0];
  }
  return constants;
}

/** A number or a vector, as GLSL. */
export const literal = (value) =>
  Array.isArray(value) ? "vec" + value.length + "(" + value.map(literal) + ")" : "(" + value.toExponential(7) + ")";

export const define = (name, code) => "#define OV_" + name + " " + code;

/** The shader code without its constants. It reads the uniform `<kind>Atlas` of each of the `kinds`. */
export function sourceFor(kinds) {
  const read = (kind) => (kinds.includes(kind) ? "textureLod(" + kind + "Atlas, uv + ovShift, lod)" : "vec4(0.0)");
  return [
    ...kinds.map((kind) => "uniform sampler2D " + kind + "Atlas;"),
    "vec2 ovShift = vec2(0.0); // to the pose that shows",
    ...KINDS.map((kind) => define("READ_" + kind.toUpperCase(), read(kind))),
    SOURCE,
    // In view space, from a model-view matrix whose Y is up.
    "OvPose ov_pose(mat4 m, bool parallel) {",
    "  return OvPose(m[0].xyz * OV_RADIUS, -m[2].xyz * OV_RADIUS, m[1].xyz * OV_RADIUS,",
    "                -(m * vec4(OV_CENTER.x, OV_CENTER.z, -OV_CENTER.y, 1.0)).xyz, vec3(0.0, 0.0, 1.0), float(parallel));",
    "}",
  ].join("\n");
}

/** The shader code for one sidecar alone. */
export function samplingFor(sidecar, kinds) {
  const defines = Object.entries(constantsFor(sidecar, kinds)).map(([name, value]) => define(name, literal(value)));
  return [...defines, sourceFor(kinds)].join("\n");
}

export const CARD_TRIANGLES = $card_triangles;
export const isColour = (kind) => !$linear_maps.includes(kind);
// A browser would otherwise multiply the colours by alpha, which in the normal map is a height.
export const decode = (blob) => createImageBitmap(blob, { premultiplyAlpha: "none", colorSpaceConversion: "none" });

const COMPRESSIONS = $compressions;

/** The name of the compression that a WebGL context should take, if it has any. This also enables it. */
export const compressionFor = (gl) =>
  Object.keys(COMPRESSIONS).find((name) => COMPRESSIONS[name].every((extension) => gl.getExtension(extension)));

/** The OpenGL format and the mip levels in the buffer of a KTX 1 file. Gives null for any other file. */
export function readKtx(buffer) {
  if (new TextDecoder().decode(buffer.slice(1, 7)) !== "KTX 11") return null;
  const view = new DataView(buffer), number = (at) => view.getUint32(at, true);
  const levels = [];
  for (let level = 0, at = 64 + number(60); level < number(56); level++, at += 4 + number(at)) {
    const [width, height] = [36, 40].map((field) => Math.max(number(field) >> level, 1));
    levels.push({ width, height, data: new Uint8Array(buffer, at + 4, number(at)) });
  }
  return { format: number(28), levels };
}
