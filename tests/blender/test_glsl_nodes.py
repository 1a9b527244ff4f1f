"""The GLSL that the translator takes gives the right values in a render. tests/core has what it refuses."""

import math

import bpy
import models
import pytest
from octaview.blender import compat
from octaview.blender.impostor.node_groups import NodeGroups
from octaview.blender.impostor.wiring import Wiring
from octaview.blender.renders import Renders
from octaview.blender.scratch import Scratch

START = """
struct OvTexel { vec3 rgb; float a; };
struct Pair { vec2 low; vec2 scaled; };
float bumped(float x) { x += 1.0; return x; }
float spread(Pair p) { return length(p.low) + length(p.scaled); }
"""
# Bodies of a function in which x is 2, p is (3, 4), v is (1, 2, 3) and the constant K is 1.
CASES = {
    "return vec3(1.0 + x * 3.0 - 8.0 / x / 2.0, -x * -(x - .5), +x - 1. - 25e-2);": (5, 3, 0.75),
    "x += 1.0; x *= 4.0; x -= 2.0; x /= 5.0; v *= x; v += 1.0; return v;": (3, 5, 7),
    "x++; ++x; p--; --p.y; return vec3(x, p);": (4, 2, 2),
    "return v.zyx + vec3(v.gb, p.t) + p.xxy;": (8, 8, 9),
    "v.zx = p; v.y *= x; return v;": (4, 4, 3),
    "v.xy = v.yx; return v;": (2, 1, 3),
    "return vec3(x) + vec3(1) + vec3(vec2(v), float(p));": (4, 5, 6),
    "OvTexel t; t.a = x; t.rgb = v; OvTexel u = t; u.rgb.y += u.a; return t.rgb + u.rgb;": (2, 6, 6),
    "return vec3(bumped(x), x, read(p, lod).a + lod);": (3, 2, 4),
    "if (K == 0.0) x = 5.0; else if (K >= 1.0 && !(K * 2.0 < 2.0)) x = 6.0; else x = 7.0; return v * x;": (
        6,
        12,
        18,
    ),
    "float y; if (K != 1.0 || K > 3.0) { y = 1.0; } else { y = x; } return vec3(y);": (2, 2, 2),
    "for (int i = 1; i < 4; i++) { for (int j = 0; j < 3; j++) if (j < i) x += float(i); } return vec3(x);": (
        16,
        16,
        16,
    ),
    "/* x = 9.0; */ x = x // * 9.0;\n + 1.0; return vec3(x);": (3, 3, 3),
    "return step(2.0, v) + step(vec3(0.0, 5.0, 3.0), v) * 2.0;": (2, 1, 3),
    "return pow(v, vec3(x)) + exp2(v) + sqrt(v * v);": (4, 10, 20),
    "return mix(v, vec3(5.0), vec3(0.0, 0.5, 2.0)) + mix(v, v * 3.0, 0.5);": (3, 7.5, 13),
    "return clamp(v, 1.5, 2.5) + min(v, x) + max(v, vec3(x)) + 6.0 / v;": (10.5, 9, 9.5),
    "return vec3(atan(x), atan(p, p.yx));": (math.atan(2), math.atan2(3, 4), math.atan2(4, 3)),
    "return abs(-v) + floor(v * -0.5) + fract(v * -0.25);": (0.75, 1.5, 1.25),
    "return vec3(sin(x), cos(p));": (math.sin(2), math.cos(3), math.cos(4)),
    "return cross(v, vec3(p, 0.0)) + normalize(vec3(p, 0.0));": (-11.4, 9.8, -2),
    # A vec2 is a node's vector of three, and the third must not count.
    "return vec3(length(p + 2.0 - vec2(x)), dot(p + 1.0, p - 1.0), normalize(cos(p * 0.0)).x);": (
        5,
        23,
        0.5**0.5,
    ),
    "Pair q; q.low = p - 1.0 + vec2(1.0); q.scaled = vec2(3.0, 4.0) * x; return vec3(spread(q));": (
        15,
        15,
        15,
    ),
}


def test_worked_values(scene):
    functions = [
        f"vec3 f{n}(float x, vec2 p, vec3 v, float lod) {{ {body} }}" for n, body in enumerate(CASES)
    ]
    lookups = {"read": lambda wire, uv: {"rgb": uv, "a": wire("ShaderNodeSeparateXYZ", uv).outputs["Y"]}}
    with Scratch() as scratch:
        groups = NodeGroups(START + "\n".join(functions), "Test", {"K": 1.0}, lookups, scratch)
        material = bpy.data.materials.new("Values")
        compat.set_uses_nodes(material)
        stage = scratch.scene(scene, [models.add("sphere", material=material)])
        stage.render.engine, stage.cycles.samples, stage.cycles.use_denoising = "CYCLES", 1, False
        wire = Wiring(material.node_tree)
        for n in range(len(CASES)):
            stage.view_layers[0].aovs.add().name = f"f{n}"
            value = groups.call(wire, f"f{n}", 2.0, (3.0, 4.0, 0.0), (1.0, 2.0, 3.0))
            wire("ShaderNodeOutputAOV", value, aov_name=f"f{n}")
        passes = Renders(scratch).passes(stage)
    for n, (body, expected) in enumerate(CASES.items()):
        assert [passes[f"f{n}.{channel}"][2, 2] for channel in "RGB"] == pytest.approx(expected, abs=1e-4), (
            body
        )
