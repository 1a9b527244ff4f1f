"""The folder of one impostor."""

from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...atlas.maps import ALBEDO, PREVIEW, baked_maps, map_file
from ...errors import OctaviewError
from ...files.json_file import encode_object, read_object
from ...files.names import mesh_file
from ...files.ownership import Standing, refusal
from ...files.staging import writing
from ...formats.impostor.folder_names import earlier_sidecar
from ...formats.impostor.sidecar import Sidecar, is_untouched_sidecar, read_sidecar
from ...formats.impostor.sources import continued
from ...settings.bake import BakeSettings
from ...steps import Steps
from ...targets import cannot_play, is_for_plain_only
from ...targets.first_release import Record, recovered_record
from .output_folder import OutputFolder


class ImpostorFolder(OutputFolder):
    """Call `write_targets` inside `baking` or `exporting`."""

    sidecar: Sidecar  # as it is published
    _earlier: Sidecar | None

    def __init__(self, path: Path) -> None:
        earlier = earlier_sidecar(path)
        with writing(path.parent):
            super().__init__(path, earlier, recovered_record(path, earlier) if earlier else Record())

    def continuing(self, settings: BakeSettings) -> BakeSettings:
        return continued(settings, self._earlier, self._folder)

    def baking(self, settings: BakeSettings) -> AbstractContextManager[Path]:
        """Gives the folder for the new maps. What stands in the way is refused here, before any work."""
        self._begin_bake(settings)
        self._require_own_sidecar()
        maps = [map_file(self.name, each.name) for each in (*baked_maps(settings.maps, emits=True), PREVIEW)]
        maps += [mesh_file(self.name)] if self.needs_mesh else []
        self._require_free(maps)
        if settings.fits or settings.moves:
            self._require_loaders_of_packed(is_animated=settings.moves)
        return self._staging()

    def exporting(self, settings: BakeSettings) -> AbstractContextManager[Path]:
        staging = super().exporting(settings)
        if self._earlier and self._earlier.packed:
            self._require_loaders_of_packed(is_animated=bool(self._earlier.clips))
        return staging

    def write_targets(self, staging: Path, sidecar: Sidecar) -> Steps[None]:
        self.sidecar = sidecar
        return self._write_targets(staging, {self.name: sidecar})

    def _require_own_sidecar(self) -> None:
        earlier = self._earlier
        if not earlier:
            return
        is_recorded = earlier.maps[ALBEDO.name] in (earlier.written or {})
        if not is_recorded and not is_untouched_sidecar(earlier):
            found = Standing.CHANGED if earlier.source else Standing.FOREIGN
            raise refusal(self.path, found, "Move its folder away, or choose another.")

    def _require_loaders_of_packed(self, *, is_animated: bool) -> None:
        with writing(self._folder):
            for file in (file for file in self._superseded() if "/" in file):
                path = self._folder / file
                if is_animated and cannot_play(file, path, self._names) and self._standing(file).is_theirs:
                    raise OctaviewError(
                        f"'{path}' has your changes, and cannot play an animation. Move it away, and make "
                        "your changes in the new one."
                    )
                if is_for_plain_only(file, path, self._names) and self._standing(file).is_theirs:
                    raise OctaviewError(
                        f"'{path}' has your changes, and is too old to load a fitted impostor. Move it away "
                        "and make your changes in the new one, or bake with 'fit' off."
                    )

    def _write_index(self, path: Path, record: dict[str, Any]) -> None:
        sidecar = self.sidecar
        record |= {"mesh": sidecar.mesh} if sidecar.mesh else {}
        if self._is_bake:
            path.write_bytes(replace(sidecar, **record, checksum=sidecar.own_checksum()).encode())
        else:  # every other key stays as the user may have made it
            path.write_bytes(encode_object({**read_object(self.path), **record}))
        self.sidecar = read_sidecar(path)
