"""What Unity's builder would make of a folder, as parts to draw."""

import json
import re

import numpy as np

from .pictures import Part, compile_hlsl, load_texture, vertex_rows

_BLANKS = {"black": (0, 0, 0, 0), "white": (255, 255, 255, 255), "bump": (128, 128, 255, 255)}


def shared(folder, file):
    return (folder / f"Shared/{file}.txt").read_text(encoding="ascii")


def pass_code(folder, name):
    shader = shared(folder, "Impostor.shader")
    common = re.search("HLSLINCLUDE(.*?)ENDHLSL", shader, re.S)[1]
    return common + re.search(f'Name "{name}".*?HLSLPROGRAM(.*?)ENDHLSL', shader, re.S)[1]


def unity_parts(work, folder, near=False, index=0, name="Forward", keywords=(), reversed_z=True):
    description = json.loads((folder / "impostors.json").read_bytes())
    asset, shader = description["assets"][index], shared(folder, "Impostor.shader")
    is_srgb = {each["file"]: each["content"] == "colour" for each in description["textures"]}
    defaults = dict(re.findall(r'_(\w+)\(".*\) = ([\d(].*)\n', shader))
    passes, uniforms = _with_values(shared(folder, "ImpostorPasses.hlsl"))
    passes = passes.replace('#include "ImpostorSampling.hlsl"', shared(folder, "ImpostorSampling.hlsl"))
    passes = re.sub('#include "Packages/.*"', '#include "urp.hlsl"', passes)

    def shaders(is_shadow_map):
        code = pass_code(folder, "ShadowCaster" if is_shadow_map else name)
        assert all(word in code.split() + shader.split() for word in keywords if word.startswith("_"))
        entries = [re.search(rf"#pragma {kind} (\w+)", code)[1] for kind in ("vertex", "fragment")]
        code = re.sub("#pragma.*", "", code).replace('#include "ImpostorPasses.hlsl"', passes)
        defines = (*keywords, *["_OV_MESH"] * near, f"UNITY_REVERSED_Z={reversed_z:d}")
        return compile_hlsl(work, code, *entries, (*defines, "MAIN_LIGHT_CALCULATE_SHADOWS"))

    def part(vertices, *materials):
        values = {key: json.loads(defaults[key].replace("(", "[").replace(")", "]")) for key in uniforms}
        values["Quality"] = description["quality"]
        blanks = re.findall(r'(_\w+)\(.*2D\) = "(\w+)"', shader)
        textures = {key: ((1, 1), bytes(_BLANKS[blank]), False) for key, blank in blanks}
        for material in materials:
            for each in material["vectors"]:
                assert f"Ov{each['name']}" in values
                values[f"Ov{each['name']}"] = each["value"]
            for key, file in ((f"_Ov{each['name']}", each["file"]) for each in material["textures"]):
                assert key in textures
                textures[key] = load_texture(folder / file, is_srgb[file], True) if file else textures[key]
        return Part(shaders, vertices, textures, values)

    is_instance = [1]
    if not near:
        corners = np.array(asset["triangles"])[:, None]
        return [part(vertex_rows(0 * corners, corners, is_instance), asset["material"])]
    data = (folder / asset["mesh_file"]).read_bytes()
    rows = np.frombuffer(data, "<f4", 12 * asset["vertex_count"]).reshape(-1, 12)
    vertices = vertex_rows(rows[:, :3], rows[:, 6:8], rows[:, 3:6], [1, 0, 0, 1], rows[:, 8:], is_instance)
    indices = np.split(np.frombuffer(data, "<i4", offset=rows.nbytes), np.cumsum(asset["index_counts"])[:-1])
    return [
        part(vertices[each], asset["material"], material)
        for each, material in zip(indices, asset["mesh_materials"], strict=True)
    ]


def _with_values(passes):
    """Unity fills the uniforms from the material and the light. Also gives the names of the material's."""
    names = []

    def from_values(found):
        names.append(found[2])
        return f"#define _{found[2]} Values[{len(names) - 1}]{'' if found[1] else '.x'}"

    for uniform, value in (("_LightDirection", "-Forward"), ("_LightPosition", "Eye")):
        passes = passes.replace(f"float3 {uniform};", f"#define {uniform} ({value})")
    return re.sub(r"(?m)^float(4?) _(\w+);", from_values, passes), names
