"""What cannot become nodes is refused, with its name and place. tests/blender has the other side."""

import pytest
from octaview.shader.parsing.definitions import parse
from octaview.shader.parsing.tokens import Untranslatable

START = """struct OvTexel { vec3 rgb; float a; };
/* Two
   lines. */
float twice(float x) { return x * 2.0; }
"""
STATEMENTS = {
    "if (x > 0.0) { x = 1.0; }": "run-time `if`",
    "if (x > 0.0) { return 1.0; }": "run-time `if`",
    "if (K == 1.0 && v.x == 0.0) x = 1.0;": "run-time `if`",
    "if (K == 1.0) { x = 1.0; } else if (twice(K) == 0.0) { x = 2.0; }": "run-time `if`",
    "if (K) { x = 1.0; }": "`float` in place of `bool`",
    "if (K == 1.0) { return 1.0; }": "early `return`",
    "for (int i = 0; i < 2; i++) { return 1.0; }": "early `return`",
    "return 1.0; x = 2.0;": "early `return`",
    "else { x = 1.0; }": "starts with `else`",
    "while (x < 1.0) { x += 1.0; }": "`while`",
    "do { x += 1.0; } while (x < 1.0);": "`do`",
    "for (int i = 0; i < 2; i++) { break; }": "`break`",
    "for (int i = 0; i < 2; i++) { if (i == 0) continue; }": "`continue`",
    "if (K == 0.0) { discard; }": "`discard`",
    "switch (1) { case 1: x = 1.0; }": "`switch`",
    "for (int i = 0; i < x; i++) { x = 1.0; }": "run-time bounds",
    "for (int i = 0; i <= 2; i++) { x = 1.0; }": "`for` loop",
    "for (int i = 0; i < 4; i += 2) { x = 1.0; }": "`for` loop",
    "for (float t = 0.0; t < 1.0; t++) { x = t; }": "`for` loop",
    "for (int i = 0; i < 4; i++) { i++; }": "assignment to `i`",
    "for (int i = 0; i < 4; i++) { x = float(i / 2); }": "int arithmetic (`/`)",
    "for (int i = 0; i < 4; i++) { } x = float(i);": "unknown name `i`",
    "x = 1 / 2;": "int arithmetic (`/`)",
    "x = 1;": "`int` in place of `float`",
    "int n = 3;": "`int` variable",
    "x = float(int(x));": "constructor `int()`",
    "x = x % 2.0;": "`%`",
    "x = float(1 << 2);": "`<<`",
    "x = float(010);": "`010`",
    "x = float(0x10);": "`0x10`",
    "x = 1.0f;": "`1.0f`",
    "x = x > 0.0 ? 1.0 : 0.0;": "ternary",
    "x = float(x > 0.0);": "`float(bool)`",
    "x = v[0];": "an index",
    "x = x++ + 1.0;": "`++` inside an expression",
    "x = ++x;": "`++` inside an expression",
    "x = v.x = 1.0;": "`=` inside an expression",
    "x = (1.0, 2.0);": "`,` in place of `)`",
    "x = x ** 2.0;": "`*` inside an expression",
    "x = 1.0 @ 2.0;": "`@`",
    "x = tan(x);": "unknown function `tan`",
    "x = f(x, v, lod);": "recursion",
    "x = twice(v);": "`twice(vec2)`",
    "x = twice(x, x);": "`twice(float, float)`",
    "x = length(x);": "`length(float)`",
    "x = cross(v, v).x;": "`cross(vec2, vec2)`",
    "v = vec2(x, x, x);": "`vec2(float, float, float)`",
    "v = v + vec3(x);": "`vec2 + vec3`",
    "x = v;": "`vec2` in place of `float`",
    "x = v.z;": "swizzle `.z`",
    "x = v.xxxx.x;": "swizzle `.xxxx`",
    "v.xx = v;": "repeats a component",
    "twice(x);": "starts with `twice`",
    "vec4 c = vec4(x);": "`vec4`",
    "bool b = true;": "`bool`",
    "const float c = 1.0;": "`const`",
    "float a = 1.0, b = 2.0;": "several variables",
    "if (K == 1.0) { float x = 2.0; }": "hides another `x`",
    "if (K == 1.0) { float y = 2.0; } x = y;": "unknown name `y`",
    "float y; if (K == 1.0) { y = 2.0; } x = y;": "`y` that may come before it has a value",
    "float y; y += 1.0;": "`y` that may come before",
    "OvTexel t; t.a = x; x = t.rgb.x;": "`t.rgb` that may come before",
    "OvTexel t; t.a = x; OvTexel u = t;": "`t` that may come before",
    "OvTexel t = OvTexel(vec3(x), x);": "constructor `OvTexel()`",
    "x = read(v, lod).b;": "unknown field `b`",
    "x = read(v, lod + 1.0).a;": "not `lod` itself",
    "lod = 2.0;": "assignment to `lod`",
    "K = 2.0;": "assignment to `K`",
    "#if 0": "preprocessor line (`#if`)",
    "// the next line too \\": "comment that is continued",
    "/* open": "not closed",
}
DEFINITIONS = {
    "#define N 4": "preprocessor line (`#define`)",
    "uniform float time;": "`uniform`",
    "float scale = 2.0;": "global variable `scale`",
    "float g(out float x) { x = 1.0; return x; }": "`out`",
    "float g(inout float x) { return x; }": "`inout`",
    "void g(float x) { }": "`void`",
    "float g(int n) { return 1.0; }": "type `int`",
    "float g(float x);": "prototype",
    "float g(float x) { x = 1.0; }": "does not end with `return`",
    "float g(float x) { return x": "ends too soon",
    "float g(float lod, float x) { return x; }": "`lod` that is not the last",
    "vec2 twice(vec2 x) { return x * 2.0; }": "overload or second definition of `twice`",
    "float mix(float x) { return x; }": "overload or second definition of `mix`",
    "struct Pair { OvTexel a; };": "struct inside a struct",
    "struct Pair { float a, b; };": "`,` in place of `;`",
}


def refusal(text):
    with pytest.raises(Untranslatable) as caught:
        parse(START + text, {"K": "float"}, ["read"])
    return str(caught.value)


@pytest.mark.parametrize("statement", STATEMENTS)
def test_a_statement_is_refused(statement):
    message = refusal(f"float f(float x, vec2 v, float lod) {{\n{statement}\nreturn x;\n}}")
    assert message.startswith("Line 6, in f: ") and STATEMENTS[statement] in message


@pytest.mark.parametrize("definition", DEFINITIONS)
def test_a_definition_is_refused(definition):
    message = refusal(definition)
    assert message.startswith(("Line 5: ", "Line 5, in g: ")) and DEFINITIONS[definition] in message
