// The picture: the ground, the shadows on it, and the impostors.

const FOREST = 5000;
const SKY = [0.47, 0.56, 0.68];

/** All that is on the graphics card, and goes with a lost context. */
class Stage {
  #cards = new Map(); // by sidecar. The assets of a set differ in their constants alone.

  constructor(gl) {
    this.gl = gl;
    this.ground = this.#linked(head + groundVertex, head + groundFragment);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint16Array(CARD_TRIANGLES), gl.STATIC_DRAW);
    gl.clearColor(...SKY, 1);
  }

  /** `uniforms` are the sun, the quality, the clip and the seconds. */
  draw(sidecar, orbit, { hasGround, isForest, ...uniforms }) {
    const { gl } = this, count = isForest ? FOREST : 1, groundLevel = groundLevelOf(sidecar);
    const groundRadius = Math.hypot(...sidecar.center.slice(0, 2)) + sidecar.radius * (2 + 1.5 * Math.sqrt(count));
    Object.assign(uniforms, orbit.matrices(sidecar, gl.canvas), { sky: SKY, groundLevel, groundRadius });
    const drawCards = (shadow) => {
      this.#use(this.#cardOf(sidecar), { ...uniforms, shadow });
      gl.drawElementsInstanced(gl.TRIANGLES, CARD_TRIANGLES.length, gl.UNSIGNED_SHORT, 0, count);
    };
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.enable(gl.DEPTH_TEST);
    if (hasGround && orbit.eyeLevel(sidecar) > groundLevel) {
      this.#use(this.ground, uniforms);
      gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
      gl.disable(gl.DEPTH_TEST);
      if (uniforms.sun[1] > 0.01) drawCards(1);
      gl.enable(gl.DEPTH_TEST);
    }
    drawCards(0);
  }

  #use(program, uniforms) {
    const { gl } = this;
    gl.useProgram(program);
    for (const [name, value] of Object.entries(uniforms)) {
      const place = gl.getUniformLocation(program, name);
      if (value.length === 16) gl.uniformMatrix4fv(place, false, value);
      else if (value.length === 3) gl.uniform3fv(place, value);
      else gl.uniform1f(place, value);
    }
  }

  #cardOf(sidecar) {
    if (!this.#cards.has(sidecar)) {
      const { gl } = this, start = [head, samplingFor(sidecar, Object.keys(sidecar.maps)), CONTROLS_SOURCE, posed].join("\n");
      const program = this.#linked(start + vertex, start + fragment);
      gl.useProgram(program);
      Object.keys(data.images).forEach((kind, unit) => gl.uniform1i(gl.getUniformLocation(program, kind + "Atlas"), unit));
      this.#cards.set(sidecar, program);
    }
    return this.#cards.get(sidecar);
  }

  #linked(vertexSource, fragmentSource) {
    const { gl } = this, program = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, vertexSource], [gl.FRAGMENT_SHADER, fragmentSource]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
      throw new Error(`This device cannot run the shader. ${gl.getProgramInfoLog(program)}`);
    }
    return program;
  }
}

/** At the pivot, where the model stands on that, roots aside. Otherwise beneath the model. */
function groundLevelOf({ center, radius, shell = [] }) {
  const lowest = center[2] - (shell.find((plane) => plane[2] === -1)?.[3] ?? radius);
  return Math.abs(lowest) < 0.25 * radius ? 0 : lowest;
}
