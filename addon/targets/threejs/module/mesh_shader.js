// The materials of the mesh that shows up close.

/** Copies of the part's material that fade out, and take the impostor's controls. */
function meshMaterials(species, { material: source, matrix }) {
  const table = new Table([species]), translucency = passesLight(species) && translucencyOf(source);
  const { diffuseTransmissionFactor: share = 0, diffuseTransmissionColorFactor: colour = [1, 1, 1] } = translucency || {};
  const uniforms = { ovToPart: { value: matrix.clone().invert() }, ovTranslucency: { value: [...colour, share] } };
  return withShadows(new source.constructor().copy(source), (material, isShadow) => {
    const isLit = Boolean(material.isMeshStandardMaterial), passes = isLit && share > 0;
    const hasTwoSides = isLit && material.side === THREE.DoubleSide;
    // glTF has no occlusion of a whole asset. Where that is baked, the mesh reads it from the atlas.
    const reads = isLit && Boolean(species.impostor.sidecar.occlusion);
    const key = () => ["mesh", reads, passes, hasTwoSides, isShadow || source.customProgramCacheKey()].join();
    const edits = (shader, renderer) => {
      if (!isShadow) source.onBeforeCompile.call(material, shader, renderer);
      const head = [table.code, sampling.CONTROLS_SOURCE, MESH_VARYINGS, reads ? SAMPLING + BAKED_OCCLUSION : ""].join("\n");
      const vertex = {
        [MAIN]: `${head}\n${PLANT}\nuniform mat4 ovToPart;\n$&`,
        project_vertex: MESH_VERTEX + (reads ? MESH_RAY : ""),
        worldpos_vertex: MESH_WORLD_POSITION,
        ...(hasTwoSides && { shadowmap_vertex: "" }),
      };
      const fragment = {
        [MAIN]: `${head}\nuniform vec4 ovTranslucency;\n$&`,
        alphatest_fragment: MESH_CONTROLS,
        // A discard may spoil the derivatives of the pixels beside it, so it comes after the last of them.
        [isShadow ? "alphahash_fragment" : "opaque_fragment"]: "$&\nif (vOvPlant.a > ov_dither(gl_FragCoord.xy)) discard;",
        aomap_fragment: reads ? occluded("mix(1.0, ov_occlusion(), OV_OCCLUSION_STRENGTH)") : MESH_OCCLUSION,
        ...(passes && MESH_TRANSLUCENCY),
        ...(hasTwoSides && TWO_SIDED_SHADOWS),
      };
      return [vertex, fragment];
    };
    return patched(material, table, key, edits, uniforms);
  });
}

// The colour, and the far share.
const MESH_VARYINGS = "varying vec4 vOvPlant;";

const MESH_VERTEX = `$&${INSTANCE}
  mat4 ovWorld = modelMatrix * ovInstance * ovToPart;
  OvPlant plant = ov_plant(ovWorld);
  vec3 ovSway = plant.lean * ((modelMatrix * (ovInstance * vec4(transformed, 1.0))).y - ovWorld[3].y);
  mvPosition.xyz += mat3(viewMatrix) * ovSway;
  vOvPlant = vec4(plant.colour, plant.far_share);
  gl_Position = plant.far_share == 1.0 ? ${NOWHERE} : projectionMatrix * mvPosition;`;

const MESH_WORLD_POSITION = `
  vec4 worldPosition = modelMatrix * (ovInstance * vec4(transformed, 1.0)) + vec4(ovSway, 0.0);`;

const MESH_CONTROLS = `
  diffuseColor.rgb *= vOvPlant.rgb;
  #ifdef USE_ALPHATEST
    diffuseColor.a -= (OV_ALPHA_CUTOFF - 0.5) * step(0.0001, diffuseColor.a);
  #endif
$&`;

const MESH_OCCLUSION = `
  #define aoMapIntensity (aoMapIntensity * OV_OCCLUSION_STRENGTH)
$&
  #undef aoMapIntensity`;

// A light's normalBias would push the back of a leaf into its own shadow. The impostor has the side that is seen.
const TWO_SIDED_SHADOWS = {
  ...PIXEL_SHADOWS,
  emissivemap_fragment: `$&
    vec4 mvPosition = vec4(-vViewPosition, 1.0);
    ${WORLD_POSITION}
    vec3 transformedNormal = nonPerturbedNormal;`,
};

// What the impostor shows along the same ray.
const BAKED_OCCLUSION = `
varying vec3 vOvPosition, vOvView;
#define ov_occlusion() ov_blend(vOvPosition, normalize(vOvView), 0.0).orm.r`;

const MESH_RAY = `
  OvPose pose = ov_pose(ov_leaning(modelViewMatrix * ovInstance * ovToPart, ovWorld, plant.lean), false);
  vOvPosition = ov_to_unit(pose, mvPosition.xyz + pose.camera);
  vOvView = ov_to_unit(pose, projectionMatrix[3][3] > 0.5 ? pose.backward : -mvPosition.xyz);`;

// As glTF has it, a share of the base colour gives way to a colour that passes. Both take the texture.
const MESH_TRANSLUCENCY = {
  lights_physical_pars_fragment: "$&" + directLight("normal", "normal"),
  map_fragment: "diffuseColor.rgb = vec3(1.0);\n$&",
  lights_physical_fragment: `
    ovPassing = diffuseColor.rgb * ovTranslucency.rgb * ovTranslucency.a;
    diffuseColor.rgb = diffuseColor.rgb * diffuse * (1.0 - ovTranslucency.a) + ovPassing;
$&`,
};
