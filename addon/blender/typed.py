"""Where fake-bpy-module's types say less than we know, or are wrong."""

from typing import Any, TypeVar

import bpy
from bpy.types import ID, Depsgraph, Scene, ViewLayer

T = TypeVar("T")
Block = TypeVar("Block", bound=ID)


def present(value: T | None) -> T:
    """The stubs make every pointer optional, also those that Blender always sets."""
    assert value is not None
    return value


def expect(value: object, kind: type[T]) -> T:
    """For a pointer whose type follows from something else, such as an object's data from its type."""
    assert isinstance(value, kind), f"{value!r} is no {kind.__name__}"
    return value


def untyped(value: object) -> Any:
    """For what the stubs have not got: the properties of add-ons, and of other Blender versions."""
    return value


def current_scene() -> Scene:
    return present(bpy.context.scene)


def current_layer() -> ViewLayer:
    return present(bpy.context.view_layer)


def original(block: Block) -> Block:
    """The user's own data-block, from an evaluated one."""
    return untyped(block).original


def evaluated(block: Block, depsgraph: Depsgraph) -> Block:
    return untyped(block).evaluated_get(depsgraph)


def numbers(array: object) -> tuple[float, ...]:
    """Of an array property or a vector, which the stubs do not know to be sequences."""
    return tuple(untyped(array))
