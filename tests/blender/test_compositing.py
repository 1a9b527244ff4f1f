"""Tracks for After Effects, Nuke and Fusion, read back and held to Blender's own projection."""

import math
from typing import NamedTuple

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from compositing_files import (
    Curve,
    fusion_input,
    nuke_curve,
    nuke_tracks,
    read_after_effects,
    read_fusion,
    read_nuke,
    tcl_list,
)
from mathutils import Vector
from numpy.testing import assert_allclose
from octaview import api
from octaview.errors import OctaviewError
from shots import add, add_camera, add_card, animate, assign, centre_of, link, rendered_coverage

SIZE, START = (320, 180), 11
CARD_CORNERS = [(-1, 1, 0), (1, 1, 0), (1, -1, 0), (-1, -1, 0)]  # clockwise from the upper left
programs = pytest.mark.parametrize("program", ["after-effects", "nuke", "fusion"])


class Pasted(NamedTuple):
    """A point or pin as its program has it."""

    corners: list  # the curves of x and y, clockwise from the upper left
    shows: Curve | None
    zero: int  # Blender's number for the program's frame 0
    scale: tuple
    origin: tuple

    def xy(self, frame):
        values = [[curve.at(frame - self.zero) for curve in corner[:2]] for corner in self.corners]
        return np.multiply(values, self.scale) + self.origin

    def is_on(self, frame):
        return self.shows is None or self.shows.at(frame - self.zero) > 0

    @property
    def keyed(self):
        return [frame + self.zero for frame in self.corners[0][0].keys]


def paste(program, text):
    if program == "after-effects":
        names = ["Upper Left #2", "Upper Right #3", "Lower Right #5", "Lower Left #4"]
        wanted = ["Transform/Position", *(f"Effects/Corner Pin #1/{name}" for name in names)]
        return [
            Pasted(
                [layer[n] for n in wanted if n in layer],
                layer.get("Transform/Opacity", [None])[0],
                START,
                (1, 1),
                (0, 0),
            )
            for layer in read_after_effects(text)[1]
        ]
    found = []
    if program == "nuke":
        for kind, knobs in read_nuke(text):
            if kind == "Tracker4":
                for row in nuke_tracks(knobs["tracks"]):
                    found.append(
                        [
                            [[nuke_curve(row["track_x"]), nuke_curve(row["track_y"])]],
                            nuke_curve(row["enable"]),
                        ]
                    )
            elif kind == "CornerPin2D":
                order = [knobs[f"from{n}"] for n in "1234"]
                assert order == ["0 0", "{width} 0", "{width} {height}", "0 {height}"]
                found.append([[list(map(nuke_curve, tcl_list(knobs[f"to{n}"]))) for n in "4321"], None])
            elif kind == "Multiply":
                found[-1][1] = nuke_curve(*tcl_list(knobs["value"]))
        return [Pasted(*each, 0, (1, -1), (0, SIZE[1])) for each in found]
    tools = read_fusion(text)
    for name, inputs in ((name, tool["Inputs"]) for name, tool in tools.items() if tool[""] == "Merge"):
        if "Center" in inputs:
            corners = [fusion_input(tools, name, "Center")]
        else:
            pin = inputs["Foreground"]["SourceOp"]
            resize = tools[tools[pin]["Inputs"]["Input"]["SourceOp"]]["Inputs"]
            assert (resize["Width"]["Value"], resize["Height"]["Value"]) == SIZE
            corners = [
                fusion_input(tools, pin, n) for n in ("TopLeft", "TopRight", "BottomRight", "BottomLeft")
            ]
        shows = fusion_input(tools, name, "Blend") if "Blend" in inputs else None
        found.append(Pasted(corners, shows, START, (SIZE[0], -SIZE[1]), (0, SIZE[1])))
    return found


def exported(program, objects, **options):
    return paste(program, api.project(objects, format=program, **options).text())


def truth(obj, frame, points=((0, 0, 0),)):
    scene = bpy.context.scene
    scene.frame_set(int(frame))
    shares = [world_to_camera_view(scene, scene.camera, obj.matrix_world @ Vector(point)) for point in points]
    return np.array([(x * SIZE[0], (1 - y) * SIZE[1]) for x, y, _ in shares])


def pin_xy(objects, **options):
    return np.array([frame.xy for frame in api.project(objects, points="pins", **options).frames])


@pytest.fixture(autouse=True)
def camera(scene):
    assign(scene, frame_start=START, frame_end=START + 8, frame_current=START)
    return add_camera(size=SIZE, shift_x=0.05)


@programs
def test_points_and_pins_land_on_blenders_pixels(scene, camera, program):
    assign(scene.render, pixel_aspect_x=2, fps=24, fps_base=1.001)
    animate(camera, "location", {11: (-1, -19, 0), 19: (2, -18, 1)})
    cards = [add_card("A", location=(1, 0, 0.5)), add_card("B", location=(-2, 3, 0))]
    animate(cards[0], "rotation_euler", {11: (1.5, 0.2, 0.3), 19: (1.2, 6, 3)})  # spins, and shows its back
    for kind, points in (("origins", [(0, 0, 0)]), ("pins", CARD_CORNERS)):
        for card, pasted in zip(cards, exported(program, cards, points=kind), strict=True):
            assert pasted.keyed == list(range(11, 20))
            for frame in pasted.keyed:
                assert pasted.is_on(frame)
                assert_allclose(pasted.xy(frame), truth(card, frame, points), atol=2e-3)


def test_a_point_is_the_centre_of_what_renders_there():
    card = add_card("Card", location=(1.03, 0, 0.51), scale=(0.2, 0.2, 0.2))
    found = [exported(program, [card])[0].xy(START)[0] for program in ("after-effects", "nuke", "fusion")]
    assert_allclose(found, [centre_of(rendered_coverage(16))] * 3, atol=0.05)


def test_each_program_is_told_the_rate_and_the_pixel_aspect(scene, tmp_path):
    assign(scene.render, pixel_aspect_x=2, fps=30, fps_base=1.001)
    track = api.project([add_card("Card")], output=tmp_path / "a.nk", points="pins", frame_offset=990)
    assert list(read_after_effects(track.text("after-effects"))[0].values()) == [29.97, *SIZE, 2, 2]
    assert paste("after-effects", track.text("after-effects"))[0].keyed[0] == START + 990
    (kind, root), (_, pin) = read_nuke((tmp_path / "a.nk").read_text())
    assert (kind, root["fps"], root["first_frame"], root["last_frame"]) == ("Root", "29.97", "1001", "1009")
    assert root["format"].split() == ["320", "180", "0", "0", "320", "180", "2"]
    assert min(nuke_curve(tcl_list(pin["to1"])[0]).keys) == 1001
    assert "Root" not in track.text()  # pasting must not change the user's project
    tools = read_fusion(track.text("fusion"))
    assert tools["Card_1Insert"]["Inputs"]["PixelAspect"]["Value"] == {1: 2, 2: 1}
    assert "29.97 fps" in tools["Card_1"]["Inputs"]["Comments"]["Value"]


@programs
@pytest.mark.parametrize(("kind", "lens"), [("origins", "PERSP"), ("origins", "ORTHO"), ("pins", "PERSP")])
def test_behind_the_camera_is_a_gap(camera, program, kind, lens):
    camera.data.type, card = lens, add_card("Card")
    behind = (11, 14, 15, 19)
    animate(card, "location", {f: (f - 15, -20 if f in behind else 0, 0) for f in range(11, 20)})
    if kind == "pins":  # one corner is enough
        animate(card, "location", {14: (0, -9.5, 0)})
        animate(
            card,
            "rotation_euler",
            {13: (math.pi / 2, 0, 0), 14: (math.pi / 2, 0, 1), 15: (math.pi / 2, 0, 0)},
        )
    (pasted,) = exported(program, [card], points=kind)
    assert pasted.keyed == [frame for frame in range(11, 20) if frame not in behind]
    assert pasted.keyed == [frame for frame in range(11, 20) if pasted.is_on(frame)]
    if program != "after-effects":  # whose text has no hold keys
        assert_allclose(pasted.xy(15.9), pasted.xy(13))
        assert_allclose(pasted.xy(16.5), (pasted.xy(16) + pasted.xy(17)) / 2)


@pytest.mark.parametrize("program", ["nuke", "fusion"])
def test_nothing_slides_through_a_cut(scene, camera, program):
    other, empty = add_camera("Other", lens=20), link("Empty", location=(1, 0, 1))
    for frame, each in ((11, camera), (15, other)):
        scene.timeline_markers.new("", frame=frame).camera = each
    (pasted,) = exported(program, [empty])
    assert_allclose([pasted.xy(14.9), pasted.xy(15)], [truth(empty, 14), truth(empty, 15)], atol=2e-3)


@programs
def test_what_comes_and_goes_keeps_its_track(program):
    early, late = add("cube", "A", location=(-2, 0, 0)), add("cube", "B", location=(2, 0, 0))
    animate(early, "hide_render", {11: False, 14: True})
    add("cube", "Behind", location=(0, -30, 0))
    track = api.project(everything=True, format=program)
    first, second = paste(program, track.text())
    assert (first.keyed, first.is_on(14), len(second.keyed)) == ([11, 12, 13], False, 9)
    assert_allclose(second.xy(19), truth(late, 19), atol=2e-3)
    assert any("Left out" in note and "'Behind'" in note for note in track.notes)
    with pytest.raises(OctaviewError, match="nothing to track"):
        api.project(["Behind"], format=program)


def test_names_stay_text():
    names = ['[exit] $env(HOME) {a" \\', "} \t\n]] os.exit() --", "end", "END", "나무", "1", "<img>"]
    cards = [add_card(name) for name in names]
    for kind in ("origins", "pins"):
        track = api.project(cards, points=kind, format="after-effects")
        assert [len(paste(p, track.text(p))) for p in ("after-effects", "nuke", "fusion")] == [len(names)] * 3
        assert not set("[]$<") & set(track.text("nuke")) and "나무" in track.text("nuke")
        merges = [tool for tool in read_fusion(track.text("fusion")).values() if tool[""] == "Merge"]
        assert merges[0]["Inputs"]["Comments"]["Value"].startswith(names[0] + "\n")
        assert all(name.isascii() and name.isidentifier() for name in read_fusion(track.text("fusion")))


@pytest.mark.parametrize(
    "pose",
    [
        {"rotation_euler": (math.pi / 2, math.pi / 2, 0)},
        {"rotation_euler": (-math.pi / 2, 0, 0)},
        {"scale": (-1, 1, 1)},
    ],
)
def test_a_pin_is_upright_however_the_plane_was_turned(pose):
    upright, card = truth(add_card("Plain"), START, CARD_CORNERS), add_card("Card")
    assign(card, **pose)
    assert_allclose(pin_xy([card])[0], upright, atol=1e-3)
    assert_allclose(pin_xy([card], pin_order="own")[0], truth(card, START, CARD_CORNERS), atol=1e-3)


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_screen_first_seen_from_behind_is_not_mirrored(mirror):
    card = add_card("Card", scale=(mirror, 1, 1))
    animate(card, "rotation_euler", {11: (math.pi / 2, 0, math.pi), 19: (math.pi / 2, 0, 0)})
    corners = np.multiply(CARD_CORNERS, (mirror, 1, 1))
    assert_allclose(pin_xy([card], frames="all")[-1], truth(card, 19, corners), atol=1e-3)


@pytest.mark.parametrize("shape", ["grid", "triangles", "rounded", "trapezium"])
def test_a_pin_finds_the_corners_of_a_flat_mesh_and_follows_them(shape):
    card = add("grid" if shape in ("grid", "trapezium") else "plane", "Card", rotation_euler=(1.4, 0.1, 0.3))
    corners = np.array(CARD_CORNERS, float)
    if shape == "triangles":
        card.modifiers.new("", "TRIANGULATE")
    elif shape == "rounded":
        assign(card.modifiers.new("", "BEVEL"), affect="VERTICES", width=0.3, segments=4)
    elif shape == "trapezium":
        for vertex in card.data.vertices:
            vertex.co.x *= 1 + vertex.co.y / 4
        corners[:, 0] *= 1 + corners[:, 1] / 4
    lift = card.modifiers.new("", "DISPLACE")
    assign(lift, direction="Z", mid_level=0)
    animate(lift, "strength", {11: 0, 19: 1})
    for card.hide_render in (False, True):
        found = pin_xy([card], frames="all")
        assert_allclose(
            found[[0, -1]], [truth(card, 11, corners), truth(card, 19, corners + (0, 0, 1))], atol=1e-2
        )


def test_four_empties_make_a_pin_in_any_order(scene):
    card = add_card("Card", location=(1, 0, 0))
    animate(card, "rotation_euler", {11: (1.5, 0, 0), 19: (1.5, 3, 0)})
    empties = [
        link(name, parent=card, location=CARD_CORNERS[n])
        for name, n in zip("ABCD", (2, 0, 1, 3), strict=True)
    ]
    expected = [truth(card, frame, CARD_CORNERS) for frame in range(11, 20)]
    collection = bpy.data.collections.new("Sign")
    scene.collection.children.link(collection)
    for empty in empties:
        collection.objects.link(empty)
        empty.select_set(True)
    empties[0].hide_render = True
    for chosen in (empties, ["Sign"], None):
        assert_allclose(pin_xy(chosen, frames="all"), expected, atol=1e-3)
    assert_allclose(pin_xy(empties, pin_order="own")[0], expected[-1][[2, 0, 1, 3]], atol=1e-3)
    assert api.project(["Sign"], points="pins").rows()[0]["name"] == "Sign/upper-left"


def test_what_makes_no_pin_is_refused(camera):
    growing = add_card("Growing")
    animate(growing.modifiers.new("", "ARRAY"), "count", {11: 1, 19: 3})
    for chosen, message in (
        ([add("cube", "Box")], "'Box' is not flat"),
        ([link(name) for name in "ABC"], "four empties, not 3"),
        ([growing], "gains or loses vertices"),
        ([camera], "choose a flat"),
        (None, "Nothing to pin"),
    ):
        with pytest.raises(OctaviewError, match=message):
            api.project(chosen, points="pins", format="nuke")


def test_the_panel_takes_the_whole_shot_unless_told_otherwise(scene, tmp_path):
    add_card("Card").select_set(True)
    panel = scene.octaview_screen
    assign(panel, points="pins", format="fusion")
    assert panel.span == "SCENE"
    bpy.ops.octaview.save_positions(filepath=str(tmp_path / "pin"))
    assert len(paste("fusion", (tmp_path / "pin.setting").read_text())[0].keyed) == 9
    assign(panel, span="CURRENT", format="nuke")
    bpy.ops.octaview.project(text_block="Pin")
    assert paste("nuke", bpy.data.texts["Pin"].as_string())[0].keyed == [START]
