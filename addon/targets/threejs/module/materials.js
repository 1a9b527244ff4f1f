// What the card's materials and the mesh's have in common. Both are three's own, with code put in.

/** Replace `seconds` to take the wind and the animations from your own clock, or to stop them. */
export const wind = { seconds: () => performance.now() / 1000 };

// Where the picture is seen from, also while a shadow map is drawn: a camera's place, and 1 over its zoom.
const eye = new THREE.Vector4();

function eyeOf({ matrixWorld: { elements }, zoom = 1 }, target) {
  return target.set(elements[12], elements[13], elements[14], 1 / zoom);
}

const moments = new WeakMap();
/** One moment for a whole frame, so that meshes, cards and shadows lean alike. */
function secondsOf({ info }) {
  if (moments.get(info)?.frame !== info.render.frame) moments.set(info, { frame: info.render.frame, seconds: wind.seconds() });
  return moments.get(info).seconds;
}

const chunk = (name) => `#include <${name}>`;
const MAIN = "void main() {", ANY_MAIN = /void main ?\(\) \{/; // r170 has the space, in a point light's shadow
const SAMPLING = sampling.sourceFor(sampling.KINDS);

/** `edits` gives code to put in place of MAIN, or of a chunk by its name. `$&` in it stands for what it replaces. */
const edited = (source, edits) =>
  Object.entries(edits).reduce((text, [name, code]) => text.replace(name === MAIN ? ANY_MAIN : chunk(name), code), source);

/** `edits` gives those of the vertex and the fragment shader. `key` tells apart all that differ. */
function patched(material, table, key, edits, uniforms = {}) {
  material.customProgramCacheKey = () => `octaview ${key()}`;
  material.onBeforeCompile = (shader, renderer) => {
    const [vertex, fragment] = edits(shader, renderer);
    shader.vertexShader = edited(shader.vertexShader, vertex);
    shader.fragmentShader = edited(shader.fragmentShader, fragment);
    for (const kind of sampling.KINDS) shader.uniforms[kind + "Atlas"] = { value: table.textures[kind] ?? null };
    const ovSeconds = { get value() { return secondsOf(renderer); } };
    Object.assign(shader.uniforms, uniforms, { ovTable: table, ovEye: { value: eye }, ovSeconds });
  };
  material.clone = () => patched(new material.constructor().copy(material), table, key, edits, uniforms);
  material.addEventListener("dispose", () => {
    table.dispose();
    for (const impostor of table.impostors) impostor.materials.delete(material);
  });
  for (const impostor of table.impostors) impostor.materials.add(material);
  return material;
}

/** `patch` is given each material, and whether it draws a shadow map. */
function withShadows(material, patch) {
  return {
    material: patch(material, false),
    depthMaterial: patch(new THREE.MeshDepthMaterial({ depthPacking: THREE.RGBADepthPacking }), true),
    distanceMaterial: patch(new THREE.MeshDistanceMaterial(), true),
  };
}

// One plant, for a vertex shader. A point moves by `lean` for each unit that it is above the pivot.
const PLANT = `
uniform vec4 ovEye;
uniform float ovSeconds;
struct OvPlant { vec3 colour; vec3 lean; float far_share; };

OvPlant ov_plant(mat4 world) {
  vec2 ground = vec2(world[3].x, -world[3].z) * OV_UNIT_SCALE;
  vec2 lean = ov_lean(OV_SWAY, ground, ovSeconds);
  vec3 centre = (world * vec4(OV_CENTER.x, OV_CENTER.z, -OV_CENTER.y, 1.0)).xyz;
  float scale = max(max(length(world[0].xyz), length(world[1].xyz)), length(world[2].xyz));
  float far_share = ov_far_share(distance(centre, ovEye.xyz) * ovEye.w / scale, OV_SWITCH_DISTANCE, OV_FADE_MARGIN);
  return OvPlant(ov_colour(OV_TINT, OV_BRIGHTNESS, OV_VARIATION, ground), vec3(lean.x, 0.0, -lean.y), far_share);
}

// The model-view matrix, sheared about the pivot.
mat4 ov_leaning(mat4 modelView, mat4 world, vec3 lean) {
  return modelView + outerProduct(viewMatrix * vec4(lean, 0.0), vec4(world[0].y, world[1].y, world[2].y, 0.0));
}`;

const INSTANCE = `
  mat4 ovInstance = mat4(1.0);
  #ifdef USE_BATCHING
    ovInstance = batchingMatrix;
  #endif
  #ifdef USE_INSTANCING
    ovInstance = instanceMatrix;
  #endif`;

const NOWHERE = "vec4(2.0, 2.0, 2.0, 1.0)";

/**
 * Puts code around three's own for each direct light. `lit` is the normal that takes the light, and `mean` the mean
 * of the pixel's normals. `highlight` multiplies what is mirrored. A light gives none of the colour `ovPassing` to its
 * own side, and all to the other.
 */
const directLight = (lit, mean, highlight = "1.0") => `
vec3 ovPassing;
float ovFlatness;
vec2 ovGrain;
void ov_direct(IncidentLight light, vec3 place, vec3 normal, vec3 view, vec3 coat, PhysicalMaterial material, inout ReflectedLight sum) {
  vec3 lit = ${lit}, mirrored = sum.directSpecular;
  RE_Direct_Physical(light, place, lit, view, coat, material, sum);
  sum.directSpecular = mix(mirrored, sum.directSpecular, ${highlight});
  sum.directDiffuse = max(sum.directDiffuse - light.color * ovPassing * RECIPROCAL_PI * dot(${mean}, light.direction), 0.0);
}
#undef RE_Direct
#define RE_Direct ov_direct`;

const WORLD_POSITION = "vec4 worldPosition = vec4((mvPosition.xyz - viewMatrix[3].xyz) * mat3(viewMatrix), 1.0);";

const SHADOW_MATRICES = `
  #if NUM_SPOT_LIGHT_COORDS > 0
    uniform mat4 spotLightMatrix[NUM_SPOT_LIGHT_COORDS];
  #endif
  #if defined(USE_SHADOWMAP) && NUM_DIR_LIGHT_SHADOWS > 0
    uniform mat4 directionalShadowMatrix[NUM_DIR_LIGHT_SHADOWS];
  #endif
  #if defined(USE_SHADOWMAP) && NUM_POINT_LIGHT_SHADOWS > 0
    uniform mat4 pointShadowMatrix[NUM_POINT_LIGHT_SHADOWS];
  #endif
  #define HAS_NORMAL`;

// three's lights have no bias at first, and a two-sided mesh is then striped by its own shadow. For such a light, the
// lookup moves three texels of the shadow map towards it.
const USUAL_BIAS = `
  #define ov_bias(shadow) (shadow.shadowBias == 0.0 && shadow.shadowNormalBias == 0.0 ? 3.0 / shadow.shadowMapSize.x : 0.0)
  #define ov_towards(m, light) (m * vec4(light * mat3(viewMatrix), 0.0) / length(vec3(m[0].x, m[1].x, m[2].x)))
  #if defined(USE_SHADOWMAP) && NUM_DIR_LIGHT_SHADOWS > 0
    for (int i = 0; i < NUM_DIR_LIGHT_SHADOWS; i++) {
      vDirectionalShadowCoord[i] += ov_bias(directionalLightShadows[i]) * ov_towards(directionalShadowMatrix[i], directionalLights[i].direction);
    }
  #endif
  #if defined(USE_SHADOWMAP) && NUM_SPOT_LIGHT_SHADOWS > 0
    for (int i = 0; i < NUM_SPOT_LIGHT_SHADOWS; i++) {
      vSpotLightCoord[i] += ov_bias(spotLightShadows[i]) * ov_towards(spotLightMatrix[i], (spotLights[i].position - mvPosition.xyz));
    }
  #endif
  #if defined(USE_SHADOWMAP) && NUM_POINT_LIGHT_SHADOWS > 0
    for (int i = 0; i < NUM_POINT_LIGHT_SHADOWS; i++) vPointShadowCoord[i].xyz *= 1.0 - 2.0 * ov_bias(pointLightShadows[i]);
  #endif`;

// Shadow coordinates are worked out for each pixel, by the code that three runs for each vertex.
// It reads `mvPosition`, `worldPosition` and `transformedNormal`.
const PIXEL_SHADOWS = {
  shadowmap_pars_fragment: `#undef varying\n#define varying\n$&\n#undef varying\n#define varying in${SHADOW_MATRICES}`,
  lights_fragment_begin: `${chunk("shadowmap_vertex")}${USUAL_BIAS}\n$&`,
};

const occluded = (share) => `
  float ovOcclusion = ${share};
  reflectedLight.indirectDiffuse *= ovOcclusion;
  reflectedLight.indirectSpecular *= ovOcclusion;`;
