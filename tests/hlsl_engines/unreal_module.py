"""A module `unreal` that has only what one version's stub has, and checks every value that it is given."""

import re
from functools import cache

_PLAIN = {"bool": bool, "float": (int, float), "double": (int, float), "str": str, "Name": str, "Text": str}


class Member(str):
    """Of an enum."""

    enum: str


class Kind(type):
    def __getattr__(cls, name):
        if name.isupper() and (cls.module.stub.has_member(cls.__name__, name) or name in cls.module.added):
            member = Member(name)
            member.enum = cls.__name__
            return member
        return cls.module.function(cls.__name__, name)


class Thing(metaclass=Kind):
    """`values` are its editor properties. What the editor knows of it besides is in `state`."""

    def __init__(self, *arguments):
        self.values, self.state = {}, {}
        if arguments:
            self.values = self.module.checked(type(self).__name__, "__init__", arguments, {})

    def __getattr__(self, name):
        if name in self.values and self.module.stub.signature(type(self).__name__, name):
            return self.values[name]
        return self.module.function(type(self).__name__, name, self)

    def __repr__(self):
        return self.state.get("path", type(self).__name__)

    def set_editor_property(self, name, value):
        kind, can_be_set = self._declared(name)
        assert can_be_set and self.module.is_a(value, kind), f"{self}.{name} is {kind}, and got {value!r}"
        self.values[name] = value

    def set_editor_properties(self, properties):
        for name, value in properties.items():
            self.set_editor_property(name, value)

    def get_editor_property(self, name):
        kind, _ = self._declared(name)
        return (
            self.values[name]
            if name in self.values
            else self.values.setdefault(name, self.module.kind(kind)())
        )

    def _declared(self, name):
        found = self.module.stub.editor_property(type(self).__name__, name)
        assert found, f"{type(self).__name__} has no editor property {name}"
        return found


class Module:
    """A function calls `editor`'s method of that name, with any instance and then its arguments."""

    def __init__(self, stub, editor, added=()):
        self.stub, self.editor, self.added = stub, editor, added
        self.kind = cache(self._kind)

    def __getattr__(self, name):
        if name in self.stub.classes:
            return self.kind(name)
        if not name[0].islower():
            raise AttributeError(name)
        return self.function(None, name)

    def _kind(self, name):
        base = self.stub.base(name)
        return Kind(name, (self.kind(base) if base else Thing,), {"module": self})

    def make(self, name, **values):
        thing = self.kind(name)()
        thing.values = values
        return thing

    def function(self, owner, name, instance=None):
        if name.startswith("_") or not self.stub.signature(owner, name):
            raise AttributeError(f"{owner} has no {name}")
        is_library = instance is None or owner.endswith(("Subsystem", "AssetTools"))

        def call(*arguments, **keywords):
            values = self.checked(owner, name, arguments, keywords).values()
            return getattr(self.editor, name)(*([] if is_library else [instance]), *values)

        return call

    def checked(self, owner, name, arguments, keywords):
        signature = self.stub.signature(owner, name)
        values = signature.bind(*arguments, **keywords).arguments
        for key, value in values.items():
            kind = signature.parameters[key].annotation
            assert self.is_a(value, kind), f"{name} takes {key} as {kind}, and got {value!r}"
        return values

    def is_a(self, value, kind):
        if inner := re.fullmatch(r"Array\[(.*)\]", kind):
            return all(self.is_a(each, inner[1]) for each in value)
        if re.search(r"\b(Class|[Tt]ype)\b", kind):
            return isinstance(value, Kind)
        if isinstance(value, Member):
            return value.enum == kind
        if kind in self.stub.classes and kind not in _PLAIN:
            return isinstance(value, self.kind(kind))
        return kind == "Any" or isinstance(value, int if kind.startswith(("int", "uint")) else _PLAIN[kind])
