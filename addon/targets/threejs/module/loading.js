// Octaview impostors for three.js's WebGLRenderer, r170 and later. MIT licence: see LICENSE.txt.
//
//   const oak = await loadPrefab("oak/oak.octaview.json");   // the mesh up close, and its impostor from afar
//   scene.add(oak);                                          // or oak.clone()
//   oak.controls.sway = 0.02;
//
//   const forest = new Scatter();
//   forest.plant(oak, matrix);                               // as often as you like, with any species
//   scene.add(forest);
//
//   const far = await loadImpostor("oak/oak.octaview.json");  // the impostor alone
//   scene.add(far.mesh());                                    // or far.instancedMesh(5000)

import * as THREE from "three";
import * as sampling from "./octaview-sampling.js";

const FORMATS = { s3tc: THREE.RGBA_S3TC_DXT5_Format, astc: THREE.RGBA_ASTC_4x4_Format };

/**
 * `mesh` is an Object3D to show up close in place of the exported one.
 * `loader` is a GLTFLoader, for a file that needs its decoders.
 */
export async function loadPrefab(url, { quality, mesh, loader } = {}) {
  const sidecar = await loadSidecar(url);
  if (!mesh && !sidecar.mesh && !sidecar.clips) console.warn(`${url} was exported without its mesh, so its impostor shows up close too.`);
  const [impostor, near] = await Promise.all([
    impostorOf(sidecar, url, quality),
    mesh ?? (sidecar.mesh && loadMesh(beside(url, sidecar.mesh), loader)),
  ]);
  return new Prefab(impostor, near);
}

export async function loadImpostor(url, { quality } = {}) {
  return impostorOf(await loadSidecar(url), url, quality);
}

const beside = (url, file) => new URL(encodeURIComponent(file), new URL(url, location.href)).href;

async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`Cannot load ${url}: ${response.status}`);
  return response;
}

async function loadSidecar(url) {
  const sidecar = await (await download(url)).json();
  if (![1, 2].includes(sidecar.format)) throw new Error(`${url} is no Octaview sidecar of format 1 or 2`);
  return sidecar;
}

async function loadMesh(url, loader) {
  loader ??= new (await import("three/addons/loaders/GLTFLoader.js")).GLTFLoader();
  return (await loader.loadAsync(url)).scene;
}

async function impostorOf(sidecar, url, quality = sidecar.qualities?.threejs ?? "blend") {
  const kinds = sampling.KINDS.filter((kind) => kind in sidecar.maps);
  const textures = kinds.map(async (kind) => [kind, await loadMap(beside(url, sidecar.maps[kind]), kind, sidecar)]);
  return new Impostor(sidecar, Object.fromEntries(await Promise.all(textures)), quality);
}

// By address, so that the impostors of a shared set hold each map once.
const loadedMaps = new Map();

function loadMap(png, kind, { packed }) {
  if (!loadedMaps.has(png)) {
    const loading = newTexture(png, kind, packed && deviceCompression());
    const forget = () => loadedMaps.get(png) === loading && loadedMaps.delete(png);
    loadedMaps.set(png, loading);
    loading.then((texture) => texture.addEventListener("dispose", forget), forget);
  }
  return loadedMaps.get(png);
}

async function newTexture(png, kind, compression) {
  const texture = (compression && (await compressedTexture(png, compression))) || (await plainTexture(png));
  texture.colorSpace = sampling.isColour(kind) ? THREE.SRGBColorSpace : THREE.NoColorSpace;
  texture.flipY = false;
  texture.needsUpdate = true;
  return texture;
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
  const url = png.replace(/png$/, `${compression}.ktx`);
  const levels = sampling.readKtx(await (await fetch(url)).arrayBuffer())?.levels;
  if (levels) return new THREE.CompressedTexture(levels, levels[0].width, levels[0].height, FORMATS[compression]);
  console.warn(`Cannot load ${url}. The PNG takes its place, and four times the memory.`);
  return null;
}

async function plainTexture(png) {
  return new THREE.Texture(await sampling.decode(await (await download(png)).blob()));
}
