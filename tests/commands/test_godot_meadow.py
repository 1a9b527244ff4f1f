"""Godot's prefab and scatter: the light, the cross-fade, the controls and the draw calls."""

import itertools
import json
import shutil

import engines
import godot_light
import numpy as np
import pytest
from engine_cases import AS_BAKED, iou
from lit_match import match
from octaview.core.colour import srgb_to_linear
from octaview.formats.impostor.sidecar import read_sidecar

pytestmark = pytest.mark.linux

SET, CRATES = "res://some/meadow/", "res://Crates/Crates"
TREE, CONE, SCATTER = f"{SET}Tree", f"{SET}Cone", f"{SET}meadow_scatter.tscn"
MESH_ONLY, IMPOSTOR_ONLY = {"distance": 1000}, {"distance": 1}
# The camera's distance over the switch's, and the impostor's share there.
FADE = {0.85: 0, 0.95: 0.25, 1.0: 0.5, 1.05: 0.75, 1.15: 1}
CONTROLS = {
    "tint": {"tint": [0.5, 0.7, 1]},
    "brightness": {"brightness": 0.5},
    "variation": {"variation": 1},
    "sway": {"sway": 0.2},
    "alpha_cutoff": {"alpha_cutoff": 0.9},
}
# From well before the switch to well after it, each with its own turn and size.
ROW = [[[n % 4 * 3 - 4.5, 0, -7 * n], [0, n, 0], [0.9 + 0.1 * (n % 3)] * 3] for n in range(8)]
ALONG_ROW = {"size": [256, 160], "eye": [0, 12, 14], "target": [0, 0, -14], "fov": 40, "sun": [-1, 1, 1]}


@pytest.fixture(scope="module")
def bakes(blender5, tmp_path_factory):
    folder = tmp_path_factory.mktemp("meadow")
    blender5.run_script(engines.SCENES / "make_godot_meadow.py", folder)
    return folder


@pytest.fixture(scope="module")
def project(bakes):
    shutil.copytree(bakes / "meadow/godot", bakes / "project/some/meadow")
    shutil.copytree(bakes / "Crates/godot", bakes / "project/Crates")
    engines.run_godot(bakes / "project", "--headless", "--import")
    return bakes / "project"


def light_shots(tree):
    cases = {light: godot_light.shot(tree, light) for light in godot_light.LIGHTS}
    beside = cases["beside"]
    lamp = (8 * np.array(beside["sun"]) + beside["target"]).tolist()
    cases |= {
        "no shadows": {**beside, "shadows": False},
        "beyond shadows": {**beside, "shadow_reach": 0.7 * tree.switch_distance},
        "lamp": {**beside, "lamp": True, "sun": lamp},
        "shadow": godot_light.shadow_shot(tree),
    }
    for name, shot in cases.items():
        yield (name, "standard"), {**shot, "scene": f"{TREE}_mesh.glb"}
        yield (name, "impostor"), {**shot, "scene": f"{TREE}.tscn"}
    for name in ("beside", "overcast", "shadow"):
        yield (name, "mesh"), {**cases[name], "scene": f"{TREE}_lod.tscn", **MESH_ONLY}


def narrow(shot):
    """The same picture at less cost, with other shadows."""
    return {**shot, "size": [shot["crop"]] * 2, "splits": 0, "shadow_size": 1024}


def fade_shots(cone):
    view = {**narrow(godot_light.shot(cone, "front")), "scene": f"{CONE}_lod.tscn"}
    shadow = {**narrow(godot_light.shadow_shot(cone)), "scene": f"{CONE}_lod.tscn"}
    for away in FADE:
        for name, shot in (("fade", view), ("fading shadow", shadow)):
            at = {**shot, "distance": cone.switch_distance / away}
            yield (name, away, "both"), at
            yield (name, away, "impostor"), {**at, "hidden": "Mesh"}
    for away in (0.85, 1.15):
        twice = {key: [2 * part for part in view[key]] for key in ("eye", "target")}
        yield (
            ("twice the size", away),
            {**view, **twice, "scale": 2, "distance": cone.switch_distance / away, "hidden": "Mesh"},
        )
    yield "another model", {**view, **MESH_ONLY, "model": f"{CRATES}_mesh.glb"}


def control_shots(tree, crates):
    view = {**narrow(godot_light.shot(tree, "front")), "scene": f"{TREE}_lod.tscn", "shadows": False}
    view["places"] = [[[0.2, 0, 0], *AS_BAKED[1:]]]  # at the origin, variation and sway start from nothing
    for name, values in {"untouched": {}, **CONTROLS}.items():
        for kind, only in (("mesh", MESH_ONLY), ("impostor", IMPOSTOR_ONLY)):
            yield (name, kind), {**view, **only, "materials": {f"{TREE}.tres": values}}
    overcast = {**narrow(godot_light.shot(crates, "overcast")), "scene": f"{CRATES}.tscn"}
    for strength in (0, 1):
        yield (
            ("occlusion", strength),
            {**overcast, "materials": {f"{CRATES}.tres": {"occlusion_strength": strength}}},
        )


def scatter_shots():
    kinds = [f"{CONE}_lod.tscn", f"{TREE}_lod.tscn", f"{CRATES}_lod.tscn"]
    materials = {f"{TREE}.tres": {"tint": [1, 0.6, 0.3], "sway": 0.1}, f"{CONE}.tres": {"variation": 1}}
    row = {**ALONG_ROW, "places": ROW, "species": [n % 3 for n in range(len(ROW))], "materials": materials}
    yield "placed", {**row, "scene": SCATTER, "plants": kinds, "scatter": {}}
    yield "prefabs", {**row, "scenes": kinds}
    above = {"size": [96, 96], "eye": [0, 900, 1], "target": [0, 0, 0], "sun": [-1, 1, 1], "scene": SCATTER}
    field = {"size": [400, 400], "chunk_size": 200, "count": 400}
    yield "100,000", {**above, "size": [8, 8], "scatter": {**field, "count": 100_000}}
    yield "two folders", {**above, "plants": kinds, "scatter": field}


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(each, marks=[] if each == "gl_compatibility" else pytest.mark.slow)
        for each in godot_light.METHODS
    ],
)
def drawn(request, bakes, project):
    """Each shot's picture and counts, by its name. One Godot draws them all, as its start takes longest."""
    tree, cone, crates = (
        read_sidecar(bakes / f"{name}.octaview.json")
        for name in ("meadow/Tree", "meadow/Cone", "Crates/Crates")
    )
    shots = dict([*light_shots(tree), *fade_shots(cone), *control_shots(tree, crates), *scatter_shots()])
    pictures, _ = engines.godot_shots(project, list(shots.values()), request.param)
    counts = {name: engines.godot_counts(project, index) for index, name in enumerate(shots)}
    return {**dict(zip(shots, pictures, strict=True)), "counts": counts}


def covered(picture):
    return picture[..., 3] > 127


def colour_of(picture):
    return srgb_to_linear(picture[covered(picture), :3] / 255).mean(0)


def test_every_folder_has_the_same_shaders_and_scripts(bakes):
    ours, theirs = (
        {path.name.removeprefix(name): path.read_bytes() for path in (bakes / name / "godot").glob("*.gd*")}
        for name in ("meadow", "Crates")
    )
    assert ours == theirs and {".gdshader", "octaview_scatter.gd"} <= ours.keys()


@pytest.mark.parametrize("light", [*godot_light.LIGHTS, "no shadows", "beyond shadows", "lamp"])
def test_the_impostor_is_lit_as_its_mesh(drawn, light):
    found = match(drawn[light, "standard"], drawn[light, "impostor"])
    assert abs(found.brightness - 1) < 0.15 and abs(found.area - 1) < 0.08 and found.shade < 0.4, str(found)


def test_the_crown_is_shaded_where_the_meshs_is_and_only_then(drawn):
    for light, other in itertools.permutations(["beside", "low", "high", "no shadows"], 2):
        same, different = (
            match(drawn[light, "standard"], drawn[each, "impostor"]) for each in (light, other)
        )
        assert same.shade < different.shade, (light, other)


def test_the_impostor_casts_its_meshs_shadow(drawn):
    light, overlap = godot_light.shadow_match(drawn["shadow", "standard"], drawn["shadow", "impostor"])
    assert abs(light - 1) < 0.1 and overlap > 0.8


@pytest.mark.slow
def test_fine_leaves_keep_their_shadow_up_to_the_switch(blender5, tmp_path):
    blender5.run_script(engines.SCENES / "make_fine_leaves.py", tmp_path)
    shutil.copytree(tmp_path / "Bush/godot", tmp_path / "project/Bush")
    shot = godot_light.shadow_shot(read_sidecar(tmp_path / "Bush/Bush.octaview.json"))
    shots = [{**shot, "scene": "res://Bush/Bush_lod.tscn", **only} for only in (MESH_ONLY, IMPOSTOR_ONLY)]
    pictures, _ = engines.godot_shots(tmp_path / "project", shots, "gl_compatibility")
    assert godot_light.shadow_match(*pictures)[0] == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("name", ["beside", "overcast"])
def test_the_near_mesh_looks_as_with_standard_materials(drawn, name):
    assert np.abs(drawn[name, "mesh"].astype(int) - drawn[name, "standard"]).mean() < 0.2


def test_the_near_meshs_shadow_is_a_standard_materials_but_thins_less(drawn):
    light, overlap = godot_light.shadow_match(drawn["shadow", "standard"], drawn["shadow", "mesh"])
    assert 1.01 < light < 1.08 and overlap > 0.9


def test_mesh_and_impostor_share_the_pixels(drawn):
    whole = covered(drawn["fade", 0.85, "both"]).sum()
    assert whole > 500
    for away, share in FADE.items():
        assert covered(drawn["fade", away, "both"]).sum() / whole == pytest.approx(1, abs=0.05)
        assert covered(drawn["fade", away, "impostor"]).sum() / whole == pytest.approx(share, abs=0.05)


def test_mesh_and_impostor_share_the_shadow(drawn, request):
    is_known = request.node.callspec.params["drawn"] != "gl_compatibility"
    reason = "a shadow ten texels long loses 15% of its area"
    request.applymarker(pytest.mark.xfail(is_known, strict=True, reason=reason))
    shadow = godot_light.shadow_in(drawn["fading shadow", 0.85, "both"]).sum()
    assert shadow > 50
    both, alone = (
        [godot_light.shadow_in(drawn["fading shadow", away, kind]).sum() / shadow for away in FADE]
        for kind in ("both", "impostor")
    )
    assert both == pytest.approx([1] * len(FADE), abs=0.1)
    assert alone[0] < 0.02 and min(np.diff(alone)) > 0.05


def test_the_fade_is_no_further_from_the_mesh_than_the_impostor_is(drawn):
    shades = [match(drawn["fade", 0.85, "both"], drawn["fade", away, "both"]).shade for away in FADE]
    assert max(shades) < shades[-1] + 0.01


def test_a_larger_prefab_switches_further_off(drawn):
    assert not covered(drawn["twice the size", 0.85]).any()
    assert iou(covered(drawn["twice the size", 1.15]), covered(drawn["fade", 1.15, "both"])) > 0.98


def test_a_prefab_takes_another_model(drawn):
    assert colour_of(drawn["another model"]).argmax() == 2


@pytest.mark.parametrize("control", ["tint", "brightness", "variation"])
def test_a_colour_control_acts_on_both_alike(drawn, control):
    near, far = (
        colour_of(drawn[control, kind]) / colour_of(drawn["untouched", kind]) for kind in ("mesh", "impostor")
    )
    assert np.abs(near - 1).max() > 0.1 and far == pytest.approx(near, abs=0.04)


def test_the_wind_leans_both_alike(drawn):
    near, far = (
        np.nonzero(covered(drawn["sway", kind]))[1].mean()
        - np.nonzero(covered(drawn["untouched", kind]))[1].mean()
        for kind in ("mesh", "impostor")
    )
    assert abs(near) > 1.5 and far == pytest.approx(near, abs=0.5)


@pytest.mark.parametrize("kind", ["mesh", "impostor"])
def test_a_higher_cutoff_is_thinner(drawn, kind):
    assert 0.5 < match(drawn["untouched", kind], drawn["alpha_cutoff", kind]).area < 0.95


def test_occlusion_can_be_turned_off(drawn):
    assert match(drawn["occlusion", 1], drawn["occlusion", 0]).brightness > 1.03


def test_a_scatter_looks_as_its_prefabs_do(drawn):
    wrong = np.abs(drawn["placed"].astype(int) - drawn["prefabs"]).max(2) > 8
    assert covered(drawn["prefabs"]).sum() > 1500 and wrong.sum() < 15


def test_the_far_plants_of_a_set_take_one_draw_call_for_each_chunk(drawn):
    counts = drawn["counts"]
    assert (counts["100,000"]["draw_calls"], counts["100,000"]["primitives"]) == (4, 6 * 100_000)
    assert counts["two folders"]["draw_calls"] == 8


def test_plants_are_sown_on_the_ground(project):
    shutil.copy(engines.SCENES / "sow.gd", project)
    printed = engines.run_godot(project, "--headless", "--script", "sow.gd", "--", SCATTER)
    first, again, mapped = map(np.array, json.loads(printed.partition("sown ")[2].splitlines()[0]))
    for x, y, z, *_ in (first.T, mapped.T):
        assert len(x) == 600 and np.abs([x, z]).max() <= 50
        assert y == pytest.approx(np.interp(x, [-50, -30, 50], [0, 20, 0]), abs=0.01)
    assert (first == again).all() and first[:, 0].min() >= -30 and first[:, 4] == pytest.approx(1)
    assert first[:, 3].mean() == pytest.approx(0.25, abs=0.06)
    assert mapped[:, 2].min() >= 0 and set(mapped[:, 4].round(2)) == {0.71, 0.97}
