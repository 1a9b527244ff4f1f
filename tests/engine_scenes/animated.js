// Plays the signal from the front, with its shadow on a wall.

import * as THREE from "three";
import { renderer } from "./stage.js";

export async function play(cases) {
  const { loadImpostor, wind } = await import("./threejs/octaview.js");
  const signal = await loadImpostor("threejs/signal.octaview.json");
  const camera = new THREE.OrthographicCamera(-3.4, 3.4, 1.7, -1.7, 0.5, 30).translateX(1.7).translateY(1.5).translateZ(8);
  const sun = Object.assign(new THREE.DirectionalLight("white", 3), { castShadow: true });
  sun.position.set(-3, 0, 12);
  const wall = new THREE.Mesh(new THREE.PlaneGeometry(30, 30), new THREE.MeshStandardMaterial()).translateZ(-11.5);
  wall.receiveShadow = true;
  renderer.setSize(256, 128);
  return cases.map(({ material, own: [clip, speed, phase] = [0, 1, 0], instanced, seconds = 0 }) => {
    Object.assign(signal.controls, material);
    wind.seconds = () => seconds;
    const mesh = instanced ? signal.instancedMesh(2) : signal.mesh();
    if (instanced) mesh.setMatrixAt(0, new THREE.Matrix4().makeTranslation(-9, 0, 0));
    signal.play(mesh, { clip, speed, phase }, 1);
    signal.play(mesh.clone(), { phase: 0.4 }, 1); // which must leave the first alone
    renderer.render(new THREE.Scene().add(sun, wall, mesh), camera);
    return renderer.domElement.toDataURL();
  });
}
