"""Bakes, references and a Godot project in one folder, each made again only when its inputs change."""

import hashlib
import json
import re
import shutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import engines
from checkout import ROOT
from godot_views import unlit

from .processes import in_blender, run

YARDSTICK = "yardstick"
# The first release. Its `blend` is the standard method: three frames, and one step of parallax.
_COMMIT, _YARDSTICK_OPTIONS = "753f48b", ("--quality", "blend", "--samples", 64)
# What has no say in a bake's maps.
_AFTER_THE_BAKE = re.compile(r"addon/(ui|cli|batch|targets|shader)/|screen|check|report|shader_|measuring")
# How each copy of a Godot folder differs from what ships, by the suffix of a file.
_COPIES: dict[str, dict[str, Callable[[bytes], bytes]]] = {
    "unlit": {".gdshader": unlit},
    "uncompressed": {".import": lambda text: re.sub(rb"compress/mode=\d", b"compress/mode=0", text)},
}


def digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files) if path.is_file())).hexdigest()


class KeptBakes:
    """A `kind` is YARDSTICK or a quality level."""

    def __init__(self, folder: Path, *, rebakes: bool) -> None:
        self.folder, self.project, self._rebakes = folder, folder / "project", rebakes
        self.project.mkdir(parents=True, exist_ok=True)
        self._ledger = folder / "made.json"
        self._made = json.loads(self._ledger.read_text()) if self._ledger.exists() else {}
        code = [path for path in (ROOT / "addon").rglob("*.*") if path.suffix != ".pyc"]
        self.code = digest(code)
        self._baker = digest(p for p in code if not _AFTER_THE_BAKE.search(p.relative_to(ROOT).as_posix()))

    def once(self, name: str, inputs: str, make: Callable[[], Any]) -> Any:
        """What `make` gives, or gave for the same inputs. It has to suit JSON."""
        if self._made.get(name, [None])[0] != inputs:
            self._made.pop(name, None)
            self._save()
            self._made[name] = inputs, make()
            self._save()
        return self._made[name][1]

    def bake(self, asset: Path, kind: str) -> float:
        """Gives the seconds that it took."""
        output, name = self._output(asset, kind), f"bake {asset.stem} {kind}"

        def make() -> float:
            shutil.rmtree(output, ignore_errors=True)
            code, options = (
                (self._release(), _YARDSTICK_OPTIONS) if kind == YARDSTICK else (ROOT, ("--quality", kind))
            )
            command = sys.executable, code / "scripts/octaview", "bake", asset.absolute(), "-o", output
            return run(*command, "--target", "godot", *options).seconds

        if kind == YARDSTICK:
            return self.once(name, digest([asset]), make)
        inputs = (
            digest([asset]) + self._baker if self._rebakes or name not in self._made else self._made[name][0]
        )
        seconds = self.once(name, inputs, make)
        sidecar = self.sidecar(asset, kind)
        self.once(f"export {name}", inputs + self.code, lambda: in_blender("exported.py", sidecar, kind))
        return seconds

    def sidecar(self, asset: Path, kind: str) -> Path:
        return next(self._output(asset, kind).glob("*/*.octaview.json"))

    def references(self, asset: Path) -> tuple[Path, Path]:
        """The files that `References` takes. All kinds are seen from the yardstick's views."""
        files = self.sidecar(asset, YARDSTICK), self.folder / f"{asset.stem}.npy"
        self.once(f"references {asset.stem}", digest([asset]), lambda: in_blender("references.py", *files))
        return files

    def imported(self, asset: Path, kinds: Iterable[str], copy: str) -> list[str]:
        """Have Godot import one of _COPIES of each kind, and give the paths of their scenes."""
        scenes, digests = [], ""
        for kind in kinds:
            shipped, folder = self.sidecar(asset, kind).with_name("godot"), Path(copy, asset.stem, kind)
            (self.project / folder).mkdir(parents=True, exist_ok=True)
            # File by file: Godot rewrites import settings, and takes long to compress a map again.
            for file in shipped.iterdir():
                data = _COPIES[copy].get(file.suffix, bytes)(file.read_bytes())
                place = self.project / folder / file.name
                self.once(str(folder / file.name), digest([file]), lambda p=place, d=data: p.write_bytes(d))
            name = next(shipped.glob("*_lod.tscn")).name.removesuffix("_lod.tscn")
            scenes.append(f"res://{folder.as_posix()}/{name}.tscn")
            digests += digest([*shipped.glob("*.png*"), *shipped.glob("*.glb")])
        self.once(
            f"import {copy} {asset.stem}",
            digests,
            lambda: engines.run_godot(self.project, "--headless", "--import"),
        )
        return scenes

    def _output(self, asset: Path, kind: str) -> Path:
        return self.folder / "bakes" / asset.stem / kind

    def _release(self) -> Path:
        folder, archive = self.folder / _COMMIT, self.folder / f"{_COMMIT}.tar"
        if not folder.exists():
            run("git", "-C", ROOT, "archive", "-o", archive, _COMMIT)
            shutil.unpack_archive(archive, folder)
        return folder

    def _save(self) -> None:
        self._ledger.write_text(json.dumps(self._made))
