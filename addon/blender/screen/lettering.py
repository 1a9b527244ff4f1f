"""Text as pixels with no graphics, from the outlines of Blender's text objects."""

import math
import unicodedata
from functools import cache
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import TextCurve

from ...core.screen.drawing import BASELINE
from ...core.screen.painting import Coverage, fill_outline
from ..arrays import read_array, read_positions
from ..scratch import Scratch
from ..typed import expect, present, untyped

_CAPITAL_PER_EM = 0.73  # the height of an H, by which both fonts are brought to one size


class _Glyph(NamedTuple):
    edges: np.ndarray  # (E, 2, 2) in pixels from the pen, y down
    advance: float


class _Font:
    def __init__(self, scratch: Scratch, size: float, file: str | None) -> None:
        had_fonts = set(bpy.data.fonts)
        self._text = expect(scratch.own(bpy.data.curves.new(".Octaview", "FONT")), TextCurve)
        self._object = scratch.own(bpy.data.objects.new(".Octaview", self._text))
        untyped(self._text).fill_mode, self._text.resolution_u = "NONE", 4
        if file:
            self._text.font = bpy.data.fonts.load(
                str(Path(untyped(bpy.utils).system_resource("DATAFILES"), "fonts", file))
            )
        for font in set(bpy.data.fonts) - had_fonts:
            scratch.own(font)
        self._bar = self._outline("|")
        self._scale = size / np.ptp(self._outline("H")[..., 1]) * _CAPITAL_PER_EM
        self.glyph = cache(self._glyph)

    def _glyph(self, character: str) -> _Glyph:
        # The advance is how far the character pushes a bar that follows it.
        edges, bar = np.split(self._outline(character + "|"), [-len(self._bar)])
        advance = bar[..., 0].max() - self._bar[..., 0].max()
        return _Glyph(edges * (self._scale, -self._scale), float(advance * self._scale))

    def _outline(self, text: str) -> np.ndarray:
        self._text.body = text
        mesh = present(self._object.to_mesh())
        ends = read_array(mesh.edges, "vertices", 2, np.int32)
        outline = read_positions(mesh)[ends, :2]
        self._object.to_mesh_clear()
        return outline


class Lettering:
    def __init__(self, scratch: Scratch, size: float, line_height: float) -> None:
        self._line_height = line_height
        # In the built-in font 1, I and l look alike, but it alone falls back on Korean, Chinese and so on.
        self._latin, self._other = _Font(scratch, size, "Inter.woff2"), _Font(scratch, size, None)

    def measure(self, line: str) -> float:
        return sum(glyph.advance for glyph in self._spell(line))

    def coverage(self, line: str) -> Coverage:
        pen, edges = 0.0, [np.empty((0, 2, 2))]
        for glyph in self._spell(line):
            edges.append(glyph.edges + np.array([pen, round(self._line_height * BASELINE)]))
            pen += glyph.advance
        return fill_outline(np.concatenate(edges), math.ceil(pen) + 1, math.ceil(self._line_height) + 1)

    def _spell(self, line: str) -> list[_Glyph]:
        # macOS stores Korean names as separate letters, which only their composed form draws as syllables.
        characters = [c if c.isprintable() else " " for c in unicodedata.normalize("NFC", line)]
        return [(self._latin if c < "\u0180" else self._other).glyph(c) for c in characters]
