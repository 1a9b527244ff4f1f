"""Have the user's objects play a clip for a while, and leave them as they were."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import bpy
from bpy.types import ID, Scene

from ....errors import OctaviewError
from ....steps import Progress, Steps
from ... import compat
from ...properties import assigned
from ...typed import current_layer, present, untyped
from .clips import Clip, Part, alternating, animation_of, own_parts, resolves, with_node_trees

_ANIMATED_KINDS = (
    *("objects", "meshes", "curves", "armatures", "shape_keys", "lattices", "materials", "node_groups"),
    *("cameras", "lights", "worlds", "scenes"),
)
_RESTING = {
    "location": (0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
    "value": (0,),
}


class _Channel(NamedTuple):
    """One number that a curve sets."""

    block: ID
    path: str
    column: int

    def read(self) -> Any:
        value = self.block.path_resolve(self.path)
        return untyped(value)[self.column] if _is_array(value) else value

    def write(self, value: Any) -> None:
        if self.read() == value:
            return
        if _is_array(held := self.block.path_resolve(self.path)):
            untyped(held)[self.column] = value
        elif custom := re.fullmatch(r'(.*)\["((?:[^"\\]|\\.)*)"\]', self.path):
            self._owner(custom[1])[bpy.utils.unescape_identifier(custom[2])] = value
        else:
            owner, _, name = self.path.rpartition(".")
            setattr(self._owner(owner), name, value)

    def _owner(self, path: str) -> Any:
        return self.block.path_resolve(path) if path else self.block

    @property
    def resting(self) -> float | None:
        """Only bones and shape keys have such a value."""
        found = re.fullmatch(r'(?:pose\.bones|key_blocks)\["(?:[^"\\]|\\.)*"\]\.(\w+)', self.path)
        return _RESTING[found[1]][self.column] if found and found[1] in _RESTING else None


@contextmanager
def playing(clip: Clip | None, clips: Sequence[Clip]) -> Iterator[None]:
    """`clips` are all that the objects have. With no clip they play as the scene has them."""
    with ExitStack() as undo:
        everything = with_node_trees(block for kind in _ANIMATED_KINDS for block in getattr(bpy.data, kind))
        parts = [(block, part) for block in everything for part in own_parts(block)]
        parts += [pair for each in clips for pair in each.parts.items()]
        undo.callback(_restore, {channel: channel.read() for channel in _channels(parts)})
        if clip:
            blocks = {*clip.parts, *alternating(clips)}
            for block in blocks:
                _assign(undo, block, clip.parts.get(block, Part(None)))
            # Otherwise what this clip does not key would stay as another left it.
            for channel in _channels(pair for pair in parts if pair[0] in blocks):
                if channel.resting is not None:
                    channel.write(channel.resting)
        yield


def simulate(undo: ExitStack, scene: Scene, blocks: Collection[ID], last: float) -> Steps[None]:
    """Play the scene up to that frame, as a render reads a simulation only from its cache."""
    undo.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
    caches = [present(scene.rigidbody_world.point_cache)] if scene.rigidbody_world else []
    for block in blocks:
        owners = (*getattr(block, "modifiers", ()), *getattr(block, "particle_systems", ()))
        caches += [owner.point_cache for owner in owners if hasattr(owner, "point_cache")]
    frames = range(min([scene.frame_start, *(cache.frame_start for cache in caches)]), math.ceil(last) + 1)
    for done, frame in enumerate(frames):
        yield Progress("Simulating", done, len(frames))
        scene.frame_set(frame)


def _assign(undo: ExitStack, block: ID, part: Part) -> None:
    if not animation_of(block):
        untyped(block).animation_data_create()
        undo.callback(untyped(block).animation_data_clear)
    data = present(animation_of(block))
    if data.use_tweak_mode:
        raise OctaviewError(
            f"A strip of '{block.name}' is being edited. Leave that with Tab in the NLA editor."
        )
    for name in compat.SLOT_MEMORY:
        undo.callback(setattr, data, name, getattr(data, name))
    undo.callback(compat.set_action, data, data.action, compat.slot_of(data))
    compat.set_action(data, part.action, part.slot)
    plain = {"use_nla": bool(part.track), "action_influence": 1.0, "action_blend_type": "REPLACE"}
    for name, value in plain.items():
        undo.enter_context(assigned(data, name, value))
    for track in data.nla_tracks if part.track else ():
        undo.enter_context(assigned(track, "is_solo", False))
        undo.enter_context(assigned(track, "mute", track != part.track))


def _channels(parts: Iterable[tuple[ID, Part]]) -> list[_Channel]:
    found = {_Channel(block, c.data_path, c.array_index) for block, part in parts for c in part.curves()}
    return [channel for channel in found if resolves(channel.block, channel.path)]


def _restore(values: dict[_Channel, Any]) -> None:
    """The viewport sets animated values anew, and so would drop changes that are not keyed yet."""
    current_layer().update()
    for channel, value in values.items():
        channel.write(value)


def _is_array(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str)
