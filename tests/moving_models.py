"""Models that move, and sprite sheets read back as a game would."""

import json

import bpy
import models
import numpy as np
from mathutils import Matrix
from octaview.blender import compat
from octaview.blender.arrays import read_pixels

RED, GREEN = (0.8, 0.05, 0.05), (0.05, 0.8, 0.05)


def box(name, colour, location, scale):
    obj = models.add(material=models.paint(colour))
    obj.name = name
    obj.data.transform(Matrix.LocRotScale(location, None, scale))
    return obj


def keyed(owner, path, keys):
    for frame, value in keys.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)
    data = owner.id_data.animation_data
    for curve in compat.action_curves(data.action, compat.slot_of(data)):
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"


def shelve(block, name):
    """Name its action, and leave it with none."""
    action = block.animation_data.action
    action.name, action.use_fake_user, block.animation_data.action = name, True, None
    return action


def signal():
    """A red post with a green arm. 'Wave' loops in 8 frames, 'Walk' too but 2 along x, 'Drop' ends low."""
    rig = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, height in (("root", 0), ("arm", 2)):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = (0, 0, height), (0, 1, height)
    bone.parent = rig.data.edit_bones["root"]
    bpy.ops.object.mode_set(mode="OBJECT")
    for obj in (
        box("root", RED, (0, 0, 0.7), (0.17, 0.23, 0.7)),
        box("arm", GREEN, (0.5, 0, 2), (0.5, 0.1, 0.1)),
    ):
        obj.parent = rig
        obj.vertex_groups.new(name=obj.name).add(range(8), 1, "REPLACE")
        obj.modifiers.new("Rig", "ARMATURE").object = rig
    root, arm = rig.pose.bones
    arm.rotation_mode = "XYZ"
    swing = {1: (0, 0, 0), 5: (0, -1.2, 0), 9: (0, 0, 0)}
    keyed(arm, "rotation_euler", {1: (0, 0, 0), 5: (0, 0.5, 0)})
    shelve(rig, "Drop")
    keyed(arm, "rotation_euler", swing)
    shelve(rig, "Wave")
    keyed(arm, "rotation_euler", swing)
    keyed(root, "location", {1: (0, 0, 0), 9: (2, 0, 0)})
    rig.animation_data.action.name = "Walk"
    bpy.context.scene.frame_set(4)
    return rig


class Sheet:
    def __init__(self, path):
        self.content = json.loads(path.read_bytes())
        self.meta = self.content["meta"]
        self.ours = self.meta["octaview"]
        self.pixels = picture(path.with_name(self.meta["image"]))

    def frames(self, animation):
        return [self.content["frames"][key] for key in self.content["animations"][animation]]

    def cells(self, animation, pixels=None):
        """(poses, h, w, 4), untrimmed."""
        pixels, cells = self.pixels if pixels is None else pixels, []
        for frame in self.frames(animation):
            (x, y, w, h), (left, top, *_) = frame["frame"].values(), frame["spriteSourceSize"].values()
            cells.append(np.zeros((frame["sourceSize"]["h"], frame["sourceSize"]["w"], 4)))
            cells[-1][top : top + h, left : left + w] = pixels[y : y + h, x : x + w]
        return np.array(cells)

    def anchor(self, animation):
        frame = self.frames(animation)[0]
        return np.multiply(list(frame["anchor"].values()), list(frame["sourceSize"].values()))


def picture(path):
    """From 0 to 1, as stored, top row first."""
    image = bpy.data.images.load(str(path))
    image.alpha_mode = "CHANNEL_PACKED"
    pixels = read_pixels(image)[::-1].copy()
    bpy.data.images.remove(image)
    return pixels


def centres(cells, channel):
    """(poses, 2): the centre of what is mostly that colour."""
    weights = cells[..., 3] * (cells[..., :3].argmax(-1) == channel)
    rows, columns = np.indices(weights.shape[1:]) + 0.5
    return (
        np.stack([(weights * each).sum((1, 2)) for each in (columns, rows)], 1) / weights.sum((1, 2))[:, None]
    )
