"""The text that Unreal's Copy puts on the clipboard for a location or a rotation, and Paste takes."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from ...errors import OctaviewError

Triple = tuple[float, float, float]

_VALUE = r"\s*=\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)"
_LOCATION = re.compile(rf"\bX{_VALUE}[,\s]+Y{_VALUE}[,\s]+Z{_VALUE}(?=\s*(?:[)\n]|$|[A-Z]))", re.IGNORECASE)
_ROTATION = re.compile(
    rf"\bP(?:itch)?{_VALUE}[,\s]+Y(?:aw)?{_VALUE}[,\s]+R(?:oll)?{_VALUE}(?=\s*(?:[)\n]|$|[A-Z]))",
    re.IGNORECASE,
)


def location_text(location: Sequence[float]) -> str:
    x, y, z = location
    return f"(X={x:z.6f},Y={y:z.6f},Z={z:z.6f})"


def rotation_text(rotation: Sequence[float]) -> str:
    pitch, yaw, roll = rotation
    return f"(Pitch={pitch:z.6f},Yaw={yaw:z.6f},Roll={roll:z.6f})"


def parse_transform(text: str) -> tuple[Triple | None, Triple | None]:
    """The location and the rotator (pitch, yaw, roll) in a text. It must hold at least one."""
    if "Begin Actor" in text:
        raise OctaviewError(
            "That is a whole actor. In Unreal, right-click its Location or Rotation and choose Copy."
        )
    location, rotation = (_triple(pattern, text) for pattern in (_LOCATION, _ROTATION))
    if location is None and rotation is None:
        raise OctaviewError(
            f"{text.strip()[:60]!r} is no Unreal location or rotation. "
            "Copy one that looks like (X=1,Y=2,Z=3) or (Pitch=1,Yaw=2,Roll=3)."
        )
    return location, rotation


def _triple(pattern: re.Pattern[str], text: str) -> Triple | None:
    if not (match := pattern.search(text)):
        return None
    a, b, c = map(float, match.groups())
    return (a, b, c) if math.isfinite(a + b + c) else None
