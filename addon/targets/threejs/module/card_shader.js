// The card's materials.

/** For one species, or for a mix of those that share their textures. A Crowd needs its own. */
function cardMaterials(species, { isMix = false, isCrowd = false } = {}) {
  const table = new Table(species, isMix);
  const moves = Boolean(species[0].impostor.sidecar.clips);
  return withShadows(new CardMaterial({ side: THREE.DoubleSide, roughness: 1, metalness: 1 }), (material, isShadow) => {
    const key = () => ["card", isMix, isCrowd, table.quality, moves].join();
    return patched(material, table, key, () => {
      const head = [table.code, moves ? "flat varying vec2 vOvShift;" : STILL, SAMPLING, sampling.CONTROLS_SOURCE, CARD_VARYINGS].join("\n");
      const lighting = AMBIENT_LIGHT + directLight(LIT_NORMAL, "normal * ovFlatness", HIGHLIGHT);
      const attributes = ["float ovCorner, ovSpecies", moves && "vec3 ovOwn", isCrowd && "mat4 ovInstance"].filter(Boolean);
      const vertex = {
        [MAIN]: [head, PLANT, ...attributes.map((each) => `attribute ${each};`), "$&"].join("\n"),
        project_vertex: (isCrowd ? "" : INSTANCE) + CARD_VERTEX + (moves ? PLAYING : ""),
        shadowmap_vertex: "",
      };
      const fragment = {
        [MAIN]: `uniform mat4 projectionMatrix;\nuniform vec4 ovEye;\nuniform bool ovIsSoft;\n${head}${isShadow ? "" : lighting}\n$&${moves ? "ovShift = vOvShift;" : ""}${cardHit(table.quality, isShadow)}`,
        logdepthbuf_fragment: LOGARITHMIC_DEPTH,
        ...(!isShadow && CARD_LIGHTING),
      };
      return [vertex, fragment];
    }, { ovIsSoft: isShadow ? { value: false } : isSoft });
  });
}

const isSoft = { value: false };

/** Under anti-aliasing a mesh's twigs have soft edges, so there the card's alpha says how many samples it covers. */
class CardMaterial extends THREE.MeshStandardMaterial {
  onBeforeRender(renderer, scene) {
    const target = renderer.getRenderTarget();
    const isMultisampled = target ? target.samples > 0 : renderer.getContextAttributes().antialias;
    // That alpha must not open the canvas to the page, which takes an opaque one beneath it.
    const isBacked = Boolean(scene.background) || renderer.getClearAlpha() === 1;
    isSoft.value = this.alphaToCoverage = isMultisampled && isBacked && !this.transparent;
    if (isSoft.value) Object.assign(this, KEEPING_ALPHA);
    else if (this.blendEquationAlpha === THREE.MaxEquation) this.blending = THREE.NormalBlending;
  }
}

const KEEPING_ALPHA = {
  blending: THREE.CustomBlending,
  blendSrc: THREE.OneFactor,
  blendDst: THREE.ZeroFactor,
  blendEquationAlpha: THREE.MaxEquation,
};

// Lets the compiler drop what only a crowd needs.
const STILL = "#undef OV_POSE_STEP\n#define OV_POSE_STEP vec2(0.0)";

// The pose's axes and camera. Their fourth numbers are the species, the far share, and two controls.
const CARD_VARYINGS = "flat varying mat4 vOvPose; flat varying vec3 vOvColour; varying vec3 vOvOffset;";

const CARD_VERTEX = `
  ov_choose(int(ovSpecies));
  mat4 ovWorld = modelMatrix * ovInstance;
  OvPlant plant = ov_plant(ovWorld);
  OvPose pose = ov_pose(ov_leaning(modelViewMatrix * ovInstance, ovWorld, plant.lean), projectionMatrix[3][3] > 0.5);
  vOvPose = mat4(pose.x, ovSpecies, pose.y, plant.far_share, pose.z, OV_OCCLUSION_STRENGTH, pose.camera, OV_ALPHA_CUTOFF);
  vOvColour = plant.colour;
  vOvOffset = ov_card(pose, ovCorner, 0.0);
  vec4 mvPosition = vec4(vOvOffset - pose.camera, 1.0);
  gl_Position = plant.far_share == 0.0 ? ${NOWHERE} : projectionMatrix * mvPosition;`;

const PLAYING = `
  vOvShift = ov_pose_shift(OV_PLAYBACK, OV_STAGGER, ovOwn, vec2(ovWorld[3].x, -ovWorld[3].z) * OV_UNIT_SCALE, ovSeconds);`;

// The locals hide three's own varyings, so that all its code works from the surface and not from the card.
const cardHit = (quality, isShadow) => `
  ov_choose(int(vOvPose[0].w));
  OvPose pose = OvPose(vOvPose[0].xyz, vOvPose[1].xyz, vOvPose[2].xyz, vOvPose[3].xyz, vec3(0.0, 0.0, 1.0), step(0.5, projectionMatrix[3][3]));
  OvHit hit = ov_shade(pose, vOvOffset, dFdx(vOvOffset), dFdy(vOvOffset), ${quality}.0, ${+isShadow}.0);
  hit = ov_adjusted(hit, vOvColour, vOvPose[2].w, vOvPose[3].w);
  float ovCovered = ovIsSoft ? clamp(0.5 + 1.1 * (hit.alpha - vOvPose[3].w), 0.0, min(10.0 * hit.alpha, 1.0)) : step(0.0, hit.margin);
  if (ovCovered < 0.1 || vOvPose[1].w <= ov_dither(gl_FragCoord.xy)) discard;
  ${isShadow ? SHADOW_BIAS : ""}
  vec4 mvPosition = vec4(hit.offset - pose.camera, 1.0);
  vec4 ovClip = projectionMatrix * mvPosition;
  ${WORLD_POSITION}
  vec3 vViewPosition = -mvPosition.xyz, vClipPosition = vViewPosition;
  vec3 vWorldPosition = worldPosition.xyz, transformedNormal = hit.normal;
  vec2 vHighPrecisionZW = ovClip.zw;
  float vFogDepth = -mvPosition.z;
  #if defined(USE_REVERSED_DEPTH_BUFFER) || defined(USE_REVERSEDEPTHBUF)
    gl_FragDepth = ovClip.z / ovClip.w;
  #else
    gl_FragDepth = 0.5 * ovClip.z / ovClip.w + 0.5;
  #endif`;

// What is seen is open to a light from the viewer's side, and hidden from one behind. The shadow map of a mean
// surface cannot tell, so it lies deeper for the first and less deep for the second. A coarse shadow map has
// the light's own bias, so the one that ov_shade gives it stays at the 2.5 texels of the largest mip level.
const SHADOW_BIAS = `
  vec3 ovToEye = normalize((viewMatrix * vec4(ovEye.xyz, 1.0)).xyz + pose.camera);
  vec3 ovToLight = normalize(mix(pose.camera - hit.offset, pose.backward, pose.parallel));
  float ovExcess = 2.5 * (exp2(hit.lod) - 1.0) * 2.0 * OV_GRID / OV_SIZE;
  hit.offset -= ovToLight * length(pose.x) * (0.005 + 0.035 * dot(ovToLight, ovToEye) - ovExcess);`;

// Earlier versions of three have the second name, here as above.
const LOGARITHMIC_DEPTH = `
  #if defined(USE_LOGARITHMIC_DEPTH_BUFFER) || defined(USE_LOGDEPTHBUF)
    if (pose.parallel == 0.0) gl_FragDepth = log2(1.0 + ovClip.w) * logDepthBufFC * 0.5;
  #endif`;

// A sky's light changes slowly with the normal, so a pixel's many normals take as much as their mean does.
const AMBIENT_LIGHT = `
  #define getHemisphereLightIrradiance(light, normal) getHemisphereLightIrradiance(light, normal * ovFlatness)
  #define getIBLIrradiance(normal) mix(getIBLIrradiance(-normal), getIBLIrradiance(normal), 0.5 + 0.5 * ovFlatness)`;

// Some of those normals are seen edge-on, and mirror more of the sky. This is fitted to trees and props.
const EDGE_REFLECTIONS = `
  reflectedLight.indirectSpecular *= 1.0 + min(2.0 - 2.0 * hit.flatness, 0.25) * (1.0 - metalnessFactor);`;

const CARD_LIGHTING = {
  ...PIXEL_SHADOWS,
  map_fragment: "",
  color_fragment: "$&\novPassing = diffuseColor.rgb * hit.translucency * OV_SHOWS_TRANSLUCENCY;\ndiffuseColor.rgb *= hit.albedo;",
  roughnessmap_fragment: "float roughnessFactor = roughness * hit.orm.g;",
  metalnessmap_fragment: "float metalnessFactor = metalness * hit.orm.b;",
  normal_fragment_maps: "normal = hit.normal;\novFlatness = hit.flatness;\novGrain = hit.grain;",
  emissivemap_fragment: "totalEmissiveRadiance += hit.emission * OV_EMISSION_STRENGTH;",
  aomap_fragment: occluded("hit.orm.r") + EDGE_REFLECTIONS,
  dithering_fragment: "$&\nif (ovIsSoft) gl_FragColor.a = ovCovered;",
};

const LIT_NORMAL = "ov_dappled_normal(normal, ovFlatness, ovGrain, view, light.direction)";

// That normal is turned towards the light, which suits leaves, as some of them do glint. On a smooth surface the mean
// normal has to say where the highlight is, or a haze would cover it against the sun.
const peakOf = (normal) => `D_GGX(pow2(material.roughness), saturate(dot(${normal}, normalize(view + light.direction))))`;
const HIGHLIGHT = `mix(1.0, ${peakOf("normal")} / ${peakOf("lit")}, saturate(10.0 * ovFlatness - 8.4))`;
