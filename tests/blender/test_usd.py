"""USD, which only blender.org's builds read."""

import zipfile

import bpy
import models
import numpy as np
import pytest
from atlases import srgb
from library_assets import save_picture
from octaview.blender import compat
from usd_texts import ARCS, bringing, composed, layer, material_x, square, textured

RED, GREEN, BLUE = (1, 0, 0), (0, 1, 0), (0, 0, 1)
CENTRE, LEFT, RIGHT = (0, 0, 0), (-0.5, 0, 0), (0.5, 0, 0)
reads_usd = pytest.mark.skipif(not compat.HAS_USD, reason="this Blender reads no USD")
has_library = pytest.mark.skipif(not compat.has_usd_library(), reason="this Blender has no pxr")


def plain(path, colour):
    return save_picture(path, np.full((4, 4, 4), (*colour, 1.0)))


def colour(baked, point=CENTRE):
    return tuple(baked.albedo[baked.at(point)][:3].round(1))


def card(path, texture):
    return layer(path, square(material="Paint"), textured(texture))


def shown(colour):
    return f"color3f[] primvars:displayColor = [{colour}]"


@pytest.mark.skipif(compat.HAS_USD, reason="this Blender reads USD")
def test_a_build_without_it_says_so(tmp_path, refused):
    refused(layer(tmp_path / "sign.usda", square()), "built without USD")


@reads_usd
@pytest.mark.parametrize("suffix", [".usda", ".usdc", ".usdz"])
def test_what_blender_exports_keeps_its_texture_and_size(tmp_path, front, suffix):
    picture = bpy.data.images.load(str(plain(tmp_path / "bark.png", GREEN)))
    models.add("card", material=models.material(lambda nodes: nodes.TexImage(image=picture)))
    path = tmp_path / f"source/oak{suffix}"
    path.parent.mkdir()
    bpy.ops.wm.usd_export(filepath=str(path))
    before = sorted(path.parent.rglob("*"))
    baked = front(path)
    assert colour(baked) == GREEN and baked.area() == pytest.approx(4, rel=0.1)
    assert sorted(path.parent.rglob("*")) == before


@reads_usd
def test_a_package_is_current_until_it_changes_and_shows_its_own_texture(tmp_path, run, front):
    path = tmp_path / "oak.usdz"
    for paint in (GREEN, RED):  # under one name, as in a library of them
        with zipfile.ZipFile(path, "w") as package:
            package.write(card(tmp_path / "parts/oak.usda", "0/bark.png"), "oak.usda")
            package.write(plain(tmp_path / "parts/paint.png", paint), "0/bark.png")
        assert colour(front(path)) == paint
        assert run(path, layout="ring", views=1, size=32)[0].status == "current"


@reads_usd
@pytest.mark.skipif(not (compat.CONVERTS_USD_UNITS or compat.has_usd_library()), reason="units are unknown")
def test_centimetres_become_metres(tmp_path, front):
    baked = front(layer(tmp_path / "sign.usda", square(left=-100, size=200), units=0.01))
    assert baked.area() == pytest.approx(4, rel=0.1)


@reads_usd
def test_a_display_colour_shows_where_there_is_no_material_and_other_colours_do_not(tmp_path, front):
    mask = f'color3f[] primvars:amount = {[RED] * 4} (\ninterpolation = "vertex"\n)\n'
    plain(tmp_path / "bark.png", BLUE)
    squares = square("A", -1, 1, more=mask + shown(GREEN)), square("B", 0, 1, "Paint", shown(GREEN))
    baked = front(layer(tmp_path / "sign.usda", *squares, textured("./bark.png")))
    assert [colour(baked, LEFT), colour(baked, RIGHT)] == [GREEN, BLUE]


@reads_usd
@pytest.mark.parametrize("arc", ARCS)
def test_a_change_in_a_layer_or_its_texture_bakes_again(tmp_path, run, front, arc):
    path = composed(tmp_path / "oak.usda", arc, "./part.usda")
    card(tmp_path / "part.usda", "./maps/bark.png")
    for paint in (GREEN, RED):
        plain(tmp_path / "maps/bark.png", paint)
        assert colour(front(path)) == paint
    assert run(path, layout="ring", views=1, size=32)[0].status == "current"
    layer(tmp_path / "part.usda", square(more=shown(BLUE)))
    assert colour(front(path)) == BLUE


@reads_usd
@pytest.mark.parametrize("arc", ARCS)
def test_a_lost_layer_is_named(tmp_path, refused, arc):
    composed(tmp_path / "crown.usda", arc, "./leaves.usda")
    path = layer(tmp_path / "oak.usda", square(), bringing("references", "./crown.usda"))
    refused(path, r"Layers are missing.*leaves\.usda")
    (tmp_path / "leaves.usda").write_text("version https://git-lfs.github.com/spec/v1\n")
    refused(path, r"leaves\.usda' is a Git LFS pointer")
    (tmp_path / "leaves.usda").write_text('#usda 1.0\ndef Mesh "Leaves" {\npoint3f[] po')
    refused(path, r"leaves\.usda")


@reads_usd
def test_a_layer_that_only_another_variant_needs_may_be_lost(tmp_path, front):
    seasons = f"""def Xform "Crown" (
        variants = {{\nstring season = "summer"\n}}
        prepend variantSets = "season"
    ) {{
        variantSet "season" = {{
            "summer" {{\n{square(more=shown(GREEN))}\n}}
            "winter" {{\n{bringing("references", "./snow.usda")}\n}}
        }}
    }}"""
    assert colour(front(layer(tmp_path / "oak.usda", seasons))) == GREEN


@reads_usd
@pytest.mark.parametrize("name", ["./bark.png", "bark.png", "./bark.<UDIM>.png"])
def test_a_lost_texture_is_refused_unless_allowed_and_awaited(tmp_path, front, refused, monkeypatch, name):
    path, file = card(tmp_path / "source/oak.usda", name), name.replace("<UDIM>", "1001")
    monkeypatch.chdir(plain(tmp_path / "working" / file, RED).parent)
    refused(path, r"Textures are missing.*bark\..*png.*--missing-textures")
    baked = front(path, missing_textures=True)
    assert np.allclose(baked.albedo[baked.at(CENTRE)][:3], srgb(0.5), atol=0.01) and "bark." in baked.message
    if compat.has_usd_library():
        plain(path.parent / file, GREEN)
        assert colour(front(path, missing_textures=True)) == GREEN


@reads_usd
def test_a_lost_texture_that_reaches_no_map_does_not_count(tmp_path, front):
    coat = textured("./coat.png", used_for="float inputs:clearcoatRoughness", output="r")
    assert "coat.png" not in front(layer(tmp_path / "oak.usda", square(material="Paint"), coat)).message


@has_library
@pytest.mark.parametrize(
    ("name", "place"), [("./MAPS/Bark.PNG", "maps/bark.png"), ("C:/art/Bark.png", "a/b/bark.png")]
)
def test_a_texture_of_instances_is_found_and_tracked(tmp_path, front, name, place):
    card(tmp_path / "source/parts/leaf.usda", name)
    instance = bringing("references", "D:/trees/parts/Leaf.usda", more="instanceable = true")
    path = layer(tmp_path / "source/oak.usda", instance, units=0.5)
    for paint in (GREEN, RED):
        plain(tmp_path / "source" / place, paint)
        baked = front(path)
        assert colour(baked) == paint and baked.area() == pytest.approx(1, rel=0.1)


@has_library
def test_a_layer_that_was_found_does_not_hide_one_that_is_lost(tmp_path, refused):
    layer(tmp_path / "parts/trunk.usda", square())
    path = layer(tmp_path / "oak.usda", header="subLayers = [@./crown.usda@, @./trunk.usda@]")
    refused(path, r"^(?!.*trunk).*Layers are missing.*crown\.usda")


@has_library
def test_every_tile_is_found(tmp_path, front):
    plain(tmp_path / "maps/bark.1001.png", GREEN)
    plain(tmp_path / "maps/bark.1002.png", BLUE)
    squares = square("A", -1, 1, "Paint"), square("B", 0, 1, "Paint", tile=1)
    baked = front(layer(tmp_path / "oak.usda", *squares, textured("C:/art/bark.<UDIM>.png")))
    assert [colour(baked, LEFT), colour(baked, RIGHT)] == [GREEN, BLUE]


@has_library
def test_two_different_candidates_are_named(tmp_path, refused):
    plain(tmp_path / "source/old/bark.png", RED)
    plain(tmp_path / "source/new/bark.png", GREEN)
    refused(card(tmp_path / "source/oak.usda", "./bark.png"), "it may be 'new.bark.png' or 'old.bark.png'")


@reads_usd
def test_a_material_that_blender_cannot_read_is_refused_unless_allowed(tmp_path, front, refused):
    path = layer(tmp_path / "oak.usda", square(material="Bark"), material_x("Bark"), material_x("Spare"))
    refused(path, "no UsdPreviewSurface in 'Bark'\\. .*--missing-textures")
    assert "'Bark', so that is plain" in front(path, missing_textures=True).message


@reads_usd
def test_a_stage_cut_short_names_the_place(tmp_path, refused):
    (tmp_path / "oak.usda").write_text('#usda 1.0\ndef Mesh "Leaves" {\npoint3f[] po')
    refused(tmp_path / "oak.usda", r"^(?!.*console).*(line |:)3.*cut short")
