"""Tables that stay on the GPU from one pose of a model to the next. Only rows that change are sent again."""

from functools import cached_property
from hashlib import sha256

import gpu
import numpy as np
from gpu.types import GPUShader, GPUTexture

from .compiling import Uniforms, covering_viewport, drawing_shader
from .drawing import Canvas, bind, numbered_batch
from .tables import table_rows, upload

_COPY = "void main() { entry = texelFetch(sent, ivec2(gl_FragCoord.xy) + ivec2(0, row_shift), 0); }"


class KeptTables:
    def __init__(self) -> None:
        self._held: dict[str, tuple[GPUTexture, list[bytes]]] = {}  # with a digest of each row

    def provide(self, name: str, entries: np.ndarray) -> GPUTexture:
        """As `upload`. The table that had that name is overwritten."""
        rows = table_rows(entries)
        digests = [sha256(row.data).digest() for row in rows]
        texture, earlier = self._held.pop(name, (None, []))
        changed = [index for index, digest in enumerate(digests) if [digest] != earlier[index : index + 1]]
        if texture is None or len(earlier) != len(rows) or len(changed) == len(rows):
            texture = upload(rows)
        elif changed:
            self._overwrite(texture, changed, upload(rows[changed]))
        self._held[name] = texture, digests
        return texture

    def _overwrite(self, texture: GPUTexture, rows: list[int], sent: GPUTexture) -> None:
        """The gpu module cannot write to a part of a texture, except by drawing."""
        batch = numbered_batch(3)
        with Canvas.on(texture).drawing():
            for index, row in enumerate(rows):
                gpu.state.viewport_set(0, row, texture.width, 1)
                bind(self._copying, sent=sent, row_shift=index - row)
                batch.draw(self._copying)

    @cached_property
    def _copying(self) -> GPUShader:
        uniforms = Uniforms(textures=["sent"], constants={"row_shift": "INT"})
        return drawing_shader(uniforms, covering_viewport(), _COPY, outputs=["entry"])
