"""A data set's folder over several runs, the operator, and what both leave of the scene."""

import bpy
import data_dump
import pytest
from folders import append, contents, visible_files
from labelled import Labelled
from octaview import api
from octaview.errors import OctaviewError
from shots import add, add_camera, animate, assign


@pytest.fixture(autouse=True)
def cube(scene):
    add_camera(size=(48, 32))
    assign(scene, frame_end=5, frame_current=9)
    scene.render.engine = "CYCLES"
    assign(scene.cycles, samples=1, use_denoising=False)
    cube = add("cube", "Cube")
    animate(cube, "location", {1: (-2, 0, 0), 5: (2, 0, 0)})
    scene.frame_set(9)
    return cube


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "set"


def test_a_cancelled_run_leaves_the_scene_and_resumes_to_the_same_files(folder, tmp_path):
    before, steps = data_dump.dump(), api.DatasetJob(folder).steps()
    next(progress for progress in steps if progress.done == 2)
    steps.close()
    assert not data_dump.differences(before, data_dump.dump())
    assert len(list(folder.glob("images/*/*.png"))) == 2 and not (folder / "data.yaml").exists()
    assert api.dataset(folder, resume=True).made == 3
    assert visible_files(folder) == visible_files(api.dataset(tmp_path / "whole").directory)
    assert not data_dump.differences(before, data_dump.dump())


def test_the_last_shard_completes_the_set(folder, tmp_path):
    runs = [api.dataset(folder, shard=(number, 3), resume=True, images=False) for number in (3, 1, 2)]
    assert [(run.made, run.is_complete) for run in runs] == [(1, False), (2, False), (2, True)]
    assert visible_files(folder) == visible_files(api.dataset(tmp_path / "whole", images=False).directory)


def test_an_open_scene_counts_as_changed(folder, cube):
    api.dataset(folder, images=False)
    area = Labelled(folder).labels[0]["Cube"]["area"]
    cube.scale = (0.5, 0.5, 0.5)
    assert api.dataset(folder, images=False).made == 5
    assert Labelled(folder).labels[0]["Cube"]["area"] < area / 2


def test_new_filters_keep_the_images(folder, scene):
    api.dataset(folder)
    images = sorted(contents(folder / "images").values())
    scene.world = bpy.data.worlds.new("Brighter")  # would show in a new render
    assert api.dataset(folder, resume=True, min_size=30, seed=3).labels == 0
    assert sorted(contents(folder / "images").values()) == images


def test_a_lost_file_is_made_again(folder):
    api.dataset(folder)
    whole = visible_files(folder)
    next(folder.glob("images/val/*")).unlink()
    assert api.dataset(folder, resume=True).made == 1 and visible_files(folder) == whole


@pytest.mark.parametrize("file", ["data.yaml", "labels/val/*"])
def test_an_edited_file_stays(folder, file):
    api.dataset(folder, images=False)
    append(next(folder.glob(file)), "# mine\n")
    edited = visible_files(folder)
    with pytest.raises(OctaviewError, match="overwrit"):
        api.dataset(folder, images=False)
    assert visible_files(folder) == edited
    assert api.dataset(folder, images=False, overwrite=True).is_complete


def test_someone_elses_data_set_stays(folder):
    folder.mkdir()
    (folder / "annotations.json").write_text("{}")
    with pytest.raises(OctaviewError, match=r"annotations\.json"):
        api.dataset(folder, images=False)
    assert visible_files(folder) == {"annotations.json": b"{}"}


def test_stale_images_do_not_mix_with_new_ones(folder):
    api.dataset(folder, images=False)
    with pytest.raises(OctaviewError, match="Camera_000003"):
        api.dataset(folder, images=False, frames="1-2")
    api.dataset(folder, images=False, frames="1-2", overwrite=True)
    assert len(Labelled(folder).images) == len(list(folder.glob("labels/*/*"))) == 2


def test_cameras_see_a_frame_on_one_side_of_the_split(folder):
    add_camera("../Side").location.x = 1
    made = api.dataset(folder, cameras=["Camera", "../Side"], images=False)
    images = Labelled(folder).images
    assert (made.train, made.val, len({(each["frame"], each["split"]) for each in images})) == (8, 2, 5)
    assert {each["camera"]: round(each["t"][0]) for each in images} == {"Camera": 0, "../Side": -1}
    assert len(list(folder.glob("labels/*/*.txt"))) == 10


def test_markers_switch_cameras(folder, scene):
    for frame, camera in ((1, scene.camera), (4, add_camera("Close", lens=100))):
        scene.timeline_markers.new("Cut", frame=frame).camera = camera
    api.dataset(folder, images=False)
    assert [each["camera"] for each in Labelled(folder).images] == ["Camera"] * 3 + ["Close"] * 2


def test_a_swapped_object_is_shown_and_labelled_as_itself(folder, tmp_path, cube):
    plain = visible_files(api.dataset(tmp_path / "plain", frames="3").directory)
    impostor = api.bake(tmp_path / "impostors", [cube], grid=2, size=32, samples=1)
    api.add_impostor(impostor, [cube]).hide_render = True
    assert api.swap([cube], distance=2, cycles=True) == [cube]
    bpy.context.view_layer.update()  # the swap has drivers, whose values are those of the last update
    before = data_dump.dump()
    assert visible_files(api.dataset(folder, frames="3").directory) == plain
    bpy.context.view_layer.update()
    assert not data_dump.differences(before, data_dump.dump())


def test_the_operator_takes_from_the_panel_what_a_call_leaves_out(folder, scene):
    add("cube", "Crate", location=(0, 5, 3))
    with pytest.raises(RuntimeError, match="No folder"):
        bpy.ops.octaview.dataset()
    assign(scene.octaview_dataset, directory=str(folder), images=False, classes="Crate, Cube")
    assert bpy.ops.octaview.dataset(frames="2-3", exclude=[{"name": "Cube"}]) == {"FINISHED"}
    assert [list(labels) for labels in Labelled(folder).labels] == [["Crate"]] * 2
    assert not (folder / "images").exists()
