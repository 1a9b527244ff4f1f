"""Our block encoders and KTX files, through the decoders of Pillow and Chromium."""

from base64 import b64encode

import browser
import numpy as np
import pytest
from octaview.core.impostor.compression import bc3
from octaview.core.impostor.compression.mip_levels import mip_levels
from octaview.files.ktx import encode_ktx
from octaview.targets.threejs import sampling_module
from octaview.targets.threejs.textures import COMPRESSIONS
from PIL import Image

# Gives each mip level's texels as the graphics driver decodes them.
DECODE = """async ([module, file, extensions]) => {
  const { readKtx } = await import(URL.createObjectURL(new Blob([module], { type: "text/javascript" })));
  const { format, levels } = readKtx(await (await fetch("data:;base64," + file)).arrayBuffer());
  const gl = new OffscreenCanvas(256, 256).getContext("webgl2", { antialias: false });
  const program = gl.createProgram();
  extensions.forEach((name) => gl.getExtension(name));
  for (const [kind, source] of [
    [gl.VERTEX_SHADER,
     "void main() { gl_Position = vec4(ivec2(gl_VertexID / 2, gl_VertexID % 2) * 4 - 1, 0, 1); }"],
    [gl.FRAGMENT_SHADER, `uniform highp sampler2D map; uniform int level; out highp vec4 texel;
                          void main() { texel = texelFetch(map, ivec2(gl_FragCoord), level); }`],
  ]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, "#version 300 es\\n" + source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  levels.forEach(({ width, height, data }, level) =>
    gl.compressedTexImage2D(gl.TEXTURE_2D, level, format, width, height, 0, data));
  return levels.map(({ width, height }, level) => {
    const texels = new Uint8Array(4 * width * height);
    gl.uniform1i(gl.getUniformLocation(program, "level"), level);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, texels);
    return [...texels];
  });
}"""


@pytest.fixture(scope="module")
def image():
    """Bands of blocks: flat, two colours with their own alpha, a ramp in RGBA, and an opaque ramp."""
    random, shape = np.random.default_rng(1), (16, 128)
    first, second = np.kron(random.uniform(0, 255, (2, 4, 32, 4)), np.ones((1, 4, 4, 1)))
    ramp = (np.arange(128) % 4 / 3)[:, None]
    colour, alpha = random.integers(0, 2, (2, *shape, 1))
    shares = (0, np.dstack([colour] * 3 + [alpha]), ramp, ramp)
    texels = np.vstack([first + (second - first) * share for share in shares]).round().astype(np.uint8)
    texels[48:, :, 3] = 255
    return texels


def test_pillow_decodes_bc3_as_we_do(image):
    blocks = bc3.encode(image)
    theirs = np.asarray(Image.frombytes("RGBA", (128, 64), blocks.tobytes(), "bcn", 3), int)
    assert np.abs(theirs - bc3.decode(blocks)).max() <= 1
    assert np.abs(theirs - image)[:32].max() <= 5


@pytest.mark.linux
def test_chromium_decodes_every_level(image):
    images = list(mip_levels(image, is_srgb=False))
    with browser.browser_page() as page:
        for name, compression in COMPRESSIONS.items():
            levels = [compression.encode(each).tobytes() for each in images]
            file = b64encode(encode_ktx(levels, 128, 64, compression.linear)).decode()
            decoded = page.evaluate(DECODE, [sampling_module(), file, compression.extensions])
            errors = [
                np.reshape(theirs, ours.shape) - ours for theirs, ours in zip(decoded, images, strict=True)
            ]
            # Ends have 5 bits or so. A ramp lies at most half of one of 8 steps off.
            assert np.abs(errors[0][:32]).max() <= 5 and np.abs(errors[0]).max() <= 255 / 14, name
            assert not errors[0][48:, :, 3].any(), name
            # Unrelated colours meet in the blocks of smaller levels, so there only the mean is kept.
            assert max(np.abs(error.mean((0, 1))).max() for error in (*errors[1:5], errors[-1])) <= 5, name
