"""The variables that a function can see at one point, and which of them have values."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from .tree import Name


@dataclass
class Scope:
    structs: Mapping[str, Mapping[str, str]]
    variables: dict[str, Name] = field(default_factory=dict)
    _unset: set[tuple[str, str | None]] = field(default_factory=set)  # variables, with a field for structs

    def declare(self, variable: Name, *, has_value: bool) -> None:
        self.variables[variable.name] = variable
        if not has_value:
            self._unset |= self._places(variable.name, None)

    def assign(self, variable: str, struct_field: str | None) -> None:
        self._unset -= self._places(variable, struct_field)

    def has_value(self, variable: str, struct_field: str | None) -> bool:
        return self._unset.isdisjoint(self._places(variable, struct_field))

    def inner(self) -> "Scope":
        return replace(self, variables=dict(self.variables), _unset=set(self._unset))

    def follow(self, *branches: "Scope") -> None:
        """Go on after inner scopes, of which one has run."""
        self._unset &= {place for branch in branches for place in branch._unset}

    def _places(self, variable: str, struct_field: str | None) -> set[tuple[str, str | None]]:
        fields = self.structs.get(self.variables[variable].type)
        if fields and not struct_field:
            return {(variable, name) for name in fields}
        return {(variable, struct_field)}
