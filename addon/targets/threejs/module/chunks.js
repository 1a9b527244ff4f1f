// What a scatter draws.

/** Instances with a colour each, which a scatter fills. */
class ScatterInstances extends fading(THREE.InstancedMesh) {
  constructor(geometry, capacity) {
    super(geometry, undefined, 0);
    this.reserve(capacity);
  }

  reserve(capacity) {
    this.instanceMatrix = new THREE.InstancedBufferAttribute(new Float32Array(16 * capacity), 16);
    this.instanceColor = new THREE.InstancedBufferAttribute(new Float32Array(3 * capacity), 3);
  }

  /** `matrixOf` gives that of a plant, by its id. */
  fill(ids, colours, matrixOf) {
    this.count = ids.length;
    ids.forEach((id, index) => {
      this.setMatrixAt(index, matrixOf(id));
      this.setColorAt(index, _colour.fromArray(colours, 3 * id));
    });
    this.instanceMatrix.needsUpdate = this.instanceColor.needsUpdate = true;
  }
}

/** The cards of plants that stand together and share their textures. The shader leaves out those that are near. */
class Chunk extends ScatterInstances {
  #plants;
  #set;
  #isCurrent = false;

  /** `set` holds the species, in the order of the material's table. */
  constructor(plants, ids, set) {
    super(cardGeometry(set[0].impostor), ids.length);
    this.geometry.setAttribute("ovSpecies", new THREE.InstancedBufferAttribute(new Float32Array(ids.length), 1));
    this.ids = ids;
    this.#plants = plants;
    this.#set = set;
  }

  invalidate() {
    this.#isCurrent = false;
  }

  refresh() {
    if (this.#isCurrent) return;
    this.#isCurrent = true;
    const plants = this.#plants, shown = this.ids.filter((id) => !plants.hidden[id]), box = new THREE.Box3();
    const { ovSpecies } = this.geometry.attributes;
    this.fill(shown, plants.colours, (id) => _matrix.fromArray(plants.matrices, 16 * id));
    this.boundingBox = new THREE.Box3();
    this.largestScale = 0;
    shown.forEach((id, index) => {
      ovSpecies.setX(index, this.#set.indexOf(plants.speciesOf(id)));
      this.boundingBox.union(plants.boundsOf(id).getBoundingBox(box));
      this.largestScale = Math.max(this.largestScale, plants.centres[4 * id + 3]);
    });
    ovSpecies.needsUpdate = true;
    this.boundingSphere = this.boundingBox.getBoundingSphere(new THREE.Sphere());
  }

  raycast() {}

  dispose() {
    this.removeFromParent();
    this.geometry.dispose();
    super.dispose();
  }
}

/** The chunks of the species that share their textures. */
class FarPlants {
  chunks = [];
  #scatter;
  #plants;
  #chunkOf;
  #set = [];
  #materials = {};

  /** It notes each plant's chunk in `chunkOf`. */
  constructor(scatter, plants, chunkOf) {
    this.#scatter = scatter;
    this.#plants = plants;
    this.#chunkOf = chunkOf;
  }

  addSpecies(species) {
    this.#set.push(species);
    for (const material of Object.values(this.#materials)) material.dispose();
    this.#materials = cardMaterials(this.#set, { isMix: true });
    for (const chunk of this.chunks) dressed(chunk, this.#materials);
  }

  /** Each new plant of its species joins the nearest chunk, which is divided once it has more than `most`. */
  adopt(ids, most) {
    const plants = this.#plants, joining = new Map();
    for (const id of ids.filter((each) => this.#set.includes(plants.speciesOf(each)))) {
      const { center } = plants.boundsOf(id), distances = this.chunks.map((chunk) => chunk.boundingBox.distanceToPoint(center));
      const nearest = this.chunks[distances.indexOf(Math.min(...distances))];
      if (!joining.has(nearest)) joining.set(nearest, [...(nearest?.ids ?? [])]);
      joining.get(nearest).push(id);
    }
    this.chunks = this.chunks.filter((chunk) => !joining.has(chunk));
    for (const [outdated, members] of joining) {
      outdated?.dispose();
      for (const group of divided(members, plants.centres, most)) this.#addChunk(group);
    }
  }

  dispose() {
    for (const each of [...this.chunks, ...Object.values(this.#materials)]) each.dispose();
  }

  #addChunk(ids) {
    const chunk = dressed(new Chunk(this.#plants, ids, this.#set), this.#materials);
    for (const id of ids) this.#chunkOf[id] = chunk;
    this.chunks.push(chunk);
    this.#scatter.add(chunk);
    chunk.updateMatrixWorld();
  }
}

/** The ids in groups of at most that many, by halving the longest side of their box. */
function divided(ids, centres, most) {
  if (ids.length <= most) return [ids];
  const box = new THREE.Box3();
  for (const id of ids) box.expandByPoint(_vector.fromArray(centres, 4 * id));
  const sizes = box.getSize(_vector).toArray(), axis = Math.max(sizes.indexOf(Math.max(...sizes)), 0);
  const middle = box.getCenter(_vector).getComponent(axis);
  const isLow = (id) => centres[4 * id + axis] < middle;
  const halves = [ids.filter(isLow), ids.filter((id) => !isLow(id))];
  return halves.every((half) => half.length) ? halves.flatMap((half) => divided(half, centres, most)) : [ids];
}

const MIRROR = new THREE.Matrix4().makeScale(-1, 1, 1);

/** One material of one species' near plants. Those in view come first: the rest only cast shadows. */
class NearPart extends ScatterInstances {
  #ids = [];
  #seen = 0;
  camera = null;

  /** three turns a mirrored object's faces about, but not an instance's, so mirrored plants have a part of their own. */
  constructor({ geometry, matrix }, isMirrored) {
    super(geometry, 16);
    this.partMatrix = matrix;
    this.isMirrored = isMirrored;
    this.scale.x = isMirrored ? -1 : 1;
    this.frustumCulled = false;
    this.boundingSphere = new THREE.Sphere(new THREE.Vector3(), LARGEST);
  }

  show({ matrices, colours }, seen, unseen) {
    const placed = (id) => _matrix.fromArray(matrices, 16 * id).multiply(this.partMatrix);
    const isOwn = (id) => placed(id).determinant() < 0 === this.isMirrored;
    this.#ids = seen.filter(isOwn);
    this.#seen = this.#ids.length;
    this.#ids = this.#ids.concat(unseen.filter(isOwn));
    if (this.#ids.length > this.instanceMatrix.count) {
      this.dispose();
      this.reserve(2 * this.#ids.length);
    }
    this.fill(this.#ids, colours, this.isMirrored ? (id) => placed(id).premultiply(MIRROR) : placed);
    this.boundingBox = null;
  }

  onBeforeRender(renderer, scene, camera) {
    super.onBeforeRender(renderer, scene, camera);
    if (camera === this.camera) this.count = this.#seen;
  }

  onAfterRender() {
    this.count = this.#ids.length;
  }

  /** A hit's `instanceId` is the plant's id. */
  raycast(raycaster, hits) {
    const earlier = hits.length;
    super.raycast(raycaster, hits);
    for (const hit of hits.slice(earlier)) hit.instanceId = this.#ids[hit.instanceId];
  }
}

/** The meshes of one species. */
class NearPlants {
  #scatter;
  #plants;
  #parts;
  #lists = [[], []];
  #shown = [[], []];

  constructor(scatter, plants, species) {
    this.#scatter = scatter;
    this.#plants = plants;
    this.#parts = species.parts.map((part) => ({ ...part, materials: meshMaterials(species, part), meshes: [] }));
    // Now, so that their shaders are compiled before the camera comes near.
    for (const part of this.#parts) this.#require(part, false);
  }

  add(id, isSeen) {
    this.#lists[isSeen ? 0 : 1].push(id);
  }

  /** Shows those that were added since the last call. */
  show(camera, haveChanged) {
    const lists = this.#lists, shown = this.#shown;
    const isSame = !haveChanged && lists.every((ids, k) => ids.length === shown[k].length && ids.every((id, i) => id === shown[k][i]));
    for (const part of this.#parts) {
      const isMirrored = (id) => _matrix.fromArray(this.#plants.matrices, 16 * id).determinant() * part.matrix.determinant() < 0;
      if (!isSame && lists.some((ids) => ids.some(isMirrored))) this.#require(part, true);
      for (const mesh of part.meshes) {
        mesh.camera = camera;
        if (!isSame) mesh.show(this.#plants, ...lists);
      }
    }
    [this.#shown, this.#lists] = [lists, [[], []]];
  }

  dispose() {
    for (const { materials, meshes } of this.#parts) {
      for (const mesh of meshes) mesh.removeFromParent();
      for (const each of [...meshes, ...Object.values(materials)]) each.dispose();
    }
  }

  #require(part, isMirrored) {
    if (part.meshes[+isMirrored]) return;
    const mesh = (part.meshes[+isMirrored] = dressed(new NearPart(part, isMirrored), part.materials));
    this.#scatter.add(mesh);
    mesh.updateMatrixWorld();
  }
}
