"""A driver is trusted with a kind of drawing once it has drawn a known scene right. A pass is remembered."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import bpy
import gpu
import numpy as np

from ...files.ownership import fingerprint
from ...files.user_folders import SELF_TESTS, SELF_TESTS_UNDER_WAY
from ..installation import PACKAGE, user_folder
from .context import require_context
from .errors import Unsupported

# What decides how a draw comes out.
_SOURCES = (
    *("blender/gpu/*.*", "blender/compat.py", "blender/bake/raster/*.py", "blender/bake/raster/glsl/*.glsl"),
    *("blender/bake/shader_*.*", "blender/screen/visibility/*.*", "shader/*.glsl"),
)
# Also where nothing can be written.
_passed_here: set[str] = set()


@dataclass(frozen=True)
class SelfTest:
    """`wrong_share` draws, and gives the share of the pixels that differ from the known ones."""

    name: str
    wrong_share: Callable[[], float]
    allowed_share: float  # drivers may round differently at edges
    applies: Callable[[], bool] = lambda: True

    def require(self) -> None:
        """Raises Unsupported unless this driver has passed, now or earlier."""
        require_context()
        if self.name not in _passed_here and not self._is_on_record():
            self.run()
        _passed_here.add(self.name)

    @contextmanager
    def required(self) -> Iterator[None]:
        """`require` before the block. If another process has begun the test, it has until the block ends."""
        if not os.environ.pop(SELF_TESTS_UNDER_WAY, ""):
            self.require()
        try:
            yield
        except Exception:  # which a wrong picture may have caused
            self.require()
            raise
        self.require()

    def run(self) -> float:
        """Afresh. Gives the share of wrong pixels, and raises Unsupported if it is too large."""
        require_context()
        _passed_here.discard(self.name)
        with suppress(OSError):
            self._record().unlink()
        share = self.wrong_share()
        if share > self.allowed_share:
            raise Unsupported(
                f"the graphics driver draws {share:.0%} of the self-test '{self.name}' wrongly "
                "(see 'octaview doctor')"
            )
        _passed_here.add(self.name)
        with suppress(OSError):
            self._record().parent.mkdir(parents=True, exist_ok=True)
            self._record().write_bytes(_sources_digest())
        return share

    def _is_on_record(self) -> bool:
        try:
            return self._record().read_bytes() == _sources_digest()
        except OSError:
            return False

    def _record(self) -> Path:
        key = self.name, bpy.app.version_string, bpy.app.build_hash, describe_driver()
        return user_folder(SELF_TESTS) / fingerprint(ascii(key).encode())


def describe_driver() -> dict[str, str]:
    """It needs a context."""
    return {
        "Back end": gpu.platform.backend_type_get(),
        "Vendor": gpu.platform.vendor_get(),
        "Device": gpu.platform.renderer_get(),
        "Driver": gpu.platform.version_get(),
    }


def differs(drawn: np.ndarray, known: np.ndarray, tolerance: float | np.ndarray) -> np.ndarray:
    """For each pixel of (..., channels). What is not a number differs."""
    return ~(np.abs(drawn - known) <= tolerance).all(axis=-1)


@cache
def _sources_digest() -> bytes:
    files = sorted(path for pattern in _SOURCES for path in PACKAGE.glob(pattern))
    return fingerprint(b"".join(path.read_bytes() for path in files)).encode()
