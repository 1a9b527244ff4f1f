// Draws a crowd of skinned meshes or of impostors, and gives its picture and the milliseconds of a frame.

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { placed, placement, renderer, timed } from "./stage.js";

const placeOf = ({ scale }, [x, z, turn]) => [[x, 0, z], [0, turn, 0], [scale, scale, scale]];

async function skinned(job, scene) {
  const model = await new GLTFLoader().loadAsync("model.glb");
  const mixers = job.places.map((place) => {
    const one = placed(clone(model.scene), placeOf(job, place)), mixer = new THREE.AnimationMixer(one);
    const action = mixer.clipAction(THREE.AnimationClip.findByName(model.animations, job.action)).play();
    action.time = place[3] * action.getClip().duration;
    scene.add(one);
    return mixer;
  });
  scene.onBeforeRender = () => mixers.forEach((mixer) => mixer.update(1 / 60));
}

async function impostors(job, scene, quality) {
  const { loadImpostor } = await import("./threejs/octaview.js");
  const impostor = await loadImpostor(`threejs/${encodeURIComponent(job.name)}.octaview.json`, { quality });
  const crowd = impostor.crowd(job.places.length);
  job.places.forEach((place, index) => {
    crowd.setMatrixAt(index, placement(placeOf(job, place)));
    impostor.play(crowd, { phase: place[3] }, index);
  });
  scene.add(crowd);
}

export async function draw(job, kind) {
  const sun = new THREE.DirectionalLight("white", 3), scene = new THREE.Scene().add(sun, new THREE.AmbientLight("white", 1));
  sun.position.set(-2, 3, 2);
  scene.background = new THREE.Color("#59734d");
  await (job.kinds[kind] < 0 ? skinned : impostors)(job, scene, kind);
  const camera = new THREE.PerspectiveCamera(job.fov, job.size[0] / job.size[1], 0.5, 4000);
  camera.position.set(0, ...job.eye);
  camera.lookAt(0, 0, job.target);
  renderer.setSize(...job.size);
  return { milliseconds: timed(scene, camera, job.frames), picture: renderer.domElement.toDataURL() };
}
