"""Blender properties from declared settings."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

from bpy import props
from bpy.types import PropertyGroup, bpy_struct
from bpy.utils import register_classes_factory

from ..settings.declaration import Setting, Settings

_TITLES = {
    "threejs": "three.js",
    "godot_imposter": "Godot Imposter",
    "opencv": "OpenCV",
    "opengl": "OpenGL",
    "direct3d": "Direct3D",
    "ndc": "NDC",
    "lods": "LODs",
}


class OctaviewName(PropertyGroup):
    """An entry in a list of names. Blender 5.3 loses the name of a bare PropertyGroup."""


register, unregister = register_classes_factory([OctaviewName])


def properties_for(settings: type[Settings], *options: str) -> dict[str, object]:
    """Annotations for a PropertyGroup or an Operator. A property cannot be left out, except by a script."""
    return {
        name: _property(setting, set(options))
        for name, setting in settings.declared().items()
        if setting.default is not None or "HIDDEN" in options
    }


def optional_property(setting: Setting, shown: int) -> object:
    """For a setting that may be left out. It shows that value until it is set."""
    return _property(replace(setting, default=shown), set())


def values_of(owner: bpy_struct, settings: type[Settings]) -> dict[str, Any]:
    values = {name: getattr(owner, name) for name in settings.declared() if hasattr(owner, name)}
    return {
        name: each.keys() if settings.declared()[name].holds_names else each for name, each in values.items()
    }


def given_values(operator: bpy_struct, settings: type[Settings]) -> dict[str, Any]:
    """Those that a script passed."""
    return {
        name: each for name, each in values_of(operator, settings).items() if operator.is_property_set(name)
    }


def assign(owner: bpy_struct, settings: Settings) -> None:
    for name in values_of(owner, type(settings)):
        value = getattr(settings, name)
        if value is None:
            owner.property_unset(name)
        elif settings.declared()[name].holds_names:
            getattr(owner, name).clear()
            for each in value:
                getattr(owner, name).add().name = each
        else:
            setattr(owner, name, set(value) if isinstance(value, tuple) else value)


def title(choice: str) -> str:
    return _TITLES.get(choice, choice.title())


def _property(setting: Setting, options: set[str]) -> object:
    if setting.holds_names:
        return props.CollectionProperty(
            type=OctaviewName, name=setting.label, description=setting.help, options=cast(Any, options)
        )
    details: dict[str, Any] = {
        "name": setting.label,
        "description": setting.help,
        "default": setting.kind() if setting.default is None else setting.default,
        "options": options,
    }
    if setting.choices:
        # A .blend stores the number. A single choice takes it from its name; flags may only be appended to.
        several = isinstance(setting.default, tuple)
        items = [
            (value, title(value), meaning, 1 << index if several else zlib.crc32(value.encode()) >> 8)
            for index, (value, meaning) in enumerate(setting.choices.items())
        ]
        if several:
            details.update(default=set(setting.default), options={"ENUM_FLAG", *options})
        return props.EnumProperty(items=items, **details)
    # Blender would clamp a script's value silently, so an operator leaves the limits to our own check.
    if setting.limits and "HIDDEN" not in options:
        details["min"], details["max"] = setting.limits
    makers: dict[type, Callable[..., object]] = {
        bool: props.BoolProperty,
        int: props.IntProperty,
        float: props.FloatProperty,
        str: props.StringProperty,
    }
    return makers[setting.kind](**details)
