// Lights, a ground and a camera, for whatever objects are to be drawn.

import * as THREE from "three";

export const newRenderer = (options) => {
  const renderer = new THREE.WebGLRenderer({ alpha: true, preserveDrawingBuffer: true, ...options });
  renderer.shadowMap.enabled = true;
  return renderer;
};
export const renderer = newRenderer();

export const placement = ([place, turn = [0, 0, 0], scale = [1, 1, 1]]) => new THREE.Matrix4().compose(
  new THREE.Vector3(...place), new THREE.Quaternion().setFromEuler(new THREE.Euler(...turn)), new THREE.Vector3(...scale));

export function placed(object, place) {
  placement(place).decompose(object.position, object.quaternion, object.scale);
  return object;
}

const GROUND = new THREE.Mesh(new THREE.PlaneGeometry(2000, 2000).rotateX(-Math.PI / 2), new THREE.MeshStandardMaterial());
GROUND.receiveShadow = true;

// Bright above, and dark below.
const OVERCAST = new THREE.DataTexture(
  Uint8Array.from({ length: 4 * 64 * 32 }, (_, index) => (index >> 8 < 16 ? 30 : 8 * (index >> 8))), 64, 32);
Object.assign(OVERCAST, { mapping: THREE.EquirectangularReflectionMapping, needsUpdate: true });

function sunOf({ lamp, sun: direction, shadows, sky, bias = -0.002, normalBias = 0, reach = 7 }) {
  const Lamp = lamp === "spot" ? THREE.SpotLight : THREE.PointLight;
  const sun = lamp ? new Lamp("white", 300) : new THREE.DirectionalLight("white", sky ? 0 : 3);
  sun.position.set(...direction).setLength((12 * reach) / 7);
  // Shadows are turned off by their intensity, so that no other shader has to be compiled.
  sun.castShadow = shadows !== undefined;
  Object.assign(sun.shadow, { bias, normalBias, intensity: shadows ? 1 : 0 });
  Object.assign(sun.shadow.camera, { far: (40 * reach) / 7 }, lamp ? {} : { left: -reach, right: reach, top: reach, bottom: -reach });
  return sun;
}

export function cameraOf({ ortho, size, eye, target, fov = 30 }) {
  const camera = ortho ? new THREE.OrthographicCamera(-ortho / 2, ortho / 2, ortho / 2, -ortho / 2, 0.5, 100)
    : new THREE.PerspectiveCamera(fov, size[0] / size[1], 0.5, 4000);
  camera.position.set(...eye);
  camera.lookAt(...target);
  return camera;
}

export function sceneOf(objects, shot) {
  const ambient = shot.sky === "environment" ? 0 : shot.sky ? 2 : 0.4;
  const scene = new THREE.Scene().add(new THREE.HemisphereLight("white", shot.sky ? "#444" : "white", ambient), sunOf(shot), ...objects);
  if (shot.sky === "environment") scene.environment = OVERCAST;
  if (shot.background) scene.background = new THREE.Color(shot.background);
  if ("ground" in shot) scene.add(placed(GROUND, [[0, shot.ground, 0]]));
  return scene;
}

let smoothing;

/** Gives the picture, as a data address. */
export function draw(objects, shot, by = shot.antialias ? (smoothing ??= newRenderer({ antialias: true })) : renderer) {
  const scene = sceneOf(objects, shot);
  by.setSize(...shot.size);
  by.render(scene, cameraOf(shot));
  scene.children[1].dispose();
  return by.domElement.toDataURL();
}

/** The mean milliseconds of a frame. One before them, by the camera `first`, compiles the shaders. */
export function timed(scene, camera, frames, first = camera) {
  const gl = renderer.getContext();
  let started;
  for (let frame = 0; frame <= frames; frame++) {
    renderer.render(scene, frame ? camera : first);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    started ??= performance.now();
  }
  return (performance.now() - started) / frames;
}

/** Places for that many plants on a sunflower's spiral, each with its own turn and size. */
export const spiral = (count, spacing) => Array.from({ length: count }, (_, n) => {
  const away = spacing * Math.sqrt(n / Math.PI), turn = n * 2.399963;
  return [[away * Math.cos(turn), 0, away * Math.sin(turn)], [0, n, 0], Array(3).fill(1 + 0.25 * Math.sin(n * 12.9898))];
});
