// Octaview impostors for three.js's WebGLRenderer. MIT licence: see LICENSE.txt.
//
//   const oak = await loadImpostor("oak/oak.octaview.json");
//   scene.add(oak.mesh());                  // or oak.instancedMesh(5000)
//   oak.quality = "best";                   // "nearest", "blend" or "best"

import * as THREE from "three";
import * as sampling from "./octaview-sampling.js";

const { CARD_TRIANGLES, KINDS, QUALITIES, decode, isColour, samplingFor } = sampling;
const FORMATS = { s3tc: THREE.RGBA_S3TC_DXT5_Format, astc: THREE.RGBA_ASTC_4x4_Format };

export async function loadImpostor(url, { quality } = {}) {
  const base = new URL(url, location.href);
  const sidecar = await (await download(base)).json();
  if (![1, 2].includes(sidecar.format)) throw new Error(`${url} is no Octaview sidecar of format 1 or 2`);
  const compression = sidecar.packed && deviceCompression();
  const kinds = KINDS.filter((kind) => kind in sidecar.maps);
  const textures = kinds.map(async (kind) => {
    const png = new URL(encodeURIComponent(sidecar.maps[kind]), base);
    const texture = (compression && (await compressedTexture(png, compression))) || (await plainTexture(png));
    texture.colorSpace = isColour(kind) ? THREE.SRGBColorSpace : THREE.NoColorSpace;
    texture.flipY = false;
    texture.needsUpdate = true;
    return [kind, texture];
  });
  quality ??= sidecar.qualities?.threejs ?? "blend";
  return new Impostor(sidecar, Object.fromEntries(await Promise.all(textures)), quality);
}

let probed;
/** A context of its own tells what the renderer's can take. */
function deviceCompression() {
  if (!probed) {
    const canvas = globalThis.document?.createElement("canvas") ?? new OffscreenCanvas(1, 1);
    const gl = canvas.getContext("webgl2");
    probed = { compression: gl && sampling.compressionFor(gl) };
  }
  return probed.compression;
}

async function compressedTexture(png, compression) {
  const url = png.href.replace(/png$/, `${compression}.ktx`);
  const levels = sampling.readKtx(await (await fetch(url)).arrayBuffer())?.levels;
  if (levels) return new THREE.CompressedTexture(levels, levels[0].width, levels[0].height, FORMATS[compression]);
  console.warn(`Cannot load ${url}. The PNG takes its place, and four times the memory.`);
  return null;
}

async function plainTexture(png) {
  return new THREE.Texture(await decode(await (await download(png)).blob()));
}

async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`Cannot load ${url}: ${response.status}`);
  return response;
}

export class Impostor {
  #sampling;
  #quality;

  constructor(sidecar, textures, quality) {
    this.sidecar = sidecar;
    this.textures = textures;
    this.#sampling = samplingFor(sidecar, Object.keys(textures));
    this.geometry = cardGeometry(sidecar);
    const side = THREE.DoubleSide;
    this.material = this.#patched(new THREE.MeshStandardMaterial({ side, roughness: 1, metalness: 1 }), false);
    this.depthMaterial = this.#patched(new THREE.MeshDepthMaterial({ depthPacking: THREE.RGBADepthPacking }), true);
    this.distanceMaterial = this.#patched(new THREE.MeshDistanceMaterial(), true);
    this.quality = quality;
  }

  get quality() {
    return this.#quality;
  }

  set quality(name) {
    if (!QUALITIES.includes(name)) throw new Error(`quality must be one of ${QUALITIES.join(", ")}`);
    this.#quality = name;
    for (const material of this.#materials()) {
      material.defines = { ...material.defines, OV_QUALITY: QUALITIES.indexOf(name) + ".0" };
      material.needsUpdate = true;
    }
  }

  mesh() {
    return this.#casting(new THREE.Mesh(this.geometry, this.material));
  }

  instancedMesh(count) {
    return this.#casting(new THREE.InstancedMesh(this.geometry, this.material, count));
  }

  /** Shows `near` up close, and the impostor from the distance at which a texel is a pixel. */
  lod(near, distance = this.sidecar.switch_distance) {
    return new THREE.LOD().addLevel(near, 0).addLevel(this.mesh(), distance);
  }

  dispose() {
    for (const part of [this.geometry, ...this.#materials(), ...Object.values(this.textures)]) part.dispose();
  }

  #materials() {
    return [this.material, this.depthMaterial, this.distanceMaterial];
  }

  #casting(mesh) {
    mesh.customDepthMaterial = this.depthMaterial;
    mesh.customDistanceMaterial = this.distanceMaterial;
    mesh.castShadow = mesh.receiveShadow = true;
    return mesh;
  }

  #patched(material, isShadow) {
    material.customProgramCacheKey = () => this.geometry.uuid;
    material.onBeforeCompile = (shader) => {
      for (const [kind, value] of Object.entries(this.textures)) shader.uniforms[kind + "Atlas"] = { value };
      const head = `${this.#sampling}\n${VARYINGS}\nvoid main() {`;
      shader.vertexShader = shader.vertexShader.replace("void main() {", head).replace(chunk("project_vertex"), VERTEX);
      shader.fragmentShader = shader.fragmentShader
        .replace("void main() {", `${isShadow ? "" : SHADOW_MATRICES}\nuniform mat4 projectionMatrix;\n${head}${hit(isShadow)}`)
        .replace(chunk("logdepthbuf_fragment"), DEPTH);
      for (const [name, code] of Object.entries(isShadow ? {} : LIGHTING)) {
        shader.fragmentShader = shader.fragmentShader.replace(chunk(name), code.replace("CHUNK", chunk(name)));
      }
    };
    return material;
  }
}

/** The shader moves the corners. Where they lie here only gives the bounds. */
function cardGeometry({ center: [x, y, z], radius }) {
  const middle = new THREE.Vector3(x, z, -y);
  const geometry = new THREE.BufferGeometry().setIndex(CARD_TRIANGLES);
  const corners = [0, 1, 2, 3, 4, 5, 6, 7];
  const attribute = (values, size) => new THREE.Float32BufferAttribute(values, size);
  geometry.setAttribute("position", attribute(corners.flatMap(() => middle.toArray()), 3));
  geometry.setAttribute("normal", attribute(corners.flatMap(() => [0, 0, 1]), 3));
  geometry.boundingSphere = new THREE.Sphere(middle, radius);
  geometry.boundingBox = geometry.boundingSphere.getBoundingBox(new THREE.Box3());
  return geometry;
}

const chunk = (name) => `#include <${name}>`;

const VARYINGS = "flat varying mat4 vOvModelView; varying vec3 vOvOffset;";

const VERTEX = `
  vOvModelView = modelViewMatrix;
  #ifdef USE_INSTANCING
    vOvModelView *= instanceMatrix;
  #endif
  OvPose pose = ov_pose(vOvModelView, projectionMatrix[3][3] > 0.5);
  vOvOffset = ov_card(pose, float(gl_VertexID), 0.0);
  vec4 mvPosition = vec4(vOvOffset - pose.camera, 1.0);
  gl_Position = projectionMatrix * mvPosition;`;

// The locals hide three's own varyings, so that all its code works from the surface and not from the card.
const hit = (isShadow) => `
  OvPose pose = ov_pose(vOvModelView, projectionMatrix[3][3] > 0.5);
  OvHit hit = ov_shade(pose, vOvOffset, dFdx(vOvOffset), dFdy(vOvOffset), OV_QUALITY, ${+isShadow}.0);
  if (hit.margin < 0.0) discard;
  vec4 mvPosition = vec4(hit.offset - pose.camera, 1.0);
  vec4 ovClip = projectionMatrix * mvPosition;
  vec4 worldPosition = vec4((mvPosition.xyz - viewMatrix[3].xyz) * mat3(viewMatrix), 1.0);
  vec3 vViewPosition = -mvPosition.xyz, vWorldPosition = worldPosition.xyz, transformedNormal = hit.normal;
  vec2 vHighPrecisionZW = ovClip.zw;
  float vFogDepth = -mvPosition.z;`;

const DEPTH = `
  #ifdef USE_REVERSED_DEPTH_BUFFER
    gl_FragDepth = ovClip.z / ovClip.w;
  #else
    gl_FragDepth = 0.5 * ovClip.z / ovClip.w + 0.5;
  #endif
  #ifdef USE_LOGARITHMIC_DEPTH_BUFFER
    if (pose.parallel == 0.0) gl_FragDepth = log2(1.0 + ovClip.w) * logDepthBufFC * 0.5;
  #endif`;

// Shadow coordinates are worked out for each pixel, by the code that three runs for each vertex.
const SHADOW_MATRICES = `
  #if NUM_SPOT_LIGHT_COORDS > 0
    uniform mat4 spotLightMatrix[NUM_SPOT_LIGHT_COORDS];
  #endif
  #if defined(USE_SHADOWMAP) && NUM_DIR_LIGHT_SHADOWS > 0
    uniform mat4 directionalShadowMatrix[NUM_DIR_LIGHT_SHADOWS];
  #endif
  #if defined(USE_SHADOWMAP) && NUM_POINT_LIGHT_SHADOWS > 0
    uniform mat4 pointShadowMatrix[NUM_POINT_LIGHT_SHADOWS];
  #endif`;

const LIGHTING = {
  shadowmap_pars_fragment: "#undef varying\n#define varying\nCHUNK\n#undef varying\n#define varying in",
  map_fragment: `diffuseColor.rgb *= hit.albedo;\n${chunk("shadowmap_vertex")}`,
  roughnessmap_fragment: "float roughnessFactor = roughness * hit.orm.g;",
  metalnessmap_fragment: "float metalnessFactor = metalness * hit.orm.b;",
  normal_fragment_maps: "normal = hit.normal;",
  emissivemap_fragment: "totalEmissiveRadiance += hit.emission * OV_EMISSION_STRENGTH;",
  aomap_fragment: "reflectedLight.indirectDiffuse *= hit.orm.r;\nreflectedLight.indirectSpecular *= hit.orm.r;",
};
