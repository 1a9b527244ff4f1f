"""Cameras with their keys and cuts in an FBX, as Unreal's Sequencer reads them.

Blender's exporter writes the file and its cameras, and the keys are added to that. Its own bake has no cuts,
gives Sequencer a focus 1,000 times too far, and sets off the frame handlers of other scripts.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import count

import numpy as np

from ...core.geometry import Floats
from ..models.fbx import Element, below, parse_text
from .sequence import CameraSequence, SequenceCamera

_TICKS_PER_SECOND = 46_186_158_000
_CONSTANT, _LINEAR = 0x0002, 0x6104  # a key's flags. With 0x100, a constant one would jump ahead.
_DEFAULT_TANGENTS = (0.0, 0.0, 9.419963346924634e-30, 0.0)  # the third packs two weights of a third


def add_sequence(root: Element, sequence: CameraSequence, exported: Sequence[tuple[str, str]]) -> None:
    """`exported` are the names that each of the sequence's cameras and its lens have in the file."""
    objects = next(below(root, b"Objects"))
    by_name = {element.props[1]: element for element in objects.elems}
    take = _Take(sequence, {element.props[0] for element in objects.elems})
    models = []
    for camera, (name, lens_name) in zip(sequence.cameras, exported, strict=True):
        model, lens = by_name[_full_name(name, "Model")], by_name[_full_name(lens_name, "NodeAttribute")]
        for element in (model, lens):
            element.props[1] = _full_name(camera.name, element.id.decode())
        take.add_camera(camera, model.props[0], lens.props[0])
        models.append(model.props[0])
    if len(sequence.cuts) > 1:
        # Sequencer numbers the cameras from 1, in the order in which they hang from the root.
        order = [link.props[1] for link in below(root, b"Connections", b"C") if link.props[2] == 0]
        take.add_switcher([order.index(model) + 1 for model in models])
    for section in parse_text(take.text().encode()).elems:
        next(below(root, section.id)).elems.extend(section.elems)
    _count_objects(root)
    _set_properties(next(below(root, b"GlobalSettings")), TimeSpanStart=take.start, TimeSpanStop=take.stop)
    _set_properties(
        next(below(root, b"FBXHeaderExtension", b"SceneInfo")), **{"Original|ApplicationNativeFile": b""}
    )


class _Take:
    """The animation, as the text of FBX objects and their connections."""

    def __init__(self, sequence: CameraSequence, taken: set[int]) -> None:
        self._sequence, self._ids = sequence, (number for number in count(1_000_000) if number not in taken)
        self._objects: list[str] = []
        self._links: list[str] = []
        self._times = np.array([_ticks(frame, sequence.rate) for frame in sequence.frames])
        self.start, self.stop = self._times[[0, -1]].tolist()
        span = "".join(
            f'P: "{kind}{end}", "KTime", "Time", "", {time}\n'
            for kind in ("Local", "Reference")
            for end, time in (("Start", self.start), ("Stop", self.stop))
        )
        stack = self._add("AnimationStack", "AnimStack::Take", f"Properties70: {{ {span} }}")
        self._layer = self._add("AnimationLayer", "AnimLayer::Take", "")
        self._link(self._layer, stack)

    def text(self) -> str:
        span = f"{self.start}, {self.stop}"
        return (
            f"Objects: {{ {' '.join(self._objects)} }} Connections: {{ {' '.join(self._links)} }} "
            f'Takes: {{ Take: "Take" {{ FileName: "Take.tak" LocalTime: {span} ReferenceTime: {span} }} }}'
        )

    def add_camera(self, camera: SequenceCamera, model: int, lens: int) -> None:
        times, holds = self._times[camera.keyed], np.isin(camera.keyed + 1, list(self._sequence.cuts))
        # FBX is right-handed, and its camera looks along X with Y up.
        pitch, yaw, roll = camera.rotations.T
        for name, label, values in (
            ("Lcl Translation", "T", camera.locations.T * [[1], [-1], [1]]),
            ("Lcl Rotation", "R", np.array([roll + 90, -pitch, -yaw])),
        ):
            self._animate(model, name, label, dict(zip("XYZ", values, strict=True)), times, holds)
        for name, values in (
            ("FocalLength", camera.focal_lengths),
            ("FocusDistance", camera.focus_distances),
        ):
            if np.ptp(values) > 1e-6 * values.max():
                self._animate(lens, name, name, {name: values}, times, holds)

    def add_switcher(self, numbers: Sequence[int]) -> None:
        """As MotionBuilder writes it. Sequencer makes a section of its Camera Cuts track from each key."""
        cuts, kind = self._sequence.cuts, "CameraSwitcher"
        values = np.array([numbers[camera] for camera in cuts.values()])
        switcher = self._add(
            "NodeAttribute",
            "NodeAttribute::Camera Switcher",
            f'Properties70: {{ P: "Camera Index", "Integer", "", "A+", {values[0]} }} Version: 101 '
            'Name: "Model::Camera Switcher" CameraId: 0 CameraName: 100 CameraIndexName:',
            kind,
        )
        hidden = 'P: "Show", "bool", "", "", 0 P: "DefaultAttributeIndex", "int", "Integer", "", 0'
        self._link(
            switcher,
            self._add("Model", "Model::Camera Switcher", f"Version: 232 Properties70: {{ {hidden} }}", kind),
        )
        name, holds = "Camera Index", np.ones(len(cuts), bool)
        self._animate(switcher, name, name, {name: values}, self._times[list(cuts)], holds, "Integer")

    def _animate(
        self,
        owner: int,
        name: str,
        label: str,
        channels: dict[str, Floats],
        times: np.ndarray,
        holds: np.ndarray,
        kind: str = "Number",
    ) -> None:
        firsts = " ".join(f'P: "d|{key}", "{kind}", "", "A", {values[0]}' for key, values in channels.items())
        node = self._add("AnimationCurveNode", f"AnimCurveNode::{label}", f"Properties70: {{ {firsts} }}")
        self._link(node, self._layer)
        self._link(node, owner, name)
        runs = np.flatnonzero(np.diff(holds, prepend=~holds[0]))  # of keys with the same flags
        for key, values in channels.items():
            arrays = {
                "KeyTime": times,
                "KeyValueFloat": values,
                "KeyAttrFlags": np.where(holds[runs], _CONSTANT, _LINEAR),
                "KeyAttrDataFloat": np.tile(_DEFAULT_TANGENTS, len(runs)),
                "KeyAttrRefCount": np.diff(runs, append=len(holds)),
            }
            body = " ".join(
                f"{k}: *{len(a)} {{ a: {','.join(map(str, a.tolist()))} }}" for k, a in arrays.items()
            )
            curve = self._add("AnimationCurve", "AnimCurve::", f"Default: {values[0]:f} KeyVer: 4008 {body}")
            self._link(curve, node, f"d|{key}")

    def _add(self, element: str, name: str, body: str, kind: str = "") -> int:
        number = next(self._ids)
        self._objects.append(f'{element}: {number}, "{name}", "{kind}" {{ {body} }}')
        return number

    def _link(self, child: int, parent: int, name: str = "") -> None:
        self._links.append(f'C: "OP", {child}, {parent}, "{name}"' if name else f'C: "OO", {child}, {parent}')


def _ticks(frame: int, rate: Fraction) -> int:
    return round(frame * _TICKS_PER_SECOND / rate)


def _full_name(name: str, kind: str) -> bytes:
    return f"{name}\x00\x01{kind}".encode()


def _count_objects(root: Element) -> None:
    """Autodesk's reader goes by these numbers."""
    definitions = next(below(root, b"Definitions"))
    counts = Counter(element.id for element in next(below(root, b"Objects")).elems)
    counts[b"GlobalSettings"] = 1
    for kind in counts.keys() - {element.props[0] for element in below(definitions, b"ObjectType")}:
        definitions.elems.extend(parse_text(b'ObjectType: "%s" { Count: 0 }' % kind).elems)
    for element in below(definitions, b"ObjectType"):
        next(below(element, b"Count")).props[0] = counts[element.props[0]]
    next(below(definitions, b"Count")).props[0] = counts.total()


def _set_properties(owner: Element, **values: int | bytes) -> None:
    for row in below(owner, b"Properties70", b"P"):
        if (name := row.props[0].decode()) in values:
            row.props[4] = values[name]
