"""Presets: JSON files that hold some bake settings, by name."""

from __future__ import annotations

import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import OctaviewError, UsageError, nearest_hint
from ..files.json_file import encode_object, read_object
from ..files.ledger import Writer
from ..files.names import safe_name
from .bake import BakeSettings
from .batch import BatchSettings
from .sprites import SpriteSettings

_PACKAGE = Path(__file__).parents[1]
# Inside the package once built, and beside it in a checkout.
_BUILT_IN = _PACKAGE / "presets" if (_PACKAGE / "presets").is_dir() else _PACKAGE.parent / "presets"
_SPRITES = "sprites"  # holds the settings of sprite sheets
_SHARE = "share"  # the one batch setting that says what comes out, and so may stand in a preset

# The folder that Blender keeps for the installed extension, once that is known.
extension_folders: list[Path] = []


def _user_folders() -> list[Path]:
    """Where the user's own presets may be. They are saved to the last."""
    default = {"win32": "AppData/Roaming", "darwin": "Library/Application Support"}.get(
        sys.platform, ".config"
    )
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / default)
    blender = {"win32": "Blender Foundation/Blender", "darwin": "Blender"}.get(sys.platform, "blender")
    # The command line runs with no extension installed, and still finds what the panel saved.
    profiles = sorted((config / blender).glob("*"))
    profiles += [Path(chosen)] if (chosen := os.environ.get("BLENDER_USER_RESOURCES")) else []
    saved = [folder for profile in profiles for folder in profile.glob("extensions/.user/*/octaview/presets")]
    return [*saved, config / "octaview/presets", *extension_folders]


def preset_files() -> dict[str, Path]:
    return {
        path.stem: path for folder in (_BUILT_IN, *_user_folders()) for path in sorted(folder.glob("*.json"))
    }


def is_built_in(name: str) -> bool:
    return name.casefold() in (path.stem for path in _BUILT_IN.glob("*.json"))


def save_preset(
    name: str, settings: BakeSettings, share: str = "", sprites: SpriteSettings | None = None
) -> Path:
    """Every setting is written, so that the preset keeps its meaning if a default changes."""
    if not name.strip() or is_built_in(safe_name(name)):
        raise UsageError(f"'{name}' cannot be the name of a preset of your own. Choose another.")
    path = _user_folders()[-1] / f"{safe_name(name)}.json"
    writer = Writer("Delete that preset first, or choose another name.")
    others = {_SHARE: share, _SPRITES: sprites and asdict(sprites)}
    writer.write(
        [(path, encode_object(asdict(settings) | {key: each for key, each in others.items() if each}))]
    )
    return path


def bake_settings(preset: str | Path | None = None, **overrides: Any) -> BakeSettings:
    """The defaults, then a preset given by name or as a file, then the overrides."""
    return BakeSettings.over(_read_preset(preset).bake, overrides)


def batch_settings(preset: str | Path | None = None, **overrides: Any) -> BatchSettings:
    """Likewise."""
    return BatchSettings.from_values({**_read_preset(preset).batch, **overrides})


def sprite_settings(preset: str | Path | None = None, **overrides: Any) -> SpriteSettings:
    """Likewise. A preset that says nothing of sprites is refused."""
    values = _read_preset(preset).sprites
    if preset is not None and values is None:
        raise UsageError(f"The preset '{preset}' is for impostors alone: it has no '{_SPRITES}'.")
    return SpriteSettings.over(values or {}, overrides)


def has_sprites(preset: str) -> bool:
    return _read_preset(preset).sprites is not None


class _Preset(NamedTuple):
    bake: dict[str, Any]
    batch: dict[str, Any]
    sprites: dict[str, Any] | None


def _read_preset(preset: str | Path | None) -> _Preset:
    if preset is None:
        return _Preset({}, {}, None)
    files = preset_files()
    path = files.get(str(preset), Path(preset))
    if not path.is_file():
        hint = "Check the path." if path.suffix else nearest_hint(str(preset), files)
        raise UsageError(f"There is no preset '{preset}'. {hint}")
    values = read_object(path)
    for_batch = {_SHARE: values.pop(_SHARE)} if _SHARE in values else {}
    sprites = values.pop(_SPRITES, None)
    try:
        if not isinstance(sprites, dict | None):
            raise UsageError(f"'{_SPRITES}' must hold settings, in braces.")
        sprites = sprites and SpriteSettings.checked_values(sprites)
        return _Preset(BakeSettings.checked_values(values), BatchSettings.checked_values(for_batch), sprites)
    except UsageError as error:
        raise UsageError(f"In the preset '{path}': {error}") from None


def remove_preset(name: str) -> None:
    """Delete one of the user's own."""
    if is_built_in(name) or name not in preset_files():
        raise OctaviewError(f"'{name}' is no preset of your own.")
    path = preset_files()[name]
    if not read_object(path).keys() & {*BakeSettings.declared(), _SPRITES}:
        raise OctaviewError(f"'{path}' holds no bake settings, so it is not deleted.")
    path.unlink()
