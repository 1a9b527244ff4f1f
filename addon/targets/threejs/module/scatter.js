// Many plants of any species.

const WHITE = new THREE.Color();
const _colour = new THREE.Color(), _frustum = new THREE.Frustum();
// How much larger than its bounds a plant counts for culling, since it sways.
const SWAY_ROOM = 1.2;

/** The plants of a scatter, by id, in arrays that grow. */
class Plants {
  count = 0;
  species = [];
  speciesIds = new Uint16Array(1);
  hidden = new Uint8Array(1);
  matrices = new Float32Array(16);
  colours = new Float32Array(3);
  /** The centre of each, and its scale. */
  centres = new Float32Array(4);

  add(species) {
    if (this.count === this.hidden.length) this.#reserve(this, 2);
    if (!this.species.includes(species)) this.species.push(species);
    this.speciesIds[this.count] = this.species.indexOf(species);
    return this.count++;
  }

  speciesOf(id) {
    return this.species[this.speciesIds[id]];
  }

  place(id, matrix) {
    matrix.toArray(this.matrices, 16 * id);
    _vector.copy(this.speciesOf(id).bounds.center).applyMatrix4(matrix).toArray(this.centres, 4 * id);
    this.centres[4 * id + 3] = matrix.getMaxScaleOnAxis();
  }

  /** Into a sphere that the next call overwrites. */
  boundsOf(id) {
    _sphere.center.fromArray(this.centres, 4 * id);
    _sphere.radius = this.speciesOf(id).bounds.radius * this.centres[4 * id + 3] * SWAY_ROOM;
    return _sphere;
  }

  copy(source) {
    this.count = source.count;
    this.species = [...source.species];
    this.#reserve(source, 1);
  }

  #reserve(source, times) {
    for (const name of ["speciesIds", "hidden", "matrices", "colours", "centres"]) {
      const values = source[name];
      this[name] = new values.constructor(times * values.length);
      this[name].set(values);
    }
  }
}

/**
 * The far plants are drawn in chunks, each with one call for all the species of a shared set.
 * The near ones take one call for each material of each species.
 */
export class Scatter extends Switching {
  #plants = new Plants();
  #chunkOf = []; // of each plant that has one yet
  #near = []; // by species
  #far = new Map(); // by the albedo map that their species share
  #hasChanged = false;

  constructor({ plantsPerChunk = 4096 } = {}) {
    super();
    this.plantsPerChunk = plantsPerChunk;
    this.castShadow = this.receiveShadow = true;
  }

  get count() {
    return this.#plants.count;
  }

  /** Adds one more of that prefab, and gives its id. Those count up from 0. */
  plant(prefab, matrix, colour = WHITE) {
    if (!prefab?.species) throw new Error("A scatter plants what loadPrefab gives, or new Prefab(impostor, mesh).");
    const id = this.#plants.add(prefab.species);
    this.setMatrixAt(id, matrix);
    this.setColorAt(id, colour);
    return id;
  }

  /** Plants the instances of an InstancedMesh as that prefab, with their matrices and colours. */
  plantInstances(mesh, prefab) {
    const matrix = new THREE.Matrix4(), colour = new THREE.Color();
    for (let index = 0; index < mesh.count; index++) {
      mesh.getMatrixAt(index, matrix);
      if (mesh.instanceColor) mesh.getColorAt(index, colour);
      this.plant(prefab, matrix, colour);
    }
    return this;
  }

  /** Likewise those of a BatchedMesh. `prefabs` has one for each geometry id, or none where that is to be left out. */
  plantBatch(batch, prefabs) {
    // Only its own list tells which ids are deleted, and a getter throws at those.
    batch._instanceInfo.forEach(({ active, visible, geometryIndex }, index) => {
      if (!active || !prefabs[geometryIndex]) return;
      const colour = batch._colorsTexture ? batch.getColorAt(index, _colour) : WHITE;
      this.setVisibleAt(this.plant(prefabs[geometryIndex], batch.getMatrixAt(index, _matrix), colour), visible);
    });
    return this;
  }

  getMatrixAt(id, matrix) {
    return matrix.fromArray(this.#plants.matrices, 16 * id);
  }

  setMatrixAt(id, matrix) {
    this.#touch(id);
    this.#plants.place(id, matrix);
  }

  setColorAt(id, colour) {
    this.#touch(id);
    colour.toArray(this.#plants.colours, 3 * id);
  }

  setVisibleAt(id, isVisible) {
    this.#touch(id);
    this.#plants.hidden[id] = !isVisible;
  }

  update(camera) {
    if (this.#chunkOf.length < this.count) this.#adopt();
    eyeOf(camera, this.eye);
    for (const chunk of this.#chunks) chunk.refresh();
    this.#gatherNear(camera);
    for (const near of this.#near) near.show(camera, this.#hasChanged);
    this.#hasChanged = false;
    for (const child of this.children.filter(isScattered)) {
      child.castShadow = this.castShadow;
      child.receiveShadow = this.receiveShadow;
      child.layers.mask = this.layers.mask;
    }
  }

  setEye() {
    eye.copy(this.eye);
  }

  copy(source, recursive = true) {
    this.dispose();
    super.copy(source, false);
    this.plantsPerChunk = source.plantsPerChunk;
    this.#plants.copy(source.#plants);
    for (const child of recursive ? source.children : []) if (!isScattered(child)) this.add(child.clone());
    return this;
  }

  /** Frees what it holds on the graphics card. Its prefabs stay. */
  dispose() {
    for (const each of [...this.#near.splice(0), ...this.#far.values()]) each.dispose();
    this.#far.clear();
    this.#chunkOf = [];
  }

  #touch(id) {
    if (!(id >= 0 && id < this.count)) throw new RangeError(`There is no plant ${id} among ${this.count}.`);
    this.#hasChanged = true;
    this.#chunkOf[id]?.invalidate();
  }

  /** Takes in the plants that are new since the last frame. */
  #adopt() {
    const plants = this.#plants, first = this.#chunkOf.length;
    for (const species of plants.species.slice(this.#near.length)) {
      this.#near.push(new NearPlants(this, plants, species));
      const { albedo } = species.impostor.textures;
      if (!this.#far.has(albedo)) this.#far.set(albedo, new FarPlants(this, plants, this.#chunkOf));
      this.#far.get(albedo).addSpecies(species);
    }
    const ids = Array.from({ length: plants.count - first }, (_, index) => first + index);
    this.#chunkOf.length = plants.count;
    for (const far of this.#far.values()) far.adopt(ids, this.plantsPerChunk);
  }

  get #chunks() {
    return [...this.#far.values()].flatMap((far) => far.chunks);
  }

  /** Only the chunks within reach of the camera are searched. */
  #gatherNear(camera) {
    const plants = this.#plants, { centres, speciesIds, hidden } = plants;
    const from = this.worldToLocal(new THREE.Vector3().copy(this.eye));
    // Stretched unevenly, it takes too many, and the shader leaves those out.
    const scales = _vector.setFromMatrixScale(this.matrixWorld).toArray();
    const stretch = Math.max(...scales) / Math.min(...scales);
    const reaches = plants.species.map((species) => (fadeOf(species)[1] * stretch) / this.eye.w);
    const farthest = Math.max(...reaches);
    _matrix.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse).multiply(this.matrixWorld);
    // The sides alone, which do not depend on how depth is stored.
    const sides = _frustum.setFromProjectionMatrix(_matrix).planes.slice(0, 4);
    for (const { ids, boundingBox, largestScale } of this.#chunks) {
      if (boundingBox.distanceToPoint(from) > farthest * largestScale) continue;
      for (const id of ids) {
        const x = centres[4 * id] - from.x, y = centres[4 * id + 1] - from.y, z = centres[4 * id + 2] - from.z;
        if (Math.sqrt(x * x + y * y + z * z) > reaches[speciesIds[id]] * centres[4 * id + 3] || hidden[id]) continue;
        const { center, radius } = plants.boundsOf(id);
        this.#near[speciesIds[id]].add(id, sides.every((side) => side.distanceToPoint(center) > -radius));
      }
    }
  }
}

const isScattered = (object) => object instanceof Chunk || object instanceof NearPart;
