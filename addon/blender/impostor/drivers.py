"""Drivers that copy one number. They need no Python, so they run wherever the file is opened."""

from bpy.types import ID, DriverVariable

from ..typed import untyped


def drive(owner: ID, path: str, index: int, source: ID, source_path: str) -> None:
    """`index` is -1 for a property that is no array."""
    target = _variable(owner, path, index).targets[0]
    target.id_type, target.id, target.data_path = source.id_type, source, source_path


def drive_by_scene(owner: ID, path: str, source_path: str) -> None:
    """From whichever scene is being evaluated, so that the owner drags none into another file."""
    variable = _variable(owner, path, -1)
    variable.type = "CONTEXT_PROP"
    variable.targets[0].context_property, variable.targets[0].data_path = "ACTIVE_SCENE", source_path


def _variable(owner: ID, path: str, index: int) -> DriverVariable:
    driver = untyped(owner).driver_add(path, index).driver
    driver.type = "SUM"
    return driver.variables[0] if driver.variables else driver.variables.new()


def drivers_of(owner: ID, path: str) -> list[tuple[ID | None, str]]:
    """What the drivers of a property read."""
    animation = untyped(owner).animation_data
    curves = [curve for curve in animation.drivers if curve.data_path == path] if animation else []
    return [(v.targets[0].id, v.targets[0].data_path) for curve in curves for v in curve.driver.variables]


def remove_drivers(owner: ID, path: str) -> None:
    animation = untyped(owner).animation_data
    for curve in list(animation.drivers) if animation else ():
        if curve.data_path == path:
            animation.drivers.remove(curve)
