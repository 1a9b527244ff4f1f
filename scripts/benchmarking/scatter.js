// A walk through a three.js scatter, for benchmark_threejs.

import { cameraOf, placement, renderer, sceneOf, spiral, timed } from "./stage.js";

export const SHOT = { size: [960, 540], fov: 58.7, eye: [0, 14, 0], target: [0, 0, -100], sun: [-1, 1.1, 0.8], ground: 0 };
export const planted = {};

/** Gives the milliseconds that planting took, with the first update. */
export async function plant(sidecars, count) {
  const { loadPrefab, Scatter } = await import("/octaview.js");
  const prefabs = await Promise.all(sidecars.map((sidecar) => loadPrefab(sidecar)));
  const radius = Math.max(...prefabs.map(({ impostor }) => impostor.sidecar.radius));
  const matrices = spiral(count, radius).map(placement), scatter = new Scatter(), started = performance.now();
  matrices.forEach((matrix, index) => scatter.plant(prefabs[index % prefabs.length], matrix));
  scatter.update(cameraOf(SHOT));
  Object.assign(planted, { prefabs, matrices, scatter });
  return performance.now() - started;
}

/** `reach` multiplies each switch distance. */
export function walk({ quality, reach, frames }) {
  for (const { impostor, controls } of planted.prefabs) {
    impostor.quality = quality;
    controls.switchDistance = reach * impostor.sidecar.switch_distance;
  }
  const result = measured([planted.scatter], frames), camera = cameraOf(SHOT), started = performance.now();
  for (let step = 0; step < 20; step++) {
    camera.translateZ(-1).updateMatrixWorld();
    planted.scatter.update(camera);
  }
  return { ...result, update: (performance.now() - started) / 20 };
}

export function measured(objects, frames) {
  const scene = sceneOf(objects, SHOT), camera = cameraOf(SHOT), prying = camera.clone();
  // A narrow view compiles the shaders, and costs little where there are only meshes.
  prying.fov = 8;
  prying.updateProjectionMatrix();
  renderer.setSize(...SHOT.size);
  const milliseconds = timed(scene, camera, frames, prying);
  return { milliseconds, ...renderer.info.render, picture: renderer.domElement.toDataURL() };
}
