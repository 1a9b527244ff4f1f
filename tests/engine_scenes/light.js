// An exported mesh as three draws it unaided, beside its prefab, at the size that they have at the switch.

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { draw } from "./stage.js";

const RADIUS = 3.5; // whatever its own, so that one shadow camera serves
const CATCHER = new THREE.Mesh(new THREE.PlaneGeometry(20, 20), new THREE.ShadowMaterial());
CATCHER.receiveShadow = true;

/**
 * For each shot, a picture of the mesh, and one of the prefab for each of the `shares` that its impostor has.
 * `eye` is a direction. `farther` multiplies its distance.
 * With `cast`, they show the shadow on a wall that faces the sun.
 */
export async function pictures(address, shots, shares = [1]) {
  const url = new URL(address, location.href);
  const prefab = await (await import(new URL("octaview.js", url))).loadPrefab(url);
  const { sidecar: { center: [x, y, z], radius, mesh: file, switch_distance }, controls } = prefab.impostor;
  const { scene: mesh } = await new GLTFLoader().loadAsync(new URL(file, url).href);
  mesh.traverse((part) => (part.castShadow = part.receiveShadow = true));
  const scale = RADIUS / radius, away = switch_distance * scale;
  for (const each of [mesh, prefab]) {
    each.scale.setScalar(scale);
    each.position.set(-x, -z, y).multiplyScalar(scale);
  }
  // The switch distance is for 90 degrees across 1920 pixels.
  const side = Math.ceil((1920 * RADIUS) / away), fov = THREE.MathUtils.radToDeg(2 * Math.atan(side / 1920));

  function picture(object, share, { eye, farther = 1, cast, ...light }) {
    const sun = new THREE.Vector3(...light.sun).setLength(RADIUS), behind = (radii) => sun.clone().multiplyScalar(-radii);
    const place = cast ? behind(1.1) : new THREE.Vector3(...eye).setLength(away * farther);
    const shot = { ...light, size: [side, side], fov, eye: place.toArray(), target: [0, 0, 0] };
    controls.switchDistance = place.length() / scale / (1 + 2.002 * controls.fadeMargin * (share - 0.5));
    if (!cast) return draw([object], shot);
    CATCHER.position.copy(behind(1.5));
    CATCHER.lookAt(0, 0, 0);
    return draw([object, CATCHER], { ...shot, ortho: 2 * RADIUS, target: behind(2).toArray() });
  }

  return shots.map((shot) => [picture(mesh, 0, shot), ...shares.map((share) => picture(prefab, share, shot))]);
}
