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
  const [x, y, z] = sidecar.center;
  const defines = {
    LAYOUT: number($layouts.indexOf(sidecar.layout)),
    GRID: number(sidecar.grid),
    SIZE: number(sidecar.size),
    VIEWS: number(sidecar.views ?? $default_views),
    ELEVATION: number(((sidecar.elevation ?? $default_elevation) * Math.PI) / 180),
    LAST_MIP: number(cutoffs.length - 1),
    CUTOFFS_LOW: vector(padded.slice(0, 4)),
    CUTOFFS_HIGH: vector(padded.slice(4, 8)),
    CENTER: vector([x, z, -y]),
    RADIUS: number(sidecar.radius),
    EMISSION_STRENGTH: number(sidecar.emission_strength ?? $default_emission_strength),
  };
  card.forEach((corner, index) => (defines["CORNER_" + index] = vector(corner)));
  for (const kind of KINDS) {
    defines["READ_" + kind.toUpperCase()] = kinds.includes(kind) ? "textureLod(" + kind + "Atlas, uv, lod)" : "vec4(0.0)";
  }
  return [
    ...kinds.map((kind) => "uniform sampler2D " + kind + "Atlas;"),
    ...Object.entries(defines).map(([name, value]) => "#define OV_" + name + " " + value),
    SOURCE,
    // In view space, from a model-view matrix whose Y is up.
    "OvPose ov_pose(mat4 m, bool parallel) {",
    "  return OvPose(m[0].xyz * OV_RADIUS, -m[2].xyz * OV_RADIUS, m[1].xyz * OV_RADIUS,",
    "                -(m * vec4(OV_CENTER, 1.0)).xyz, vec3(0.0, 0.0, 1.0), float(parallel));",
    "}",
  ].join("\n");
}

export const CARD_TRIANGLES = $card_triangles;
export const isColour = (kind) => !$linear_maps.includes(kind);
// A browser would otherwise multiply the colours by alpha, which in the normal map is a height.
export const decode = (blob) => createImageBitmap(blob, { premultiplyAlpha: "none", colorSpaceConversion: "none" });
