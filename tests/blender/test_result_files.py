"""Results, labels, pictures, reports and presets replace only what Octaview wrote and nobody changed."""

import shutil

import bpy
import pytest
from folders import append, check_out_on_windows, contents, first_release, substitute
from octaview import api
from octaview.errors import OctaviewError, UsageError
from octaview.formats.impostor.report import report_paths
from octaview.settings.presets import bake_settings, save_preset
from shots import add, add_camera, link


def build():
    add_camera(size=(32, 18))
    cube = add("cube", "Cube")
    cube.select_set(True)
    return cube


@pytest.fixture
def cube():
    return build()


WRITERS = {
    "a.csv": lambda path: api.project(output=path),
    "a.json": lambda path: api.project(output=path, format="coco"),
    "a.txt": lambda path: api.project(output=path, format="yolo"),
    "a.png": lambda path: api.project(annotate=path),
    "camera.json": lambda path: api.export_camera(output=path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_changed_file_is_kept_also_in_a_copied_folder(scene, cube, tmp_path, name):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    WRITERS[name](tmp_path / "one" / name)
    path = shutil.copytree(tmp_path / "one", tmp_path / "two") / name
    check_out_on_windows(path.parent)
    before = path.read_bytes()
    scene.camera.location.x += 1
    WRITERS[name](path)
    assert path.read_bytes().replace(b"\r", b"") != before.replace(b"\r", b"")
    append(path, ",mine")
    before = contents(tmp_path)
    with pytest.raises(OctaviewError, match=f"{name}' was changed"):
        WRITERS[name](path)
    assert contents(tmp_path) == before


def test_nothing_arrives_if_one_file_is_changed_during_the_job(cube, tmp_path):
    options = {"format": "yolo", "output": tmp_path, "frames": "1-3"}
    api.project(**options)
    cube.location.x = 1
    steps = api.ProjectJob(**options).steps()
    (tmp_path / "0003.txt").write_text("")  # the user takes it for a picture of nothing
    before = contents(tmp_path)
    with pytest.raises(OctaviewError, match=r"0003\.txt' was changed"):
        list(steps)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(("format", "output"), [("yolo", "labels"), ("coco", "coco.json")])
def test_a_data_set_is_replaced_by_its_own_scene_and_camera_alone(scene, cube, tmp_path, format, output):
    def project(folder="one", **options):
        api.project(format=format, output=tmp_path / folder / output, **options)

    def assert_refused(**options):
        before = contents(tmp_path)
        with pytest.raises(OctaviewError, match="another scene or camera"):
            project(**options)
        assert contents(tmp_path) == before

    project()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "one/a.blend"))
    cube.location.x = 1
    project(camera=scene.camera.name)
    assert str(tmp_path).encode() not in b"".join(
        data for name, data in contents(tmp_path).items() if "ledger" in name
    )
    assert_refused(camera=link("Side", bpy.data.cameras.new("Side")))
    shutil.copytree(tmp_path / "one", tmp_path / "copy")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "copy/a.blend"))
    project("copy")
    bpy.ops.wm.read_homefile(use_empty=True)
    build()
    assert_refused()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "one/b.blend"))
    assert_refused()
    project(overwrite=True)


def test_lines_added_to_the_classes_stay(cube, tmp_path):
    cube["category"] = "a\x7fb"
    api.project([cube], format="yolo", output=tmp_path)
    append(tmp_path / "octaview-classes.yaml", "train: images\n")
    api.project([add("cube", "Barrel"), cube], format="yolo", output=tmp_path)
    text = (tmp_path / "octaview-classes.yaml").read_text()
    assert text.endswith('names:\n  0: "a\\u007fb"\n  1: "Barrel"\ntrain: images\n')


@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("t.jsx", None),
        ("t.XLSX", None),
        ("t.nk", "json"),
        ("t.csv", "json"),
        ("t.json", "table"),
        ("t.json", "yolo"),
    ],
)
def test_a_suffix_that_promises_another_format_is_refused(cube, tmp_path, name, format):
    with pytest.raises(UsageError, match="promises"):
        api.project(output=tmp_path / name, format=format)
    with pytest.raises(RuntimeError, match="promises"):
        bpy.ops.octaview.project(filepath=str(tmp_path / name), **({"format": format} if format else {}))
    assert not contents(tmp_path)


def test_so_it_is_for_cameras_and_reports(cube, tmp_path):
    with pytest.raises(UsageError, match=r"End the name with \.json"):
        api.export_camera("unreal", output=tmp_path / "cam.fbx")
    with pytest.raises(RuntimeError, match="promises"):
        bpy.ops.octaview.export_camera(filepath=str(tmp_path / "cam.abc"))
    with pytest.raises(UsageError, match="promises"):
        report_paths(tmp_path / "report.pdf", "oak")
    assert not contents(tmp_path)


def test_an_edited_text_block_is_kept(cube):
    for _ in range(2):
        bpy.ops.octaview.project(text_block="Result")
    (mine,) = bpy.data.texts
    mine.write("my note")
    for _ in range(2):
        bpy.ops.octaview.project(text_block="Result")
    assert ["my note" in text.as_string() for text in bpy.data.texts] == [True, False]


def test_an_edited_preset_is_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    for grid in (5, 6):
        path = save_preset("Mine", bake_settings(grid=grid))
    substitute(path, '"grid": 6', '"grid": 7')
    with pytest.raises(OctaviewError, match="Delete that preset"):
        save_preset("Mine", bake_settings())
    assert bake_settings("Mine").grid == 7


def test_loose_files_of_the_first_release(scene, tmp_path):
    first_release(tmp_path)
    scene.camera = link("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.location.z = 10
    tree = add("cube", "Tree")
    api.project([tree], format="yolo", output=tmp_path / "labels", visibility=False)
    mine = substitute(tmp_path / "t.csv", "Tree", "Oak")
    with pytest.raises(OctaviewError, match=r"t\.csv'"):
        api.project([tree], output=tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes() == mine
    scene.render.resolution_percentage = 2
    api.project([tree], annotate=tmp_path / "drawn.png")
    impostor = tmp_path / "out/Tree/Tree.octaview.json"
    shutil.copy(tmp_path / "report.html", tmp_path / "noted.html")
    for _ in range(2):
        api.check(impostor, [tree], output=tmp_path / "report.html", pixels=16, directions=4)
    for name in ("noted.html", "report.json"):
        append(tmp_path / name, "<p>Fine</p>")
        with pytest.raises(OctaviewError, match=f"{name}'"):
            api.check(impostor, [tree], output=tmp_path / name)
