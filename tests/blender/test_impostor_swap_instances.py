"""Collection instances, particles, nested scatters and plain copies swap, and come back."""

import bpy
import models
import numpy as np
import pytest
from octaview import api
from octaview.api.impostor.distance_swap import swap_with_notes
from octaview.api.impostor.upkeep import release_needed_objects
from shots import add_camera, assign, data_blocks
from stand_ins import overlap, picture
from swap_scenes import places, scatter, shown, with_impostor

CUBE, CONE = 8, 13


@pytest.fixture(autouse=True)
def camera():
    return add_camera(size=(64, 64))


@pytest.fixture
def tree(tmp_path, camera):
    """A cube with an impostor, outside the scene. The camera is at the origin."""
    camera.location = 0, 0, 0
    tree = models.add("cube")
    with_impostor(tmp_path, [tree])
    bpy.context.scene.collection.objects.unlink(tree)
    return tree


def kit(*objects, offset=(0, 0, 0)):
    collection = bpy.data.collections.new("Kit")
    collection.instance_offset = offset
    for obj in objects:
        for old in obj.users_collection:
            old.objects.unlink(obj)
        collection.objects.link(obj)
    return collection


def instance(collection, y, **settings):
    return models.link(
        "Oak", None, (0, y, 0), instance_type="COLLECTION", instance_collection=collection, **settings
    )


def particles(tree, **settings):
    ground = models.add("card", (0, 40, 0), rotation_euler=(-np.pi / 2, 0, 0.2), scale=(5, 5, 30))
    system = ground.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system
    defaults = {"type": "HAIR", "count": 20, "render_type": "OBJECT", "instance_object": tree}
    assign(system.settings, **{**defaults, "particle_size": 0.25, "size_random": 0.4, **settings})
    return ground


def object_info(obj, as_instance=True):
    return lambda nodes: nodes.GeometryNodeObjectInfo(obj, as_instance, out="Geometry")


def grove(tree):
    """A scatter of three, with ground of its own."""

    def build(nodes, ground):
        line = nodes.GeometryNodeMeshLine(3, (0, 0, 0), (1, 2.5, 0))
        both = nodes.GeometryNodeJoinGeometry(ground)
        nodes.feed(
            both.node.inputs[0], nodes.GeometryNodeInstanceOnPoints(line, Instance=object_info(tree)(nodes))
        )
        return both

    return models.geometry_nodes(models.add("card", (0, 0, 500)), build)


def mixed(tree):
    lamp = models.link("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    copy = models.link("Copy", tree.data.copy(), (2, 3, 0), rotation_euler=(0, 0, 1))
    return kit(lamp, tree, models.add("cone", (1, 1, 0)), copy, offset=(0, -1, 0))


def instances_of(collection):
    return [instance(collection, y, rotation_euler=(0, 0, y), scale=(1.1,) * 3) for y in (5, 15, 45, 55)]


FORESTS = {
    "collection instances": lambda tree: instances_of(kit(tree)),
    "collection instances that hold more": lambda tree: instances_of(mixed(tree)),
    "nested collection instances": lambda t: instances_of(kit(instance(kit(t), 2), instance(kit(t), -3))),
    "collection instances of a scatter": lambda tree: instances_of(kit(grove(tree), offset=(0, 0, 500))),
    "particles": lambda tree: [particles(tree)],
    "particles of a collection": lambda tree: [
        particles(None, render_type="COLLECTION", instance_collection=kit(tree, models.add("cone")))
    ],
    "a scatter of scatters": lambda tree: [scatter(object_info(grove(tree)))],
    "a scatter of a scatter's geometry": lambda tree: [scatter(object_info(grove(tree), False))],
    "a scatter of a collection that holds more": lambda tree: [
        scatter(lambda nodes: nodes.GeometryNodeCollectionInfo(mixed(tree)))
    ],
    "plain copies": lambda tree: [models.link("Copy", tree.data.copy(), (0, y, 0)) for y in (5, 15, 45)],
}


def as_rows(matrices):
    return np.array(
        sorted(np.reshape(matrices, (-1, 16)).tolist(), key=lambda row: np.round(row[3::4], 2).tolist())
    )


@pytest.mark.parametrize("forest", FORESTS)
def test_each_tree_switches_by_its_own_distance_and_all_else_stays(tree, forest):
    owners = FORESTS[forest](tree)
    before, blocks = shown(), data_blocks()
    lamps = [i.object.type for i in bpy.context.evaluated_depsgraph_get().object_instances].count("LIGHT")
    assert set(api.swap([tree], 27)) == set(owners)
    after = shown()
    # From the camera, in each tree's own size. A scatter that is instanced itself stays whole.
    away = [np.linalg.norm(np.linalg.inv(m)[:3, 3]) if m[2, 3] < 400 else 0 for m in before[CUBE]]
    expected = {
        **before,
        CUBE: [m for m, each in zip(before[CUBE], away, strict=True) if each < 27 * 1.1],
        "impostor": [m for m, each in zip(before[CUBE], away, strict=True) if each > 27 * 0.9],
    }
    assert expected[CUBE] and expected["impostor"] and after.keys() == expected.keys()
    for key, matrices in expected.items():
        assert as_rows(after[key]) == pytest.approx(as_rows(matrices), abs=1e-3), key
    assert [i.object.type for i in bpy.context.evaluated_depsgraph_get().object_instances].count(
        "LIGHT"
    ) == lamps
    (swap,) = api.swaps()
    assert (swap.switched, swap.total) == (len(expected["impostor"]), np.count_nonzero(away))
    assert set(api.unswap()) == set(owners)
    assert data_blocks() == blocks and as_rows(shown()[CUBE]) == pytest.approx(as_rows(before[CUBE]))
    assert not any(obj.keys() for obj in owners)


def test_a_baked_collection_instance_brings_its_like(tmp_path, camera):
    camera.location = 0, 0, 0
    first, *_ = empties = instances_of(
        kit(models.add("cube", (0, 1, 0)), models.add("cone", (0, 1, 2)), offset=(0, 1, 0))
    )
    with_impostor(tmp_path, [first])
    assert api.swap([first], 27) == empties
    assert (places(CUBE), places(CONE), places("impostor")) == ([5, 15], [5, 15], [45, 55])
    with_impostor(tmp_path, [first])
    assert (places(CUBE), places(CONE), places("impostor")) == ([5, 15], [5, 15], [45, 55])


def test_swapped_collection_instances_can_be_moved_copied_hidden_and_deleted(tree, scene):
    moved, copied, hidden, deleted = instances_of(kit(tree))
    api.swap([moved], 27)
    moved.location.y = 70
    assert (places(CUBE), places("impostor")) == ([15], [45, 55, 70])
    scene.collection.objects.link(copy := copied.copy())
    copy.location.y, hidden.hide_viewport = 80, True
    scene.collection.objects.unlink(deleted)
    release_needed_objects()
    assert (places(CUBE), places("impostor")) == ([15, 80], [70])
    assert api.unswap([moved]) == [moved] and places(CUBE) == [15, 70, 80]


def test_a_scatter_that_is_instanced_later_is_restored(tree):
    field = scatter(object_info(tree))
    api.swap([field], 27)
    instance(kit(field), -50)
    release_needed_objects()
    assert not places("impostor") and len(places(CUBE)) == 6


def test_edited_particles_come_back(tree):
    ground = particles(tree)
    api.swap([ground], 27)
    release_needed_objects()
    assert places("impostor")
    ground.particle_systems[0].settings.count = 7
    release_needed_objects()
    assert len(places(CUBE)) == 7 and not api.swaps()


def test_a_render_has_the_particles_that_the_viewport_leaves_out(tree, scene, camera, tmp_path):
    ground = particles(tree, display_percentage=30, particle_size=0.1)
    ground.show_instancer_for_render, camera.location.z = False, 3
    before, displayed = picture(), len(places(CUBE))
    assert api.swap([ground], 1) == [ground]
    assert len(places("impostor")) == displayed < 20 and overlap(before, picture()) > 0.99


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda tree: particles(tree, type="EMITTER"), "particles move"),
        (lambda tree: instance(kit(tree, models.add("cone", hide_render=True)), 50), "hidden objects"),
        (lambda tree: instance(kit(tree), 50, hide_render=True), "it is hidden"),
    ],
)
def test_what_cannot_be_shown_in_its_place_is_left_and_named(tree, spoil, why):
    owner, blocks = spoil(tree), data_blocks()
    changed, notes = swap_with_notes([owner], 27, False)
    assert not changed and any(owner.name in note and why in note for note in notes)
    assert data_blocks() == blocks


def test_a_copy_that_was_edited_is_left_alone(tree):
    same, moved, mapped = FORESTS["plain copies"](tree)
    moved.data.vertices[0].co.x += 0.1
    mapped.data.uv_layers[0].data[0].uv.x += 0.1
    assert api.swap([tree], 1) == [same]


@pytest.mark.parametrize("forest", ["collection instances", "particles"])
def test_screen_positions_are_still_those_of_the_users_objects(tree, forest):
    FORESTS[forest](tree)
    before = api.project().frames[0]
    api.swap([tree], 27)
    after = api.project().frames[0]
    assert not np.isnan(before.box).all() and after.box == pytest.approx(before.box, nan_ok=True)
    assert places("impostor")
