"""Raster with values that Cycles works out once, against Cycles' own views at many samples."""

import bpy
import models
import numpy as np
import pytest
from octaview.blender.bake.raster.swatches import tracing
from octaview.blender.bake.rendering import with_renderer
from octaview.blender.bake.subject import capture
from octaview.blender.scratch import Scratch
from octaview.core.impostor.inspection import square_views
from octaview.errors import OctaviewError
from octaview.steps import finish

LAYERS = ("albedo", "normal", "orm")
FRONT_AND_BACK = np.array([(0.0, -1.0, 0.0), (0.0, 1.0, 0.0)])
RED, BLUE = (0.8, 0.1, 0.05), (0.1, 0.2, 0.9)


def rendered(renderer, samples, pixels, directions=FRONT_AND_BACK, center=None, radius=None):
    """(views, pixels, pixels, 12): the three layers, with the coverage in channel 3."""

    def work(chosen):
        yield from ()
        return [np.concatenate([each[name] for name in LAYERS], -1) for each in chosen.render(views) if each]

    with Scratch() as scratch:
        subject = capture(scratch, list(bpy.context.scene.objects))
        middle = subject.hull.center if center is None else center - subject.origin
        views = square_views(middle, radius or subject.hull.radius, pixels, directions)
        pictures, _ = finish(with_renderer(subject, views, LAYERS, samples, renderer, work))
    return np.array(pictures)


def errors(pixels, **framing):
    """Of each texel of raster and of Cycles at the usual samples, in 255ths. The height is left out."""
    # From smaller pixels, since Blender before 4.5 shifts a bump by half of one.
    truth = rendered("cycles", 3, 6 * pixels, **framing)
    truth = truth.reshape(len(truth), pixels, 6, pixels, 6, -1).mean((2, 4))
    return [
        np.delete(rendered(name, 16, pixels, **framing) - truth, [7, 11], -1) * 255
        for name in ("raster", "cycles")
    ]


def rms(values):
    return float(np.sqrt(np.mean(values**2)))


def noise(n, vector=None, scale=3.0, out=None):
    return n.TexNoise(vector, Scale=scale, Detail=1.0, out=out)


def step(n, value):
    return n.Math(value, 0.5, operation="GREATER_THAN")


def bump(n, normal=None, vector=None):
    return n.Bump(Distance=0.4, Height=noise(n, vector), Normal=normal)


def displaced(n, height):
    """As a bump. The node that `models.material` adds afterwards is not the active one."""
    shader = n.BsdfPrincipled(n.LayerWeight(out="Facing"))
    n.OutputMaterial(shader, None, height)
    return shader


def tiles(**keywords):
    return models.image(np.maximum(np.random.default_rng(1).random((3, 3, 4)), (0, 0, 0, 1)), **keywords)


def leaf(n):
    picture = n.TexImage(image=models.leaf_image())
    tinted = n.Mix(1.0, picture, noise(n, out="Color"), data_type="RGBA", blend_type="MULTIPLY")
    return n.BsdfPrincipled(n.Gamma(tinted, 1.5), Alpha=step(n, picture.node.outputs["Alpha"]))


CARDS = {
    "noise": lambda n: n.TexVoronoi(noise(n, out="Color"), Scale=3.0, out="Color"),
    "brick": lambda n: n.TexBrick(n.TexCoord(out="UV"), RED, n.TexWave(Scale=1.0), Scale=1.5),
    "four numbers": lambda n: n.BsdfPrincipled(
        n.Mix(n.NewGeometry(out="Backfacing"), n.TexGradient(out="Fac"), n.TexMagic(Scale=1.0, out="Fac")),
        Metallic=n.TexChecker(Scale=3.0, out="Fac"),
        Roughness=noise(n),
    ),
    "by position": lambda n: noise(n, n.NewGeometry(out="Position"), out="Color"),
    "bump": lambda n: n.BsdfPrincipled(Normal=bump(n, bump(n))),
    "bump by position": lambda n: n.BsdfPrincipled(Normal=bump(n, vector=n.TexCoord(out="Object"))),
    "bumps of both kinds": lambda n: n.BsdfPrincipled(Normal=bump(n, bump(n), n.TexCoord(out="Object"))),
    "bump on a normal map": lambda n: n.BsdfPrincipled(Normal=bump(n, n.NormalMap(1.0, (0.8, 0.3, 0.9)))),
    "fresnel on a bump": lambda n: step(n, n.LayerWeight(0.9, bump(n), out="Facing")),
    "displacement": lambda n: displaced(n, n.Displacement(noise(n), Scale=0.4)),
    "bare displacement": lambda n: displaced(n, noise(n, scale=1.5)),
    "holes": lambda n: n.BsdfPrincipled(n.TexChecker(Scale=3.0), Alpha=step(n, noise(n))),
    "tinted leaf": leaf,
    "box projection": lambda n: n.TexImage(n.TexCoord(out="Object"), image=tiles(), projection="BOX"),
    "cubic": lambda n: n.TexImage(image=tiles(space="ACEScg"), interpolation="Cubic"),
    "missing attribute": lambda n: n.VertexColor(layer_name="Gone"),
}


def test_each_kind_of_node_from_both_sides():
    for index, (name, build) in enumerate(CARDS.items()):
        row, column = divmod(index, 4)
        place, scale = (2.5 * column - 3.75, 0, 3.75 - 2.5 * row), (-1 if index % 2 else 1, 1, 0.9)
        models.add("card", place, models.material(build, name), scale=scale, rotation_euler=(0.3, 0.1, 0))
    found = {}
    for error in errors(64, center=np.zeros(3), radius=5.0):
        error[1] = error[1, :, ::-1]
        cards = error.reshape(2, 4, 16, 4, 16, -1).transpose(1, 3, 0, 2, 4, 5).reshape(16, -1)
        for name, card in zip(CARDS, cards, strict=True):
            found.setdefault(name, []).append(round(rms(card), 2))
    assert {name: pair for name, pair in found.items() if not pair[0] < 1.25 * pair[1]} == {}


def test_fine_patterns_have_less_error_than_in_cycles():
    def build(n):
        return n.BsdfPrincipled(
            n.TexChecker(None, (1, 1, 1), (0, 0, 0), 9.0),
            Roughness=step(n, noise(n, scale=60.0)),
            Normal=n.Bump(Distance=0.05, Height=noise(n, scale=25.0)),
        )

    models.add("sphere", material=models.material(build), smooth=True)
    raster, cycles = errors(32)
    for channels in (slice(0, 3), slice(4, 7), slice(8, 9)):
        assert rms(raster[..., channels]) < rms(cycles[..., channels])
        assert abs(raster[..., channels].mean()) < 1


@pytest.mark.parametrize(
    ("build", "by_instance"),
    [
        (lambda n: n.HueSaturation(n.ObjectInfo(out="Random"), Color=noise(n, out="Color")), False),
        (lambda n: n.BsdfPrincipled(noise(n, n.NewGeometry(out="Position")), Normal=bump(n)), True),
    ],
)
def test_instances_share_what_they_can(build, by_instance, monkeypatch):
    def scatter(n, cube):
        line, index = n.GeometryNodeMeshLine(3, Offset=(3, 0, 0)), n.GeometryNodeInputIndex()
        scale = n.Math(index, -0.8, 1.0, operation="MULTIPLY_ADD")
        return n.GeometryNodeInstanceOnPoints(line, Instance=cube, Rotation=n.CombineXYZ(index), Scale=scale)

    models.add("cone", (3, 0, 3))  # so that the instances do not count from 0
    models.geometry_nodes(models.add(material=models.material(build)), scatter)
    points = []
    probe = tracing.probe
    monkeypatch.setattr(
        tracing, "probe", lambda *a, **k: points.extend(p.points for p in a[2]) or probe(*a, **k)
    )
    raster, cycles = errors(40)
    assert rms(raster) < 1.1 * rms(cycles)
    assert (np.ptp(np.concatenate(points)[:, 0]) > 4) == by_instance


def test_two_materials_in_one_place_both_get_their_values():
    for _ in range(2):
        models.add(
            "card", material=models.material(lambda n: n.TexChecker(n.TexCoord(out="UV"), RED, BLUE, 2.0))
        )
    albedo = rendered("raster", 16, 16, radius=1.0)[0, ..., :3]
    assert np.array(sorted(albedo[4, [4, 12]].tolist())) == pytest.approx(np.array([BLUE, RED]), abs=0.002)


def test_a_face_that_cannot_be_reached_goes_to_cycles(bake):
    models.add("card", material=models.material(noise), location=(0, 0, 0))
    models.add("card", location=(0, -1e-4, 0))
    with pytest.raises(OctaviewError, match="in the same place"):
        bake(renderer="raster", size=16)


def test_auto_takes_what_needs_fewer_rays(bake):
    models.add(material=models.material(lambda n: n.TexChecker(None, RED, BLUE, 2.0)))
    assert bake(layout="hemi", grid=8, size=128).renderer == "raster"
    assert bake(size=64).renderer == "cycles"


def test_batches_give_the_same_as_one(monkeypatch):
    models.add("cone", material=models.material(lambda n: noise(n, out="Color")))
    whole = rendered("raster", 16, 16)
    monkeypatch.setattr(tracing, "SPOTS_AT_ONCE", 6000)
    monkeypatch.setattr(tracing, "_SWATCHES_AT_ONCE", 999)
    assert np.abs(rendered("raster", 16, 16) - whole).max() < 3 / 255


def test_what_is_too_large_to_hold_is_refused_before_it_is_traced(bake):
    models.add(material=models.material(noise))
    with pytest.raises(OctaviewError, match="too large to hold"):
        bake(renderer="raster", size=4096)
