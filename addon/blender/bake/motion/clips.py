"""The named motions of some objects: actions, NLA tracks, and what importers make of a file's clips."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bpy
from bpy.types import ID, Action, AnimData, FCurve, NlaTrack, Object

from ....errors import OctaviewError, listed
from ....settings.frames import ALL
from ... import compat
from ...scene.dependence import needed_by
from ...typed import numbers

_UNNAMED_TRACK = re.compile(r"(NlaTrack|\[Action Stash\])(\.\d+)?")
# Such a path tells whom an action is for. Any object has a location.
_NAMED_PARTS = ("pose.bones[", "key_blocks[")


class Part(NamedTuple):
    """What one data-block plays: an action, or else one of its tracks."""

    action: Action | None
    slot: Any = None
    track: NlaTrack | None = None

    def actions(self) -> list[tuple[Action, Any]]:
        """With their slots."""
        if self.action:
            return [(self.action, self.slot)]
        strips = list(self.track.strips) if self.track else []
        for strip in strips:
            strips += strip.strips
        return [(strip.action, compat.slot_of(strip)) for strip in strips if strip.action]

    def curves(self) -> list[FCurve]:
        return [curve for action, slot in self.actions() for curve in compat.action_curves(action, slot)]

    def frames(self) -> list[float]:
        """Where it starts and ends, in no order."""
        if self.track:
            return [frame for strip in self.track.strips for frame in (strip.frame_start, strip.frame_end)]
        return list(numbers(self.action.frame_range)) if self.action else []


@dataclass
class Clip:
    name: str
    parts: dict[ID, Part] = field(default_factory=dict)
    aliases: set[str] = field(default_factory=set)  # the full names of its actions

    @property
    def span(self) -> tuple[float, float]:
        frames = [frame for part in self.parts.values() for frame in part.frames()]
        return min(frames), max(frames)


def animation_of(block: ID) -> AnimData | None:
    return getattr(block, "animation_data", None)


def with_node_trees(blocks: Iterable[ID]) -> list[ID]:
    """Those that can be animated. A material's nodes are animated on their own."""
    everything = (each for block in blocks for each in (block, getattr(block, "node_tree", None)))
    return sorted(
        (each for each in everything if each and hasattr(each, "animation_data")), key=lambda each: each.name
    )


def own_parts(block: ID) -> list[Part]:
    """Its action and its tracks, whether they play or not."""
    data = animation_of(block)
    if not data:
        return []
    parts = [Part(data.action, compat.slot_of(data)), *(Part(None, None, track) for track in data.nla_tracks)]
    return [part for part in parts if part.actions()]


def find_clips(objects: Sequence[Object]) -> list[Clip]:
    blocks, clips = with_node_trees(needed_by(objects)), dict[str, Clip]()

    def add(name: str, block: ID, part: Part) -> None:
        clip = clips.setdefault(name, Clip(name))
        clip.parts.setdefault(block, part)
        if len(actions := part.actions()) == 1:
            clip.aliases.add(actions[0][0].name)

    tracked = set()
    for block in blocks:
        for part in own_parts(block):
            if part.track and not _UNNAMED_TRACK.fullmatch(part.track.name):
                add(part.track.name, block, part)
                tracked.update([part.actions()[0][0]] if len(part.actions()) == 1 else [])
    for action, slot, block in _fitting_actions(blocks):
        if action not in tracked:
            add(_take_name(action.name), block, Part(action, slot))
    return sorted(clips.values(), key=lambda clip: clip.name.casefold())


def choose_clips(clips: Sequence[Clip], names: Sequence[str]) -> list[Clip]:
    chosen: dict[str, Clip] = {}
    for name in names:
        found = (
            [clip for clip in clips if name == clip.name]
            or [clip for clip in clips if name in clip.aliases]
            or [clip for clip in clips if name.strip().casefold() == clip.name.casefold()]
        )
        if not found and name == ALL:
            found = list(clips)
        elif len(found) != 1:
            known = f"It has {listed((repr(clip.name) for clip in clips), 60)}." if clips else "It has none."
            raise OctaviewError(f"It has no action '{name}'. {known}")
        chosen.update({clip.name: clip for clip in found})
    return list(chosen.values())


def alternating(clips: Sequence[Clip]) -> set[ID]:
    """What plays one clip or another, and so must stop while any plays. A prop's only motion goes on."""
    counts = Counter(block for clip in clips for block in clip.parts)
    shelved = (
        block for clip in clips for block, part in clip.parts.items() if part.track and part.track.mute
    )
    return {*shelved, *(block for block, count in counts.items() if count > 1)}


def _take_name(name: str) -> str:
    """FBX puts the names of objects before a clip's, as in 'Rig|Rig|Walk'."""
    first, bar, rest = name.partition("|")
    return _take_name(rest) if bar and rest and first in bpy.data.objects else name


def _fitting_actions(blocks: Sequence[ID]) -> Iterator[tuple[Action, Any, ID]]:
    users: dict[tuple[Action, Any], list[ID]] = {}
    for block in blocks:
        for pair in {pair for part in own_parts(block) for pair in part.actions()}:
            users.setdefault(pair, []).append(block)
    for action in bpy.data.actions:
        for slot in compat.action_slots(action):
            found = users.get((action, slot)) or _guess_users(action, slot, blocks)
            yield from ((action, slot, block) for block in found)


def _guess_users(action: Action, slot: Any, blocks: Sequence[ID]) -> list[ID]:
    """For an action that none of the blocks holds."""
    name = slot.name_display if slot else ""  # of what it was made for
    paths = {curve.data_path for curve in compat.action_curves(action, slot)}
    fitting = [block for block in blocks if 2 * sum(resolves(block, path) for path in paths) > len(paths)]
    if named := [block for block in fitting if block.name in (name, action.name.partition("|")[0])]:
        return named
    if any(path.startswith(_NAMED_PARTS) for path in paths):
        return fitting if len(compat.action_slots(action)) == 1 or len(fitting) == 1 else []
    animated, is_spare = list(filter(animation_of, fitting)), action.users <= action.use_fake_user
    return animated if len(animated) == 1 and is_spare and name not in bpy.data.objects else []


def resolves(block: ID, path: str) -> bool:
    try:
        block.path_resolve(path)
    except ValueError:
        return False
    return True
