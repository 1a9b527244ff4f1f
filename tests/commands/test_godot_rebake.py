"""Baking again into a Godot project, after Godot and its user have been at the files."""

import json
import shutil

import engines
import numpy as np
import pytest
from folders import append, substitute
from octaview.files.ownership import holds

pytestmark = pytest.mark.linux

NAME = "a #1 나무"
MATERIAL = f"res://used/{NAME}/godot/{NAME}.tres"
# Stands in for the Godot Imposter add-on's shader, and shows the values that it is given.
IMPOSTER_SHADER = """shader_type spatial;
render_mode unshaded;
uniform vec2 imposterFrames;
uniform float scale;
void vertex() { VERTEX *= scale; }
void fragment() { ALBEDO = vec3(imposterFrames / 8.0, 0.0); }
"""


def test_edited_files_survive_and_show_the_new_impostor(blender5, tmp_path):
    def bake(size, *folders):
        return blender5.run_script(engines.SCENES / "rebake.py", size, NAME, *folders)

    folder = tmp_path / "used" / NAME
    sidecar = folder / f"{NAME}.octaview.json"
    shader = tmp_path / "addons/Imposter/imposter/materials/shaders/ImpostorShader.gdshader"
    shader.parent.mkdir(parents=True)
    shader.write_text(IMPOSTER_SHADER)
    bake("small", tmp_path / "used")
    engines.run_godot(tmp_path, "--headless", "--import")
    shutil.copy(engines.SCENES / "customise.gd", tmp_path)
    engines.run_godot(tmp_path, "--headless", "--script", "customise.gd", "--", NAME)
    settings = folder / f"godot/{NAME}_albedo.png.import"
    substitute(settings, "mipmaps/limit=-1", "mipmaps/limit=9")
    assert not any(is_compressed for is_compressed, _ in engines.godot_maps(tmp_path, MATERIAL).values())
    append(folder / f"godot/{NAME}.gdshader", "// mine\n")
    append(folder / f"godot_imposter/{NAME}.tscn", '\n[node name="Mine" type="Node3D" parent="."]\n')
    edited = [folder / f"godot/{NAME}{end}" for end in ("_lod.tscn", ".tres", "_card.tres", ".gdshader")]
    edited.append(folder / f"godot_imposter/{NAME}.tscn")
    mine = [path.read_bytes() for path in edited]

    saved_again, written = f"godot/{NAME}.tscn", json.loads(sidecar.read_bytes())["written"]
    assert "unique_id" in (folder / saved_again).read_text() and holds(
        folder / saved_again, written[saved_again]
    )

    printed = bake("large", tmp_path / "used", tmp_path / "fresh")
    assert [path.read_bytes() for path in edited] == mine
    assert f"Kept your changes to godot/{NAME}_lod.tscn" in printed
    engines.run_godot(tmp_path, "--headless", "--import")
    assert "mipmaps/limit=9" in settings.read_text()
    assert all(is_compressed for is_compressed, _ in engines.godot_maps(tmp_path, MATERIAL).values())
    distance = json.loads(sidecar.read_bytes())["switch_distance"]

    def shot(root, scene, away, **more):
        place = {"size": [96, 96], "sun": [-1, 1, 1], "places": [[[0, 0, 0], [0, 0, 0], [1, 1, 1]]]}
        view = {"eye": [0, 9, away], "target": [0, 6, 0], "ortho": 5}  # the first bake's box is out of view
        return {**place, **view, "scene": f"res://{root}/{NAME}/{scene}", **more}

    shots = [
        shot("used", f"godot/{NAME}_lod.tscn", 1.1 * distance),
        shot("used", f"godot/{NAME}_lod.tscn", 0.9 * distance, target=[0, 2, 0], ortho=14),
        shot("fresh", f"godot/{NAME}.tscn", 1.1 * distance),
        shot("fresh", f"godot/{NAME}.tscn", 1.1 * distance, quality=0),
        *(shot(root, f"godot_imposter/{NAME}.tscn", 20) for root in ("used", "fresh")),
    ]
    (far, near, blend, nearest, *others), _ = engines.godot_shots(tmp_path, shots, "gl_compatibility")
    assert (far == nearest).all() and (far != blend).any()
    cone = far[far[..., 3] > 127]
    assert abs(len(cone) / (8 * (96 / 5) ** 2) - 1) < 0.15  # a triangle 4 wide and 4 high
    assert np.median(cone[:, 0]) > np.median(cone[:, 1]) + 60  # grey, but for its red glow
    assert abs((near[..., 3] > 127).sum() / (np.pi * (48 / 14) ** 2) - 1) < 0.25  # the user's ball alone
    assert (others[0] == others[1]).all() and others[0][..., 3].any()
