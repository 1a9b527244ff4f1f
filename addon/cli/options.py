"""Command-line options from declared settings."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from ..settings.declaration import Setting, Settings


def add_settings(parser: argparse._ActionsContainer, settings: type[Settings], *left_out: str) -> None:
    for name, setting in settings.declared().items():
        if name not in left_out:
            add_setting(parser, name, setting)


def add_setting(parser: argparse._ActionsContainer, name: str, setting: Setting) -> argparse.Action:
    kind = setting.kind
    details: dict[str, Any] = {"choices": setting.choices and list(setting.choices)}
    if kind is bool:
        details = {"action": argparse.BooleanOptionalAction}
    elif setting.holds_names:
        details = {"action": "append", "metavar": "NAME"}
    elif kind is tuple:
        listed = ",".join(details["choices"])
        details = {"action": "extend", "type": lambda text: text.split(","), "metavar": f"{{{listed}}}"}
    else:
        details.update(type=kind, metavar=None if setting.choices else "NAME" if kind is str else "N")
    default = "" if setting.default in ("", None) else f" (default: {setting.default})"
    if kind is tuple:
        default = " (one or more, with commas)" if setting.choices else " (may be repeated)"
    text = (setting.help + default).replace("%", "%%")
    return parser.add_argument("--" + name.replace("_", "-"), default=argparse.SUPPRESS, help=text, **details)


def add_source(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--source", type=Path, metavar="INPUT", help="default: the file that the sidecar names"
    )
    parser.add_argument("--objects", nargs="+", metavar="NAME", help="default: those that were baked")


def given_settings(arguments: argparse.Namespace, settings: type[Settings]) -> dict[str, Any]:
    """The settings that were typed, by name."""
    return {name: value for name, value in vars(arguments).items() if name in settings.declared()}
