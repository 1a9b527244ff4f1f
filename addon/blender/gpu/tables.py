"""Arrays as textures that shaders index, and ramps and curves as rows of them."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from bpy.types import ColorRamp, CurveMapping
from gpu.types import Buffer, GPUTexture, GPUUniformBuf

from ..typed import untyped
from .errors import gpu_failures

TABLE_SHIFT = 13
TABLE_WIDTH = 1 << TABLE_SHIFT
MOST_TABLE_ENTRIES = TABLE_WIDTH * 16384
UNIFORM_ROWS = 1024  # what a uniform buffer is sure to hold
RAMP_STEPS = 256  # as in Cycles


def empty_table(entries: int, dtype: type = np.float32) -> np.ndarray:
    """Room for that many entries of four values, in whole rows."""
    return np.zeros((max(-(-entries // TABLE_WIDTH), 1) * TABLE_WIDTH, 4), dtype)


def table_rows(entries: np.ndarray) -> np.ndarray:
    """Float32 (rows, TABLE_WIDTH, 4), filled up with zeros."""
    entries = entries.reshape(-1, 4)
    if len(entries) % TABLE_WIDTH or entries.dtype != np.float32 or not entries.size:
        padded = empty_table(len(entries))
        padded[: len(entries)] = entries
        entries = padded
    return entries.reshape(-1, TABLE_WIDTH, 4)


@gpu_failures()
def upload(entries: np.ndarray, texture_format: Literal["RGBA32F", "RGBA8"] = "RGBA32F") -> GPUTexture:
    rows = table_rows(entries)
    return GPUTexture((TABLE_WIDTH, len(rows)), format=texture_format, data=shared_buffer(rows))


@gpu_failures()
def upload_image(pixels: np.ndarray) -> GPUTexture:
    """From float32 (height, width, 4) in 0..1. It has 16 bits, which linear colours need."""
    return GPUTexture(pixels.shape[1::-1], format="RGBA16", data=shared_buffer(pixels))


@gpu_failures()
def upload_uniform(rows: np.ndarray) -> GPUUniformBuf:
    return GPUUniformBuf(shared_buffer(np.resize(rows.astype(np.float32), (UNIFORM_ROWS, 4))))


def shared_buffer(values: np.ndarray) -> Buffer:
    """A gpu Buffer over the memory of a contiguous float32 array."""
    return Buffer("FLOAT", values.size, untyped(values.reshape(-1)))


def ramp_table(ramp: ColorRamp) -> list[Sequence[float]]:
    return [untyped(ramp).evaluate(step / RAMP_STEPS)[:] for step in range(RAMP_STEPS + 1)]


def curve_table(mapping: CurveMapping) -> list[Sequence[float]]:
    """The samples, the slopes before and after them, and the range that they span."""
    mapping.initialize()
    curves = list(mapping.curves)
    ends = [point.location[0] for curve in curves for point in curve.points]
    low, high = min(ends), max(ends)

    def colour(x: float) -> list[float]:
        if len(curves) == 1:
            return [mapping.evaluate(curves[0], x), 0, 0, 0]
        combined = mapping.evaluate(curves[3], x)
        return [*(mapping.evaluate(curve, combined) for curve in curves[:3]), 0]

    samples = np.array([colour(x) for x in np.linspace(low, high, RAMP_STEPS + 1)])
    slopes = (samples[[1, -1]] - samples[[0, -2]]) * RAMP_STEPS * (mapping.extend == "EXTRAPOLATED")
    return [*samples, *slopes, (low, high, 0, 0)]
