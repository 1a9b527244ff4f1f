// The controls and the messages, and the page's start.

const { assets } = data;
const controls = document.forms[0].elements;
const canvas = document.querySelector("canvas");
const gl = canvas.getContext("webgl2", { antialias: false, preserveDrawingBuffer: true });
const orbit = new Orbit(canvas, redraw);
const write = (id, text) => (document.getElementById(id).textContent = text);
let stage, request, lastDrawn, seconds = 0;

function redraw() {
  cancelAnimationFrame(request);
  request = requestAnimationFrame((now) => reporting(() => stage && draw(now)));
}

function draw(now) {
  const sidecar = assets[controls.asset.selectedIndex][1], isPlaying = sidecar.clips && controls.play.checked;
  if (isPlaying) seconds += (now - lastDrawn || 0) / 1000;
  lastDrawn = isPlaying ? now : undefined;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  stage.draw(sidecar, orbit, {
    hasGround: controls.ground.checked,
    isForest: controls.forest.checked,
    sun: direction(radians(controls.bearing.value), radians(controls.height.value)),
    quality: QUALITIES.indexOf(controls.quality.value),
    clip: controls.clip.selectedIndex,
    seconds,
  });
  const sharp = Math.round(sidecar.frame_pixels ?? sidecar.size / sidecar.grid);
  write("size", `Shown ${Math.round(orbit.pixelsAcross(canvas))} pixels across. It is sharp up to ${sharp}.`);
  write("level", data.levels[controls.quality.value]);
  document.body.dataset.ready = "true";
  if (isPlaying) redraw();
}

/** Whatever fails for a lost context is told by that event. */
async function reporting(work) {
  try {
    await work();
  } catch (error) {
    if (!gl?.isContextLost()) write("message", error.message);
  }
}

async function setUp() {
  if (!gl) throw new Error("This browser has no WebGL 2, or has it switched off.");
  await loadMaps(gl, data.images, Boolean(assets[0][1].packed));
  stage = new Stage(gl);
  followLink();
}

/** `viewer.html#name` shows that asset of a set. */
function followLink() {
  const linked = new URLSearchParams("name=" + location.hash.slice(1).replace(/[+&]/g, encodeURIComponent)).get("name");
  const index = assets.findIndex(([name]) => name === linked);
  controls.asset.selectedIndex = Math.max(index, 0);
  if (stage) write("message", linked && index < 0 && assets.length > 1 ? `This set has no asset '${linked}'.` : "");
  redraw();
}

function fillMenu(menu, names) {
  menu.append(...names.map((name) => new Option(name, name)));
}

const { clips, elevation } = assets[0][1];
fillMenu(controls.asset, assets.map(([name]) => name));
fillMenu(controls.clip, (clips ?? []).map(({ name }) => name));
fillMenu(controls.quality, QUALITIES);
controls.quality.value = data.quality;
for (const [control, isUseful] of [[controls.asset, assets.length > 1], [controls.clip, clips], [controls.play, clips]]) {
  control.hidden = control.labels[0].hidden = !isUseful;
}
document.querySelector("details").open = innerWidth >= 600; // on a phone it would cover the impostor
if (elevation !== undefined) orbit.height = radians(elevation);

controls.asset.oninput = () => location.replace("#" + encodeURIComponent(controls.asset.value));
controls.forest.oninput = () => (orbit.radii = controls.forest.checked ? 25 : 4);
document.forms[0].oninput = window.onresize = redraw;
window.onhashchange = followLink;
canvas.addEventListener("webglcontextlost", (event) => {
  event.preventDefault(); // or the browser would not give it back
  stage = lastDrawn = undefined;
  delete document.body.dataset.ready;
  write("message", "The graphics were lost, as happens when a device runs out of memory. If the picture does not come back, close other tabs and reload.");
});
canvas.addEventListener("webglcontextrestored", () => reporting(setUp));
reporting(setUp);
