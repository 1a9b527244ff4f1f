"""JSON files that people may have edited."""

from __future__ import annotations

import json
from collections import Counter
from pathlib import Path
from typing import Any

from ..errors import UsageError


def read_object(path: Path) -> dict[str, Any]:
    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1:
                raise ValueError(f"'{key}' is given twice")
        return dict(pairs)

    try:
        content = json.loads(path.read_bytes(), object_pairs_hook=once_each)
    except OSError as error:
        raise UsageError(f"Cannot read '{path}': {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"'{path}' is not valid JSON: {error}.") from error
    if not isinstance(content, dict):
        raise UsageError(f"'{path}' must hold one JSON object, in braces.")
    return content


def encode_object(content: dict[str, Any]) -> bytes:
    """One line for each key."""
    lines = (
        f"  {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in content.items()
    )
    # A file name that is not UTF-8 survives as a JSON escape.
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode(errors="backslashreplace")
