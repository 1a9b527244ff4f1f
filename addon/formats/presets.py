"""Presets: JSON files that hold some bake settings, by name."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..errors import UsageError, nearest_hint
from .bake_settings import BakeSettings
from .json_file import read_object

_PACKAGE = Path(__file__).parents[1]
# Inside the package once built, and beside it in a checkout.
_BUILT_IN = _PACKAGE / "presets" if (_PACKAGE / "presets").is_dir() else _PACKAGE.parent / "presets"


def preset_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_BUILT_IN.glob("*.json"))}


def bake_settings(preset: str | Path | None = None, **overrides: Any) -> BakeSettings:
    """The defaults, then a preset given by name or as a file, then the overrides."""
    if preset is None:
        return BakeSettings.from_values(overrides)
    files = preset_files()
    path = files.get(str(preset), Path(preset))
    if not path.is_file():
        hint = "Check the path." if path.suffix else nearest_hint(str(preset), files)
        raise UsageError(f"There is no preset '{preset}'. {hint}")
    values = read_object(path)
    try:
        values = BakeSettings.checked_values(values)
    except UsageError as error:
        raise UsageError(f"In the preset '{path}': {error}") from None
    return BakeSettings.from_values({**values, **overrides})
