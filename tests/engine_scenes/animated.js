// Plays the signal from the front, with its shadow on a wall.

import * as THREE from "three";
import { draw, placement, renderer } from "./stage.js";

export async function play(cases, many) {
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
    const mesh = instanced ? signal[many](2) : signal.mesh();
    if (instanced) mesh.setMatrixAt(0, new THREE.Matrix4().makeTranslation(-9, 0, 0));
    signal.play(mesh, { clip, speed, phase }, 1);
    signal.play(mesh.clone(), { phase: 0.4 }, 1); // which must leave the first alone
    renderer.render(new THREE.Scene().add(sun, wall, mesh), camera);
    return renderer.domElement.toDataURL();
  });
}

/** Pictures of members that walk into view, then of fewer of them, then of a clone. `many` names the method. */
export async function gather(address, many) {
  const { loadImpostor, wind } = await import("./threejs/octaview.js");
  const impostor = await loadImpostor(address), group = impostor[many](3);
  const shot = { size: [256, 128], eye: [3, 7, 14], target: [0, 1, 0], sun: [1, 2, 1], shadows: true, ground: 0 };
  wind.seconds = () => 0;
  for (const index of [0, 1, 2]) group.setMatrixAt(index, placement([[500, 0, 0]]));
  const pictures = [draw([group], shot)];
  for (const index of [0, 1, 2]) {
    group.setMatrixAt(index, placement([[4 * index - 4, 0, 0], [0, index, 0], Array(3).fill(1 + index / 4)]));
    impostor.play(group, { phase: index / 4 }, index);
  }
  if (group.isInstancedMesh) {
    group.instanceMatrix.needsUpdate = true;
    group.computeBoundingSphere();
  }
  pictures.push(draw([group], shot));
  group.count = 2;
  const clone = group.clone();
  pictures.push(draw([group], shot));
  group.setMatrixAt(0, placement([[500, 0, 0]]));
  pictures.push(draw([clone], shot));
  const { min, max } = new THREE.Box3().setFromObject(clone);
  return { pictures, box: [...min, ...max] };
}
