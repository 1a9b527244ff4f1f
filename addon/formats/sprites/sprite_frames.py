"""A sheet as Godot's SpriteFrames resource."""

from __future__ import annotations

import json

from .sheet import Cell, Pair, Sheet

_NEAREST = 1


def encode_sprite_frames(sheet: Sheet) -> bytes:
    """Each frame has the pivot at its centre, so a centred AnimatedSprite2D needs no offset."""
    sections = ['[gd_resource type="SpriteFrames" format=3]', _picture("sheet", sheet.image)]
    atlas = 'ExtResource("sheet")'
    if sheet.has_normals or sheet.is_pixel_art:
        canvas = ['[sub_resource type="CanvasTexture" id="canvas"]', f"diffuse_texture = {atlas}"]
        if sheet.has_normals:
            sections.append(_picture("normals", sheet.normal_image))
            canvas.append('normal_texture = ExtResource("normals")')
        if sheet.is_pixel_art:
            canvas.append(f"texture_filter = {_NEAREST}")
        sections.append("\n".join(canvas))
        atlas = 'SubResource("canvas")'
    animations = []
    for name, action, view in sheet.animations():
        frames = []
        for cell in action.cells[view]:
            key = f"cell_{len(sections)}"
            sections.append(
                f'[sub_resource type="AtlasTexture" id="{key}"]\natlas = {atlas}\n'
                f"region = Rect2{(*cell.place, *cell.size)}\n"
                f"margin = Rect2{_margin(cell, sheet.anchors[view], sheet.cell_size)}"
            )
            frames.append(f'{{\n"duration": 1.0,\n"texture": SubResource("{key}")\n}}')
        animations.append(
            f'{{\n"frames": [{", ".join(frames)}],\n"loop": {json.dumps(action.clip.loop)},\n'
            f'"name": &{_quoted(name)},\n"speed": {round(action.clip.fps, 2)}\n}}'
        )
    sections.append(f"[resource]\nanimations = [{', '.join(animations)}]\n")
    return "\n\n".join(sections).encode(errors="replace")


def _picture(key: str, file: str) -> str:
    return f'[ext_resource type="Texture2D" path={_quoted(file)} id="{key}"]'


def _margin(cell: Cell, anchor: Pair, cell_size: Pair) -> tuple[int, ...]:
    """The room before the picture, and the room in all."""
    x, y = (max(at, side - at) for at, side in zip(anchor, cell_size, strict=True))
    return x + cell.corner[0], y + cell.corner[1], 2 * x - cell.size[0], 2 * y - cell.size[1]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
