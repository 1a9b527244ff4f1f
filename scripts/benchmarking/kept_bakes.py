"""Bakes, references and a Godot project in one folder, each made again only when its inputs change."""

import hashlib
import json
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import engines
from checkout import ROOT
from godot_views import unlit
from octaview.atlas.quality import DEFAULT_QUALITY
from octaview.formats.impostor.sources import sidecar_path

from .processes import in_blender, octaview, run

YARDSTICK = "yardstick"
# The first release. Its `blend` is the standard method: three frames, and one step of parallax.
_COMMIT, _YARDSTICK_OPTIONS = "753f48b", ("--quality", "blend", "--samples", 64)
# What has no say in a bake's maps.
_AFTER_THE_BAKE = re.compile(r"addon/(ui|cli|batch|targets|shader)/|screen|check|report|shader_|measuring")
_BC7 = b"compress/mode=2\ncompress/high_quality=true"
# How each copy of a Godot folder differs from what ships, by the suffix of a file.
_COPIES: dict[str, dict[str, Callable[[bytes], bytes]]] = {
    "unlit": {".gdshader": unlit},
    "bc7": {".gdshader": unlit, ".import": lambda text: text.replace(b"compress/mode=0", _BC7)},
    "uncompressed": {".import": lambda text: re.sub(rb"compress/mode=\d", b"compress/mode=0", text)},
}


def digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files) if path.is_file())).hexdigest()


def yardstick_of(grid: int, size: int) -> str:
    return f"{YARDSTICK}_--grid_{grid}_--size_{size}"


class KeptBakes:
    """A `kind` is YARDSTICK, a `yardstick_of` or a quality level."""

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
        level, *layout = kind.split("_")

        def make() -> float:
            shutil.rmtree(output, ignore_errors=True)
            code, options = (
                (self._release(), (*_YARDSTICK_OPTIONS, *layout))
                if level == YARDSTICK
                else (ROOT, ("--quality", kind))
            )
            command = sys.executable, code / "scripts/octaview", "bake", asset.absolute(), "-o", output
            return run(*command, "--target", "godot", *options).seconds

        if level == YARDSTICK:
            return self.once(name, digest([asset]), make)
        return self._ours(asset, kind, digest([asset]), make)

    def bake_set(self, name: Path, assets: Sequence[Path], memory: float) -> Path:
        """Gives its sidecar. To the other methods it is an asset of that name, at the default level."""
        output = self._output(name, DEFAULT_QUALITY)

        def make() -> float:
            shutil.rmtree(output, ignore_errors=True)
            options = "--share", name, "--memory", memory, "--target", "godot"
            return octaview("bake", *assets, "-o", output, *options).seconds

        self._ours(name, DEFAULT_QUALITY, f"{digest(assets)} {memory}", make)
        return sidecar_path(output, name.name)

    def _ours(self, asset: Path, kind: str, sources: str, make: Callable[[], float]) -> float:
        name = f"bake {asset.stem} {kind}"
        inputs = sources + self._baker if self._rebakes or name not in self._made else self._made[name][0]
        seconds = self.once(name, inputs, make)
        sidecar = self.sidecar(asset, kind)
        self.once(f"export {name}", inputs + self.code, lambda: in_blender("exported.py", sidecar, kind))
        return seconds

    def sidecar(self, asset: Path, kind: str) -> Path:
        return next(self._output(asset, kind).glob("*/*.octaview.json"))

    def references(self, asset: Path, kind: str = YARDSTICK) -> tuple[Path, Path]:
        """The files that `References` takes. All kinds are seen from the views of that one."""
        files = self.sidecar(asset, kind), self.folder / f"{asset.stem}.npy"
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
            f"import {copy} {asset.stem} {scenes}",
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
