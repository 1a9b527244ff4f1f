"""The Unreal and Unity folders. Neither engine is run: tests/hlsl_engines stands in for them.

The bakes "hemi" and "ring" are fitted, and the others are plain.
"""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hlsl_engines.pictures import HERE, NORMALS, ORM, Shot, Stage, compile_hlsl, load_texture
from hlsl_engines.unreal_editor import Editor, Object, StaticMesh, material_hlsl
from octaview.targets.names import plain_name
from PIL import Image

NAME = "나무 'oak' #1 $size {x} &amp; %s"
# The scene has half a metre to a unit.
UNREAL_AXES = np.diag([50.0, -50.0, 50.0])
UNITY_AXES = np.array([[-0.5, 0, 0], [0, 0, 0.5], [0, -0.5, 0]])

ABOVE = [(0.83, -0.47, 0.3), (-0.35, 0.77, 0.53), (-0.6, -0.71, 0.17), (0.21, 0.33, 0.92)]
BELOW = [(0.52, 0.63, -0.58), (-0.3, -0.22, -0.93)]
# The cheaper levels smear or misplace a part that stands in front of another.
BLEND = {"colour": 0.3, "depth": 0.25}
NEAREST = {"iou": 0.85, "colour": 0.3, "depth": 0.65}
# A fit to pictures blurs the heights where one part stands in front of another.
BEST = {"hemi": {"depth": 0.1}, "full": {}}
SUNS = [Shot(direction, parallel=True, moved=True) for direction in ABOVE[:2]]


def shots(layout):
    directions = ABOVE + BELOW * (layout == "full")
    return [
        *(Shot(direction, moved=moved) for direction in directions for moved in (False, True)),
        Shot(ABOVE[0], moved=True, mirrored=True),
        Shot(ABOVE[1], parallel=True),
        Shot(ABOVE[0], moved=True, show=NORMALS),
        Shot(ABOVE[0], show=ORM),
    ]


def assert_alike(differences, iou=0.96, colour=0.15, depth=0.03):
    print(*differences, sep="\n")
    for difference in differences:
        assert difference.iou >= iou and difference.colour <= colour and difference.depth_spread <= depth


@pytest.fixture(scope="module")
def baked(blender5, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hlsl")
    blender5.run_script(HERE / "bake.py", folder, NAME)
    return folder


def sidecar(baked, layout):
    return json.loads((baked / layout / NAME / f"{NAME}.octaview.json").read_bytes())


@pytest.fixture(scope="module")
def unreal(baked):
    """Draws what the script builds."""
    stage = Stage(baked, UNREAL_AXES)

    def compare(layout, shots, shadow=False, **editor_options):
        editor = Editor(**editor_options).run(baked / layout / NAME / "unreal")
        card = editor.asset("SM_")
        (baked / "material.hlsl").write_text(material_hlsl(card.materials[0].parent))
        shaders = compile_hlsl(
            baked / "material.hlsl", "Vertex", "Pixel", [f"SHADOW_PASS={str(shadow).lower()}"]
        )
        textures = {
            f"{node.parameter_name}Texture": load_texture(node.texture.file, node.texture.srgb)
            for node in editor.asset("M_").nodes
            if hasattr(node, "texture")
        }
        return stage.compare(shots, shaders, card.corners, textures) if shots else []

    return compare


@pytest.mark.parametrize("layout", ["hemi", "full"])
def test_unreal_matches_the_mesh(unreal, layout):
    *best, blend, nearest = unreal(
        layout, [*shots(layout), Shot(ABOVE[0], quality=1), Shot(ABOVE[0], quality=0)]
    )
    assert_alike(best, **BEST[layout])
    assert_alike([blend], **BLEND)
    assert_alike([nearest], **NEAREST)
    assert len({best[0], blend, nearest}) == 3


def test_unreal_shadows_face_the_light_from_the_centre(unreal):
    for difference in unreal("hemi", SUNS, shadow=True):
        assert difference.iou >= 0.92 and 0 < difference.depth < 0.5


def test_unreal_without_pixel_depth_offset_stays_at_the_centre_and_says_so(unreal, baked):
    (difference,) = unreal("hemi", [Shot(ABOVE[0])], attributes=False)
    assert_alike([difference], depth=1)
    assert 0 < difference.depth < 0.5
    folder = baked / "hemi" / NAME / "unreal"
    assert "drag PixelDepthOffset" in Editor(attributes=False).run(folder).warnings[0]
    assert not Editor().run(folder).warnings


def test_unreal_assets(baked):
    editor = Editor().run(baked / "hemi" / NAME / "unreal")
    assert all(re.fullmatch(r"/Game/Octaview/나무_oak\w+/\w+", path) for path in editor.assets)
    textures = {path.split("_")[-1]: asset for path, asset in editor.assets.items() if "/T_" in path}
    assert {kind for kind, texture in textures.items() if texture.srgb} == {"Albedo", "Emission"}
    assert {texture.compression_settings for texture in textures.values()} == {"TC_BC7"}
    plain = Editor().run(baked / "plain" / NAME / "unreal")
    assert {each.compression_settings for path, each in plain.assets.items() if path.endswith("_Normal")} == {
        "TC_VECTOR_DISPLACEMENTMAP"
    }
    assert editor.asset("M_").shading_model == "MSM_DEFAULT_LIT"
    original = np.asarray(Image.open(baked / "hemi" / NAME / f"{NAME}_normal.png")) / 127.5 - 1
    assert np.allclose(np.asarray(Image.open(textures["Normal"].file)) / 127.5 - 1, original * (1, -1, 1, 1))
    card, values = editor.asset("SM_"), sidecar(baked, "hemi")
    box, center, radius = card.get_bounding_box(), UNREAL_AXES @ values["center"], 50 * values["radius"]
    assert (box.min.tolist() <= center - radius + 1e-6).all() and (
        box.max.tolist() >= center + radius - 1e-6
    ).all()
    assert not card.nanite.enabled


@pytest.mark.parametrize("ring", ["ring", "plain ring"])
def test_unreal_ring_with_translucency_and_an_even_glow(unreal, baked, ring):
    unreal(ring, [])
    material = Editor().run(baked / ring / NAME / "unreal").asset("M_")
    assert material.shading_model == "MSM_TWO_SIDED_FOLIAGE"
    values = {
        node.parameter_name: node.default_value for node in material.nodes if hasattr(node, "default_value")
    }
    assert values == {"Quality": 1, "EmissionStrength": pytest.approx(2, abs=0.02)}


def test_unreal_adds_one_last_lod_however_often_it_runs(baked):
    folder, values = baked / "hemi" / NAME / "unreal", sidecar(baked, "hemi")
    mesh = StaticMesh(radius=100 * values["radius"], sizes=[1.0, 0.5], materials=["bark", "bark"])
    Editor(selected=[mesh], answer="NO").run(folder)
    assert mesh.sizes == [1.0, 0.5]
    editor = Editor(selected=[mesh]).run(folder)
    nodes = len(editor.asset("M_").nodes)
    editor.run(folder)
    assert mesh.sizes == pytest.approx([1.0, 0.5, 2 * values["screen_size"]])
    assert mesh.materials[-1] is editor.asset("MI_") and len(editor.asset("M_").nodes) == nodes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"refused_pin": "AxisY"}, "connect the pin 'AxisY'"),
        ({"refused_pin": "MaterialAttributes"}, "connect MaterialAttributes"),
        ({"selected": [StaticMesh(nanite=Object(enabled=True))]}, "Turn Nanite off"),
    ],
)
def test_unreal_fails_loudly(baked, options, message):
    with pytest.raises(RuntimeError, match=message):
        Editor(**options).run(baked / "hemi" / NAME / "unreal")


def test_values_for_other_unreal_materials(baked):
    hemi, full = (
        json.loads((baked / kind / NAME / "unreal/other_materials.json").read_bytes())
        for kind in ("plain", "full")
    )
    assert not (baked / "hemi" / NAME / "unreal/other_materials.json").exists()
    parameters = full["Impostor Baker"]["parameters"]
    reach = np.linalg.norm(
        np.load(baked / "mesh.npy")[:, :3] @ UNREAL_AXES - parameters["Pivot Offset"], axis=1
    ).max()
    assert parameters["FramesXY"] == 20 and 2 * reach < parameters["Default Mesh Size"] < 2.2 * reach
    assert full["Nearest-frame actor"]["parameters"]["FramesX"] == 20 and "Nearest-frame actor" not in hemi


@pytest.fixture(scope="module")
def unity(baked):
    """Draws one pass of the shader, on the card and with the textures that the script lists."""
    stage = Stage(baked, UNITY_AXES)
    library = baked / "Packages/com.unity.render-pipelines.universal/ShaderLibrary"
    library.mkdir(parents=True)
    for name in ("Core", "Lighting", "LODCrossFade"):
        (library / f"{name}.hlsl").write_text('#include "urp.hlsl"\n')

    def compare(layout, name, shots, *keywords, reversed_z=True):
        folder = baked / layout / NAME / "unity"
        shader, script = ((folder / file).read_text() for file in ("Impostor.shader", "ImpostorBake.cs"))
        code = re.search("HLSLINCLUDE(.*?)ENDHLSL", shader, re.S)[1]
        code += re.search(f'Name "{name}".*?HLSLPROGRAM(.*?)ENDHLSL', shader, re.S)[1]
        assert all(word in code.split() for word in keywords if word.startswith("_"))
        entries = [re.search(rf"#pragma {kind} (\w+)", code)[1] for kind in ("vertex", "fragment")]
        (baked / "pass.hlsl").write_text(re.sub("#pragma.*", "", code))
        # Unity fills the uniforms from the material and the light.
        uniforms = {
            "_EmissionStrength": re.search(r"_EmissionStrength.* = (.*)", shader)[1],
            "_LightDirection": "-Forward",
            "_LightPosition": "Eye",
        }
        passes = (folder / "ImpostorPasses.hlsl").read_text()
        for uniform, value in uniforms.items():
            passes = re.sub(rf"float3? {uniform};", f"#define {uniform} ({value})", passes)
        (baked / "ImpostorPasses.hlsl").write_text(passes)
        defines = [*keywords, f"UNITY_REVERSED_Z={reversed_z:d}", "MAIN_LIGHT_CALCULATE_SHADOWS"]
        shaders = compile_hlsl(baked / "pass.hlsl", *entries, defines, [baked, folder])
        textures = {
            key: load_texture(folder / json.loads(file), srgb == "true", bottom_up=True)
            for key, file, srgb in re.findall(r'\("(_\w+)", (".*"), (\w+)\),', script)
        }
        corners = [
            [0, 0, 0, index, 0, 0, 1, 0, 0]
            for index in json.loads(f"[{re.search('Triangles = {(.*)}', script)[1]}]")
        ]
        return stage.compare(shots, shaders, corners, textures, reversed_z) if shots else []

    return compare


@pytest.mark.parametrize(("layout", "reversed_z"), [("hemi", True), ("full", False)])
def test_unity_matches_the_mesh(unity, layout, reversed_z):
    assert_alike(
        unity(layout, "Forward", shots(layout), "_QUALITY_BEST", "INSTANCING_ON", reversed_z=reversed_z),
        **BEST[layout],
    )


def test_unity_depth_passes(unity):
    shot = Shot(ABOVE[0], moved=True)
    assert_alike(unity("full", "DepthNormals", [replace(shot, show=NORMALS)], "_QUALITY_BEST"))
    assert_alike(unity("full", "DepthOnly", [shot], "_QUALITY_BEST", "LOD_FADE_CROSSFADE"), colour=1)


def test_unity_cheaper_levels(unity):
    blend, nearest = (
        unity("hemi", "Forward", [Shot(ABOVE[0])], f"_QUALITY_{name}") for name in ("BLEND", "NEAREST")
    )
    assert_alike(blend, **BLEND)
    assert_alike(nearest, **NEAREST)
    assert blend != nearest


@pytest.mark.parametrize(
    ("lights", "keywords"), [(SUNS, ()), ([Shot(ABOVE[1], moved=True)], ("_CASTING_PUNCTUAL_LIGHT_SHADOW",))]
)
def test_unity_casts_shadows_from_just_behind_the_surface(unity, lights, keywords):
    differences = unity("hemi", "ShadowCaster", lights, "_QUALITY_BEST", *keywords)
    assert_alike(differences, colour=1, depth=BLEND["depth"])
    assert all(difference.depth > 0.02 for difference in differences)


def test_unity_ring_with_translucency_compiles(unity):
    unity("ring", "Forward", [], "_QUALITY_BLEND")
    unity("plain ring", "Forward", [], "_QUALITY_BLEND")
    unity("ring", "DepthNormals", [], "_GBUFFER_NORMALS_OCT")


def test_unity_is_told_of_a_fit(baked):
    ring, fitted, plain = (baked / kind / NAME / "unity" for kind in ("ring", "hemi", "plain"))
    glow = re.search(
        r"ov_emission\(.*\n *float4 value = float4\((.*)\)", (ring / "ImpostorSampling.hlsl").read_text()
    )
    assert json.loads(f"[{glow[1]}]")[:3] == pytest.approx([2, 1, 0], abs=0.02)
    widest = max(max(Image.open(path).size) for path in fitted.glob("*.png"))
    assert re.search(
        rf"AtlasSize = {widest};\s*const bool Packed = true;", (fitted / "ImpostorBake.cs").read_text()
    )
    assert "Packed = false;" in (plain / "ImpostorBake.cs").read_text()


def test_unity_folders_do_not_clash_and_names_stay_text(baked):
    names = set()
    for layout in ("hemi", "full"):
        folder = baked / layout / NAME / "unity"
        script = (folder / "ImpostorBake.cs").read_text(encoding="ascii")
        shader = re.search('Shader "(.*)"', (folder / "Impostor.shader").read_text(encoding="ascii"))[1]
        assert json.loads(re.search("string Name = (.*);", script)[1]) == NAME
        assert f'ShaderName = "{shader}"' in script
        assert "oak" not in re.sub(r'"(\\.|[^"\\\n])*"', "", script)
        names |= {shader, re.search(r"namespace ([\w.]+)\n", script)[1], re.search("Menu = (.*)", script)[1]}
    assert len(names) == 6


def test_plain_names():
    names = ["oak", "oak tree", "oak_tree", "oak-tree", "나무", "#$", "$#", '"<b>']
    plain = [plain_name(name) for name in names]
    assert len(set(plain)) == len(names) and all(re.fullmatch(r"[^\W_]\w*", name) for name in plain)
    assert {"oak", "oak_tree", "나무"} < set(plain)


@pytest.mark.parametrize("target", ["unreal", "unity"])
def test_code_says_that_it_is_mit(baked, target):
    files = [
        path for path in (baked / "hemi" / NAME / target).iterdir() if path.suffix not in (".png", ".json")
    ]
    assert len(files) == {"unreal": 5, "unity": 6}[target]
    assert all("MIT licence" in path.read_text(encoding="utf-8") for path in files)
