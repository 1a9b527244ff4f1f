"""Godot's text scenes and resources, which its editor rewrites in its own way whenever it saves one."""

from __future__ import annotations

import re
from pathlib import Path

SUFFIXES = (".tres", ".tscn")
_BOOKKEEPING = re.compile(r' (load_steps|format|unique_id)=\d+| uid="[^"]*"')
_EXTERNAL = re.compile(r'(?m)^\[ext_resource .*path="(.*)" id="(.*)"\]$')
_OWN_UID = re.compile(rb'\[gd_\w+ [^\n]*( uid="[^"]*")')


def meaning(data: bytes, folder: Path) -> bytes:
    """The same for a file in that folder before and after Godot saves it unchanged."""
    text = _BOOKKEEPING.sub("", data.decode(errors="replace"))
    for path, key in _EXTERNAL.findall(text):
        place, _, name = path.removeprefix("res://").rpartition("/")
        is_beside = place in ("", ".") or folder.absolute().as_posix().endswith(f"/{place}")
        text = text.replace(f'ExtResource("{key}")', f'ExtResource("{name if is_beside else path}")')
    text = re.sub(r"(?<=\d)\.0\b", "", _EXTERNAL.sub("", text))
    sections = (sorted(filter(None, section.split("\n"))) for section in text.split("\n["))
    return repr(list(sections)).encode()


def with_uid_of(earlier: bytes, data: bytes) -> bytes:
    """Other files of a project refer to a resource by the uid that Godot gave it."""
    uid = _OWN_UID.match(earlier)
    return data.replace(b"]", uid[1] + b"]", 1) if uid else data
