// Many cards in one plain mesh. As instances, a few vertices each, they took a software driver twice as long.

// The four that are left where `ov_corner` shrinks a card to its crop.
const CROPPED_CORNERS = [0, 1, 4, 7];

/** Its members are placed and counted as an InstancedMesh's are. Each corner holds its member's matrix. */
class Crowd extends CastingMesh {
  boundingBox = null;
  boundingSphere = null;

  static of(impostor, count) {
    const { POSE_STEP, GRID, LAYOUT } = impostor.constants;
    const corners = POSE_STEP[0] > 0 && GRID >= 8 && LAYOUT < 2 ? CROPPED_CORNERS : CORNERS;
    const geometry = cardGeometry(impostor, { corners, count });
    geometry.setAttribute("ovInstance", new THREE.BufferAttribute(new Float32Array(16 * corners.length * count), 16));
    geometry.userData.corners = corners.length;
    const crowd = Object.assign(new Crowd(geometry), { count }), identity = new THREE.Matrix4();
    for (let index = 0; index < count; index++) crowd.setMatrixAt(index, identity);
    return crowd;
  }

  /** How many of them are drawn. */
  get count() {
    return this.geometry.drawRange.count / indicesFor(this.geometry.userData.corners);
  }

  set count(count) {
    this.geometry.setDrawRange(0, count * indicesFor(this.geometry.userData.corners));
    this.boundingBox = this.boundingSphere = null;
  }

  getMatrixAt(index, matrix) {
    return matrix.fromArray(this.geometry.attributes.ovInstance.array, 16 * this.geometry.userData.corners * index);
  }

  setMatrixAt(index, matrix) {
    this.setAt("ovInstance", index, matrix.elements);
    this.boundingBox = this.boundingSphere = null;
  }

  /** Gives each of a member's corners those values of an attribute. */
  setAt(name, index, values) {
    const attribute = this.geometry.attributes[name], { corners } = this.geometry.userData;
    for (let corner = 0; corner < corners; corner++) attribute.set(values, (index * corners + corner) * values.length);
    attribute.needsUpdate = true;
  }

  computeBoundingBox() {
    THREE.InstancedMesh.prototype.computeBoundingBox.call(this);
  }

  computeBoundingSphere() {
    THREE.InstancedMesh.prototype.computeBoundingSphere.call(this);
  }

  copy(source, recursive) {
    return Object.assign(super.copy(source, recursive), { geometry: source.geometry.clone() });
  }
}
