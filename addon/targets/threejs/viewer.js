const FOREST = 5000;
const { assets, images } = data;
const isPacked = Boolean(assets[0][1].packed);
const canvas = document.querySelector("canvas");
const controls = document.forms[0].elements;
const gl = canvas.getContext("webgl2", { antialias: false, preserveDrawingBuffer: true });
function fail(message) {
  throw new Error((document.getElementById("note").textContent = message));
}
if (!gl) fail("This browser has no WebGL 2.");
const compression = compressionFor(gl);
if (isPacked && !compression) fail("This page needs S3TC or ASTC textures, which this browser has not got.");

const head = `#version 300 es
precision highp float;
uniform mat4 view, projection;
`;

// Instances stand on a sunflower's spiral, each with its own turn and size. The first is as it was baked.
const vertex = `
flat out mat4 modelView;
flat out vec2 shift;
out vec3 offset;
uniform float clip, seconds;
void main() {
  float n = float(gl_InstanceID), turn = n * 2.399963, size = 1.0 + 0.25 * sin(n * 12.9898);
  vec2 along = vec2(cos(turn), sin(turn)), place = along * sqrt(n) * OV_RADIUS * 1.1;
  modelView = view * mat4(along.x * size, 0, along.y * size, 0, 0, size, 0, 0,
                          -along.y * size, 0, along.x * size, 0, place.x, 0, place.y, 1);
  shift = ov_pose_shift(vec3(clip, 1.0, 0.0), 0.0, vec3(0.0, 0.0, fract(n * 0.618)), place, seconds);
  OvPose pose = ov_pose(modelView, false);
  offset = ov_card(pose, float(gl_VertexID), 0.0);
  gl_Position = projection * vec4(offset - pose.camera, 1.0);
}`;

const fragment = `
uniform float quality;
uniform vec3 sun;
flat in mat4 modelView;
flat in vec2 shift;
in vec3 offset;
out vec4 colour;
void main() {
  ovShift = shift;
  OvPose pose = ov_pose(modelView, false);
  OvHit hit = ov_shade(pose, offset, dFdx(offset), dFdy(offset), quality, 0.0);
  if (hit.margin < 0.0) discard;
  vec4 clip = projection * vec4(hit.offset - pose.camera, 1.0);
  gl_FragDepth = 0.5 * clip.z / clip.w + 0.5;
  vec3 light = mat3(view) * sun, halfway = normalize(light + normalize(pose.camera - hit.offset));
  float facing = dot(hit.normal, light), rough = max(pow(hit.orm.g, 4.0), 0.002);
  float lobe = rough / (4.0 * pow(pow(max(dot(hit.normal, halfway), 0.0), 2.0) * (rough - 1.0) + 1.0, 2.0));
  vec3 reflected = hit.albedo * (1.0 - hit.orm.b) + mix(vec3(0.04), hit.albedo, hit.orm.b) * lobe;
  float sky = (0.3 + 0.12 * dot(hit.normal, view[1].xyz)) * hit.orm.r;
  vec3 sunlit = reflected * max(facing, 0.0) + hit.translucency * max(-facing, 0.0);
  vec3 linear = sunlit * ov_unshadowed(pose, hit, light) + hit.albedo * sky;
  colour = vec4(pow(linear + hit.emission * OV_EMISSION_STRENGTH, vec3(1.0 / 2.2)), 1.0);
}`;

let sidecar, program;
const uniform = (name) => gl.getUniformLocation(program, name);

/** The assets of a shared set differ in their constants alone, so the textures stay. */
function showAsset() {
  sidecar = assets[controls.asset.selectedIndex][1];
  gl.deleteProgram(program ?? null);
  program = gl.createProgram();
  for (const [kind, source] of [[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, head + samplingFor(sidecar, Object.keys(sidecar.maps)) + "\n" + CONTROLS_SOURCE + source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    gl.deleteShader(shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program));
  gl.useProgram(program);
  Object.keys(images).forEach((kind, unit) => gl.uniform1i(uniform(kind + "Atlas"), unit));
}

controls.asset.append(...assets.map(([name]) => new Option(name)));
controls.asset.hidden = controls.asset.labels[0].hidden = assets.length === 1;
controls.asset.oninput = showAsset;
showAsset();
controls.clip.append(...(sidecar.clips ?? []).map(({ name }) => new Option(name)));
for (const each of [controls.clip, controls.play]) each.hidden = each.labels[0].hidden = !sidecar.clips;

for (const [unit, [kind, image]] of Object.entries(images).entries()) {
  const file = await fetch("data:;base64," + (isPacked ? image[compression] : image));
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  if (isPacked) {
    const { format, levels } = readKtx(await file.arrayBuffer());
    levels.forEach(({ width, height, data }, level) => gl.compressedTexImage2D(gl.TEXTURE_2D, level, format, width, height, 0, data));
  } else {
    const bitmap = await decode(await file.blob());
    gl.texImage2D(gl.TEXTURE_2D, 0, isColour(kind) ? gl.SRGB8_ALPHA8 : gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
    gl.generateMipmap(gl.TEXTURE_2D);
  }
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
}
gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint16Array(CARD_TRIANGLES), gl.STATIC_DRAW);
gl.enable(gl.DEPTH_TEST);
gl.clearColor(0.47, 0.56, 0.68, 1);

const orbit = { bearing: 0.5, height: sidecar.elevation === undefined ? 0.3 : (sidecar.elevation * Math.PI) / 180, radii: 4 };
const direction = (bearing, height) => [
  Math.sin(bearing) * Math.cos(height), Math.sin(height), Math.cos(bearing) * Math.cos(height),
];

let seconds = 0, lastDrawn;
function draw(now) {
  const isPlaying = sidecar.clips && controls.play.checked;
  if (isPlaying) {
    seconds += (now - lastDrawn || 0) / 1000;
    redraw();
  }
  lastDrawn = isPlaying ? now : undefined;
  gl.uniform1f(uniform("seconds"), seconds);
  gl.uniform1f(uniform("clip"), controls.clip.selectedIndex);
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  gl.viewport(0, 0, canvas.width, canvas.height);
  const { bearing, height, radii } = orbit;
  const axes = [direction(bearing + Math.PI / 2, 0), direction(bearing, height + Math.PI / 2), direction(bearing, height)];
  const [x, y, z] = sidecar.center;
  const shift = axes.map((axis) => -(axis[0] * x + axis[1] * z - axis[2] * y));
  shift[2] -= radii * sidecar.radius;
  const columns = [0, 1, 2].flatMap((k) => [...axes.map((axis) => axis[k]), 0]);
  gl.uniformMatrix4fv(uniform("view"), false, [...columns, ...shift, 1]);
  const zoom = 3 * Math.min(canvas.width, canvas.height), near = 0.1 * sidecar.radius;
  gl.uniformMatrix4fv(uniform("projection"), false, [
    zoom / canvas.width, 0, 0, 0, 0, zoom / canvas.height, 0, 0, 0, 0, -1, -1, 0, 0, -2 * near, 0,
  ]);
  gl.uniform1f(uniform("quality"), QUALITIES.indexOf(controls.quality.value));
  gl.uniform3fv(uniform("sun"), direction(...[controls.bearing, controls.height].map((c) => (c.value * Math.PI) / 180)));
  gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  gl.drawElementsInstanced(gl.TRIANGLES, CARD_TRIANGLES.length, gl.UNSIGNED_SHORT, 0, controls.forest.checked ? FOREST : 1);
}

let request;
function redraw() {
  cancelAnimationFrame(request);
  request = requestAnimationFrame(draw);
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
canvas.onpointermove = (event) => {
  if (!event.buttons) return;
  orbit.bearing -= event.movementX / 150;
  orbit.height = clamp(orbit.height + event.movementY / 150, -Math.PI / 2, Math.PI / 2);
  redraw();
};
canvas.onwheel = (event) => {
  orbit.radii = clamp(orbit.radii * Math.exp(event.deltaY / 600), 1.3, 300);
  redraw();
};
controls.forest.oninput = () => (orbit.radii = controls.forest.checked ? 25 : 4);
document.forms[0].oninput = window.onresize = redraw;
controls.quality.value = data.quality;
draw();
document.body.dataset.ready = "true";
