"""Bring an impostor's folder up to date, around whatever the user has made of it."""

from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath

from ...atlas.maps import ALBEDO, EMISSION, baked_maps, map_file
from ...atlas.quality import Quality
from ...errors import OctaviewError
from ...files import godot_text
from ...files.json_file import encode_object, read_object
from ...files.names import SIDECAR_SUFFIX, mesh_file, safe_name
from ...files.ownership import Standing, fingerprint, holds, refusal, standing
from ...files.staging import files_in, staged_folder, writing
from ...formats.impostor.folder_names import earlier_sidecar
from ...formats.impostor.sidecar import Sidecar, is_untouched_sidecar, read_sidecar
from ...formats.impostor.sources import continued
from ...settings.bake import BakeSettings, Target, can_show, has_our_shader
from ...steps import Progress, Steps
from ...targets import Role, is_for_plain_only, role_of, write_target
from ...targets.first_release import Record, recovered_record
from ...targets.godot.import_settings import with_compression_of
from ...targets.package import Asset, Package
from .handle import Impostor

_REMEDY = "Move it away or delete it, or choose another folder."
_BESIDE = ".new"


class ImpostorFolder:
    """For one bake or export. Call `write_targets` inside `baking` or `exporting`."""

    sidecar: Sidecar  # as it is published

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.name.removesuffix(SIDECAR_SUFFIX)
        self.notes: list[str] = []
        self._folder, self._earlier = path.parent, earlier_sidecar(path)
        with writing(self._folder):
            self._record = recovered_record(path, self._earlier) if self._earlier else Record()
        self._qualities: dict[Target, Quality] = {}  # of the targets to write
        self._is_bake = False

    def continuing(self, settings: BakeSettings) -> BakeSettings:
        return continued(settings, self._earlier, self._folder)

    @property
    def needs_mesh(self) -> bool:
        """For the targets that `baking` or `exporting` is to write."""
        return any(map(has_our_shader, self._qualities))

    def baking(self, settings: BakeSettings) -> AbstractContextManager[Path]:
        """Gives the folder for the new maps. What stands in the way is refused here, before any work."""
        present = self._earlier.present_targets(self._folder) if self._earlier else []
        for target in present:
            if not can_show(target, settings.atlas_layout):
                raise OctaviewError(
                    f"'{self._folder / target}' cannot show a ring. Delete it, or bake elsewhere."
                )
        self._is_bake = True
        self._qualities = {target: self._record.qualities.get(target, settings.quality) for target in present}
        self._qualities.update(dict.fromkeys(settings.target, settings.quality))
        self._require_own_sidecar()
        maps = [map_file(self.name, each.name) for each in baked_maps(settings.maps, emits=True)]
        maps += [mesh_file(self.name)] if self.needs_mesh else []
        in_targets = [file for file in self._superseded() if "/" in file]
        with writing(self._folder):
            for file in (*maps, *in_targets):
                if self._role(file) is Role.GENERATED and (found := self._standing(file)).is_theirs:
                    raise refusal(self._folder / file, found, _REMEDY)
        if settings.fits:
            self._require_loaders_of_packed()
        return staged_folder(self._folder, self.path.name, self._settle)

    def exporting(self, settings: BakeSettings) -> AbstractContextManager[Path]:
        self._qualities = dict.fromkeys(settings.target, settings.quality)
        if self._earlier and self._earlier.packed:
            self._require_loaders_of_packed()
        return staged_folder(self._folder, self.path.name, self._settle)

    def write_targets(self, staging: Path, sidecar: Sidecar) -> Steps[None]:
        self.sidecar, maps = sidecar, staging if self._is_bake else self._folder
        impostor = Impostor(maps / self.path.name, sidecar)
        pixels = cache(lambda kind: impostor.read_maps(kind)[kind])
        meshes = (folder / sidecar.mesh for folder in (staging, maps) if sidecar.mesh)
        mesh = next(filter(Path.is_file, meshes), None)
        for done, (target, quality) in enumerate(self._qualities.items()):
            progress = Progress("Exporting", done, len(self._qualities))
            yield progress
            package = Package(
                safe_name(self.name),
                [Asset(safe_name(self.name), sidecar.shipped(), mesh)],
                quality,
                maps,
                staging / target,
                pixels,
                self._folder / target,
            )
            for _ in write_target(target, package):
                yield progress

    def _require_own_sidecar(self) -> None:
        earlier = self._earlier
        if not earlier:
            return
        if earlier.checksum and earlier.checksum != earlier.own_checksum():
            remedy = 'Undo the change, delete its line "checksum" to give it up, or choose another folder.'
            raise refusal(self.path, Standing.CHANGED, remedy)
        is_recorded = earlier.maps[ALBEDO.name] in (earlier.written or {})
        if not is_recorded and not is_untouched_sidecar(earlier):
            found = Standing.CHANGED if earlier.source else Standing.FOREIGN
            raise refusal(self.path, found, "Move its folder away, or choose another.")

    def _require_loaders_of_packed(self) -> None:
        with writing(self._folder):
            for file in (file for file in self._superseded() if "/" in file):
                path = self._folder / file
                if is_for_plain_only(file, path) and self._standing(file).is_theirs:
                    raise OctaviewError(
                        f"'{path}' has your changes, and is too old to load a fitted impostor. Move it away "
                        "and make your changes in the new one, or bake with 'fit' off."
                    )

    def _superseded(self) -> list[str]:
        """What we wrote earlier, and are now writing anew or no longer need."""
        if not self._earlier:
            return []
        files = [file for target in self._qualities for file in (self._earlier.targets or {}).get(target, ())]
        return [*self._earlier.baked_files(), *files] if self._is_bake else files

    def _role(self, file: str) -> Role:
        if file in self._record.outdated:
            return Role.GENERATED
        return Role.EDITABLE if _is_beside(file, self.name) else role_of(file, safe_name(self.name))

    def _standing(self, file: str) -> Standing:
        written = self._record.written
        return standing(self._folder / file, [written[file]] if file in written else [])

    def _settle(self, staging: Path) -> list[str]:
        """Take out of `staging` what must not arrive, add the sidecar, and give the files that leave."""
        if earlier_sidecar(self.path) != self._earlier:
            raise OctaviewError(f"'{self.path}' was changed in the meantime. Try again.")
        written: dict[str, str] = {}
        for file in files_in(staging):
            written.update(self._settle_file(staging, file))
        unused = [file for file in self._superseded() if file not in written]
        leaving = [*files_in(staging), *(file for file in unused if not self._standing(file).is_theirs)]
        self._write_sidecar(staging / self.path.name, written)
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
        needed = {*self.sidecar.maps.values()}
        if self.sidecar.emits:  # without the map it has no strength either, which a constant glow needs
            needed.add(map_file(self.name, EMISSION.name))
        maps = sorted(file for file in needed if file.encode() in ours and file.encode() not in theirs)
        return f" It does not use {', '.join(maps)}: delete it to get one that does." if maps else ""

    def _write_sidecar(self, path: Path, written: dict[str, str]) -> None:
        sidecar = self.sidecar
        targets = {
            target: [file for file in written if file.startswith(f"{target}/")] for target in self._qualities
        }
        gone = set(self._superseded())
        kept = {file: content for file, content in (sidecar.written or {}).items() if file not in gone}
        record = {
            "targets": {**(sidecar.targets or {}), **targets} or None,
            "qualities": {**(sidecar.qualities or {}), **self._qualities} or None,
            "written": {**kept, **written},
            **({"mesh": sidecar.mesh} if sidecar.mesh else {}),
        }
        if self._is_bake:
            path.write_bytes(replace(sidecar, **record, checksum=sidecar.own_checksum()).encode())  # type: ignore[arg-type]
        else:  # every other key stays as the user may have made it
            path.write_bytes(encode_object({**read_object(self.path), **record}))
        self.sidecar = read_sidecar(path)


def _is_beside(file: str, name: str) -> bool:
    path = PurePosixPath(file)
    plain = path.with_stem(path.stem.removesuffix(_BESIDE)).as_posix()
    return plain != file and role_of(plain, safe_name(name)) is Role.STANDALONE
