"""A batch that makes a sprite sheet of each asset."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import asdict, dataclass, field

from ..formats.impostor.sources import Asset
from ..formats.sprites.folder import SHEETS, is_current
from ..formats.sprites.sheet import sheet_path
from ..settings.bake import BakeSettings
from ..settings.sprites import SpriteSettings
from ..workers.process import Message
from .claims import claim
from .run import Batch
from .summary import Outcome


@dataclass
class SpriteBatch(Batch):
    """Its `settings` are `shared_settings(sprites)`. The reports are for impostors, so it writes none."""

    sprites: SpriteSettings = field(default_factory=SpriteSettings)
    reports: bool = False

    def _claimed_request(
        self, asset: Asset, folder: ExitStack, *, may_skip: bool
    ) -> Message | Outcome | None:
        claimed = folder.enter_context(claim(SHEETS, self.directory, asset))
        if not claimed:
            return None
        path = sheet_path(self.directory, claimed.name)
        if may_skip and claimed.earlier and is_current(claimed.earlier, path.parent, asset, self.sprites):
            return Outcome(asset, "current", path, "up to date")
        settings = {"settings": asdict(self.settings), "sprites": asdict(self.sprites)}
        return {"name": claimed.name, "directory": str(self.directory), **settings}


def shared_settings(sprites: SpriteSettings) -> BakeSettings:
    """What a batch itself goes by."""
    return BakeSettings(keep=sprites.keep, renderer=sprites.renderer)
