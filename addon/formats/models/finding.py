"""Find a file that a model names, as Find Missing Files does, but within bounds and without guessing."""

from __future__ import annotations

import filecmp
import os
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...files.names import SIDECAR_SUFFIX

USD_SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")
ASSET_SUFFIXES = (".blend", ".gltf", ".glb", ".fbx", ".obj", *USD_SUFFIXES)
# `folder/**/name` is a reference to whatever a search from that folder finds.
ANYWHERE = "**"
_MOST_FOLDERS, _MOST_LEVELS = 200, 5
_TEXTURE_FOLDERS = ("tex", "map", "image", "material")  # how their names start
is_file = os.path.isfile  # Path.is_file raises on a name that is too long, or a folder that is closed


class _Listing(NamedTuple):
    files: dict[str, list[Path]]  # by folded name
    folders: dict[str, list[Path]]
    models: set[str]  # folded, and up to the first dot
    is_impostor: bool


class Finder:
    """Finds the files of one model, and keeps what a rerun and the user need to know."""

    def __init__(self, model: Path) -> None:
        self.model = model.resolve()
        self.references: set[Path] = set()
        self.remarks: dict[Path, str] = {}  # on files that are not where they were said to be

    def find(self, name: str, folder: Path | None = None) -> Path:
        """The file, or else the path where it should be. A relative name starts from `folder`."""
        folder = folder or self.model.parent
        named = Path(os.path.normpath(folder / name.replace("\\", "/")))
        self.references.add(named)
        if is_file(named):
            return named
        segments = name.replace("\\", "/").split("/")
        candidates = doubtful = self._at_hand(named, folder)
        if not candidates:
            self.references.add(self.model.parent / ANYWHERE / named.name)
            doubtful = namesakes(self.model.parent, named.name)
            candidates = _closest([path for path in doubtful if self._may_be_ours(path, segments)], segments)
        if candidates and all(filecmp.cmp(candidates[0], other, shallow=False) for other in candidates[1:]):
            self.references.add(candidates[0])
            if _fold(str(candidates[0])) != _fold(str(named)):
                self.remarks[candidates[0]] = f"Found '{name}' at {self._shown(candidates[:1])}."
            return candidates[0]
        if doubtful:
            self.remarks[named] = f"it may be {self._shown(candidates or doubtful)}"
        return named

    def _at_hand(self, named: Path, folder: Path) -> list[Path]:
        """The same path in another letter case, or ever less of its end beside the model."""
        places = [(Path(named.anchor), 1)]
        places += [(start, at) for at in range(1, len(named.parts)) for start in (folder, self.model.parent)]
        found = (_in_any_case(start, named.parts[at:]) for start, at in places)
        return next((paths for paths in found if paths and paths != [self.model]), [])

    def _may_be_ours(self, path: Path, segments: list[str]) -> bool:
        """In a library, the 'diffuse.png' in another model's folder is that model's."""
        if path.suffix.lower() in ASSET_SUFFIXES:
            return path != self.model
        own = {_stem(self.model.name), *map(_stem, segments[:-1])}
        between = (folder for folder in path.parents if not self.model.is_relative_to(folder))
        return all(
            not (models := _list(folder).models) or own & {*models, _stem(folder.name)} for folder in between
        )

    def _shown(self, paths: list[Path]) -> str:
        return " or ".join(f"'{os.path.relpath(path, self.model.parent)}'" for path in paths[:4])


def namesakes(root: Path, name: str) -> list[Path]:
    """Files of that name in the nearest folders below `root`, and in texture folders beside it."""
    beside = [path for path in _subfolders(root.parent) if _is_for_textures(path) and path != root]
    folders = [(root, 0), *((path, 1) for path in beside)]
    found: list[Path] = []
    for folder, level in folders:
        if level and _list(folder).is_impostor:
            continue
        found += _list(folder).files.get(_fold(name), ())
        if level < _MOST_LEVELS and (room := max(_MOST_FOLDERS - len(folders), 0)):
            folders += [(path, level + 1) for path in _subfolders(folder)[:room]]
    return found


def _closest(paths: list[Path], segments: list[str]) -> list[Path]:
    """Those whose path ends most like the one that was asked for."""
    for count in range(len(segments), 0, -1):
        end = _fold("/".join(["", *segments[-count:]]))
        if alike := [path for path in paths if _fold(path.as_posix()).endswith(end)]:
            return alike
    return paths


def _in_any_case(start: Path, segments: tuple[str, ...]) -> list[Path]:
    paths = [start]
    for segment in segments:
        exact = [path / segment for path in paths if os.path.lexists(path / segment)]
        listed = (kind for path in paths for kind in _list(path)[:2])
        paths = exact or [path for kind in listed for path in kind.get(_fold(segment), ())]
    return list(filter(is_file, paths))


def _subfolders(folder: Path) -> list[Path]:
    paths = (path for paths in _list(folder).folders.values() for path in paths if path.name[0] != ".")
    return sorted(paths, key=lambda path: not _is_for_textures(path))


def _is_for_textures(folder: Path) -> bool:
    return _fold(folder.name).startswith(_TEXTURE_FOLDERS)


def _list(folder: Path) -> _Listing:
    try:
        return _listing(folder, folder.stat().st_mtime_ns)
    except (OSError, ValueError):
        return _Listing({}, {}, set(), False)


@lru_cache(maxsize=4 * _MOST_FOLDERS)  # a library's assets search the same folders
def _listing(folder: Path, _stamp: int) -> _Listing:
    files: dict[str, list[Path]] = {}
    folders: dict[str, list[Path]] = {}
    with os.scandir(folder) as entries:
        for entry in sorted(entries, key=lambda entry: entry.name):
            if entry.is_dir() or entry.is_file():
                (folders if entry.is_dir() else files).setdefault(_fold(entry.name), []).append(Path(entry))
    models = {_stem(name) for name in files if name.endswith(ASSET_SUFFIXES)}
    return _Listing(files, folders, models, _fold(folder.name + SIDECAR_SUFFIX) in files)


def _stem(name: str) -> str:
    return _fold(name).partition(".")[0]


def _fold(name: str) -> str:
    """Windows ignores case, and macOS also how an accent is spelled."""
    return unicodedata.normalize("NFC", name).casefold()
