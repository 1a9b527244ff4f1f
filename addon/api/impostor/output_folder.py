"""Bring a folder up to date, around whatever the user has made of it. It is an impostor's or a set's."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from ...atlas.maps import EMISSION, map_file
from ...atlas.quality import Quality
from ...errors import OctaviewError
from ...files import godot_text
from ...files.names import name_of, safe_name
from ...files.ownership import Standing, fingerprint, holds, refusal, standing
from ...files.staging import files_in, staged_folder, writing
from ...formats.impostor.folder_names import earlier_index
from ...formats.impostor.sidecar import Index, Sidecar, require_unedited
from ...settings.bake import BakeSettings, Target, can_show, has_our_shader
from ...steps import Progress, Steps
from ...targets import Role, role_of, write_target
from ...targets.first_release import Record
from ...targets.godot.import_settings import with_compression_of
from ...targets.package import Asset, Package
from .handle import Impostor

_REMEDY = "Move it away or delete it, or choose another folder."
_BESIDE = ".new"


class OutputFolder(ABC):
    """For one bake or export."""

    def __init__(self, path: Path, earlier: Index | None, record: Record) -> None:
        self.path, self.name = path, name_of(path)
        self.notes: list[str] = []
        self._folder, self._earlier, self._record = path.parent, earlier, record
        self._names = {safe_name(self.name)}  # that the targets' files are called after
        self._assets: Mapping[str, Sidecar] = {}
        self._qualities: dict[Target, Quality] = {}  # of the targets to write
        self._is_bake = False

    @abstractmethod
    def _write_index(self, path: Path, record: dict[str, Any]) -> None:
        """`record` has the values that say what was written."""

    @property
    def needs_mesh(self) -> bool:
        """For the targets that `baking` or `exporting` is to write."""
        return any(map(has_our_shader, self._qualities))

    def exporting(self, settings: BakeSettings) -> AbstractContextManager[Path]:
        self._qualities = dict.fromkeys(settings.target, settings.quality)
        return self._staging()

    def _staging(self) -> AbstractContextManager[Path]:
        return staged_folder(self._folder, self.path.name, self._settle)

    def _begin_bake(self, settings: BakeSettings) -> None:
        present = self._earlier.present_targets(self._folder) if self._earlier else []
        for target in present:
            if not can_show(target, settings.atlas_layout):
                raise OctaviewError(
                    f"'{self._folder / target}' cannot show a ring. Delete it, or bake elsewhere."
                )
            if settings.moves and not has_our_shader(target):
                raise OctaviewError(f"'{self._folder / target}' cannot move. Delete it, or bake elsewhere.")
        self._is_bake = True
        self._qualities = {target: self._record.qualities.get(target, settings.quality) for target in present}
        self._qualities.update(dict.fromkeys(settings.target, settings.quality))
        if self._earlier:
            require_unedited(self._earlier, self.path)

    def _require_free(self, files: Iterable[str]) -> None:
        """Those files, and the ones of the targets that have to match them."""
        in_targets = [file for file in self._superseded() if "/" in file]
        with writing(self._folder):
            for file in (*files, *in_targets):
                if self._role(file) is Role.GENERATED and (found := self._standing(file)).is_theirs:
                    raise refusal(self._folder / file, found, _REMEDY)

    def _write_targets(self, staging: Path, assets: Mapping[str, Sidecar]) -> Steps[None]:
        self._assets, maps = assets, staging if self._is_bake else self._folder

        @cache
        def pixels(kind: str) -> np.ndarray:
            sidecar = next(each for each in assets.values() if kind in each.maps)
            return Impostor(maps / self.path.name, sidecar).pixels(kind)

        def mesh_of(sidecar: Sidecar) -> Path | None:
            if not sidecar.mesh:
                return None
            if (staging / sidecar.mesh).is_file():
                return staging / sidecar.mesh
            if self._standing(sidecar.mesh) is Standing.CHANGED:  # targets read no other glTF than ours
                raise OctaviewError(
                    f"'{maps / sidecar.mesh}' was changed after Octaview wrote it. Move it away. "
                    "To use a model of your own, name that with --source."
                )
            return maps / sidecar.mesh if (maps / sidecar.mesh).is_file() else None

        shipped = [Asset(safe_name(name), each.shipped(), mesh_of(each)) for name, each in assets.items()]
        for done, (target, quality) in enumerate(self._qualities.items()):
            progress = Progress("Exporting", done, len(self._qualities))
            yield progress
            package = Package(
                safe_name(self.name),
                shipped,
                quality,
                maps,
                staging / target,
                pixels,
                self._folder / target,
            )
            for _ in write_target(target, package):
                yield progress

    def _superseded(self) -> list[str]:
        """What we wrote earlier, and are now writing anew or no longer need."""
        if not self._earlier:
            return []
        files = [file for target in self._qualities for file in (self._earlier.targets or {}).get(target, ())]
        return [*self._earlier.baked_files(), *files] if self._is_bake else files

    def _role(self, file: str) -> Role:
        if file in self._record.outdated:
            return Role.GENERATED
        return Role.EDITABLE if _is_beside(file, self._names) else role_of(file, self._names)

    def _standing(self, file: str) -> Standing:
        written = self._record.written
        return standing(self._folder / file, [written[file]] if file in written else [])

    def _settle(self, staging: Path) -> list[str]:
        """Take out of `staging` what must not arrive, add the sidecar, and give the files that leave."""
        if earlier_index(self.path) != self._earlier:
            raise OctaviewError(f"'{self.path}' was changed in the meantime. Try again.")
        written: dict[str, str] = {}
        for file in files_in(staging):
            written.update(self._settle_file(staging, file))
        unused = [file for file in self._superseded() if file not in written]
        leaving = [*files_in(staging), *(file for file in unused if not self._standing(file).is_theirs)]
        self._write_index(staging / self.path.name, self._new_record(written))
        return [self.path.name, *leaving]

    def _settle_file(self, staging: Path, file: str) -> dict[str, str]:
        """Gives what to record for it."""
        new, old, found = staging / file, self._folder / file, self._standing(file)
        content = fingerprint(new.read_bytes(), old)
        if holds(old, content):  # left as it is, so that an engine has nothing to import again
            new.unlink()
        elif not found.is_theirs:
            if old.suffix in godot_text.SUFFIXES and found is Standing.OURS:
                new.write_bytes(godot_text.with_uid_of(old.read_bytes(), new.read_bytes()))
        elif found is Standing.CHANGED and self._record.written[file] == content:
            new.unlink()  # the user's change is to this very content
        elif found is Standing.FOREIGN or self._role(file) is Role.GENERATED:
            raise refusal(old, found, _REMEDY)
        elif self._role(file) is Role.STANDALONE:
            beside = new.rename(new.with_stem(new.stem + _BESIDE)).relative_to(staging).as_posix()
            self.notes.append(
                f"Kept your changes to {file}, which is of an earlier bake. The new one is {beside}."
            )
            return {file: self._record.written[file], **self._settle_file(staging, beside)}
        elif file.endswith(".import"):  # which Godot rewrites on its own
            amended = with_compression_of(new.read_bytes(), old.read_bytes(), self._record.written[file])
            if amended is None:
                new.unlink()
                return {file: self._record.written[file]}
            new.write_bytes(amended)
        else:
            self.notes.append(f"Kept your changes to {file}.{self._unused_maps(old, new)}")
            new.unlink()
            return {file: self._record.written[file]}
        return {file: content}

    def _unused_maps(self, kept: Path, new: Path) -> str:
        """A sentence, if there are any. The first release's material names only the maps of its bake."""
        theirs, ours = kept.read_bytes(), new.read_bytes()
        needed = {file for each in self._assets.values() for file in each.maps.values()}
        # Without the map it has no strength either, which a constant glow needs.
        if any(each.emits for each in self._assets.values()):
            needed.add(map_file(self.name, EMISSION.name))
        maps = sorted(file for file in needed if file.encode() in ours and file.encode() not in theirs)
        return f" It does not use {', '.join(maps)}: delete it to get one that does." if maps else ""

    def _new_record(self, written: dict[str, str]) -> dict[str, Any]:
        """An export leaves the record of all else as it is."""
        stays, gone = None if self._is_bake else self._earlier, set(self._superseded())
        targets = {
            target: [file for file in written if file.startswith(f"{target}/")] for target in self._qualities
        }
        kept = {file: each for file, each in ((stays and stays.written) or {}).items() if file not in gone}
        return {
            "targets": {**((stays and stays.targets) or {}), **targets} or None,
            "qualities": {**((stays and stays.qualities) or {}), **self._qualities} or None,
            "written": {**kept, **written},
        }


def _is_beside(file: str, names: Collection[str]) -> bool:
    path = PurePosixPath(file)
    plain = path.with_stem(path.stem.removesuffix(_BESIDE)).as_posix()
    return plain != file and role_of(plain, names) is Role.STANDALONE
