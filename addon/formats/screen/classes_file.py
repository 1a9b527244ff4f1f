"""`octaview-classes.yaml`: the `names` of an Ultralytics data file, which users complete as they need.

We only ever add classes to it, so every other line stays as it is.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...errors import OctaviewError

CLASSES_FILE = "octaview-classes.yaml"
_NEW = "# YOLO classes, written by Octaview\nnames:\n"
_NOT_IN_YAML = re.compile(r"[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]|(?<!\A)\ufeff")
# YAML's other escapes are Python's.
_OWN_ESCAPES = {"N": "\x85", "_": "\xa0", "L": "\u2028", "P": "\u2029", "e": "\x1b", "/": "/", " ": " "}
_QUOTED = r""""(?:[^"\\]|\\[\s\S])*"|'(?:[^']|'')*'"""
_NAMES = re.compile(r"""(?m)^\ufeff?["']?names["']?[ \t]*:\s*?(?:(?P<bracket>[\[{])|(?:#.*)?\r?$)""")
_REMARKS = r"(?:\s|#.*)*+"
_LINE = re.compile(
    rf"{_REMARKS}(?<![^ \n])(?:-|(?P<number>\d+) *:)[ \t]+"
    rf"""(?P<name>{_QUOTED}|[^\s"'\[{{&*!|>#].*?)[ \t]*(?:[ \t]#[^\r\n]*)?(?=\r?\n|\Z)"""
)
_ITEM = re.compile(
    rf"{_REMARKS},?{_REMARKS}(?:(?P<number>\d+) *: +)?"
    rf"""(?P<name>{_QUOTED}|[^\s"',\]}}](?:[^,\]}}#]*[^\s,\]}}#])?)"""
)
_AFTER = re.compile(rf"{_REMARKS}(?:,?{_REMARKS}[\]}}]|(?<=\n)\S|\Z)")


@dataclass(frozen=True)
class ClassesFile:
    path: Path
    text: str
    names: list[str]
    end: int  # of the last name's entry
    entry: str  # how one more is written, with {number} and {name}

    @classmethod
    def read(cls, folder: Path) -> ClassesFile:
        path = folder / CLASSES_FILE
        try:
            # The first release left some characters raw that no YAML reader takes.
            text = _escaped(path.read_bytes().decode()) if path.exists() else ""
            return cls._parsed(path, text or _NEW)
        except (OSError, ValueError) as error:
            raise OctaviewError(
                f"Cannot read the classes in '{path}': {error}. It needs to be UTF-8, with `names:` "
                'above lines such as `  0: "Tree"`. Restore that, or choose another folder.'
            ) from error

    @classmethod
    def _parsed(cls, path: Path, text: str) -> ClassesFile:
        start = _NAMES.search(text)
        if not start:
            raise ValueError("it has no names")
        by_number: dict[int, str] = {}
        end, is_numbered, indent = len(text[: start.end()].rstrip("\r")), start["bracket"] != "[", "  "
        while entry := (_ITEM if start["bracket"] else _LINE).match(text, end):
            number, line = (
                int(entry["number"] or len(by_number)),
                text[text.rfind("\n", 0, entry.end()) + 1 :],
            )
            if number in by_number:
                raise ValueError(f"the number {number} is given twice")
            by_number[number] = _unquoted(entry["name"])
            end, is_numbered, indent = (
                entry.end(),
                bool(entry["number"]),
                " " * (len(line) - len(line.lstrip(" "))),
            )
        if not _AFTER.match(text, end):
            raise ValueError(f"{text[end:].strip().splitlines()[0]!r} is no class")
        if missing := set(range(len(by_number))) - set(by_number):
            raise ValueError(f"no class has the number {min(missing)}")
        if start["bracket"]:
            form = ", {number}: {name}" if is_numbered else ", {name}"
        else:
            form = (
                ("\r\n" if "\r\n" in text else "\n")
                + indent
                + ("{number}: {name}" if is_numbered else "- {name}")
            )
        return cls(path, text, [by_number[number] for number in sorted(by_number)], end, form)

    def with_classes(self, classes: Sequence[str]) -> bytes:
        """`classes` begin with its own."""
        added = "".join(
            self.entry.format(number=number, name=yaml_string(classes[number]))
            for number in range(len(self.names), len(classes))
        )
        text = (
            self.text[: self.end]
            + (added if self.names else added.removeprefix(", "))
            + self.text[self.end :]
        )
        return re.sub(rf"(?m)^(nc: *){len(self.names)}\b", rf"\g<1>{len(classes)}", text).encode()


def yaml_string(text: str) -> str:
    """A JSON string is also a YAML string, but for a few characters."""
    return _escaped(json.dumps(text, ensure_ascii=False))


def _escaped(text: str) -> str:
    return _NOT_IN_YAML.sub(lambda character: f"\\u{ord(character[0]):04x}", text)


def _unquoted(scalar: str) -> str:
    scalar = re.sub(r"(\\|[ \t]*)\r?\n[ \t]*", lambda fold: "" if fold[1] == "\\" else " ", scalar)
    if scalar.startswith('"'):
        inner = re.sub(r"\\(.)", lambda escape: _OWN_ESCAPES.get(escape[1], escape[0]), scalar[1:-1])
        return inner.encode("latin-1", "backslashreplace").decode("unicode_escape")
    return scalar[1:-1].replace("''", "'") if scalar.startswith("'") else scalar
