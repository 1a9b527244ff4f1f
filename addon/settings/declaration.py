"""Settings are declared once, as fields of a frozen dataclass.

The command line, the panel and presets all draw on the declaration. A setting's type is its default's:
bool, int, float, str, a tuple for any number of its choices or else of names, or None for a whole number that
may be left out.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any, TypeVar

from ..errors import UsageError, nearest_hint

S = TypeVar("S", bound="Settings")
T = TypeVar("T")
Choice = TypeVar("Choice", bound=str)
LAST_FRAME = 1_048_574  # Blender's own limit, in both directions


@dataclasses.dataclass(frozen=True)
class Setting:
    default: Any
    label: str
    help: str
    limits: tuple[float, float] | None = None
    choices: Mapping[str, str] | None = None  # value: what it means

    @property
    def kind(self) -> type[Any]:
        return int if self.default is None else type(self.default)

    @property
    def holds_names(self) -> bool:
        return self.kind is tuple and not self.choices

    def checked(self, name: str, value: Any) -> Any:
        """The value in the setting's own type, or a UsageError that says what would do."""
        kind = self.kind
        if value is None and self.default is None:
            return None
        if self.holds_names and isinstance(value, str):
            return (value,)
        if kind is tuple:
            if not isinstance(value, (list, tuple, set)):
                raise UsageError(f"'{name}' must be a list, not {value!r}.")
            if not self.choices:
                return tuple(dict.fromkeys(Setting("", "", "").checked(name, item) for item in value))
            chosen = {self._choice(name, item) for item in value}
            return tuple(choice for choice in self.choices if choice in chosen)
        if self.choices:
            return self._choice(name, value)
        if (kind is float and type(value) is int) or (
            kind is int and type(value) is float and value % 1 == 0
        ):
            value = kind(value)
        if type(value) is not kind:
            expected = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}[kind]
            raise UsageError(f"'{name}' must be {expected}, not {value!r}.")
        if self.limits and not self.limits[0] <= value <= self.limits[1]:
            low, high = self.limits
            raise UsageError(
                f"'{name}' must be from {low:g} to {high:g}, not {value}. "
                f"The nearest valid value is {high if value > high else low:g}."
            )
        return value

    def _choice(self, name: str, value: object) -> str:
        choices = list(self.choices or ())
        if value not in choices:
            raise UsageError(
                f"'{name}' must be one of {', '.join(choices)}, not {value!r}. "
                + nearest_hint(str(value), choices)
            )
        return str(value)


def setting(
    default: T,
    label: str,
    help: str,
    *,
    limits: tuple[float, float] | None = None,
    choices: Mapping[Choice, str] | None = None,
) -> T:
    """Declare a field of a Settings dataclass."""
    meanings = {str(choice): meaning for choice, meaning in choices.items()} if choices else None
    declaration = Setting(default, label, help, limits, meanings)
    return dataclasses.field(default=default, metadata={"setting": declaration})


@dataclasses.dataclass(frozen=True)
class Settings:
    """Base of frozen dataclasses whose fields come from setting(). An instance is always valid."""

    def __post_init__(self) -> None:
        for name, declaration in self.declared().items():
            object.__setattr__(self, name, declaration.checked(name, getattr(self, name)))

    @classmethod
    def declared(cls) -> dict[str, Setting]:
        return {field.name: field.metadata["setting"] for field in dataclasses.fields(cls)}

    @classmethod
    def again(cls, name: str) -> Any:
        """Declare one of these settings in another class too."""
        declaration = cls.declared()[name]
        return dataclasses.field(default=declaration.default, metadata={"setting": declaration})

    @classmethod
    def checked_values(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """Some of the settings, each checked on its own."""
        declared = cls.declared()
        for name in values:
            if name not in declared:
                raise UsageError(f"There is no setting '{name}'. {nearest_hint(name, declared)}")
        return {name: declared[name].checked(name, value) for name, value in values.items()}

    @classmethod
    def from_values(cls: type[S], values: Mapping[str, Any]) -> S:
        return cls(**cls.checked_values(values))
