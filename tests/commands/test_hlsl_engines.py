"""The Unreal and Unity folders. Neither engine is run: tests/hlsl_engines stands in for them.

The bakes "hemi" and "ring" are fitted, and the others are plain.
"""

import json
import math
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from engine_cases import DIPS, assert_whole_from_below
from hlsl_engines.pictures import HERE, NORMALS, ORM, Difference, Shot, Stage, with_coverage
from hlsl_engines.unity_project import pass_code, shared, unity_parts
from hlsl_engines.unreal_editor import Editor, master_of, parameters_of
from hlsl_engines.unreal_graph import unreal_parts
from lit_match import match
from octaview.shader.controls import CONTROLS
from octaview.targets.names import plain_name
from PIL import Image

pytestmark = pytest.mark.linux

NAME = "나무 'oak' #1 $size {x} &amp; %s"
PLAIN = plain_name(NAME)
# The scene has half a metre to a unit.
AXES = {"unreal": np.diag([50.0, -50.0, 50.0]), "unity": np.array([[-0.5, 0, 0], [0, 0, 0.5], [0, -0.5, 0]])}

ABOVE = [(0.83, -0.47, 0.3), (-0.35, 0.77, 0.53), (-0.6, -0.71, 0.17), (0.21, 0.33, 0.92)]
BELOW = [(0.52, 0.63, -0.58), (-0.3, -0.22, -0.93)]
BEST = {"hemi": {"depth": 0.055}, "full": {}}
# The cheaper levels smear or misplace a part that stands in front of another.
BLEND = {"colour": 0.3, "depth": 0.25}
NEAREST = {"colour": 0.3, "depth": 0.25}
CASTING = [Shot(direction, parallel=True, moved=True, is_shadow_map=True) for direction in ABOVE[:2]]
# In front, to either side, behind and overhead.
SUNS = [(0.7, -0.5, 0.5), (0.4, 0.8, 0.45), (-0.45, -0.8, 0.3), (-0.75, 0.45, 0.5), (0.1, 0.2, 1)]
SUNLIT = [Shot(ABOVE[0], sun=sun, shadows=True) for sun in SUNS]

both_engines = pytest.mark.parametrize("engine", AXES)


def shots(layout):
    directions = ABOVE + BELOW * (layout == "full")
    return [
        *(Shot(direction, moved=moved) for direction in directions for moved in (False, True)),
        Shot(ABOVE[0], moved=True, mirrored=True),
        Shot(ABOVE[1], parallel=True),
        Shot(ABOVE[0], moved=True, show=NORMALS),
        Shot(ABOVE[0], show=ORM),
    ]


def with_controls(shots, **controls):
    return [replace(shot, controls=controls) for shot in shots]


def assert_alike(differences, iou=0.96, colour=0.15, depth=0.03):
    print(*differences, sep="\n")
    for difference in differences:
        assert difference.iou >= iou and difference.colour <= colour and difference.depth_spread <= depth


def assert_lit_alike(pairs, within=0.15):
    matches = [match(*map(with_coverage, pair)) for pair in pairs]
    print(*matches)
    for each in matches:
        assert abs(each.brightness - 1) < within and abs(each.area - 1) < 0.1 and each.shade < 0.25


class Bakes:
    def __init__(self, folder):
        self.root = folder
        self._rows = np.load(folder / "mesh.npy")

    def folder(self, engine, bake="hemi"):
        return self.root / bake / NAME / engine

    def sidecar(self, bake):
        return json.loads((self.root / bake / NAME / f"{NAME}.octaview.json").read_bytes())

    def stage(self, engine, bake="hemi"):
        points = np.load(self.root / "leafy.npy") if bake == "leafy" else self._rows[:, :3]
        return Stage(self.root, AXES[engine], points)

    def parts(self, engine, bake, near=False, **options):
        """What the engine's script builds."""
        if engine == "unity":
            return unity_parts(self.root, self.folder(engine, bake), near, **options)
        mesh = Editor(**options).run(self.folder(engine, bake)).asset(f"SM_{PLAIN}")
        return unreal_parts(self.root, mesh, lod=0 if near else 1)

    def compare(self, engine, bake, shots, **options):
        """With the source's own triangles."""
        stage, parts = self.stage(engine), self.parts(engine, bake, **options)
        return stage.compare(shots, stage.true_mesh(self._rows), parts, options.get("reversed_z", True))


@pytest.fixture(scope="module")
def bakes(blender5, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hlsl")
    blender5.run_script(HERE / "bake.py", folder, NAME)
    return Bakes(folder)


@pytest.mark.parametrize(
    ("engine", "bake", "options"),
    [
        ("unreal", "hemi", {}),
        ("unreal", "full", {}),
        ("unity", "hemi", {"keywords": ["INSTANCING_ON"]}),
        ("unity", "full", {"reversed_z": False}),
    ],
)
def test_the_impostor_matches_the_source(bakes, engine, bake, options):
    # Nothing shades the source here.
    levels = [Shot(ABOVE[0], controls={"Quality": level, "SelfShadow": 0}) for level in (1, 0)]
    best = with_controls(shots(bake), Quality=2, SelfShadow=0)
    *best, blend, nearest = bakes.compare(engine, bake, best + levels, **options)
    assert_alike(best, **BEST[bake])
    assert_alike([blend], **BLEND)
    assert_alike([nearest], **NEAREST)
    assert len({best[0], blend, nearest}) == 3


@both_engines
def test_a_hemi_impostor_stays_whole_from_below(bakes, engine):
    stage = bakes.stage(engine, "leafy")
    below = [Shot((np.cos(dip), 0, -np.sin(dip)), moved=True, parallel=True) for dip in DIPS]
    pairs = stage.pairs(below, *(bakes.parts(engine, "leafy", near) for near in (True, False)))
    assert_whole_from_below(np.isfinite(np.concatenate(pairs)[..., 3]))
    for pair in pairs[:-1]:  # from nearly beneath, a side view has little to do with the mesh's depth
        assert abs(Difference.between(*pair, parallel=True).depth) < 0.25


@both_engines
def test_the_near_mesh_matches_the_source(bakes, engine):
    views = [Shot(ABOVE[0], show=show) for show in (NORMALS, ORM)] + with_controls(
        [Shot(ABOVE[1]), Shot(ABOVE[2], place=(3, 1, 2))], SelfShadow=0
    )
    assert_alike(bakes.compare(engine, "hemi", views, near=True), iou=0.999, colour=0.002, depth=0.001)


@both_engines
def test_the_impostor_is_as_bright_as_its_mesh_under_any_sun(bakes, engine):
    stage, far = bakes.stage(engine, "leafy"), bakes.parts(engine, "leafy")
    assert_lit_alike(stage.pairs(SUNLIT, bakes.parts(engine, "leafy", near=True), far))


def test_unity_keeps_the_shade_beyond_its_shadow_distance(bakes):
    stage = bakes.stage("unity", "leafy")
    near, far = (bakes.parts("unity", "leafy", near) for near in (True, False))
    beyond = [replace(shot, shadows=False) for shot in SUNLIT]
    truth = stage.draw([(shot, near) for shot in SUNLIT])
    for pictures in stage.pairs(beyond, near, far).swapaxes(0, 1):
        assert_lit_alike(zip(truth, pictures, strict=True))
    (unshaded,) = stage.draw([(replace(beyond[1], controls={"SelfShadow": 0}), far)])
    assert match(with_coverage(truth[1]), with_coverage(unshaded)).brightness > 1.3


@both_engines
def test_controls_change_the_mesh_and_the_impostor_alike(bakes, engine):
    changes = {"Tint": (1, 0.3, 0.3, 1), "Variation": 1, "Brightness": 0.5, "AlphaCutoff": 0.8, "Sway": 0.2}
    assert len(changes) == len(CONTROLS) - 1  # nothing here has occlusion
    plain = replace(SUNLIT[0], place=(3, 1, 0), seconds=1.2)
    views = [plain, *(replace(plain, controls={name: value}) for name, value in changes.items())]
    near, far = (bakes.parts(engine, "leafy", near) for near in (True, False))
    before, *changed = bakes.stage(engine, "leafy").pairs(views, near, far)
    for name, pair in zip(changes, changed, strict=True):
        mesh, impostor = (
            match(with_coverage(old), with_coverage(new)) for old, new in zip(before, pair, strict=True)
        )
        print(name, mesh, impostor)
        if name == "AlphaCutoff":
            assert 0.5 < mesh.area < 0.98 and 0.5 < impostor.area < 0.98
        elif name == "Sway":
            tops = [np.isfinite(each[100:, :, 3]).nonzero()[1].mean() for each in (*before, *pair)]
            assert abs(tops[2] - tops[0]) > 3 and tops[3] - tops[1] == pytest.approx(tops[2] - tops[0], abs=1)
        else:
            assert abs(mesh.brightness - 1) > 0.1
            assert impostor.brightness == pytest.approx(mesh.brightness, abs=0.02)


@both_engines
@pytest.mark.parametrize("bake", ["ring", "plain ring"])
def test_an_even_glow_is_as_strong_as_the_sources(bakes, engine, bake):
    unlit = Shot((0, -1, 0), controls={"Brightness": 0})
    near, far = (bakes.parts(engine, bake, near) for near in (True, False))
    for picture in bakes.stage(engine).pairs([unlit], near, far)[0]:
        colours = picture[np.isfinite(picture[..., 3]), :3]
        assert np.median(colours, axis=0) == pytest.approx([2, 1, 0], abs=0.03)


@pytest.mark.slow
def test_a_set_has_one_copy_of_its_maps_and_shows_each_asset(bakes, blender5, tmp_path):
    sources = {"leafy": "oak", "hemi": "oak_Impostor"}  # the second is named as the first one's card
    for bake, name in sources.items():
        shutil.copy(bakes.root / bake / NAME / bakes.sidecar(bake)["mesh"], tmp_path / f"{name}.glb")
    blender5.run_script(HERE / "bake_set.py", tmp_path)
    folder = tmp_path / "out/Grove"
    editor = Editor().run(folder / "unreal")
    assert len(editor.all("T_Grove_Albedo")) == len(list(folder.glob("unity/*_albedo.png"))) == 1
    for index, (bake, name) in enumerate(zip(sources, ("oak", "oak_Impostor_Asset"), strict=True)):
        pairs = {
            "unity": [unity_parts(tmp_path, folder / "unity", near, index) for near in (True, False)],
            "unreal": [unreal_parts(tmp_path, editor.asset(f"SM_{name}"), lod) for lod in (0, 1)],
        }
        for engine, pair in pairs.items():
            stage = bakes.stage(engine, bake)
            stage.center, stage.radius = 2 * stage.center, 2 * stage.radius  # a unit is now a metre
            assert_lit_alike(stage.pairs(SUNLIT[:2], *pair))


def test_unreal_shadows_have_the_outline_and_never_start_before_the_surface(bakes):
    near, far = (bakes.parts("unreal", "leafy", near) for near in (True, False))
    lights = [Shot(sun, parallel=True, is_shadow_map=True) for sun in SUNS[::2]]
    for mesh, card in bakes.stage("unreal", "leafy").pairs(lights, near, far)[..., 3]:
        both = np.isfinite(mesh + card)
        assert both.sum() > 0.92 * np.isfinite(mesh).sum() and (card < mesh)[both].mean() > 0.96


def test_unreal_without_pixel_depth_offset_stays_at_the_centre(bakes):
    (difference,) = bakes.compare("unreal", "hemi", [Shot(ABOVE[0])], version="5.6")
    assert_alike([difference], depth=1)
    assert 0 < difference.depth < 0.5


@pytest.mark.parametrize(
    ("version", "left_to_the_user"),
    [
        ("5.4", {"WorldPositionOffset", "PixelDepthOffset"}),
        ("5.5", {"WorldPositionOffset", "PixelDepthOffset"}),
        ("5.6", {"PixelDepthOffset"}),
        ("5.7", set()),
    ],
)
def test_unreal_script_keeps_to_each_versions_api(bakes, version, left_to_the_user):
    editor = Editor(version, answers=("YES", "YES"))
    editor.select_mesh(100, [1.0])
    editor.run(bakes.folder("unreal")).run(bakes.folder("unreal"))
    assert len(editor.warnings) == bool(left_to_the_user)
    assert set(re.findall(r"\w+Offset", "".join(editor.warnings))) == left_to_the_user
    assert editor.asset("M_*").values["always_evaluate_world_position_offset"]
    assert editor.asset("FT_*").values["shadow_cache_invalidation_behavior"] == "RIGID"


def test_the_stand_in_for_unreal_refuses_what_a_version_lacks():
    old, new = Editor("5.5").unreal, Editor("5.6").unreal
    assert new.MaterialProperty.MP_WORLD_POSITION_OFFSET
    assert not hasattr(old.MaterialProperty, "MP_WORLD_POSITION_OFFSET")
    assert not hasattr(new, "MaterialExpressionNone") and not hasattr(new.MaterialEditingLibrary, "connect")
    for name, value in (("both_sided", True), ("two_sided", "yes"), ("blend_mode", new.AppMsgType.OK)):
        with pytest.raises(AssertionError, match=name):
            new.Material().set_editor_property(name, value)


def test_unreal_assets(bakes):
    editor = Editor().run(bakes.folder("unreal"))
    assert all(re.fullmatch(rf"/Game/Octaview/({PLAIN}|_Shared)/\w+", path) for path in editor.assets)
    textures = {repr(each).split("_")[-1]: each for each in editor.all(f"T_{PLAIN}_*")}
    assert {kind for kind, texture in textures.items() if texture.values["srgb"]} == {"Albedo", "Emission"}
    assert {texture.values["compression_settings"] for texture in textures.values()} == {"TC_BC7"}
    exact = Editor().run(bakes.folder("unreal", "plain")).asset(f"T_{PLAIN}_Normal")
    assert exact.values["compression_settings"] == "TC_VECTOR_DISPLACEMENTMAP"
    original, ours = (
        np.asarray(Image.open(path)) / 127.5 - 1
        for path in (bakes.folder("") / f"{NAME}_normal.png", textures["Normal"].state["file"])
    )
    assert np.allclose(ours, original * (1, -1, 1, 1))
    card, values = editor.asset("SM_*_Impostor"), bakes.sidecar("hemi")
    box, center = card.get_bounding_box(), AXES["unreal"] @ values["center"]
    for corner, side in ((box.min, -1), (box.max, 1)):
        assert (side * ([corner.x, corner.y, corner.z] - center) >= 50 * values["radius"] - 1e-3).all()
    mesh = editor.asset(f"SM_{PLAIN}")
    assert not card.state["nanite"] and not mesh.state["nanite"]
    assert editor.asset("FT_*").values["mesh"] is mesh and mesh.state["last_lod"] is card
    assert editor.asset("M_*").values["dithered_lod_transition"]


def test_unreal_has_one_master_material_and_keeps_the_users_values(bakes, tmp_path):
    other = shutil.copytree(bakes.folder("unreal", "leafy"), tmp_path / "other")
    description = json.loads((other / "impostor.json").read_bytes())
    (other / "impostor.json").write_text(json.dumps({**description, "name": "Other"}))
    editor = Editor().run(bakes.folder("unreal"))
    mine = {"Brightness": 0.7, "Quality": 0}
    editor.asset(f"MI_{PLAIN}").state["parameters"] |= mine
    editor.run(other).run(bakes.folder("unreal"))
    assert editor.compiled == editor.all("M_*") == list({master_of(each) for each in editor.all("MI_*")})
    mesh = editor.asset(f"{PLAIN}/SM_{PLAIN}").state
    assert len(mesh["lods"]) == 2
    assert all(mine.items() <= parameters_of(material).items() for material in mesh["materials"])


def test_unreal_rebake_may_have_other_materials(bakes):
    editor = Editor()
    for bake in ("leafy", "hemi", "ring", "leafy"):
        mesh = editor.run(bakes.folder("unreal", bake)).asset(f"SM_{PLAIN}").state
        are_near = [
            [parameters_of(mesh["materials"][slot])["NearMesh"] for slot in lod] for lod in mesh["lods"]
        ]
        assert are_near == [[True] * len(mesh["sections"]), [False]]


def test_unreal_adds_one_last_lod_however_often_it_runs(bakes):
    folder, values = bakes.folder("unreal"), bakes.sidecar("hemi")
    editor = Editor(answers=("NO", "YES", "YES"))
    mesh = editor.select_mesh(100 * values["radius"], [1.0, 0.5])
    editor.run(folder)
    assert mesh["sizes"] == [1.0, 0.5]
    editor.run(folder).run(folder)
    assert mesh["sizes"] == pytest.approx([1.0, 0.5, 2 * values["screen_size"]])
    assert mesh["materials"] == ["bark", editor.asset("MI_*_Impostor")]


@pytest.mark.parametrize(
    ("pin", "message"), [("AxisY", "the pin 'AxisY'"), ("MaterialAttributes", "connect M")]
)
def test_unreal_fails_loudly_and_can_try_again(bakes, pin, message):
    editor = Editor(refused_pin=pin)
    with pytest.raises(RuntimeError, match=message):
        editor.run(bakes.folder("unreal"))
    editor.refused_pin = None
    again, fresh = (each.run(bakes.folder("unreal")).asset("M_*") for each in (editor, Editor()))
    assert len(again.state["nodes"]) == len(fresh.state["nodes"])


def test_unreal_refuses_a_mesh_with_nanite(bakes):
    editor = Editor()
    editor.select_mesh(100, [1.0], nanite=True)
    with pytest.raises(RuntimeError, match="Turn Nanite off"):
        editor.run(bakes.folder("unreal"))


def test_values_for_other_unreal_materials(bakes):
    hemi, full = (
        json.loads((bakes.folder("unreal", bake) / "other_materials.json").read_bytes())
        for bake in ("plain", "full")
    )
    assert not (bakes.folder("unreal") / "other_materials.json").exists()
    parameters, points = full["Impostor Baker"]["parameters"], np.load(bakes.root / "mesh.npy")[:, :3]
    reach = np.linalg.norm(points @ AXES["unreal"] - parameters["Pivot Offset"], axis=1).max()
    assert parameters["FramesXY"] == 20 and 2 * reach < parameters["Default Mesh Size"] < 2.2 * reach
    assert full["Nearest-frame actor"]["parameters"]["FramesX"] == 20 and "Nearest-frame actor" not in hemi


def test_unity_depth_passes(bakes):
    shot = Shot(ABOVE[0], moved=True)
    assert_alike(
        bakes.compare("unity", "hemi", [replace(shot, show=NORMALS)], name="DepthNormals"), **BEST["hemi"]
    )
    assert_alike(bakes.compare("unity", "hemi", [shot], name="DepthOnly"), colour=1, **BEST["hemi"])


@pytest.mark.parametrize("near", [True, False])
def test_unity_takes_part_in_the_cross_fade(bakes, near):
    whole, fading = (
        bakes.parts("unity", "leafy", near, keywords=keywords) for keywords in ([], ["LOD_FADE_CROSSFADE"])
    )
    pair = bakes.stage("unity", "leafy").pairs([Shot(ABOVE[0])], whole, fading)[0]
    assert match(*map(with_coverage, pair)).area == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(
    ("lights", "keywords"),
    [(CASTING, []), ([replace(CASTING[1], parallel=False)], ["_CASTING_PUNCTUAL_LIGHT_SHADOW"])],
)
def test_unity_casts_shadows_from_just_behind_the_surface(bakes, lights, keywords):
    differences = bakes.compare("unity", "hemi", lights, keywords=keywords)
    assert_alike(differences, colour=1, depth=BLEND["depth"])
    assert all(difference.depth > 0.02 for difference in differences)


def test_unity_reads_screen_space_shadows_at_the_pixel(bakes):
    usual, on_screen = (
        bakes.parts("unity", "leafy", keywords=keywords) for keywords in ([], ["_MAIN_LIGHT_SHADOWS_SCREEN"])
    )
    pair = bakes.stage("unity", "leafy").pairs(SUNLIT[:1], usual, on_screen)[0]
    assert match(*map(with_coverage, pair)).shade < 0.001


def test_unity_gets_powers_of_two_wherever_it_is_to_compress(bakes):
    folder = bakes.folder("unity", "leafy")
    textures = json.loads((folder / "impostors.json").read_bytes())["textures"]
    sizes = {each["content"]: Image.open(folder / each["file"]).size for each in textures if each["is_atlas"]}
    assert sizes == {"colour": (1024, 1024), "data": (1024, 1024), "exact": (960, 960)}


def test_unity_has_one_shader_of_few_variants_and_folders_that_do_not_clash(bakes):
    one, other = (bakes.folder("unity", bake) for bake in ("hemi", "leafy"))
    files = [path.stem for path in (one / "Shared").iterdir()]
    assert all(shared(one, file) == shared(other, file) for file in files)
    names = set()
    for folder in (one, other):
        # Unity compiles nothing else of a folder.
        (path,) = (path for path in folder.rglob("*") if path.suffix in (".cs", ".shader", ".hlsl"))
        script = path.read_text(encoding="ascii")
        assert sorted(json.loads(f"[{re.search('SharedFiles = {(.*)}', script)[1]}]")) == sorted(files)
        assert "oak" not in re.sub(r'"(\\.|[^"\\\n])*"', "", script)
        names |= {re.search(r"namespace ([\w.]+)\n", script)[1], re.search("Menu = (.*)", script)[1]}
    assert len(names) == 4
    forward = re.sub(r"(?s)#if UNITY_VERSION.*?#else", "", pass_code(one, "Forward"))
    choices = [len(words.split()) for words in re.findall(r"multi_compile(?:_fragment)? (.*)", forward)]
    instancing, fog, near_mesh = 2, 4, 2
    assert math.prod(choices) * instancing * fog * near_mesh <= 8192


def test_unitys_builder_has_a_field_for_each_value(bakes):
    """JsonUtility drops any other without a word."""
    folder = bakes.folder("unity", "leafy")
    keys = set(re.findall(r'"(\w+)": ', (folder / "impostors.json").read_text()))
    fields = re.findall(r"public [\w\[\]]+ ([\w, ]+);", shared(folder, "ImpostorBuilder.cs"))
    assert keys == set(", ".join(fields).split(", "))


def test_plain_names():
    names = ["oak", "oak tree", "oak_tree", "oak-tree", "나무", "#$", "$#", '"<b>']
    plain = [plain_name(name) for name in names]
    assert len(set(plain)) == len(names) and all(re.fullmatch(r"[^\W_]\w*", name) for name in plain)
    assert {"oak", "oak_tree", "나무"} < set(plain)


@both_engines
def test_code_says_that_it_is_mit(bakes, engine):
    suffixes = (".py", ".hlsl", ".cs", ".txt", ".obj")
    files = [path for path in bakes.folder(engine).rglob("*") if path.suffix in suffixes]
    assert len(files) == 8 and all("MIT licence" in path.read_text(encoding="utf-8") for path in files)
