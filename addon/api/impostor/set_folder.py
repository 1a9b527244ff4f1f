"""The folder of a set."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...atlas.maps import PREVIEW, baked_maps, map_file
from ...files.json_file import encode_object, read_object
from ...files.names import SIDECAR_SUFFIX, mesh_file
from ...files.ownership import Standing
from ...formats.impostor.folder_names import earlier_set, earlier_sidecar
from ...formats.impostor.set_sidecar import SetSidecar, member_path
from ...formats.impostor.sidecar import Sidecar
from ...settings.bake import BakeSettings
from ...steps import Steps
from ...targets.first_release import Record
from .output_folder import OutputFolder


class SetFolder(OutputFolder):
    """Call `write_targets` inside `baking` or `exporting`."""

    _earlier: SetSidecar | None

    def __init__(self, path: Path, assets: Sequence[str]) -> None:
        earlier = earlier_set(path)
        record = Record(dict(earlier.written or {}), dict(earlier.qualities or {})) if earlier else Record()
        super().__init__(path, earlier, record)
        self.assets = assets
        self._names.update(assets, earlier.assets if earlier else ())
        paths = (member_path(path, name) for name in (earlier.assets if earlier else ()))
        self._sidecars = {each.name: earlier_sidecar(each) for each in paths}

    def earlier(self, asset: str) -> Sidecar | None:
        return self._sidecars.get(asset + SIDECAR_SUFFIX)

    def baking(self, settings: BakeSettings) -> AbstractContextManager[Path]:
        """Gives the folder for the new files. What stands in the way is refused here."""
        self._begin_bake(settings)
        files = [map_file(self.name, each.name) for each in baked_maps((), emits=True)]
        for name in self.assets:
            files += [name + SIDECAR_SUFFIX, map_file(name, PREVIEW.name), mesh_file(name)]
        self._require_free(file for file in files if file not in self._sidecars)
        return self._staging()

    def write_targets(self, staging: Path, index: SetSidecar, assets: Mapping[str, Sidecar]) -> Steps[None]:
        self._index = index
        return self._write_targets(staging, assets)

    def _standing(self, file: str) -> Standing:
        """An asset's sidecar has a checksum, as a single impostor's has, so only its values count."""
        if not (sidecar := self._sidecars.get(file)):
            return super()._standing(file)
        is_changed = sidecar.is_edited or earlier_sidecar(self._folder / file) != sidecar
        return Standing.CHANGED if is_changed else Standing.OURS

    def _write_index(self, path: Path, record: dict[str, Any]) -> None:
        if self._is_bake:
            path.write_bytes(replace(self._index, **record, checksum=self._index.own_checksum()).encode())
        else:
            path.write_bytes(encode_object({**read_object(self.path), **record}))
