"""Names for engines that allow few characters in them."""

import hashlib
import re


def plain_name(name: str) -> str:
    """Letters of any script, digits and inner underscores. Different names stay different."""
    plain = "_".join(re.findall(r"[^\W_]+", name))
    return name if plain == name else f"{plain or 'Impostor'}_{digest(name.encode())[:6]}"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
