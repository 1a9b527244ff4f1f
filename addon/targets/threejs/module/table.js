// A shader takes an impostor's numbers from a table, so that all bakes share their compiled programs.

const LARGEST = 1e30; // in place of Infinity

/** The numbers of impostors that share their textures. They are a uniform, or for a mix of species a texture. */
class Table {
  #places;
  #rows;
  #numbers;
  #texture;
  #species;

  /** A species is an `impostor`, and the `parts` of the mesh that it fades into, if it is a prefab's. */
  constructor(species, isMix = false) {
    const impostors = (this.impostors = species.map(({ impostor }) => impostor));
    this.#species = species;
    this.textures = Object.assign({}, ...impostors.map((each) => each.textures));
    [this.#places, this.#rows] = placesFor({ ...impostors[0].constants, ...settingsOf(species[0]) });
    this.#numbers = new Float32Array(4 * this.#rows * impostors.length);
    impostors.forEach((each, index) => this.#write(index, each.constants));
    if (isMix) {
      this.#texture = new THREE.DataTexture(this.#numbers, this.#rows, impostors.length, THREE.RGBAFormat, THREE.FloatType);
    }
  }

  /** The best that any of them asks for, as the shader numbers it. */
  get quality() {
    return Math.max(...this.impostors.map((each) => sampling.QUALITIES.indexOf(each.quality)));
  }

  /** It is a uniform, which three reads before it draws. So a change to a control needs no announcing. */
  get value() {
    const changes = this.#species.map((each, index) => this.#write(index, settingsOf(each)));
    if (this.#texture && changes.includes(true)) this.#texture.needsUpdate = true;
    return this.#texture ?? this.#numbers;
  }

  /** The OV_ constants, which hold once the shader has called `ov_choose`. */
  get code() {
    const defines = Object.entries(this.#places).map(([name, [at, width]]) =>
      sampling.define(name, `ovRows[${at >> 2}].${"xyzw".slice(at % 4, (at % 4) + width)}`));
    const fetches = Array.from({ length: this.#rows }, (_, row) => `ovRows[${row}] = texelFetch(ovTable, ivec2(${row}, species), 0);`);
    const rows = this.#texture
      ? `uniform highp sampler2D ovTable;\nvec4 ovRows[${this.#rows}];\nvoid ov_choose(int species) {\n${fetches.join("\n")}\n}`
      : `uniform vec4 ovTable[${this.#rows}];\n#define ovRows ovTable\n#define ov_choose(species)`;
    return [rows, ...defines].join("\n");
  }

  dispose() {
    this.#texture?.dispose();
  }

  /** Gives whether any number has changed. */
  #write(index, values) {
    let hasChanged = false;
    for (const name in values) {
      let at = 4 * this.#rows * index + this.#places[name][0];
      for (const number of Array.isArray(values[name]) ? values[name] : [values[name]]) {
        hasChanged ||= this.#numbers[at] !== Math.fround(number);
        this.#numbers[at++] = number;
      }
    }
    return hasChanged;
  }
}

function settingsOf(species) {
  const { controls, sidecar } = species.impostor;
  return {
    TINT: controls.tint.toArray(),
    BRIGHTNESS: controls.brightness,
    VARIATION: controls.variation,
    OCCLUSION_STRENGTH: controls.occlusionStrength,
    ALPHA_CUTOFF: controls.alphaCutoff,
    SWAY: controls.sway,
    PLAYBACK: [species.impostor.clipNumber(controls.clip), controls.speed, controls.phase],
    STAGGER: controls.stagger,
    SWITCH_DISTANCE: species.parts?.length ? Math.min(controls.switchDistance, LARGEST) : -1,
    FADE_MARGIN: controls.fadeMargin,
    UNIT_SCALE: sidecar.unit_scale ?? 1,
    SHOWS_TRANSLUCENCY: +passesLight(species),
  };
}

// GLTFLoader keeps this extension, but three's materials have nothing for it.
const translucencyOf = (material) => material.userData.gltfExtensions?.KHR_materials_diffuse_transmission;

/** Only where both mesh and impostor have it, or the switch would show. */
const passesLight = ({ impostor: { sidecar, textures }, parts = [] }) =>
  Boolean(sidecar.packed?.translucency || textures.translucency) && parts.some(({ material }) => translucencyOf(material));

/** Where each value starts and how wide it is, and how many rows of four they fill. */
function placesFor(values) {
  const filled = [], places = {};
  for (const [name, value] of Object.entries(values)) {
    const width = value.length ?? 1;
    let row = filled.findIndex((used) => used + width <= 4);
    if (row < 0) row = filled.push(0) - 1;
    places[name] = [4 * row + filled[row], width];
    filled[row] += width;
  }
  return [places, filled.length];
}
