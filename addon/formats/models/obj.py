"""Rewrite an OBJ and its material libraries in the one form that Blender's importer reads right."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from pathlib import Path

from ...errors import OctaviewError
from .causes import wrong_content
from .finding import Finder, is_file

_LIBRARY = re.compile(r"(?i)\n[ \t]*mtllib[ \t]+(.*)")
_USE = re.compile(r"(?i)\n[ \t]*usemtl[ \t]+(.*)")
_DEFINITION = re.compile(r"(?i)\n[ \t]*newmtl[ \t]+(.*)")
_OPTION = r"-(?:(?:type|imfchan|blend[uv]|cc|clamp|colorspace)[ \t]+\S+|\w+(?:[ \t]+[-+.\de]+(?=[ \t]))+)"
_MAP = re.compile(rf"(?i)\n[ \t]*(map_\w+|bump|refl)((?:[ \t]+{_OPTION})*)[ \t]+(\S.*)")
_KEYWORDS = "Ka Kd Ks Ke Ns Ni d Pr Pm map_Kd map_Ks map_Ke map_Ns map_d map_Pr map_Pm map_Bump bump illum"
_SPELLINGS = {keyword.lower(): keyword for keyword in _KEYWORDS.split()}


@dataclass(frozen=True)
class MendedObj:
    path: Path
    undefined: set[str]  # materials that it uses and no library has
    lost_libraries: list[str]  # each quoted, with what is known about it


def mended_obj(model: Path, finder: Finder, folder: Path) -> MendedObj:
    """A copy in `folder`, with one library that names each texture by its whole path."""
    text = _read(model)
    if _is_cut_short(text.rpartition("\n")[2].split()):
        raise OctaviewError(f"'{model}' is cut short: it ends in the middle of a line. Export it again.")
    used = set(map(_legible, _USE.findall(text)))
    materials, lost = "", []
    for library in _libraries(_LIBRARY.findall(text), finder) if used else ():
        if not is_file(library):
            lost.append(
                f"'{library}'" + (f" ({finder.remarks[library]})" if library in finder.remarks else "")
            )
        elif sign := wrong_content(library):
            lost.append(f"'{library}' ({sign[0]})")
        else:
            materials += _mended_library(library, finder)
    defined = _DEFINITION.findall(materials)
    names = {name: _defined_name(name, defined) for name in used}
    text = _USE.sub(lambda use: f"\nusemtl {names[_legible(use[1])]}", _LIBRARY.sub("\n", text))
    copy = folder / model.name
    for path, content in ((copy, text), (copy.with_suffix(".mtl"), materials)):  # Blender reads the namesake
        path.write_text(content + "\n", encoding="utf-8", errors="surrogateescape")
    return MendedObj(copy, set(names.values()) - set(defined), lost)


def _read(path: Path) -> str:
    """With a line break before every line, and no byte-order mark."""
    try:
        with path.open("rb") as file:
            encoding = json.detect_encoding(file.read(4))
        return "\n" + path.read_text(encoding, errors="surrogateescape")
    except UnicodeDecodeError:
        raise OctaviewError(f"'{path}' is cut short, or is not text. Export it again.") from None


def _libraries(lines: list[str], finder: Finder) -> list[Path]:
    """A line may name several, and a name may hold spaces."""
    names = [
        name.strip(' \t"')
        for line in dict.fromkeys(lines)
        for name in re.split(r'(?i)(?<=\.mtl)"?[ \t]+', line.strip())
    ]
    paths = [finder.find(name) for name in names if name and not name.startswith("#")]
    # Blender also reads the library that has the model's name, whatever the model asks for.
    namesake = finder.model.with_suffix(".mtl")
    if namesake.is_file() or not any(map(is_file, paths)):
        paths += filter(Path.is_file, [finder.find(namesake.name)])
    return list(dict.fromkeys(paths))


def _mended_library(library: Path, finder: Finder) -> str:
    def mended_map(line: re.Match[str]) -> str:
        name = line[3].strip(' \t"')
        spaced = library.parent / name.replace("_", " ")  # some exporters write a space so
        is_spaced = is_file(spaced) and not is_file(library.parent / name)
        return f"\n{line[1]}{line[2]} {finder.find(str(spaced) if is_spaced else name, library.parent)}"

    text = _DEFINITION.sub(lambda line: f"\nnewmtl {_legible(line[1])}", _read(library))
    text = re.sub(r"\n[ \t]*(\w+)", lambda word: "\n" + _SPELLINGS.get(word[1].lower(), word[1]), text)
    return _MAP.sub(mended_map, text)


def _legible(name: str) -> str:
    """A name in some code page stays apart from the others, and Python can read it back from Blender."""
    return name.strip().encode(errors="surrogateescape").decode(errors="backslashreplace")


def _defined_name(name: str, defined: list[str]) -> str:
    alike = {other for other in defined if other.casefold() == name.casefold()}
    return alike.pop() if len(alike) == 1 else name


def _is_cut_short(unended_line: list[str]) -> bool:
    """An OBJ has no end mark, so a cut that leaves a valid face cannot be told."""
    keyword, *corners = unended_line or [""]
    if keyword != "f":
        return keyword in ("v", "vt", "vn")
    return len(corners) < 3 or corners[-1].endswith("/") or corners[-1].count("/") != corners[0].count("/")
