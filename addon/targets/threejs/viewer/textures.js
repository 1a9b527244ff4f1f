// The page's maps, onto the graphics card. A fitted one is a deflated KTX file of S3TC, and a plain one a PNG.

async function loadMaps(gl, images, isPacked) {
  for (const [unit, [kind, image]] of Object.entries(images).entries()) {
    const file = await fetch("data:;base64," + image);
    const source = await (isPacked ? inflated(file).then(readKtx) : file.blob().then(decode));
    const { width, height } = isPacked ? source.levels[0] : source, most = gl.getParameter(gl.MAX_TEXTURE_SIZE);
    if (Math.max(width, height) > most) {
      throw new Error(`The atlas is ${width} x ${height}, and this device takes ${most} x ${most}. Bake a smaller one.`);
    }
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    (isPacked ? uploadBlocks : uploadImage)(gl, source, isColour(kind) ? gl.SRGB8_ALPHA8 : gl.RGBA8);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
  }
}

const inflated = (file) => new Response(file.body.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();

function uploadImage(gl, bitmap, plainFormat) {
  gl.texImage2D(gl.TEXTURE_2D, 0, plainFormat, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
  gl.generateMipmap(gl.TEXTURE_2D);
}

/** Phones have no S3TC. Decoding it for them takes more of their memory, and halves the page. */
function uploadBlocks(gl, { format, levels }, plainFormat) {
  const takesBlocks = compressionFor(gl) === "s3tc";
  levels.forEach(({ width, height, data }, level) => {
    if (takesBlocks) gl.compressedTexImage2D(gl.TEXTURE_2D, level, format, width, height, 0, data);
    else gl.texImage2D(gl.TEXTURE_2D, level, plainFormat, width, height, 0, gl.RGBA, gl.UNSIGNED_BYTE, decodeBc3(data, width, height));
  });
}

// How far each code lies from a block's first end to its second.
const COLOUR_STEPS = [0, 3, 1, 2].map((step) => step / 3), ALPHA_STEPS = [0, 7, 1, 2, 3, 4, 5, 6].map((step) => step / 7);
const FIELDS_565 = [[11, 31], [5, 63], [0, 31]];

/** As RGBA. Octaview never writes the format's other alpha mode, of six steps. */
function decodeBc3(bytes, width, height) {
  const blocks = new DataView(bytes.buffer, bytes.byteOffset), texels = new Uint32Array(width * height);
  const palette = new Uint8ClampedArray(16), colours = new Uint32Array(palette.buffer);
  for (let top = 0, at = 0; top < height; top += 4) {
    for (let left = 0; left < width; left += 4, at += 16) {
      for (let channel = 0; channel < 3; channel++) {
        const [shift, most] = FIELDS_565[channel];
        const first = (blocks.getUint16(at + 8, true) >> shift) & most, second = (blocks.getUint16(at + 10, true) >> shift) & most;
        for (let code = 0; code < 4; code++) palette[4 * code + channel] = ((first + (second - first) * COLOUR_STEPS[code]) * 255) / most;
      }
      for (let y = 0; y < 4 && top + y < height; y++) {
        const alphaCodes = blocks.getUint16(at + 2 + ((12 * y) >> 3), true) >> ((12 * y) & 7);
        for (let x = 0; x < 4 && left + x < width; x++) {
          const alpha = Math.round(bytes[at] + (bytes[at + 1] - bytes[at]) * ALPHA_STEPS[(alphaCodes >> (3 * x)) & 7]);
          texels[(top + y) * width + left + x] = colours[(bytes[at + 12 + y] >> (2 * x)) & 3] | (alpha << 24);
        }
      }
    }
  }
  return new Uint8Array(texels.buffer);
}
