"""What Unreal's Sequencer makes of a binary FBX, by the rules in its sources."""

import struct
import zlib
from typing import NamedTuple

import numpy as np
from compositing_files import Curve
from octaview.core import View

_NUMBERS = {"Y": "h", "B": "?", "C": "b", "I": "i", "F": "f", "D": "d", "L": "q"}


class Node(NamedTuple):
    kind: str
    values: list
    children: list

    def all(self, kind):
        return [child for child in self.children if child.kind == kind]

    def one(self, kind):
        (found,) = self.all(kind)
        return found

    @property
    def properties(self):
        return {row.values[0]: row.values[-1] for table in self.all("Properties70") for row in table.children}


def read_fbx(path):
    data, at = path.read_bytes(), 27

    def take(layout):
        nonlocal at
        at += struct.calcsize("<" + layout)
        return struct.unpack_from("<" + layout, data, at - struct.calcsize("<" + layout))

    def value():
        kind = take("c")[0].decode()
        if kind in _NUMBERS:
            return take(_NUMBERS[kind])[0]
        if kind in "SR":
            return take(f"{take('I')[0]}s")[0].decode(errors="replace")
        count, is_packed, size = take("III")
        (raw,) = take(f"{size}s")
        return struct.unpack(f"<{count}{_NUMBERS[kind.upper()]}", zlib.decompress(raw) if is_packed else raw)

    def node():
        end, count, _, length = take("IIIB")
        if not end:
            return None
        found = Node(take(f"{length}s")[0].decode(), [value() for _ in range(count)], [])
        while at < end and (child := node()):
            found.children.append(child)
        return found

    assert data.startswith(b"Kaydara FBX Binary") and struct.unpack_from("<I", data, 23) == (7400,)
    return Node("", [], list(iter(node, None)))


class Sequence:
    """With a display rate of `fps`."""

    def __init__(self, path, fps):
        self.root, self._fps = read_fbx(path), fps
        self.settings = self.root.one("GlobalSettings").properties
        # Anything else would be converted, which this does not do.
        axes = [
            self.settings[f"{axis}Axis{sign}"] for axis in ("Up", "Front", "Coord") for sign in ("", "Sign")
        ]
        assert (axes, self.settings["UnitScaleFactor"]) == ([2, 1, 1, -1, 0, 1], 1)
        self._objects = {node.values[0]: node for node in self.root.one("Objects").children}
        self._links = [link.values[1:] for link in self.root.one("Connections").children]
        self.cameras = [node for node in self._under(0) if node.values[2] == "Camera"]
        self.names = [camera.values[1].partition("\0")[0] for camera in self.cameras]
        switchers = (
            n for n in self._objects.values() if (n.kind, n.values[2]) == ("NodeAttribute", "CameraSwitcher")
        )
        self.cuts = next((self._curves(node, "Camera Index")[0] for node in switchers), None)

    def _under(self, number, *name):
        return [self._objects[child] for child, *parent in self._links if parent == [number, *name]]

    def _curves(self, owner, name):
        curves = []
        for node in self._under(owner.values[0], name):
            for channel in node.properties:
                for curve in self._under(node.values[0], channel):
                    times, values, flags, counts = (
                        curve.one(f"Key{part}").values[0]
                        for part in ("Time", "ValueFloat", "AttrFlags", "AttrRefCount")
                    )
                    frames = [round(time / 46186158000 * self._fps, 4) for time in times]
                    held = (
                        frame
                        for frame, flag in zip(frames, np.repeat(flags, counts), strict=True)
                        if flag & 0x102 == 2
                    )
                    curves.append(Curve(dict(zip(frames, values, strict=True)), frozenset(held)))
        return curves

    def camera(self, frame):
        return self.cameras[int(self.cuts.at(frame)) - 1 if self.cuts else 0]

    def lens(self, frame, name):
        (lens,) = self._under(self.camera(frame).values[0])
        return next((curve.at(frame) for curve in self._curves(lens, name)), lens.properties.get(name, 0))

    def view(self, frame, size, sensor_offsets=(0, 0)):
        """Of Unreal's world. The offsets are typed in by the user, in millimetres."""
        place, (roll, pitch, yaw) = (
            [curve.at(frame) for curve in self._curves(self.camera(frame), f"Lcl {name}")]
            for name in ("Translation", "Rotation")
        )
        # The importer turns a camera by a roll of -90 degrees.
        width, height = (25.4 * self.lens(frame, name) for name in ("FilmWidth", "FilmHeight"))
        return View.from_unreal(
            np.multiply(place, (1, -1, 1)),
            (-pitch, -yaw, roll - 90),
            2 * np.degrees(np.arctan(width / 2 / self.lens(frame, "FocalLength"))),
            (0, 0, *size),
            width / height,
            constrain_aspect=True,
            ortho_width=self.lens(frame, "OrthoZoom") if self.lens(frame, "CameraProjectionType") else None,
            off_center=np.divide(sensor_offsets, (width / 2, height / 2)),
        )
