"""The batch that suits some settings: of impostors, of one set, or of sprite sheets."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..formats.impostor.sources import Asset
from ..formats.sprites.folder import SHEETS
from ..settings.bake import BakeSettings
from ..settings.batch import BatchSettings
from ..settings.declaration import Settings
from ..settings.sprites import SpriteSettings
from .run import Batch
from .sharing import SharedBatch

ProductSettings = BakeSettings | SpriteSettings


@dataclass
class SpriteBatch(Batch):
    """Its `settings` are the few that a batch itself goes by."""

    sprites: SpriteSettings = field(default_factory=SpriteSettings)
    product = SHEETS

    @property
    def _wanted(self) -> Settings:
        return self.sprites


def new_batch(
    assets: Sequence[Asset],
    directory: Path,
    settings: ProductSettings,
    options: BatchSettings,
    command: Callable[[], Sequence[str]],
    **others: Any,
) -> Batch:
    """`others` are fields of Batch."""
    if isinstance(settings, BakeSettings):
        kind = SharedBatch if options.share else Batch
        return kind(assets, directory, settings, options, command, **others)
    if options.share:
        raise UsageError("Sprite sheets cannot share textures. Leave out 'share'.")
    own = BakeSettings(keep=settings.keep, renderer=settings.renderer)
    return SpriteBatch(assets, directory, own, options, command, sprites=settings, **others)
