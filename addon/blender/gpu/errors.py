"""The refusals that hand a job from the GPU to Cycles."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...errors import OctaviewError


class Unsupported(OctaviewError):
    """The raster renderer cannot do this job, but Cycles can."""


@contextmanager
def gpu_failures() -> Iterator[None]:
    """Around calls to the gpu module, which has no exceptions of its own."""
    try:
        yield
    except MemoryError as error:
        raise Unsupported("the graphics driver ran out of memory") from error
    except (RuntimeError, SystemError) as error:
        raise Unsupported(f"the graphics driver failed ({error})") from error
