"""A view as the values that one types into an Unreal camera."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from numpy.typing import ArrayLike

from .axes import axes_to_rotator
from .checks import Vector
from .lenses import Axis
from .view import View


@dataclass(frozen=True)
class UnrealCamera:
    """Centimetres and degrees. Exactly one of `fov` and `ortho_width` is set."""

    location: Vector
    rotation: Vector
    fov: float | None
    ortho_width: float | None
    aspect: float
    off_center: tuple[float, float]
    near: float
    far: float

    @classmethod
    def from_view(cls, view: View, *, previous_rotation: ArrayLike | None = None) -> UnrealCamera:
        """From a view of Unreal's world. The rotator is the one closest to `previous_rotation`."""
        if not view.is_rigid or view.is_right_handed:
            raise ValueError("a mirrored or sheared view has no Unreal rotator")
        pitch, yaw, roll = axes_to_rotator(view.axes, near=previous_rotation).tolist()
        return cls(
            location=view.eye,
            rotation=(pitch, yaw, roll),
            fov=view.fov[0] if view.perspective else None,
            ortho_width=None if view.perspective else 2 / view.scale[0],
            aspect=view.scale[1] / view.scale[0],
            off_center=view.offset,
            near=view.near,
            far=view.far,
        )

    def view(self, viewport: Sequence[float], *, constrain_aspect: bool = True, axis: Axis = "y") -> View:
        """What this camera shows in a viewport (x, y, width, height)."""
        return View.from_unreal(
            self.location,
            self.rotation,
            self.fov or 0.0,
            viewport,
            self.aspect,
            constrain_aspect,
            axis,
            self.ortho_width,
            off_center=self.off_center,
            near=self.near,
            far=self.far,
        )
