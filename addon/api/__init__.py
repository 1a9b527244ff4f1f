"""What scripts call. Everything here runs inside Blender.

The names are in `public`, which loads on first use: a batch's worker needs only some of the modules below.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        return getattr(import_module(".public", __name__), name)

    def __dir__() -> list[str]:
        return __getattr__("__all__")
