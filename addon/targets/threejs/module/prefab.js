// One plant: its mesh up close, its impostor from afar, and a cross-fade between them.

// Both show a little beyond the fade, as the eyes of a headset are not quite where its camera is.
const FADE_SLACK = 0.01;

/** three calls `update(camera)` of such an object before it draws, unless `autoUpdate` is off. */
class Switching extends THREE.Object3D {
  isLOD = true;
  autoUpdate = true;
  /** As `eye`, at the last update. */
  eye = new THREE.Vector4(0, 0, 0, 1);

  copy(source, recursive) {
    this.autoUpdate = source.autoUpdate;
    this.eye.copy(source.eye);
    return super.copy(source, recursive);
  }
}

/** A mesh that tells the shader what its parent's fade is measured from. */
const fading = (Base) => class extends Base {
  onBeforeRender(renderer, scene, camera) {
    this.parent.setEye(camera);
  }

  onBeforeShadow(renderer, object, camera) {
    this.parent.setEye(camera);
  }
};

class PrefabPart extends fading(CastingMesh) {
  copy(source, recursive) {
    this.isCard = source.isCard;
    return super.copy(source, recursive);
  }
}

const _sphere = new THREE.Sphere(), _vector = new THREE.Vector3(), _matrix = new THREE.Matrix4();

export class Prefab extends Switching {
  /** `mesh` is any Object3D with rigid meshes, placed as the bake's source was about its pivot. It stays as it is. */
  constructor(impostor, mesh) {
    super();
    if (!impostor) return; // for clone()
    const parts = mesh ? partsOf(mesh) : [];
    /** All clones have the same. */
    this.species = { impostor, parts, bounds: boundsOf(impostor) };
    for (const part of parts) {
      const child = dressed(new PrefabPart(part.geometry), meshMaterials(this.species, part));
      child.matrixAutoUpdate = false;
      child.matrix.copy(part.matrix);
      this.add(child);
    }
    const card = dressed(new PrefabPart(impostor.geometry), cardMaterials([this.species]));
    card.isCard = true;
    this.add(card);
  }

  get impostor() {
    return this.species.impostor;
  }

  get controls() {
    return this.impostor.controls;
  }

  update(camera) {
    eyeOf(camera, this.eye);
    const { center } = _sphere.copy(this.species.bounds).applyMatrix4(this.matrixWorld);
    const away = (center.distanceTo(this.eye) * this.eye.w) / this.matrixWorld.getMaxScaleOnAxis();
    const [start, end] = fadeOf(this.species);
    for (const part of this.children) {
      if (part instanceof PrefabPart) part.visible = part.isCard ? away >= start : away <= end;
    }
  }

  /** A mirror may have updated it since `camera` did. */
  setEye(camera) {
    if (this.autoUpdate) eyeOf(camera, eye);
    else eye.copy(this.eye);
  }

  copy(source, recursive) {
    this.species = source.species;
    return super.copy(source, recursive);
  }

  /** Frees the impostor and the mesh, which its clones and scatters use too. */
  dispose() {
    this.impostor.dispose();
    for (const { geometry, material } of this.species.parts) {
      for (const each of [geometry, ...Object.values(material).filter((value) => value?.isTexture)]) each.dispose();
    }
  }
}

/** The distances between which both are drawn, at a scale of 1. */
function fadeOf({ impostor: { controls }, parts }) {
  const reach = controls.fadeMargin + FADE_SLACK;
  return parts.length ? [controls.switchDistance * (1 - reach), controls.switchDistance * (1 + reach)] : [-1, -1];
}

/** A geometry, a material and a matrix for each draw call. */
function partsOf(root) {
  const parts = [];
  root.updateWorldMatrix(true, true);
  const fromWorld = root.parent?.matrixWorld.clone().invert() ?? new THREE.Matrix4();
  root.traverseVisible(({ isMesh, geometry, material, matrixWorld }) => {
    if (!isMesh) return;
    const matrix = fromWorld.clone().multiply(matrixWorld);
    if (!Array.isArray(material)) return parts.push({ geometry, material, matrix });
    for (const { start, count, materialIndex } of geometry.groups) {
      const group = new THREE.BufferGeometry().setIndex(geometry.index);
      group.attributes = geometry.attributes;
      group.setDrawRange(start, count);
      parts.push({ geometry: group, material: material[materialIndex], matrix });
    }
  });
  return parts;
}
