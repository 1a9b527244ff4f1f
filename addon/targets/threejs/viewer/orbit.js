// The camera, and the mouse, fingers and keys that move it.

const FOCAL_LENGTH = 3; // in halves of the picture's shorter side
const KEY_TURN = 0.1, KEY_ZOOM = 1.2;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const radians = (degrees) => (degrees * Math.PI) / 180;
const direction = (bearing, height) => [
  Math.sin(bearing) * Math.cos(height), Math.sin(height), Math.cos(bearing) * Math.cos(height),
];

class Orbit {
  bearing = 0.5;
  height = 0.3;
  radii = 4; // from the impostor's centre

  constructor(canvas, onMove) {
    this.onMove = onMove;
    this.#followPointers(canvas);
    this.#followKeys(canvas);
    canvas.onwheel = (event) => {
      event.preventDefault(); // a pinch on a touchpad comes with Ctrl, and would zoom the page
      this.zoom(Math.exp(-event.deltaY / (event.ctrlKey ? 150 : 600)));
    };
  }

  turn(across, up) {
    this.bearing += across;
    this.height = clamp(this.height + up, -Math.PI / 2, Math.PI / 2);
    this.onMove();
  }

  zoom(factor) {
    this.radii = clamp(this.radii / factor, 1.3, 300);
    this.onMove();
  }

  eyeLevel({ center, radius }) {
    return center[2] + Math.sin(this.height) * this.radii * radius;
  }

  /** Of the impostor's bounding sphere. */
  pixelsAcross({ width, height }) {
    return (FOCAL_LENGTH * Math.min(width, height)) / this.radii;
  }

  matrices({ center: [x, y, z], radius }, canvas) {
    const { bearing, height, radii } = this;
    const axes = [direction(bearing + Math.PI / 2, 0), direction(bearing, height + Math.PI / 2), direction(bearing, height)];
    const shift = axes.map((axis) => -(axis[0] * x + axis[1] * z - axis[2] * y));
    shift[2] -= radii * radius;
    const columns = [0, 1, 2].flatMap((k) => [...axes.map((axis) => axis[k]), 0]);
    const zoom = FOCAL_LENGTH * Math.min(canvas.width, canvas.height), near = 0.1 * radius;
    return {
      view: [...columns, ...shift, 1],
      projection: [zoom / canvas.width, 0, 0, 0, 0, zoom / canvas.height, 0, 0, 0, 0, -1, -1, 0, 0, -2 * near, 0],
    };
  }

  #followPointers(canvas) {
    const pointers = new Map(), apart = (a, b) => Math.max(Math.hypot(a.x - b.x, a.y - b.y), 1);
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, event);
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
    canvas.onpointermove = (event) => {
      const last = pointers.get(event.pointerId), other = [...pointers.values()].find((each) => each !== last);
      if (!last) return;
      pointers.set(event.pointerId, event);
      if (other) this.zoom(apart(event, other) / apart(last, other));
      else this.turn((last.x - event.x) / 150, (event.y - last.y) / 150);
    };
  }

  #followKeys(canvas) {
    const zooms = { "+": KEY_ZOOM, "=": KEY_ZOOM, "-": 1 / KEY_ZOOM };
    const turns = { ArrowLeft: [-KEY_TURN, 0], ArrowRight: [KEY_TURN, 0], ArrowUp: [0, KEY_TURN], ArrowDown: [0, -KEY_TURN] };
    canvas.ownerDocument.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return; // the browser's own
      if (event.key in zooms) this.zoom(zooms[event.key]);
      else if (event.key in turns && !event.target.matches("select, [type=range]")) this.turn(...turns[event.key]);
      else return;
      event.preventDefault();
    };
  }
}
