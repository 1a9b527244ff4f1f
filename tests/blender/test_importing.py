"""Models as other programs write them."""

import base64
import json
import re
import sys

import bpy
import models
import numpy as np
import pytest
from atlases import srgb
from library_assets import save, save_picture, start
from octaview.blender import compat
from octaview.cli import main

RED, GREEN, BLUE = (1, 0, 0), (0, 1, 0), (0, 0, 1)
HAS_DRACO = sys.modules["io_scene_gltf2"].is_draco_available()
LEFT, RIGHT = (-0.5, 0, 0), (0.5, 0, 0)
# Two squares side by side, which face the front once imported.
VERTICES = "".join(f"v {x} {y} 0\n" for x in (-1, 0, 1) for y in (-1, 1)) + "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
FACES = "usemtl Left\nf 1/1 3/2 4/3 2/4\nusemtl Right\nf 3/1 5/2 6/3 4/4\n"
OBJ = "mtllib paints.mtl\n" + VERTICES + FACES
MTL = "newmtl Left\nKd 1 0 0\nnewmtl Right\nKd 0 0 1\n"


def colours(baked):
    return [tuple(baked.albedo[baked.at(point)][:3].round(1)) for point in (LEFT, RIGHT)]


def plain(path, colour, alpha=1.0):
    pixels = np.full((8, 8, 4), (*colour, 1.0))
    pixels[..., 3] = alpha
    return save_picture(path, pixels)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / next(iter(files))


LEFT_MTL, RIGHT_MTL = MTL[:21], MTL[21:]
SPELLINGS = {
    "marks": (OBJ.encode("utf-8-sig"), {"paints.mtl": MTL.encode("utf-8-sig")}),
    "a mark before a vertex": (
        f"{VERTICES}mtllib paints.mtl\n{FACES}".encode("utf-8-sig"),
        {"paints.mtl": MTL},
    ),
    "UTF-16": (OBJ.encode("utf-16"), {"paints.mtl": MTL.encode("utf-16")}),
    "carriage returns": (OBJ.replace("\n", "\r"), {"paints.mtl": MTL.replace("\n", "\r\n")}),
    "usemtl's case": (OBJ.replace("Left", "LEFT"), {"paints.mtl": MTL.replace("Right", "right")}),
    "names that differ by case alone": (
        OBJ.replace("Right", "left"),
        {"paints.mtl": MTL.replace("Right", "left")},
    ),
    "names in code pages": (
        OBJ.replace("Left", "é").replace("Right", "ü").encode("cp1252"),
        {"paints.mtl": MTL.replace("Left", "é").replace("Right", "ü").encode("cp1252")},
    ),
    "the library's case": (OBJ, {"Paints.MTL": MTL.lower()}),
    "backslashes": (OBJ.replace("paints", ".\\sub\\paints"), {"Sub/paints.mtl": MTL}),
    "a Windows path": (OBJ.replace("paints", "C:\\My Work\\paints"), {"sub/paints.mtl": MTL}),
    "two libraries": (OBJ.replace("paints", "a.mtl b"), {"a.mtl": LEFT_MTL, "b.mtl": RIGHT_MTL}),
    "two with spaces": (
        OBJ.replace("paints.mtl", '"my a.mtl" my b.mtl # paints'),
        {"my a.mtl": LEFT_MTL, "my b.mtl": RIGHT_MTL},
    ),
    "only the namesake": (OBJ, {"Sign.mtl": MTL}),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_an_obj_has_its_colours(tmp_path, front, spelling):
    text, libraries = SPELLINGS[spelling]
    assert colours(front(write(tmp_path, {"sign.obj": text, **libraries}))) == [RED, BLUE]


@pytest.mark.parametrize("mask", ["black.jpg", "black.png"])
def test_a_map_keeps_its_options_and_an_opacity_map_needs_no_alpha(tmp_path, front, mask):
    plain(tmp_path / "maps/2 green.png", GREEN)
    plain(tmp_path / "maps" / mask, (0, 0, 0))
    library = f"newmtl Left\nmap_kd -s 1 1 1 -clamp on 2 green.png\nnewmtl Right\nmap_d {mask}\n"
    baked = front(write(tmp_path, {"sign.obj": OBJ, "maps/paints.mtl": library}))
    assert colours(baked)[0] == GREEN and baked.coverage[baked.at(RIGHT)] == 0


@pytest.mark.parametrize(
    ("library", "expected"), [(None, [GREEN, GREEN]), (MTL.replace("1 0 0", ".8 .8 .8"), [GREEN, BLUE])]
)
def test_vertex_colours_show_unless_a_material_has_a_colour(tmp_path, front, library, expected):
    text = re.sub(r"(?m)^v .*", r"\g<0> 0 1 0", OBJ)
    files = (
        {"sign.obj": text, "paints.mtl": library} if library else {"sign.obj": re.sub(".*mtl.*", "", text)}
    )
    assert colours(front(write(tmp_path, files))) == expected


def test_an_undefined_material_is_named(tmp_path, front):
    baked = front(write(tmp_path, {"sign.obj": OBJ, "paints.mtl": LEFT_MTL}))
    assert colours(baked)[0] == RED and "material 'Right'" in baked.message


def test_an_fbx_with_vertex_colours_and_no_material(tmp_path, front):
    layer = models.add().data.color_attributes.new("Paint", "BYTE_COLOR", "CORNER")
    layer.data.foreach_set("color", [0.2, 0.5, 0, 1] * 24)
    baked = front(save(tmp_path / "box.fbx"))
    assert np.allclose(baked.albedo[baked.at(LEFT)][:3], srgb((0.2, 0.5, 0)), atol=0.01)


def text_fbx(material="", texture="", video="", version=7400):
    """A square of 2 metres that faces the front, as Autodesk's library writes it."""
    links = 'C: "OP",4,3, "DiffuseColor"\nC: "OO",5,4' if texture else ""
    maps = f'Texture: 4, "Texture::Map", "" {{\n{texture}\n}}\n'
    maps += f'Video: 5, "Video::Map", "Clip" {{\n{texture}\n{video}\n}}'
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension:  {{
    FBXHeaderVersion: 1003
    FBXVersion: {version}
    Creator: "FBX SDK/FBX Plugins version 2016"
}}
GlobalSettings:  {{
    Properties70:  {{
        P: "UpAxis", "int", "Integer", "",1
        P: "UpAxisSign", "int", "Integer", "",1
        P: "FrontAxis", "int", "Integer", "",2
        P: "FrontAxisSign", "int", "Integer", "",1
        P: "CoordAxis", "int", "Integer", "",0
        P: "CoordAxisSign", "int", "Integer", "",1
        P: "UnitScaleFactor", "double", "Number", "",100
        P: "TimeMode", "enum", "", "",6
    }}
}}
Definitions:  {{
    ObjectType: "Material" {{
        PropertyTemplate: "FbxSurfacePhong" {{
            Properties70:  {{
                P: "ReflectionFactor", "Number", "", "A",1
            }}
        }}
    }}
}}
Objects:  {{
    Geometry: 1, "Geometry::", "Mesh" {{
        Vertices: *12 {{
            a: -1,-1,0,1,-1,0,
1,1,0,-1,1,0
        }}
        PolygonVertexIndex: *4 {{
            a: 0,1,2,-4
        }}
        LayerElementUV: 0 {{
            Name: "map1"
            MappingInformationType: "ByPolygonVertex"
            ReferenceInformationType: "Direct"
            UV: *8 {{
                a: 0,0,1,0,1,1,0,1
            }}
        }}
    }}
    Model: 2, "Model::Sign; {{big}}", "Mesh" {{
        Properties70:  {{
            P: "Lcl Scaling", "Lcl Scaling", "", "A",1,1,1
        }}
        Shading: T
    }}
    AnimationCurve: 9, "AnimCurve::", "" {{
        KeyTime: *2 {{
            a: 0,46186158000
        }}
        KeyValueFloat: *2 {{
            a: 0,1.5
        }}
        KeyAttrFlags: *1 {{
            a: 260
        }}
        KeyAttrDataFloat: *4 {{
            a: 0,0,218434821,0
        }}
        KeyAttrRefCount: *1 {{
            a: 2
        }}
    }}
    Material: 3, "Material::Paint", "" {{
        ShadingModel: "phong"
        Properties70:  {{
            P: "DiffuseColor", "Color", "", "A",1,0,0
            {material}
        }}
    }}
    {maps if texture else ""}
}}
Connections:  {{
    ;Model::Sign, Model::RootNode
    C: "OO",2,0
    C: "OO",1,2
    C: "OO",3,2
    C: "PP",2, "Lcl Scaling",3, "DiffuseColor"
    {links}
}}
"""


WHITE_TRANSPARENCY = (
    'P: "TransparentColor", "Color", "", "A",1,1,1\nP: "TransparencyFactor", "Number", "", "A",'
)


@pytest.mark.parametrize("material", ["", WHITE_TRANSPARENCY + "0", WHITE_TRANSPARENCY + "1"])
def test_a_text_fbx_is_opaque_and_no_metal(tmp_path, front, material):
    baked = front(write(tmp_path, {"sign.fbx": text_fbx(material)}))
    assert colours(baked) == [RED, RED] and baked.area() == pytest.approx(4, rel=0.1)
    assert baked.orm[..., 2].max() == 0


def test_a_pbr_material_has_its_own_colour_and_metal(tmp_path, front):
    material = """P: "3dsMax|ClassIDa", "int", "Integer", "",1030429932
        P: "3dsMax|ClassIDb", "int", "Integer", "",-559038463
        P: "3dsMax|Parameters|base_color", "ColorAndAlpha", "", "A",0,0,1,1
        P: "3dsMax|Parameters|metalness", "Float", "", "A",1"""
    baked = front(write(tmp_path, {"sign.fbx": text_fbx(material).replace('"phong"', '"unknown"')}))
    assert colours(baked) == [BLUE, BLUE] and baked.orm[baked.at(LEFT)][2] == 1


def test_an_fbx_from_blender_keeps_its_metal_and_its_alpha(tmp_path, front):
    models.add("card", material=models.paint(RED, Metallic=1.0, Alpha=0.5))
    baked = front(save(tmp_path / "sign.fbx"), samples=16)
    assert baked.orm[baked.at(LEFT)][2] == 1 and baked.area() == pytest.approx(2, rel=0.1)


@pytest.mark.parametrize("embedded", [False, True])
def test_a_text_fbx_is_cut_out_by_its_texture(tmp_path, front, embedded):
    leaf, video = plain(tmp_path / "maps/Leaf.png", GREEN, np.arange(8) < 4), ""
    if embedded:
        data = leaf.read_bytes()
        video = 'Content: ,\n"{}",\n"{}"'.format(
            *(base64.b64encode(x).decode() for x in (data[:30], data[30:]))
        )
        leaf.unlink()
    names = 'FileName: "D:\\art\\leaf.png"\nRelativeFilename: "..\\..\\art\\leaf.png"'
    baked = front(write(tmp_path, {"sign.fbx": text_fbx(texture=names, video=video)}))
    assert colours(baked)[0] == GREEN and baked.area() == pytest.approx(2, rel=0.1)


@pytest.mark.skipif(compat.HAS_FBX_IMPORT, reason="this Blender reads FBX 6")
def test_an_fbx_too_old_for_this_blender(tmp_path, refused):
    refused(write(tmp_path, {"sign.fbx": text_fbx(version=6100)}), r"is FBX 6\.1.*Blender 4\.5")


POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        *(
            (f"oak{suffix}", POINTER, "Git LFS pointer.*git lfs pull")
            for suffix in (".blend", ".fbx", ".obj")
        ),
        ("oak.glb", "", "is empty"),
        ("oak.glb", "\n<!DOCTYPE html>", "web page"),
        ("oak.fbx", "PK\x03\x04", "archive"),
        ("oak.fbx", "glTF\x02\0\0\0", "Rename it to end in .glb"),
        ("oak.gltf", '{"asset": {"version": "1.0"}, "buffers": {"a": {}}}', r"glTF 1\.0"),
        ("oak.glb", "glTF\x01" + "\0" * 20, r"glTF 1\.0"),
        ("oak.blend", b"BLENDER17-01v0902" + bytes(99), r"newer Blender \(9\.2\)"),
    ],
)
def test_the_cause_of_a_refusal(tmp_path, refused, name, content, cause):
    refused(write(tmp_path, {name: content}), f"^(?!.*damaged).*{cause}")


def edited_gltf(path, edit):
    content = json.loads(path.read_bytes())
    edit(content)
    path.write_text(json.dumps(content), encoding="utf-8-sig")
    return path


def test_what_a_gltf_needs_is_named(tmp_path, refused):
    models.add()
    path = save(tmp_path / "oak.gltf")

    def require(name):
        return edited_gltf(path, lambda gltf: gltf.update(extensionsUsed=[name], extensionsRequired=[name]))

    refused(require("MSFT_texture_dds"), "^(?!.*damaged).*extension MSFT_texture_dds")
    (tmp_path / "oak.bin").write_text(POINTER)
    refused(path, r"oak\.bin' is a Git LFS pointer")


def test_draco_is_read_or_named(tmp_path, front, refused):
    models.add(material=models.paint(RED))
    path, name = tmp_path / "oak.gltf", "KHR_draco_mesh_compression"
    bpy.ops.export_scene.gltf(
        filepath=str(path), export_format="GLTF_SEPARATE", export_draco_mesh_compression_enable=HAS_DRACO
    )
    if HAS_DRACO:
        assert colours(front(path)) == [RED, RED]
        return

    def compress(gltf):
        gltf.update(extensionsUsed=[name], extensionsRequired=[name])
        gltf["meshes"][0]["primitives"][0]["extensions"] = {name: {"bufferView": 0, "attributes": {}}}

    refused(edited_gltf(path, compress), "compressed with Draco.*no decoder.*blender.org")


@pytest.mark.parametrize("suffix", [".gltf", ".glb"])
def test_a_buffer_in_another_case_and_folder(tmp_path, front, suffix):
    models.add(material=models.paint(RED))
    path = edited_gltf(
        save(tmp_path / "oak.gltf"), lambda gltf: gltf["buffers"][0].update(uri="DATA\\Oak%20a.bin")
    )
    (tmp_path / "data").mkdir()
    (tmp_path / "oak.bin").rename(tmp_path / "data/oak a.bin")
    if suffix == ".glb":
        text = path.read_bytes()[3:]
        path = write(
            tmp_path,
            {"oak.glb": b"glTF" + np.uint32([2, 20 + len(text), len(text)]).tobytes() + b"JSON" + text},
        )
    assert colours(front(path)) == [RED, RED]


def from_the_next_release(path):
    major, minor = bpy.app.version[:2]
    path.write_bytes(path.read_bytes().replace(b"%d%02d" % (major, minor), b"%d%02d" % (major, minor + 1), 1))
    return path


def test_a_newer_file_bakes_unless_it_has_unknown_nodes(tmp_path, front, refused):
    models.add(material=models.material(lambda nodes: nodes.Invert(1.0, (0, 1, 1)), "Bark"))
    path = from_the_next_release(save(tmp_path / "oak.blend"))
    unknown = path.read_bytes().replace(b"ShaderNodeInvert", b"ShaderNodeFuture")
    refused(write(tmp_path, {"elm.blend": unknown}), "newer Blender.*node 'Invert.*' in 'Bark'")
    assert colours(front(path)) == [RED, RED]


def test_a_compressed_blend_bakes_and_one_cut_short_is_not_called_newer(tmp_path, front, refused):
    models.add(material=models.paint(RED))
    path = tmp_path / "oak.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True)
    refused(write(tmp_path, {"elm.blend": path.read_bytes()[:9000]}), "^(?!.*is from a newer).*cut short")
    assert colours(front(path)) == [RED, RED]


def test_project_says_that_it_takes_no_model(tmp_path, capsys):
    models.add()
    path = save(tmp_path / "oak.glb")
    start()
    assert main.run(["project", str(path)], sys.stdout) == 1 and "no .blend file" in capsys.readouterr().err
