"""Very many instances and very large textures."""

import bpy
import models
import numpy as np
import pytest
from octaview.blender import renders
from octaview.blender.bake import subject
from octaview.blender.bake.cycles import subject_scene
from octaview.blender.scene import image_pixels
from octaview.errors import OctaviewError
from octaview.files.png import encode_png


@pytest.mark.parametrize("elsewhere", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_cycles_takes_several_views_in_one_render(bake, monkeypatch, elsewhere, request):
    models.lopsided_group()
    models.add("card", (6, -3, 2), models.paint((1, 1, 0), Alpha=0.5))
    settings = {"renderer": "cycles", "views": 5, "size": 72, "elevation": 20, "maps": ["lit"], "samples": 32}
    apart = bake(**settings)
    monkeypatch.setattr(subject_scene, "_MOST_VIEWS_AT_ONCE", 2)
    monkeypatch.setattr(subject_scene, "_INSTANCES_PER_VIEW", 1)
    calls, views_passes = [], renders.Renders.views_passes
    monkeypatch.setattr(
        renders.Renders, "views_passes", lambda *a: calls.append(len(a[2])) or views_passes(*a)
    )
    if elsewhere:
        bpy.app.handlers.render_pre.append(print)
        request.addfinalizer(bpy.app.handlers.render_pre.clear)
    together = bake(**settings)
    assert calls == [2, 2, 1] * 2
    assert np.abs(together.coverage - apart.coverage).max() < 0.35  # the card is noisy
    solid = together.solid & apart.solid
    for kind, pixels in together.images.items():
        assert np.abs(pixels - apart.images[kind])[solid].mean() < 0.015, kind
    assert not bpy.data.cameras


def scatter(count):
    def build(n, cube):
        return n.GeometryNodeInstanceOnPoints(n.GeometryNodeMeshLine(count), Instance=cube)

    return models.geometry_nodes(models.add(), build)


def test_too_many_instances_are_refused_before_they_are_read(bake, monkeypatch):
    monkeypatch.setattr(subject, "_MOST_INSTANCES", 3000)
    scatter(5000)
    cone = models.add("cone")
    assert bake([cone], size=16).coverage.any()
    monkeypatch.delattr(subject, "read_instances")
    with pytest.raises(OctaviewError, match="about 5,000 instances, and a bake takes 3,000"):
        bake()


def saved(path, channels=4, dtype=np.uint8, file_format="PNG"):
    """A file that Blender has not decoded yet."""
    pixels = np.random.default_rng(channels).integers(0, np.iinfo(dtype).max, (40, 56, channels), dtype)
    path.write_bytes(encode_png(pixels))
    if file_format != "PNG":
        image = bpy.data.images.load(str(path))
        assert image.size[0]
        image.file_format = file_format
        image.save()
        bpy.data.images.remove(image)
    return bpy.data.images.load(str(path))


KINDS = [(4,), (3,), (1,), (4, np.uint16), (1, np.uint16), (3, np.uint8, "JPEG"), (4, np.uint8, "TARGA")]


def test_an_image_is_known_without_staying_decoded(tmp_path, monkeypatch):
    monkeypatch.setattr(image_pixels, "_MOST_KEPT_BYTES", 0)
    for number, kind in enumerate(KINDS):
        image = saved(tmp_path / str(number), *kind)
        if number % 2:
            image.pack()
            image.buffers_free()
        facts, pixels = image_pixels.facts_of(image), image_pixels.stored_pixels(image)
        assert not image.has_data
        assert facts == (*image.size, image.is_float, kind[0] == 4), kind
        scale = 255 if pixels.dtype == np.uint8 else 1
        assert pixels.ravel() / scale == pytest.approx(np.array(image.pixels), abs=1e-6), kind


def test_a_damaged_file_has_no_pixels(tmp_path):
    image = saved(tmp_path / "bark.png")
    assert image_pixels.has_pixels(image)
    content = bytearray((tmp_path / "bark.png").read_bytes())
    content[50:4000] = b""
    (tmp_path / "bark.png").write_bytes(content)
    assert not image_pixels.has_pixels(image)


def test_images_that_are_not_kept_bake_the_same(bake, tmp_path, monkeypatch):
    images = [saved(tmp_path / f"{number}.png") for number in range(3)]
    images[1].colorspace_settings.name, images[2].alpha_mode = "Non-Color", "NONE"
    for index, image in enumerate(images):
        plain = models.material(lambda n, image=image: n.TexImage(image=image))
        for row, material in enumerate((plain, models.cut_out(image))):
            models.add("card", (2 * index, 0, 2 * row), material)
    with monkeypatch.context() as patch:
        patch.setattr(image_pixels, "_MOST_KEPT_BYTES", 0)
        passing = bake(size=24)
    assert not any(image.has_data for image in images)
    kept = bake(size=24)
    assert all(image.has_data for image in images)
    assert np.abs(passing.albedo - kept.albedo).max() < 1.5 / 255
