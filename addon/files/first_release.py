"""The first release recorded nothing. These are the signs that a file of its making was never touched."""

from __future__ import annotations

import json
import re
import struct
import zlib
from pathlib import Path

from .json_file import encode_object
from .ownership import PNG_END, PNG_START, as_text, fingerprint

_ANNOTATION = re.compile(rb"\A(.{33})\0{3}.tEXtSoftware\0Octaview annotation.{4}", re.DOTALL)
_RESULTS = re.compile(
    rb'\{"format": 1, "(coords|camera_format)": |\{"info": \{"description": "Written by Octaview"'
    rb"|frame,camera,width,height,name,x,y,depth,|Frame -?\d+, camera .*, \w+ coordinates\n"
    rb"|\d+( \d\.\d{6}){4}\n"
)
_CONTACT_SHEET = re.compile(
    rb'(<!DOCTYPE html>.*content="Octaview">\n<meta [^<]*\n)<title>[^<]*</title>(<style>[^<]*</style>\n)'
    rb"<h1>[^<]* <small>\d+ impostors?(?:, \d+ failed)?</small></h1>\n"
    rb"(?:<table>\n(?:<tr><th [^<]*</th><td>[^<]*</td></tr>\n)+</table>\n)?<main>\n"
    rb"(?:<figure><a [^<]*<img [^<]*</a><figcaption><b>[^<]*</b>(?:<span [^<]*</span>){2}"
    rb"<span>(?:<a [^<]*</a> ?)+</span></figcaption></figure>\n)*</main></html>\n"
)
_CONTACT_SHEET_HEAD = "ea7275eb430d5099"  # the fingerprint of its fixed start and its style
_REPORT = b"Octaview quality report"
_REPORT_KEYS = [
    *("report", "format", "name", "pixels", "nearest", "blend", "best"),
    *("overdraw_saved", "directions", "wrong_pixels_by_direction"),
]
_SUMMARY_KEYS = ["octaview_summary", "baked", "current", "failed", "assets"]
_ASSET_KEYS = [
    "name",
    "file",
    "kind",
    "part",
    "status",
    "sidecar",
    "message",
    "seconds",
    "peak_memory_mb",
    "finished",
]


def may_be_output(data: bytes) -> bool:
    """Results show no sign of an edit. They are safe to replace only with the very same content."""
    return bool(_RESULTS.match(as_text(data[:1024])))


def is_untouched_output(data: bytes) -> bool:
    """Of the loose files whose form tells: annotated pictures, contact sheets, summaries and reports."""
    if _ANNOTATION.match(data):
        return is_untouched_png(_ANNOTATION.sub(rb"\1", data))
    text = as_text(data)
    if page := _CONTACT_SHEET.fullmatch(text):
        return fingerprint(page[1] + page[2]) == _CONTACT_SHEET_HEAD
    if text.startswith(b"<"):
        page_form = re.escape(Path(__file__).with_name("first_release_report.html").read_bytes())
        return bool(re.fullmatch(re.sub(rb"\\\$\w+", b".*", page_form.replace(rb"\$mark", _REPORT)), text))
    try:
        summary = json.loads(text)
        if list(summary) == _REPORT_KEYS:
            return text == encode_object(summary)
        return (
            list(summary) == _SUMMARY_KEYS
            and all(list(asset) == _ASSET_KEYS for asset in summary["assets"])
            and text
            == (json.dumps(summary, indent=1, ensure_ascii=False) + "\n").encode(errors="backslashreplace")
        )
    except (ValueError, TypeError):
        return False


def is_untouched_png(data: bytes) -> bool:
    """One chunk of run-length deflate whose first row has the Up filter, which no editor writes."""
    if not (data.startswith(PNG_START) and data.endswith(PNG_END) and data[37:43] == b"IDAT\x78\x01"):
        return False
    chunk = data[37:-16]
    if data[33:37] + data[-16:-12] != struct.pack(">II", len(chunk) - 4, zlib.crc32(chunk)):
        return False
    return zlib.decompressobj().decompress(chunk[4:], 1) == b"\2"


def is_untouched_blend(data: bytes) -> bool:
    """Ours are uncompressed libraries. Saving one in Blender adds a window manager."""
    is_whole = data.startswith(b"BLENDER") and re.search(rb"ENDB\0{16,28}\Z", data[-32:])
    return bool(is_whole) and b"WMWinMan" not in data
