"""The refusal that hands a job from the GPU to Cycles."""

from ...errors import OctaviewError


class Unsupported(OctaviewError):
    """The raster renderer cannot do this job, but Cycles can."""
