"""With Pixar's own build of the library, as no Blender of the usual run on Arm has one."""

import zipfile
from pathlib import Path

import pytest
from octaview.blender.scene.importing.usd_stages import mended_usd, named_files
from octaview.formats.models.finding import Finder
from pxr import Usd, UsdGeom
from usd_texts import ARCS, bringing, composed, layer, square, textured


def touched(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("a picture")
    return path


def textures(path):
    stage = Usd.Stage.Open(str(path))
    return [prim.GetAttribute("inputs:file").Get() for prim in stage.Traverse() if prim.GetName() == "Map"]


@pytest.fixture
def mend(tmp_path_factory):
    return lambda path, finder=None: mended_usd(path, finder or Finder(path), tmp_path_factory.mktemp("copy"))


def test_a_whole_stage_is_not_copied(tmp_path, mend):
    path = layer(tmp_path / "oak.usda", textured("./bark.png"), units=0.01)
    bark = touched(tmp_path / "bark.png")
    assert mend(path) == (path, 0.01) and named_files(path) == [path, bark]


@pytest.mark.parametrize("arc", ARCS)
def test_what_a_found_layer_has_lost_is_found_too(tmp_path, mend, capfd, arc):
    path = composed(tmp_path / "oak.usda", arc, "C:/trees/Crown.usda", units=0.01)
    crown = layer(tmp_path / "parts/crown.usda", square(), textured("../Maps/Leaf.png"))
    leaf, finder = touched(tmp_path / "maps/leaf.png"), Finder(path)
    before = path.read_bytes(), crown.read_bytes()
    copy = mend(path, finder).path
    assert [Path(each.resolvedPath) for each in textures(copy)] == [leaf]
    stage = Usd.Stage.Open(str(copy))
    assert (UsdGeom.GetStageMetersPerUnit(stage), UsdGeom.GetStageUpAxis(stage)) == (0.01, "Y")
    assert {crown, leaf} <= finder.references and not capfd.readouterr().err
    assert (path.read_bytes(), crown.read_bytes()) == before


def test_the_edits_do_not_stay_in_a_layer_that_is_held_open(tmp_path, mend):
    path = layer(tmp_path / "oak.usda", textured("./Bark.png"))
    touched(tmp_path / "maps/bark.png")
    held = Usd.Stage.Open(str(path))
    assert mend(path).path != path and not held.GetRootLayer().dirty


def test_a_package_keeps_its_own_textures_beside_one_that_was_found(tmp_path, mend):
    package, leaf = tmp_path / "source/trunk.usdz", touched(tmp_path / "source/leaf.png")
    inner = layer(tmp_path / "trunk.usda", textured("./bark.png"), textured("C:/art/leaf.png", "Lost"))
    with zipfile.ZipFile(package, "w") as archive:
        archive.write(inner, "trunk.usda")
        archive.writestr("bark.png", "a picture")
    parts = bringing("references", "./trunk.usdz"), textured("C:/art/leaf.png", "Leaf")
    copy = mend(layer(tmp_path / "source/oak.usda", *parts)).path
    assert {each.resolvedPath for each in textures(copy)} == {f"{package}[bark.png]", str(leaf), ""}


def test_it_warns_of_a_layer_that_stays_lost_and_not_of_one_that_was_found(tmp_path, mend, capfd):
    layer(tmp_path / "parts/trunk.usda", square())
    mend(layer(tmp_path / "oak.usda", header="subLayers = [@./crown.usda@, @./trunk.usda@]"))
    warnings = capfd.readouterr().err
    assert "crown.usda" in warnings and "trunk.usda" not in warnings
