// Octaview impostor sampling, as GLSL ES 3. MIT licence: see LICENSE.txt.

const SOURCE = $source;
export const KINDS = $kinds;
export const QUALITIES = $qualities;

/** The shader code for a parsed sidecar. It reads the uniform `<kind>Atlas` of each of the `kinds` given. */
export function samplingFor(sidecar, kinds) {
  const number = (value) => "(" + value.toExponential(7) + ")";
  const vector = (values) => "vec" + values.length + "(" + values.map(number) + ")";
  const cutoffs = (sidecar.alpha_cutoffs ?? [$default_cutoff]).slice(0, $most_mip_levels);
  const padded = [...cutoffs, 0, 0, 0, 0, 0, 0, 0];
  const card = sidecar.card ?? $square_card;
  // A plain atlas is as a packed one with square slots and no crop.
  const { packed, grid } = sidecar;
  const size = packed ? grid * sidecar.frame_pixels : sidecar.size;
  const [width, height] = packed?.sizes.albedo ?? [size, size];
  const inUv = ([across, down]) => vector([across / width, down / height]);
  const defines = {
    LAYOUT: number($layouts.indexOf(sidecar.layout)),
    GRID: number(grid),
    SIZE: number(size),
    VIEWS: number(sidecar.views ?? $default_views),
    ELEVATION: number(((sidecar.elevation ?? $default_elevation) * Math.PI) / 180),
    FLATNESS: number(sidecar.flatness ?? 1),
    PACKED: number(packed ? 1 : 0),
    COLUMNS: number(packed?.columns ?? grid),
    TEXEL: inUv([1, 1]),
    SLOT: inUv(packed?.slot ?? [size / grid, size / grid]),
    ORIGIN: inUv(packed?.origin ?? [0, 0]),
    COVERAGE_GAIN: number($coverage_gain),
    PASSES_LIGHT: number(packed?.translucency ? 1 : 0),
    TRANSLUCENCY: vector(packed?.translucency ?? [0, 0, 0]),
    LOD_BIAS: number(packed ? $lod_bias : 0),
    LAST_MIP: number(cutoffs.length - 1),
    CUTOFFS_LOW: vector(padded.slice(0, 4)),
    CUTOFFS_HIGH: vector(padded.slice(4, 8)),
    CENTER: vector(sidecar.center),
    RADIUS: number(sidecar.radius),
    EMISSION_STRENGTH: number(sidecar.emission_strength ?? $default_emission_strength),
  };
  card.forEach((corner, index) => (defines["CORNER_" + index] = vector(corner)));
  for (const term of $crop_terms) {
    defines[term.toUpperCase()] = vector(packed?.crop[term] ?? [0, 0, 0]);
  }
  for (const kind of KINDS) {
    const [across, down] = packed?.sizes[kind] ?? [width, height];
    const smaller = Math.floor(Math.log2(Math.min(width / across, height / down)));
    const name = kind.toUpperCase(), isThere = kinds.includes(kind);
    defines["READ_" + name] = isThere ? "textureLod(" + kind + "Atlas, uv, lod)" : "vec4(0.0)";
    if (kind !== "albedo") defines[name + "_SHIFT"] = number(isThere ? smaller : -1);
    if (["orm", "emission"].includes(kind)) defines[name + "_CONSTANT"] = vector(packed?.constants?.[kind] ?? [0, 0, 0, 0]);
  }
  return [
    ...kinds.map((kind) => "uniform sampler2D " + kind + "Atlas;"),
    ...Object.entries(defines).map(([name, value]) => "#define OV_" + name + " " + value),
    SOURCE,
    // In view space, from a model-view matrix whose Y is up.
    "OvPose ov_pose(mat4 m, bool parallel) {",
    "  return OvPose(m[0].xyz * OV_RADIUS, -m[2].xyz * OV_RADIUS, m[1].xyz * OV_RADIUS,",
    "                -(m * vec4(OV_CENTER.x, OV_CENTER.z, -OV_CENTER.y, 1.0)).xyz, vec3(0.0, 0.0, 1.0), float(parallel));",
    "}",
  ].join("\n");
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
