"""An animated material is read from a frozen copy, and rigged on the original, which the objects wear."""

from dataclasses import replace

import bpy
import models
import pytest
from octaview.blender.materials.rig import PLAIN, aov_name, rigged
from octaview.blender.materials.surface import read_material
from octaview.blender.renders import Renders
from octaview.blender.scratch import Scratch


def tinted(nodes):
    """The colour is worked out inside a group, from one linked input and one plain one."""
    tree = bpy.data.node_groups.new("Tint", "ShaderNodeTree")
    for name in ("Red", "Green"):
        tree.interface.new_socket(name, in_out="INPUT", socket_type="NodeSocketFloat")
    tree.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    inner = models.Nodes(tree)
    red, green = inner.NodeGroupInput().node.outputs[:2]
    inner.NodeGroupOutput(inner.BsdfDiffuse(inner.CombineXYZ(red, green, 0.5)))
    return nodes.Group(nodes.Math(0.125, 0.25), 0.25, node_tree=tree, name="Tint")


def test_the_rig_finds_the_nodes_of_a_copy_by_name(scene):
    original = models.material(tinted)
    group, copy = original.node_tree.nodes["Tint"], original.copy()
    copy.node_tree.nodes["Tint"].node_tree = group.node_tree.copy()
    reading = replace(read_material(copy, "CYCLES"), source=original)
    group.inputs["Green"].default_value = 0.75  # as a key would, at another frame

    def state():
        trees = (original.node_tree, copy.node_tree, *bpy.data.node_groups)
        return [(tree.name, tree.nodes.keys(), len(tree.links)) for tree in trees], group.node_tree

    before = state()
    with Scratch() as scratch, rigged(reading, ["albedo"], scratch):
        stage = scratch.scene(scene, [models.add("sphere", material=original)])
        stage.render.engine, stage.cycles.samples, stage.cycles.use_denoising = "CYCLES", 1, False
        stage.view_layers[0].aovs.add().name = aov_name("albedo")
        passes = Renders(scratch).passes(stage)
    difference = [passes[f"{aov_name('albedo')}.{channel}"][2, 2] for channel in "RGB"]
    assert [a + b for a, b in zip(PLAIN.albedo, difference, strict=True)] == pytest.approx((0.375, 0.25, 0.5))
    assert state() == before
