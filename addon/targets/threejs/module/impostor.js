// The impostor alone.

// The impostors that use each texture.
const textureUsers = new WeakMap();

// The mesh whose playback each geometry holds. A clone shares that until it is given its own.
const owners = new WeakMap();

export class Impostor {
  #quality;
  #crowdMaterials;
  /** Every material that draws it, or its mesh. */
  materials = new Set();

  constructor(sidecar, textures, quality) {
    this.sidecar = sidecar;
    this.textures = textures;
    this.quality = quality;
    this.constants = sampling.constantsFor(sidecar, Object.keys(textures));
    this.controls = controlsFor(sidecar);
    this.geometry = cardGeometry(this);
    Object.assign(this, cardMaterials([{ impostor: this }]));
    for (const texture of Object.values(textures)) {
      textureUsers.set(texture, (textureUsers.get(texture) ?? new Set()).add(this));
    }
  }

  get quality() {
    return this.#quality;
  }

  set quality(name) {
    if (!sampling.QUALITIES.includes(name)) throw new Error(`quality must be one of ${sampling.QUALITIES.join(", ")}`);
    this.#quality = name;
    for (const material of this.materials) material.needsUpdate = true;
  }

  mesh() {
    return dressed(new CastingMesh(this.geometry), this);
  }

  instancedMesh(count) {
    return dressed(new CastingInstances(this.geometry, undefined, count), this);
  }

  crowd(count) {
    this.#crowdMaterials ??= cardMaterials([{ impostor: this }], { isCrowd: true });
    return dressed(Crowd.of(this, count), this.#crowdMaterials);
  }

  /** Of an animated one's clip, by its name or its number. */
  clipNumber(clip) {
    if (typeof clip !== "string") return clip;
    const names = (this.sidecar.clips ?? []).map(({ name }) => name);
    if (!names.includes(clip)) throw new Error(`There is no clip '${clip}'. There are: ${names.join(", ") || "none"}.`);
    return names.indexOf(clip);
  }

  /** Gives one of its meshes, or the member `index` of one, a clip, speed and phase of its own. */
  play(mesh, { clip = 0, speed = 1, phase = 0 }, index = 0) {
    const playback = [this.clipNumber(clip), speed - 1, phase];
    if (mesh instanceof Crowd) return mesh.setAt("ovOwn", index, playback);
    if (owners.get(mesh.geometry) !== mesh) {
      const earlier = mesh.geometry.attributes.ovOwn;
      mesh.geometry = cardGeometry(this);
      const own = mesh.isInstancedMesh
        ? new THREE.InstancedBufferAttribute(new Float32Array(3 * mesh.instanceMatrix.count), 3)
        : mesh.geometry.attributes.ovOwn;
      if (earlier.count === own.count) own.copyArray(earlier.array);
      owners.set(mesh.geometry.setAttribute("ovOwn", own), mesh);
    }
    const own = mesh.geometry.attributes.ovOwn;
    for (const at of mesh.isInstancedMesh ? [index] : CORNERS) own.setXYZ(at, ...playback);
    own.needsUpdate = true;
  }

  /** Shows `near` up close, and the impostor from the distance at which a texel is a pixel, with no fade. */
  lod(near, distance = this.controls.switchDistance) {
    return new THREE.LOD().addLevel(near, 0).addLevel(this.mesh(), distance);
  }

  /** A texture goes with the last impostor that uses it. */
  dispose() {
    for (const part of [this.geometry, ...this.materials]) part.dispose();
    for (const texture of Object.values(this.textures)) {
      const users = textureUsers.get(texture);
      users.delete(this);
      if (!users.size) texture.dispose();
    }
  }
}

/** A BatchedMesh for `count` impostors of one shared set. `addInstance(i)` adds one of `impostors[i]`. */
export function batchedMesh(impostors, count) {
  if (impostors.some((each) => each.textures.albedo !== impostors[0].textures.albedo)) {
    throw new Error("A BatchedMesh takes one impostor, or those of one set. Bake them together, with --share.");
  }
  const batch = new CastingBatch(count, CORNERS.length * impostors.length, sampling.CARD_TRIANGLES.length * impostors.length);
  impostors.forEach((impostor, species) => batch.addGeometry(cardGeometry(impostor, { species })));
  batch.sortObjects = false; // the shader writes its own depth, so that their order saves nothing
  return dressed(batch, cardMaterials(impostors.map((impostor) => ({ impostor })), { isMix: true }));
}

/** They are sealed, so that a misspelt name is an error. */
function controlsFor({ switch_distance, radius, grid, size, frame_pixels = size / grid }) {
  const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  const controls = Object.entries(sampling.CONTROLS).map(([name, value]) => [
    camelCase(name),
    Array.isArray(value) ? new THREE.Color(...value) : value,
  ]);
  const switchDistance = switch_distance ?? radius * Math.max(sampling.USUAL_WIDTH / frame_pixels, 2);
  return Object.seal({ ...Object.fromEntries(controls), switchDistance });
}

function boundsOf({ sidecar: { center: [x, y, z], radius } }) {
  return new THREE.Sphere(new THREE.Vector3(x, z, -y), radius);
}

const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7];

// A card's triangles are a fan, so one with fewer corners takes the first of them.
const indicesFor = (corners) => 3 * (corners - 2);

/** Of `count` cards. The shader moves the corners. Where they lie here only gives one card's bounds. */
function cardGeometry(impostor, { species = 0, corners = CORNERS, count = 1 } = {}) {
  const fan = sampling.CARD_TRIANGLES.slice(0, indicesFor(corners.length));
  const indices = Array.from({ length: count }, (_, card) => fan.map((corner) => card * corners.length + corner));
  const geometry = new THREE.BufferGeometry().setIndex(indices.flat());
  const set = (name, size, valuesAt) =>
    geometry.setAttribute(name, new THREE.Float32BufferAttribute(Array(count).fill(corners.flatMap(valuesAt)).flat(), size));
  geometry.boundingSphere = boundsOf(impostor);
  geometry.boundingBox = geometry.boundingSphere.getBoundingBox(new THREE.Box3());
  set("position", 3, () => geometry.boundingSphere.center.toArray());
  set("normal", 3, () => [0, 0, 1]);
  set("ovCorner", 1, (corner) => corner);
  set("ovSpecies", 1, () => species);
  set("ovOwn", 3, () => [0, 0, 0]);
  return geometry;
}

const casting = (Base) => class extends Base {
  onBeforeShadow(renderer, object, camera, ...others) {
    eyeOf(camera, eye);
    super.onBeforeShadow(renderer, object, camera, ...others);
  }

  /** three's own leaves out the materials that cast the shadows. */
  copy(source, recursive) {
    this.customDepthMaterial = source.customDepthMaterial;
    this.customDistanceMaterial = source.customDistanceMaterial;
    return super.copy(source, recursive);
  }
};
const CastingMesh = casting(THREE.Mesh);
const CastingInstances = casting(THREE.InstancedMesh);

class CastingBatch extends casting(THREE.BatchedMesh) {
  clone(recursive) {
    return new CastingBatch(this.maxInstanceCount, 0, 0).copy(this, recursive);
  }
}

function dressed(mesh, { material, depthMaterial, distanceMaterial }) {
  const shadows = { customDepthMaterial: depthMaterial, customDistanceMaterial: distanceMaterial };
  return Object.assign(mesh, shadows, { material, castShadow: true, receiveShadow: true });
}
