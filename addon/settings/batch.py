"""How a library is baked."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from .declaration import Settings, setting

Per = Literal["file", "collection", "object", "asset"]


@dataclass(frozen=True)
class BatchSettings(Settings):
    per: Per = setting(
        "file",
        "One Per",
        "What makes one impostor or sprite sheet",
        choices={
            "file": "All that a file renders",
            "collection": "Each top-level collection",
            "object": "Each top-level object, with its children",
            "asset": "Each object or collection that is marked as an asset",
        },
    )
    jobs: int = setting(1, "Processes", "How many Blender processes bake at once", limits=(1, 256))
    timeout: int = setting(
        600, "Timeout", "Seconds without progress after which an asset counts as hung", limits=(1, 604800)
    )
    force: bool = setting(False, "Rebake All", "Also bake what is up to date")
    verdicts: bool = setting(
        True, "Verdicts", "Judge each impostor for the contact sheet. A later run can make up for it"
    )
    share: str = setting(
        "",
        "Share As",
        "Put all into one folder of this name, with one set of textures within the memory budget",
    )
