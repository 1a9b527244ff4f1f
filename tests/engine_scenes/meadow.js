// Pictures and counts of make_meadow.py's bakes, for test_threejs_meadow.py to judge.

import * as THREE from "three";
import * as octaview from "./set/threejs/octaview.js";
import { cameraOf, draw, newRenderer, placed, placement, renderer, spiral } from "./stage.js";

const SET = ["blocks", "ball"], NAMES = ["tree", ...SET];
const address = (name) => `${SET.includes(name) ? "set" : name}/threejs/${name}.octaview.json`;
const load = (name, options) => octaview.loadPrefab(address(name), options);
const loadAll = () => Promise.all(NAMES.map((name) => load(name)));
const mapped = (object, change) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

const BARE = { size: [96, 96], eye: [9, 7, 12], target: [0, 2, 0], sun: [-1, 1.1, 0.8], shadows: false };
const GROUNDED = { ...BARE, size: [128, 128], eye: [10, 12, 12], target: [1, 1, -1], ground: 0, shadows: true };
const PLACES = [[[-2, 0, 1], [0, 1, 0]], [[1, 0, -2], [0, 2, 0], [0.8, 0.8, 0.8]], [[3, 0, 2]]];
const COLOURS = ["white", "#f88", "#8cf"].map((name) => new THREE.Color(name));
const NEAR = Infinity, FAR = 0;
octaview.wind.seconds = () => 0;

/** The picture with the switch at each of those distances. */
const switched = (prefab, objects, shot, distances = [NEAR, FAR]) => distances.map((distance) => {
  prefab.controls.switchDistance = distance;
  return draw(objects, shot);
});

function withColours(mesh, places = PLACES) {
  places.forEach((place, index) => {
    mesh.setMatrixAt(index, placement(place));
    mesh.setColorAt(index, COLOURS[index]);
  });
  return mesh;
}

export async function clones() {
  const tree = await load("tree"), { impostor } = tree;
  tree.controls.switchDistance = 18;
  const objects = { mesh: impostor.mesh(), instances: withColours(impostor.instancedMesh(3)), lod: impostor.lod(new THREE.Group(), 1), prefab: tree };
  const pictures = mapped(objects, (object) => [object, object.clone()].map((each) => draw([each], GROUNDED)));
  objects.mesh.material = objects.mesh.material.clone();
  return { ...pictures, material: [pictures.mesh[0], draw([objects.mesh], GROUNDED)] };
}

export async function batches() {
  const impostors = (await loadAll()).slice(1).map((prefab) => prefab.impostor), ids = [0, 1, 0];
  const apart = (species) => species.map((id, index) => {
    const mesh = impostors[id].instancedMesh(1);
    mesh.setMatrixAt(0, placement(PLACES[index]));
    mesh.setColorAt(0, COLOURS[index]);
    return mesh;
  });
  const mixed = octaview.batchedMesh(impostors, 3), own = new THREE.BatchedMesh(3, 8, 18, impostors[0].material);
  own.addGeometry(impostors[0].geometry);
  for (const id of ids) mixed.addInstance(id), own.addInstance(0);
  const unshadowed = { ...GROUNDED, shadows: false };
  return [
    [draw(apart(ids), GROUNDED), draw([withColours(mixed)], GROUNDED)],
    // r170 cannot clone any BatchedMesh.
    ...(THREE.REVISION > 170 ? [[mixed, mixed.clone()].map((each) => draw([each], GROUNDED))] : []),
    [draw(apart([0, 0, 0]), unshadowed), draw([withColours(own)], unshadowed)],
  ];
}

/** Half in the ground, so that its depth counts. */
export async function depths(options) {
  const { impostor } = await load("blocks"), shot = { ...BARE, ground: 1.2 };
  return [renderer, newRenderer(options)].map((by) => draw([impostor.mesh()], shot, by));
}

/** The programs and textures that the renderer holds, as impostors come and go. */
export async function sharing() {
  const after = async (names) => {
    const impostors = await Promise.all(names.map((name) => octaview.loadImpostor(address(name))));
    draw(impostors.map((each) => each.mesh()), GROUNDED);
    return [impostors, counts()];
  };
  const counts = () => ({ programs: renderer.info.programs.length, textures: renderer.info.memory.textures });
  const [first, one] = await after(["blocks"]), [others, set] = await after(SET), [, all] = await after(["tree", "foliage"]);
  const [some, none] = [first, others].map((impostors) => (impostors.forEach((each) => each.dispose()), counts()));
  return { one, set, all, some, none };
}

export async function fade(name) {
  const prefab = await load(name);
  const steps = (shot) => {
    const away = prefab.species.bounds.center.distanceTo(new THREE.Vector3(...shot.eye));
    return switched(prefab, [prefab], shot, [NEAR, away / 0.95, away, away / 1.05, FAR]);
  };
  const grounded = steps(GROUNDED), bare = steps(BARE);
  prefab.controls.switchDistance = prefab.species.bounds.center.distanceTo(new THREE.Vector3(...BARE.eye));
  const tripled = (point) => point.map((part) => 3 * part);
  const large = draw([placed(prefab.clone(), [[0, 0, 0], [0, 0, 0], [3, 3, 3]])], { ...BARE, eye: tripled(BARE.eye), target: tripled(BARE.target) });
  return { bare, grounded, large };
}

/** The mesh and the impostor under each setting, at a place where variation makes them lighter. */
export async function controls(name, settings, shot = {}) {
  const prefab = placed(await load(name), [[0, 0, -0.045]]), usual = { ...prefab.controls };
  return mapped(settings, ({ tint = [1, 1, 1], seconds = 0, ...numbers }) => {
    octaview.wind.seconds = () => seconds;
    Object.assign(prefab.controls, usual, numbers).tint.setRGB(...tint);
    return switched(prefab, [prefab], { ...BARE, ...shot });
  });
}

/** The same plants as prefabs, as a scatter that has been edited, and as its clone. */
export async function scatter() {
  const prefabs = await loadAll(), scattered = new octaview.Scatter({ plantsPerChunk: 4 }), apart = new THREE.Group();
  for (const prefab of prefabs) Object.assign(prefab.controls, { switchDistance: 27, variation: 0.5, sway: 0.1 });
  const places = spiral(24, 4), shot = { ...GROUNDED, eye: [12, 12, 18], reach: 16 };
  places[1][2][0] *= -1;
  for (const group of [scattered, apart]) placed(group, [[1, 0, 0], [0, 1, 0], [0.9, 0.9, 0.9]]);
  places.forEach((place, index) => {
    scattered.plant(prefabs[index % 3], placement(index === 3 ? [[90, 0, 0]] : place));
    if (index !== 2) apart.add(placed(prefabs[index % 3].clone(), place));
    if ([1, 15, 23].includes(index)) draw([scattered], { ...shot, size: [8, 8] }); // the rest join those that show
  });
  scattered.setMatrixAt(3, placement(places[3]));
  scattered.setVisibleAt(2, false);
  const pictures = [apart, scattered.clone(), scattered].map((each) => draw([each], shot));
  const ball = new THREE.Vector3(...places[5][0]).applyMatrix4(scattered.matrixWorld);
  draw([scattered], { ...shot, eye: [ball.x + 3, 3, ball.z] });
  const hits = new THREE.Raycaster(ball.setY(-5), new THREE.Vector3(0, 1, 0)).intersectObject(scattered);
  return { pictures, hit: hits[0].instanceId };
}

/** Meshes in an InstancedMesh and in a BatchedMesh, and scatters made from those: all near, and all far. */
export async function adopted() {
  const ball = await load("ball"), [{ geometry, material }] = ball.species.parts;
  const instances = withColours(new THREE.InstancedMesh(geometry, material, 3));
  const batch = new THREE.BatchedMesh(5, geometry.attributes.position.count, geometry.index.count, material);
  batch.addGeometry(geometry);
  for (let index = 0; index < 5; index++) batch.addInstance(0);
  withColours(batch).deleteInstance(3).setVisibleAt(4, false);
  const scatters = [new octaview.Scatter().plantInstances(instances, ball), new octaview.Scatter().plantBatch(batch, [ball])];
  const shot = { ...BARE, target: [0, 1, 0] };
  return [draw([instances], shot), ...scatters.map((each) => switched(ball, [each], shot))];
}

export async function forest(count) {
  const prefabs = (await loadAll()).slice(1), scattered = new octaview.Scatter();
  spiral(count, 6).forEach((place, index) => scattered.plant(prefabs[index % 2], placement(place)));
  const scene = new THREE.Scene().add(scattered);
  scene.overrideMaterial = new THREE.MeshBasicMaterial(); // only the counts matter here
  renderer.setSize(8, 8);
  const counts = (eye, target) => {
    renderer.render(scene, cameraOf({ size: [8, 8], eye, target, fov: 50 }));
    return { ...renderer.info.render };
  };
  const parts = prefabs.flatMap((prefab) => prefab.species.parts);
  return {
    above: counts([0, 2000, 1], [0, 0, 0]),
    within: counts([0, 3, 0], [10, 3, 0]),
    away: counts([2000, 3, 0], [3000, 3, 0]),
    chunks: scattered.children.length - parts.length,
    parts: parts.length,
  };
}
