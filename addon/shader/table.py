"""An impostor's constants as rows of four numbers, so that one compiled shader serves every impostor.

The wrapper provides `vec4 ov_row(int index)`, from uniforms or a texture. Tables that follow one another
there let each instance show another impostor.
"""

from collections.abc import Sequence
from functools import cache

from ..formats.impostor.sidecar import Sidecar
from .constants import Constants, engine_constants

_WIDTH = 4
_ANY = Sidecar("hemi", 2, 16, [0, 0, 0], [0, 0, 0], 1.0, {})


def table(sidecar: Sidecar, unit: float = 1.0) -> list[list[float]]:
    """`unit` is the length of the bake's unit in the engine's."""
    constants = engine_constants(sidecar, unit)
    rows = [[0.0] * _WIDTH for _ in range(row_count())]
    for name, (row, columns) in _places().items():
        rows[row][columns] = _numbers(constants, name)
    return rows


def row_count() -> int:
    return max(row for row, _ in _places().values()) + 1


def table_defines() -> str:
    """In place of `defines(engine_constants(sidecar))`."""
    return "".join(
        f"#define {name} ov_row({row}).{'xyzw'[columns]}\n" for name, (row, columns) in _places().items()
    )


@cache
def _places() -> dict[str, tuple[int, slice]]:
    """Each constant takes the first row that has room for it."""
    constants, filled, places = engine_constants(_ANY), [0], {}
    for name in constants:
        width = len(_numbers(constants, name))
        row = next(index for index, used in enumerate(filled) if used + width <= _WIDTH)
        places[name] = row, slice(filled[row], filled[row] + width)
        filled[row] += width
        filled += [0] * bool(filled[-1])
    return places


def _numbers(constants: Constants, name: str) -> list[float]:
    value = constants[name]
    return [float(part) for part in value] if isinstance(value, Sequence) else [float(value)]
